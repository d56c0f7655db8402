BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Find-CursorChat' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
cursor.chat("invoice", "Slow download", "c:/src/shop")
cursor.prompt("invoice", "why does the invoice export hit a timeout, error 0x1F or 1.10")
cursor.chat("apart", "Evil\x1b[2J\nrow", "c:/src/blog")
cursor.prompt("apart", "export the posts, then send an invoice \x1b[31m\u202e")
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
