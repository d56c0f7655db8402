function Measure-CursorJournal {
    <#
    .SYNOPSIS
    Sums up what was asked, changed, tested and committed in each chat, or gives totals by project, day or model.
    .DESCRIPTION
    Goes by when messages were written. Messages that a fork inherited are counted once, in the original chat.
    Active minutes are the time between messages, leaving out every pause of more than 10 minutes.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    monday, 'this week', 'last week', 'this month', a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Until
    Only what was written up to this time. It takes the same forms as -Since. The same day, week or month for both
    means the whole of it. A week starts on Monday.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER By
    Chat, the default, gives a summary of each chat. Workspace, Day and Model give totals.
    .EXAMPLE
    Measure-CursorJournal -Since today

    Gives one summary for each chat that was active today.
    .EXAMPLE
    Measure-CursorJournal -Since 'last week' -Until 'last week' -By Workspace

    Shows where last week went.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.ChatSummary', 'CursorChatsBridge.Total')]
    param(
        [Parameter(Position = 0)] [object] $Since,
        [object] $Until,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [ValidateSet('Chat', 'Workspace', 'Day', 'Model')] [string] $By
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery summary $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
