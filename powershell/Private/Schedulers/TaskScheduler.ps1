function ConvertTo-BridgeTaskXml {
    # The task as XML. The switches of schtasks cannot allow running on battery and cut a long command short.
    [CmdletBinding()]
    [OutputType([string])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [Parameter(Mandatory)] [string] $UserId, [switch] $Watch)
    $program = [Security.SecurityElement]::Escape('"' + $Command[0] + '"')
    $arguments = [Security.SecurityElement]::Escape((ConvertTo-BridgeCommandLine ($Command | Select-Object -Skip 1)))
    # A run's time is up after a sleep, so the next one starts when the user comes back.
    $onReturn = if ($Watch) {
        "<LogonTrigger><UserId>$UserId</UserId></LogonTrigger>"
        "<SessionStateChangeTrigger><StateChange>SessionUnlock</StateChange><UserId>$UserId</UserId></SessionStateChangeTrigger>"
    }
    # A time trigger with no duration repeats for ever, and needs neither a new logon nor an administrator.
    @"
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>$script:TaskDescription</Description></RegistrationInfo>
  <Triggers>
    <TimeTrigger>
      <Repetition><Interval>PT${IntervalMinutes}M</Interval></Repetition>
      <StartBoundary>$([datetime]::Now.ToString('s'))</StartBoundary>
    </TimeTrigger>
    $onReturn
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>$UserId</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>$(if ($Watch) { 'Parallel' } else { 'IgnoreNew' })</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
    <ExecutionTimeLimit>PT$(Get-BridgeTimeLimit $IntervalMinutes -Watch:$Watch)M</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec>
      <Command>$program</Command>
      <Arguments>$arguments</Arguments>
    </Exec>
  </Actions>
</Task>
"@
}

function Get-BridgeTaskSchedulerJob {
    [CmdletBinding()]
    [OutputType([hashtable])]
    param()
    # The XML is the only answer of schtasks that is not translated.
    $result = Invoke-BridgeProgram (Resolve-BridgeProgram schtasks) '/Query', '/TN', $script:TaskName, '/XML'
    if ($result.ExitCode -eq 0 -and $result.Output -match '<Task') {
        @{ Definition = $result.Output; IsEnabled = $result.Output -notmatch '<Enabled>false</Enabled>' }
    }
}

function Register-BridgeTaskSchedulerJob {
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [string[]] $Command, [Parameter(Mandatory)] [int] $IntervalMinutes, [switch] $Watch)
    $xml = ConvertTo-BridgeTaskXml $Command $IntervalMinutes -Watch:$Watch -UserId ([Security.Principal.WindowsIdentity]::GetCurrent().User.Value)
    $file = [IO.Path]::GetTempFileName()
    try {
        [IO.File]::WriteAllText($file, $xml, [Text.Encoding]::Unicode)
        Invoke-BridgeTool schtasks '/Create', '/TN', $script:TaskName, '/XML', $file, '/F'
    }
    catch { throw "$_ If an administrator or another user made a task named $script:TaskName, delete it in Task Scheduler." }
    finally { [IO.File]::Delete($file) }
    # If this fails, the first run only comes an interval later.
    if ($Watch) { $null = Invoke-BridgeProgram (Resolve-BridgeProgram schtasks) '/Run', '/TN', $script:TaskName }
}

function Unregister-BridgeTaskSchedulerJob {
    [CmdletBinding()]
    [OutputType([void])]
    param()
    # A run under way would keep the runtime's files open. This fails harmlessly when there is none.
    $null = Invoke-BridgeProgram (Resolve-BridgeProgram schtasks) '/End', '/TN', $script:TaskName
    Invoke-BridgeTool schtasks '/Delete', '/TN', $script:TaskName, '/F'
}
