function Test-BridgeWindows {
    [CmdletBinding()]
    [OutputType([bool])]
    param()
    [Environment]::OSVersion.Platform -eq 'Win32NT'
}

function Get-BridgeUserFolder {
    # The same variable that Python's Path.home() reads, so that both sides agree.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $folder = if (Test-BridgeWindows) { $env:USERPROFILE } else { $env:HOME }
    if ($folder) { $folder } else { $HOME }
}

function Resolve-BridgePath {
    # .NET and child processes know nothing of PowerShell's current location or its drives.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Path)
    $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path)
}

function Get-BridgeHome {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    # No slash at the end: 5.1, which runs the hook, would join such a path to the next argument if it has a space.
    if ($env:CURSOR_BRIDGE_HOME) { return (Resolve-BridgePath $env:CURSOR_BRIDGE_HOME) -replace '(?<=[^:\\/])[\\/]+$' }
    [IO.Path]::Combine((Get-BridgeUserFolder), '.claude', 'mcp', 'cursor-chats')
}

function Read-BridgeSnapshot {
    # What the last sync left behind, or nothing. It needs no Python, so completion and the doctor can use it.
    [CmdletBinding()]
    [OutputType([psobject])]
    param()
    $path = [IO.Path]::Combine((Get-BridgeHome), 'active_snapshot.json')
    if (-not [IO.File]::Exists($path)) { return }
    try { ConvertFrom-Json -InputObject ([IO.File]::ReadAllText($path)) -ErrorAction Stop }
    catch { Write-Verbose "Could not read ${path}: $_" }
}
