function ConvertTo-BridgeCommandLine {
    # .NET Framework has no ArgumentList, so arguments are quoted by the rules of the C runtime.
    [CmdletBinding()]
    [OutputType([string])]
    param([string[]] $ArgumentList = @())
    $quoted = foreach ($argument in $ArgumentList) {
        if ($argument -cmatch '\A[A-Za-z0-9_./=-]+\z') { $argument }
        else { '"' + ($argument -replace '(\\*)"', '$1$1\"' -replace '(\\+)\z', '$1$1') + '"' }
    }
    $quoted -join ' '
}

function Get-BridgeOutputEncoding {
    # The encoding of what a program prints. Windows' own tools use the system's OEM code page, such as 932 in Japan.
    [CmdletBinding()]
    [OutputType([Text.Encoding])]
    param([Parameter(Mandatory)] [string] $FilePath)
    if ($FilePath -notmatch '(^|[\\/])(schtasks|icacls)(\.\w+)?$') { return [Text.UTF8Encoding]::new($false) }
    [Text.Encoding]::GetEncoding((Get-BridgeOemCodePage))
}

function Get-BridgeOemCodePage {
    # The registry has the system's. The culture has the user's, which is usually the same.
    [CmdletBinding()]
    [OutputType([int])]
    param()
    $system = Get-ItemProperty -LiteralPath 'HKLM:\SYSTEM\CurrentControlSet\Control\Nls\CodePage' -Name OEMCP -ErrorAction Ignore
    if ($system) { [int]$system.OEMCP } else { [cultureinfo]::CurrentCulture.TextInfo.OEMCodePage }
}

function Start-BridgeProcess {
    # The caller owns the process, and hands it to Stop-BridgeProcess in a finally block.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'The calling cmdlet asks.')]
    [CmdletBinding()]
    [OutputType([Diagnostics.Process])]
    param(
        [Parameter(Mandatory)] [string] $FilePath,
        [string[]] $ArgumentList = @(),
        [string] $WorkingDirectory = $script:ModuleRoot,
        [hashtable] $Environment = @{}
    )
    $start = [Diagnostics.ProcessStartInfo]::new($FilePath, (ConvertTo-BridgeCommandLine $ArgumentList))
    $start.WorkingDirectory = $WorkingDirectory
    $start.UseShellExecute = $false
    $start.CreateNoWindow = $true
    $start.RedirectStandardInput = $true
    $start.RedirectStandardOutput = $true
    $start.RedirectStandardError = $true
    $start.StandardOutputEncoding = $start.StandardErrorEncoding = Get-BridgeOutputEncoding $FilePath
    # The child inherits the variables: on 5.1, $start.EnvironmentVariables throws when both Path and PATH are set.
    $earlier = @{}
    try {
        foreach ($name in $Environment.Keys) {
            $earlier[$name] = [Environment]::GetEnvironmentVariable($name)
            [Environment]::SetEnvironmentVariable($name, $Environment[$name])
        }
        [Diagnostics.Process]::Start($start)
    }
    finally {
        foreach ($name in $earlier.Keys) {
            if ($null -eq $earlier[$name]) { [Environment]::SetEnvironmentVariable($name, [NullString]::Value) }
            else { [Environment]::SetEnvironmentVariable($name, $earlier[$name]) }
        }
    }
}

function Send-BridgeInput {
    # Bytes, because 5.1 would encode text in the console's code page.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [Diagnostics.Process] $Process, [string] $Text, [switch] $KeepOpen)
    $bytes = [Text.Encoding]::UTF8.GetBytes($Text)
    try {
        $Process.StandardInput.BaseStream.Write($bytes, 0, $bytes.Length)
        $Process.StandardInput.BaseStream.Flush()
        if (-not $KeepOpen) { $Process.StandardInput.Close() }
    }
    catch [IO.IOException] { Write-Verbose 'The process ended before it read its input; its exit code says why.' }
}

function Wait-BridgeTask {
    # PowerShell notices Ctrl+C only between statements, so no single wait is long.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [Threading.Tasks.Task] $Task, [double] $TimeoutSeconds = [double]::MaxValue)
    $clock = [Diagnostics.Stopwatch]::StartNew()
    while (-not $Task.Wait(50)) {
        if ($clock.Elapsed.TotalSeconds -gt $TimeoutSeconds) { return $false }
    }
    $true
}

function Stop-BridgeProcess {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Ends only what this module started.')]
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [Diagnostics.Process] $Process)
    try {
        if (-not $Process.HasExited) {
            $Process.Kill()
            $null = $Process.WaitForExit(2000)
        }
    }
    catch [InvalidOperationException], [ComponentModel.Win32Exception] { Write-Debug 'The process had just ended by itself.' }
    finally { $Process.Dispose() }
}

function Invoke-BridgeProgram {
    # Runs a program to its end. One that cannot start or overruns has exit code -1 and the reason in Error.
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [string] $FilePath,
        [string[]] $ArgumentList = @(),
        [string] $InputText,
        [string] $WorkingDirectory = $script:ModuleRoot,
        [hashtable] $Environment = @{},
        [double] $TimeoutSeconds = 60
    )
    try { $process = Start-BridgeProcess $FilePath $ArgumentList -WorkingDirectory $WorkingDirectory -Environment $Environment }
    catch { return [pscustomobject]@{ ExitCode = -1; Output = ''; Error = $_.Exception.GetBaseException().Message } }
    try {
        $output = $process.StandardOutput.ReadToEndAsync()
        $complaint = $process.StandardError.ReadToEndAsync()
        Send-BridgeInput $process $InputText
        if ((Wait-BridgeTask $output $TimeoutSeconds) -and (Wait-BridgeTask $complaint 5) -and $process.WaitForExit(5000)) {
            return [pscustomobject]@{ ExitCode = $process.ExitCode; Output = $output.Result; Error = $complaint.Result }
        }
        [pscustomobject]@{ ExitCode = -1; Output = ''; Error = "$FilePath did not finish in $TimeoutSeconds seconds." }
    }
    finally { Stop-BridgeProcess $process }
}
