BeforeAll { . (Join-Path $PSScriptRoot 'QuerySupport.ps1') }

Describe 'Projects that move' {
    BeforeEach {
        $scratch = Enter-Scratch
        Add-DemoProfile
        $shop = (Get-CursorWorkspace shop).WorkspacePath
    }
    AfterEach { Exit-Scratch $scratch }

    It 'Set-CursorBridge -PathMap adds to the mappings, and $null takes one back' {
        $here = Get-Item -LiteralPath $scratch.Bin
        $null = Set-CursorBridge -PathMap @{ $shop = $here } -WarningAction SilentlyContinue
        $settings = Set-CursorBridge -PathMap @{ 'X:\old' = 'Y:/new/' } -WarningAction SilentlyContinue
        $settings.PathMap.Keys.Count | Should -Be 2
        $settings | Out-String | Should -Match 'X:\\old -> Y:\\new'
        $project = Get-CursorWorkspace $here.FullName
        $project.ChatCount | Should -Be 2
        $project.OtherPaths | Should -Be $shop
        (Set-CursorBridge -PathMap @{ $shop = $null }).PathMap['X:\old'] | Should -Be 'Y:\new'
        (Get-CursorWorkspace shop).WorkspacePath | Should -Be $shop
    }

    It 'the command in the note about a vanished folder works as it is given' {
        $null = Invoke-Cursor "cursor.chat('m', folder='q:/ana\u2019s `$disk/mill'); cursor.prompt('m', 'hello')"
        $new = (New-Item -ItemType Directory (Join-Path $scratch.Bin 'mill')).FullName
        Get-CursorChat -Workspace $new -WarningVariable notes -WarningAction SilentlyContinue | Should -BeNullOrEmpty
        $null = & ([scriptblock]::Create((@($notes) -match 'PathMap')[0].Message -replace '^.*run: '))
        (Get-CursorChat -Workspace $new).ChatId | Should -Be 'm'
    }

    It 'Import-CursorArchive merges a home folder once, and nothing for -WhatIf' {
        $stick = Join-Path $scratch.Bin 'old [laptop]'
        [IO.Directory]::Move($scratch.BridgeHome, $stick)
        $null = Invoke-Cursor "[cursor.delete(key.split(':')[1]) for (key,) in cursor.db.execute('SELECT key FROM cursorDiskKV').fetchall() if key.startswith('composerData:')]"
        Import-CursorArchive $stick -WhatIf | Should -BeNullOrEmpty
        Get-CursorChat -WarningAction SilentlyContinue | Should -BeNullOrEmpty
        $result = Import-CursorArchive $stick -PathMap @{ $shop = $scratch.Bin }
        $result.NewChats | Should -BeGreaterOrEqual 3
        (Get-CursorChat -Workspace $scratch.Bin).State | Should -Be 'current', 'current'
        (Get-Item -LiteralPath (Join-Path $stick 'archive.db') | Import-CursorArchive).NewMessages | Should -Be 0
    }

    It 'Import-CursorArchive names a file that is no archive' {
        { Import-CursorArchive $Manifest -ErrorAction Stop } | Should -Throw '*is not an archive*' -ErrorId 'NotAnArchive*'
    }
}
