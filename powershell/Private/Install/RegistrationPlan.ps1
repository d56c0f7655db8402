function Get-BridgeRegistrationStep {
    # Wanted maps a scope to whether it should hold an entry. Elsewhere, entries that exist are brought up to date.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Wanted, [Parameter(Mandatory)] [hashtable] $Record, [Parameter(Mandatory)] [string] $Python, [switch] $NoClaude)
    $reading = @{ Record = $Record; Worker = Get-BridgeWorkerCommand $Python }
    if ([IO.File]::Exists($Python)) { $reading.Python = $Python }
    if (-not $NoClaude -or $Wanted['hook']) { $reading.BriefEverywhere = $NoClaude.IsPresent }
    try { $registrations = @(Get-BridgeRegistration @reading) }
    catch {
        if ([IO.File]::Exists($Python)) { throw }
        # Only -WhatIf and -Confirm get here: the environment that could read Claude's files has not been made.
        return $Wanted.Keys | Where-Object { $Wanted[$_] } | Sort-Object | ForEach-Object {
            New-BridgeStep "Register $script:ServerName" "Claude ($_)" -Apply { throw 'The private Python environment is needed for this.' }
        }
    }
    foreach ($registration in $registrations) {
        if ($NoClaude -and $registration.Scope -in $script:ServerScopes) { continue }
        $isWanted = Test-BridgeWantedRegistration $registration $Wanted $registrations
        if ($null -ne $isWanted -and $registration.Error -and ($isWanted -or $registration.Scope -notin 'notes', 'allow')) {
            throw (New-BridgeError ClaudeConfigUnreadable $registration.Error InvalidData $registration.File)
        }
        # Somebody else's entry in .mcp.json is the team's; in the user's own files it is an earlier install.
        if ($null -eq $isWanted) { $isWanted = $registration.IsOurs -or ($registration.Entry -and $registration.Scope -notin 'project', 'notes', 'allow') }
        if ($isWanted -and -not $registration.IsCurrent) {
            $entry, $verb = $registration.WantedEntry, $(if ($registration.Entry) { 'Update' } else { 'Register' })
        }
        elseif (-not $isWanted -and $registration.IsOurs) { $entry, $verb = '', 'Remove' }
        else { continue }
        New-BridgeStep "$verb $script:ServerName" (Format-BridgeRegistration $registration) -Data @{ Registration = $registration; Python = $Python; Entry = $entry; Record = $Record } -Apply {
            Set-BridgeRegistration $args[0].Registration $args[0].Entry -Python $args[0].Python
            if ($args[0].Entry) { $args[0].Record.Registrations = @($args[0].Record.Registrations) + $args[0].Registration }
        } -Undo { Edit-BridgeRegistration $args[0].Registration $args[0].Registration.Entry $args[0].Python }
    }
}

function Test-BridgeWantedRegistration {
    # Whether a place should hold an entry, or nothing if the parameters do not say.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [hashtable] $Wanted, [Parameter(Mandatory)] [psobject[]] $All)
    if (-not $Wanted.ContainsKey($Registration.Scope)) { return }
    if ($Registration.Scope -notin 'notes', 'allow' -or -not $Wanted[$Registration.Scope]) {
        if ($Registration.AppliesHere) { $Wanted[$Registration.Scope] }
        return
    }
    # These follow the server: in a project that lacks it, every prompt would show "hook failed".
    $servers = @($All | Where-Object { $_.AppliesHere -and $_.Scope -in $script:ServerScopes })
    $server = @($servers | Where-Object { $Wanted[$_.Scope] }) + @($servers | Where-Object { $_.IsOurs }) | Select-Object -First 1
    if (-not $server) {
        throw (New-BridgeError ServerNotRegistered '-LiveNotes and -AllowTools need the server in Claude Code. Leave out -NoClaude.' InvalidArgument)
    }
    # The entry for all projects takes the place of each project's own, or notes would come twice.
    if (-not $server.Folder -or ($All | Where-Object { $_.Scope -eq $Registration.Scope -and $_.AppliesHere -and $_.IsOurs -and -not $_.Folder })) {
        if ($Registration.Folder) { $false } elseif ($Registration.AppliesHere) { $true }
    }
    elseif ($Registration.Folder -and [IO.Path]::GetFullPath($Registration.Folder) -eq [IO.Path]::GetFullPath($server.Folder)) { $true }
}
