function Get-CursorBridge {
    <#
    .SYNOPSIS
    Shows whether the bridge works, and how to fix what does not.
    .DESCRIPTION
    Reports the scheduled task, the last successful poll, the registrations with Claude, the plugin, each place searched for
    Cursor's chats, the archive's size and the last error. It starts the installed server to see that it answers,
    from each connected WSL distribution too. It notices a server or hooks that are turned off in Claude Code, a notifier
    that fails, and an exclusion that matches nothing.
    Each problem comes with its fix. When Python is broken, it answers from the files that the last sync left.
    .EXAMPLE
    Get-CursorBridge

    Shows the status.
    .EXAMPLE
    if (-not (Get-CursorBridge).IsHealthy) { Install-CursorBridge }

    Repairs the install when something is wrong.
    #>
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.BridgeStatus')]
    param()
    Import-BridgePreference $PSCmdlet
    $record = Read-BridgeInstallRecord
    $deployed = Get-BridgeWorkerVersion
    if ($record.Version -and $deployed) { $record.Version = "$deployed" }
    $snapshot = Read-BridgeSnapshot
    $problems = [Collections.Generic.List[psobject]]::new()

    $python = Get-BridgeRuntimeHealth $record $problems
    $archive = Get-BridgeArchiveHealth $snapshot $problems
    $task = Get-BridgeTaskHealth $record $snapshot $problems
    $registrations = @(Get-BridgeRegistrationHealth $record $problems | Select-Object -Unique)

    $status = [pscustomobject]@{
        PSTypeName    = 'CursorChatsBridge.BridgeStatus'
        IsHealthy     = $problems.Count -eq 0
        Version       = $record.Version
        HomeFolder    = Get-BridgeHome
        Python        = $python
        Task          = $task.Task
        LastPoll      = $task.LastPoll
        LastPollAge   = $(if ($task.LastPoll) { [datetime]::UtcNow - $task.LastPoll.ToUniversalTime() })
        Registrations = $registrations
        Locations     = $archive.Locations
        ChatCount     = $archive.ChatCount
        MessageCount  = $archive.MessageCount
        ArchiveBytes  = $archive.Bytes
        LastError     = $task.LastError
        Problems      = $problems.ToArray()
    }
    $status.PSTypeNames.Insert(1, 'CursorChatsBridge.Item')
    $status
}
