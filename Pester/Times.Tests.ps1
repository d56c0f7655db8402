BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'A time given to a cmdlet' {
    BeforeAll {
        $scratch = Enter-Scratch
        $null = Invoke-Cursor @'
cursor.chat("a")
for hours in (60, 36, 1):
    cursor.prompt("a", str(hours), simulator.profile.now() - hours * 3_600_000)
'@
    }
    AfterAll { Exit-Scratch $scratch }

    It 'can be typed as <Arguments>' -ForEach @(
        @{ Arguments = '2d'; HoursAgo = '36 1' }
        @{ Arguments = '-Since 1.25d'; HoursAgo = '1' }
        @{ Arguments = '-Since 7200s'; HoursAgo = '1' }
        @{ Arguments = '-Since 3d -Until 2h'; HoursAgo = '60 36' }
        @{ Arguments = '-Since (Get-Date).AddDays(-2)'; HoursAgo = '36 1' }
        @{ Arguments = '-Since ([datetimeoffset]::Now.AddHours(-2).ToOffset("09:00"))'; HoursAgo = '1' }
        @{ Arguments = '-Since "last week"'; HoursAgo = '60 36 1' }
        @{ Arguments = '-Since last-month'; HoursAgo = '60 36 1' }
        @{ Arguments = '-Since (New-TimeSpan -Days 2)'; HoursAgo = '36 1' }
    ) {
        (& ([scriptblock]::Create("Get-CursorJournal $Arguments"))).Text -join ' ' | Should -Be $HoursAgo
    }

    It 'means the same in a culture with a decimal comma or another calendar' {
        $thread = [Threading.Thread]::CurrentThread
        $culture = $thread.CurrentCulture
        try {
            $thread.CurrentCulture = 'de-DE'
            (Get-CursorJournal -Since 1.25d).Text | Should -Be '1'
            $thread.CurrentCulture = 'th-TH'
            (Get-CursorJournal -Since ([datetime]::Now.AddHours(-2))).Text | Should -Be '1'
        }
        finally { $thread.CurrentCulture = $culture }
    }

    It 'includes a message written at that very moment' {
        $message = (Get-CursorJournal)[1]
        $message.Time.Kind | Should -Be 'Local'
        (Get-CursorJournal -Since $message.Time -Until $message.Time).Text | Should -Be '36'
    }

    It 'is refused with the accepted forms when it is a bare 9' {
        { Get-CursorJournal -Since 9 -ErrorAction Stop } | Should -Throw "*'9'*09:00*2h*yesterday*" -ErrorId 'BadTime,Get-CursorJournal'
    }
}

# Windows has no way to give one process a zone of its own.
Describe 'The local zone' -Skip:([Environment]::OSVersion.Platform -eq 'Win32NT') {
    BeforeEach {
        $scratch = Enter-Scratch
        $env:CURSOR_BRIDGE_TEST_MANIFEST = $Manifest
    }
    AfterEach { Exit-Scratch $scratch }

    It 'makes 09:00 the last 09:00 in Tokyo' {
        # That is midnight in UTC. The test must not straddle it.
        Wait-Until { [datetime]::UtcNow.TimeOfDay -lt '23:59:20' }
        $null = Invoke-Cursor 'nine = simulator.profile.now() // 86_400_000 * 86_400_000; cursor.chat("a"); cursor.prompt("a", "early", nine - 1); cursor.prompt("a", "on time", nine)'
        $env:TZ = 'Asia/Tokyo'
        Invoke-TestPowerShell 'Import-Module $env:CURSOR_BRIDGE_TEST_MANIFEST; Get-CursorJournal -Since 09:00 | ForEach-Object { "{0:HH\:mm} {1}" -f $_.Time, $_.Text }' |
            Should -Be '09:00 on time'
    }

    It 'keeps the two 01:30s apart on the night that daylight saving ends' {
        $null = Invoke-Cursor @'
cursor.chat("a")
for text, utc_hour in [("summer", 5.5), ("winter", 6.5), ("before nine", 13.5), ("nine", 14)]:
    cursor.prompt("a", text, 1762041600000 + round(utc_hour * 3_600_000))  # 2025-11-02
'@
        $env:TZ = 'America/New_York'
        $lines = Invoke-TestPowerShell @'
Import-Module $env:CURSOR_BRIDGE_TEST_MANIFEST
$all = Get-CursorJournal
$all.Time.ForEach({ $_.ToString('HH\:mm') }) -join ' '
(Get-CursorJournal -Since '2025-11-02 09:00').Text -join ','
(Get-CursorJournal -Since $all[0].Time -Until $all[0].Time).Text -join ','
(Get-CursorJournal -Since $all[1].Time -Until $all[1].Time).Text -join ','
'@
        $lines -split '\n' | Should -Be '01:30 01:30 08:30 09:00', 'nine', 'summer', 'winter'
    }
}
