function Wait-CursorAgent {
    <#
    .SYNOPSIS
    Waits until Cursor's agent ends its turn or needs you, then gives the handoff.
    .DESCRIPTION
    With no chat named, it watches every working agent of the workspace, and gives the handoff of the first that ends
    or needs you. Chats that are named or piped are all waited for, together, and come out in the order given.
    Returns at once if nothing is running. At the timeout it warns, and the handoff's State is 'working'.
    .PARAMETER Workspace
    Takes the agents of this workspace (a name, path or id). The default is every workspace.
    .PARAMETER ChatId
    A chat's id or title, or a part that is unique.
    .PARAMETER Timeout
    How long to wait: seconds, a span such as 5m, or a TimeSpan. The default is 10 minutes.
    .PARAMETER All
    Waits for every working agent, not only the first, and gives a handoff for each.
    .PARAMETER Prompt
    Text that a prompt holds, such as the mark from Send-CursorPrompt. Waits for that chat to begin, and then to end.
    If it has not begun by the timeout, there is a warning and no handoff.
    .EXAMPLE
    Send-CursorPrompt 'Add a test for empty carts' | Wait-CursorAgent -Timeout 30m

    Hands work to Cursor, and gives the handoff of the chat that takes it.
    .EXAMPLE
    if ((Wait-CursorAgent . -Timeout 20m).State -eq 'done') { git diff }

    Shows the changes once the agent has finished.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Handoff')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [object] $Timeout,
        [switch] $All,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $Prompt
    )
    begin {
        $gathered = @{}
        foreach ($name in 'Workspace', 'ChatId', 'Prompt') { $gathered[$name] = [Collections.Generic.List[string]]::new() }
    }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
        # A piped edit has the prompt of its turn beside its ChatId, and means only the chat.
        if ($Prompt -and -not ($ChatId -and $MyInvocation.ExpectingInput)) { $gathered.Prompt.AddRange($Prompt) }
    }
    end { Invoke-BridgeQuery wait $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet }
}
