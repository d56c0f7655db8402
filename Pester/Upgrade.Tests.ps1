# Earlier releases, taken from this repository's history, are installed for real and then met by this one.

BeforeDiscovery {
    # Windows keeps modules and feeds in folders that a scratch home does not move, so only a throwaway machine installs.
    $wouldTouchProfile = [Environment]::OSVersion.Platform -eq 'Win32NT' -and -not $env:CI
}

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $module = Import-Module $Manifest -Force -PassThru
    $git = @(Get-Command git -CommandType Application -ErrorAction Stop)[0].Path
    $feed = [IO.Directory]::CreateDirectory((Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName()))).FullName
    $null = & (Join-Path $ProjectRoot 'scripts/package.ps1') -OutputPath $feed
    $resourceGet = "Import-Module '$((Get-Module Microsoft.PowerShell.PSResourceGet).ModuleBase)/Microsoft.PowerShell.PSResourceGet.psd1'"

    function Publish-Release([string] $Commit, [string] $Folder) {
        $export = Invoke-BridgeProgram $git '-c', 'safe.directory=*', 'archive', '--format=zip', "--output=$Folder.zip", $Commit
        if ($export.ExitCode) { throw "Commit $Commit is not in this clone. Run 'git fetch --unshallow'. $($export.Error)" }
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        [IO.Compression.ZipFile]::ExtractToDirectory("$Folder.zip", $Folder)
        $null = & "$Folder/scripts/package.ps1" -OutputPath $feed
        [IO.Directory]::Delete($Folder, $true)
    }

    function Get-InstalledState([psobject] $Scratch) {
        $runtime = Join-Path $Scratch.BridgeHome 'runtime'
        (Get-TestFile $runtime) -notmatch '__pycache__' | ForEach-Object { "$_ $([IO.File]::ReadAllText((Join-Path $runtime $_)))" }
        [IO.File]::ReadAllText($Scratch.Job)
    }
}

AfterAll { Remove-Item -LiteralPath $feed -Recurse -Force }

