function Invoke-BridgeWorker {
    # One worker process per call: a JSON request on its input, JSON lines back. docs/architecture.md has the protocol.
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [string] $Operation,
        [hashtable] $Request = @{},
        [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet,
        [string] $Python
    )
    Import-BridgePreference $Cmdlet
    if (-not $Python) {
        try { $Python = Find-BridgePython }
        catch { return $Cmdlet.WriteError([Management.Automation.ErrorRecord]::new($_.Exception, $_.FullyQualifiedErrorId, 'NotInstalled', $null)) }
    }
    $launcher = [IO.Path]::Combine($script:ModuleRoot, 'python', 'run_worker.py')
    try { $process = Start-BridgeProcess $Python '-X', 'utf8', $launcher, 'pipe' -Environment @{ CURSOR_BRIDGE_HOME = Get-BridgeHome } }
    catch {
        return $Cmdlet.WriteError((New-BridgeError PythonNotFound -Category NotInstalled -Target $Python -Message (
                    "Python could not be started from '$Python'. Correct CURSOR_BRIDGE_PYTHON, or run Install-CursorBridge.")))
    }
    try {
        $complaint = $process.StandardError.ReadToEndAsync()
        $folder = $Cmdlet.SessionState.Path.CurrentFileSystemLocation.ProviderPath
        Send-BridgeInput $process (ConvertTo-Json @{ operation = $Operation; arguments = $Request; folder = $folder } -Depth 20 -Compress)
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
            $reply = ConvertFrom-BridgeLine $line
            if ($reply.event -eq 'end') { return }
            Write-BridgeReply $reply $Cmdlet
        }
        $null = Wait-BridgeTask $complaint
        if ($complaint.Result -match "No module named 'click'") { return $Cmdlet.WriteError((New-BridgeClickError $Python)) }
        $reason = @($complaint.Result.Trim() -split '\r?\n')[-1] -replace '(.+?)\.?$', '$1. '
        $Cmdlet.WriteError((New-BridgeError WorkerFailed -Target $Python -Message (
                    "The worker ($Python) ended before it had answered. ${reason}Run Get-CursorBridge to find the cause.")))
    }
    finally { Stop-BridgeProcess $process }
}

function Write-BridgeReply {
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [psobject] $Reply, [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    switch ($Reply.event) {
        'items' { ConvertFrom-BridgeBatch $Reply }
        'verbose' { $Cmdlet.WriteVerbose((ConvertTo-BridgePrintable $Reply.text)) }
        'warning' { $Cmdlet.WriteWarning((ConvertTo-BridgePrintable $Reply.text)) }
        'error' { $Cmdlet.WriteError((New-BridgeError $Reply.id $Reply.text $Reply.category)) }
        'progress' {
            $record = [Management.Automation.ProgressRecord]::new(1, $Reply.activity, (ConvertTo-BridgePrintable $Reply.text))
            $record.PercentComplete = $Reply.percent
            if ($Reply.percent -ge 100) { $record.RecordType = 'Completed' }
            $Cmdlet.WriteProgress($record)
        }
    }
}
