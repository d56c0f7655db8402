function Get-CursorRisk {
    <#
    .SYNOPSIS
    Lists the risky things that Cursor's agent did, each with its evidence.
    .DESCRIPTION
    Deleted data, rewritten git history, scripts run from the network, installed packages, exposed secrets, weakened
    tests and writes outside the workspace, oldest first. Subagents and rewound turns are included. This is a list of
    known patterns, and no guarantee.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER ChatId
    A chat's id or title, or a part of it that is unique.
    .PARAMETER Since
    Only what was done at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER IncludeRoutine
    Also lists what has an excuse, such as a clean-up, a retry or a test credential. IsRoutine marks these. Without
    the switch, a warning counts them.
    .EXAMPLE
    Get-CursorRisk . -Since today

    Shows what to check of today's work in the current project.
    .EXAMPLE
    Get-CursorRisk | Where-Object Kind -EQ secrets

    Shows the secrets that may need rotating.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Risk')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [object] $Since,
        [switch] $IncludeRoutine
    )
    begin { $gathered = @{ Workspace = [Collections.Generic.List[string]]::new(); ChatId = [Collections.Generic.List[string]]::new() } }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
    }
    end { Invoke-BridgeQuery risks $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet }
}
