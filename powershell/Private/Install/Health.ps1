# Each Get-Bridge*Health function looks at one part of the install, returns what it saw, and adds to the list of problems.

function Add-BridgeProblem {
    [CmdletBinding()]
    [OutputType([void])]
    param([Collections.Generic.List[psobject]] $Problems, [Parameter(Mandatory)] [string] $Code, [Parameter(Mandatory)] [string] $Text)
    $note = [pscustomobject]@{ PSTypeName = 'CursorChatsBridge.Note'; Code = $Code; Text = ConvertTo-BridgePrintable $Text }
    $note.PSTypeNames.Insert(1, 'CursorChatsBridge.Item')
    $Problems.Add($note)
}

function Get-BridgeRuntimeHealth {
    # Gives the installed interpreter.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [hashtable] $Record, [Collections.Generic.List[psobject]] $Problems)
    if (-not $Record.Version) {
        if (Find-BridgePlugin) {
            return Add-BridgeProblem $Problems PluginOnly ('Claude Code has the plugin, which archives only while a session is in use. ' +
                'To archive in the background too, run Install-CursorBridge -NoClaude.')
        }
        return Add-BridgeProblem $Problems NotInstalled 'Claude is not connected, and nothing is archived in the background. Run Install-CursorBridge.'
    }
    $python = Get-BridgeRuntimePython
    # An environment outlives the Python that it was made from, so its presence proves nothing.
    if (-not $python -or -not (Get-BridgePythonInfo $python)) {
        return Add-BridgeProblem $Problems PythonMissing 'The Python that the bridge was installed on is gone or no longer starts. Run Install-CursorBridge.'
    }
    if ((Compare-BridgeWorkerVersion) -gt 0) {
        Add-BridgeProblem $Problems ModuleOutdated "The deployed workers ($($Record.Version)) are newer than this module. Update the module."
    }
    elseif (-not (Test-BridgeWorkerCopy)) {
        Add-BridgeProblem $Problems RuntimeOutdated "The deployed workers ($($Record.Version)) are not this module's. Run Install-CursorBridge."
    }
    try { Assert-BridgeServer $python }
    catch { Add-BridgeProblem $Problems ServerFailed "$("$_".TrimEnd('. ')). Run Install-CursorBridge." }
    $python
}

function Get-BridgeArchiveHealth {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([psobject] $Snapshot, [Collections.Generic.List[psobject]] $Problems)
    $bytes, $archive = 0L, (Get-BridgeHomePath ARCHIVE)
    foreach ($file in [IO.FileInfo[]]($archive, "$archive-wal")) { if ($file.Exists) { $bytes += $file.Length } }
    try {
        $status = Invoke-BridgeOperation status -ErrorAction Stop -WarningAction SilentlyContinue
        foreach ($note in $status.Problems) { $Problems.Add($note) }
        return @{ Bytes = $bytes; ChatCount = $status.ChatCount; MessageCount = $status.MessageCount; Locations = @($status.Locations) }
    }
    catch {
        $cause = $_.Exception.Data['Cause']
        $reason = if ($cause) { "$cause Run Install-CursorBridge." } else { "$_" }
        if (-not ($Problems | Where-Object { $_.Code -eq 'PythonMissing' })) { Add-BridgeProblem $Problems QueriesFail $reason }
    }

    $locations = @(if ($Snapshot -and $Snapshot.PSObject.Properties['locations']) {
            foreach ($note in $Snapshot.problems) { Add-BridgeProblem $Problems $note.code $note.text }
            foreach ($seen in $Snapshot.locations) {
                $location = [pscustomobject]@{ Kind = $seen.kind; Path = ConvertTo-BridgePrintable $seen.path; Exists = $seen.exists; ChatCount = $seen.chat_count }
                'CursorChatsBridge.Item', 'CursorChatsBridge.Location' | ForEach-Object { $location.PSTypeNames.Insert(0, $_) }
                $location
            }
        })
    @{ Bytes = $bytes; ChatCount = $null; MessageCount = $null; Locations = $locations }
}

function Get-BridgeTaskHealth {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [hashtable] $Record, [psobject] $Snapshot, [Collections.Generic.List[psobject]] $Problems)
    $lastPoll = if ($Snapshot -and $Snapshot.PSObject.Properties['last_poll']) { $Snapshot.last_poll -as [datetime] }
    $lastError = Get-Content -LiteralPath (Get-BridgeHomePath LOG) -Tail 1 -Encoding UTF8 -ErrorAction Ignore
    $health = @{ Task = $null; LastPoll = $lastPoll; LastError = $(if ($lastError) { ConvertTo-BridgePrintable $lastError }) }
    try { $job = Get-BridgeJob $(if ($Record.Scheduler) { $Record.Scheduler } else { Get-BridgeScheduler }) | Select-Object -First 1 }
    catch {
        Add-BridgeProblem $Problems SchedulerUnreadable "$_"
        return $health
    }
    if (-not $job) {
        if ($Record.Scheduler) { Add-BridgeProblem $Problems TaskMissing "The task $script:TaskName is gone. Run Install-CursorBridge." }
        return $health
    }
    $health.Task = Format-BridgeJob $job.Scheduler $Record
    $since = @([IO.File]::GetLastWriteTime((Get-BridgeRuntimePath 'install.json')), $lastPoll | Sort-Object)[-1]
    if (-not $job.IsOurs) {
        Add-BridgeProblem $Problems TaskOutdated "The task $script:TaskName still runs the earlier scripts. Run Install-CursorBridge$(if ($Record.Version) { ' -NoTask:$false' }) to take it over."
    }
    elseif (-not $job.IsEnabled) { Add-BridgeProblem $Problems TaskDisabled "The task $script:TaskName is turned off. Run Install-CursorBridge." }
    elseif ($Record.Scheduler -and ([datetime]::UtcNow - $since.ToUniversalTime()).TotalMinutes -gt 3 * $Record.IntervalMinutes) {
        Add-BridgeProblem $Problems PollOverdue ("No poll has succeeded since $($since.ToString('yyyy-MM-dd HH:mm', [cultureinfo]::InvariantCulture)). " +
            "Unless the computer has just woken, run Sync-CursorJournal to see why. If that works, run Install-CursorBridge.")
    }
    $health
}

