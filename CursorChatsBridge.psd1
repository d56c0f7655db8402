@{
    RootModule           = 'CursorChatsBridge.psm1'
    ModuleVersion        = '2.0.0'
    GUID                 = '6f0c5b0e-7d43-4c1a-9a57-2b8e3f41d9c6'
    Author               = 'The CursorChatsBridge authors'
    Copyright            = '(c) 2026 The CursorChatsBridge authors. MIT License.'
    Description          = 'Shows you and Claude what happened in Cursor: live, across sessions, and after Cursor has deleted a chat.'
    PowerShellVersion    = '5.1'
    CompatiblePSEditions = @('Desktop', 'Core')
    TypesToProcess       = @('powershell/Types.ps1xml')
    FormatsToProcess     = @(
        'powershell/Formats/Messages.Format.ps1xml'
        'powershell/Formats/Chats.Format.ps1xml'
        'powershell/Formats/Search.Format.ps1xml'
        'powershell/Formats/Recap.Format.ps1xml'
        'powershell/Formats/Agents.Format.ps1xml'
        'powershell/Formats/Handoff.Format.ps1xml'
        'powershell/Formats/Risks.Format.ps1xml'
        'powershell/Formats/Changes.Format.ps1xml'
        'powershell/Formats/Review.Format.ps1xml'
        'powershell/Formats/Archive.Format.ps1xml'
        'powershell/Formats/Schema.Format.ps1xml'
        'powershell/Formats/Install.Format.ps1xml'
    )
    FunctionsToExport    = @(
        'Clear-CursorJournal'
        'Export-CursorChat'
        'Find-CursorChat'
        'Get-CursorAgent'
        'Get-CursorBridge'
        'Get-CursorChange'
        'Get-CursorChat'
        'Get-CursorFileHistory'
        'Get-CursorHandoff'
        'Get-CursorJournal'
        'Get-CursorMessage'
        'Get-CursorReview'
        'Get-CursorRisk'
        'Get-CursorWorkspace'
        'Import-CursorArchive'
        'Install-CursorBridge'
        'Measure-CursorJournal'
        'Redo-CursorTurn'
        'Restore-CursorFile'
        'Search-CursorChat'
        'Send-CursorPrompt'
        'Set-CursorBridge'
        'Sync-CursorJournal'
        'Test-CursorSchema'
        'Undo-CursorTurn'
        'Uninstall-CursorBridge'
        'Wait-CursorAgent'
    )
    CmdletsToExport      = @()
    VariablesToExport    = @()
    AliasesToExport      = @()
    PrivateData          = @{
        PSData = @{
            Tags = @('Cursor', 'Claude', 'MCP', 'Chat', 'History', 'Windows', 'Linux', 'MacOS', 'PSEdition_Desktop', 'PSEdition_Core')
        }
    }
}
