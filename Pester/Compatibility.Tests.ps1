BeforeDiscovery {
    $root = Split-Path -Parent $PSScriptRoot
    $shipped = @(Get-ChildItem -LiteralPath $root -File) + @(Get-ChildItem -LiteralPath "$root/powershell", "$root/scripts" -Recurse -File) |
        Where-Object Extension -Match '^\.ps(1|d1|m1|1xml)$' | ForEach-Object { $_.FullName }
}

BeforeAll { . (Join-Path $PSScriptRoot 'helpers/NewerSyntax.ps1') }

Describe 'The source on Windows PowerShell 5.1' -ForEach @{ Files = $shipped } {
    It 'is ASCII, since 5.1 reads it in the ANSI code page' {
        $all = $Files + @(Get-ChildItem -LiteralPath $PSScriptRoot -Filter *.ps1 -Recurse | ForEach-Object { $_.FullName })
        $all | Where-Object { [Text.Encoding]::GetEncoding(28591).GetString([IO.File]::ReadAllBytes($_)) -cmatch '[^\x00-\x7F]' } | Should -BeNullOrEmpty
    }

    It 'uses nothing that 5.1 lacks, in scripts or in views' {
        $Files.Count | Should -BeGreaterThan 40
        $found = foreach ($file in $Files) {
            $code = [IO.File]::ReadAllText($file)
            if ($file -like '*.ps1xml') { $code = ([xml]$code).SelectNodes('//ScriptBlock | //Script | //GetScriptBlock').InnerText -join "`n" }
            Find-NewerSyntax $code | ForEach-Object { "${file}:$_" }
        }
        $found | Should -BeNullOrEmpty
    }

    It 'defines a class only in the file that 5.1 does not load' {
        $isClass = { $args[0] -is [Management.Automation.Language.TypeDefinitionAst] }
        $Files -match '\.psm?1$' | Where-Object { [Management.Automation.Language.Parser]::ParseFile($_, [ref]$null, [ref]$null).Find($isClass, $true) } |
            Split-Path -Leaf | Should -Be 'MessageClasses.ps1'
    }
}

Describe 'Importing' {
    BeforeAll { . (Join-Path $PSScriptRoot 'InstallSupport.ps1') }
    BeforeEach { $scratch = Enter-Scratch }
    AfterEach { Exit-Scratch $scratch }

    It 'works from a folder whose name has a comma and an apostrophe' {
        Add-TestChat
        $env:CURSOR_BRIDGE_TEST_MODULE = Copy-TestModule ([pscustomobject]@{ Root = Join-Path $scratch.Root "OneDrive - O'Neil, Inc" })
        Invoke-TestPowerShell 'Import-Module $env:CURSOR_BRIDGE_TEST_MODULE; (Get-CursorJournal).Text' | Should -Be 'why is the total wrong?'
    }

    It 'gives one error in Constrained Language, which names it' {
        $import = '$ExecutionContext.SessionState.LanguageMode = "ConstrainedLanguage"; $ErrorActionPreference = "Continue"; ' +
        "try { Import-Module '$Manifest' 2>`$null } catch { }; `$Error | ForEach-Object { `"`$_`" } | Select-Object -Unique; exit 0"
        Invoke-TestPowerShell $import | Should -Match '\ACursorChatsBridge cannot run in ConstrainedLanguage mode.*\z'
    }
}

Describe 'The search for newer syntax' {
    It 'catches <Code>' -ForEach @(
        @{ Code = '$a ? 1 : 2'; Construct = 'ternary' }
        @{ Code = '$a ?? 1'; Construct = 'null operator' }
        @{ Code = '$a ??= 1'; Construct = 'null operator' }
        @{ Code = '${a}?.b'; Construct = 'null operator' }
        @{ Code = '${a}?[0]'; Construct = 'null operator' }
        @{ Code = '"x $($a ?? 1)"'; Construct = 'null operator' }
        @{ Code = 'a && b'; Construct = 'pipeline chain' }
        @{ Code = 'a || b'; Construct = 'pipeline chain' }
        @{ Code = 'a &'; Construct = 'background operator' }
        @{ Code = "a`n  | b"; Construct = 'leading pipe' }
        @{ Code = 'function f { end { } clean { } }'; Construct = 'clean block' }
        @{ Code = '"`e[0m"'; Construct = 'escape' }
        @{ Code = '"`u{263A}"'; Construct = 'escape' }
        @{ Code = '$a = 1 + 0b101'; Construct = 'number literal' }
        @{ Code = '$a = 1 + 5u'; Construct = 'number literal' }
        @{ Code = 'if ($IsWindows) { }'; Construct = 'variable' }
        @{ Code = '$PSStyle.Reset'; Construct = 'variable' }
        @{ Code = 'Test-Json $a'; Construct = 'command' }
        @{ Code = '$a | ForEach-Object -Parallel { }'; Construct = 'parameter' }
        @{ Code = 'ConvertFrom-Json $a -AsHashtable'; Construct = 'parameter' }
        @{ Code = 'Get-Content a -AsByteStream'; Construct = 'parameter' }
        @{ Code = 'Split-Path a -LeafBase'; Construct = 'parameter' }
        @{ Code = 'Join-Path a b c'; Construct = 'parameter' }
        @{ Code = 'Set-Content a b -Encoding utf8NoBOM'; Construct = 'encoding' }
        @{ Code = '[IO.Path]::GetRelativePath($a, $b)'; Construct = 'member' }
        @{ Code = '[IO.File]::Move($a, $b, $true)'; Construct = 'member' }
        @{ Code = '$process.Kill($true)'; Construct = 'member' }
        @{ Code = '$start.ArgumentList.Add($a)'; Construct = 'member' }
        @{ Code = '$start.StandardInputEncoding = $a'; Construct = 'member' }
        @{ Code = '[Text.Json.JsonDocument]::Parse($a)'; Construct = 'type' }
        @{ Code = 'if ($script:HasFastJson) { } else { [Text.Json.JsonDocument]::Parse($a) }'; Construct = 'type' }
        @{ Code = 'param([ValidateNotNullOrWhiteSpace()] $a)'; Construct = 'type' }
        @{ Code = 'param([ValidatePattern("a", ErrorMessage = "b")] $a)'; Construct = 'attribute argument' }
    ) {
        # On 5.1 itself, new syntax does not parse.
        $expected = if ($PSVersionTable.PSVersion.Major -ge 7) { ": $Construct" } else { ": ($Construct|parse error)" }
        (Find-NewerSyntax $Code) -join "`n" | Should -Match $expected
    }

    It 'lets <_> pass' -ForEach @(
        '''a ?? b && `e'' # $a ? 1 : 2'
        '"``e" + 64KB'
        'Join-Path (Join-Path a b) c'
        '[IO.File]::Move($a, $b); $process.Kill()'
        'if ($script:HasFastJson) { [Text.Json.JsonDocument]::Parse($a) }'
    ) {
        Find-NewerSyntax $_ | Should -BeNullOrEmpty
    }
}
