BeforeDiscovery {
    # Windows keeps modules and feeds in folders that a scratch home does not move, so only a throwaway machine installs.
    $wouldTouchProfile = [Environment]::OSVersion.Platform -eq 'Win32NT' -and -not $env:CI
}

BeforeAll {
    . (Join-Path $PSScriptRoot 'InstallSupport.ps1')
    $git = @(Get-Command git -CommandType Application -ErrorAction Stop)[0].Path
    $searchPath = $env:PATH
    $scratch = Enter-InstallScratch -Name (ConvertFrom-Escaped 'Zo\u00eb L\u00e9a')
    Add-TestChat
    $package = & (Join-Path $ProjectRoot 'scripts/package.ps1') -OutputPath 'dist'
    $feed = [IO.Directory]::CreateDirectory((Join-Path $scratch.Root 'feed')).FullName
}

AfterAll { Exit-Scratch $scratch }

Describe 'The package' {
    It 'holds the module, its workers and the skill, and nothing of the development tree' {
        Add-Type -AssemblyName System.IO.Compression.FileSystem
        $zip = [IO.Compression.ZipFile]::OpenRead($package.FullName)
        try { $names = @($zip.Entries.FullName) } finally { $zip.Dispose() }
        $package.DirectoryName | Should -Be (Join-Path $scratch.Project 'dist')
        $workers = (Get-TestFile (Join-Path $ProjectRoot 'python')) -notmatch '__pycache__' | ForEach-Object { "python/$_" }
        @($workers) + 'CursorChatsBridge.psd1', 'SKILL.md', 'LICENSE', 'scripts/install.ps1' | Where-Object { $_ -notin $names } | Should -BeNullOrEmpty
        $names -match '__pycache__|^tests/|^Pester/|^\.|simulator' | Should -BeNullOrEmpty
    }
}

Describe 'From a folder feed' -Skip:$wouldTouchProfile {
    BeforeAll {
        $resourceGet = "Import-Module '$((Get-Module Microsoft.PowerShell.PSResourceGet).ModuleBase)/Microsoft.PowerShell.PSResourceGet.psd1'"
        Invoke-TestPowerShell ("$resourceGet; Register-PSResourceRepository Folder -Uri '$feed' -Trusted; " +
            "Publish-PSResource -NupkgPath '$($package.FullName)' -Repository Folder")
        if (-not $OnWindows) { $env:PSModulePath = $null }
    }

    It '<Client> gives a module that answers and installs' -ForEach @(
        @{ Client = 'Install-PSResource'; Setup = '' }
        @{ Client = 'Install-Module'; Setup = 'Register-PSRepository Folder -SourceLocation $feed -InstallationPolicy Trusted' }
    ) {
        $null = Invoke-TestPowerShell "`$feed = '$feed'; $resourceGet; $Setup; $Client CursorChatsBridge -Repository Folder -Scope CurrentUser"
        $text, $chats, $folder = (Invoke-TestPowerShell ('(Get-CursorJournal).Text; (Install-CursorBridge -NoClaude).ChatCount; ' +
                '(Get-Module CursorChatsBridge).ModuleBase')) -split '\r?\n'
        $folder | Should -Match 'Modules.CursorChatsBridge.\d'
        Remove-Item -LiteralPath (Split-Path -Parent $folder) -Recurse -Force
        $text, $chats | Should -Be 'why is the total wrong?', 1
    }
}

Describe 'From a clone in the skills folder' {
    BeforeAll {
        $skills = Join-Path $scratch.Home '.claude/skills'
        $clone = Join-Path $skills 'cursor-chats-bridge'
        Invoke-TestProgram $git '-c', 'safe.directory=*', 'clone', '--quiet', $ProjectRoot, $clone -Environment @{ PATH = $searchPath }
    }

    It 'answers, and installs through the script that the skill names' {
        Invoke-TestPowerShell "Import-Module '$clone/CursorChatsBridge.psd1'; (Get-CursorJournal).Text" | Should -Be 'why is the total wrong?'
        Invoke-TestPowerShell "& '$clone/scripts/install.ps1' -Quiet -NoTask -Scope local"
        Get-ServerState | Should -Be 'connected'
    }

    It 'is a skill that Claude Code accepts and shows to the model, named as its folder is' {
        $opening = (Invoke-ClaudeSession).Opening
        $opening | Should -Match 'cursor-chats-bridge: Installs, repairs or removes'
        $opening | Should -Not -Match 'plugin.cursor|cursor:recap'
        Invoke-Claude 'plugin', 'validate', $skills | Should -Match 'passed'
        $skill = [IO.File]::ReadAllText((Join-Path $clone 'SKILL.md'))
        $skill | Should -Match '(?m)^name: cursor-chats-bridge$'
        [regex]::Match($skill, '(?m)^description: (.+)').Groups[1].Length | Should -BeIn (1..1024)
    }
}
