function Get-CursorFileHistory {
    <#
    .SYNOPSIS
    Shows which chats edited a file, when, why and how.
    .DESCRIPTION
    Each edit comes with the prompt that led to it and its diff, oldest first. A folder stands for all files under it.
    The agent's renames are followed.
    .PARAMETER Path
    A file or folder, relative or absolute, with either slash; * is a wildcard. It need not exist any more.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Line
    Only the edit that wrote this line, as the file stands now. src/a.py:42 says the same.
    .PARAMETER Commit
    Only the edits that went into this git commit, of the repository in the current folder or the workspace.
    .EXAMPLE
    Get-ChildItem src | Get-CursorFileHistory -Since 3d

    Shows what Cursor did under src in the last three days.
    .EXAMPLE
    Get-CursorFileHistory src/a.py:42

    Shows the edit that wrote line 42, and the request that caused it.
    #>
    [CmdletBinding(DefaultParameterSetName = 'File')]
    [OutputType('CursorChatsBridge.FileEdit')]
    param(
        [Parameter(ParameterSetName = 'File', Mandatory, Position = 0, ValueFromPipeline, ValueFromPipelineByPropertyName)]
        [Parameter(ParameterSetName = 'Commit', Position = 0, ValueFromPipeline, ValueFromPipelineByPropertyName)]
        [Alias('FullName')] [object[]] $Path,
        [string[]] $Workspace,
        [object] $Since,
        [Parameter(ParameterSetName = 'File')] [ValidateRange(1, 2147483647)] [int] $Line,
        [Parameter(ParameterSetName = 'Commit', Mandatory)] [string] $Commit
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process {
        foreach ($item in $Path) { ConvertTo-BridgeFilePath $item | ForEach-Object { $gathered.Add($_) } }
    }
    end { Invoke-BridgeQuery file_history $PSBoundParameters -Gathered @{ Path = $gathered } -Cmdlet $PSCmdlet }
}
