function Get-CursorHandoff {
    <#
    .SYNOPSIS
    Gives all that is needed to take over from Cursor.
    .DESCRIPTION
    The goal and the later requests, the latest reply, the agent's state with its evidence, the plan, open to-dos, files
    changed and the last commands. Alerts come first: a failure with no pass since, a risk such as a weakened test or a
    forced push, or edits after the last test run.
    .PARAMETER Workspace
    A workspace's name, path or id. Its working or waiting agent is taken, or else its active chat. The default is
    every workspace.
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
