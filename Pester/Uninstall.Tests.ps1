BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

Describe 'Uninstall-CursorBridge' {
    BeforeEach {
        $scratch = Enter-InstallScratch
        Add-TestChat
        Skip-ServerCheck
    }
    AfterEach { Exit-Scratch $scratch }

    It 'leaves nothing of any install, when run from another folder' {
        $before = Get-TestFile $scratch.Home
        Install-CursorBridge -Quiet -Scope local -SessionBrief -ClaudeDesktop
        Install-CursorBridge -Quiet -Scope project
        $deleted = [IO.Directory]::CreateDirectory((Join-Path $scratch.Home 'deleted')).FullName
        Set-Location -LiteralPath $deleted
        Install-CursorBridge -Quiet
        Set-Location -LiteralPath $scratch.Root
        Install-CursorBridge -Quiet -Scope user
        [IO.Directory]::Delete($deleted)

        (Uninstall-CursorBridge -Force).Changes | Select-Object -Unique | Should -HaveCount 9
        $scratch.BridgeHome | Should -Not -Exist
        $scratch.Job | Should -Not -Exist
        Join-Path $scratch.Home '.claude.json' | Should -Not -FileContentMatch 'cursor-chats'
        # Claude Code's own files, and those that SQLite puts beside any database that is read.
        (Get-TestFile $scratch.Home) -notmatch '^\.claude(\.json$|/backups/)|\.vscdb-(wal|shm)$' | Should -Be ($before -notmatch '\.vscdb-(wal|shm)$')
    }

    It 'moves notes and approval along with the server, and leaves the settings as they were' {
        $user, $local = (Join-Path $scratch.Home '.claude/settings.json'), (Join-Path $scratch.Project '.claude/settings.local.json')
        $texts = "{`r`n`t`"model`": `"opus`", `"hooks`": {}`r`n}", '{"permissions": {"allow": ["Bash(ls)"]}}'
        Set-TestFile $user $texts[0]
        Set-TestFile $local $texts[1]
        { Install-CursorBridge -Quiet -NoTask -NoClaude -LiveNotes } | Should -Throw '*Leave out -NoClaude*'

        Install-CursorBridge -Quiet -NoTask -Scope local -LiveNotes -AllowTools
        [IO.File]::ReadAllText($local) | Should -Match '(?s)Bash\(ls\).*mcp__cursor-chats.*live_note'
        [IO.File]::ReadAllText($user) | Should -BeExactly $texts[0]
        Get-TestFile $scratch.Project | Should -Be '.claude/settings.local.json'
        (Install-CursorBridge -NoTask).Changes | Should -BeNullOrEmpty

        Install-CursorBridge -Quiet -NoTask -Scope user -SessionBrief
        [IO.File]::ReadAllText($user) | Should -Match 'live_note'
        [IO.File]::ReadAllText($local) | Should -Not -Match 'live_note'

        $null = Uninstall-CursorBridge -Force
        $user, $local | ForEach-Object { [IO.File]::ReadAllText($_) } | Should -BeExactly $texts
        (Get-TestFile $scratch.Home) -match 'cursor-chats' | Should -BeNullOrEmpty
    }

    It 'finds a server in the legacy .config.json, and leaves a rule that the user wrote' {
        $legacy, $settings = '.claude/.config.json', '.claude/settings.json' | ForEach-Object { Join-Path $scratch.Home $_ }
        Set-TestFile $legacy '{}'
        Set-TestFile $settings '{"permissions": {"allow": ["mcp__cursor-chats"]}}'
        (Install-CursorBridge -NoTask -Scope user -AllowTools).Registrations | Should -Be 'Claude Code, all projects (user)'
        $legacy | Should -FileContentMatch 'cursor-chats'
        $null = Uninstall-CursorBridge -Force
        $legacy | Should -Not -FileContentMatch 'cursor-chats'
        $settings | Should -FileContentMatch 'mcp__cursor-chats'
    }

    It 'deletes only its own files from a folder that holds others' {
        $env:CURSOR_BRIDGE_HOME = $scratch.Project
        $theirs = 'archive.db.mine', 'notes.txt', 'runtime/node/x.js'
        $theirs + 'journal-000001.ndjson.gz', 'archive.db.damaged-1-wal', 'config.json.tmp', 'import.tmp/archive.db', 'restored/shop/.env', 'claude-sessions/a.json' |
            ForEach-Object { Set-TestFile (Join-Path $scratch.Project $_) }
        Install-CursorBridge -Quiet -NoClaude -NoTask
        $null = Uninstall-CursorBridge -Force
        Get-TestFile $scratch.Project | Should -Be $theirs
    }

    It 'leaves the task of the earlier scripts, which it did not make' {
        & (Get-Module CursorChatsBridge) { & "Register-Bridge$(Get-BridgeScheduler)Job" 'pythonw', 'poller.py' 5 }
        (Uninstall-CursorBridge -Force).Changes | Should -BeNullOrEmpty
        $scratch.Job | Should -Exist
    }
}

