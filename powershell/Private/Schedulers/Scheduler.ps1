# Each scheduler has a file of its own with three functions: Get-, Register- and Unregister-Bridge<Scheduler>Job.
# Get- gives nothing, or the job's Definition as text and whether it IsEnabled.
$script:TaskName = 'ClaudeCursorChatPoller'
$script:TaskDescription = 'Copies new Cursor chat messages into the CursorChatsBridge archive.'
# A poll that hangs would otherwise hold up all later ones. An import that is cut short goes on at the next poll.
$script:TaskTimeLimitMinutes = 10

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
    # The poller's jobs as the schedulers hold them now.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([string[]] $Scheduler = @())
    foreach ($name in $Scheduler | Where-Object { $_ } | Select-Object -Unique) {
        $job = & "Get-Bridge${name}Job"
        if ($job) { $job + @{ Scheduler = $name; IsOurs = $job.Definition -match 'run_worker\.py' } }
    }
}

function Format-BridgeJob {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Scheduler, [int] $IntervalMinutes)
    $label = @{ TaskScheduler = 'Task Scheduler'; Launchd = 'launchd'; Systemd = 'systemd'; Cron = 'cron' }[$Scheduler]
    "$script:TaskName ($label$(if ($IntervalMinutes) { ", every $IntervalMinutes min" }))"
}

function Get-BridgeJobStep {
    # Task has the record's fields Scheduler, TaskCommand and IntervalMinutes.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Task, [Parameter(Mandatory)] [hashtable] $Record, [string[]] $Available = @())
    $isUnchanged = $Record.IntervalMinutes -eq $Task.IntervalMinutes -and "$($Record.TaskCommand)" -ceq "$($Task.TaskCommand)"
    $jobs = @(Get-BridgeJob $Task.Scheduler)
    if (-not ($isUnchanged -and $jobs -and $jobs[0].Definition -ceq $Record.TaskDefinition -and $jobs[0].IsEnabled)) {
        $action = if ($jobs) { 'Replace the scheduled task' } else { 'Create the scheduled task' }
        New-BridgeStep $action (Format-BridgeJob $Task.Scheduler $Task.IntervalMinutes) -Data $Task -Apply {
            $wanted = $args[0]
            try { & "Register-Bridge$($wanted.Scheduler)Job" -Command $wanted.TaskCommand -IntervalMinutes $wanted.IntervalMinutes }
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
