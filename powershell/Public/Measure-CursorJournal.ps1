function Measure-CursorJournal {
    <#
    .SYNOPSIS
    Sums up, chat by chat, what was asked, which files changed and which commands ran.
    .DESCRIPTION
    Goes by when messages were written. Messages that a fork inherited are counted once, in the original chat.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Until
    Only what was written up to this time. It takes the same forms as -Since.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .EXAMPLE
    Measure-CursorJournal -Since today

    Gives one summary for each chat that was active today.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.ChatSummary')]
    param(
        [Parameter(Position = 0)] [object] $Since,
        [object] $Until,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery summary $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
