# Each scheduler has a file of its own with three functions: Get-, Register- and Unregister-Bridge<Scheduler>Job.
# Get- gives nothing, or the job's Definition as text and whether it IsEnabled.
# Register- schedules a Command every IntervalMinutes. With -Watch, the command runs for a minute longer than that and
# ends when a newer run starts, so runs may overlap, and a scheduler that notices its end starts the next at once.
$script:TaskName = 'ClaudeCursorChatPoller'
$script:TaskDescription = 'Copies new Cursor chat messages into the CursorChatsBridge archive.'

function Get-BridgeTimeLimit {
    # The minutes after which a run counts as hung and is ended. An import that is cut short goes on in the next run.
    [CmdletBinding()]
    [OutputType([int])]
    param([Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    if ($Watch) { $IntervalMinutes + 10 } else { 10 }
}

function Get-BridgeScheduler {
    # The schedulers that can be used here, best first.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    if (Test-BridgeWindows) { return 'TaskScheduler' }
    if (Get-Variable -Name IsMacOS -ValueOnly) { return 'Launchd' }
    # Containers and many WSL and SSH sessions have systemctl but no user manager.
    if ((Invoke-BridgeProgram (Resolve-BridgeProgram systemctl) '--user', 'show-environment').ExitCode -eq 0) { 'Systemd' }
    if (Get-Command -Name crontab -CommandType Application -ErrorAction Ignore) { 'Cron' }
}

function Get-BridgeJob {
    # The task's jobs as the schedulers hold them now.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([string[]] $Scheduler = @())
    foreach ($name in $Scheduler | Where-Object { $_ } | Select-Object -Unique) {
        $job = & "Get-Bridge${name}Job"
        if ($job) { $job + @{ Scheduler = $name; IsOurs = $job.Definition -match 'run_worker\.py' } }
    }
}

function Get-BridgeWantedTask {
    # The task for these choices, in the fields of the install record.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([string] $Scheduler, [Parameter(Mandatory)] [string] $Python, [Parameter(Mandatory)] [hashtable] $Choice)
    $subcommand = if ($Choice.NoWatch) { 'sync' } else { 'watch', '--seconds', "$(($Choice.IntervalMinutes + 1) * 60)" }
    @{
        Scheduler       = $Scheduler
        TaskCommand     = @(Get-BridgeWorkerCommand (Get-BridgeWindowlessPython $Python)) + $subcommand
        IntervalMinutes = $Choice.IntervalMinutes
        NoWatch         = [bool]$Choice.NoWatch
    }
}

function Format-BridgeJob {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Scheduler, [hashtable] $Task = @{})
    $details = @(
        @{ TaskScheduler = 'Task Scheduler'; Launchd = 'launchd'; Systemd = 'systemd'; Cron = 'cron' }[$Scheduler]
        if ($Task['IntervalMinutes']) { "$(if ('watch' -in $Task.TaskCommand) { 'watching, renewed ' })every $($Task.IntervalMinutes) min" }
    )
    "$script:TaskName ($($details -join ', '))"
}

function Stop-BridgeWatcher {
    # Asks a running watcher to end, by deleting its file, and waits for it. Its id may be stale, so it is never killed.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $file = Get-BridgeHomePath WATCHER_PID
    $id = "$(Get-Content -LiteralPath $file -ErrorAction Ignore)" -as [int]
    Remove-BridgePath $file
    $clock = [Diagnostics.Stopwatch]::StartNew()
    while ($id -and $clock.Elapsed.TotalSeconds -lt 20 -and (Get-Process -Id $id -ErrorAction Ignore | Where-Object { $_.Name -like 'python*' })) {
        Start-Sleep -Milliseconds 100
    }
}

function Get-BridgeJobStep {
    # The steps that schedule the wanted Task, and remove it from a scheduler that is no longer used.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Task, [Parameter(Mandatory)] [hashtable] $Record, [string[]] $Available = @())
    $isUnchanged = $Record.IntervalMinutes -eq $Task.IntervalMinutes -and "$($Record.TaskCommand)" -ceq "$($Task.TaskCommand)"
    # A watcher ends when its workers are replaced, and registering the task anew starts the next at once.
    if (-not $Task.NoWatch -and -not (Test-BridgeWorkerCopy)) { $isUnchanged = $false }
    $jobs = @(Get-BridgeJob $Task.Scheduler)
    if (-not ($isUnchanged -and $jobs -and $jobs[0].Definition -ceq $Record.TaskDefinition -and $jobs[0].IsEnabled)) {
        $action = if ($jobs) { 'Replace the scheduled task' } else { 'Create the scheduled task' }
        New-BridgeStep $action (Format-BridgeJob $Task.Scheduler $Task) -Data $Task -Apply {
            $wanted = $args[0]
            Stop-BridgeWatcher
            try { & "Register-Bridge$($wanted.Scheduler)Job" $wanted.TaskCommand $wanted.IntervalMinutes -Watch:(-not $wanted.NoWatch) }
            catch { throw (New-BridgeError TaskRefused "$_ To install without the task, pass -NoTask." -Target $script:TaskName) }
            # Kept in the record, so that the next install notices a job that was edited or taken by another home folder.
            $wanted.TaskDefinition = "$(Get-BridgeJob $wanted.Scheduler | ForEach-Object { $_.Definition })"
        }
    }
    if ($Record.Scheduler -ne $Task.Scheduler -and $Record.Scheduler -in $Available) { Get-BridgeJobRemovalStep $Record.Scheduler }
}

function Get-BridgeJobRemovalStep {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([string[]] $Scheduler = @())
    foreach ($job in Get-BridgeJob $Scheduler | Where-Object { $_.IsOurs }) {
        New-BridgeStep 'Remove the scheduled task' (Format-BridgeJob $job.Scheduler) -Data $job.Scheduler -Apply {
            & "Unregister-Bridge$($args[0])Job"
        }
    }
}

function Write-BridgeJobFile {
    # Writes a scheduler's files and has it load them. If it will not, the earlier files are put back and loaded.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $TextByPath, [Parameter(Mandatory)] [scriptblock] $Load)
    $earlier = @{}
    foreach ($path in $TextByPath.Keys) { if ([IO.File]::Exists($path)) { $earlier[$path] = [IO.File]::ReadAllText($path) } }
    try {
        foreach ($path in $TextByPath.Keys) {
            $null = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName($path))
            [IO.File]::WriteAllText($path, $TextByPath[$path] + "`n")
        }
        & $Load
    }
    catch {
        $failure = $_
        Remove-BridgePath @($TextByPath.Keys)
        foreach ($path in $earlier.Keys) { [IO.File]::WriteAllText($path, $earlier[$path]) }
        try { if ($earlier.Count) { & $Load } }
        catch { Write-Warning "The earlier task could not be loaded again: $_" }
        throw $failure
    }
}