Describe 'Uninstall-CursorBridge, after one install' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        Add-TestChat
        Skip-ServerCheck
        Install-CursorBridge -Quiet -SessionBrief
        $archive = Join-Path $scratch.BridgeHome 'archive.db'
        Save-Scratch $scratch
    }
    BeforeEach { Restore-Scratch $scratch }
    AfterAll { Exit-Scratch $scratch }

    It 'ends a running watcher first, which then makes nothing again' {
        $job = Start-ScheduledJob $scratch
        try {
            $job.HasExited | Should -BeFalse
            $null = Uninstall-CursorBridge -Force
            $job.WaitForExit(20000) | Should -BeTrue
            $job.ExitCode | Should -Be 0
            $scratch.BridgeHome | Should -Not -Exist
        }
        finally { Stop-BridgeProcess $job }
    }

    It 'keeps the data with -KeepData, even with -Force' {
        (Uninstall-CursorBridge -KeepData -Force).Kept | Should -Contain 'archive.db'
        Join-Path $scratch.BridgeHome 'runtime' | Should -Not -Exist
        Get-ServerState | Should -BeNullOrEmpty
    }

    It 'keeps the data, and says so, where nobody can be asked' {
        Invoke-TestPowerShell "& '$ProjectRoot/scripts/uninstall.ps1' 3>&1" | Should -Match 'Nobody could be asked'
        $archive | Should -Exist
        $scratch.Job | Should -Not -Exist
    }

    It 'changes nothing with -WhatIf' {
        $before = Get-TestFile $scratch.BridgeHome
        Invoke-TestPowerShell "& '$ProjectRoot/scripts/uninstall.ps1' -WhatIf -Force" | Should -Match '(?s)task.*cursor-chats.*runtime.*archive'
        Get-TestFile $scratch.BridgeHome | Should -Be $before
        $scratch.Job | Should -Exist
    }

    It 'changes nothing when the calling script was given -WhatIf' {
        $before = Get-TestFile $scratch.BridgeHome
        $script = '[CmdletBinding(SupportsShouldProcess)] param() Uninstall-CursorBridge -Force; Install-CursorBridge -AllowTools'
        Invoke-TestPowerShell "Import-Module '$Manifest'; & { $script } -WhatIf" | Should -Match '(?s)archive.*Tools approved'
        Get-TestFile $scratch.BridgeHome | Should -Be $before
        Join-Path $scratch.Project '.claude' | Should -Not -Exist
    }

    It 'leaves the task and the registration of another home folder' {
        $env:CURSOR_BRIDGE_HOME = Join-Path $scratch.Root 'other'
        (Uninstall-CursorBridge -Force).Changes | Should -BeNullOrEmpty
        $scratch.Job | Should -Exist
    }

    It 'works when Python is gone' {
        $env:CURSOR_BRIDGE_PYTHON = Join-Path $scratch.Root 'gone/python'
        $null = Uninstall-CursorBridge -Force -WarningVariable warnings -WarningAction SilentlyContinue
        Get-ServerState | Should -BeNullOrEmpty
        $scratch.BridgeHome | Should -Not -Exist
        "$warnings" | Should -Match 'settings\.json'
    }
}
