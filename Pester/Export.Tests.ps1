BeforeAll {
    . (Join-Path $PSScriptRoot 'QuerySupport.ps1')
    $scratch = Enter-Scratch
    Add-DemoProfile
}

AfterAll { Exit-Scratch $scratch }

Describe 'Export-CursorChat' {
    It 'writes a file a chat into a new folder under the current location, and returns the files' {
        $files = Get-CursorChat | Export-CursorChat -Path 'out [1]'
        $files.Count | Should -Be 3
        $files | Should -BeOfType IO.FileInfo
        $files.DirectoryName | Sort-Object -Unique | Should -Be (Join-Path $scratch.Project 'out [1]')
        [IO.File]::ReadAllText($files[2].FullName) | Should -Match '```python\nrecompute\(batch\)\n```'
    }

    It 'takes the format from -Format or from the file name' {
        [IO.File]::ReadAllText((Export-CursorChat 7c1e -Format html).FullName) | Should -Match '^<!doctype html>'
        [IO.File]::ReadAllText((Export-CursorChat 7c1e one.json).FullName) | ConvertFrom-Json | Should -Not -BeNullOrEmpty
    }

    It 'makes a browsable copy of the whole history with -Index' {
        $files = Get-CursorChat | Export-CursorChat -Path site -Format Html -Index
        $files[-1].Name | Should -Be 'index.html'
        $links = [regex]::Matches([IO.File]::ReadAllText($files[-1].FullName), 'href="([^#"]+)"') | ForEach-Object { $_.Groups[1].Value }
        $links | ForEach-Object { [uri]::UnescapeDataString($_) } | Sort-Object | Should -Be ($files[0..2].Name | Sort-Object)
    }

    It 'exports the conversation alone of a chat that is named by its title' {
        $file = Export-CursorChat 'connection leak' talk.md -Kind prompt, reply -IncludeRewound
        $file | Should -FileContentMatch 'The leak is fixed'
        $file | Should -Not -FileContentMatch '<details>'
    }

    It 'overwrites only with -Force' {
        Set-Content mine.md 'mine'
        { Export-CursorChat 7c1e mine.md -ErrorAction Stop } | Should -Throw -ErrorId 'FileExists,Export-CursorChat'
        Get-Content mine.md | Should -Be 'mine'
        Export-CursorChat 7c1e mine.md -Force | Should -FileContentMatch 'The leak is fixed'
    }

    It 'writes nothing with -WhatIf' {
        Export-CursorChat 7c1e planned -WhatIf | Should -BeNullOrEmpty
        Join-Path $scratch.Project 'planned' | Should -Not -Exist
    }

    It 'refuses <_>, which is not a place for files' -ForEach 'Env:\chats', 'Nowhere:\chats' {
        { Export-CursorChat 7c1e $_ -ErrorAction Stop } | Should -Throw -ErrorId 'BadPath,Export-CursorChat'
    }
}
