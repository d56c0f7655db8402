function New-BridgeError {
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSUseShouldProcessForStateChangingFunctions', '', Justification = 'Only builds an object.')]
    [CmdletBinding()]
    [OutputType([Management.Automation.ErrorRecord])]
    param(
        [Parameter(Mandatory)] [string] $Id,
        [Parameter(Mandatory)] [string] $Message,
        [Management.Automation.ErrorCategory] $Category = 'InvalidOperation',
        [object] $Target
    )
    $exception = [InvalidOperationException]::new((ConvertTo-BridgePrintable $Message))
    [Management.Automation.ErrorRecord]::new($exception, $Id, $Category, $Target)
}

function ConvertTo-BridgePrintable {
    # For text that has not come through the worker, such as what the user typed or another program printed.
    [CmdletBinding()]
    [OutputType([string])]
    param([string] $Text)
    $Text -replace '\r\n', "`n" -replace '[\p{Cc}\u202A-\u202E\u2066-\u2069-[\n\t]]', [char]0xFFFD
}

function Import-BridgePreference {
    # A module sees only global preference variables, so a script's own $ErrorActionPreference or -WhatIf would be lost.
    # This copies them into the function that calls it. A common parameter given to the cmdlet still wins.
    [CmdletBinding()]
    [OutputType([void])]
    param([Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet)
    $variables = @{
        ErrorAction = 'ErrorActionPreference'; WarningAction = 'WarningPreference'; Verbose = 'VerbosePreference'
        ProgressAction = 'ProgressPreference'; WhatIf = 'WhatIfPreference'; Confirm = 'ConfirmPreference'
    }
    foreach ($parameter in $variables.Keys) {
        $name, $bound = $variables[$parameter], $Cmdlet.MyInvocation.BoundParameters
        $value = if ($bound.ContainsKey($parameter)) { $bound[$parameter] } else { $Cmdlet.GetVariableValue($name) }
        # On 5.1, every command that finds Ignore in a preference variable throws.
        if ("$value" -eq 'Ignore') { $value = 'SilentlyContinue' }
        elseif ($bound.ContainsKey($parameter)) { continue }
        Set-Variable -Name $name -Value $value -Scope 1 -WhatIf:$false -Confirm:$false
    }
}
