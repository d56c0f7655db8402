function Open-BridgeLink {
    # Hands a link to the desktop as one argument, with no command shell between. Returns why it could not, or nothing.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Uri)
    $isMac = [bool](Get-Variable IsMacOS -ValueOnly -ErrorAction Ignore)
    $isWindowsHost = Test-BridgeWindows
    $hasDesktop = if ($isWindowsHost -or $isMac) { -not $env:SSH_CONNECTION } else { $env:DISPLAY -or $env:WAYLAND_DISPLAY }
    if (-not $hasDesktop) { return 'this session has no desktop' }
    if ($isWindowsHost) { $start = [Diagnostics.ProcessStartInfo]::new($Uri) }
    else {
        $name = if ($isMac) { 'open' } else { 'xdg-open' }
        $opener = Get-Command $name -CommandType Application -ErrorAction Ignore | Select-Object -First 1
        if (-not $opener) { return "$name is not installed" }
        $start = [Diagnostics.ProcessStartInfo]::new($opener.Source, (ConvertTo-BridgeCommandLine $Uri))
    }
    # On Windows this asks the system for the program that is registered for cursor://.
    $start.UseShellExecute = $isWindowsHost
    try { $process = [Diagnostics.Process]::Start($start) }
    catch { return ConvertTo-BridgePrintable $_.Exception.GetBaseException().Message.TrimEnd('.') }
    if (-not $process) { return }
    # An opener that has started Cursor may live as long as Cursor does, so it is never stopped.
    try { if (-not $isWindowsHost -and $process.WaitForExit(3000) -and $process.ExitCode) { "$name ended with exit code $($process.ExitCode)" } }
    finally { $process.Dispose() }
}

function ConvertTo-BridgeReviewRequest {
    # The arguments that ask for the same review again.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [psobject] $Review)
    if ($Review.Range) { return @{ workspace = @($Review.WorkspacePath); range = $Review.Range; chat_id = $null; since = $null } }
    @{ workspace = $null; range = $null; chat_id = @($Review.ChatId); since = ConvertTo-BridgeTimeText $Review.Since }
}
