BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $scratch = Enter-Scratch
    $null = Invoke-Cursor @'
at = simulator.profile.now() - 3 * 3600_000
cursor.chat("c", "Tidy", sys.argv[1], at=at)
cursor.prompt("c", "change the rate", at + 1000)
cursor.edit("c", "rate.py", "1", "2", at + 2000)
cursor.command("c", "sed -i s/a/b/ fx.py", at=at + 3000)
cursor.prompt("c", "tidy up\x1b[2J", at + 4000)
cursor.edit("c", "a [1].py", "\x1b\u65e5\r\nold", "new", at + 5000)
cursor.edit("c", "b.py", "", "b", at + 6000)
cursor.command("c", "pip install money", at=at + 7000)
'@ $scratch.Project

    function Get-Project {
        @(Get-ChildItem -LiteralPath $scratch.Project -Filter *.py | Sort-Object Name | ForEach-Object { [IO.File]::ReadAllText($_.FullName) }) -join ' '
    }
    $quiet = @{ WarningAction = 'Ignore' }
}

AfterAll { Exit-Scratch $scratch }

Describe 'Undo-CursorTurn' {
    BeforeEach {
        $files = @{ 'a [1].py' = 'new'; 'b.py' = 'b'; 'rate.py' = '2' }
        foreach ($name in $files.Keys) { [IO.File]::WriteAllText((Join-Path $scratch.Project $name), $files[$name]) }
    }

    It 'shows the plan with -WhatIf, and what it cannot take back' {
        $plan = Undo-CursorTurn -WhatIf -WarningVariable warnings -WarningAction SilentlyContinue
        $plan | Out-String -Width 200 | Should -Match '(?s)Turn 2: "tidy up\uFFFD.*revert +a \[1\]\.py.*delete +b\.py +the turn added it'
        "$warnings" | Should -Match 'pip install money'
        Get-Project | Should -BeExactly 'new b 2'
    }

    It 'asks first, even with -Force' {
        $job = Start-Background "Set-Location -LiteralPath '$($scratch.Project)'; try { Undo-CursorTurn -Force } catch { `"`$_`" }"
        try { $null = $job.Shell.EndInvoke($job.Run) } finally { $job.Shell.Dispose() }
        "$($job.Output)" | Should -Match 'a \[1\]\.py'
        Get-Project | Should -BeExactly 'new b 2'
    }

    It 'keeps every byte and a copy, and its result pipes to Redo-CursorTurn' {
        $undone = Undo-CursorTurn -Confirm:$false @quiet
        Get-Project | Should -BeExactly (ConvertFrom-Escaped "\u001b\u65e5`r`nold 2")
        [IO.File]::ReadAllText($undone[0].Backup) | Should -BeExactly 'new'
        ($undone | Out-String -Width 400) -split 'undo-backups' | Should -HaveCount 2
        ($undone | Redo-CursorTurn -Confirm:$false @quiet).Action | Should -Be 'reapply', 'restore'
        Get-Project | Should -BeExactly 'new b 2'
    }

    It 'refuses as a whole without asking, and with -Force does the rest' {
        { Undo-CursorTurn -ChatId Tidy -Turn 1 -ErrorAction Stop } | Should -Throw '*fx.py: changed by: sed*' -ErrorId 'CannotUndo,Undo-CursorTurn'
        Get-Project | Should -BeExactly 'new b 2'
        (Get-CursorChat | Undo-CursorTurn -Turn 1 -Force -Confirm:$false).Action | Should -Be 'revert', 'unknown'
        Get-Project | Should -BeExactly 'new b 1'
    }

    It 'takes a piped message for its turn, a change for its file, and nothing for nothing' {
        (Get-CursorMessage c -Kind tool | Select-Object -First 1 | Undo-CursorTurn -WhatIf @quiet).Path | Should -Be 'rate.py', 'fx.py'
        (Get-CursorChange -Path b.py | Undo-CursorTurn -WhatIf @quiet).Path | Should -Be 'b.py'
        @() | Undo-CursorTurn -Force | Should -BeNullOrEmpty
        { 'b.py' | Undo-CursorTurn -Force -ErrorAction Stop } | Should -Throw -ErrorId 'BadInput,Undo-CursorTurn'
        Get-Project | Should -BeExactly 'new b 2'
    }
}
