function Get-CursorJournal {
    <#
    .SYNOPSIS
    Shows what was said in Cursor, across all chats, oldest first.
    .DESCRIPTION
    Brings the archive up to date, then reads it. Messages from chats that Cursor has since deleted, and ones cut by
    edit-and-resend, are included; their State says so.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    monday, 'this week', 'last week', 'this month', a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Until
    Only what was written up to this time. It takes the same forms as -Since. The same day, week or month for both
    means the whole of it. A week starts on Monday.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Role
    Only messages from user, assistant or system.
    .PARAMETER Kind
    Which of prompt, reply, thinking, tool and notice to show. The default is prompts and replies.
    .PARAMETER Last
    Only the newest so many messages.
    .PARAMETER Wait
    Goes on to show new messages as they arrive, until Ctrl+C. A reply is shown once it has settled.
    .EXAMPLE
    Get-CursorJournal -Since 09:00

    Shows this morning's prompts and replies in every project.
    .EXAMPLE
    Get-CursorJournal -Workspace . -Kind tool -Last 10 -Wait

    Follows what the agent does in the current project.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Message')]
    param(
        [Parameter(Position = 0)] [object] $Since,
        [object] $Until,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [ValidateSet('user', 'assistant', 'system')] [string[]] $Role,
        [ValidateSet('prompt', 'reply', 'thinking', 'tool', 'notice')] [string[]] $Kind,
        [ValidateRange(1, [int]::MaxValue)] [int] $Last,
        [switch] $Wait
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery journal $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
