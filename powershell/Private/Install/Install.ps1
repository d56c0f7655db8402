function Invoke-BridgeInstall {
    # Checks the prerequisites and runs the steps. Gives the summary, or nothing if no step was allowed to run.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record, [Parameter(Mandatory)] [hashtable] $Choice, [string] $Python, [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    $interpreter = Select-BridgeInterpreter $Python $Record
    $schedulers = @(if (-not $Choice.NoTask) { Get-BridgeScheduler })
    $scheduler = $schedulers | Select-Object -First 1
    try { $wsl = @($Choice.Wsl | ForEach-Object { Get-BridgeWslClaude $_ $interpreter['Path'] }) }
    catch { throw (New-BridgeError WslFailed "$_`nRun this in PowerShell on Windows, where 'wsl --list' gives the names. Install-CursorBridge -Wsl '' disconnects WSL." NotInstalled) }
    $missing = @(Get-BridgeMissingPrerequisite $interpreter $scheduler -NeedTask:(-not $Choice.NoTask) -NeedClaude:(-not $Choice.NoClaude) -Wsl $wsl)
    if ($missing) {
        throw (New-BridgeError PrerequisiteMissing -Category NotInstalled -Message ("Nothing was installed.`n- " + ($missing -join "`n- ")))
    }
    if ($Choice.Wanted['Scope project']) {
        $Cmdlet.WriteWarning('The project scope writes .mcp.json, which gets committed, with paths that exist only on this computer.')
    }

    $task = Get-BridgeWantedTask $scheduler $interpreter.Path $Choice
    $jobSteps = @(if (-not $Choice.NoTask) { Get-BridgeJobStep $task $Record $schedulers })
    $deployment = @{ Python = $interpreter.Path; Wsl = $wsl; IsUpgrade = (Compare-BridgeWorkerVersion) -lt 0; IsSwapped = $false; HasOpenedArchive = $false }
    $firstRun = New-BridgeStep 'Sync, and check that the server answers' (Get-BridgeHome) -Data $deployment -Apply { Invoke-BridgeFirstRun $args[0] }
    $started = [Collections.Generic.List[psobject]]::new()
    $succeeded = $false
    try {
        foreach ($step in @(Get-BridgeRuntimeStep $interpreter $deployment)) { Invoke-BridgeStep $step $started $Cmdlet }
        # Claude's files are read in Python, so this part of the plan waits for the runtime.
        $claudeSteps = @(Get-BridgeRegistrationStep $Choice $Record $interpreter.Path ($wsl + @(Find-BridgeWslClaude $Choice.RemovedWsl)))
        # The task comes last: nothing after it can fail, and it never competes with the first import.
        foreach ($step in $claudeSteps + $firstRun + $jobSteps) { Invoke-BridgeStep $step $started $Cmdlet }
        $succeeded = $true
    }
    finally {
        if (-not $succeeded -and $started.Count) {
            Undo-BridgeStep $started
            $kept = if ($deployment.IsUpgrade -and $deployment.HasOpenedArchive) { ' The new workers stay, since the archive may now be in their format.' }
            $Cmdlet.WriteWarning("The install did not finish, so its steps were taken back.$kept")
        }
    }
    if (-not $started.Count -or (Get-BridgeRuntimePython) -cne $interpreter.Path) { return }

    if ($task.ContainsKey('TaskDefinition')) { foreach ($field in $task.Keys) { $Record[$field] = $task[$field] } }
    $Record.HasNamedScope = $Choice.HasNamedScope
    $registrations = @(Get-BridgeRegistration $Record -Python $interpreter.Path -Wsl $wsl)
    Complete-BridgeInstall $Record $interpreter $registrations
    ConvertTo-BridgeInstallation $Record $interpreter.Path $registrations -Status $firstRun.Result -Changes @($started | Where-Object { $_ -ne $firstRun })
}

