# What only Windows can show. On Linux, scripts/test.ps1 -Wine runs this file with Windows builds,
# as a user with a Japanese name and code page 932.

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $module = Import-Module $Manifest -Force -PassThru
    $launcher = Join-Path $ProjectRoot 'python\run_worker.py'
    $japanese = ConvertFrom-Escaped '\u5408\u8a08\u304c\u9055\u3046 \ud83d\ude00'

    function Get-RotatedJournalText([string] $Folder) {
        $code = 'import gzip, json, pathlib, sys', 'for file in sorted(pathlib.Path(sys.argv[1]).glob("journal*.ndjson*")):',
        '    for line in (gzip.open if file.suffix == ".gz" else open)(file, "rb"):',
        '        if (entry := json.loads(line))["event"] == "message": print(entry["text"])'
        (Invoke-TestPython ($code -join "`n") $Folder) -split '\r?\n'
    }

    function Invoke-ServerTool([psobject] $Entry, [string] $Name, [hashtable] $Argument) {
        # The text that one tool returns, from the server that an entry of mcpServers starts.
        $code = 'import anyio, json, mcp, os, sys', 'async def call(command, *args):',
        '    server = mcp.StdioServerParameters(command=command, args=args, env=dict(os.environ))',
        '    async with mcp.stdio_client(server) as streams, mcp.ClientSession(*streams) as session:',
        '        await session.initialize()',
        '        print((await session.call_tool(sys.argv[1], json.loads(sys.argv[2]))).content[0].text)',
        'anyio.run(call, *sys.argv[3:])'
        Invoke-TestPython ($code -join "`n") (@($Name, (ConvertTo-Json $Argument -Compress), $Entry.command) + $Entry.args)
    }
}

