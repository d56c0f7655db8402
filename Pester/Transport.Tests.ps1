BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Answers' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
cursor.chat("a", "2026-06-01T10:00:00Z")
cursor.prompt("a", "2026-06-01T10:00:00+09:00")
cursor.prompt("a", "/Date(1750000000000)/")
cursor.prompt("a", "~tilde")
cursor.command("a", "make", "", 3221225477)
with cursor.together():
    for chat in range(11):
        cursor.chat(f"long{chat}", folder="c:/src/long")
        for turn in range(100):
            cursor.prompt(f"long{chat}", str(chat * 100 + turn), 1750000000000 + chat * 100 + turn)
'@
        $stamps = '2026-06-01T10:00:00+09:00', '/Date(1750000000000)/', '~tilde'
    }
    AfterAll { Exit-Scratch $scratch }

    It 'keep text that looks like a timestamp as text' {
        $messages = Get-CursorMessage a
        $messages.Text | Should -BeExactly $stamps
        $summary = Measure-CursorJournal -Since 1d
        $summary.Asked | Should -BeExactly $stamps
        $summary.ChatName | Should -BeExactly '2026-06-01T10:00:00Z'
        $messages.Text + $summary.Asked + $summary.ChatName | Should -BeOfType string
    }

    It 'are the same without System.Text.Json, as on 5.1' {
        $describe = {
            foreach ($message in Get-CursorMessage a -Kind prompt, tool) {
                $message.PSTypeNames[0..1]
                $message.Time.ToString('o')
                $message.PSObject.Properties | ForEach-Object { "$($_.Name) $($null -eq $_.Value) $($_.Value -is [string]) $($_.Value)" }
            }
        }
        $fast = & $describe
        $module = Get-Module CursorChatsBridge
        $had = & $module { $script:HasFastJson; $script:HasFastJson = $false }
        try { & $describe | Should -BeExactly $fast }
        finally { & $module { $script:HasFastJson = $args[0] } $had }
        $fast | Should -Contain 'ExitCode False False 3221225477'
    }

    It 'get their times from text, which is what ConvertFrom-Json leaves on 5.1' {
        $batch = [pscustomobject]@{ type = 'Chat'; times = 'Created', 'LastActivity'; guarded = @(); nested = @()
            items = @([pscustomobject]@{ Created = $null; LastActivity = '2026-06-01T10:00:00.123+00:00' })
        }
        $chat = & (Get-Module CursorChatsBridge) { ConvertFrom-BridgeBatch $args[0] } $batch
        $chat.Created | Should -BeNullOrEmpty
        $chat.LastActivity.Kind | Should -Be 'Local'
        $chat.LastActivity.ToUniversalTime().ToString('o') | Should -Be '2026-06-01T10:00:00.1230000Z'
    }

    It 'arrive whole and in order across batches' {
        (Get-CursorJournal -Workspace long).Text -join ' ' | Should -Be (0..1099 -join ' ')
    }
}

Describe 'Errors and warnings' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
    }
    AfterAll { Exit-Scratch $scratch }

    It 'report one bad id and still answer for the others' {
        $messages = Get-CursorMessage nope, 7c1e -ErrorVariable failures -ErrorAction SilentlyContinue
        $messages.Count | Should -Be 2
        $failures.FullyQualifiedErrorId | Should -Be 'ChatNotFound,Get-CursorMessage'
        $failures.CategoryInfo.Category | Should -Be 'ObjectNotFound'
    }

    It 'obey the preference variables of the calling script, unless a parameter overrules them' {
        & { $WarningPreference = 'SilentlyContinue'; Get-CursorChat nowhere } 3>&1 | Should -BeNullOrEmpty
        & { $ErrorActionPreference = 'Stop'; Get-CursorMessage nope, 7c1e -ErrorAction Ignore } | Should -HaveCount 2
        { $ErrorActionPreference = 'Stop'; Get-CursorMessage nope } | Should -Throw -ErrorId 'ChatNotFound,Get-CursorMessage'
    }

    It 'obey -WarningAction' {
        "$(Get-CursorChat nowhere 3>&1)" | Should -Match "No Cursor workspace matches 'nowhere'.*shop"
        Get-CursorChat nowhere -WarningAction SilentlyContinue 3>&1 | Should -BeNullOrEmpty
        { Get-CursorChat nowhere -WarningAction Stop 3>$null } | Should -Throw '*nowhere*'
    }
}

