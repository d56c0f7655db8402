function Get-CursorWorkspace {
    <#
    .SYNOPSIS
    Lists the projects in which Cursor has chats.
    .DESCRIPTION
    The most recently active comes first. A project is listed once, and OtherPaths names the links, worktrees and
    former folders in which it also has chats.
    .PARAMETER Name
    A workspace's name, part of one, its path or its id.
    .EXAMPLE
    Get-CursorWorkspace shop | Get-CursorChat

    Lists the chats of the project named shop.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.Workspace')]
    param(
        [Parameter(Position = 0)] [string[]] $Name
    )
    Invoke-BridgeQuery workspaces $PSBoundParameters -Cmdlet $PSCmdlet
}
