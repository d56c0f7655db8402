function ConvertTo-BridgePlist {
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    $arguments = $Command | ForEach-Object { "    <string>$([Security.SecurityElement]::Escape($_))</string>" }
    $schedule = if ($Watch) { '<key>KeepAlive</key><true/>' } else { "<key>StartInterval</key><integer>$($IntervalMinutes * 60)</integer>" }
    @"
<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>$script:TaskName</string>
  <key>ProgramArguments</key>
  <array>
$($arguments -join "`n")
  </array>
  $schedule
  <key>RunAtLoad</key><true/>
  <key>ProcessType</key><string>Background</string>
</dict>
</plist>
"@
}

function Get-BridgePlistPath {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    [IO.Path]::Combine((Get-BridgeUserFolder), 'Library', 'LaunchAgents', "$script:TaskName.plist")
}

function Get-BridgeLaunchdDomain {
    [CmdletBinding()]
    [OutputType([string])]
    param()
    'gui/' + (Invoke-BridgeProgram '/usr/bin/id' '-u').Output.Trim()
}

function Invoke-BridgeLaunchctl {
    # Whether launchctl could do this to the agent: print it, enable it, or boot it out.
    [CmdletBinding()]
    [OutputType([bool])]
    param([Parameter(Mandatory)] [string] $Verb)
    (Invoke-BridgeProgram (Resolve-BridgeProgram launchctl) $Verb, "$(Get-BridgeLaunchdDomain)/$script:TaskName").ExitCode -eq 0
}

function Get-BridgeLaunchdJob {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    $path = Get-BridgePlistPath
    if ([IO.File]::Exists($path)) { @{ Definition = [IO.File]::ReadAllText($path); IsEnabled = Invoke-BridgeLaunchctl print } }
}

function Register-BridgeLaunchdJob {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    Write-BridgeJobFile @{ (Get-BridgePlistPath) = ConvertTo-BridgePlist $Command $IntervalMinutes -Watch:$Watch } -Load {
        # launchd refuses to load an agent that is loaded already.
        $null = Invoke-BridgeLaunchctl bootout
        # It also refuses, with the same "Bootstrap failed: 5", one that is disabled or is still being unloaded.
        $null = Invoke-BridgeLaunchctl enable
        $bootstrap = 'bootstrap', (Get-BridgeLaunchdDomain), (Get-BridgePlistPath)
        foreach ($attempt in 1..5) {
            if ((Invoke-BridgeProgram (Resolve-BridgeProgram launchctl) $bootstrap).ExitCode -eq 0) { return }
            Start-Sleep -Milliseconds (300 * $attempt)
        }
        Invoke-BridgeTool launchctl $bootstrap
    }
}

function Unregister-BridgeLaunchdJob {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    $null = Invoke-BridgeLaunchctl bootout
    Remove-BridgePath (Get-BridgePlistPath)
}
