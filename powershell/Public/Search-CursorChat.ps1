function Search-CursorChat {
    <#
    .SYNOPSIS
    Finds text in every chat, also in deleted ones.
    .DESCRIPTION
    The query is one phrase, matched anywhere, whatever the case, accents or character width. Titles, prompts and
    replies rank above thoughts, commands and output; within a rank the newest comes first. If you do not
    remember the exact words, use Find-CursorChat.
    .PARAMETER Query
    The text to find. No character has a special meaning.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Kind
    Searches only these kinds of message. The default is all of them, and titles.
    .PARAMETER First
    Only the best so many hits.
    .EXAMPLE
    Search-CursorChat 'connection pool' -Since 3d

    Finds the phrase in the last three days.
    .LINK
    Find-CursorChat
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.SearchHit')]
    param(
        [Parameter(Mandatory, Position = 0)] [string] $Query,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [object] $Since,
        [ValidateSet('prompt', 'reply', 'thinking', 'tool', 'notice')] [string[]] $Kind,
        [ValidateRange(1, [int]::MaxValue)] [int] $First
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery search $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
