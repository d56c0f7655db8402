# Dot-sourced by the tests that install. On top of Support.ps1: a PATH with only a fake scheduler and the pinned Claude Code.
. (Join-Path $PSScriptRoot 'Support.ps1')

$NativeScheduler = if ($OnWindows) { 'schtasks' } elseif ($IsMacOS) { 'launchctl' } else { 'systemctl' }
$FakeScheduler = Join-Path $PSScriptRoot 'helpers/fake_scheduler.py'
$AwkwardName = ConvertFrom-Escaped 'Zo\u00eb O''Neil 100% & $5 \u65e5\u672c'

function Add-TestCommand {
    # Puts a command on the scratch PATH, as a shim like those of npm.
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch, [Parameter(Mandatory)] [string] $Name, [Parameter(Mandatory)] [string[]] $Command)
    $path = Join-Path $Scratch.Bin $Name
    if ($OnWindows) {
        # cmd.exe reads a script in the OEM code page, and the temporary folder's path holds the user's name.
        $oem = [Text.Encoding]::GetEncoding([int](Get-ItemPropertyValue 'HKLM:\SYSTEM\CurrentControlSet\Control\Nls\CodePage' OEMCP))
        return [IO.File]::WriteAllText("$path.cmd", "@$(ConvertTo-BridgeCommandLine $Command) %*`r`n", $oem)
    }
    $words = $Command | ForEach-Object { "'" + $_.Replace("'", "'\''") + "'" }
    [IO.File]::WriteAllText($path, "#!/bin/sh`nexec $words `"`$@`"`n")
    [IO.FileInfo]::new($path).UnixFileMode = 'UserRead, UserWrite, UserExecute'
}

function Add-TestScheduler {
    # Shadows a scheduler's program with the fake. Job is the file in which that keeps what it was given.
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch, [Parameter(Mandatory)] [string] $Program)
    $state = [IO.Directory]::CreateDirectory((Join-Path $Scratch.Root 'scheduler')).FullName
    $Scratch | Add-Member -NotePropertyMembers @{ Scheduler = $Program; SchedulerState = $state; Job = Join-Path $state $Program }
    Add-TestCommand $Scratch $Program $TestPython, '-S', $FakeScheduler, $state, $Program
}

function Enter-InstallScratch {
    [OutputType([psobject])]
    param([string] $Scheduler = $NativeScheduler, [string] $Name = $AwkwardName, [switch] $NoClaude)
    if (-not $NoClaude -and -not $env:CURSOR_BRIDGE_TEST_CLAUDE) { throw 'Run the tests through scripts/test.ps1, which installs their Claude Code.' }
    $scratch = Enter-Scratch $Name
    $env:PATH = $scratch.Bin
    if (-not $NoClaude) { Add-TestCommand $scratch claude $env:CURSOR_BRIDGE_TEST_CLAUDE }
    Add-TestScheduler $scratch $Scheduler
    $scratch
}

function Save-Scratch {
    # Remembers the scratch's files and variables, so that the tests of a block can share one install.
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    $Scratch | Add-Member Variables ([Environment]::GetEnvironmentVariables())
    $null = Invoke-TestPython 'import shutil, sys; shutil.copytree(sys.argv[1], sys.argv[1] + "/saved", ignore=lambda *_: ["saved"])' $Scratch.Root
}

function Restore-Scratch {
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    foreach ($name in @([Environment]::GetEnvironmentVariables().Keys)) { [Environment]::SetEnvironmentVariable($name, [NullString]::Value) }
    foreach ($name in $Scratch.Variables.Keys) { [Environment]::SetEnvironmentVariable($name, $Scratch.Variables[$name]) }
    Set-Location -LiteralPath $Scratch.Root
    [IO.Directory]::GetDirectories($Scratch.Root) -notlike '*saved' | ForEach-Object { [IO.Directory]::Delete($_, $true) }
    $null = Invoke-TestPython 'import shutil, sys; shutil.copytree(sys.argv[1] + "/saved", sys.argv[1], dirs_exist_ok=True)' $Scratch.Root
    Set-Location -LiteralPath $Scratch.Project
}

function Skip-ServerCheck {
    # Starting the server is most of an install's time. A test that is about something else leaves that out.
    [OutputType([void])]
    param()
    Mock -ModuleName CursorChatsBridge Assert-BridgeServer { }
}

