BeforeDiscovery {
    $sample = Join-Path $PSScriptRoot '../../shared/samples/bubbles-2025-10/state.vscdb'
    if (-not (Test-Path -LiteralPath $sample)) { Write-Warning 'The real Cursor sample is not in ../shared/samples, so its test is skipped.' }
}

BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Get-CursorJournal' {
    BeforeEach { $scratch = Enter-Scratch }
    AfterEach { Exit-Scratch $scratch }

    It 'reads a database captured from a real Cursor' -ForEach @{ Sample = $sample } -Skip:(-not (Test-Path -LiteralPath $sample)) {
        $null = Invoke-Cursor 'import shutil; cursor.close(); shutil.copyfile(sys.argv[1], cursor.path)' $Sample
        $messages = Get-CursorJournal -Kind prompt, reply, thinking, tool, notice
        ($messages | Group-Object Kind | Sort-Object Name | ForEach-Object { "$($_.Name) $($_.Count)" }) -join ', ' |
            Should -Be 'prompt 2, reply 11, thinking 6, tool 19'
        $messages.ChatName | Sort-Object -Unique | Should -Be 'Retrieve SQLite cursor queries'
        $messages[0].Time.ToUniversalTime().ToString('s') | Should -Be '2025-10-07T18:28:55'
        $messages[0].WorkspacePath | Should -BeNullOrEmpty
        @(Get-CursorFileHistory agent_preset.rs).Count | Should -Be 1
    }

    It 'has a message that is still in the WAL' {
        $null = Invoke-Cursor 'cursor.chat("a"); cursor.prompt("a", "old")'
        (Get-CursorJournal).Text | Should -Be 'old'
        # Leaving without closing the database keeps SQLite from moving the WAL into it.
        $database = Invoke-Cursor 'import os; cursor.prompt("a", "only in the WAL"); print(cursor.path, flush=True); os._exit(0)'
        [IO.File]::ReadAllText($database).Contains('only in the WAL') | Should -BeFalse
        (Get-CursorJournal).Text | Should -Be 'old', 'only in the WAL'
    }

    It 'journals each message once when the user switches between chats' {
        $null = Invoke-Cursor 'cursor.chat("a", "A", "c:/src/shop"); cursor.chat("b", "B", "c:/src/shop")'
        $null = Sync-CursorJournal
        foreach ($turn in ('a', 'one'), ('b', 'two'), ('a', 'three')) {
            $null = Invoke-Cursor 'cursor.prompt(*sys.argv[1:])' $turn
            (Sync-CursorJournal).NewMessages | Should -Be 1
        }
        (Get-CursorJournal).Text | Should -Be 'one', 'two', 'three'
        $lines = Get-Content -LiteralPath (Join-Path $scratch.BridgeHome 'journal.ndjson') | ForEach-Object { ConvertFrom-Json $_ }
        ($lines | Where-Object event -EQ message).text | Should -Be 'one', 'two', 'three'
    }

    It 'keeps a chat that Cursor has deleted' {
        Add-DemoProfile
        $null = Sync-CursorJournal
        Add-DemoProfile delete
        $messages = Search-CursorChat backfill | Get-CursorMessage
        $messages.Kind | Should -Be 'prompt', 'reply'
        $messages.State | Should -Be 'deleted', 'deleted'
    }

    It 'keeps rewound messages, which a chat read leaves out unless asked' {
        $null = Invoke-Cursor 'cursor.chat("a"); cursor.prompt("a", "kept"); cursor.reply("a", "cut")'
        $null = Sync-CursorJournal
        $null = Invoke-Cursor 'cursor.rewind("a", 1)'
        (Get-CursorJournal).State | Should -Be 'current', 'rewound'
        (Get-CursorMessage a).Text | Should -Be 'kept'
        (Get-CursorMessage a -IncludeRewound).Text | Should -Be 'kept', 'cut'
    }

    It 'carries Japanese, emoji and quotes both ways, under a user folder with spaces and accents' {
        $text = ConvertFrom-Escaped '\u691c\u7d22 \ud83d\udd0d "a b" c:\dir\ $x `n'
        $name = ConvertFrom-Escaped '\u30d6\u30ed\u30b0'
        $null = Invoke-Cursor 'cursor.chat("a", sys.argv[2], "c:/src/" + sys.argv[2]); cursor.prompt("a", sys.argv[1])' $text, $name
        $message = Get-CursorJournal -Workspace $name
        $message.Text | Should -BeExactly $text
        $message.ChatName | Should -BeExactly $name
        (Search-CursorChat $text).Snippet | Should -BeExactly $text
        Join-Path $scratch.BridgeHome 'archive.db' | Should -Exist
    }

    It 'says why there is nothing when Cursor is absent' {
        Get-CursorJournal -WarningVariable warnings -WarningAction SilentlyContinue -ErrorAction Stop | Should -BeNullOrEmpty
        "$warnings" | Should -Match 'Cursor'
    }
}

Describe 'A report' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
for chat, title, branch in [("a", "Partial refunds", "fix/refunds"), ("b", "Search", "main")]:
    cursor.chat(chat, title, "c:/src/shop")
    cursor.describe(chat, branch=branch)
    cursor.prompt(chat, "do " + title)
cursor.prompt("a", "continue")
cursor.command("a", "pytest && git commit -am Refund", "2 passed in 0.1s\n[fix/refunds 3fa91c2] Refund")
'@
    }
    AfterAll { Exit-Scratch $scratch }

    It 'by chat has the requests, the commits and the test verdicts' {
        $summary = Measure-CursorJournal 'last week' | Where-Object ChatId -EQ a
        $summary.Asked | Should -Be 'do Partial refunds'
        "$($summary.Commits.Hash) $($summary.Tests.Verdict)" | Should -Be '3fa91c2 passed'
    }

    It 'by workspace has totals that can be piped on' {
        $total = Measure-CursorJournal -By workspace
        "$($total.Name) $($total.PromptCount) $($total.CommitCount)" | Should -Be 'shop 3 1'
        ($total | Get-CursorChat).Count | Should -Be 2
    }

    It 'on a branch has only its chats' {
        (Get-CursorChat -Branch fix/refunds | Get-CursorMessage).Text | Should -Be 'do Partial refunds', 'continue'
    }

    It 'can name a chat by a part of its title, which erasing cannot' {
        (Get-CursorMessage refunds).ChatId | Should -Be 'a', 'a'
        { Clear-CursorJournal 'Partial refunds' -Force -ErrorAction Stop } | Should -Throw -ErrorId 'ChatNotFound,Clear-CursorJournal'
    }
}
