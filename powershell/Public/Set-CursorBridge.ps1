function Set-CursorBridge {
    <#
    .SYNOPSIS
    Changes where the bridge looks for chats and what it keeps.
    .DESCRIPTION
    Settings go to config.json in the home folder, where the cmdlets, the scheduled task and the MCP server all read
    them. Returns the settings now in force, also with no parameter.
    .PARAMETER CursorPath
    More places to read, beside the usual ones: a portable install, a --user-data-dir, a .cursor folder, or a copy
    of another machine's profile. The list replaces the earlier one; @() empties it.
    .PARAMETER ExcludeWorkspace
    Projects to keep out, in addition to those excluded already: names, ids or paths, with * and ? as wildcards. Each
    covers all folders under it. A chat that works on a file in such a project is kept out too.
    .PARAMETER IncludeWorkspace
    Exclusions to end, as they are listed in ExcludeWorkspace. What Cursor still holds of those projects is then read.
    .PARAMETER Redact
    Whether secrets are masked before anything is stored. It is on unless turned off.
    .PARAMETER Notify
    Whether the background job shows a desktop notification when a Cursor agent ends its turn or needs you. It is off
    unless turned on.
    .PARAMETER PathMap
    Folders that were moved or renamed, each with where it is now. Their chats and file paths follow. It adds to the
    earlier mappings; $null as the new folder takes one back.
    .EXAMPLE
    Set-CursorBridge -PathMap @{ 'C:\src\shop' = 'D:\code\shop' }

    Shows the history of a project that was moved under its new folder.
    .EXAMPLE
    Set-CursorBridge -CursorPath D:\tools\cursor -ExcludeWorkspace C:\clients

    Reads a portable install too, and keeps client work out.
    .EXAMPLE
    Set-CursorBridge -IncludeWorkspace C:\clients

    Ends that exclusion.
    #>
    [CmdletBinding(SupportsShouldProcess, PositionalBinding = $false)]
    [OutputType('CursorChatsBridge.Settings')]
    param(
        [AllowEmptyCollection()] [string[]] $CursorPath,
        [ValidateNotNull()] [string[]] $ExcludeWorkspace,
        [string[]] $IncludeWorkspace,
        [bool] $Redact,
        [bool] $Notify,
        [ValidateNotNull()] [hashtable] $PathMap
    )
    Import-BridgePreference $PSCmdlet
    if ($PSCmdlet.ShouldProcess([IO.Path]::Combine((Get-BridgeHome), 'config.json'), 'Change settings')) {
        if ($PathMap) { $PSBoundParameters['PathMap'] = ConvertTo-BridgePathMap $PathMap }
        foreach ($settings in Invoke-BridgeQuery configure $PSBoundParameters -Cmdlet $PSCmdlet) {
            $moves = [Collections.Specialized.OrderedDictionary]::new()
            foreach ($pair in $settings.PathMap) { $moves[[string]$pair[0]] = [string]$pair[1] }
            $settings.PathMap = $moves
            $settings
        }
    }
}
