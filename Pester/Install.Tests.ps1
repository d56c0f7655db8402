BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

AfterAll { Import-Module $Manifest -Force }

Describe 'Installing twice, from a module folder that is then deleted' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        Add-TestChat
        $copy = Copy-TestModule $scratch
        Remove-Module CursorChatsBridge
        Import-Module (Join-Path $copy 'CursorChatsBridge.psd1')
        $first = Install-CursorBridge -IntervalMinutes 7 -Scope local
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
        $second.Task | Should -Match 'watching, renewed every 7 min'
    }

    It 'is connected in the real Claude Code' {
        Get-ServerState | Should -Be 'connected'
    }

    It 'journals a new message when the scheduler runs its command' {
        Invoke-Cursor 'cursor.prompt("c1", "\u5408\u8a08 again")'
        Invoke-ScheduledJob $scratch
        Get-JournaledText $scratch | Should -Contain (ConvertFrom-Escaped '\u5408\u8a08 again')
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
        Skip-ServerCheck
        Install-CursorBridge -Quiet -Scope user
        & (Get-Module CursorChatsBridge) { & "Register-Bridge$(Get-BridgeScheduler)Job" 'python', '/elsewhere/run_worker.py' 5 }
        $repair = Install-CursorBridge -WarningAction SilentlyContinue
        $repair.Changes | Should -Match '^Replace the scheduled task'
        $repair.Registrations | Should -Be 'Claude Code, all projects (user)'
    }

    It 'only warns about a Cursor that has never run, and needs no claude with -NoClaude' {
        Skip-ServerCheck
        Get-ChildItem -LiteralPath $scratch.Bin -Filter 'claude*' | Remove-Item
        $installation = Install-CursorBridge -NoClaude -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'Cursor'
        $installation.Registrations | Should -BeNullOrEmpty
        $scratch.Job | Should -Exist
        (Install-CursorBridge -WarningAction SilentlyContinue).Changes | Should -BeNullOrEmpty
    }

    It 'remembers -NoTask and -NoWatch until they are taken back' {
        Skip-ServerCheck
        Install-CursorBridge -Quiet -NoClaude -NoTask
        Install-CursorBridge -Quiet
        $scratch.Job | Should -Not -Exist
        Install-CursorBridge -Quiet -NoWatch
        (Install-CursorBridge -WarningAction SilentlyContinue).Task | Should -Match ', every 5 min'
        Invoke-ScheduledJob $scratch
        (Install-CursorBridge -NoWatch:$false -WarningAction SilentlyContinue).Task | Should -Match 'watching'
    }

    It 'on Windows takes the scope <Scope> after <Installed>, named: <Named>' -ForEach @(
        @{ Installed = @(); Named = $false; Scope = 'user'; Notes = $null }
        @{ Installed = @('local'); Named = $false; Scope = 'local'; Notes = $null }
        @{ Installed = 'local', 'notes'; Named = $false; Scope = 'user'; Notes = $true }
        @{ Installed = 'local', 'notes'; Named = $true; Scope = 'local'; Notes = $null }
    ) {
        Mock -ModuleName CursorChatsBridge Test-BridgeWindows { $true }
        $record = & (Get-Module CursorChatsBridge) { Read-BridgeInstallRecord }
        $record.HasNamedScope = $Named
        $record.Registrations = @($Installed | ForEach-Object { @{ Scope = $_; Folder = 'C:/src/shop'; Distribution = '' } })
        $choice = & (Get-Module CursorChatsBridge) { Get-BridgeInstallChoice @{} $args[0] } $record
        $choice.Scope | Should -Be $Scope
        $choice.Wanted['LiveNotes'] | Should -Be $Notes
    }

    It 'reports all missing prerequisites at once, and does not take a stub for Python' {
        $env:CURSOR_BRIDGE_PYTHON = $null
        Get-ChildItem -LiteralPath $scratch.Bin -Filter 'claude*' | Remove-Item
        Add-TestCommand $scratch python $TestPython, '-c', 'raise SystemExit(9009)'
        { Install-CursorBridge } | Should -Throw '*No Python 3.10*-Python*Claude Code was not found*-NoClaude*' -ErrorId 'PrerequisiteMissing,Install-CursorBridge'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'warns that the project scope gets committed, and keeps the other servers there' {
        Skip-ServerCheck
        $file = Join-Path $scratch.Project '.mcp.json'
        Set-TestFile $file '{"mcpServers": {"theirs": {"command": "x"}}}'
        $null = Install-CursorBridge -Scope Project -NoTask -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'committed'
        (ConvertFrom-Json ([IO.File]::ReadAllText($file))).mcpServers.PSObject.Properties.Name | Should -Be 'theirs', 'cursor-chats'
    }

    It 'briefs each real Claude Code session but not Cursor, serves its tool call, and removes the brief on request' {
        Skip-ServerCheck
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
        Skip-ServerCheck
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
        Skip-ServerCheck
        Invoke-Claude 'mcp', 'add-json', 'cursor-chats', '-' -InputText '{"command": "python", "args": ["server.py"]}'
        Set-TestFile (Join-Path $scratch.SchedulerState 'refuse')
        { Install-CursorBridge -Quiet } | Should -Throw '*Access is denied*-NoTask*' -ErrorId 'TaskRefused,Install-CursorBridge'
        Invoke-Claude 'mcp', 'get', 'cursor-chats' | Should -Match 'server\.py'
    }
}
