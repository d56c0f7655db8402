function New-BridgeStep {
    # One change to the machine. Apply and Undo are given Data; Undo must also cope with an Apply that got half way.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only builds an object.')]
    [CmdletBinding()]
    [OutputType([psobject])]
    param(
        [Parameter(Mandatory)] [string] $Action,
        [Parameter(Mandatory)] [string] $Target,
        [object] $Data,
        [Parameter(Mandatory)] [scriptblock] $Apply,
        [scriptblock] $Undo
    )
    [pscustomobject]@{ Action = $Action; Target = $Target; Data = $Data; Apply = $Apply; Undo = $Undo; Result = $null }
}

function Invoke-BridgeStep {
    # Applies a step if -WhatIf and -Confirm allow, and adds it to Started.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Asks through the calling cmdlet.')]
    [CmdletBinding()]
    [OutputType([void])]
    param(
        [Parameter(Mandatory)] [psobject] $Step,
        [Parameter(Mandatory)] [AllowEmptyCollection()] [Collections.Generic.List[psobject]] $Started,
        [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet
    )
    if (-not $Cmdlet.ShouldProcess($Step.Target, $Step.Action)) { return }
    Write-Progress -Id 2 -Activity $Cmdlet.MyInvocation.MyCommand.Name -Status $Step.Action
    $Started.Add($Step)
    try { $Step.Result = & $Step.Apply $Step.Data }
    finally { Write-Progress -Id 2 -Activity $Cmdlet.MyInvocation.MyCommand.Name -Completed }
}

function Undo-BridgeStep {
    # Takes steps back, last first. One that fails does not keep the others from being taken back.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [AllowEmptyCollection()] [psobject[]] $Started)
    for ($index = $Started.Count - 1; $index -ge 0; $index--) {
        $step = $Started[$index]
        if (-not $step.Undo) { continue }
        try { $null = & $step.Undo $step.Data }
        catch { Write-Warning "Could not take back '$($step.Action)' on $($step.Target): $_" }
    }
}

function Invoke-BridgeTool {
    # Runs a program that has to succeed, and throws with its own words if it does not.
    [CmdletBinding()]
    [OutputType([void])]
    param(
        [Parameter(Mandatory)] [string] $Name,
        [string[]] $ArgumentList = @(),
        [string] $InputText,
        [string] $WorkingDirectory = $script:ModuleRoot
    )
    $result = Invoke-BridgeProgram (Resolve-BridgeProgram $Name) $ArgumentList -InputText $InputText -WorkingDirectory $WorkingDirectory
    if ($result.ExitCode) {
        throw (New-BridgeError ProgramFailed -Target $Name -Message (
                "'$([IO.Path]::GetFileName($Name)) $ArgumentList' failed: $("$($result.Error) $($result.Output)".Trim())"))
    }
}

function Invoke-BridgeOperation {
    # A worker call whose errors the caller can catch, by passing -ErrorAction Stop.
    [CmdletBinding()]
    [OutputType([psobject])]
    param([Parameter(Mandatory)] [string] $Operation, [hashtable] $Request = @{}, [string] $Python)
    Invoke-BridgeWorker $Operation $Request -Cmdlet $PSCmdlet -Python $Python
}

function ConvertTo-BridgeError {
    # A caught error as the cmdlet's own: its id and message stay, the names of private functions go.
    [CmdletBinding()]
    [OutputType([Management.Automation.ErrorRecord])]
    param([Parameter(Mandatory)] [Management.Automation.ErrorRecord] $Caught)
    $id = $Caught.FullyQualifiedErrorId -replace ',.*'
    New-BridgeError $id $Caught.Exception.GetBaseException().Message $Caught.CategoryInfo.Category $Caught.TargetObject
}
