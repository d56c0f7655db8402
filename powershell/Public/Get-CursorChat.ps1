function Get-CursorChat {
    <#
    .SYNOPSIS
    Lists Cursor chats, the most recently active first.
    .DESCRIPTION
    Chats that Cursor has deleted are listed with the State 'deleted'. Drafts with no message are left out.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only chats active at or after this time: 09:00, 9am, 2h, 3d, today, yesterday, a date, a DateTime or a TimeSpan.
    .PARAMETER Active
    Only the most recently active chat of each workspace.
    .PARAMETER Last
    Only the newest so many chats.
    .PARAMETER IncludeSubagent
    Also lists the chats that an agent started, each after its parent.
    .PARAMETER Branch
    Only the chats that were last on one of these git branches.
    .EXAMPLE
    Get-CursorChat . -Active | Get-CursorMessage -Last 10

    Shows the end of the current project's active chat.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Chat')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [object] $Since,
        [switch] $Active,
        [ValidateRange(1, [int]::MaxValue)] [int] $Last,
        [switch] $IncludeSubagent,
        [string[]] $Branch
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery chats $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
