BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Get-CursorRisk' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
cursor.chat('tidy', 'Tidy up', 'c:/src/shop')
for text in 'Tidy up', 'Never touch the invoices', 'Push it':
    cursor.prompt('tidy', text)
cursor.command('tidy', 'Remove-Item -Recurse data\x1b[2J')
cursor.command('tidy', 'git push --force')
cursor.rewind('tidy', 4)
cursor.chat('calm', 'Build', 'c:/src/blog')
cursor.prompt('calm', 'Build it')
cursor.command('calm', 'Remove-Item -Recurse node_modules')
'@
        $risks = @(Get-CursorRisk shop -Since 1h)
    }
    AfterAll { Exit-Scratch $scratch }

    It 'gives each risk with its kind, its state and its message' {
        $risks.Kind | Should -Be 'destructive', 'history'
        $risks.State | Should -Be 'current', 'rewound'
        $risks[0].Time | Should -BeOfType datetime
        $risks[0].MessageId | Should -BeIn (Get-CursorMessage tidy -Kind tool).MessageId
    }

    It 'takes chats from the pipeline, and says why it found nothing' {
        (Get-CursorChat shop | Get-CursorRisk).Kind | Should -Be $risks.Kind
        Get-CursorRisk -ChatId calm -WarningVariable said -WarningAction SilentlyContinue | Should -BeNullOrEmpty
        "$said" | Should -Match 'routine.*1 risk'
    }

    It 'lists a clean-up on request, and marks it' {
        $routine = Get-CursorRisk -ChatId calm -IncludeRoutine
        $routine.IsRoutine | Should -BeTrue
        $routine | Out-String -Width 120 | Should -Match '\[routine\] Deleted files'
    }

    It 'labels a rewound turn, and lets no escape sequence through <_>' -ForEach 'Format-Table', 'Format-List' {
        $text = $risks | & $_ | Out-String -Width 80
        $text | Should -Match 'rewound'
        $text.Contains("$([char]27)[2J") | Should -BeFalse
    }

    It 'is in the handoff, as are the earlier requests' {
        $text = Get-CursorHandoff shop | Out-String -Width 120
        $text | Should -Match 'RISK \(history, rewound\): Forced a push'
        $text | Should -Match 'Never touch the invoices'
    }
}
