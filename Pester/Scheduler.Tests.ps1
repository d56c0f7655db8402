BeforeDiscovery {
    $onWindows = [Environment]::OSVersion.Platform -eq 'Win32NT'
    $onLinux = -not $onWindows -and $IsLinux
    $schedulers = @(
        if ($onWindows) { @{ Name = 'TaskScheduler'; Program = 'schtasks' } } else { @{ Name = 'Launchd'; Program = 'launchctl' } }
        if ($onLinux) { @{ Name = 'Systemd'; Program = 'systemctl' }, @{ Name = 'Cron'; Program = 'crontab' } }
    )
}

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $module = Import-Module $Manifest -Force -PassThru
    $awkward = 'two words', "it's", 'say "hi"', '100%', '%h %%', '$HOME ${x}', 'a\%b', 'c:\\dir\', '<&>', '# ;', $AwkwardName

    function Register-TestJob([string] $Name, [string[]] $Command, [int] $Minutes = 5, [switch] $Watch) {
        & $module { & "Register-Bridge$($args[0])Job" -Command $args[1] -IntervalMinutes $args[2] -Watch:$args[3] } $Name $Command $Minutes $Watch
    }
    function Get-TestJob([string] $Name) { & $module { Get-BridgeJob $args[0] } $Name }
    function Unregister-TestJob([string] $Name) { & $module { & "Unregister-Bridge$($args[0])Job" } $Name }
}

Describe 'A job in <Name>' -ForEach $schedulers {
    BeforeEach { $scratch = Enter-InstallScratch $Program -NoClaude }
    AfterEach { Exit-Scratch $scratch }

    It 'is started with its arguments intact' {
        $received = Join-Path $scratch.Home 'received.txt'
        $echo = 'import sys; open(sys.argv[1], "w", encoding="utf-8").write(chr(10).join(sys.argv[2:]))'
        Register-TestJob $Name (@($TestPython, '-X', 'utf8', '-c', $echo, $received) + $awkward)
        Invoke-ScheduledJob $scratch
        [IO.File]::ReadAllLines($received) | Should -BeExactly $awkward
    }

    It 'is replaced in place, and leaves nothing when removed' {
        Register-TestJob $Name 'first'
        Register-TestJob $Name 'second'
        $job = Get-TestJob $Name
        $job.IsEnabled | Should -BeTrue
        $job.Definition | Should -Match 'second'
        Unregister-TestJob $Name
        Get-TestJob $Name | Should -BeNullOrEmpty
        Get-TestFile $scratch.Home | Should -BeNullOrEmpty
    }

    It 'stays as it was when the scheduler refuses its replacement' {
        Register-TestJob $Name 'first'
        Set-TestFile (Join-Path $scratch.SchedulerState 'refuse')
        { Register-TestJob $Name 'second' 3>$null } | Should -Throw '*Access is denied*'
        (Get-TestJob $Name).Definition | Should -Match 'first'
    }
}

Describe 'The watcher' {
    BeforeAll {
        $task = & $module { Get-BridgeWantedTask Cron python @{ NoWatch = $false; IntervalMinutes = 5 } }
        $seconds = [int]$task.TaskCommand[-1]
    }

    It 'is overlapped by its next run in Task Scheduler, and starts at logon and on unlocking' {
        $xml = ([xml](& $module { ConvertTo-BridgeTaskXml $args[0] 5 -UserId 'S-1-5-21-1' -Watch } $task.TaskCommand)).Task
        $xml.Settings.MultipleInstancesPolicy | Should -Be 'Parallel'
        [Xml.XmlConvert]::ToTimeSpan($xml.Triggers.TimeTrigger.Repetition.Interval).TotalSeconds | Should -BeLessThan $seconds
        [Xml.XmlConvert]::ToTimeSpan($xml.Settings.ExecutionTimeLimit).TotalSeconds | Should -BeGreaterThan $seconds
        $xml.Triggers.LogonTrigger.UserId, $xml.Triggers.SessionStateChangeTrigger.UserId | Should -Be 'S-1-5-21-1', 'S-1-5-21-1'
    }

    It 'is overlapped by its next run in cron' {
        $minutes, $limit = (& $module { ConvertTo-BridgeCronLine $args[0] 5 -Watch } $task.TaskCommand).Split(' ')[0, 6]
        60 * [int]$minutes.Substring(2) | Should -BeLessThan $seconds
        [int]$limit | Should -BeGreaterThan $seconds
    }

    It 'is started again at once by launchd, and within 5 seconds by systemd' {
        $keys = ([xml](& $module { ConvertTo-BridgePlist $args[0] 5 -Watch } $task.TaskCommand)).plist.dict.key
        $keys -match 'KeepAlive|StartInterval' | Should -Be 'KeepAlive'
        & $module { ConvertTo-BridgeSystemdTimer 5 -Watch } | Should -Match 'OnUnitInactiveSec=4s\nAccuracySec=1s'
    }
}

