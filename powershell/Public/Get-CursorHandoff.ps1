function Get-CursorHandoff {
    <#
    .SYNOPSIS
    Gives all that is needed to take over from Cursor.
    .DESCRIPTION
    The present goal, the rules stated on the way, the latest request and reply, the agent's state with its evidence,
    the plan, open to-dos, files changed and the last commands, in about 6,000 characters. Alerts come first: a failure
    that still stands or keeps coming back, a claim that the record contradicts, a broken rule, a risk such as a
    weakened test or a forced push, or edits after the last test run.
    .PARAMETER Workspace
    A workspace's name, path or id. Its working or waiting agent is taken, or else its active chat. "." means
    the current folder, and then its worktrees. The default is every workspace.
    .PARAMETER ChatId
    A chat's id or title, or a part of it that is unique.
    .EXAMPLE
    Get-CursorHandoff .

    Shows where Cursor stands in the current project.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Handoff')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId
    )
    begin { $gathered = @{ Workspace = [Collections.Generic.List[string]]::new(); ChatId = [Collections.Generic.List[string]]::new() } }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
    }
    end { Invoke-BridgeQuery handoff $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet }
}