Describe 'The worker' {
    BeforeEach { $scratch = Enter-Scratch }
    AfterEach { Exit-Scratch $scratch }

    It 'is stopped by Select-Object -First' {
        Add-DemoProfile
        $started = Watch-Python $scratch
        (Get-CursorJournal -Wait | Select-Object -First 1).Text | Should -Match '^Backfill'
        $worker = Get-Content -LiteralPath $started
        Wait-Until { -not (Get-Process -Id $worker -ErrorAction Ignore) }
    }

    It 'is stopped by Ctrl+C even while it says nothing' {
        $started = Watch-Python $scratch -ThenRun 'import time; time.sleep(600)'
        $background = Start-Background 'Get-CursorJournal'
        try {
            Wait-Until { Get-Content -LiteralPath $started -ErrorAction Ignore }
            $worker = Get-Content -LiteralPath $started
            Get-Process -Id $worker | Should -Not -BeNullOrEmpty
            $stopping = $background.Shell.BeginStop($null, $null)
            Wait-Until { $stopping.IsCompleted -and -not (Get-Process -Id $worker -ErrorAction Ignore) }
            $background.Shell.Streams.Error.Count | Should -Be 0
        }
        finally { $background.Shell.Dispose() }
    }

    It 'shows the progress of a slow first import, and then takes the bar away' {
        Add-DemoProfile
        # Every look at the clock moves it on a second, so that three chats make a slow import.
        $null = Watch-Python $scratch -ThenRun 'import itertools, time; time.monotonic = itertools.count().__next__'
        $background = Start-Background 'Sync-CursorJournal'
        try {
            Wait-Until { $background.Run.IsCompleted }
            $records = @($background.Shell.Streams.Progress | Where-Object Activity -EQ 'Importing Cursor chats')
            $records[0].StatusDescription | Should -Match '^[012] of 3$'
            $records[-1].RecordType | Should -Be 'Completed'
        }
        finally { $background.Shell.Dispose() }
    }

    It 'is understood although Python printed something first' {
        Add-DemoProfile
        $null = Watch-Python $scratch -ThenRun 'print("Welcome to the company Python")'
        (Get-CursorChat -ErrorAction Stop).Count | Should -Be 3
    }

    It 'gives its last words when it dies' {
        $null = Watch-Python $scratch -ThenRun 'os.write(2, b"out of luck"); os._exit(3)'
        { Get-CursorChat -ErrorAction Stop } | Should -Throw '*answered. out of luck. Run Get-CursorBridge*' -ErrorId 'WorkerFailed,Get-CursorChat'
    }
}

Describe 'Finding Python' {
    BeforeEach { $scratch = Enter-Scratch }
    AfterEach { Exit-Scratch $scratch }

    It 'takes one with click from PATH, with no install step' {
        Add-DemoProfile
        $env:CURSOR_BRIDGE_PYTHON, $env:PATH = '', (Split-Path -Parent $TestPython)
        (Get-CursorChat -ErrorAction Stop).Count | Should -Be 3
    }

    It 'uses another, and says that the install needs repair, when its Python <_>' -ForEach 'is gone', 'no longer starts', 'lost click' {
        Add-DemoProfile
        $venv = Join-Path $scratch.BridgeHome 'runtime/venv-1'
        $null = Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', $venv
        $python = Join-Path $venv $(if ($OnWindows) { 'Scripts\python.exe' } else { 'bin/python' })
        [IO.File]::WriteAllText((Join-Path $scratch.BridgeHome 'runtime/python.txt'), $python)
        if ($_ -ne 'lost click') { [IO.File]::Delete($python) }
        if ($_ -eq 'no longer starts') { [IO.File]::WriteAllText($python, '') }
        $env:CURSOR_BRIDGE_PYTHON, $env:PATH = '', (Split-Path -Parent $TestPython)
        (Get-CursorChat -ErrorAction Stop -WarningVariable warnings -WarningAction SilentlyContinue).Count | Should -Be 3
        "$warnings" | Should -BeLike 'The install needs repair*venv-1*Run Install-CursorBridge.'
    }

    It 'names the command to run when there is none' {
        $env:CURSOR_BRIDGE_PYTHON, $env:PATH = '', $scratch.Bin
        { Get-CursorChat -ErrorAction Stop } | Should -Throw "*Run '* install *" -ErrorId 'PythonNotFound,Get-CursorChat'
        Test-CursorSchema -Quiet -ErrorAction SilentlyContinue | Should -BeExactly $false
    }

    It 'names the variable when it points at nothing' {
        $env:CURSOR_BRIDGE_PYTHON = Join-Path $scratch.Bin 'absent'
        { Get-CursorChat -ErrorAction Stop } | Should -Throw '*CURSOR_BRIDGE_PYTHON*' -ErrorId 'PythonNotFound,Get-CursorChat'
    }

    It 'names the pip command when click is missing, however Python was found' {
        $venv = Join-Path $scratch.Root 'venv'
        $null = Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', $venv
        $python = Join-Path $venv $(if ($OnWindows) { 'Scripts\python.exe' } else { 'bin/python' })
        $env:PATH = Split-Path -Parent $python
        foreach ($env:CURSOR_BRIDGE_PYTHON in $python, '') {
            { Get-CursorChat -ErrorAction Stop } | Should -Throw "*'$venv*' -m pip install click" -ErrorId 'ClickNotFound,Get-CursorChat'
        }
    }
}
