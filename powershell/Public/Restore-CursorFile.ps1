function Restore-CursorFile {
    <#
    .SYNOPSIS
    Gets a file or a folder back as it was before Cursor's agent changed it.
    .DESCRIPTION
    Writes the whole file, unmasked, and returns it. The default is the file before the agent's latest turn on it.
    Without a snapshot, the agent's last read is taken, with a warning. To take back a turn and keep later work, use
    Undo-CursorTurn.
    .PARAMETER Path
    A file or folder, relative or absolute; * is a wildcard. It need not exist any more. An edit piped from
    Get-CursorFileHistory or Get-CursorChange stands for its file just before that edit.
    .PARAMETER Before
    The file as it was at this time: 09:00, 2h, now, yesterday, a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Destination
    The file or folder to write to. In a folder, files keep their paths from the workspace. The default is a new folder
    under restored/ in the home folder.
    .PARAMETER Force
    Overwrites a file that exists, after copying it to undo-backups/ in the home folder. The result's Backup names the
    copy. The file keeps its encoding, line endings and permissions, and a link keeps its target.
    .PARAMETER Workspace
    A workspace's name, path or id. The default is the one that the path or the current folder lies in.
    .EXAMPLE
    Restore-CursorFile .env

    Saves the .env from before the agent overwrote it, outside the project.
    .EXAMPLE
    Restore-CursorFile src/app.py -Before 09:00 -Destination src/app.py -Force

    Puts this morning's file back.
    .EXAMPLE
    Restore-CursorFile src -Destination .

    Puts back every known file of a folder that the agent deleted.
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType([IO.FileInfo])]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipeline)] [object[]] $Path,
        [object] $Before,
        [Parameter(Position = 1)] [ValidateNotNullOrEmpty()] [string] $Destination,
        [switch] $Force,
        [string[]] $Workspace
    )
    begin { $items = [Collections.Generic.List[object]]::new() }
    process { foreach ($item in $Path) { $items.Add($item) } }
    end {
        Import-BridgePreference $PSCmdlet
        $target = [IO.Path]::Combine((Get-BridgeHome), 'restored')
        if ($Destination) {
            $provider = $drive = $null
            try { $target = $PSCmdlet.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Destination, [ref]$provider, [ref]$drive) }
            catch { Write-Verbose $_.Exception.GetBaseException().Message }
            if (-not $provider -or $provider.Name -ne 'FileSystem') {
                return $PSCmdlet.WriteError((New-BridgeError BadPath -Category InvalidArgument -Target $Destination -Message (
                            "'$Destination' is not on a drive that holds files. Give a folder or a file name.")))
            }
            # A slash at the end asks for a folder, and PowerShell may have dropped it.
            $PSBoundParameters['Destination'] = if ($Destination -match '[\\/]$') { $target.TrimEnd('\', '/') + '/' } else { $target }
        }
        $gathered = @{ Path = [Collections.Generic.List[string]]::new(); Edits = [Collections.Generic.List[hashtable]]::new() }
        foreach ($item in $items) {
            $file = ConvertTo-BridgeFilePath $item
            if ($null -eq $file -or -not $PSCmdlet.ShouldProcess($target, (ConvertTo-BridgePrintable "Restore $file"))) { continue }
            if ($item.PSObject.Properties['ChatId'] -and $item.PSObject.Properties['MessageId']) {
                $gathered.Edits.Add(@{ chat_id = "$($item.ChatId)"; message_id = "$($item.MessageId)" })
            }
            else { $gathered.Path.Add($file) }
        }
        if (-not $gathered.Path.Count -and -not $gathered.Edits.Count) { return }
        Invoke-BridgeQuery restore $PSBoundParameters -Gathered $gathered -Cmdlet $PSCmdlet |
            ForEach-Object { Get-Item -LiteralPath $_.Path -Force | Add-Member -NotePropertyName Backup -NotePropertyValue $_.Backup -PassThru }
    }
}