function Start-ScheduledJob {
    # Starts exactly what the scheduler holds, in a bare environment. Gives the process once it has synced or ended.
    [OutputType([Diagnostics.Process])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    $snapshot = Join-Path $Scratch.BridgeHome 'active_snapshot.json'
    $before, $clock = [IO.File]::GetLastWriteTimeUtc($snapshot), [Diagnostics.Stopwatch]::StartNew()
    $job = Start-BridgeProcess $TestPython $FakeScheduler, $Scratch.SchedulerState, 'run', $Scratch.Scheduler
    while (-not $job.WaitForExit(50) -and [IO.File]::GetLastWriteTimeUtc($snapshot) -eq $before -and $clock.Elapsed.TotalSeconds -lt 120) { }
    $job
}

function Invoke-ScheduledJob {
    # Runs the job for one sync, and throws unless it succeeds.
    [OutputType([void])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    $job = Start-ScheduledJob $Scratch
    try {
        Remove-Item -LiteralPath (Join-Path $Scratch.BridgeHome 'watcher.pid') -ErrorAction Ignore
        if (-not $job.WaitForExit(120000)) { throw 'The job did not end.' }
        if ($job.ExitCode) { throw "The job ended with exit code $($job.ExitCode): $($job.StandardError.ReadToEnd())" }
    }
    finally { Stop-BridgeProcess $job }
}

function Get-JournaledText {
    [OutputType([string])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    Get-Content -LiteralPath (Join-Path $Scratch.BridgeHome 'journal.ndjson') -Encoding UTF8 -ErrorAction Ignore |
        ForEach-Object { ConvertFrom-Json $_ } | Where-Object event -EQ message | ForEach-Object { $_.text }
}

function Invoke-Claude {
    [OutputType([string])]
    param([string[]] $ArgumentList, [string] $InputText)
    Invoke-TestProgram $env:CURSOR_BRIDGE_TEST_CLAUDE $ArgumentList -InputText $InputText
}

function Invoke-ClaudeSession {
    # A whole session in the current folder. Gives the Opening that the model saw, and the Result of its call to list_chats.
    [OutputType([psobject])]
    param()
    $session = (Join-Path $ProjectRoot 'Pester/helpers/claude_session.py'), $env:CURSOR_BRIDGE_TEST_CLAUDE, 'mcp__cursor-chats__list_chats'
    ConvertFrom-Json (Invoke-TestProgram $TestPython $session)
}

function Get-ServerState {
    # What the real Claude Code says of our server in the current folder, or nothing.
    [OutputType([string])]
    param()
    (Invoke-Claude 'mcp', 'list', '--json') -split '\r?\n' -match '^\{' | ForEach-Object { ConvertFrom-Json $_ } |
        Where-Object { $_.name -eq 'cursor-chats' } | ForEach-Object { $_.state }
}

function Set-TestFile {
    [OutputType([void])]
    param([Parameter(Mandatory)] [string] $Path, [string] $Text)
    $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($Path))
    [IO.File]::WriteAllText($Path, $Text)
}

function Get-TestFile {
    # The files under a folder, as relative paths with forward slashes.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Folder)
    [IO.Directory]::GetFiles($Folder, '*', 'AllDirectories') -replace "^.{$($Folder.Length + 1)}" -replace '\\', '/' | Sort-Object
}

function Copy-TestModule {
    # A copy of the module that a test may break or delete. Gives its folder.
    [OutputType([string])]
    param([Parameter(Mandatory)] [psobject] $Scratch)
    $copy = [IO.Directory]::CreateDirectory((Join-Path $Scratch.Root 'CursorChatsBridge')).FullName
    'CursorChatsBridge.psd1', 'CursorChatsBridge.psm1', 'powershell', 'python' |
        ForEach-Object { Copy-Item -LiteralPath (Join-Path $ProjectRoot $_) -Destination $copy -Recurse }
    $copy
}

function Add-TestChat {
    [OutputType([void])]
    param()
    $null = Invoke-Cursor 'cursor.chat("c1", name="Fix cart", folder="c:/src/shop"); cursor.prompt("c1", "why is the total wrong?")'
}
