function Get-BridgeInstallChoice {
    # What an install is to set up: the parameters that were given, and for the others what the previous install did.
    # Wanted maps an option of claude_config/scopes.py to whether its entry should exist.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [Collections.IDictionary] $Parameter, [Parameter(Mandatory)] [hashtable] $Record)
    $given = @{}
    foreach ($name in $Parameter.Keys) { $given[$name] = $Parameter[$name] }
    $scopes = @($Record.Registrations | Where-Object { $_.Scope -in $script:ServerScopes -and -not $_.Distribution } | ForEach-Object { $_.Scope })
    $installedWsl = @(Get-BridgeRecordedWsl $Record)
    $namedWsl = @($given['Wsl'] | Where-Object { $_ })
    $removesWsl = $given.ContainsKey('Wsl') -and -not $namedWsl
    $hasNamedScope = $given['Scope'] -or $Record.HasNamedScope -or 'project' -in $scopes
    $hasProjectNotes = [bool]($Record.Registrations | Where-Object { $_.Scope -eq 'notes' -and $_.Folder })
    $wantsNotes = if ($given.ContainsKey('LiveNotes')) { [bool]$given.LiveNotes } else { $hasProjectNotes }
    # On Windows, Claude Code reads a project's own settings, and so its notes, only in sessions that start in its top folder.
    $needsUserScope = (Test-BridgeWindows) -and (-not $scopes -or ($wantsNotes -and -not $hasNamedScope))
    $choice = @{
        NoTask          = $Record.Version -and -not $Record.Scheduler -and -not ($given.ContainsKey('NoWatch') -or $given['IntervalMinutes'])
        NoWatch         = $Record.NoWatch
        NoClaude        = ($Record.Version -or $namedWsl) -and -not $scopes -and -not $given['Scope']
        IntervalMinutes = $(if ($Record.IntervalMinutes) { $Record.IntervalMinutes } else { 5 })
        Scope           = $(if ('user' -in $scopes -or $needsUserScope) { 'user' } else { 'local' })
        HasNamedScope   = $hasNamedScope
    }
    foreach ($name in @($choice.Keys)) { if ($given.ContainsKey($name)) { $choice[$name] = $given[$name] } }
    $choice.Wsl = @(if (-not $removesWsl) { $installedWsl; $namedWsl | Where-Object { $_ -notin $installedWsl } | Sort-Object -Unique })
    $choice.RemovedWsl = @(if ($removesWsl) { $installedWsl })
    $choice.Wanted = @{}
    if (-not $choice.NoClaude) { $choice.Wanted["Scope $($choice.Scope)"] = $true }
    if ($choice.Wanted['Scope user'] -and 'user' -notin $scopes -and $hasProjectNotes) { $choice.Wanted.LiveNotes = $true }
    foreach ($name in 'ClaudeDesktop', 'SessionBrief', 'LiveNotes', 'AllowTools') {
        if ($given.ContainsKey($name)) { $choice.Wanted[$name] = [bool]$given[$name] }
    }
    $choice
}
