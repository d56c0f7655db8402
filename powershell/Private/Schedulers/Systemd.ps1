function ConvertTo-BridgeSystemdService {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $TimeLimitMinutes)
    # systemd refuses a program whose own path has a quote or a backslash in it, so sh starts the program.
    $arguments = @('exec "$@"', 'sh') + $Command | ForEach-Object { '"' + ($_ -replace '[\\"]', '\$0' -replace '[%$]', '$0$0') + '"' }
    @"
[Unit]
Description=$script:TaskDescription

[Service]
ExecStart=/bin/sh -c $arguments
RuntimeMaxSec=${TimeLimitMinutes}min
Nice=10
"@
}

function ConvertTo-BridgeSystemdTimer {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    # With a shorter pause, a watcher that fails at once would reach systemd's limit of 5 starts in 10 seconds.
    $schedule = if ($Watch) { 'OnActiveSec=1s', 'OnUnitInactiveSec=4s', 'AccuracySec=1s' }
    else { 'OnActiveSec=1min', "OnUnitActiveSec=${IntervalMinutes}min", 'AccuracySec=10s' }
    @"
[Unit]
Description=Starts $script:TaskName.service

[Timer]
$($schedule -join "`n")

[Install]
WantedBy=timers.target
"@
}

function Get-BridgeUnitPath {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [ValidateSet('service', 'timer')] [string] $Kind)
    $config = if ($env:XDG_CONFIG_HOME) { $env:XDG_CONFIG_HOME } else { [IO.Path]::Combine((Get-BridgeUserFolder), '.config') }
    [IO.Path]::Combine($config, 'systemd', 'user', "$script:TaskName.$Kind")
}

function Get-BridgeSystemdJob {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    $path = Get-BridgeUnitPath service
    if (-not [IO.File]::Exists($path)) { return }
    $active = Invoke-BridgeProgram (Resolve-BridgeProgram systemctl) '--user', 'is-active', "$script:TaskName.timer"
    @{ Definition = [IO.File]::ReadAllText($path); IsEnabled = $active.ExitCode -eq 0 }
}

function Register-BridgeSystemdJob {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    $units = @{
        (Get-BridgeUnitPath service) = ConvertTo-BridgeSystemdService $Command (Get-BridgeTimeLimit $IntervalMinutes -Watch:$Watch)
        (Get-BridgeUnitPath timer)   = ConvertTo-BridgeSystemdTimer $IntervalMinutes -Watch:$Watch
    }
    Write-BridgeJobFile $units -Load {
        Invoke-BridgeTool systemctl '--user', 'daemon-reload'
        Invoke-BridgeTool systemctl '--user', 'enable', "$script:TaskName.timer"
        Invoke-BridgeTool systemctl '--user', 'restart', "$script:TaskName.timer"
    }
}

function Unregister-BridgeSystemdJob {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    # The files go even from a session that cannot reach the user manager.
    $systemctl, $timer = (Resolve-BridgeProgram systemctl), (Get-BridgeUnitPath timer)
    $null = Invoke-BridgeProgram $systemctl '--user', 'disable', '--now', "$script:TaskName.timer"
    $null = Invoke-BridgeProgram $systemctl '--user', 'stop', "$script:TaskName.service"
    $link = [IO.Path]::Combine([IO.Path]::GetDirectoryName($timer), 'timers.target.wants', "$script:TaskName.timer")
    Remove-BridgePath $link, $timer, (Get-BridgeUnitPath service)
    $null = Invoke-BridgeProgram $systemctl '--user', 'daemon-reload'
}
