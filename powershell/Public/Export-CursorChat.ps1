function Export-CursorChat {
    <#
    .SYNOPSIS
    Saves chats as Markdown, JSON or a self-contained HTML page.
    .DESCRIPTION
    Writes one file a chat, named from its title and id, with tool calls and thoughts folded. Returns the files.
    A page is one file, runs no script and makes no request. Exports hold command output and paths, so read one before
    you share it.
    .PARAMETER ChatId
    A chat's id or title, or a part of either that is unique (of an id, its beginning).
    .PARAMETER Path
    A folder, created if need be (the default is the current one); or, for one chat, a file name ending in .md, .json or .html.
    .PARAMETER Format
    Markdown, Json or Html. The default follows the file name, and is otherwise Markdown, or Html with -Index.
    .PARAMETER Force
    Overwrites files that exist.
    .PARAMETER Kind
    Which of prompt, reply, thinking, tool and notice to export. The default is all.
    .PARAMETER IncludeRewound
    Also exports the messages that edit-and-resend cut from the chat, labelled as rewound.
    .PARAMETER Index
    Also writes index.html, which lists every exported page in the folder, those of earlier runs too, by project and date.
    .EXAMPLE
    Export-CursorChat 'Partial refunds' refunds.html -Kind prompt, reply

    Saves the conversation alone, as a page to send to a colleague.
    .EXAMPLE
    Get-CursorChat | Export-CursorChat -Path site -Format Html -Index

    Makes a browsable copy of the whole history. Open site/index.html.
    #>
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType([IO.FileInfo])]
    param(
        [Parameter(Mandatory, Position = 0, ValueFromPipelineByPropertyName)] [string[]] $ChatId,
        [Parameter(Position = 1)] [ValidateNotNullOrEmpty()] [string] $Path = '.',
        [ValidateSet('Markdown', 'Json', 'Html')] [string] $Format,
        [switch] $Force,
        [ValidateSet('prompt', 'reply', 'thinking', 'tool', 'notice')] [string[]] $Kind,
        [switch] $IncludeRewound,
        [switch] $Index
    )
    begin { $gathered = [Collections.Generic.List[string]]::new() }
    process { $gathered.AddRange($ChatId) }
    end {
        Import-BridgePreference $PSCmdlet
        $provider = $drive = $null
        try { $target = $PSCmdlet.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Path, [ref]$provider, [ref]$drive) }
        catch { Write-Verbose $_.Exception.GetBaseException().Message }
        if (-not $provider -or $provider.Name -ne 'FileSystem') {
            return $PSCmdlet.WriteError((New-BridgeError BadPath -Category InvalidArgument -Target $Path -Message (
                        "'$Path' is not on a drive that holds files. Give a folder or a file name.")))
        }
        $count = @($gathered | Sort-Object -Unique).Count
        if (-not $count -or -not $PSCmdlet.ShouldProcess($target, "Export $count chat$(if ($count -gt 1) { 's' })")) { return }
        $PSBoundParameters['Path'] = $target
        Invoke-BridgeQuery export $PSBoundParameters -Gathered @{ ChatId = $gathered } -Cmdlet $PSCmdlet |
            ForEach-Object { Get-Item -LiteralPath $_.Path -Force }
    }
}
