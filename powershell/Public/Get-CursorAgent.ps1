function Get-CursorAgent {
    <#
    .SYNOPSIS
    Shows each Cursor agent that needs you, is working, or finished in the last hour.
    .DESCRIPTION
    For each: what it is doing and for how long, its model and branch, how full its context is, the files of its turn,
    and those that another running agent has changed too. An agent that has waited for 12 hours is left out.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER State
    Only the agents in these states.
    .EXAMPLE
    Get-CursorAgent -State waiting | Get-CursorHandoff

    Shows what the agents that need you are asking.
    .EXAMPLE
    while ($true) { $board = Get-CursorAgent 3>&1 | Out-String; Clear-Host; $board; Start-Sleep 2 }

    Keeps the board open in a terminal, until Ctrl+C.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Agent')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [ValidateSet('working', 'waiting', 'done', 'stopped', 'failed', 'unknown')] [string[]] $State
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery agents $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
