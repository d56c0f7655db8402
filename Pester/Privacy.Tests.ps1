BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')

    function Find-StoredText([string] $Text) {
        Get-ChildItem -LiteralPath $scratch.BridgeHome -Recurse -File -Force | Where-Object { [IO.File]::ReadAllText($_.FullName).Contains($Text) }
    }
}

Describe 'Privacy' {
    BeforeEach {
        $scratch = Enter-Scratch
        Add-DemoProfile
    }
    AfterEach { Exit-Scratch $scratch }

    It 'a pasted token is in no answer and no file' {
        (Get-CursorMessage 3f9b)[0].Text | Should -Match 'token is \[masked\]$'
        Find-StoredText 'The CI token is' | Should -Not -BeNullOrEmpty
        Find-StoredText 'Demo0Demo0' | Should -BeNullOrEmpty
    }

    It 'Set-CursorBridge -Redact $false keeps the token' {
        (Set-CursorBridge -Redact $false).Redact | Should -BeFalse
        (Get-CursorMessage 3f9b)[0].Text | Should -Match 'Demo0Demo0'
    }

    It 'Set-CursorBridge -Notify is off until it is turned on' {
        (Set-CursorBridge).Notify | Should -BeFalse
        $null = Set-CursorBridge -Notify $true
        (Set-CursorBridge).Notify | Should -BeTrue
    }

    It 'Set-CursorBridge -ExcludeWorkspace keeps a project out until -IncludeWorkspace names it' {
        (Set-CursorBridge -ExcludeWorkspace shop).ExcludeWorkspace | Should -Be 'shop'
        (Get-CursorChat).ChatId | Should -BeLike 'a85d*'
        Find-StoredText 'runs dry' | Should -BeNullOrEmpty
        { Set-CursorBridge -ExcludeWorkspace @() -ErrorAction Stop } | Should -Throw '*-IncludeWorkspace*'
        (Set-CursorBridge -IncludeWorkspace shop).ExcludeWorkspace.Count | Should -Be 0
        (Get-CursorChat).Count | Should -Be 3
    }

    It 'Clear-CursorJournal erases the piped chats from every file, and they do not come back' {
        $hits = Search-CursorChat 'runs dry'
        Find-StoredText 'runs dry' | Should -Not -BeNullOrEmpty
        ($hits | Clear-CursorJournal -Force).ChatName | Should -Be 'Fix the connection leak'
        $null = Sync-CursorJournal -Full
        Find-StoredText 'runs dry' | Should -BeNullOrEmpty
        (Get-CursorChat).Count | Should -Be 2
    }

    It 'Clear-CursorJournal asks first, naming the chats, and erases nothing unanswered' {
        # A runspace with no host cannot ask, and puts the question into its error.
        $background = Start-Background 'try { Clear-CursorJournal -Workspace shop } catch { "$_" }'
        try {
            Wait-Until { $background.Run.IsCompleted }
            "$($background.Output) $($background.Shell.Streams.Error)" | Should -Match '2 chats: Fix the connection leak; Backfill order totals'
        }
        finally { $background.Shell.Dispose() }
        (Get-CursorChat).Count | Should -Be 3
    }

    It 'Clear-CursorJournal erases nothing for -WhatIf, an empty filter, part of a name or an object with no chat' {
        Clear-CursorJournal -Force -WhatIf
        { Clear-CursorJournal -Workspace $null -Force } | Should -Throw '*null or empty*'
        { Clear-CursorJournal -Before '' -Force } | Should -Throw '*null or empty*'
        Clear-CursorJournal -Workspace sho -Force -WarningAction SilentlyContinue
        [pscustomobject]@{ Name = 'x' } | Clear-CursorJournal -Force -ErrorAction SilentlyContinue
        (Get-CursorChat).Count | Should -Be 3
    }

    It 'a script that was given -WhatIf erases, exports and changes nothing' {
        function Invoke-Tidy {
            [CmdletBinding(SupportsShouldProcess)]
            param()
            Export-CursorChat 7c1e
            Set-CursorBridge -Redact $false
            Clear-CursorJournal -Force
        }
        Invoke-Tidy -WhatIf | Should -BeNullOrEmpty
        Join-Path $scratch.BridgeHome 'config.json' | Should -Not -Exist
        (Get-CursorChat).Count | Should -Be 3
    }

    It 'Test-CursorSchema passes with a report that holds no chat text or path' {
        $report = Test-CursorSchema
        $report.Passed | Should -BeTrue
        ConvertTo-Json $report -Depth 5 | Should -Not -Match 'leak|shop|ccb-'
        Test-CursorSchema -Quiet | Should -BeExactly $true
    }
}