Describe 'On Windows' -Skip:([Environment]::OSVersion.Platform -ne 'Win32NT') {
    BeforeAll {
        # Under Wine, starting Python costs far more than copying the profile that it writes.
        $template = Enter-Scratch
        Add-TestChat
    }
    BeforeEach {
        $scratch = Enter-Scratch $AwkwardName
        Copy-Item -LiteralPath (Join-Path $template.Home 'AppData') -Destination $scratch.Home -Recurse -Force
    }
    AfterEach { Exit-Scratch $scratch }
    AfterAll { Exit-Scratch $template }

    It 'Cursor is found through APPDATA, wherever that points' {
        $moved = Join-Path $scratch.Root 'Redirected'
        [IO.Directory]::Move($env:APPDATA, $moved)
        $env:APPDATA = $moved
        @(Get-CursorJournal).Text | Should -Be 'why is the total wrong?'
    }

    It 'a workspace is found by its drive-letter path, in any case and with either slash' {
        Invoke-Cursor 'cursor.chat("c2", name="Here", folder=sys.argv[1]); cursor.prompt("c2", "here")' $scratch.Project.Replace('\', '/')
        'C:\SRC\Shop\', 'c:/src/shop/api' | ForEach-Object { @(Get-CursorChat -Workspace $_).ChatName | Should -Be 'Fix cart' }
        @(Get-CursorChat -Workspace .).ChatName | Should -Be 'Here'
    }

    It 'Japanese crosses pipes whose code page is 1252' {
        Invoke-Cursor 'cursor.prompt("c1", sys.argv[1])' $japanese
        $env:PYTHONIOENCODING = 'cp1252'
        @(Search-CursorChat $japanese.Substring(0, 2) | Get-CursorMessage)[-1].Text | Should -BeExactly $japanese
        # Claude starts the hook with no -X utf8.
        Invoke-TestProgram $TestPython $launcher, 'brief' -InputText '{"cwd": "c:\\src\\shop"}' | Should -Match $japanese
    }

    It 'pythonw polls with no standard streams' {
        $null = Sync-CursorJournal
        Invoke-Cursor 'cursor.prompt("c1", sys.argv[1])' $japanese
        $windowless = & $module { Get-BridgeWindowlessPython $args[0] } $TestPython
        # Through the shell, a program inherits no handles, as when Task Scheduler starts it.
        $start = [Diagnostics.ProcessStartInfo]::new($windowless, (ConvertTo-BridgeCommandLine $launcher, '--home', $scratch.BridgeHome, 'sync'))
        $start.UseShellExecute = $true
        $poll = [Diagnostics.Process]::Start($start)
        $poll.WaitForExit()
        $poll.ExitCode | Should -Be 0
        Get-JournaledText $scratch | Should -BeExactly $japanese
    }

    It 'polls that overlap journal each message once' {
        $null = Sync-CursorJournal
        Invoke-Cursor 'for n in range(200): cursor.prompt("c1", f"m{n}")'
        $polls = 1..3 | ForEach-Object { Start-BridgeProcess $TestPython $launcher, 'sync' }
        $polls | ForEach-Object { $_.WaitForExit(); $_.ExitCode } | Should -Be 0, 0, 0
        Get-JournaledText $scratch | Should -Be (0..199 | ForEach-Object { "m$_" })
    }

    It 'a journal that another program holds open (sharing <_>) loses and doubles nothing when it rotates' -ForEach 'ReadWrite', 'Read' {
        $poll = 'import contextlib; from cursor_chats_bridge.workers.cli import main',
        'def sync():', '    with contextlib.suppress(SystemExit): main(["sync"])' -join "`n"
        $rotatingPolls = $poll, 'from cursor_chats_bridge.archive.journal import journal_file; journal_file.ROTATE_BYTES = 1',
        'for text in sys.argv[1:]: cursor.prompt("c1", text); sync()' -join "`n"
        $null = Invoke-Cursor ($poll + "`n" + 'sync(); cursor.prompt("c1", "m1"); sync()')
        $reader = [IO.File]::Open((Join-Path $scratch.BridgeHome 'journal.ndjson'), 'Open', 'Read', $_)
        try {
            $null = Invoke-Cursor $rotatingPolls 'm2', 'm3'
            @(Get-CursorJournal -ErrorAction Stop -WarningAction SilentlyContinue)[-1].Text | Should -Be 'm3'
        }
        finally { $reader.Dispose() }
        $null = Invoke-Cursor $rotatingPolls 'm4', 'm5'
        Get-RotatedJournalText $scratch.BridgeHome | Should -Be 'm1', 'm2', 'm3', 'm4', 'm5'
        Get-ChildItem -LiteralPath $scratch.BridgeHome -Filter '*.gz' | Should -Not -BeNullOrEmpty
    }

    It 'schtasks creates the task from our XML, and deletes it' {
        # The real scheduler ignores the scratch home, so the task gets a name of its own.
        $name = Split-Path -Leaf $scratch.Root
        $stored = Join-Path $env:SystemRoot "System32\Tasks\$name"
        & $module { $script:TaskName = $args[0]; Register-BridgeTaskSchedulerJob 'C:\none\pythonw.exe', $args[1] 5 -Watch } $name $scratch.Home
        try {
            # Wine keeps a task's settings and drops its action, which Scheduler.Tests.ps1 checks.
            $settings = ([xml][IO.File]::ReadAllText($stored)).Task.Settings
            $settings.DisallowStartIfOnBatteries, $settings.ExecutionTimeLimit | Should -Be 'false', 'PT15M'
        }
        finally { & $module { Unregister-BridgeTaskSchedulerJob; $script:TaskName = 'ClaudeCursorChatPoller' } }
        $stored | Should -Not -Exist
    }

    It 'an install schedules a watcher on pythonw and registers with Desktop, and an uninstall ends and removes both' {
        Add-TestScheduler $scratch schtasks
        $desktop = Join-Path $env:APPDATA 'Claude\claude_desktop_config.json'
        Skip-ServerCheck

        Install-CursorBridge -Quiet -NoClaude -ClaudeDesktop
        (ConvertFrom-Json ([IO.File]::ReadAllText($desktop))).mcpServers.'cursor-chats'.args | Should -Contain $scratch.BridgeHome
        [IO.File]::ReadAllText($scratch.Job) | Should -Match 'pythonw\.exe'
        $job = Start-ScheduledJob $scratch
        try {
            Invoke-Cursor 'cursor.prompt("c1", "later")'
            foreach ($attempt in 1..120) { if (-not (Get-JournaledText $scratch)) { Start-Sleep -Milliseconds 500 } }
            Get-JournaledText $scratch | Should -Be 'later'
            (Get-CursorBridge).Problems | Should -BeNullOrEmpty
            $job.HasExited | Should -BeFalse

            $null = Uninstall-CursorBridge -Force
            $job.WaitForExit(20000) | Should -BeTrue
            $job.ExitCode | Should -Be 0
            $desktop, $scratch.Job, $scratch.BridgeHome | Should -Not -Exist
        }
        finally { Stop-BridgeProcess $job }
    }

    It 'the local scope is registered under both spellings of the drive, and a subfolder is told that it lacks the notes' {
        Add-TestCommand $scratch claude $TestPython
        Mock -ModuleName CursorChatsBridge Invoke-BridgeClaude { throw 'No MCP server' }
        Skip-ServerCheck
        $null = '.git', 'src' | ForEach-Object { [IO.Directory]::CreateDirectory((Join-Path $scratch.Project $_)) }
        (Install-CursorBridge -NoTask -Scope local -LiveNotes).Registrations -match 'local\)' | Should -HaveCount 1
        $keys = [regex]::Matches([IO.File]::ReadAllText((Join-Path $scratch.Home '.claude.json')), '"(\w):/[^"]+/shop"') | ForEach-Object { $_.Groups[1].Value }
        -join $keys | Should -BeExactly ($scratch.Project.Substring(0, 1).ToUpper() + $scratch.Project.Substring(0, 1).ToLower())

        Set-Location -LiteralPath (Join-Path $scratch.Project 'src')
        $problems = [Collections.Generic.List[psobject]]::new()
        $null = & $module { Get-BridgeRegistrationHealth (Read-BridgeInstallRecord) $args[0] } $problems
        $problems.Code | Should -Be 'NotesNotRead'
    }

    It 'an install fills a private environment with pip, and the server that Desktop is given answers in Japanese' -Tag Full {
        Add-TestScheduler $scratch schtasks
        Invoke-Cursor 'cursor.prompt("c1", sys.argv[1])' $japanese
        $env:PIP_NO_INDEX, $env:PIP_COMPILE, $env:PIP_FIND_LINKS = '1', '0', (Join-Path $scratch.Root 'wheels')
        Invoke-TestProgram $TestPython (Join-Path $PSScriptRoot 'helpers/pack_wheels.py'), $env:PIP_FIND_LINKS
        Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', (Join-Path $scratch.Root 'bare')
        $env:PATH = $scratch.Bin, (Join-Path $scratch.Root 'bare\Scripts'), [Environment]::SystemDirectory -join ';'
        $env:CURSOR_BRIDGE_PYTHON = $null

        (Install-CursorBridge -NoClaude -ClaudeDesktop).Python | Should -Match 'runtime.venv-1'
        $desktop = Join-Path $env:APPDATA 'Claude\claude_desktop_config.json'
        $entry = (ConvertFrom-Json ([IO.File]::ReadAllText($desktop))).mcpServers.'cursor-chats'
        Invoke-ServerTool $entry search_chats @{ query = $japanese.Substring(0, 2) } | Should -Match $japanese
    }

    It 'an uninstall ends a server that holds the runtime open, and no other Python' {
        Add-TestScheduler $scratch schtasks
        $venv = Join-Path $scratch.BridgeHome 'runtime\venv-1'
        Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', $venv
        $ours, $other = (Join-Path $venv 'Scripts\python.exe'), $TestPython |
            ForEach-Object { Start-BridgeProcess $_ '-u', '-c', 'print("up"); input()' }
        try {
            $ours, $other | ForEach-Object { $_.StandardOutput.ReadLine() } | Should -Be 'up', 'up'
            $null = Uninstall-CursorBridge -Force
            $scratch.BridgeHome | Should -Not -Exist
            $ours.HasExited, $other.HasExited | Should -Be $true, $false
        }
        finally { $ours, $other | ForEach-Object { Stop-BridgeProcess $_ } }
    }

    It 'a Python without pythonw.exe, and a home folder that Task Scheduler would expand, are refused together' {
        Add-TestScheduler $scratch schtasks
        $venv = Join-Path $scratch.Root 'venv'
        Invoke-TestProgram $TestPython '-m', 'venv', '--without-pip', $venv
        [IO.File]::Delete((Join-Path $venv 'Scripts\pythonw.exe'))
        $env:CURSOR_BRIDGE_HOME = Join-Path $scratch.Root '%TEMP%'
        { Install-CursorBridge -NoClaude -WhatIf -Python (Join-Path $venv 'Scripts\python.exe') } | Should -Throw '*pythonw.exe is missing*read as a variable*'
    }
}
