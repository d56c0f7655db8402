# A registration is one place where Claude is told about the bridge. claude_config/registrations.py finds and reads
# them, and describes each by its row of the table in claude_config/scopes.py.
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
    # The places on this system and in these distributions. Throws when no Python can run the worker.
    # WorkerPython is the interpreter that the wanted entries name.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record, [string] $Python, [string] $WorkerPython, [Nullable[bool]] $BriefEverywhere, [hashtable[]] $Wsl = @())
    $launcher = Get-BridgeRuntimePath 'python', 'run_worker.py'
    foreach ($claude in @(@{ Name = ''; Python = $WorkerPython }) + $Wsl) {
        $recorded = @($Record.Registrations | Where-Object { $_.Distribution -eq $claude.Name })
        $request = @{
            here             = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
            known            = @($recorded | ForEach-Object { @{ scope = $_.Scope; file = $_.File; folder = $_.Folder } })
            worker           = @(if ($claude.Python) { Get-BridgeWorkerCommand $claude.Python })
            brief_everywhere = $BriefEverywhere
        }
        if ($claude.Name) { $request.wsl = @{ name = $claude.Name; server_file = $claude.ServerFile; settings_file = $claude.SettingsFile } }
        $registrations = @(Invoke-BridgeOperation registrations $request -Python $Python -ErrorAction Stop -WarningAction SilentlyContinue)
        $hasServer = [bool]($registrations | Where-Object { $_.Scope -in $script:ServerScopes -and $launcher -in $_.Command })
        foreach ($registration in $registrations) {
            # An entry that follows the server runs no command, and so names no home folder.
            $isOurs = if (-not $registration.FollowsServer) { $launcher -in $registration.Command }
            else { $registration.Entry -and ($registration.IsRecorded -or ($hasServer -and -not $registration.MayBeUsers)) }
            Add-Member -InputObject $registration -NotePropertyMembers @{ IsOurs = $isOurs; Wsl = $(if ($claude.Name) { $claude }) } -PassThru
        }
    }
}

function Get-BridgeRecordedRegistration {
    # The registrations on record, for when Python is broken.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    foreach ($place in $Record.Registrations) {
        $isCliReachable = $place.Scope -in $script:ServerScopes -and -not $place.Distribution -and (-not $place.Folder -or [IO.Directory]::Exists($place.Folder))
        [pscustomobject]@{
            Scope = $place.Scope; File = $place.File; Folder = $place.Folder; Label = "$($place.File) ($($place.Scope))"
            IsCliReachable = $isCliReachable; IsOurs = $true; Wsl = $null; Error = ''
        }
    }
}

function Set-BridgeRegistration {
    # Writes an entry, or removes it if Entry is empty. Claude Code locks its own files, so its CLI is used where possible.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Registration, [string] $Entry, [string] $Python, [switch] $Directly)
    $hasClaude = if ($Registration.Wsl) { $Registration.Wsl.Command } else { Find-BridgeClaude }
    if ($Directly -or -not $hasClaude -or -not $Registration.IsCliReachable) {
        return Edit-BridgeRegistration $Registration $Entry $Python
    }
    $target = '--scope', $Registration.Scope, $script:ServerName
    # The CLI never overwrites, and fails when there is nothing to remove.
    try { if (-not $Entry -or $Registration.Entry) { Invoke-BridgeClaude $Registration (@('mcp', 'remove') + $target) } }
    catch { if ("$_" -notmatch 'No .*MCP server') { throw } }
    if (-not $Entry) { return }
    # On standard input, the entry passes no shell and none of npm's shims.
    try { Invoke-BridgeClaude $Registration (@('mcp', 'add-json') + $target + '-') -InputText $Entry }
    catch {
        Write-Verbose "Editing the file, since Claude Code refused the entry: $_"
        Edit-BridgeRegistration $Registration $Entry $Python
    }
}

function Invoke-BridgeClaude {
    # Runs the Claude Code that reads a registration, in that registration's folder.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [string[]] $ArgumentList, [string] $InputText)
    if ($Registration.Wsl) {
        $line = (ConvertTo-BridgeShellLine 'printf', '%s', $InputText) + ' | ' + (ConvertTo-BridgeShellLine ($Registration.Wsl.Command + $ArgumentList))
        $null = Invoke-BridgeWsl $Registration.Wsl.Name $line
        return
    }
    $folder = if ($Registration.Folder) { [IO.Path]::GetFullPath($Registration.Folder) } else { Get-BridgeUserFolder }
    Invoke-BridgeTool (Find-BridgeClaude) $ArgumentList -InputText $InputText -WorkingDirectory $folder
}

function Edit-BridgeRegistration {
    # Writes the entry into its file, without Claude Code's CLI.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Registration, [string] $Entry, [string] $Python)
    $request = @{ scope = $Registration.Scope; file = $Registration.File; folder = "$($Registration.Folder)"; entry = $Entry; backup_folder = Get-BridgeRuntimePath 'settings-backups' }
    Invoke-BridgeOperation edit_registration $request -Python $Python -ErrorAction Stop -WarningAction SilentlyContinue
}
