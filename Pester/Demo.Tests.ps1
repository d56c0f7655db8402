BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')

    function Invoke-Demo([string] $Arguments) {
        $env:CURSOR_BRIDGE_TEST_DEMO = Join-Path $ProjectRoot 'scripts/demo.ps1'
        Invoke-TestPowerShell "& `$env:CURSOR_BRIDGE_TEST_DEMO $Arguments 6>&1 | ForEach-Object { `"`$_`" }; `"after: `$env:HOME|`$env:CURSOR_BRIDGE_HOME|`""
    }
}

Describe 'The demo' {
    BeforeEach {
        $scratch = Enter-Scratch
        $env:TMPDIR = $env:TEMP = $env:TMP = $temporary = [IO.Directory]::CreateDirectory((Join-Path $scratch.Root 'tmp')).FullName
    }
    AfterEach { Exit-Scratch $scratch }

    It 'tours an invented profile where there is no Cursor, says so, and leaves nothing behind' {
        $shown = Invoke-Demo
        $shown | Should -Match '^No Cursor data was found, so this is an invented demo profile'
        $shown | Should -Match 'token is \[masked\]'
        $shown | Should -Not -Match 'Demo0|WARNING'
        $shown | Should -Match 'Alerts +: CLAIM'
        $shown | Should -Match '\+@pytest\.mark\.skip'
        $shown | Should -Match 'Cursor worked on this project'
        $shown | Should -Match 'Needs approval: pip install structlog'
        $shown | Should -Match 'RISK \(tests_weakened\)'
        $shown | Should -Match 'merge +report\.py +keeps turn 2'
        $shown | Should -Match 'Edited requirements\.txt: \+babel'
        $shown | Should -Match '3f9b20c4, deleted'
        $shown | Should -Match 'Fix-the-connection-leak\S+\.html'
        $shown.EndsWith("after: $($scratch.Home)||") | Should -BeTrue
        Join-Path $scratch.Home '.claude' | Should -Not -Exist
        Get-ChildItem -LiteralPath $temporary -Directory -Filter 'cursor-chats-*' | Should -BeNullOrEmpty
    }

    It 'shows the user''s own chats where there are some, however old' {
        $null = Invoke-Cursor 'cursor.chat("a", "Mine"); cursor.prompt("a", "my own words", 1750000000000)'
        $shown = Invoke-Demo
        $shown | Should -Match '^Reading your own Cursor data'
        $shown | Should -Match 'my own words'
        $shown | Should -Not -Match 'leak'
    }

    It 'keeps the user''s own chats and archive out of the tour that -Invented asks for' {
        $data = Invoke-Cursor 'cursor.chat("a", "Mine"); cursor.prompt("a", "my own words"); print(cursor.data)'
        $env:CURSOR_DATA_DIR, $env:CURSOR_BRIDGE_HOME = $data, $scratch.BridgeHome
        $shown = Invoke-Demo -Arguments '-Invented'
        $shown | Should -Match 'Fix the connection leak'
        $shown | Should -Not -Match 'my own words'
        $scratch.BridgeHome | Should -Not -Exist
    }
}
