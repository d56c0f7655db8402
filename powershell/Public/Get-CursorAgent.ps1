function Get-CursorAgent {
    <#
    .SYNOPSIS
    Shows each Cursor agent that needs you, is working, or has lately ended, on one line.
    .DESCRIPTION
    A line has the agent's state, for how long, its project, its title, and the one thing to know: the command to
    approve, the question that it asked, or its first alert. Format-List has the rest, such as all its alerts, its model
    and branch, and the files of its turn.

    An agent that waits, failed or ended with an alert stays until you write in that chat again, for up to 12 hours.
    Any other stays for an hour after its end.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER State
    Only the agents in these states.
    .PARAMETER Wait
    Emits the board, and then an agent each time that its state changes, until Ctrl+C. A new turn, and a second
    approval in one turn, are changes too.
    .EXAMPLE
    Get-CursorAgent -State waiting | Get-CursorHandoff

    Shows what the agents that need you are asking.
    .EXAMPLE
    Get-CursorAgent -Wait -State waiting, failed | ForEach-Object { [Console]::Beep(); $_ }

    Beeps whenever an agent needs you or fails.
    .EXAMPLE
    while ($true) { $board = Get-CursorAgent 3>&1 | Out-String; Clear-Host; $board; Start-Sleep 2 }

    Keeps the board open in a terminal, until Ctrl+C.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Agent')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [ValidateSet('working', 'waiting', 'done', 'stopped', 'failed', 'unknown')] [string[]] $State,
        [switch] $Wait
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { Add-BridgeWorkspace $gathered $Workspace $MyInvocation }
    end { Invoke-BridgeQuery agents $PSBoundParameters -Gathered @{ Workspace = $gathered } -Cmdlet $PSCmdlet }
}
