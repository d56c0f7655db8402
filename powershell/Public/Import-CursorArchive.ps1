function Import-CursorArchive {
    <#
    .SYNOPSIS
    Merges the chats that the bridge kept on another machine into this machine's archive.
    .DESCRIPTION
    The source is not changed, and importing it again adds only what is new. This machine's exclusions, erasures and
    masking apply, and so do the other one's exclusions and erasures. Nothing is written to the journal.
    .PARAMETER Path
    The other machine's home folder (.claude/mcp/cursor-chats), or the archive.db in it.
    .PARAMETER PathMap
    Each folder of the other machine, with where it is here. It is saved as Set-CursorBridge -PathMap saves it,
    unless the old folder is in use on this machine: then it holds for the imported chats alone.
    .EXAMPLE
    Import-CursorArchive E:\cursor-chats -PathMap @{ 'C:\src' = 'D:\code' }

    Takes in the old laptop's chats, and files them under the projects' new folders.
    .EXAMPLE
    Import-CursorArchive E:\cursor-chats\archive.db -WhatIf

    Says how many chats and messages would be added, and adds none.
    #>
    [CmdletBinding(SupportsShouldProcess, PositionalBinding = $false)]
    [OutputType('CursorChatsBridge.ImportResult')]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipeline, ValueFromPipelineByPropertyName)]
        [Alias('FullName')] [ValidateNotNullOrEmpty()] [string] $Path,
        [ValidateNotNull()] [hashtable] $PathMap = @{}
    )
    process {
        Import-BridgePreference $PSCmdlet
        $request = @{ path = $Path; path_map = ConvertTo-BridgePathMap $PathMap }
        # Only PowerShell knows its own drives, such as Temp:.
        if (Test-Path -LiteralPath $Path -ErrorAction Ignore) { $request.path = Convert-Path -LiteralPath $Path }
        $action = 'Import chats'
        if ($WhatIfPreference) {
            $plan = Invoke-BridgeWorker import ($request + @{ what_if = $true }) -Cmdlet $PSCmdlet
            if (-not $plan) { return }
            $action += " (new: $($plan.NewChats), merged: $($plan.MergedChats), new messages: $($plan.NewMessages))"
        }
        if ($PSCmdlet.ShouldProcess((ConvertTo-BridgePrintable $request.path), $action)) {
            Invoke-BridgeWorker import $request -Cmdlet $PSCmdlet
        }
    }
}
