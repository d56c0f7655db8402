function Get-CursorReview {
    <#
    .SYNOPSIS
    Reviews Cursor's work against what was asked and what was claimed.
    .DESCRIPTION
    Gives one review of a chat, a period or a range of commits: the chats that wrote the work, their requests and plan,
    the commits and files, the latest verdict of each check, alerts and open to-dos. What the replies claim, and the
    rules of the prompts and of the project's rule files, stand beside what the record shows.
    With no argument, it covers the current branch since it left the default one, or else the latest chat that changed
    files. Several chats, named or piped, make one review.
    .PARAMETER Workspace
    A workspace's name, path or id. The default is the current folder's project, or every workspace outside a project.
    .PARAMETER Range
    Git commits: main.. (up to now, uncommitted work included), v1.0..v1.1, or one commit. At most 500 commits.
    .PARAMETER ChatId
    A chat's id or title, or a part of it that is unique.
    .PARAMETER Since
    The work at or after this time: 09:00, 2h, 3d, today, a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER AsMarkdown
    Gives one string, the description of a pull request.
    .EXAMPLE
    (Get-CursorReview).Claims | Where-Object Verdict -NE supported

    Lists what the agents said on this branch that the record does not bear out.
    .EXAMPLE
    Get-CursorReview -Range main.. -AsMarkdown | Set-Clipboard

    Copies the text for a pull request.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Review', [string])]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [string] $Range,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [object] $Since,
        [switch] $AsMarkdown
    )
    begin { $gathered = @{ Workspace = [Collections.Generic.List[string]]::new(); ChatId = [Collections.Generic.List[string]]::new() } }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
    }
    end {
        Invoke-BridgeQuery review $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet |
            ForEach-Object { if ($AsMarkdown) { $_.Text } else { $_ } }
    }
}
