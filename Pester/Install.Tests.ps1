BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force

    function Get-InstalledState([psobject] $Scratch) {
        $runtime = Join-Path $Scratch.BridgeHome 'runtime'
        (Get-TestFile $runtime) -notmatch '__pycache__' | ForEach-Object { "$_ $([IO.File]::ReadAllText((Join-Path $runtime $_)))" }
        [IO.File]::ReadAllText($Scratch.Job)
    }
}

AfterAll { Import-Module $Manifest -Force }

Describe 'Installing twice, from a module folder that is then deleted' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        Add-TestChat
        $copy = Copy-TestModule $scratch
        Remove-Module CursorChatsBridge
        Import-Module (Join-Path $copy 'CursorChatsBridge.psd1')
        $first = Install-CursorBridge -IntervalMinutes 7
        $second = Install-CursorBridge
        Remove-Module CursorChatsBridge
        Remove-Item -LiteralPath $copy -Recurse -Force
        Import-Module $Manifest
    }
    AfterAll { Exit-Scratch $scratch }

    It 'says what was installed, that it holds a copy of the chats, and what to do next' {
        $first.ChatCount | Should -Be 1
        $shown = $first | Out-String -Width 400
        'ClaudeCursorChatPoller', 'shop \(local\)', 'copy of your Cursor chat history', 'new Claude Code session' | ForEach-Object { $shown | Should -Match $_ }
    }

    It 'changes nothing the second time, and remembers the interval' {
        $first.Changes | Should -Not -BeNullOrEmpty
        $second.Changes | Should -BeNullOrEmpty
        $second.Task | Should -Match 'every 7 min'
    }

    It 'is connected in the real Claude Code' {
        Get-ServerState | Should -Be 'connected'
    }

    It 'journals a new message when the scheduler runs its command' {
        Invoke-Cursor 'cursor.prompt("c1", "\u5408\u8a08 again")'
        Invoke-ScheduledJob $scratch
        [IO.File]::ReadAllLines((Join-Path $scratch.BridgeHome 'journal.ndjson')) | ForEach-Object { (ConvertFrom-Json $_).text } |
            Should -Contain (ConvertFrom-Escaped '\u5408\u8a08 again')
    }

    It 'keeps the home folder from other users' {
        if ($OnWindows) { (Get-Acl -LiteralPath $scratch.BridgeHome).Access.Count | Should -Be 2 }
        else { (Get-Item -LiteralPath $scratch.BridgeHome -Force).UnixMode | Should -Be 'drwx------' }
    }
}

