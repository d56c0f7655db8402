BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $scratch = Enter-Scratch
    Add-DemoProfile
    $null = Invoke-Cursor @'
for chat, folder in [("x", "c:/one/api"), ("y", "c:/two/api"), ("z", "c:/src/it's $(here)")]:
    cursor.chat(chat, chat, folder)
    cursor.prompt(chat, "hello")
'@
    $null = Sync-CursorJournal

    function Get-Completion([string] $Line) { (TabExpansion2 $Line $Line.Length).CompletionMatches | ForEach-Object { $_.CompletionText } }
}

AfterAll { Exit-Scratch $scratch }

Describe 'Tab' {
    It 'completes <Line> to <Expected>' -ForEach @(
        @{ Line = 'Get-CursorChat sh'; Expected = 'shop' }
        @{ Line = 'Get-CursorWorkspace ho'; Expected = 'shop' }
        @{ Line = 'Set-CursorBridge -ExcludeWorkspace api,sh'; Expected = 'shop' }
        @{ Line = 'Get-CursorJournal -Workspace api'; Expected = "'c:\one\api' 'c:\two\api'" }
        @{ Line = 'Get-CursorMessage leak'; Expected = "'7c1e52a0-91d4-4b0e-8f3a-2d6c1b7e9a01'" }
        @{ Line = 'Export-CursorChat -ChatId 3f'; Expected = "'3f9b20c4-5e71-4a86-b2d0-8c4e6f1a7b02'" }
        @{ Line = 'Get-CursorJournal -Since y'; Expected = 'yesterday' }
        @{ Line = 'Measure-CursorJournal mo'; Expected = 'monday' }
        @{ Line = 'Wait-CursorAgent -Timeout 5'; Expected = '5m' }
    ) {
        Get-Completion $Line | Sort-Object | Should -Be ($Expected -split ' ')
    }

    It 'quotes a time of two words' {
        Get-Completion 'Measure-CursorJournal -Since la' | Should -Be "'last week'", "'last month'"
    }

    It 'does not offer a workspace for a letter of the folder above it' {
        Get-Completion 'Get-CursorChat sr' | Should -Not -Contain 'shop'
    }

    It 'quotes a name so that it stays text' {
        $argument = Get-Completion 'Get-CursorChat here'
        (& ([scriptblock]::Create("Get-CursorChat $argument"))).ChatId | Should -Be 'z'
    }

    It 'still offers times, and raises no error, when the snapshot is damaged' {
        [IO.File]::WriteAllText((Join-Path $scratch.BridgeHome 'active_snapshot.json'), '{"recent')
        & (Get-Module CursorChatsBridge) { Get-BridgeCompletion Workspace sh -ErrorAction Stop } | Should -BeNullOrEmpty
        Get-Completion 'Get-CursorJournal -Since to' | Should -Be 'today'
    }
}
