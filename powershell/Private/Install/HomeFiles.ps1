# CURSOR_BRIDGE_HOME may name a folder that holds other things, so only these names are ever deleted.
$script:DataFilePattern = '^(archive\.db(\.damaged-\d+)?(-wal|-shm)?|journal(-\d{6})?\.ndjson(\.gz)?|active_snapshot\.json|' +
'poller\.log(\.1)?|config\.json|sync\.lock)(\.tmp)?$'
$script:RuntimeEntryPattern = '^(python(\.new|\.old|\.txt)?|venv-\d+|install\.json)$'

function Get-BridgeDataFile {
    [CmdletBinding()]
    [OutputType([IO.FileInfo])]
    param()
    $folder = [IO.DirectoryInfo]::new((Get-BridgeHome))
    if ($folder.Exists) { $folder.GetFiles() | Where-Object { $_.Name -cmatch $script:DataFilePattern } }
}

function Get-BridgeRuntimeEntry {
    # The record comes last, so that a removal which stops half way can be run again.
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
    if (Test-BridgeWindows) { return [Security.AccessControl.DirectorySecurity]::new($Path, 'Access').AreAccessRulesProtected }
    -not ([int][IO.DirectoryInfo]::new($Path).UnixFileMode -band [Convert]::ToInt32('077', 8))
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
    Invoke-BridgeTool icacls $Path, '/inheritance:r', '/grant:r', "*${owner}:(OI)(CI)F", '*S-1-5-18:(OI)(CI)F'
}

function Remove-BridgePath {
    # Through .NET: on 5.1, Remove-Item -Recurse follows links out of the folder.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Path)
    foreach ($item in $Path) {
        # On Windows, a process that has just been ended holds its files a moment longer.
        for ($attempt = 1; [IO.Directory]::Exists($item) -or [IO.File]::Exists($item); $attempt++) {
            try { if ([IO.Directory]::Exists($item)) { [IO.Directory]::Delete($item, $true) } else { [IO.File]::Delete($item) } }
            catch [IO.IOException], [UnauthorizedAccessException] {
                if ($attempt -ge 10) {
                    throw (New-BridgeError FileInUse -Category ResourceBusy -Target $item -Message (
                            "$item could not be deleted: $($_.Exception.GetBaseException().Message) Quit Claude and run the command again."))
                }
                Start-Sleep -Milliseconds 200
            }
        }
    }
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
