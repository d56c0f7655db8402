BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')

    function Get-LinkText([string] $Uri) { [uri]::UnescapeDataString(($Uri -replace '^.*?\?text=|&.*$')) }

    function Invoke-Agent([string] $Prompt) {
        # One turn in the scratch project, whose last reply is not true.
        $null = Invoke-Cursor @'
from simulator.turn import Turn
folder, prompt = sys.argv[1:]
cursor.chat("c", "Tax", folder)
turn = Turn(cursor, "c", prompt)
turn.edit(folder + "/cart.py", "total = 0\n", "total = 1\n")
pathlib.Path(folder, "cart.py").write_bytes(b"total = 1\n")
turn.start_command("npm test")
turn.end_command("Tests: 1 failed, 2 passed, 3 total", 1)
turn.finish("All tests pass.")
'@ $scratch.Project, $Prompt
    }
}

Describe 'Handing work over and reviewing it' {
    BeforeEach {
        $scratch = Enter-Scratch
        $background = $null
    }
    AfterEach {
        if ($background) { $background.Shell.Dispose() }
        Exit-Scratch $scratch
    }

    It 'sends a plan, waits for its chat and reviews it, in one pipeline' {
        Set-Content plan.md 'Add the tax.', '', 'Use pnpm.'
        $sent = Join-Path $scratch.Root 'sent.txt'
        $background = Start-Background ("Get-Content '$($scratch.Project)/plan.md' | Send-CursorPrompt -NoOpen | " +
            "ForEach-Object { Set-Content '$sent' `$_.Uri; `$_ } | Wait-CursorAgent | Get-CursorReview")
        Wait-Until { $background.Shell.Streams.Progress.Count -or $background.Run.IsCompleted }
        $prompt = Get-LinkText (Get-Content $sent)
        $prompt | Should -Match '\AAdd the tax\.\n\nUse pnpm\.\n\n\[ccb-'
        Invoke-Agent $prompt
        Wait-Until { $background.Run.IsCompleted }
        $review = $background.Output[0]
        $review.Claims.Verdict, $review.Rules.Verdict, $review.Files.Path | Should -Be 'contradicted', 'broken', 'cart.py'
        $review | Out-String -Width 200 | Should -Match '(?s)CLAIM .*\[contradicted\] All tests pass.*\[broken\] Use pnpm.*cart\.py \(\+1 -1\)'
        $tables = foreach ($name in 'Claims', 'Rules', 'Checks', 'Files') { $review.$name | Out-String -Width 200 }
        "$tables" | Should -Match '(?s)contradicted +1 +All.*broken +turn 1.*failed +test.*modified +1 +1 +c +cart'
    }

    It 'gives a branch as one string for a pull request, and its review or handoff as a prompt' -Skip:(-not (Get-Command git -ErrorAction Ignore)) {
        $git = (Get-Command git -CommandType Application)[0].Source
        [IO.File]::WriteAllText("$($scratch.Project)/cart.py", "total = 0`n")
        foreach ($line in 'init -qb main', 'add .', '-c user.name=Test -c user.email=test@example.invalid commit -qm Start', 'switch -qc tax') {
            $null = Invoke-TestProgram $git $line.Split()
        }
        Invoke-Agent 'Add the tax.'
        $text = Get-CursorReview -Range main.. -AsMarkdown
        $text | Should -BeOfType string
        $text | Should -Match '(?s)\A## Requested\n\n- `Add the tax\.`.*\*\*failed\*\*'
        foreach ($piped in (Get-CursorHandoff .), (Get-CursorReview), (Get-CursorReview -Since 1h)) {
            $sent = $piped | Send-CursorPrompt 'Be quick.' -NoOpen
            $text = if ($sent.Path) { Get-Content -Raw -LiteralPath $sent.Path } else { Get-LinkText $sent.Uri }
            $text | Should -Match '(?s)\ABe quick\..*> FAILED'
            $sent.Uri | Should -BeLike '*&workspace=shop'
        }
    }

    It 'hands the link to the opener as one argument, and prints it where there is no desktop' -Skip:([Environment]::OSVersion.Platform -eq 'Win32NT') {
        $opened = Join-Path $scratch.Root 'opened.txt'
        foreach ($name in 'xdg-open', 'open') {
            [IO.File]::WriteAllText("$($scratch.Bin)/$name", "#!/bin/sh`nprintf '%s\n' `"`$@`" > '$opened'`n")
            $null = Invoke-TestProgram chmod '+x', "$($scratch.Bin)/$name"
        }
        $env:SSH_CONNECTION = 'remote'
        $warning, $sent = Send-CursorPrompt 'go' 3>&1
        "$warning" | Should -Match "no desktop.*$([regex]::Escape($sent.Uri))"
        $opened | Should -Not -Exist
        $env:SSH_CONNECTION, $env:DISPLAY = $null, ':0'
        $sent = Send-CursorPrompt 'a b"; $(touch x) & c' -Workspace .
        Get-Content $opened | Should -BeExactly $sent.Uri
    }

    It 'writes and opens nothing with -WhatIf, for an empty pipeline, or for an object that is no prompt' {
        Mock Open-BridgeLink -ModuleName CursorChatsBridge
        Send-CursorPrompt ('x' * 9000) -WhatIf | Should -BeNullOrEmpty
        @() | Send-CursorPrompt | Should -BeNullOrEmpty
        { Get-Item . | Send-CursorPrompt } | Should -Throw '*is no prompt*'
        $scratch.BridgeHome | Should -Not -Exist
        Should -Invoke Open-BridgeLink -ModuleName CursorChatsBridge -Times 0
    }
}
