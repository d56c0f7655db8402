# A registration is one place where Claude is told about the bridge. claude_config/editor.py finds and reads them.
$script:ServerName = 'cursor-chats'
$script:ServerScopes = 'user', 'local', 'project'

function Find-BridgeClaude {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $names = @(if (Test-BridgeWindows) { 'claude.exe', 'claude.cmd' } else { 'claude' })
    # Claude Desktop's program is also called Claude.exe, and would open its window.
    $onPath = @(Get-Command -Name $names -CommandType Application -All -ErrorAction Ignore |
            Where-Object { $_.Path -notmatch '[\\/](WindowsApps|AnthropicClaude)[\\/]' })
    if ($onPath) { return $onPath[0].Path }
    # The native installer's folder is not on PATH until a new terminal is opened, and on Windows often not even then.
    $native = [IO.Path]::Combine((Get-BridgeUserFolder), '.local', 'bin', $names[0])
    if ([IO.File]::Exists($native)) { $native }
}

function Get-BridgeRegistration {
    # Throws when no Python can run the worker.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record, [string] $Python, [string[]] $Worker = @(), [Nullable[bool]] $BriefEverywhere)
    $request = @{
        here             = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
        known            = @($Record.Registrations | ForEach-Object { @{ scope = $_.Scope; file = $_.File; folder = $_.Folder } })
        worker           = $Worker
        brief_everywhere = $BriefEverywhere
    }
    $launcher = Get-BridgeRuntimePath 'python', 'run_worker.py'
    $registrations = @(Invoke-BridgeOperation registrations $request -Python $Python -ErrorAction Stop -WarningAction SilentlyContinue)
    $hasServer = [bool]($registrations | Where-Object { $_.Scope -in $script:ServerScopes -and $launcher -in $_.Command })
    foreach ($registration in $registrations) {
        $isRecorded = [bool]($Record.Registrations | Where-Object { $_.Scope -eq $registration.Scope -and $_.File -eq $registration.File })
        # Live notes and the rule name no home folder, and the user may have written the rule.
        $isOurs = switch ($registration.Scope) {
            'notes' { $registration.Entry -and ($isRecorded -or $hasServer) }
            'allow' { $registration.Entry -and $isRecorded }
            default { $launcher -in $registration.Command }
        }
        Add-Member -InputObject $registration -NotePropertyName IsOurs -NotePropertyValue $isOurs -PassThru
    }
}

function Get-BridgeRecordedRegistration {
    # What the record alone can say, for when Python is broken.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    foreach ($registration in $Record.Registrations) {
        $reachable = $registration.Scope -eq 'user' -or ($registration.Scope -in 'local', 'project' -and [IO.Directory]::Exists($registration.Folder))
        [pscustomobject]@{ Scope = $registration.Scope; File = $registration.File; Folder = $registration.Folder; IsCliReachable = $reachable; IsOurs = $true }
    }
}

function Format-BridgeRegistration {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [psobject] $Registration)
    switch ($Registration.Scope) {
        'user' { 'Claude Code, all projects (user)' }
        'desktop' { "Claude Desktop ($($Registration.File))" }
        'hook' { "Session brief ($($Registration.File))" }
        'notes' { "Live notes ($($Registration.File))" }
        'allow' { "Tools approved ($($Registration.File))" }
        default { "Claude Code in $($Registration.Folder) ($($Registration.Scope))" }
    }
}

function Set-BridgeRegistration {
    # An empty entry removes it. Claude Code's files go through its CLI where that can reach them, since it locks them.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Registration, [string] $Entry, [string] $Python, [switch] $Directly)
    $claude = Find-BridgeClaude
    if ($Directly -or -not $claude -or -not $Registration.IsCliReachable) {
        return Edit-BridgeRegistration $Registration $Entry $Python
    }
    $folder = if ($Registration.Folder) { [IO.Path]::GetFullPath($Registration.Folder) } else { Get-BridgeUserFolder }
    $target = '--scope', $Registration.Scope, $script:ServerName
    # The CLI never overwrites, and fails when there is nothing to remove.
    try { Invoke-BridgeTool $claude (@('mcp', 'remove') + $target) -WorkingDirectory $folder }
    catch { if ("$_" -notmatch 'No .*MCP server') { throw } }
    if (-not $Entry) { return }
    # On standard input, the entry passes no shell and none of npm's shims.
    try { Invoke-BridgeTool $claude (@('mcp', 'add-json') + $target + '-') -InputText $Entry -WorkingDirectory $folder }
    catch {
        Write-Verbose "Trying 'claude mcp add', as older releases need: $_"
        Invoke-BridgeTool $claude (@('mcp', 'add') + $target + '--' + (Get-BridgeWorkerCommand $Python) + 'serve') -WorkingDirectory $folder
        # That command cannot say alwaysLoad, nor what the user had added to the entry.
        Edit-BridgeRegistration $Registration $Entry $Python
    }
}

function Edit-BridgeRegistration {
    # Writes the entry into its file, without Claude Code's CLI.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Registration, [string] $Entry, [string] $Python)
    $request = @{ scope = $Registration.Scope; file = $Registration.File; folder = "$($Registration.Folder)"; entry = $Entry; backup_folder = Get-BridgeRuntimePath 'settings-backups' }
    Invoke-BridgeOperation edit_registration $request -Python $Python -ErrorAction Stop -WarningAction SilentlyContinue
}
