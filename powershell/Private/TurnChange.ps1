function Invoke-BridgeTurnChange {
    # Asks the worker for the plan of an undo or a redo, has it confirmed, and has that very plan carried out.
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'It asks through the calling cmdlet.')]
    [CmdletBinding()]
    [OutputType('CursorChatsBridge.FileUndo')]
    param(
        [Parameter(Mandatory)] [ValidateSet('undo', 'redo')] [string] $Operation,
        [Parameter(Mandatory)] [Collections.IDictionary] $Parameter,
        [object[]] $Item,
        [Parameter(Mandatory)] [Management.Automation.PSCmdlet] $Cmdlet
    )
    # An empty pipeline asks for nothing, not for the latest turn.
    if (-not $Item -and ($Cmdlet.MyInvocation.ExpectingInput -or $Parameter.ContainsKey('InputObject'))) { return }
    if ($Item | Where-Object { -not $_.PSObject.Properties['ChatId'] }) {
        return $Cmdlet.WriteError((New-BridgeError BadInput 'Pipe in a chat, a message or a change. Give files with -Path.' InvalidArgument))
    }
    $request = ConvertTo-BridgeTurnRequest $Parameter $Item
    $request.what_if = [bool]$WhatIfPreference
    $plan = @(Invoke-BridgeWorker $Operation $request -Cmdlet $Cmdlet)
    if (-not $plan) { return }
    $request.plan_id = $plan[0].PlanId
    $obstacles = @($plan | Where-Object { $_.Action -in 'conflict', 'unknown', 'outside' })
    $isRefused = $obstacles -and -not $request['force']
    if ($isRefused -and $WhatIfPreference) { $Cmdlet.WriteWarning("Without -Force, no file would be changed: $($obstacles.Count) cannot be ${Operation}ne.") }
    # The worker words the refusal, and writes nothing.
    elseif ($isRefused) { return Invoke-BridgeWorker $Operation $request -Cmdlet $Cmdlet }

    $turn = if ($plan[0].Turn) { "turn $($plan[0].Turn)" } else { 'several turns' }
    $title = "$(if ($Operation -eq 'undo') { 'Undo' } else { 'Redo' }) $turn in $($plan[0].WorkspacePath)"
    $hasWork = @($plan | Where-Object { $_.Action -ne 'unchanged' }).Count -gt $obstacles.Count
    if (-not $hasWork) { $plan }
    elseif ($Cmdlet.ShouldProcess($title, ($plan | Out-String -Width 1000).Trim(), "${title}?")) { Invoke-BridgeWorker $Operation $request -Cmdlet $Cmdlet }
    elseif ($WhatIfPreference) { $plan }
}

function ConvertTo-BridgeTurnRequest {
    # The worker's arguments for the parameters and the piped chats, messages and changes.
    [CmdletBinding()]
    [OutputType([hashtable])]
    param([Parameter(Mandatory)] [Collections.IDictionary] $Parameter, [object[]] $Item)
    $request = ConvertTo-BridgeRequest $Parameter
    $request.Remove('input_object')
    if ($request['path']) { $request.path = @($request.path | ForEach-Object { ConvertTo-BridgeFilePath $_ }) }
    $request.chat_id = @(@($request['chat_id']; foreach ($piped in $Item) { "$($piped.ChatId)" }) -ne $null | Select-Object -Unique)
    $request.items = @(foreach ($piped in $Item) {
            $properties = $piped.PSObject.Properties
            if (-not $properties['MessageId']) { continue }
            # A message names a path too, and still stands for its whole turn.
            $isChange = $properties['Path'] -and -not $properties['Role']
            @{
                message_id = "$($piped.MessageId)"
                path       = if ($isChange) { "$($piped.Path)" } else { '' }
                onward     = [bool]($isChange -and $properties['Turn'] -and -not $piped.Turn)
            }
        })
    $request
}
