BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $scratch = Enter-Scratch
    Add-DemoProfile
    $null = Invoke-Cursor @'
project = cursor.home / "shop"
(project / "src").mkdir()
(project / "src" / "[id].py").touch()
cursor.chat("12345e67-here", "Here", project.as_posix(), at=1750000000000)
cursor.prompt("12345e67-here", "add a route", 1750000000000)
cursor.edit("12345e67-here", str(project / "src" / "[id].py"), "", "pass\n", 1750000001000)
cursor.chat("nowhere", "Nowhere", at=1740000000000)
cursor.prompt("nowhere", "first wording", 1740000000000)
cursor.rewind("nowhere", 0)
cursor.prompt("nowhere", "second wording", 1740000001000)
'@
    $shop = Get-CursorWorkspace c:/src/shop
    $leak = Get-CursorChat -Last 1
}

AfterAll { Exit-Scratch $scratch }

Describe 'Piping' {
    It 'a workspace into <Command> keeps to that workspace' -ForEach @(
        @{ Command = 'Get-CursorChat'; Chats = '3f9b 7c1e' }
        @{ Command = 'Get-CursorJournal'; Chats = '3f9b 7c1e' }
        @{ Command = 'Measure-CursorJournal'; Chats = '3f9b 7c1e' }
        @{ Command = 'Search-CursorChat e'; Chats = '3f9b 7c1e' }
        @{ Command = 'Get-CursorHandoff'; Chats = '7c1e' }
        @{ Command = 'Wait-CursorAgent'; Chats = '7c1e' }
    ) {
        $found = & ([scriptblock]::Create("`$shop | $Command -ErrorAction Stop"))
        ($found.ChatId.Substring(0, 4) | Sort-Object -Unique) -join ' ' | Should -Be $Chats
    }

    It 'a chat into Get-CursorHandoff takes that chat, not the active one of its workspace' {
        ($shop | Get-CursorChat | Select-Object -Last 1 | Get-CursorHandoff).ChatName | Should -Be 'Backfill order totals'
    }

    It 'a chat that has no workspace does not lose it' {
        (Get-CursorChat | Get-CursorJournal).Text | Should -Be (Get-CursorJournal).Text
        (Get-CursorMessage nowhere | Get-CursorChat).ChatName | Should -Be 'Nowhere'
    }

    It 'a rewound hit shows the message that was found' {
        (Search-CursorChat 'first wording' | Get-CursorMessage).Text | Should -Be 'first wording', 'second wording'
        (Search-CursorChat 'second wording' | Get-CursorMessage).Text | Should -Be 'second wording'
    }

    It 'several hits in one chat reads it once' {
        $hits = Search-CursorChat pool
        $hits.Count | Should -BeGreaterThan 1
        ($hits | Get-CursorMessage).Kind | Should -Be 'prompt', 'reply'
    }

    It 'files, folders and changed files into Get-CursorFileHistory finds their edits' {
        (Get-ChildItem src | Get-CursorFileHistory).Prompt | Should -Be 'add a route'
        (Get-Item src | Get-CursorFileHistory).Prompt | Should -Be 'add a route'
        (($leak | Get-CursorHandoff).Files | Get-CursorFileHistory).Diff | Should -Match '\+    with pool\.lease'
    }

    It 'nothing asks for nothing, not for everything' {
        $started = Watch-Python $scratch
        $found = @(
            @() | Get-CursorJournal; @() | Measure-CursorJournal; @() | Get-CursorChat; @() | Get-CursorMessage; @() | Search-CursorChat e
            @() | Get-CursorHandoff; @() | Wait-CursorAgent; @() | Get-CursorFileHistory; @() | Export-CursorChat; @() | Clear-CursorJournal -Force
        )
        $found.Count | Should -Be 0
        $started | Should -Not -Exist
    }
}

Describe 'An argument' {
    It 'can be a chat or a workspace object' {
        (Get-CursorMessage $leak -Last 1).Text | Should -Be 'The leak is fixed.'
        (Get-CursorChat $shop).Count | Should -Be 2
    }

    It 'can be an id that PowerShell takes for a number' {
        (Get-CursorMessage 12345e67).Text | Should -Be 'add a route'
    }

    It 'can be the id that a view shows, where a handoff takes a workspace' {
        (Get-CursorHandoff 3f9b20c4).ChatName | Should -Be 'Backfill order totals'
    }

    It 'can be a path with a wildcard' {
        (Get-CursorFileHistory src/*.py).ChatName | Should -Be 'Here'
    }

    It 'can be a path from the current location or from ~' {
        Push-Location src
        try { (Get-CursorChat .).ChatName | Should -Be 'Here' } finally { Pop-Location }
        (Get-CursorFileHistory ~/shop/src).ChatName | Should -Be 'Here'
    }
}
