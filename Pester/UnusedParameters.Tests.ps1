# PSScriptAnalyzer cannot be installed everywhere, so its rule PSReviewUnusedParameter is checked here as well.

BeforeAll {
    function Test-SeenFrom([Management.Automation.Language.Ast] $Node, [Management.Automation.Language.Ast] $Block) {
        # Whether the analyzer counts a node as part of a block. Of inner blocks, it enters those of two commands only.
        for ($parent = $Node.Parent; $parent -ne $Block; $parent = $parent.Parent) {
            if ($parent -isnot [Management.Automation.Language.ScriptBlockAst]) { continue }
            $command = $parent.Parent.Parent -as [Management.Automation.Language.CommandAst]
            if (-not $command -or $command.GetCommandName() -notin 'ForEach-Object', 'Where-Object') { return $false }
        }
        $true
    }

    function Find-UnusedParameter([string] $Code) {
        $tree = [Management.Automation.Language.Parser]::ParseInput($Code, [ref]$null, [ref]$null)
        foreach ($block in $tree.FindAll({ $args[0] -is [Management.Automation.Language.ScriptBlockAst] }, $true)) {
            if (-not $block.ParamBlock -or $block.ParamBlock.Attributes.Extent.Text -match 'PSReviewUnusedParameter') { continue }
            $variables = $block.FindAll({ $args[0] -is [Management.Automation.Language.VariableExpressionAst] }, $true)
            $names = @($variables | Where-Object { Test-SeenFrom $_ $block } | ForEach-Object { $_.VariablePath.UserPath })
            if ($names -contains 'PSBoundParameters') { continue }
            # A parameter's declaration is its first mention.
            $block.ParamBlock.Parameters | ForEach-Object { $_.Name.VariablePath.UserPath } | Where-Object { @($names -eq $_).Count -lt 2 }
        }
    }
}

Describe 'Parameters that PSScriptAnalyzer calls unused' {
    It 'are not in the module or the scripts' {
        $root = Split-Path -Parent $PSScriptRoot
        $files = @(Get-ChildItem -LiteralPath "$root/powershell", "$root/scripts" -Recurse -File | Where-Object Extension -EQ '.ps1')
        $files.Count | Should -BeGreaterThan 40
        $found = foreach ($file in $files) { Find-UnusedParameter ([IO.File]::ReadAllText($file.FullName)) | ForEach-Object { "$($file.Name): $_" } }
        $found | Should -BeNullOrEmpty
    }

    It 'include one that only an inner block reads' {
        Find-UnusedParameter 'param($A, $B, $C, $D) $A; $later = { $B }; 1 | Where-Object { $C }' | Should -Be 'B', 'D'
    }
}
