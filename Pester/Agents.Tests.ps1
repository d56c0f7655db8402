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
        $text = ($board | Out-String -Width 80) -replace '\x1b\[[0-9;]*m'
        $text | Should -Match '(?m)^working +\dm\d\ds \[###\.\.\]  62% Refunds\uFFFD'
        $text | Should -Match 'shop \| main \| gpt-5 \| refunds\s+> Running pytest\s+files: cart\.py\s+! shared'
    }

    It 'are all waited for with -All, and found by their branch' {
        (Wait-CursorAgent shop -All -Timeout 0 -WarningAction SilentlyContinue).ChatId | Should -Be refunds
        (Get-CursorChat -Branch main).AgentState | Sort-Object | Should -Be waiting, working
    }
}