Describe 'launchd' -Skip:$onWindows {
    It 'loads an agent that was disabled and is still being unloaded' {
        $scratch = Enter-InstallScratch launchctl -NoClaude
        try {
            'disabled', 'unloading' | ForEach-Object { Set-TestFile (Join-Path $scratch.SchedulerState $_) }
            Register-TestJob Launchd 'poll'
            (Get-TestJob Launchd).IsEnabled | Should -BeTrue
        }
        finally { Exit-Scratch $scratch }
    }
}

Describe 'The task XML' {
    BeforeAll {
        $command = @("C:\$AwkwardName\pythonw.exe") + $awkward
        $task = ([xml](& $module { ConvertTo-BridgeTaskXml $args[0] 7 -UserId 'S-1-5-21-1' } $command)).Task
    }

    It 'repeats for ever, on battery too, one at a time, with a time limit and no elevation' {
        $task.Triggers.TimeTrigger.Repetition.InnerText | Should -Be 'PT7M'
        $task.Settings.DisallowStartIfOnBatteries, $task.Settings.StopIfGoingOnBatteries | Should -Be 'false', 'false'
        $task.Settings.MultipleInstancesPolicy | Should -Be 'IgnoreNew'
        $task.Settings.ExecutionTimeLimit | Should -Be 'PT10M'
        $task.Principals.Principal.RunLevel | Should -Be 'LeastPrivilege'
    }

    It 'holds a command line that gives the arguments back' {
        $task.Actions.Exec.Command | Should -BeExactly "`"$($command[0])`""
        # .NET splits a command line by the rules of Windows on every platform.
        $start = [Diagnostics.ProcessStartInfo]::new($TestPython, '-c "import sys, json; print(json.dumps(sys.argv[1:]))" ' + $task.Actions.Exec.Arguments)
        $start.UseShellExecute, $start.RedirectStandardOutput = $false, $true
        $received = ConvertFrom-Json ([Diagnostics.Process]::Start($start).StandardOutput.ReadToEnd())
        $received | Should -BeExactly $awkward
    }
}

Describe 'The systemd units' -Skip:(-not $onLinux) {
    It 'pass systemd-analyze verify, with an awkward program path too (watching: <_>)' -ForEach $true, $false {
        $analyze = @(Get-Command systemd-analyze -CommandType Application -ErrorAction Stop)[0].Path
        $scratch = Enter-InstallScratch systemctl -NoClaude
        try {
            Register-TestJob Systemd (@("/opt/$AwkwardName/python") + $awkward) 90 -Watch:$_
            $units = Get-ChildItem -LiteralPath (Join-Path $env:XDG_CONFIG_HOME 'systemd/user') | Copy-Item -Destination $scratch.Root -PassThru
            $result = Invoke-BridgeProgram $analyze (@('verify', '--man=no') + $units.FullName)
            $result.ExitCode | Should -Be 0
            $result.Error | Should -Not -Match 'ClaudeCursorChatPoller'
        }
        finally { Exit-Scratch $scratch }
    }
}

Describe 'The crontab' -Skip:(-not $onLinux) {
    BeforeEach { $scratch = Enter-InstallScratch crontab -NoClaude }
    AfterEach { Exit-Scratch $scratch }

    It 'is used where there is no systemd user session' {
        & $module { Get-BridgeScheduler } | Should -Be 'Cron'
    }

    It 'does not make the first run of a watcher wait for the interval' {
        $env:PATH += ':/usr/bin:/bin'
        $started = Join-Path $scratch.Home 'started'
        Register-TestJob Cron 'touch', $started -Watch
        foreach ($attempt in 1..300) { if (-not [IO.File]::Exists($started)) { Start-Sleep -Milliseconds 100 } }
        $started | Should -Exist
    }

    It 'keeps every other line' {
        $theirs = "MAILTO=`"`"`n`n# $AwkwardName`n0 3 * * * backup`n"
        Set-TestFile $scratch.Job $theirs
        Register-TestJob Cron 'first'
        Register-TestJob Cron 'second'
        Unregister-TestJob Cron
        [IO.File]::ReadAllText($scratch.Job) | Should -BeExactly $theirs
    }

    It 'is left alone when it cannot be read faithfully' {
        [IO.File]::WriteAllBytes($scratch.Job, [byte[]](35, 233, 10))
        { Register-TestJob Cron 'first' } | Should -Throw '*left as it is*'
        [IO.File]::ReadAllBytes($scratch.Job) | Should -Be 35, 233, 10
    }

    It 'runs every <Minutes> minutes as <When>' -ForEach @(
        @{ Minutes = 5; When = '*/5 * * * *' }, @{ Minutes = 150; When = '0 */2 * * *' }, @{ Minutes = 1440; When = '0 12 * * *' }
    ) {
        Register-TestJob Cron 'poll' $Minutes
        [IO.File]::ReadAllText($scratch.Job).Split(' ')[0..4] -join ' ' | Should -Be $When
    }
}
