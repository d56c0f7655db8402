function Find-BridgePlugin {
    # The settings file that turns on the Claude Code plugin in this folder, or nothing.
    # It is read as text: the plugin's user may have no Python but uv's, and 5.1 rejects some valid JSON.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $project = [IO.Path]::Combine($ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath, '.claude')
    $user = if ($env:CLAUDE_CONFIG_DIR) { Resolve-BridgePath $env:CLAUDE_CONFIG_DIR } else { [IO.Path]::Combine((Get-BridgeUserFolder), '.claude') }
    # An earlier file overrules a later one.
    $files = [IO.Path]::Combine($project, 'settings.local.json'), [IO.Path]::Combine($project, 'settings.json'), [IO.Path]::Combine($user, 'settings.json')
    foreach ($file in $files) {
        $settings = Get-Content -LiteralPath $file -Raw -ErrorAction Ignore
        if ("$settings" -cnotmatch '"cursor@cursor-chats-bridge"\s*:\s*(true|false)') { continue }
        if ($Matches[1] -eq 'true') { $file }
        return
    }
}
