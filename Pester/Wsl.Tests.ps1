# The installer's side of WSL, with a stand-in for wsl.exe. tests/system/test_wsl.py runs the server under Wine.

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

Describe 'Install-CursorBridge -Wsl' -Skip:([Environment]::OSVersion.Platform -eq 'Win32NT') {
    BeforeAll {
        $scratch = Enter-InstallScratch -NoClaude
        $wsl = Join-Path $scratch.Root 'wsl'
        $ubuntu = Join-Path $wsl 'Ubuntu'
        $settings, $original = (Join-Path $ubuntu '.claude/settings.json'), '{"model": "opus"}'
        Set-TestFile $settings $original
        # As with nvm, only the user's own shell has claude on its PATH.
        Set-TestFile (Join-Path $ubuntu '.profile') 'echo Welcome; PATH=$HOME/nvm:$PATH'
        Add-TestCommand ([pscustomobject]@{ Bin = [IO.Directory]::CreateDirectory("$ubuntu/nvm").FullName }) claude $env:CURSOR_BRIDGE_TEST_CLAUDE
        Add-TestCommand $scratch wsl.exe $TestPython, (Join-Path $PSScriptRoot 'helpers/fake_wsl.py'), $wsl, 'wsl.exe'
        Invoke-Cursor 'cursor.chat("c1", name="Fix cart", folder="vscode-remote://wsl+ubuntu" + sys.argv[1]); cursor.prompt("c1", "why?")' $ubuntu
        $installation = Install-CursorBridge -NoTask -Wsl Ubuntu -SessionBrief -AllowTools
        Save-Scratch $scratch
    }
    BeforeEach { Restore-Scratch $scratch }
    AfterAll { Exit-Scratch $scratch }

    It 'connects the real Claude Code in the distribution, and needs none on Windows' {
        $installation.Registrations[0] | Should -Be 'Claude Code in Ubuntu, all projects (user)'
        '.claude.json', '.claude/settings.json' | ForEach-Object { Join-Path $scratch.Home $_ } | Should -Not -Exist
        $env:HOME, $env:PATH = $ubuntu, '/usr/bin:/bin'
        Set-Location -LiteralPath $ubuntu
        $session = Invoke-ClaudeSession
        $session.Opening | Should -Match 'Cursor worked on this project.*Fix cart'
        $session.Result | Should -Match 'Fix cart'
    }

    It 'is remembered, and is uninstalled' {
        Skip-ServerCheck
        (Install-CursorBridge).Changes | Should -BeNullOrEmpty
        (Get-CursorBridge).Problems | Should -BeNullOrEmpty
        $null = Uninstall-CursorBridge -Force
        Join-Path $ubuntu '.claude.json' | Should -Not -FileContentMatch 'cursor-chats'
        [IO.File]::ReadAllText($settings) | Should -BeExactly $original
    }

    It 'is checked by Get-CursorBridge' {
        Set-TestFile (Join-Path $wsl 'no-interop')
        [IO.File]::Delete((Join-Path $ubuntu '.claude.json'))
        $problems = (Get-CursorBridge).Problems
        $problems.Code | Should -Be 'WslServerFailed', 'RegistrationMissing'
        "$($problems.Text)" | Should -BeLike '*Exec format error*wsl.conf*Install-CursorBridge -Wsl Ubuntu.'
    }

    It 'is taken back by an empty name' {
        Skip-ServerCheck
        (Install-CursorBridge -Wsl '').Registrations | Should -BeNullOrEmpty
        [IO.File]::ReadAllText($settings) | Should -BeExactly $original
    }

    It 'names a distribution that is missing or lacks Claude Code, and refuses to run inside WSL' {
        { Install-CursorBridge -Wsl Debian } | Should -Throw '*Debian*no distribution with the supplied name*wsl --list*'
        $null = [IO.Directory]::CreateDirectory((Join-Path $wsl 'Debian'))
        Mock -ModuleName CursorChatsBridge Invoke-BridgeWsl { "/bin`n`n`n$wsl/Debian`n/python`n" } -ParameterFilter { $Distribution -eq 'Debian' }
        { Install-CursorBridge -Wsl Debian } | Should -Throw '*not found in the WSL distribution Debian*'
        $env:WSL_DISTRO_NAME = 'Ubuntu'
        { Install-CursorBridge } | Should -Throw '*inside WSL*PowerShell on Windows*'
    }

    It 'does not let a deleted distribution stop the uninstall' {
        [IO.Directory]::Delete($ubuntu, $true)
        $null = Uninstall-CursorBridge -Force -WarningVariable warnings -WarningAction SilentlyContinue
        "$warnings" | Should -Match 'Ubuntu was left as it is'
        $scratch.BridgeHome | Should -Not -Exist
    }
}
