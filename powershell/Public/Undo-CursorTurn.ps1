function Undo-CursorTurn {
    <#
    .SYNOPSIS
    Undoes a turn of Cursor's agent, and keeps everything done since.
    .DESCRIPTION
    Takes the turn's changes out of the files as they stand now, subagents included. A file that has changed since is
    merged with git merge-file, so later turns and your own edits stay.

    It is all or nothing: if a file has a conflict or cannot be undone, no file is changed. Each file is first copied to
    undo-backups/ in the home folder. It writes only inside the chat's workspace, refuses while an agent is at work on
    the files, and asks first. A warning names the turn's commands that it cannot take back.

    A run that was killed in mid-write is rolled back first. -WhatIf leaves it, and shows the plan that would follow.
    .PARAMETER Workspace
    A workspace's name, path or id. The default is the current folder.
    .PARAMETER ChatId
    A chat's id or title, or a part of it that is unique. The default is the chat that changed files last.
    .PARAMETER Turn
    The number of a turn, counted from 1, or All for the whole chat. The default is the latest that changed files.
    .PARAMETER Path
    Only this file or folder; * is a wildcard.
    .PARAMETER Force
    Does the files that it can, and leaves the others alone. It still asks; only -Confirm:$false skips the question.
    .PARAMETER InputObject
    A chat; a message, which stands for its turn; or a change, which stands for its file in its turn.
    .EXAMPLE
    Undo-CursorTurn -ChatId Tidy -Turn 2 -WhatIf

    Shows what undoing the second turn would do to each file.
    .EXAMPLE
    Get-CursorChange . -Path src/report.py | Undo-CursorTurn

    Undoes the latest change of one file.
    #>
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Invoke-BridgeTurnChange asks.')]
    [CmdletBinding(SupportsShouldProcess, ConfirmImpact = 'High')]
    [OutputType('CursorChatsBridge.FileUndo')]
    param(
        [Parameter(Position = 0)] [ValidateNotNullOrEmpty()] [string] $Workspace,
        [ValidateNotNullOrEmpty()] [string] $ChatId,
        [ArgumentCompleter({ 'All' })] [ValidateNotNullOrEmpty()] [string] $Turn,
        [ValidateNotNullOrEmpty()] [string[]] $Path,
        [switch] $Force,
        [Parameter(ValueFromPipeline)] [psobject] $InputObject
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { if ($null -ne $InputObject) { $items.Add($InputObject) } }
    end {
        Import-BridgePreference $PSCmdlet
        Invoke-BridgeTurnChange undo $PSBoundParameters $items.ToArray() $PSCmdlet
    }
}
