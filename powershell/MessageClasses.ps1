# Messages come by the ten thousand, and System.Text.Json fills a class several times faster than ConvertFrom-Json
# builds objects. A test keeps BridgeMessage in step with the worker's Message.
# Only PowerShell 7 loads this file: 5.1 fails on any class in a file whose path has a comma or an apostrophe.

class BridgeMessage {
    [string] $ChatId
    [string] $ChatName
    [string] $WorkspaceId
    [string] $WorkspacePath
    [string] $MessageId
    [datetime] $Time
    [bool] $TimeIsEstimated
    [string] $Role
    [string] $Kind
    [string] $State
    [string] $Text
    [string] $Tool
    [string] $Status
    [string] $Path
    [string] $Command
    [Nullable[long]] $ExitCode
    [string] $Output
    [string] $Model
    [string[]] $Attachments
    [Nullable[long]] $InputTokens
    [Nullable[long]] $OutputTokens
    [string] $Arguments
    [long] $Turn
}

class BridgeMessageBatch {
    [string] $event
    [string] $type
    [string[]] $guarded
    [BridgeMessage[]] $items
    # In place of the worker's "times" and "nested": Time is a DateTime already, and nothing is nested.
    [string[]] $Times = @()
    [string[]] $Nested = @()
}

$script:MessageBatchType = [BridgeMessageBatch]
