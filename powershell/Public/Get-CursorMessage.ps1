function Get-CursorMessage {
    <#
    .SYNOPSIS
    Reads the messages of one or more chats, in order.
    .DESCRIPTION
    A chat that arrives several times through the pipeline is read once.
    .PARAMETER ChatId
    A chat's id or title, or a part of either that is unique (of an id, its beginning).
    .PARAMETER Role
    Only messages from user, assistant or system.
    .PARAMETER Kind
    Which of prompt, reply, thinking, tool and notice to show. The default is prompts and replies.
    .PARAMETER Last
    Only the newest so many messages of each chat.
    .PARAMETER IncludeRewound
    Also shows the messages that edit-and-resend cut from the chat. A rewound search hit in the pipeline turns it on.
    .EXAMPLE
    Get-CursorMessage 'Partial refunds'

    Reads the chat that has those words in its title.
    .EXAMPLE
    Search-CursorChat backfill | Get-CursorMessage

    Reads every chat that mentions a backfill.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Message')]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [ValidateSet('user', 'assistant', 'system')] [string[]] $Role,
        [ValidateSet('prompt', 'reply', 'thinking', 'tool', 'notice')] [string[]] $Kind,
        [ValidateRange(1, [int]::MaxValue)] [int] $Last,
        [switch] $IncludeRewound
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process {
        if ($ChatId) { $gathered.AddRange($ChatId) }
        $isRewound = $MyInvocation.ExpectingInput -and $_.PSObject.Properties['State'] -and $_.State -eq 'rewound'
        if ($isRewound -and -not $PSBoundParameters.ContainsKey('IncludeRewound')) { $PSBoundParameters['IncludeRewound'] = $true }
    }
    end { Invoke-BridgeQuery messages $PSBoundParameters -Gathered @{ ChatId = $gathered } -Cmdlet $PSCmdlet }
}
