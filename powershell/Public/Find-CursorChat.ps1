function Find-CursorChat {
    <#
    .SYNOPSIS
    Finds the chats that are about something, from a few words or a whole question.
    .DESCRIPTION
    Gives chats, the best first, each with its best passage, the message to open and its number of hits. Deleted chats
    are found too.

    Words may come in any order and in other forms, or be parts of an identifier or a path. Japanese and Chinese need no
    spaces. A misspelt word is corrected, with a warning. Titles and what was said outrank the output of tools.

    A chat need not hold every word. For every message that holds an exact text, use Search-CursorChat.
    .PARAMETER Query
    Words or a question; it needs no quotes. Among several arguments, a quoted one is a phrase that is kept together.
    A phrase on its own needs two pairs of quotes: '"connection pool"'.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Until
    Only what was written up to this time, given as for Since.
    .PARAMETER First
    How many chats to give. The default is 10.
    .EXAMPLE
    Find-CursorChat why did we choose postgres over redis

    Lists the chats that fit the question best.
    .EXAMPLE
    Find-CursorChat 'rate limit' throttle 429 -Workspace . -First 1 | Get-CursorMessage

    Looks in this project for a phrase and two synonyms, and shows the best chat.
    .LINK
    Search-CursorChat
    #>
    [CmdletBinding(PositionalBinding = $false)]
    [OutputType('CursorChatsBridge.FoundChat')]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromRemainingArguments)] [object[]] $Query,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [object] $Since,
        [object] $Until,
        [ValidateRange(1, [int]::MaxValue)] [int] $First
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end {
        # PowerShell makes a list of the words around a comma. As one string, they would pass for a quoted phrase.
        $PSBoundParameters['Query'] = [string[]]@(foreach ($argument in $Query) { foreach ($word in $argument) { $word } })
        Invoke-BridgeQuery find $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet
    }
}
