# What other people's machines have and this one lacks, imitated. Windows.Tests.ps1 has what needs Windows itself.

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $module = Import-Module $Manifest -Force -PassThru
}

Describe 'On another machine' {
    BeforeEach { $scratch = Enter-InstallScratch }
    AfterEach { Exit-Scratch $scratch }

    It 'the messages of <_> are read in the OEM code page' -ForEach 'schtasks', 'icacls' {
        Mock -ModuleName CursorChatsBridge Get-BridgeOemCodePage { 932 }
        Add-TestCommand $scratch $_ $TestPython, '-c', 'import sys; sys.stderr.buffer.write((chr(0x62d2) + chr(0x5426)).encode(sys.argv[1])); sys.exit(1)', 'cp932'
        $name = $_
        { & $module { Invoke-BridgeTool $args[0] } $name } | Should -Throw (ConvertFrom-Escaped '*failed: \u62d2\u5426')
    }

    It 'a child gets its variables, and this process keeps its own' {
        $env:KEPT = 'mine'
        $code = 'import os; print(os.environ["KEPT"], os.environ["ADDED"])'
        Invoke-TestProgram $TestPython '-c', $code -Environment @{ KEPT = 'theirs'; ADDED = 'too' } | Should -Be 'theirs too'
        $env:KEPT, (Test-Path Env:ADDED) | Should -Be 'mine', $false
    }

    It 'a folder is private only if it names the user: <Sddl>' -ForEach @(
        @{ Sddl = 'D:PAI(A;OICI;FA;;;SY)(A;OICI;FA;;;S-1-5-21-1-2-3-1001)'; IsPrivate = $true }
        @{ Sddl = 'D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)(A;OICI;FA;;;OW)'; IsPrivate = $false }
        @{ Sddl = 'D:AI(A;OICI;FA;;;S-1-5-21-1-2-3-1001)(A;OICIID;FA;;;BU)'; IsPrivate = $false }
    ) {
        & $module { Test-BridgePrivateAccess $args[0] 'S-1-5-21-1-2-3-1001' } $Sddl | Should -Be $IsPrivate
    }

    It 'the alias of Claude Desktop is not taken for Claude Code' {
        $apps = [pscustomobject]@{ Bin = [IO.Directory]::CreateDirectory((Join-Path $scratch.Root 'WindowsApps')).FullName }
        Add-TestCommand $apps claude $TestPython
        $env:PATH = $apps.Bin + [IO.Path]::PathSeparator + $env:PATH
        Split-Path -Parent (& $module { Find-BridgeClaude }) | Should -Be $scratch.Bin
    }

    It 'a Claude Code that refuses add-json gets the server all the same, once' {
        Skip-ServerCheck
        $older = 'import subprocess, sys; sys.exit("Invalid JSON" if "add-json" in sys.argv else subprocess.call(sys.argv[1:]))'
        Add-TestCommand $scratch claude $TestPython, '-c', $older, $env:CURSOR_BRIDGE_TEST_CLAUDE
        Install-CursorBridge -Quiet -NoTask
        Get-ServerState | Should -Be 'connected'
        (Install-CursorBridge -NoTask -WarningAction Ignore).Changes | Should -BeNullOrEmpty
    }

    It 'a rename that is refused at first is tried again' {
        $from, $to = 'from', 'to' | ForEach-Object { [IO.Directory]::CreateDirectory((Join-Path $scratch.Root $_)).FullName }
        Mock -ModuleName CursorChatsBridge Start-Sleep { [IO.Directory]::Delete($to) }
        & $module { Move-BridgeFolder $args[0] $args[1] } $from $to
        $from | Should -Not -Exist
        Should -Invoke -ModuleName CursorChatsBridge Start-Sleep -Times 1 -Exactly
    }

    It 'no private function meets Ignore in a preference variable, on which 5.1 throws' {
        $seen = & $module {
            function Get-Preference { [CmdletBinding()] param() Import-BridgePreference $PSCmdlet; & { "$WarningPreference $ErrorActionPreference" } }
            Get-Preference -WarningAction Ignore -ErrorAction Ignore
        }
        $seen | Should -Be 'SilentlyContinue SilentlyContinue'
    }

    It 'the documented form turns a switch off from another shell' {
        Skip-ServerCheck
        Install-CursorBridge -Quiet -NoTask -NoClaude -ClaudeDesktop
        Set-Location -LiteralPath $ProjectRoot
        $null = Invoke-TestProgram $TestPowerShell '-NoProfile', '-ExecutionPolicy', 'Bypass', '-Command', './scripts/install.ps1 -NoTask -NoClaude -ClaudeDesktop:([bool]0)'
        (Get-TestFile $scratch.Home) -match 'claude_desktop_config' | Should -BeNullOrEmpty
    }
}
