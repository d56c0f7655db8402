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

function Read-BridgeHomeName {
    # The constants of home/names.py. The file is read as text, since an uninstall must work without Python.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    $source = [IO.File]::ReadAllText([IO.Path]::Combine($script:ModuleRoot, 'python', 'cursor_chats_bridge', 'home', 'names.py'))
    $names = @{}
    foreach ($line in [regex]::Matches($source, '(?m)^([A-Z_]+) = "(.+?)"')) { $names[$line.Groups[1].Value] = $line.Groups[2].Value }
    $names
}

function Get-BridgeHomePath {
    # The path of the file that a constant of home/names.py names.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Constant)
    [IO.Path]::Combine((Get-BridgeHome), (Read-BridgeHomeName)[$Constant])
}

function Read-BridgeSnapshot {
    # The snapshot that the last sync wrote, or nothing. Tab completion and Get-CursorBridge read it without Python.
    [CmdletBinding()]
    [OutputType([psobject])]
    param()
    $path = Get-BridgeHomePath SNAPSHOT
    if (-not [IO.File]::Exists($path)) { return }
    try { ConvertFrom-Json -InputObject ([IO.File]::ReadAllText($path)) -ErrorAction Stop }
    catch { Write-Verbose "Could not read ${path}: $_" }
}
