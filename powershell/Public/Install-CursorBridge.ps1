function Install-CursorBridge {
    <#
    .SYNOPSIS
    Connects Claude to Cursor's chats, and keeps archiving them in the background.
    .DESCRIPTION
    Deploys the workers and a private Python environment to the home folder, registers the MCP server cursor-chats
    with Claude Code, imports your chats, checks that the server answers, and schedules a task that watches Cursor. It needs no
    administrator rights.

    It changes only what differs, so run it again to upgrade or repair. It remembers the earlier choices; give a switch
    as $false to take one back. The archive is always kept. If a step fails, the earlier steps are taken back and the
    previous install goes on working.
    .PARAMETER Scope
    Where Claude Code gets the server: user (all your projects), local (this project, for you), or project (.mcp.json in
    this folder, which gets committed). A first install takes user on Windows and local elsewhere. Later ones take user
    if it is installed for user, and otherwise local. On Windows, an install with live notes that has never named a
    scope takes user, since a session in a subfolder would get none. A project's live notes move to user with the server.
    .PARAMETER NoTask
    Leaves the scheduler alone. Without a task, chats are archived only when you or Claude ask for something.
    .PARAMETER NoWatch
    Has the task sync once every -IntervalMinutes, instead of watching all the time. It then raises no notifications.
    .PARAMETER Wsl
    The WSL distributions whose Claude Code gets the server, for all its projects. Run this on Windows. A first install
    with -Wsl registers with Claude Code on Windows too only if you name a -Scope. -Wsl '' disconnects them all.
    .PARAMETER Quiet
    Prints nothing but errors.
    .PARAMETER NoClaude
    Leaves Claude Code's servers alone, so that the claude command is not needed.
    .PARAMETER Python
    The interpreter to use. One that already has mcp and click is used as it is, with no network; from any other, the
    private environment is made. Nothing is ever installed into it. The default is CURSOR_BRIDGE_PYTHON, then the
    previous install's choice, then the first suitable Python on PATH.
    .PARAMETER IntervalMinutes
    How often the task starts a new run of the watcher or, with -NoWatch, a sync. The default is 5.
    .PARAMETER SessionBrief
    Adds a hook that tells each new Claude Code session, in a few lines, what Cursor did in its project.
    -SessionBrief:$false removes it.
    .PARAMETER ClaudeDesktop
    Registers the server with Claude Desktop too. -ClaudeDesktop:$false removes that.
    .PARAMETER LiveNotes
    Has Claude Code told what Cursor is doing without asking: a brief with a session's first prompt, news with later
    ones, a line when it reads a file that an agent is changing, and earlier chats about an error that it meets.
    -LiveNotes:$false removes that.
    .PARAMETER AllowTools
    Approves the server's tools, which only read, so that Claude Code does not ask for each in each project.
    -AllowTools:$false removes that.
    .EXAMPLE
    Install-CursorBridge -Scope user -LiveNotes -AllowTools

    Makes Cursor's chats available to Claude Code in every project, and keeps it told of what Cursor is doing.
    .EXAMPLE
    Install-CursorBridge -Wsl Ubuntu -LiveNotes -AllowTools

    Connects Claude Code in Ubuntu to the Cursor that runs on Windows.
    .EXAMPLE
    Install-CursorBridge -WhatIf

    Lists what would change.
    .EXAMPLE
    Install-CursorBridge -NoClaude -ClaudeDesktop -Python C:\conda\envs\bridge\python.exe

    Installs for Claude Desktop alone, on an environment that has mcp and click.
    #>
    [Diagnostics.CodeAnalysis.SuppressMessageAttribute('PSShouldProcess', '', Justification = 'Invoke-BridgeStep asks for each step.')]
    [CmdletBinding(SupportsShouldProcess)]
    [OutputType('CursorChatsBridge.Installation')]
    param(
        [ValidateSet('local', 'user', 'project')] [string] $Scope,
        [switch] $NoTask,
        [switch] $Quiet,
        [switch] $NoClaude,
        [string] $Python = $env:CURSOR_BRIDGE_PYTHON,
        [ValidateRange(1, 1440)] [int] $IntervalMinutes,
        [switch] $SessionBrief,
        [switch] $ClaudeDesktop,
        [switch] $LiveNotes,
        [switch] $AllowTools,
        [switch] $NoWatch,
        [ValidatePattern('^[\w.-]*$')] [string[]] $Wsl
    )
    Import-BridgePreference $PSCmdlet
    if ($Quiet) { $ProgressPreference = $WarningPreference = 'SilentlyContinue' }
    $record = Read-BridgeInstallRecord
    $choice = Get-BridgeInstallChoice $PSBoundParameters $record
    try { $installation = Invoke-BridgeInstall $record $choice -Python $Python -Cmdlet $PSCmdlet }
    catch { $PSCmdlet.ThrowTerminatingError((ConvertTo-BridgeError $_)) }
    if ($installation -and -not $Quiet) { $installation }
}
