function Redo-CursorTurn {
    <#
    .SYNOPSIS
    Puts back a turn of Cursor's agent that was undone, and keeps everything done since.
    .DESCRIPTION
    The reverse of Undo-CursorTurn, with the same choice of turn and the same safeguards. Right after an undo, it gives
    back every byte. It also puts back a turn that was reverted in another way, such as with git. No command is run again.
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
    Redo-CursorTurn -ChatId Tidy -Turn 2

    Puts the second turn back.
    .EXAMPLE
    $undone = Undo-CursorTurn; npm test; $undone | Redo-CursorTurn

    Runs the tests without the latest turn, and then puts it back.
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
        Invoke-BridgeTurnChange redo $PSBoundParameters $items.ToArray() $PSCmdlet
    }
}
