# The first release, taken from this repository's history, is installed for real and then met by this one.

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $module = Import-Module $Manifest -Force -PassThru
    $release = Join-Path ([IO.Path]::GetTempPath()) ([IO.Path]::GetRandomFileName())
    $git = @(Get-Command git -CommandType Application -ErrorAction Stop)[0].Path
    $export = Invoke-BridgeProgram $git '-c', 'safe.directory=*', 'archive', '--format=zip', "--output=$release.zip", '3b7047c'
    if ($export.ExitCode) { throw "Release 1.0.0 (commit 3b7047c) is not in this clone. Run 'git fetch --unshallow'. $($export.Error)" }
    Add-Type -AssemblyName System.IO.Compression.FileSystem
    [IO.Compression.ZipFile]::ExtractToDirectory("$release.zip", $release)

    function Get-JournaledText {
        [IO.File]::ReadAllLines((Join-Path $scratch.BridgeHome 'journal.ndjson')) | ForEach-Object { ConvertFrom-Json $_ } |
            Where-Object event -EQ message | ForEach-Object { $_.text }
    }
}

AfterAll { Remove-Item -LiteralPath $release, "$release.zip" -Recurse -Force -ErrorAction Ignore }

Describe 'After an update from 1.0.0' {
    BeforeEach {
        $scratch = Enter-InstallScratch
        Add-TestChat
        Invoke-TestPowerShell "& '$release/scripts/install.ps1' -Quiet -SessionBrief"
    }
    AfterEach { Exit-Scratch $scratch }

    It 'looking changes nothing, the first query redeploys, and the poller and Claude go on working' {
        Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -WhatIf" | Should -Match 'Deploy the workers'
        $status = Get-CursorBridge
        $status.Version | Should -Be '1.0.0'
        $status.Problems.Code | Should -Be 'RuntimeOutdated', 'HookOutdated'
        Invoke-Cursor 'cursor.prompt("c1", "polled by the old workers")'
        Invoke-ScheduledJob $scratch

        @(Get-CursorJournal -WarningVariable warnings -WarningAction SilentlyContinue).Count | Should -Be 2
        "$warnings" | Should -BeLike '*upgraded*Run Install-CursorBridge*Restart Claude*'
        Invoke-Cursor 'cursor.prompt("c1", "polled by the new workers")'
        Invoke-ScheduledJob $scratch
        Get-JournaledText | Should -Be 'polled by the old workers', 'polled by the new workers'
        (Invoke-ClaudeSession).Result | Should -Match 'Workspaces with chats: c:.+shop'
        $status = Get-CursorBridge
        $status.Version | Should -Be "$($module.Version)"
        $status.Problems.Text | Should -BeLike 'Session brief*may fail*Run Install-CursorBridge*'

        (Install-CursorBridge).Changes -match 'Session brief' | Should -HaveCount 1
        (Get-CursorBridge).Problems | Should -BeNullOrEmpty
    }

    It 'an install that fails after the migration keeps the workers that can read the archive' {
        Set-TestFile (Join-Path $scratch.SchedulerState 'refuse')
        { Install-CursorBridge -Quiet -IntervalMinutes 9 } | Should -Throw '*Access is denied*'
        Invoke-Cursor 'cursor.prompt("c1", "still polled")'
        Invoke-ScheduledJob $scratch
        Get-JournaledText | Should -Be 'still polled'

        $version = Join-Path $scratch.BridgeHome 'runtime/python/cursor_chats_bridge/__init__.py'
        Set-TestFile $version 'VERSION = "99.0.0"'
        $null = Get-CursorJournal
        { Install-CursorBridge -Quiet } | Should -Throw '*99.0.0 is installed, which is newer*'
        $version | Should -FileContentMatch '99'
    }
}
