BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Waiting' {
    BeforeEach {
        $scratch = Enter-Scratch
        $background = $null
        $null = Invoke-Cursor 'cursor.chat("a", "A", "c:/src/shop"); cursor.prompt("a", "go")'
    }
    AfterEach {
        if ($background) { $background.Shell.Dispose() }
        Exit-Scratch $scratch
    }

    It 'Wait-CursorAgent shows progress, and gives the handoff when the turn ends' {
        $background = Start-Background 'Wait-CursorAgent shop'
        Wait-Until { $background.Shell.Streams.Progress.Count }
        $background.Output.Count | Should -Be 0
        $null = Invoke-Cursor 'cursor.reply("a", "finished")'
        Wait-Until { $background.Run.IsCompleted }
        $background.Output[0].State | Should -Be 'done'
        $background.Output[0].LatestReply | Should -Be 'finished'
        $background.Shell.Streams.Progress.ReadAll()[-1].RecordType | Should -Be 'Completed'
    }

    It 'Wait-CursorAgent warns and says "working" at a timeout of <_>' -ForEach '0.2', '1s', '([timespan]::FromMilliseconds(200))' {
        $ProgressPreference = 'SilentlyContinue'
        $warning, $handoff = & ([scriptblock]::Create("Wait-CursorAgent -Timeout $_ 3>&1"))
        "$warning" | Should -Match 'still working'
        $handoff.State | Should -Be 'working'
    }

    It 'Get-CursorJournal -Wait follows new messages, each once, also in a new chat' {
        $background = Start-Background 'Get-CursorJournal -Wait'
        Wait-Until { $background.Output.Count -eq 1 }
        $null = Invoke-Cursor 'cursor.reply("a", "finished")'
        Wait-Until { $background.Output.Count -ge 2 }
        $null = Invoke-Cursor 'cursor.chat("b", "B", "c:/src/blog"); cursor.prompt("b", "elsewhere")'
        Wait-Until { $background.Output.Count -ge 3 }
        $background.Run.IsCompleted | Should -BeFalse
        $background.Shell.Stop()
        $background.Output.ReadAll().Text | Should -Be 'go', 'finished', 'elsewhere'
    }
}
