BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Several agents' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
at = simulator.profile.now() - 100_000
for chat_id in ("refunds", "logging"):
    cursor.chat(chat_id, chat_id.title() + "\x1b[2J", "c:/src/shop", at=at)
    cursor.describe(chat_id, branch="main", context_percent=62)
    run = simulator.Turn(cursor, chat_id, "go", at, model="gpt-5")
    run.edit("c:/src/shop/cart.py", "a", chat_id, at)
    run.start_command("pytest", at) if chat_id == "refunds" else run.request_approval("git push", at)
'@
    }
    AfterAll { Exit-Scratch $scratch }

    It 'are on the board, the one that needs the user first' {
        $board = Get-CursorAgent shop
        $board.State | Should -Be waiting, working
        $board[1].Overlaps | Should -Be 'cart.py'
        (Get-CursorAgent -State working | Get-CursorHandoff).ChatId | Should -Be refunds
        $lines = ($board | Out-String -Width 80) -replace '\x1b\[[0-9;]*m' -split '\r?\n' -match '\S'
        $lines | Should -HaveCount 4
        $lines[2] | Should -Match '^waiting +\dm shop +Logging\uFFFD\[2J +Needs approval: git push'
        $lines[3] | Should -Match '^working +\dm shop +Refunds\uFFFD\[2J +Shared with another agent: cart\.py'
        $board[1] | Format-List | Out-String | Should -Match 'Running pytest'
    }

    It 'are emitted by -Wait when their state changes' {
        $states = Get-CursorAgent -Wait -State waiting | ForEach-Object {
            if ($_.Headline -match 'git push') { $null = Invoke-Cursor 'simulator.Turn(cursor, "logging", "again").request_approval("ls")' }
            $_
        } | Select-Object -First 2
        $states.Headline | Should -Be 'Needs approval: git push', 'Needs approval: ls'
    }

    It 'are all waited for with -All, and found by their branch' {
        (Wait-CursorAgent shop -All -Timeout 0 -WarningAction SilentlyContinue).ChatId | Should -Be refunds
        (Get-CursorChat -Branch main).AgentState | Sort-Object | Should -Be waiting, working
    }
}
