function Register-BridgeCompleter {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $completer = { Get-BridgeCompletion -Parameter $args[1] -Word $args[2] }
    $commands = @(Get-ChildItem -Path function:*-Cursor* | Where-Object ModuleName -EQ CursorChatsBridge | ForEach-Object Name)
    foreach ($parameter in 'Workspace', 'ExcludeWorkspace', 'Name', 'ChatId', 'Since', 'Until', 'Before') {
        Register-ArgumentCompleter -CommandName $commands -ParameterName $parameter -ScriptBlock $completer
    }
}

function Get-BridgeCompletion {
    [CmdletBinding()]
    [OutputType([Management.Automation.CompletionResult])]
    param([Parameter(Mandatory)] [string] $Parameter, [string] $Word)
    $Word = $Word.Trim('''"')
    foreach ($choice in Get-BridgeChoice $Parameter) {
        $label = (ConvertTo-BridgePrintable $choice.Label) -replace '\n', ' '
        if (-not ($choice.Value.StartsWith($Word, 'OrdinalIgnoreCase') -or $label.IndexOf($Word, [StringComparison]::OrdinalIgnoreCase) -ge 0)) { continue }
        $text = ConvertTo-BridgePrintable $choice.Value
        if ($text -notmatch '\A([a-z][\w.-]*|\d\d:\d\d|\d+[mhd])\z') {
            $text = "'" + [Management.Automation.Language.CodeGeneration]::EscapeSingleQuotedStringContent($text) + "'"
        }
        [Management.Automation.CompletionResult]::new($text, $label, 'ParameterValue', $label)
    }
}

function Get-BridgeChoice {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [string] $Parameter)
    if ($Parameter -in 'Since', 'Until', 'Before') {
        return 'today', 'yesterday', '09:00', '30m', '2h', '3d' | ForEach-Object { @{ Value = $_; Label = $_ } }
    }
    $snapshot = Read-BridgeSnapshot
    if (-not $snapshot -or -not $snapshot.PSObject.Properties['recent_chats']) { return }
    if ($Parameter -eq 'ChatId') {
        return $snapshot.recent_chats | ForEach-Object { @{ Value = "$($_.composer_id)"; Label = "$($_.composer_name)" } }
    }
    $known = @($snapshot.workspaces.PSObject.Properties | ForEach-Object Value | Where-Object workspace_path)
    foreach ($group in $known | Group-Object workspace_name) {
        # A name that two folders share would select both.
        $paths = @($group.Group | ForEach-Object workspace_path | Sort-Object -Unique)
        foreach ($path in $paths) { @{ Value = $(if ($paths.Count -gt 1) { $path } else { $group.Name }); Label = $path } }
    }
}
