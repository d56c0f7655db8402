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
    [CmdletBinding()]
    [OutputType([string])]
    param([string] $Text)
    ([pscustomobject]@{ PSTypeName = 'CursorChatsBridge.Item' }).ToPrintable($Text)
}