Describe 'After an update from <Version>' -Skip:$wouldTouchProfile -ForEach @{ Version = '1.0.0'; Commit = '3b7047c'; Hook = 'SessionBrief' },
@{ Version = '1.1.0'; Commit = 'ecc47e7'; Hook = 'LiveNotes' } {
    BeforeAll {
        $scratch = Enter-InstallScratch -Name (ConvertFrom-Escaped 'Zo\u00eb L\u00e9a')
        if (-not $OnWindows) { $env:PSModulePath = $null }
        Publish-Release $Commit (Join-Path $scratch.Root 'release')
        Invoke-Cursor 'for chat in ("c1", "gone"): cursor.chat(chat, name="Fix cart", folder=sys.argv[1]); cursor.prompt(chat, "asked in " + chat)' $scratch.Project
        Invoke-TestPowerShell ("$resourceGet; Register-PSResourceRepository Folder -Uri '$feed' -Trusted; " +
            "Install-PSResource CursorChatsBridge -Version $Version -Repository Folder -Scope CurrentUser; " +
            "Import-Module CursorChatsBridge -RequiredVersion $Version; Install-CursorBridge -Quiet -$Hook")
        Invoke-Cursor 'cursor.delete("gone"); cursor.prompt("c1", "polled by the old workers")'
        Invoke-ScheduledJob $scratch
        Save-Scratch $scratch
    }
    BeforeEach { Restore-Scratch $scratch }
    AfterAll { Exit-Scratch $scratch }

    It 'an install from the feed keeps the archive, the task and Claude working' {
        $installed = Invoke-TestPowerShell ("$resourceGet; Update-PSResource CursorChatsBridge -Repository Folder -Scope CurrentUser; " +
            '(Install-CursorBridge).Version; (Get-Module CursorChatsBridge).ModuleBase')
        $installed | Should -Match "(?s)^$($module.Version)\s.*Modules.CursorChatsBridge"
        Invoke-Cursor 'cursor.prompt("c1", "seen by the watcher")'
        Invoke-ScheduledJob $scratch
        Get-JournaledText $scratch | Should -Be 'polled by the old workers', 'seen by the watcher'
        (Get-CursorMessage gone).Text | Should -Be 'asked in gone'
        $session = Invoke-ClaudeSession
        $session.Opening | Should -Match 'Cursor worked on this project'
        $session.Result | Should -Match 'Fix cart'
        Skip-ServerCheck
        $status = Get-CursorBridge
        $status.Problems | Should -BeNullOrEmpty
        $status.Task | Should -Match 'watching'
    }

    # The oldest release alone: its archive goes through every migration.
    if ($Version -ne '1.0.0') { return }

    It 'looking changes nothing, the first query redeploys, and the task and Claude go on working' {
        Skip-ServerCheck
        Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -WhatIf" | Should -Match 'Deploy the workers'
        $status = Get-CursorBridge
        $status.Version | Should -Be $Version
        $status.Problems.Code | Should -Be 'RuntimeOutdated', 'HookOutdated'

        @(Get-CursorJournal -WarningVariable warnings -WarningAction SilentlyContinue).Count | Should -Be 3
        "$warnings" | Should -BeLike '*upgraded*Run Install-CursorBridge*Restart Claude*'
        Invoke-Cursor 'cursor.prompt("c1", "polled by the new workers")'
        Invoke-ScheduledJob $scratch
        Get-JournaledText $scratch | Should -Be 'polled by the old workers', 'polled by the new workers'
        (Invoke-ClaudeSession).Result | Should -Match 'Fix cart'
        $status = Get-CursorBridge
        $status.Version | Should -Be "$($module.Version)"
        $status.Problems.Text | Should -BeLike "*is out of date. Run Install-CursorBridge -$Hook*"
    }

    It 'an install that fails after the migration keeps the workers that can read the archive' {
        Skip-ServerCheck
        Set-TestFile (Join-Path $scratch.SchedulerState 'refuse')
        { Install-CursorBridge -Quiet } | Should -Throw '*Access is denied*'
        Invoke-Cursor 'cursor.prompt("c1", "still polled")'
        Invoke-ScheduledJob $scratch
        @(Get-JournaledText $scratch)[-1] | Should -Be 'still polled'

        $file = Join-Path $scratch.BridgeHome 'runtime/python/cursor_chats_bridge/__init__.py'
        Set-TestFile $file 'VERSION = "99.0.0"'
        $null = Get-CursorJournal
        { Install-CursorBridge -Quiet } | Should -Throw '*99.0.0 is installed, which is newer*'
        $file | Should -FileContentMatch '99'
    }
}

Describe 'A later release' {
    BeforeAll { $scratch = Enter-InstallScratch }
    AfterAll { Exit-Scratch $scratch }

    It 'upgrades in place, and keeps the previous version when the new server does not answer' {
        Add-TestChat
        Install-CursorBridge -Quiet
        $before = Get-InstalledState $scratch
        $copy = Copy-TestModule $scratch
        $launcher = Join-Path $copy 'python/run_worker.py'
        $source = [IO.File]::ReadAllText($launcher)
        $upgrade = "Import-Module '$copy'; Install-CursorBridge -Quiet -IntervalMinutes 9"

        Set-TestFile $launcher "import sys`nassert 'serve' not in sys.argv, 'broken release'`n$source"
        { Invoke-TestPowerShell $upgrade } | Should -Throw '*broken*release*'
        Get-InstalledState $scratch | Should -Be $before

        Set-TestFile $launcher "# next release`n$source"
        $job = Start-ScheduledJob $scratch
        try {
            Invoke-TestPowerShell $upgrade
            $job.WaitForExit(20000) | Should -BeTrue -Because 'the watcher gives way'
        }
        finally { Stop-BridgeProcess $job }
        Join-Path $scratch.BridgeHome 'runtime/python/run_worker.py' | Should -FileContentMatch 'next release'
        Join-Path $scratch.BridgeHome 'runtime/python.old' | Should -Not -Exist
        Get-ServerState | Should -Be 'connected'
    }
}