function Invoke-BridgeFirstRun {
    # Syncs, checks that the server answers, and gives the archive's status.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Deployment)
    $python = $Deployment.Python
    # An upgrade can be taken back only until the archive is migrated, so a server that cannot start is found first.
    if ($Deployment.IsUpgrade) { Assert-BridgeServer $python }
    $Deployment.HasOpenedArchive = $true
    # The task and Claude Desktop get none of this shell's variables, which may be what locates Cursor.
    $null = Invoke-BridgeOperation configure @{ remember_locations = $true } -Python $python -ErrorAction Stop
    $null = Invoke-BridgeOperation sync -Python $python -ErrorAction Stop
    Assert-BridgeServer $python -CallTool
    foreach ($claude in $Deployment.Wsl) { Assert-BridgeWslServer $claude }
    Invoke-BridgeOperation status -Python $python -ErrorAction Stop
}

function Complete-BridgeInstall {
    # Writes the record, and deletes what the previous install no longer needs.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [hashtable] $Record, [Parameter(Mandatory)] [hashtable] $Interpreter, [psobject[]] $Registration = @())
    # A file that cannot be read today may still hold our entry.
    $ours = @($Registration | Where-Object { $_.IsOurs -or ($_.Error -and $_.IsRecorded) })
    $Record.Registrations = @($ours | ConvertTo-BridgeRecordedPlace)
    $Record.Version = "$($ExecutionContext.SessionState.Module.Version)"
    $Record.BasePython = "$($Interpreter.Base)"
    Write-BridgeInstallRecord $Record

    # What -NoTask or -NoClaude left alone may still run on an earlier environment.
    $inUse = @($Interpreter.Path) + $Record.TaskCommand + @($ours | ForEach-Object { $_.Command })
    Clear-BridgeOldRuntime -InUse $inUse
}

function ConvertTo-BridgeInstallation {
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [hashtable] $Record,
        [Parameter(Mandatory)] [string] $Python,
        [psobject[]] $Registration = @(),
        [psobject] $Status,
        [psobject[]] $Changes = @()
    )
    $ours = @($Registration | Where-Object { $_.IsOurs })
    $scopes = @($ours | ForEach-Object { $_.Scope })
    $next = @(
        if ($scopes -match 'user|local|project') { 'Start a new Claude Code session and ask "What did I do in Cursor today?"' }
        if ('project' -in $scopes) { "Approve $script:ServerName when Claude Code asks." }
        if ('local' -in $scopes -and 'user' -notin $scopes) { 'For all projects and their subfolders: Install-CursorBridge -Scope user' }
        if ($scopes -match 'user|local|project' -and 'notes' -notin $scopes) { 'To have Claude told what Cursor is doing: Install-CursorBridge -LiveNotes' }
        if ('desktop' -in $scopes) { 'Quit Claude Desktop, from the tray or the menu bar too, and start it again.' }
        if (-not $scopes -and -not (Find-BridgePlugin)) { 'To connect Claude Code: Install-CursorBridge -Scope user' }
        if (-not $Record.Scheduler) { 'To archive in the background: Install-CursorBridge -NoTask:$false' }
        'Try Get-CursorJournal -Since today. Get-CursorBridge checks the install.'
    )
    $installation = [pscustomobject]@{
        PSTypeName    = 'CursorChatsBridge.Installation'
        Version       = $Record.Version
        HomeFolder    = Get-BridgeHome
        Python        = $Python
        Task          = $(if ($Record.Scheduler) { Format-BridgeJob $Record.Scheduler $Record })
        Registrations = @($ours | ForEach-Object { $_.Label } | Select-Object -Unique)
        ServerChecked = [bool]$Status
        ChatCount     = $(if ($Status) { $Status.ChatCount })
        MessageCount  = $(if ($Status) { $Status.MessageCount })
        Changes       = @($Changes | ForEach-Object { "$($_.Action): $($_.Target)" })
        NextSteps     = $next
    }
    $installation.PSTypeNames.Insert(1, 'CursorChatsBridge.Item')
    $installation
}
