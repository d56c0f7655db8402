function Uninstall-CursorBridge {
    <#
    .SYNOPSIS
    Removes the scheduled task, every registration with Claude, in WSL too, and the runtime.
    .DESCRIPTION
    It can be run from any folder. It asks before deleting the archive, which may be the only copy of chats that
    Cursor has dropped; where nobody can be asked, it keeps the data and says so. It deletes only the bridge's own
    files, and touches neither Cursor's data nor this module.
    .PARAMETER KeepData
    Keeps the archive, the journal and the settings, without asking. This wins over -Force.
    .PARAMETER Force
    Deletes the data without asking.
    .EXAMPLE
    Uninstall-CursorBridge -KeepData

    Disconnects Claude and stops the watcher. Get-CursorJournal can still read the archive.
    #>
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Invoke-BridgeStep asks for each step.')]
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('CursorChatsBridge.Removal')]
    param([switch] $KeepData, [switch] $Force)
    Import-BridgePreference $PSCmdlet
    $record = Read-BridgeInstallRecord
    $started = [Collections.Generic.List[psobject]]::new()
    try {
        # The first failure stops it, which leaves the record for the next attempt.
        foreach ($step in @(Get-BridgeUninstallStep $record)) { Invoke-BridgeStep $step $started $PSCmdlet }

        $data = @(Get-BridgeDataFile | ForEach-Object { $_.FullName })
        if ($data -and -not $KeepData -and ($Force -or $WhatIfPreference -or (Confirm-BridgeDataRemoval $PSCmdlet))) {
            $action = if ($WhatIfPreference -and -not $Force) { 'Ask, then delete the archive' } else { 'Delete the archive' }
            $step = New-BridgeStep $action (Get-BridgeHome) -Data $data -Apply { Stop-BridgeWatcher; Remove-BridgePath $args[0] }
            Invoke-BridgeStep $step $started $PSCmdlet
        }
        if ($started.Count) { Remove-BridgeEmptyHome }
    }
    catch { $PSCmdlet.ThrowTerminatingError((ConvertTo-BridgeError $_)) }
    if (Find-BridgePlugin) { $PSCmdlet.WriteWarning("The Claude Code plugin goes on archiving chats. To remove it, run 'claude plugin uninstall cursor'.") }
    if ($WhatIfPreference) { return }

    $removal = [pscustomobject]@{
        PSTypeName = 'CursorChatsBridge.Removal'
        HomeFolder = Get-BridgeHome
        Changes    = @($started | ForEach-Object { "$($_.Action): $($_.Target)" })
        Kept       = @(Get-ChildItem -LiteralPath (Get-BridgeHome) -Force -ErrorAction Ignore | ForEach-Object { ConvertTo-BridgePrintable $_.Name })
    }
    $removal.PSTypeNames.Insert(1, 'CursorChatsBridge.Item')
    $removal
}