Describe 'Install-CursorBridge' {
    BeforeEach { $scratch = Enter-InstallScratch }
    AfterEach { Exit-Scratch $scratch }

    It 'shows the plan and writes nothing with -WhatIf' {
        $plan = Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -WhatIf -SessionBrief"
        'Deploy the workers', 'Register cursor-chats', 'Session brief', 'Create the scheduled task' | ForEach-Object { $plan | Should -Match $_ }
        @(Get-TestFile $scratch.Home) -notmatch 'powershell' | Should -BeNullOrEmpty
        $scratch.Job | Should -Not -Exist
    }

    It 'prints nothing with -Quiet, even where Cursor has never run' {
        Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -Quiet -NoTask -Scope user" | Should -BeNullOrEmpty
        Invoke-Claude 'mcp', 'get', 'cursor-chats' | Should -Match 'User config'
        $scratch.Job | Should -Not -Exist
    }

    It 'repairs an install for all projects, and an edited job, without adding the current folder' {
        Install-CursorBridge -Quiet -Scope user
        & (Get-Module CursorChatsBridge) { & "Register-Bridge$(Get-BridgeScheduler)Job" 'python', '/elsewhere/run_worker.py' 5 }
        $repair = Install-CursorBridge -WarningAction SilentlyContinue
        $repair.Changes | Should -Match '^Replace the scheduled task'
        $repair.Registrations | Should -Be 'Claude Code, all projects (user)'
    }

    It 'only warns about a Cursor that has never run, and needs no claude with -NoClaude' {
        Get-ChildItem -LiteralPath $scratch.Bin -Filter 'claude*' | Remove-Item
        $installation = Install-CursorBridge -NoClaude -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'Cursor'
        $installation.Registrations | Should -BeNullOrEmpty
        $scratch.Job | Should -Exist
    }

    It 'reports all missing prerequisites at once, and does not take a stub for Python' {
        $env:CURSOR_BRIDGE_PYTHON = $null
        Get-ChildItem -LiteralPath $scratch.Bin -Filter 'claude*' | Remove-Item
        Add-TestCommand $scratch python $TestPython, '-c', 'raise SystemExit(9009)'
        { Install-CursorBridge } | Should -Throw '*No Python 3.10*-Python*Claude Code was not found*-NoClaude*' -ErrorId 'PrerequisiteMissing,Install-CursorBridge'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'warns that the project scope gets committed, and keeps the other servers there' {
        $file = Join-Path $scratch.Project '.mcp.json'
        Set-TestFile $file '{"mcpServers": {"theirs": {"command": "x"}}}'
        $null = Install-CursorBridge -Scope Project -NoTask -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'committed'
        (ConvertFrom-Json ([IO.File]::ReadAllText($file))).mcpServers.PSObject.Properties.Name | Should -Be 'theirs', 'cursor-chats'
    }

    It 'briefs each real Claude Code session but not Cursor, serves its tool call, and removes the brief on request' {
        $file = Join-Path $scratch.Home '.claude/settings.json'
        Set-TestFile $file '{"model": "opus"}'
        Invoke-Cursor 'cursor.chat("c1", name="Fix cart", folder=sys.argv[1]); cursor.prompt("c1", "why?")' $scratch.Project
        Install-CursorBridge -Quiet -NoTask -SessionBrief
        $first, $second = 1, 2 | ForEach-Object { Invoke-ClaudeSession }
        $first.Opening | Should -Match 'Cursor worked on this project.*Fix cart'
        $first.Result | Should -Match 'Fix cart'
        $second.Opening | Should -Match 'Cursor worked on this project'
        $line = (ConvertFrom-Json ([IO.File]::ReadAllText($file))).hooks.SessionStart[0].hooks[0].command
        Invoke-TestProgram $(if ($OnWindows) { $TestPowerShell } else { '/bin/sh' }) '-c', $line -InputText '{"cursor_version": "3.6"}' | Should -Be '{}'

        Install-CursorBridge -Quiet -NoTask -NoClaude -SessionBrief:$false
        [IO.File]::ReadAllText($file) -replace '\s' | Should -Be '{"model":"opus"}'
    }

    It 'takes over the task, the registration and the journal of the earlier scripts' {
        $line = '{"ts": "2026-06-01T10:00:00+00:00", "event": "message", "workspace_id": "w", "workspace_path": "c:/src/shop", ' +
        '"composer_id": "gone", "composer_name": "Old chat", "index": 0, "bubbleId": "b1", "role": "user", "text": "only in the journal"}'
        Set-TestFile (Join-Path $scratch.BridgeHome 'journal.ndjson') "$line`r`n$line`r`n"
        Invoke-Claude 'mcp', 'add-json', '-s', 'local', 'cursor-chats', '-' -InputText '{"command": "python", "args": ["server.py"]}'
        & (Get-Module CursorChatsBridge) { & "Register-Bridge$(Get-BridgeScheduler)Job" 'pythonw', 'poller.py' 5 }
        (Get-CursorBridge).Problems.Code -match 'Outdated' | Should -Be 'TaskOutdated', 'RegistrationOutdated'

        # The earlier, local entry would hide a user one.
        Install-CursorBridge -Quiet -Scope user
        Get-ServerState | Should -Be 'connected'
        Invoke-ScheduledJob $scratch
        (Get-CursorBridge).LastPoll | Should -Not -BeNullOrEmpty
        @(Get-CursorJournal -WarningAction SilentlyContinue).Text | Should -Be 'only in the journal'
    }

    It 'leaves nothing behind when a first install fails at a file that it cannot read' {
        $file = Join-Path $scratch.Home '.claude/settings.json'
        Set-TestFile $file '{"model": '
        { Install-CursorBridge -Quiet -SessionBrief } | Should -Throw '*settings.json cannot be read*'
        [IO.File]::ReadAllText($file) | Should -Be '{"model": '
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'puts an earlier registration back when the scheduler refuses' {
        Invoke-Claude 'mcp', 'add-json', 'cursor-chats', '-' -InputText '{"command": "python", "args": ["server.py"]}'
        Set-TestFile (Join-Path $scratch.SchedulerState 'refuse')
        { Install-CursorBridge -Quiet } | Should -Throw '*Access is denied*-NoTask*' -ErrorId 'TaskRefused,Install-CursorBridge'
        Invoke-Claude 'mcp', 'get', 'cursor-chats' | Should -Match 'server\.py'
    }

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
        Invoke-TestPowerShell $upgrade
        Join-Path $scratch.BridgeHome 'runtime/python/run_worker.py' | Should -FileContentMatch 'next release'
        Join-Path $scratch.BridgeHome 'runtime/python.old' | Should -Not -Exist
        Get-ServerState | Should -Be 'connected'
    }
}

Describe 'The private Python environment' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        $wheels = Join-Path $scratch.Root 'wheels'
        Invoke-TestProgram $TestPython (Join-Path $PSScriptRoot 'helpers/pack_wheels.py'), $wheels
        Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', (Join-Path $scratch.Root 'bare')
        $bare = Join-Path $scratch.Root $(if ($OnWindows) { 'bare\Scripts' } else { 'bare/bin' })
        $env:PATH += [IO.Path]::PathSeparator + $bare
        $env:CURSOR_BRIDGE_PYTHON = $null
        $env:PIP_NO_INDEX = '1'
    }
    AfterAll { Exit-Scratch $scratch }

    It 'is in the plan before any Python has click' {
        $plan = Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -WhatIf"
        $plan | Should -Match '(?s)private Python environment.*Register cursor-chats.*scheduled task'
    }

    It 'points to -Python when pip has no index, and leaves nothing' {
        { Install-CursorBridge -Quiet } | Should -Throw '*could not reach a package index*-Python*' -ErrorId 'PipFailed,Install-CursorBridge'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'is filled by pip, reused by the next install, and made anew when damaged' {
        $env:PIP_FIND_LINKS = $wheels
        Add-TestChat
        $installation = Install-CursorBridge
        $installation.Python | Should -Match 'runtime.venv-1'
        Get-ServerState | Should -Be 'connected'
        @(Get-CursorJournal).Text | Should -Be 'why is the total wrong?'
        { Invoke-TestProgram (Join-Path $bare 'python') '-c', 'import click' } | Should -Throw '*No module named*'
        (Install-CursorBridge).Changes | Should -BeNullOrEmpty

        $venv = Join-Path $scratch.BridgeHome 'runtime/venv-1'
        [IO.Directory]::Delete([IO.Directory]::GetDirectories($venv, 'pydantic_core', 'AllDirectories')[0], $true)
        (Get-CursorBridge).Problems.Code | Should -Be 'ServerFailed'
        # The registration of the first folder has to follow.
        Push-Location -LiteralPath $scratch.Root
        try { (Install-CursorBridge).Python | Should -Match 'runtime.venv-2' } finally { Pop-Location }
        $venv | Should -Not -Exist
        Get-ServerState | Should -Be 'connected'
    }
}
