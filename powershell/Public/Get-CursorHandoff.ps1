function Get-CursorHandoff {
    <#
    .SYNOPSIS
    Gives all that is needed to take over from Cursor.
    .DESCRIPTION
    The goal, the latest exchange, the agent's state with its evidence, the plan, open to-dos, files changed and the
    last commands. Alerts come first: a command that failed and has not passed since, or edits after the last test run.
    .PARAMETER Workspace
    Takes the active chat of this workspace (a name, path or id). The default is the latest chat anywhere.
    .PARAMETER ChatId
    A chat's id, or a prefix of it that is unique.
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
