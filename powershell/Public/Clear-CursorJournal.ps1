function Clear-CursorJournal {
    <#
    .SYNOPSIS
    Erases chats from the bridge's files for good. Cursor's own copy is not touched.
    .DESCRIPTION
    Erases from the archive, its free pages, its WAL and its second copy, the journal, rotated journals and the
    snapshot. What was erased is not imported again; what is written in such a chat afterwards is. Subagents go with
    their parent. Filters combine, and with none every chat is erased. Cursor may no longer have them, so it asks first.
    .PARAMETER ChatId
    A chat's id, or a prefix of it that is unique.
    .PARAMETER Workspace
    Only chats of this workspace: its exact name, its path or its id. A warning names the project's other paths,
    such as a link or a former folder, whose chats are not erased. An exclusion takes every chat that it hides.
    .PARAMETER Before
    Only chats whose last message is older than this: 90d, a date, a DateTime or a TimeSpan.
    .PARAMETER Force
    Does not ask.
    .EXAMPLE
    Search-CursorChat 'payroll' | Clear-CursorJournal

    Erases every chat that mentions payroll, after asking.
    .EXAMPLE
    Clear-CursorJournal -Before 180d -WhatIf

    Says how many chats are older than half a year, and erases nothing.
    #>
    [CmdletBinding(SupportsShouldProcess, ConfirmImpact = 'High')]
    [OutputType('CursorChatsBridge.Chat')]
    param(
        [Parameter(Position = 0, ValueFromPipelineByPropertyName)] [ValidateNotNullOrEmpty()] [string[]] $ChatId,
        [ValidateNotNullOrEmpty()] [string[]] $Workspace,
        [ValidateNotNullOrEmpty()] [object] $Before,
        [switch] $Force
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { if ($ChatId) { $gathered.AddRange($ChatId) } }
    end {
        Import-BridgePreference $PSCmdlet
        $null = $PSBoundParameters.Remove('Force')
        $chats = @(Invoke-BridgeQuery erasable $PSBoundParameters -Gathered @{ ChatId = $gathered } -Cmdlet $PSCmdlet)
        if (-not $chats) { return }
        if ($Force -and -not $PSBoundParameters.ContainsKey('Confirm')) { $ConfirmPreference = 'None' }
        # A script block, because "ForEach-Object ChatName" would itself obey -WhatIf and -Confirm.
        $names = (@($chats | Select-Object -First 5 | ForEach-Object { $_.ChatName }) -join '; ') -replace '\n', ' '
        if ($chats.Count -gt 5) { $names += '; ...' }
        $latest = $chats[0].LastActivity.ToString('yyyy-MM-dd HH:mm', [cultureinfo]::InvariantCulture)
        if ($PSCmdlet.ShouldProcess("$($chats.Count) chat$(if ($chats.Count -gt 1) { 's' }): $names (last active $latest)", 'Erase for good')) {
            Invoke-BridgeWorker erase @{ chat_id = [string[]]@($chats | ForEach-Object { $_.ChatId }) } -Cmdlet $PSCmdlet
        }
    }
}
