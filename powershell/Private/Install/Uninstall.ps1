function Get-BridgeUninstallStep {
    # The steps that remove everything but the data. The runtime goes last, since its Python is what edits Claude's files.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    # A user has one task. From a moved home folder that never made it, it belongs to another install.
    if ($Record.Scheduler) { Get-BridgeJobRemovalStep $Record.Scheduler }
    elseif (-not $env:CURSOR_BRIDGE_HOME) {
        try { Get-BridgeJobRemovalStep @(Get-BridgeScheduler) }
        catch { Write-Verbose "No task is on record, and the scheduler cannot be asked: $_" }
    }

    Get-BridgeUnregistrationStep $Record

    $runtime = @(Get-BridgeRuntimeEntry)
    if ($runtime) {
        New-BridgeStep 'Delete the runtime' (Get-BridgeRuntimePath) -Data $runtime -Apply {
            Stop-BridgeWatcher
            if (Test-BridgeWindows) { Stop-BridgeRuntimeProcess }
            Remove-BridgePath $args[0]
        }
    }
}

function Stop-BridgeRuntimeProcess {
    # Ends the processes of the private environment. Windows cannot delete a running program, such as Claude's server.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $private = Get-BridgeRuntimePath 'venv-'
    # A venv's python.exe is a launcher, and takes the real interpreter with it.
    foreach ($process in Get-Process -Name python, pythonw -ErrorAction Ignore) {
        if ("$($process.Path)".StartsWith($private, 'OrdinalIgnoreCase')) { Stop-BridgeProcess $process }
    }
}

function Get-BridgeUnregistrationStep {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Record)
    $hasPython = $true
    $wsl = @(Find-BridgeWslClaude @(Get-BridgeRecordedWsl $Record))
    try { $registrations = @(Get-BridgeRegistration $Record -Wsl $wsl) }
    catch { $hasPython, $registrations = $false, @(Get-BridgeRecordedRegistration $Record) }

    foreach ($registration in $registrations) {
        if ($registration.Error -and $registration.IsRecorded) {
            throw (New-BridgeError ClaudeConfigUnreadable $registration.Error InvalidData $registration.File)
        }
        if (-not $registration.IsOurs) { continue }
        if (-not $hasPython -and -not ($registration.IsCliReachable -and (Find-BridgeClaude))) {
            Write-Warning "Python does not run, so delete what names run_worker.py or $script:ServerName from $($registration.File) yourself."
            continue
        }
        # The CLI would leave an empty .mcp.json in the project.
        $removal = @{ Registration = $registration; Directly = $hasPython -and $registration.Scope -eq 'project' }
        New-BridgeStep "Remove $script:ServerName" $registration.Label -Data $removal -Apply {
            Set-BridgeRegistration $args[0].Registration '' -Directly:$args[0].Directly
        }
    }
}

function Confirm-BridgeDataRemoval {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSAvoidShouldContinueWithoutForce', '', Justification = 'The calling cmdlet has -Force.')]
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Asks through the calling cmdlet.')]
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    # With redirected input, the console would wait for ever, or take a script's next line for the answer.
    if (-not ($Host.Name -eq 'ConsoleHost' -and [Console]::IsInputRedirected)) {
        $question = "The archive in $(Get-BridgeHome) may be the only copy of chats that Cursor no longer has. Delete it, with the files in restored/ and undo-backups/?"
        $all = $none = $false
        # The third argument makes No the default.
        try { return $Cmdlet.ShouldContinue($question, 'Delete your archived chats', $true, [ref]$all, [ref]$none) }
        catch [Management.Automation.PSInvalidOperationException], [Management.Automation.Host.HostException] { Write-Verbose "$_" }
    }
    $Cmdlet.WriteWarning('Nobody could be asked, so the archive was kept. Uninstall-CursorBridge -Force deletes it.')
    $false
}
