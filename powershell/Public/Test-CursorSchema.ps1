function Test-CursorSchema {
    <#
    .SYNOPSIS
    Checks that the bridge still understands how Cursor stores its chats.
    .DESCRIPTION
    Runs the real readers over the whole profile and writes nothing. The report holds shapes and counts only, with no
    chat text, titles or paths, so it can be pasted into a bug report.

    Unknown lists the tool names, status values and line types that no reader knows, with how often each occurs. They do
    not fail the check, but they show what Cursor has changed.

    CloudAgents counts the cloud agents that Cursor lists. Their messages are not on this machine.
    .PARAMETER Quiet
    Gives only $true or $false.
    .EXAMPLE
    Test-CursorSchema | Out-String | Set-Clipboard

    Copies the report for a bug report.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.SchemaReport', [bool])]
    param(
        [switch] $Quiet
    )
    $report = Invoke-BridgeWorker schema -Cmdlet $PSCmdlet
    if ($Quiet) { [bool]($report -and $report.Passed) } elseif ($report) { $report }
}
