function Invoke-BridgeWorker {
    # Answers a request with the named Python, else CURSOR_BRIDGE_PYTHON, else the install's, else one from PATH.
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [string] $Operation,
        [hashtable] $Request = @{},
        [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet,
        [string] $Python
    )
    Import-BridgePreference $Cmdlet
    $folder = $Cmdlet.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    $run = @{ Request = ConvertTo-Json @{ operation = $Operation; arguments = $Request; folder = $folder } -Depth 20 -Compress }
    # The install's Python is tried without a check, which would cost every cmdlet a second process.
    $installed = if (-not $Python -and -not $env:CURSOR_BRIDGE_PYTHON) { Read-BridgePythonChoice }
    if ($installed) {
        Invoke-BridgeWorkerProcess $installed $run $Cmdlet
        if (-not $run.Failure) { return }
        if ($run.HasReplied -or (Test-BridgeQueryPython $installed)) { return $Cmdlet.WriteError($run.Failure) }
        $Cmdlet.WriteWarning((ConvertTo-BridgePrintable (
                    "The install needs repair: its Python ($installed) no longer works, so polling and Claude's tools have stopped. Run Install-CursorBridge.")))
    }
    if (-not $Python) {
        try { $Python = Find-BridgePython }
        catch { return $Cmdlet.WriteError([Management.Automation.ErrorRecord]::new($_.Exception, $_.FullyQualifiedErrorId, 'NotInstalled', $null)) }
    }
    Invoke-BridgeWorkerProcess $Python $run $Cmdlet
    if ($run.Failure) { $Cmdlet.WriteError($run.Failure) }
}

function Invoke-BridgeWorkerProcess {
    # One worker process: a JSON request on its input, JSON lines back. docs/internals/architecture.md has the protocol.
    # Run holds the Request, and is given the Failure, if any, and whether the worker HasReplied.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Python, [Parameter(Mandatory)] [hashtable] $Run, [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    $Run.Failure, $Run.HasReplied = $null, $false
    $launcher = [IO.Path]::Combine($script:ModuleRoot, 'python', 'run_worker.py')
    try { $process = Start-BridgeProcess $Python '-X', 'utf8', $launcher, '--home', (Get-BridgeHome), 'pipe' }
    catch {
        $fix = if ($env:CURSOR_BRIDGE_PYTHON) { 'Correct CURSOR_BRIDGE_PYTHON, or run' } else { 'Run' }
        $Run.Failure = New-BridgeError PythonNotFound "Python could not be started from '$Python'. $fix Install-CursorBridge." NotInstalled $Python
        return
    }
    try {
        $complaint = $process.StandardError.ReadToEndAsync()
        Send-BridgeInput $process $Run.Request
        # The process's own reader takes 4 KB at a time, and a line can hold a hundred times that.
        $reader = [IO.StreamReader]::new($process.StandardOutput.BaseStream, [Text.Encoding]::UTF8, $false, 64KB)
        $next = $reader.ReadLineAsync()
        while ($true) {
            $null = Wait-BridgeTask $next
            $line = $next.Result
            if ($null -eq $line) { break }
            # Reading ahead keeps the worker busy while this line goes down the pipeline.
            $next = $reader.ReadLineAsync()
            # A sitecustomize.py or a wrapper script may print before the worker starts.
            if (-not $line.StartsWith('{"event"', [StringComparison]::Ordinal)) { continue }
            $Run.HasReplied = $true
            $reply = ConvertFrom-BridgeLine $line
            if ($reply.event -eq 'end') { return }
            Write-BridgeReply $reply $Cmdlet
        }
        $null = Wait-BridgeTask $complaint
        $Run.Failure = ConvertTo-BridgeWorkerError $complaint.Result $Python
    }
    finally { Stop-BridgeProcess $process }
}

function ConvertTo-BridgeWorkerError {
    # The error for a worker that ended early, from what it printed. Data.Cause is the message without the advice.
    [CmdletBinding()]
    [OutputType([Management.Automation.ErrorRecord])]
    param([string] $Complaint, [Parameter(Mandatory)] [string] $Python)
    if ($Complaint -match "No module named 'click'") { return New-BridgeClickError $Python }
    $lastWords = @($Complaint.Trim() -split '\r?\n')[-1] -replace '(.+?)\.?$', ' $1.'
    $cause = "The worker ($Python) ended before it had answered.$lastWords"
    $failure = New-BridgeError WorkerFailed "$cause Run Get-CursorBridge to find the cause." -Target $Python
    $failure.Exception.Data['Cause'] = $cause
    $failure
}

function Write-BridgeReply {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [psobject] $Reply, [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    switch ($Reply.event) {
        'items' { ConvertFrom-BridgeBatch $Reply }
        'verbose' { $Cmdlet.WriteVerbose($Reply.text) }
        'warning' { $Cmdlet.WriteWarning($Reply.text) }
        'error' { $Cmdlet.WriteError((New-BridgeError $Reply.id $Reply.text $Reply.category)) }
        'progress' {
            $record = [Management.Automation.ProgressRecord]::new(1, $Reply.activity, $Reply.text)
            $record.PercentComplete = $Reply.percent
            if ($Reply.percent -ge 100) { $record.RecordType = 'Completed' }
            $Cmdlet.WriteProgress($record)
        }
    }
}
