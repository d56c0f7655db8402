function Register-BridgeCompleter {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $completer = { Get-BridgeCompletion -Parameter $args[1] -Word $args[2] }
    $commands = @(Get-ChildItem -Path function:*-Cursor* | Where-Object ModuleName -EQ CursorChatsBridge | ForEach-Object { $_.Name })
    foreach ($parameter in 'Workspace', 'ExcludeWorkspace', 'IncludeWorkspace', 'Name', 'ChatId', 'Since', 'Until', 'Before', 'Timeout') {
        Register-ArgumentCompleter -CommandName $commands -ParameterName $parameter -ScriptBlock $completer
    }
}

function Get-BridgeCompletion {
    [CmdletBinding()]
    [OutputType([Management.Automation.CompletionResult])]
    param([Parameter(Mandatory)] [string] $Parameter, [string] $Word)
    $Word = $Word.Trim('''"')
    # A path from here is left to PowerShell's own completion of folders.
    if ($Word -match '^[.~]') { return }
    foreach ($choice in Get-BridgeChoice $Parameter) {
        $label = (ConvertTo-BridgePrintable $(if ($choice.Label) { $choice.Label } else { $choice.Value })) -replace '\n', ' '
        if (-not ($choice.Value.StartsWith($Word, 'OrdinalIgnoreCase') -or $choice.Name.IndexOf($Word, [StringComparison]::OrdinalIgnoreCase) -ge 0)) { continue }
        $text = ConvertTo-BridgePrintable $choice.Value
        if ($text -notmatch '\A([a-z][\w.-]*|\d\d:\d\d|\d+[mhd])\z') {
            $text = "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        [Management.Automation.CompletionResult]::new($text, $label, 'ParameterValue', $label)
    }
}

function Get-BridgeChoice {
    # A choice is offered when its Value begins with what was typed, or its Name holds it.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [string] $Parameter)
    if ($Parameter -in 'Since', 'Until', 'Before') {
        $weekdays = 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday', 'sunday'
        $times = 'today', 'yesterday', 'this week', 'last week', 'this month', 'last month', '09:00', '30m', '2h', '3d'
        return $times + $weekdays | ForEach-Object { @{ Value = $_; Name = ''; Label = $_ } }
    }
    if ($Parameter -eq 'Timeout') { return '1m', '5m', '30m', '1h' | ForEach-Object { @{ Value = $_; Name = ''; Label = $_ } } }
    $snapshot = Read-BridgeSnapshot
    if (-not $snapshot -or -not $snapshot.PSObject.Properties['recent_chats']) { return }
    if ($Parameter -eq 'ChatId') {
        return $snapshot.recent_chats | ForEach-Object { @{ Value = "$($_.composer_id)"; Name = "$($_.composer_name)"; Label = "$($_.composer_name)" } }
    }
    $known = @($snapshot.workspaces.PSObject.Properties | ForEach-Object { $_.Value } | Where-Object workspace_path)
    foreach ($group in $known | Group-Object workspace_name) {
        # A name that two folders share would select both.
        $paths = @($group.Group | ForEach-Object { $_.workspace_path } | Sort-Object -Unique)
        foreach ($path in $paths) { @{ Value = $(if ($paths.Count -gt 1) { $path } else { $group.Name }); Name = $group.Name; Label = $path } }
    }
}
