function Sync-CursorJournal {
    <#
    .SYNOPSIS
    Brings the archive up to date now.
    .DESCRIPTION
    Every query does this by itself, within a time limit. This cmdlet has no limit, and reports what it took in.
    .PARAMETER Full
    Compares every message of every chat, instead of only what shows a sign of change. It also checks the archive
    and its second copy for damage, and restores either from the other.
    .EXAMPLE
    Sync-CursorJournal

    Finishes the first import, with a progress bar.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.SyncResult')]
    param(
        [switch] $Full
    )
    Invoke-BridgeQuery sync $PSBoundParameters -Cmdlet $PSCmdlet
}
