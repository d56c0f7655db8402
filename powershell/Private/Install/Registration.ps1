# A registration is one place where Claude is told about the bridge. workers/claude_config.py finds and reads them.
$script:ServerName = 'cursor-chats'

function Find-BridgeClaude {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $names = @(if (Test-BridgeWindows) { 'claude.exe', 'claude.cmd' } else { 'claude' })
    $onPath = @(Get-Command -Name $names -CommandType Application -ErrorAction Ignore)
    if ($onPath) { return $onPath[0].Path }
    # The native installer's folder is not on PATH until a new terminal is opened, and on Windows often not even then.
    $native = [IO.Path]::Combine((Get-BridgeUserFolder), '.local', 'bin', $names[0])
    if ([IO.File]::Exists($native)) { $native }
}

function Get-BridgeRegistration {
    # Throws when no Python can run the worker.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record, [string] $Python, [string[]] $Worker = @())
    $request = @{
        here   = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
        known  = @($Record.Registrations | ForEach-Object { @{ scope = $_.Scope; file = $_.File; folder = $_.Folder } })
        worker = $Worker
    }
    $launcher = Get-BridgeRuntimePath 'python', 'run_worker.py'
    foreach ($place in @(Invoke-BridgeOperation registrations $request -Python $Python -ErrorAction Stop)) {
        Add-Member -InputObject $place -NotePropertyName IsOurs -NotePropertyValue ($launcher -in $place.Command) -PassThru
    }
}

function Get-BridgeRecordedRegistration {
    # What the record alone can say, for when Python is broken.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    foreach ($place in $Record.Registrations) {
        $reachable = $place.Scope -eq 'user' -or ($place.Scope -in 'local', 'project' -and [IO.Directory]::Exists($place.Folder))
        [pscustomobject]@{ Scope = $place.Scope; File = $place.File; Folder = $place.Folder; IsCliReachable = $reachable; IsOurs = $true }
    }
}

function Format-BridgeRegistration {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [psobject] $Place)
    switch ($Place.Scope) {
        'user' { 'Claude Code, all projects (user)' }
        'desktop' { "Claude Desktop ($($Place.File))" }
        'hook' { "Session brief ($($Place.File))" }
        default { "Claude Code in $($Place.Folder) ($($Place.Scope))" }
    }
}

function Get-BridgeRegistrationStep {
    # Wanted maps a scope to whether it should hold an entry. Elsewhere, entries that exist are brought up to date.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Wanted, [Parameter(Mandatory)] [hashtable] $Record, [Parameter(Mandatory)] [string] $Python, [switch] $NoClaude)
    $worker = Get-BridgeWorkerCommand $Python
    try { $places = @(Get-BridgeRegistration $Record -Python $(if ([IO.File]::Exists($Python)) { $Python }) -Worker $worker) }
    catch {
        if ([IO.File]::Exists($Python)) { throw }
        # Only -WhatIf and -Confirm get here: the environment that could read Claude's files has not been made.
        return $Wanted.Keys | Where-Object { $Wanted[$_] } | Sort-Object | ForEach-Object {
            New-BridgeStep "Register $script:ServerName" "Claude ($_)" -Apply { throw 'The private Python environment is needed for this.' }
        }
    }
    foreach ($place in $places) {
        $isNamed = $place.AppliesHere -and $Wanted.ContainsKey($place.Scope)
        if ($isNamed -and $place.Error) { throw (New-BridgeError ClaudeConfigUnreadable $place.Error InvalidData $place.File) }
        $change = @{ Place = $place; Python = $Python; Entry = $place.WantedEntry }
        $action = if ($place.Entry) { "Update $script:ServerName" } else { "Register $script:ServerName" }
        if ($isNamed -and -not $Wanted[$place.Scope]) {
            if (-not $place.IsOurs) { continue }
            $change.Entry, $action = '', "Remove $script:ServerName"
        }
        else {
            # Somebody else's entry in .mcp.json is the team's; in the user's own files it is an earlier install.
            $isInherited = $place.IsOurs -or ($place.Entry -and $place.Scope -ne 'project')
            $isSkipped = $NoClaude -and $place.Scope -in 'user', 'local', 'project'
            $isCurrent = (@($place.Command | Select-Object -SkipLast 1) -join "`n") -ceq ($worker -join "`n")
            if ($isSkipped -or $isCurrent -or -not ($isNamed -or $isInherited)) { continue }
        }
        New-BridgeStep $action (Format-BridgeRegistration $place) -Data $change -Apply {
            Set-BridgeRegistration $args[0].Place $args[0].Entry -Python $args[0].Python
        } -Undo { Set-BridgeRegistration $args[0].Place $args[0].Place.Entry -Python $args[0].Python -Directly }
    }
}

function Set-BridgeRegistration {
    # An empty entry removes it. Claude Code's files go through its CLI where that can reach them, since it locks them.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Place, [string] $Entry, [string] $Python, [switch] $Directly)
    $claude = Find-BridgeClaude
    if ($Directly -or -not $claude -or -not $Place.IsCliReachable) {
        $request = @{ scope = $Place.Scope; file = $Place.File; folder = "$($Place.Folder)"; entry = $Entry }
        return Invoke-BridgeOperation edit_registration $request -Python $Python -ErrorAction Stop
    }
    $folder = if ($Place.Folder) { [IO.Path]::GetFullPath($Place.Folder) } else { Get-BridgeUserFolder }
    # The CLI never overwrites, and fails when there is nothing to remove.
    try { Invoke-BridgeTool $claude 'mcp', 'remove', '--scope', $Place.Scope, $script:ServerName -WorkingDirectory $folder }
    catch { if ("$_" -notmatch 'No .*MCP server') { throw } }
    # On standard input, the entry passes no shell and none of npm's shims.
    if ($Entry) { Invoke-BridgeTool $claude 'mcp', 'add-json', '--scope', $Place.Scope, $script:ServerName, '-' -InputText $Entry -WorkingDirectory $folder }
}
