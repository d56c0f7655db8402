BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    Import-Module $Manifest -Force
}

Describe 'Get-CursorBridge' {
    BeforeEach {
        $scratch = Enter-InstallScratch
        Add-TestChat
    }
    AfterEach { Exit-Scratch $scratch }

    It 'says how to install, and creates nothing' {
        $status = Get-CursorBridge
        $status.IsHealthy | Should -BeFalse
        $status.Problems[0].Text | Should -Match 'Install-CursorBridge'
        $status | Out-String -Width 400 | Should -Match '\[not read yet\] .*state\.vscdb'
        $scratch.BridgeHome | Should -Not -Exist
    }

    It 'shows a working install' {
        Install-CursorBridge -Quiet
        Invoke-ScheduledJob $scratch
        $status = Get-CursorBridge
        $status.Problems | Should -BeNullOrEmpty
        $status.ArchiveBytes | Should -BeGreaterThan 0
        $shown = $status | Out-String -Width 400
        'working', 'every 5 min', '\d min ago', 'shop \(local\)', '\[chats 1\] .*state\.vscdb' | ForEach-Object { $shown | Should -Match $_ }
    }

    It 'names each broken part, and the fix that it names repairs them' {
        Install-CursorBridge -Quiet
        Invoke-Claude 'mcp', 'remove', 'cursor-chats'
        [IO.File]::Delete($scratch.Job)
        [IO.File]::Delete((Join-Path $scratch.BridgeHome 'runtime/python/run_worker.py'))
        $problems = (Get-CursorBridge).Problems
        $problems.Code -join ' ' | Should -Match '^RuntimeOutdated ServerFailed Task(Missing|Disabled) RegistrationMissing$'
        $problems.Text -notmatch 'Run Install-CursorBridge' | Should -BeNullOrEmpty

        Install-CursorBridge -Quiet
        (Get-CursorBridge).IsHealthy | Should -BeTrue
    }

    It 'notices that polls have stopped, and shows the last error' {
        Install-CursorBridge -Quiet -NoClaude
        [IO.File]::SetLastWriteTime((Join-Path $scratch.BridgeHome 'runtime/install.json'), [datetime]::Now.AddDays(-1))
        Set-TestFile (Join-Path $scratch.BridgeHome 'poller.log') "2026-06-01T10:00:00+00:00 Old: first`n2026-06-01T10:05:00+00:00 DiskFull: second`n"
        $status = Get-CursorBridge
        $status.Problems.Code | Should -Be 'PollOverdue'
        $status.LastError | Should -Match 'DiskFull: second$'
    }

    It 'answers from the last sync when Python <Fate>' -ForEach @{ Fate = 'is gone' }, @{ Fate = 'no longer starts' } {
        Install-CursorBridge -Quiet
        Invoke-ScheduledJob $scratch
        $env:CURSOR_BRIDGE_PYTHON = $null
        $python = Join-Path $scratch.Root 'broken/python.exe'
        if ($Fate -ne 'is gone') { Set-TestFile $python }
        Set-TestFile (Join-Path $scratch.BridgeHome 'runtime/python.txt') $python
        $status = Get-CursorBridge -ErrorAction Stop
        $status.Problems.Code | Should -Be 'PythonMissing'
        $status.LastPoll | Should -BeOfType [datetime]
        $status.Registrations | Should -Match 'not checked'
        ($status.Locations | Where-Object Exists | Measure-Object ChatCount -Sum).Sum | Should -Be 1
    }
}
