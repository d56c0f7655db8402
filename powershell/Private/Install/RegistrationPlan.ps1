function Get-BridgeRegistrationStep {
    # The steps that give Claude's files the chosen entries. Other entries of ours are brought up to date.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [hashtable] $Choice, [Parameter(Mandatory)] [hashtable] $Record, [Parameter(Mandatory)] [string] $Python, [hashtable[]] $Wsl = @())
    $reading = @{ Record = $Record; WorkerPython = $Python; Wsl = $Wsl }
    if ([IO.File]::Exists($Python)) { $reading.Python = $Python }
    if (-not $Choice.NoClaude -or $Choice.Wanted['SessionBrief']) { $reading.BriefEverywhere = [bool]$Choice.NoClaude }
    try { $registrations = @(Get-BridgeRegistration @reading) }
    catch {
        if ([IO.File]::Exists($Python)) { throw }
        # Only -WhatIf and -Confirm get here: the environment that could read Claude's files has not been made.
        $options = @($Choice.Wanted.Keys | Where-Object { $Choice.Wanted[$_] }) + @($Choice.Wsl | ForEach-Object { "Wsl $_" })
        return $options | Sort-Object | ForEach-Object {
            New-BridgeStep "Register $script:ServerName" "Claude (-$_)" -Apply { throw 'The private Python environment is needed for this.' }
        }
    }
    foreach ($registration in $registrations) {
        if ($Choice.NoClaude -and $registration.Scope -in $script:ServerScopes -and -not $registration.Distribution) { continue }
        $isWanted = if ($registration.Distribution) { Test-BridgeWantedInWsl $registration $Choice $registrations }
        else { Test-BridgeWantedHere $registration $Choice @($registrations | Where-Object { -not $_.Distribution }) }
        if ($null -ne $isWanted -and $registration.Error -and ($isWanted -or $registration.IsRecorded)) {
            throw (New-BridgeError ClaudeConfigUnreadable $registration.Error InvalidData $registration.File)
        }
        if ($null -eq $isWanted) { $isWanted = Test-BridgeKeptRegistration $registration $registrations }
        if ($isWanted -and -not $registration.IsCurrent) {
            $entry, $verb = $registration.WantedEntry, $(if ($registration.Entry) { 'Update' } else { 'Register' })
        }
        elseif (-not $isWanted -and $registration.IsOurs) { $entry, $verb = '', 'Remove' }
        else { continue }
        New-BridgeStep "$verb $script:ServerName" $registration.Label -Data @{ Registration = $registration; Python = $Python; Entry = $entry; Record = $Record } -Apply {
            Set-BridgeRegistration $args[0].Registration $args[0].Entry -Python $args[0].Python
            if ($args[0].Entry) { $args[0].Record.Registrations = @($args[0].Record.Registrations) + $args[0].Registration }
        } -Undo { Edit-BridgeRegistration $args[0].Registration $args[0].Registration.Entry $args[0].Python }
    }
}

function Test-BridgeWantedHere {
    # Whether a place on this system should hold an entry, or nothing if the parameters do not say.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [hashtable] $Choice, [Parameter(Mandatory)] [psobject[]] $All)
    $isWanted = $Choice.Wanted[$Registration.Option]
    $servers = @($All | Where-Object { $_.AppliesHere -and $_.Scope -in $script:ServerScopes })
    $server = @($servers | Where-Object { $Choice.Wanted[$_.Option] }) + @($servers | Where-Object { $_.IsOurs }) | Select-Object -First 1
    # The setting is meant for Claude Code in WSL.
    if ($isWanted -and $Registration.IsSetting -and -not $server -and $Choice.Wsl) { return }
    if (-not ($isWanted -and $Registration.FollowsServer)) {
        if ($Registration.AppliesHere) { $isWanted }
        return
    }
    # In a project that lacks the server, every prompt would show "hook failed".
    if (-not $server) {
        throw (New-BridgeError ServerNotRegistered "-$($Registration.Option) needs the server in Claude Code. Leave out -NoClaude, and name a -Scope." InvalidArgument)
    }
    # The entry for all projects takes the place of each project's own, or notes would come twice.
    if (-not $server.Folder -or ($All | Where-Object { $_.Scope -eq $Registration.Scope -and $_.AppliesHere -and $_.IsOurs -and -not $_.Folder })) {
        if ($Registration.Folder) { $false } elseif ($Registration.AppliesHere) { $true }
    }
    elseif ($Registration.Folder -and [IO.Path]::GetFullPath($Registration.Folder) -eq [IO.Path]::GetFullPath($server.Folder)) { $true }
}

function Test-BridgeWantedInWsl {
    # Whether a place in a distribution should hold an entry, or nothing if the parameters do not say.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [hashtable] $Choice, [Parameter(Mandatory)] [psobject[]] $All)
    if ($Registration.Distribution -in $Choice.RemovedWsl) { return $false }
    if (-not $Registration.IsSetting) { return $true }
    if ($Choice.Wanted.ContainsKey($Registration.Option)) { return $Choice.Wanted[$Registration.Option] }
    # A distribution that is added later gets what was asked for earlier.
    if ($All | Where-Object { $_.Scope -eq $Registration.Scope -and $_.IsOurs }) { $true }
}

function Test-BridgeKeptRegistration {
    # Whether a place that the parameters do not mention should hold our entry.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [psobject] $Registration, [Parameter(Mandatory)] [psobject[]] $All)
    # On Windows a project has two keys, which share their label.
    if ($All | Where-Object { $_.IsOurs -and $_.Label -ceq $Registration.Label -and $_.File -eq $Registration.File }) { return $true }
    # Another program's entry in .mcp.json is the team's; in the user's own files it is an earlier install.
    $Registration.Entry -and -not $Registration.FollowsServer -and $Registration.Scope -ne 'project'
}
