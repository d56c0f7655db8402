# CURSOR_BRIDGE_HOME may name a folder that holds other things, so only names of our own are ever deleted.
$script:RuntimeEntryPattern = '^(python(\.(new|old)(-\w+)?|\.txt)?|venv-\d+|settings-backups|install\.json)$'

function Get-BridgeDataFile {
    # The files and folders that home/names.py lists, with SQLite's side files and unfinished drafts.
    [CmdletBinding()]
    [OutputType([IO.FileSystemInfo])]
    param()
    $folder = [IO.DirectoryInfo]::new((Get-BridgeHome))
    if (-not $folder.Exists) { return }
    $patterns = foreach ($name in (Read-BridgeHomeName).Values) { '', '-wal', '-shm', '-journal', '*.tmp', '*.tmp-*' | ForEach-Object { $name + $_ } }
    foreach ($entry in $folder.GetFileSystemInfos()) {
        foreach ($pattern in $patterns) { if ($entry.Name -clike $pattern) { $entry; break } }
    }
}

function Get-BridgeRuntimeEntry {
    # The paths of our own files in runtime/. The record comes last, so that a removal which stops half way can be run again.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $folder = [IO.DirectoryInfo]::new((Get-BridgeRuntimePath))
    if (-not $folder.Exists) { return }
    $entries = @($folder.GetFileSystemInfos() | Where-Object { $_.Name -cmatch $script:RuntimeEntryPattern })
    # "python" is a common name: alone, it is ours only if it holds our workers.
    $isOurs = @($entries | Where-Object { $_.Name -ne 'python' }) -or [IO.File]::Exists((Get-BridgeRuntimePath 'python', 'run_worker.py'))
    if ($isOurs) { $entries | Sort-Object { $_.Name -eq 'install.json' } | ForEach-Object { $_.FullName } }
}

function Test-BridgePrivateFolder {
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [string] $Path)
    if (-not [IO.Directory]::Exists($Path)) { return $false }
    if (-not (Test-BridgeWindows)) { return -not ([int][IO.DirectoryInfo]::new($Path).UnixFileMode -band [Convert]::ToInt32('077', 8)) }
    try { $access = [Security.AccessControl.DirectorySecurity]::new($Path, 'Access') }
    catch [UnauthorizedAccessException] { return $false }
    Test-BridgePrivateAccess $access.GetSecurityDescriptorSddlForm('Access') ([Security.Principal.WindowsIdentity]::GetCurrent().User.Value)
}

function Test-BridgePrivateAccess {
    # Whether an access list, in SDDL, inherits nothing and gives the user full control by name. One made in an
    # elevated shell may name Administrators alone, which shuts out the task and Claude.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [string] $Sddl, [Parameter(Mandatory)] [string] $UserId)
    # SDDL has an alias for the built-in Administrator account.
    $user = if ($UserId -like '*-500') { "($UserId|LA)" } else { $UserId }
    $Sddl -cmatch "^D:P.*\(A;OICI;FA;;;$user\)"
}

function Protect-BridgeFolder {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Path)
    $folder = [IO.Directory]::CreateDirectory($Path)
    if (-not (Test-BridgeWindows)) {
        $folder.UnixFileMode = 'UserRead, UserWrite, UserExecute'
        return
    }
    # By SID, since account names are translated. S-1-5-18 is the system itself, which backups run as.
    $owner = [Security.Principal.WindowsIdentity]::GetCurrent().User.Value
    try { Invoke-BridgeTool icacls $Path, '/inheritance:r', '/grant:r', "*${owner}:(OI)(CI)F", '*S-1-5-18:(OI)(CI)F' }
    catch { throw (New-BridgeError ProgramFailed "$_ If the folder was made in an elevated PowerShell, run Install-CursorBridge once in one." -Target icacls) }
}

function Remove-BridgePath {
    # Deletes files and folders through .NET: on 5.1, Remove-Item -Recurse follows links out of the folder.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Path)
    foreach ($item in $Path) {
        Invoke-BridgeFileChange $item deleted {
            if ([IO.Directory]::Exists($item)) { [IO.Directory]::Delete($item, $true) }
            elseif ([IO.File]::Exists($item)) { [IO.File]::Delete($item) }
        }
    }
}

function Move-BridgeFolder {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSReviewUnusedParameter', 'Destination', Justification = 'The inner block reads it.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Folder, [Parameter(Mandatory)] [string] $Destination)
    Invoke-BridgeFileChange $Folder renamed { [IO.Directory]::Move($Folder, $Destination) }
}

function Invoke-BridgeFileChange {
    # Runs a change, with retries: on Windows, a virus scanner or a process that has just ended holds files for a moment.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Target, [Parameter(Mandatory)] [string] $Outcome, [Parameter(Mandatory)] [scriptblock] $Change)
    foreach ($attempt in 1..10) {
        try { return & $Change }
        catch [IO.IOException], [UnauthorizedAccessException] { $reason = $_.Exception.GetBaseException().Message }
        Start-Sleep -Milliseconds (100 * $attempt)
    }
    throw (New-BridgeError FileInUse "$Target could not be ${Outcome}: $reason Quit Claude and run the command again." ResourceBusy $Target)
}

function Remove-BridgeEmptyHome {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $folders = @((Get-BridgeRuntimePath), (Get-BridgeHome))
    if (-not $env:CURSOR_BRIDGE_HOME) { $folders += [IO.Path]::GetDirectoryName((Get-BridgeHome)) }
    foreach ($folder in $folders) {
        if ([IO.Directory]::Exists($folder) -and -not [IO.Directory]::GetFileSystemEntries($folder)) { [IO.Directory]::Delete($folder) }
    }
}
