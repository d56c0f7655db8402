function Set-CursorBridge {
    <#
    .SYNOPSIS
    Changes where the bridge looks for chats and what it keeps.
    .DESCRIPTION
    Settings go to config.json in the home folder, where the cmdlets, the scheduled task and the MCP server all read
    them. A list replaces the earlier one; @() empties it. Returns the settings now in force, also with no parameter.
    .PARAMETER CursorPath
    More places to read, beside the usual ones: a portable install, a --user-data-dir, a .cursor folder, or a copy
    of another machine's profile.
    .PARAMETER ExcludeWorkspace
    Projects to keep out: exact names, ids, or paths, which cover all folders under them.
    .PARAMETER Redact
    Whether secrets are masked before anything is stored. It is on unless turned off.
    .EXAMPLE
    Set-CursorBridge -CursorPath D:\tools\cursor -ExcludeWorkspace C:\clients

    Reads a portable install too, and keeps client work out.
    #>
    [CmdletBinding(SupportsShouldProcess, PositionalBinding = $false)]
    [OutputType('CursorChatsBridge.Settings')]
    param(
        [AllowEmptyCollection()] [string[]] $CursorPath,
        [AllowEmptyCollection()] [string[]] $ExcludeWorkspace,
        [bool] $Redact
    )
    Import-BridgePreference $PSCmdlet
    if ($PSCmdlet.ShouldProcess([IO.Path]::Combine((Get-BridgeHome), 'config.json'), 'Change settings')) {
        Invoke-BridgeQuery configure $PSBoundParameters -Cmdlet $PSCmdlet
    }
}
