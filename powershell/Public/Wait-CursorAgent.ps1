function Wait-CursorAgent {
    <#
    .SYNOPSIS
    Waits until Cursor's agent ends its turn or needs you, then gives the handoff.
    .DESCRIPTION
    Returns at once if nothing is running. At the timeout it warns, and the handoff's State is 'working'.
    .PARAMETER Workspace
    Takes the active chat of this workspace (a name, path or id). The default is the latest chat anywhere.
    .PARAMETER ChatId
    A chat's id, or a prefix of it that is unique.
    .PARAMETER Timeout
    How long to wait: seconds, a span such as 5m, or a TimeSpan. The default is 10 minutes.
    .EXAMPLE
    if ((Wait-CursorAgent . -Timeout 20m).State -eq 'done') { git diff }

    Shows the changes once the agent has finished.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Handoff')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [object] $Timeout
    )
    begin { $gathered = @{ Workspace = [Collections.Generic.List[string]]::new(); ChatId = [Collections.Generic.List[string]]::new() } }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
    }
    end { Invoke-BridgeQuery wait $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet }
}
