function Send-CursorPrompt {
    <#
    .SYNOPSIS
    Fills in a Cursor chat with a prompt, for you to confirm.
    .DESCRIPTION
    Opens Cursor's prompt link. Nothing runs until you send the prompt in Cursor, and none of Cursor's data is written.
    A text that a link cannot carry goes to a file in the home folder, which the prompt names and which is kept for a
    week. The prompt ends with a short mark, by which Wait-CursorAgent finds its chat. With no desktop, the link is
    printed. The link has not been tried in a live Cursor.
    .PARAMETER Text
    The prompt, of at most a million characters. It comes before whatever is piped.
    .PARAMETER Workspace
    The name or path of the workspace whose window should get the prompt. The default is that of a piped handoff or
    review, or else the window that has the focus.
    .PARAMETER NoOpen
    Gives the link without opening it.
    .PARAMETER InputObject
    Lines of text, a handoff or a review. The last two become a prompt that a fresh agent can act on.
    .EXAMPLE
    Get-Content plan.md -Encoding UTF8 | Send-CursorPrompt | Wait-CursorAgent | Get-CursorReview

    Hands a plan to Cursor, waits until its agent has finished, and reviews the work.
    .EXAMPLE
    Get-CursorHandoff . | Send-CursorPrompt 'Start with the failing test.'

    Moves the work of a chat whose context is full to a fresh one.
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('CursorChatsBridge.SentPrompt')]
    param(
        [Parameter(Position = 0)] [string[]] $Text,
        [string] $Workspace,
        [switch] $NoOpen,
        [Parameter(ValueFromPipeline)] [psobject] $InputObject
    )
    begin {
        Import-BridgePreference $PSCmdlet
        $lines, $handoffs, $reviews = [Collections.Generic.List[string]]::new(), @(), @()
        if ($Text) { $lines.AddRange([string[]]($Text + '')) }
        $isEmptyPipeline = $MyInvocation.ExpectingInput
    }
    process {
        if ($null -eq $InputObject) { return }
        $isEmptyPipeline = $false
        if ($InputObject -is [string]) { $lines.Add($InputObject) }
        elseif ($InputObject.PSTypeNames -like '*CursorChatsBridge.Handoff') { $handoffs += $InputObject.ChatId }
        elseif ($InputObject.PSTypeNames -like '*CursorChatsBridge.Review') { $reviews += ConvertTo-BridgeReviewRequest $InputObject }
        else {
            $message = "A $($InputObject.PSTypeNames[0]) is no prompt. Pipe in text, as from Get-Content, a handoff or a review."
            $PSCmdlet.ThrowTerminatingError((New-BridgeError BadInput $message InvalidArgument $InputObject))
        }
    }
    end {
        $action = if ($NoOpen) { 'Make a link that fills in a chat' } else { 'Open a link that fills in a chat' }
        if ($isEmptyPipeline -or -not $PSCmdlet.ShouldProcess('Cursor', $action)) { return }
        $request = @{ text = $lines -join "`n"; workspace = $Workspace; handoffs = $handoffs; reviews = $reviews }
        foreach ($sent in @(Invoke-BridgeWorker send_prompt $request -Cmdlet $PSCmdlet)) {
            if (-not $NoOpen -and ($obstacle = Open-BridgeLink $sent.Uri)) {
                $PSCmdlet.WriteWarning("The link was not opened: $obstacle. Open it where Cursor runs: $($sent.Uri)")
            }
            $sent
        }
    }
}
