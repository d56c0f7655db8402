function Find-CursorChat {
    <#
    .SYNOPSIS
    Finds the chats that are about something, from a few words, a whole question or an error.
    .DESCRIPTION
    Gives chats, the best first, each with its best passage, the message to open and its number of hits. Deleted chats
    are found too.

    Words may come in any order and in other forms, or be parts of an identifier or a path. Japanese and Chinese need no
    spaces. A misspelt word is corrected, with a warning. Titles and what was said outrank the output of tools.

    Given an error, or a program's whole output of up to 2,000,000 characters, it gives the chats that met the same
    error. Outcome then says whether each got past it, and Fix has its edits, its commands and the agent's explanation.

    A chat need not hold every word. For every message that holds an exact text, use Search-CursorChat.
    .PARAMETER Query
    Words or a question; it needs no quotes. Among several arguments, a quoted one is a phrase that is kept together.
    A phrase on its own needs two pairs of quotes: '"connection pool"'.
    .PARAMETER InputObject
    Text from the pipeline, such as a failed run's output. A piped chat or workspace says where to search instead.
    .PARAMETER Workspace
    A workspace's name, path or id; '.' is the current folder. The default is every workspace.
    .PARAMETER Since
    Only what was written at or after this time: 09:00 (the last time it was 09:00), 9am, 2h, 3d, today, yesterday,
    a date, ISO 8601, a DateTime or a TimeSpan.
    .PARAMETER Until
    Only what was written up to this time, given as for Since.
    .PARAMETER First
    How many chats to give. The default is 10.
    .EXAMPLE
    Find-CursorChat why did we choose postgres over redis

    Lists the chats that fit the question best.
    .EXAMPLE
    Find-CursorChat 'rate limit' throttle 429 -Workspace . -First 1 | Get-CursorMessage

    Looks in this project for a phrase and two synonyms, and shows the best chat.
    .EXAMPLE
    pytest 2>&1 | Find-CursorChat

    Lists the chats that met this run's error, each with its fix.
    .LINK
    Search-CursorChat
    #>
    [CmdletBinding(PositionalBinding = $false)]
    [OutputType('CursorChatsBridge.FoundChat')]
    param(
        [Parameter(Position = 0, ValueFromRemainingArguments)] [object[]] $Query,
        [Parameter(ValueFromPipeline)] [object] $InputObject,
        [Parameter(ValueFromPipelineByPropertyName)] [Alias('WorkspaceId')] [string[]] $Workspace,
        [object] $Since,
        [object] $Until,
        [ValidateRange(1, [int]::MaxValue)] [int] $First
    )
    begin {
        $workspaces = [Collections.Generic.List[string]]::new()
        $lines = [Collections.Generic.List[string]]::new()
    }
    process {
        $isText = $null -ne $InputObject -and -not ($InputObject.PSObject.Properties.Name -match '^Workspace(Id)?$')
        # With 2>&1, PowerShell 5.1 would turn a blank line of errors into the name of its exception's type.
        if ($InputObject -is [Management.Automation.ErrorRecord]) { $lines.Add($InputObject.Exception.Message) }
        elseif ($isText) { $lines.AddRange([string[]]@($InputObject)) }
        if ($Workspace -or ($InputObject -and -not $isText)) { Add-BridgeWorkspace $workspaces $Workspace $MyInvocation }
    }
    end {
        # An empty pipeline asks for nothing, not for everything.
        if ($null -ne $Query -and $MyInvocation.ExpectingInput -and -not ($lines.Count + $workspaces.Count)) { return }
        $request = @{} + $PSBoundParameters
        $request.Remove('InputObject')
        # PowerShell makes a list of the words around a comma. As one string, they would pass for a quoted phrase.
        $request['Query'] = [string[]]@(foreach ($argument in $Query) { foreach ($word in $argument) { $word } })
        $request['InputText'] = $lines -join "`n"
        if ($workspaces.Count) { $request['Workspace'] = [string[]]@($workspaces | Select-Object -Unique) }
        Invoke-BridgeQuery find $request -Cmdlet $PSCmdlet
    }
}
