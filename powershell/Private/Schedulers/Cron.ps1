function ConvertTo-BridgeCronLine {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    # cron counts within the hour or the day, so an interval that does not divide them comes round sooner, never later.
    $when = if ($IntervalMinutes -lt 60) { "*/$IntervalMinutes *" }
    elseif ($IntervalMinutes -lt 1440) { "0 */$([Math]::Floor($IntervalMinutes / 60))" }
    else { '0 12' }
    # cron ends the command at a bare %, and crons differ on \\, so a backslash is always followed by a quote.
    $arguments = $Command | ForEach-Object { "'" + $_.Replace('\', "\`0").Replace("'", "'\''").Replace("`0", "''").Replace('%', '\%') + "'" }
    "$when * * * timeout $(60 * (Get-BridgeTimeLimit $IntervalMinutes -Watch:$Watch)) $arguments >/dev/null 2>&1 # $script:TaskName"
}

function Read-BridgeCrontab {
    # The user's crontab. Throws unless it was read exactly, since writing replaces the whole table.
    [CmdletBinding()]
    [OutputType([string])]
    param()
    $result = Invoke-BridgeProgram (Resolve-BridgeProgram crontab) '-l' -Environment @{ LC_ALL = 'C' }
    if ($result.ExitCode -and $result.Error -match 'no crontab|No such file') { return '' }
    if ($result.ExitCode -or $result.Output.IndexOf([char]0xFFFD) -ge 0) {
        $reason = if ($result.ExitCode) { $result.Error.Trim() } else { 'it is not UTF-8' }
        throw (New-BridgeError CrontabUnreadable "Your crontab cannot be read ($reason), so it was left as it is. Correct that, or pass -NoTask." ReadError)
    }
    $result.Output
}

function Write-BridgeCronLine {
    # Puts this line in place of ours. Every other line stays as it is.
    [CmdletBinding()]
    [OutputType([void])]
    param([string] $Line)
    $table = (Read-BridgeCrontab) -replace "(?m)^.* # $script:TaskName`$\n?" -replace '(?<=[^\n])\z', "`n"
    Invoke-BridgeTool crontab '-' -InputText $(if ($Line) { "$table$Line`n" } else { $table })
}

function Get-BridgeCronJob {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    if ((Read-BridgeCrontab) -match "(?m)^.* # $script:TaskName`$") {
        @{ Definition = $Matches[0]; IsEnabled = -not $Matches[0].TrimStart().StartsWith('#') }
    }
}

function Register-BridgeCronJob {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    Write-BridgeCronLine (ConvertTo-BridgeCronLine $Command $IntervalMinutes -Watch:$Watch)
    # cron cannot be asked to run a job now. If this fails, the first run only comes an interval later.
    $firstRun = @('-c', 'timeout "$@" </dev/null >/dev/null 2>&1 &', 'sh', "$(Get-BridgeTimeLimit $IntervalMinutes -Watch)m") + $Command
    if ($Watch) { $null = Invoke-BridgeProgram '/bin/sh' $firstRun -WorkingDirectory '/' }
}

function Unregister-BridgeCronJob {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    Write-BridgeCronLine ''
}
