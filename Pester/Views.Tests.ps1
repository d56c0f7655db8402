BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')

    function Format-Plain([object[]] $Item, [int] $Width = 80) {
        $style = Get-Variable PSStyle -ValueOnly -ErrorAction Ignore
        if ($style) { $rendering, $style.OutputRendering = $style.OutputRendering, 'PlainText' }
        try { ($Item | Out-String -Width $Width) -replace ' *\r?\n', "`n" }
        finally { if ($style) { $style.OutputRendering = $rendering } }
    }
}

Describe 'The default view' {
    BeforeAll {
        $scratch = Enter-Scratch
        Add-DemoProfile
        $messages, $chats, $handoff = (Get-CursorJournal), (Get-CursorChat), (Get-CursorHandoff)
    }
    AfterAll { Exit-Scratch $scratch }

    It 'of messages groups them by chat, and loses no word at <_> columns' -ForEach 80, 120 {
        $text = Format-Plain $messages $_
        [regex]::Matches($text, '(?m)^Fix the connection leak  \(c:\\src\\shop, 7c1e52a0\)$').Count | Should -Be 1
        $text | Should -Match '(?m)^(\d\d-\d\d |\d{4}-\d\d-\d\d)?(\d\d:\d\d)? +\d assistant The leak is fixed\.$'
        foreach ($message in $messages) { ($text -replace '\s').Contains(($message.Text -replace '\s')) | Should -BeTrue -Because $message.Text }
    }

    It 'of chats begins with an id that Get-CursorMessage accepts' {
        Format-Plain $chats | Should -Match '(?m)^7c1e52a0 \S.* 2 shop +Fix the connection leak$'
    }

    It 'of a handoff leads with the failure' {
        $lines = (Format-Plain $handoff 120).Trim() -split '\n+'
        $lines[1] | Should -Match '^Alerts +: FAILED \(1 failed, 2 passed.*test_timeout'
        $lines -match '^Files +: db/pool\.py \(\+2 -2\)$' | Should -Not -BeNullOrEmpty
    }

    It 'of totals has a bar, which is full for the busiest' {
        $text = Format-Plain (Measure-CursorJournal -By Workspace)
        $text | Should -Match '(?m)^shop +\dh \d\dm +2 .* #{16}$'
        $text | Should -Match '(?m) #{1,15}$'
    }

    It 'survives Export-Clixml' {
        foreach ($originals in $messages, $chats, $handoff) {
            $originals | Export-Clixml saved.xml
            Format-Plain (Import-Clixml saved.xml) | Should -BeExactly (Format-Plain $originals)
        }
    }
}

Describe 'Hostile chat text' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
evil = "evil\x1b[2J\x07\x9b\u202e\x08$(throw)"
cursor.chat("a" + evil, evil, "c:/src/" + evil, todos=[{"id": "1", "content": evil, "status": "pending"}])
cursor.describe("a" + evil, branch=evil, mode=evil, model=evil)
cursor.prompt("a" + evil, evil + "\rover", context={"selectedImages": [{"path": evil + ".png"}]})
cursor.tool("a" + evil, "mcp-" + evil, {evil: evil}, evil)
cursor.command("a" + evil, "git commit -m x", "[main 3fa91c2] evil\u202e[2J\x07")
cursor.command("a" + evil, "pytest -k '" + evil + "'", "1 failed in 0.1s", 1)
cursor.command("a" + evil, "git push --force origin '" + evil + "'")
cursor.edit("a" + evil, evil + ".py", "", evil)
cursor.command("a" + evil, evil, evil, 1)
cursor.reply("a" + evil, evil, tokenCount={"inputTokens": 12, "outputTokens": 3})
cursor.chat("b", "other\nforged row " + evil, "c:/src/" + evil, at=simulator.profile.now() - 9000)
cursor.prompt("b", "hello", simulator.profile.now() - 9000)
cursor.edit("b", evil + ".py", "", "b", simulator.profile.now() - 8500)
cursor.reply("b", "hi", simulator.profile.now() - 8000)
'@
        $messages, $handoff = (Get-CursorJournal -Kind prompt, reply, tool), (Get-CursorHandoff)
        $unsafe = '[\x00-\x09\x0B-\x1F\x7F-\x9F\u202E]'
        # PowerShell would strip a live escape sequence from plain text, so its harmless form is looked for as well.
        $defused = 'evil\uFFFD\[2J'
    }
    AfterAll { Exit-Scratch $scratch }

    It 'is shown, but harmless, in every view of <_>' -ForEach @(
        '$messages', 'Get-CursorChat', 'Get-CursorWorkspace', 'Search-CursorChat evil', 'Get-CursorFileHistory c:/src'
        'Measure-CursorJournal', '(Measure-CursorJournal).Commits', '(Measure-CursorJournal).Tests'
        'Measure-CursorJournal -By Workspace', 'Measure-CursorJournal -By Model'
        'Get-CursorAgent', 'Get-CursorChange -Since 1d', 'Get-CursorRisk -Since 1d', 'Find-CursorChat evil'
        '$handoff', '$handoff.Files', '$handoff.Commands', '$handoff.OtherChats'
    ) {
        $items = & ([scriptblock]::Create($_))
        foreach ($text in (Format-Plain ($items | Format-Table) 400), (Format-Plain ($items | Format-List) 400)) {
            $text | Should -Not -Match $unsafe
            $text | Should -Match $defused
            $text | Should -Not -Match '(?m)^forged row'
        }
    }

    It 'is harmless in the attachments that a table names, beside the token counts' {
        Format-Plain $messages 400 | Should -Match "(?s)\[attached: $defused.*\[tokens: 12 in, 3 out\]"
    }

    It 'leaves no property out of the list of <_>' -ForEach 'Get-CursorChat', 'Get-CursorWorkspace', 'Measure-CursorJournal -By Day' {
        $item = @(& ([scriptblock]::Create($_)))[0]
        $text = Format-Plain ($item | Format-List)
        foreach ($name in $item.PSObject.Properties.Name) { $text | Should -Match "(?m)^$name +:" }
    }

    It 'is harmless in warnings and errors' {
        Get-CursorChat nowhere -WarningVariable warnings -WarningAction SilentlyContinue
        Get-CursorMessage "x$([char]27)[2J" -ErrorVariable failures -ErrorAction SilentlyContinue
        "$warnings" | Should -Match 'evil'
        "$failures" | Should -Match '\[2J'
        "$warnings $failures" | Should -Not -Match $unsafe
    }

    It 'is harmless in every property of the objects' {
        $messages[-1].Text | Should -BeExactly (ConvertFrom-Escaped 'evil\ufffd[2J\ufffd\ufffd\ufffd\ufffd$(throw)')
        $values = @($messages) + $handoff + $handoff.Commands + $handoff.Files | ForEach-Object { $_.PSObject.Properties.Value }
        "$values" | Should -Not -Match $unsafe
    }
}