function Get-BridgeRegistrationHealth {
    # Gives a line for the plugin, and for each of our registrations.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [hashtable] $Record, [Collections.Generic.List[psobject]] $Problems)
    Find-BridgePlugin | ForEach-Object { "Claude Code plugin ($_)" }
    $python = Read-BridgePythonChoice
    $wsl = @(Get-BridgeRecordedWsl $Record | ForEach-Object { Get-BridgeWslHealth $_ $python $Problems })
    try { $registrations = @(Get-BridgeRegistration $Record -WorkerPython $python -Wsl $wsl) }
    catch { return Get-BridgeRecordedRegistration $Record | ForEach-Object { "$($_.Label), not checked" } }

    foreach ($registration in $registrations) {
        $name = $registration.Label
        $options = @(
            if ($registration.Distribution) { "-Wsl $($registration.Distribution)" }
            if ($registration.IsSetting -or -not $registration.Distribution) { "-$($registration.Option)" }
        )
        $fix = "Run Install-CursorBridge $options$(if ($registration.Folder) { ' in that folder' })."
        if ($registration.IsOurs) {
            $name
            Add-BridgeEntryProblem $Problems $registration $fix
        }
        elseif ($registration.Entry -and -not $registration.FollowsServer) { Add-BridgeProblem $Problems RegistrationOutdated "$name runs another program as $script:ServerName. $fix" }
        elseif (-not $registration.IsRecorded) { continue }
        elseif ($registration.Error) { Add-BridgeProblem $Problems ClaudeConfigUnreadable $registration.Error }
        else { Add-BridgeProblem $Problems RegistrationMissing "$name lacks $script:ServerName. $fix" }
    }
    $notes = @($registrations | Where-Object { $_.Scope -eq 'notes' -and $_.IsOurs -and $_.AppliesHere -and -not $_.Distribution })
    if ($notes -and -not ($notes | Where-Object { $_.IsReadHere })) {
        Add-BridgeProblem $Problems NotesNotRead ("A session that starts in this folder gets no live notes, because Claude Code on Windows reads $($notes[0].File) " +
            "only in the project's top folder. Run Install-CursorBridge -Scope user -LiveNotes.")
    }
}

function Get-BridgeWslHealth {
    # Gives Claude Code in a distribution, if that can be reached.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [string] $Distribution, [string] $Python, [Collections.Generic.List[psobject]] $Problems)
    try { $claude = Get-BridgeWslClaude $Distribution $Python }
    catch { return Add-BridgeProblem $Problems WslUnreachable "$_ If it is gone, run Install-CursorBridge -Wsl ''." }
    try { if (-not ($Problems | Where-Object { $_.Code -in 'PythonMissing', 'ServerFailed' })) { Assert-BridgeWslServer $claude } }
    catch { Add-BridgeProblem $Problems WslServerFailed "$_" }
    $claude
}

function Add-BridgeEntryProblem {
    # Adds what keeps an entry of ours from working.
    [CmdletBinding()]
    [OutputType([void])]
    param([Collections.Generic.List[psobject]] $Problems, [Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [string] $Fix)
    $name = $Registration.Label
    if ($Registration.Command -and -not $Registration.Distribution -and -not [IO.File]::Exists($Registration.Command[0])) {
        Add-BridgeProblem $Problems RegistrationBroken "$name names a Python that is gone. $Fix"
    }
    elseif ($Registration.WantedEntry -and -not $Registration.IsCurrent -and ($Registration.IsSetting -or $Registration.Distribution)) {
        Add-BridgeProblem $Problems $(if ($Registration.IsSetting) { 'HookOutdated' } else { 'RegistrationOutdated' }) "$name is out of date. $Fix"
    }
    if (-not $Registration.DisabledIn) { return }
    if ($Registration.Scope -in $script:ServerScopes) {
        Add-BridgeProblem $Problems ServerDisabled "$name is turned off in $($Registration.DisabledIn). In Claude Code, run /mcp and enable $script:ServerName."
    }
    else { Add-BridgeProblem $Problems HooksDisabled "$name cannot run, because $($Registration.DisabledIn) sets disableAllHooks. Remove that setting." }
}
