function Get-CursorChange {
    <#
    .SYNOPSIS
    Shows what Cursor's agent changed, as one net diff a file.
    .DESCRIPTION
    Covers the latest turn that changed files, a numbered turn, a whole chat or a period, subagents included. Diff is a
    patch for git apply wherever CanApply is true, and OnDisk says whether the file still is what the agent left.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is wherever files were changed last.
    .PARAMETER ChatId
    A chat's id or title, or a part of it that is unique. The default is the chat that changed files last.
    .PARAMETER Turn
    The number of a turn, counted from 1, or All for the whole chat.
    .PARAMETER Since
    The changes of all chats at or after this time: 09:00, 2h, 3d, today, a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Path
    Only this file or folder; * is a wildcard.
    .EXAMPLE
    Get-CursorChange . -Turn All | Format-Table

    Lists the files that the project's latest chat changed.
    .EXAMPLE
    [IO.File]::WriteAllText("$PWD/turn.patch", -join (Get-CursorChange .).Diff)

    Saves the latest turn as a patch. Unlike > and Set-Content, this keeps the encoding and the line endings.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.FileDiff')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [Parameter(ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [ArgumentCompleter({ 'All' })] [string] $Turn,
        [object] $Since,
        [string[]] $Path
    )
    begin { $gathered = @{ Workspace = [Collections.Generic.List[string]]::new(); ChatId = [Collections.Generic.List[string]]::new() } }
    process {
        if ($ChatId) { $gathered.ChatId.AddRange($ChatId) }
        elseif ($Workspace) { $gathered.Workspace.AddRange($Workspace) }
    }
    end {
        if ($Path) { $PSBoundParameters['Path'] = @($Path | ForEach-Object { ConvertTo-BridgeFilePath $_ }) }
        Invoke-BridgeQuery changes $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet
    }
}
