BeforeDiscovery { $hasGit = [bool](Get-Command git -CommandType Application -ErrorAction Ignore) }

BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $scratch = Enter-Scratch
    $before, $after = (ConvertFrom-Escaped "keep\u65e5`r`nold"), (ConvertFrom-Escaped "keep\u65e5`r`nnew")
    $null = Invoke-Cursor @'
at = simulator.profile.now() - 60_000
cursor.chat("c", "Refunds", sys.argv[1], at=at)
cursor.prompt("c", "hide the password", at + 1000)
cursor.edit("c", ".env", "DB_PW=hunter2\n", "DB_PW=\n", at + 2000)
cursor.edit("c", "evil\x1b[2J\nforged.py", "", "evil\x1b[2J\u202e", at + 3000)
cursor.prompt("c", "how could refunds skip shipping?", at + 4000)
cursor.prompt("c", "yes, the second one", at + 5000)
cursor.edit("c", "a [1].py", "keep\u65e5\r\nold", "keep\u65e5\r\nnew", at + 6000)
cursor.edit("c", "b.py", "", "b\n", at + 7000)
'@ $scratch.Project
    $file = Join-Path $scratch.Project 'a [1].py'
    [IO.File]::WriteAllText($file, $after)
}

AfterAll { Exit-Scratch $scratch }

Describe 'Get-CursorChange' {
    It 'gives the latest turn, a numbered one, or all of a piped chat' {
        (Get-CursorChange . | ForEach-Object { "$($_.Path) $($_.Change) $($_.OnDisk)" }) | Should -Be 'a [1].py modified same', 'b.py added missing'
        (Get-CursorChange -Turn 1 -Path .env -WarningAction Ignore).Diff | Should -Not -Match 'hunter2'
        (Get-CursorChat | Get-CursorChange -Turn All -WarningAction Ignore).Count | Should -Be 4
    }

    It 'is saved by its documented example as a patch that git applies' -Skip:(-not $hasGit) {
        $null = New-Item copy -ItemType Directory
        [IO.File]::WriteAllText("$PWD/copy/a [1].py", $before)
        [IO.File]::WriteAllText("$PWD/turn.patch", -join (Get-CursorChange .).Diff)
        $null = Invoke-TestProgram (Get-Command git -CommandType Application)[0].Source '-C', 'copy', '-c', 'core.autocrlf=false', 'apply', '../turn.patch'
        [IO.File]::ReadAllText("$PWD/copy/a [1].py") | Should -BeExactly $after
        'copy/b.py' | Should -Exist
    }
}

Describe 'Restore-CursorFile' {
    It 'writes nothing with -WhatIf, and otherwise under restored/' {
        Restore-CursorFile .env -WhatIf | Should -BeNullOrEmpty
        Join-Path $scratch.BridgeHome 'restored' | Should -Not -Exist
        $copy = Restore-CursorFile .env
        $copy | Should -BeOfType IO.FileInfo
        $copy.Directory.Parent.FullName | Should -Be (Join-Path $scratch.BridgeHome 'restored')
        [IO.File]::ReadAllText($copy.FullName) | Should -BeExactly "DB_PW=hunter2`n"
    }

    It 'takes a piped edit or file, and overwrites only with -Force' {
        $copy = Get-CursorFileHistory 'a [1].py' | Restore-CursorFile -Destination old/
        $copy.FullName | Should -Be ([IO.Path]::Combine($scratch.Project, 'old', 'a [1].py'))
        [IO.File]::ReadAllText($copy.FullName) | Should -BeExactly $before
        { Restore-CursorFile 'a [1].py' -Destination old -ErrorAction Stop } | Should -Throw -ErrorId 'FileExists,Restore-CursorFile'
        $null = Get-Item -LiteralPath $file | Restore-CursorFile -Before (Get-Date) -Destination old -Force
        [IO.File]::ReadAllText($copy.FullName) | Should -BeExactly $after
    }

    It 'refuses a destination that is no place for files' {
        { Restore-CursorFile .env -Destination Env:\x -ErrorAction Stop } | Should -Throw -ErrorId 'BadPath,Restore-CursorFile'
    }
}

Describe 'Get-CursorFileHistory' {
    It 'blames a line on the request that says what for' {
        (Get-CursorFileHistory 'a [1].py' -Line 2).Prompt | Should -Be 'how could refunds skip shipping?'
        Get-CursorFileHistory 'a [1].py:1' -WarningVariable warnings -WarningAction SilentlyContinue | Should -BeNullOrEmpty
        "$warnings" | Should -Match 'no recorded edit'
    }

    It 'takes -Commit without a path' -Skip:(-not $hasGit) {
        { Get-CursorFileHistory -Commit 0123e45 -ErrorAction Stop } | Should -Throw "*no commit '0123e45'*"
    }
}

Describe 'The views of a review' {
    It 'show chat text from <_> harmless, and every property in a list' -ForEach 'Get-CursorChange -Turn 1', 'Get-CursorFileHistory *.py' {
        $items = & ([scriptblock]::Create("$_ -WarningAction Ignore"))
        foreach ($formatted in $items, ($items | Format-Table), ($items | Format-List)) {
            $text = $formatted | Out-String -Width 200
            $text | Should -Match 'evil\uFFFD\[2J'
            $text | Should -Not -Match '\u202E|(?m)^forged'
        }
        foreach ($name in $items[0].PSObject.Properties.Name) { $text | Should -Match "$name +:" }
    }
}
