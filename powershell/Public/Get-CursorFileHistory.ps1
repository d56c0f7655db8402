function Get-CursorFileHistory {
    <#
    .SYNOPSIS
    Shows which chats edited a file, when, why and how.
    .DESCRIPTION
    Each edit comes with the prompt that led to it and its diff, oldest first. A folder stands for all files under it.
    .PARAMETER Path
    A file or folder, relative or absolute, with either slash; * is a wildcard. It need not exist any more.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .EXAMPLE
    Get-ChildItem src | Get-CursorFileHistory -Since 3d

    Shows what Cursor did under src in the last three days.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.FileEdit')]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipeline, ValueFromPipelineByPropertyName)] [Alias('FullName')] [object[]] $Path,
        [string[]] $Workspace,
        [object] $Since
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process {
        foreach ($item in $Path) {
            # On 5.1 a file turns into its bare name when it is made a string.
            if ($item -is [IO.FileSystemInfo]) { $gathered.Add($item.FullName) }
            elseif ($item -isnot [string] -and $item.PSObject.Properties['Path']) { if ($item.Path) { $gathered.Add($item.Path) } }
            elseif ("$item" -match '^~([\\/].*)?$') { $gathered.Add((Get-BridgeUserFolder) + $Matches[1]) }
            else { $gathered.Add("$item") }
        }
    }
    end { Invoke-BridgeQuery file_history $PSBoundParameters -Gathered @{ Path = $gathered } -Cmdlet $PSCmdlet }
}
