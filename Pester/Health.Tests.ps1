BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

Describe 'Get-CursorBridge' {
    BeforeEach {
        $scratch = Enter-InstallScratch
        Add-TestChat
    }
    AfterEach { Exit-Scratch $scratch }

    It 'says how to install, and creates nothing' {
        $status = Get-CursorBridge
        $status.IsHealthy | Should -BeFalse
        $status.Problems[0].Text | Should -Match 'Install-CursorBridge'
        $status | Out-String -Width 400 | Should -Match '\[not read yet\] .*state\.vscdb'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'drops the slash that tab completion leaves on the home folder' {
        $env:CURSOR_BRIDGE_HOME = $scratch.Project + [IO.Path]::DirectorySeparatorChar
        (Get-CursorBridge).HomeFolder | Should -Be $scratch.Project
    }

    It 'knows of the plugin, alone and beside an install' {
        Invoke-Claude 'plugin', 'install', 'cursor', '--marketplace', $ProjectRoot
        $status = Get-CursorBridge
        $status.Problems.Code | Should -Be 'PluginOnly'
        $status | Out-String -Width 400 | Should -Match '(?s)plugin only.*Claude Code plugin \(.*settings\.json\)'

        Skip-ServerCheck
        Install-CursorBridge -Quiet -NoClaude
        (Get-CursorBridge).IsHealthy | Should -BeTrue
        $null = Uninstall-CursorBridge -KeepData -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'claude plugin uninstall cursor'

        Set-TestFile (Join-Path $scratch.Project '.claude/settings.local.json') '{"enabledPlugins": {"cursor@cursor-chats-bridge": false}}'
        (Get-CursorBridge).Problems.Code | Should -Be 'NotInstalled'
    }

    It 'gives the cause when queries fail, and does not send the user to itself' {
        Add-TestCommand $scratch dying $TestPython, '-c', 'raise SystemExit(chr(111) * 3)'
        $env:CURSOR_BRIDGE_PYTHON = 'dying'
        ((Get-CursorBridge).Problems | Where-Object Code -EQ QueriesFail).Text | Should -BeLike '*answered. ooo. Run Install-CursorBridge.'
    }
}

Describe 'Get-CursorBridge, after one install' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        Add-TestChat
        Install-CursorBridge -Quiet -Scope local -LiveNotes
        Save-Scratch $scratch
    }
    BeforeEach { Restore-Scratch $scratch }
    AfterAll { Exit-Scratch $scratch }

    It 'shows a working install' {
        Invoke-ScheduledJob $scratch
        $status = Get-CursorBridge
        $status.Problems | Should -BeNullOrEmpty
        $status.ArchiveBytes | Should -BeGreaterThan 0
        $shown = $status | Out-String -Width 400
        'working', 'every 5 min', '\d min ago', 'shop \(local\)', '\[chats 1\] .*state\.vscdb' | ForEach-Object { $shown | Should -Match $_ }
    }

    It 'names each broken part, and the fix that it names repairs them' {
        Invoke-Claude 'mcp', 'remove', 'cursor-chats'
        [IO.File]::Delete($scratch.Job)
        [IO.File]::Delete((Join-Path $scratch.BridgeHome 'runtime/python/run_worker.py'))
        $problems = (Get-CursorBridge).Problems
        $problems.Code -join ' ' | Should -Match '^RuntimeOutdated ServerFailed Task(Missing|Disabled) RegistrationMissing$'
        $problems.Text -notmatch 'Run Install-CursorBridge' | Should -BeNullOrEmpty

        Install-CursorBridge -Quiet
        (Get-CursorBridge).IsHealthy | Should -BeTrue
    }

    It 'notices a server and hooks that are turned off in Claude Code' {
        Skip-ServerCheck
        Set-TestFile (Join-Path $scratch.Home '.claude/settings.json') '{"disableAllHooks": true}'
        $file = Join-Path $scratch.Home '.claude.json'
        Set-TestFile $file ([IO.File]::ReadAllText($file).Replace('"allowedTools"', '"disabledMcpServers": ["cursor-chats"], "allowedTools"'))
        Get-ServerState | Should -Be 'disabled'
        $problems = (Get-CursorBridge).Problems
        $problems.Code | Should -Be 'ServerDisabled', 'HooksDisabled'
        "$($problems.Text)" | Should -BeLike '*.claude.json*/mcp*settings.json sets disableAllHooks*'
    }

    It 'notices that polls have stopped, and shows the last error' {
        Skip-ServerCheck
        [IO.File]::SetLastWriteTime((Join-Path $scratch.BridgeHome 'runtime/install.json'), [datetime]::Now.AddDays(-1))
        Set-TestFile (Join-Path $scratch.BridgeHome 'poller.log') "2026-06-01T10:00:00+00:00 Old: first`n2026-06-01T10:05:00+00:00 DiskFull: second`n"
        $status = Get-CursorBridge
        $status.Problems.Code | Should -Be 'PollOverdue'
        $status.LastError | Should -Match 'DiskFull: second$'
    }

    It 'answers from the last sync when Python <Fate>' -ForEach @{ Fate = 'is gone' }, @{ Fate = 'no longer starts' } {
        Invoke-ScheduledJob $scratch
        $env:CURSOR_BRIDGE_PYTHON = $null
        $python = Join-Path $scratch.Root 'broken/python.exe'
        if ($Fate -ne 'is gone') { Set-TestFile $python }
        Set-TestFile (Join-Path $scratch.BridgeHome 'runtime/python.txt') $python
        $status = Get-CursorBridge -ErrorAction Stop
        $status.Problems.Code | Should -Be 'PythonMissing'
        $status.LastPoll | Should -BeOfType [datetime]
        $status.Registrations | Should -Match 'not checked'
        ($status.Locations | Where-Object Exists | Measure-Object ChatCount -Sum).Sum | Should -Be 1
    }

    It 'shows a notifier that fails, and an exclusion that matches nothing' {
        Skip-ServerCheck
        $null = Set-CursorBridge -ExcludeWorkspace 'no-such-project' -WarningAction SilentlyContinue -Confirm:$false
        Set-TestFile (Join-Path $scratch.BridgeHome 'watcher.json') '{"since": 1, "events": {}, "failure": "notify-send was not found."}'
        (Get-CursorBridge).Problems.Text -join ' ' | Should -BeLike '*no-such-project*notify-send was not found.'
    }

    It 'shows no control character from the log, the snapshot or a file name' {
        $text = ConvertFrom-Escaped 'a\u001b[2J\u009b\u202ez'
        Set-TestFile (Join-Path $scratch.BridgeHome 'poller.log') $text
        Set-TestFile (Join-Path $scratch.BridgeHome $text.Substring(5))
        $snapshot = @{ problems = @(@{ code = 'Odd'; text = $text }); locations = @(@{ kind = 'editor'; path = $text; exists = $true; chat_count = 1 }) }
        Set-TestFile (Join-Path $scratch.BridgeHome 'active_snapshot.json') (ConvertTo-Json $snapshot -Depth 3)
        Skip-ServerCheck
        $env:CURSOR_BRIDGE_PYTHON = Join-Path $scratch.Root 'gone/python'
        $status = Get-CursorBridge
        foreach ($item in $status, $status.Problems, $status.Locations, (Uninstall-CursorBridge -KeepData -WarningAction SilentlyContinue)) {
            foreach ($shown in ($item | Format-Table | Out-String -Width 600), ($item | Format-List | Out-String -Width 600)) {
                $shown | Should -Match '\uFFFDz'
                $shown | Should -Not -Match '\x1b\[2J|[\x9b\u202e]'
            }
        }
    }
}
