BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

Describe 'The private Python environment' {
    BeforeAll {
        $scratch = Enter-InstallScratch
        $wheels = Join-Path $scratch.Root 'wheels'
        Invoke-TestProgram $TestPython (Join-Path $PSScriptRoot 'helpers/pack_wheels.py'), $wheels
        Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', (Join-Path $scratch.Root 'bare')
        $bare = Join-Path $scratch.Root $(if ($OnWindows) { 'bare\Scripts' } else { 'bare/bin' })
        $env:PATH += [IO.Path]::PathSeparator + $bare
        $env:CURSOR_BRIDGE_PYTHON = $null
        # The server imports only a part of what pip would compile.
        $env:PIP_NO_INDEX, $env:PIP_COMPILE = '1', '0'
    }
    AfterAll { Exit-Scratch $scratch }

    It 'is in the plan before any Python has click' {
        $plan = Invoke-TestPowerShell "& '$ProjectRoot/scripts/install.ps1' -WhatIf"
        $plan | Should -Match '(?s)private Python environment.*Register cursor-chats.*scheduled task'
    }

    It 'points to -Python when pip has no index, and leaves nothing' {
        { Install-CursorBridge -Quiet } | Should -Throw '*could not reach a package index*-Python*' -ErrorId 'PipFailed,Install-CursorBridge'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'is filled by pip, reused by the next install, and made anew when damaged' {
        $env:PIP_FIND_LINKS = $wheels
        Add-TestChat
        $installation = Install-CursorBridge -Scope local
        $installation.Python | Should -Match 'runtime.venv-1'
        Get-ServerState | Should -Be 'connected'
        @(Get-CursorJournal).Text | Should -Be 'why is the total wrong?'
        { Invoke-TestProgram (Join-Path $bare 'python') '-c', 'import click' } | Should -Throw '*No module named*'
        (Install-CursorBridge).Changes | Should -BeNullOrEmpty

        $venv = Join-Path $scratch.BridgeHome 'runtime/venv-1'
        [IO.Directory]::Delete([IO.Directory]::GetDirectories($venv, 'pydantic_core', 'AllDirectories')[0], $true)
        (Get-CursorBridge).Problems.Code | Should -Be 'ServerFailed'
        # The registration of the first folder has to follow.
        Push-Location -LiteralPath $scratch.Root
        try { (Install-CursorBridge).Python | Should -Match 'runtime.venv-2' } finally { Pop-Location }
        $venv | Should -Not -Exist
        Get-ServerState | Should -Be 'connected'
    }
}
