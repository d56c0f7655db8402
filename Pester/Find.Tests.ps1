BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Find-CursorChat' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
cursor.chat("invoice", "Slow download", "c:/src/shop")
cursor.prompt("invoice", "why does the invoice export hit a timeout, error 0x1F or 1.10")
cursor.chat("apart", "Evil\x1b[2J\nrow", "c:/src/blog")
cursor.prompt("apart", "export the posts, then send an invoice \x1b[31m\u202e")
cursor.chat("stock", "Stock count", "c:/src/shop")
cursor.prompt("stock", "count the stock")
cursor.command("stock", "python count.py", "  File 'count.py', line 4\nKeyError: 'sku'", 1)
cursor.edit("stock", "c:/src/shop/count.py", "row['sku']", "row['code']")
cursor.command("stock", "python count.py", "12")
'@
    }
    AfterAll { Exit-Scratch $scratch }

    It 'takes a question without quotes, among other parameters' {
        $found = @(Find-CursorChat where did invoices -First 1 time out? -Since 1h)
        $found.ChatId | Should -Be 'invoice'
        $found[0].Time | Should -BeOfType [datetime]
        $found[0].HitCount | Should -Be 1
        ($found | Get-CursorMessage).MessageId | Should -Be $found[0].MessageId
    }

    It 'keeps a quoted argument together, unless it is the whole query' {
        (Find-CursorChat 'invoice export' timeout).ChatId | Should -Be 'invoice'
        (Find-CursorChat 'invoice export').ChatId | Should -Be 'invoice', 'apart'
    }

    It 'takes <_> as typed' -ForEach '0x1F', '1.10', 'timeout, error' {
        (& ([scriptblock]::Create("Find-CursorChat $_ -WarningAction Stop"))).ChatId | Should -Be 'invoice'
    }

    It 'does not take the words around a comma for a phrase' {
        (Find-CursorChat was it the timeout, invoice or download -WarningAction Stop)[0].ChatId | Should -Be 'invoice'
    }

    It 'warns of a correction, and of hits in other projects' {
        Find-CursorChat timeuot -Workspace blog -WarningVariable said -WarningAction SilentlyContinue | Should -BeNullOrEmpty
        "$said" | Should -Match "'timeout' for 'timeuot'.*Other projects.*shop"
    }

    It 'takes a piped error, and shows its fix' {
        $found = 'Traceback (most recent call last):', '', "KeyError: 'sku'" | Find-CursorChat -Workspace shop
        $found.ChatId | Should -Be 'stock'
        $found.Outcome | Should -Be 'fixed'
        $found | Out-String -Width 100 | Should -Match 'Edited count.py'
    }

    It 'takes what a program wrote to standard error' {
        ((Write-Error "KeyError: 'sku'" -ErrorAction Continue 2>&1) | Find-CursorChat).ChatId | Should -Be 'stock'
    }

    It 'searches where piped chats are, and nowhere for an empty pipeline' {
        (Get-CursorChat blog | Find-CursorChat invoice -WarningAction SilentlyContinue).ChatId | Should -Be 'apart'
        @() | Find-CursorChat invoice | Should -BeNullOrEmpty
        { @() | Find-CursorChat -ErrorAction Stop } | Should -Throw '*empty*'
    }

    It 'is named by Search-CursorChat when that finds nothing' {
        "$(Search-CursorChat 'timeout invoice' 3>&1)" | Should -Match 'Find-CursorChat'
    }

    It 'shows hostile text harmlessly in <_>' -ForEach 'Format-Table', 'Format-List' {
        foreach ($found in (Find-CursorChat posts), (Search-CursorChat posts)) {
            $text = $found | & $_ | Out-String -Width 200
            $text | Should -Match "invoice $([char]0xFFFD)\[31m$([char]0xFFFD)"
            $text | Should -Not -Match '\x1b\[2J|\u202E'
        }
    }
}
