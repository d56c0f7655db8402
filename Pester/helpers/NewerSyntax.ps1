# Finds what Windows PowerShell 5.1 lacks. It knows a list of constructs, so it is no substitute for running on 5.1.

$NewerCommands = 'Test-Json', 'Join-String', 'Get-Error', 'Get-Uptime', 'Remove-Alias', 'ConvertFrom-Markdown', 'Get-SecureRandom',
'ConvertTo-CliXml', 'ConvertFrom-CliXml', 'Start-ThreadJob'
$NewerParameters = @{
    'ForEach-Object'   = 'Parallel', 'ThrottleLimit'
    'ConvertFrom-Json' = 'AsHashtable', 'Depth', 'NoEnumerate', 'DateKind'
    'ConvertTo-Json'   = 'AsArray', 'EnumsAsStrings', 'EscapeHandling'
    'Split-Path'       = 'LeafBase', 'Extension'
    'Join-Path'        = 'AdditionalChildPath'
    'Sort-Object'      = 'Top', 'Bottom', 'Stable'
    'Select-Object'    = 'SkipIndex', 'CaseInsensitive'
    'Select-String'    = 'Raw', 'NoEmphasis'
    'Where-Object'     = 'Not'
    'Out-String'       = 'NoNewline'
    'Start-Process'    = 'Environment'
    'Start-Sleep'      = 'Duration'
    'Get-Date'         = 'AsUTC', 'UnixTimeSeconds'
}
$NewerMembers = 'GetRelativePath', 'IsPathFullyQualified', 'TrimEndingDirectorySeparator', 'ArgumentList', 'StandardInputEncoding',
'WaitForExitAsync', 'ReadAllTextAsync', 'ProcessPath', 'UnixEpoch', 'SetUnixFileMode', 'GetUnixFileMode', 'ResolveLinkTarget',
'LinkTarget', 'ToHexString', 'HashData', 'ReplaceLineEndings'
# Methods that exist on .NET Framework, but not with this many arguments.
$NewerOverloads = 'Kill/1', 'Move/3', 'Contains/2', 'ReadLineAsync/1'

function Get-NewerConstruct {
    # Names what is new about one node of a syntax tree, if anything.
    [OutputType([string])]
    param([Parameter(Mandatory)] [Management.Automation.Language.Ast] $Node)
    # By name, because 5.1 lacks some of these node types.
    switch ($Node.GetType().Name) {
        'TernaryExpressionAst' { 'ternary' }
        'PipelineChainAst' { 'pipeline chain' }
        'PipelineAst' { if ($Node.Background) { 'background operator' } }
        'ScriptBlockAst' { if ($Node.CleanBlock) { 'clean block' } }
        'VariableExpressionAst' { if ($Node.VariablePath.UserPath -match '^(\w+:)?(IsWindows|IsLinux|IsMacOS|IsCoreCLR|PSStyle)$') { 'variable' } }
        'StringConstantExpressionAst' { if ($Node.Value -in 'utf8NoBOM', 'utf8BOM') { 'encoding' } }
        'CommandAst' { Get-NewerCommandUse $Node }
        { $_ -in 'MemberExpressionAst', 'InvokeMemberExpressionAst' } {
            if ("$($Node.Member)" -in $NewerMembers -or "$($Node.Member)/$($Node.Arguments.Count)" -in $NewerOverloads) { 'member' }
        }
        { $_ -in 'TypeExpressionAst', 'TypeConstraintAst', 'AttributeAst' } {
            $isNew = $Node.TypeName.FullName -match '(^|\.)(Text\.Json\..+|semver|short|ushort|uint|ulong|ArgumentCompletions|ValidateNotNullOrWhiteSpace)$'
            if ($isNew -and -not (Test-Guarded $Node)) { 'type' }
            if ($Node.NamedArguments.ArgumentName -contains 'ErrorMessage') { 'attribute argument' }
        }
    }
}

function Get-NewerCommandUse {
    [OutputType([string])]
    param([Parameter(Mandatory)] [Management.Automation.Language.CommandAst] $Node)
    $name = "$($Node.GetCommandName())"
    $given = @($Node.CommandElements | Where-Object ParameterName | ForEach-Object { $_.ParameterName })
    if ($name -in $NewerCommands) { 'command' }
    if ($given | Where-Object { $_ -in $NewerParameters[$name] -or $_ -in 'AsByteStream', 'ProgressAction' }) { 'parameter' }
    if ($name -eq 'Join-Path' -and [Management.Automation.Language.StaticParameterBinder]::BindCommand($Node).BoundParameters.ContainsKey('AdditionalChildPath')) { 'parameter' }
    elseif ($name -eq 'Join-Path' -and -not $given -and $Node.CommandElements.Count -gt 3) { 'parameter' }
}

function Test-Guarded {
    # A type is looked up only when its statement runs, so one under the module's version switch is safe.
    [OutputType([bool])]
    param([Parameter(Mandatory)] [Management.Automation.Language.Ast] $Node)
    for (; $Node.Parent; $Node = $Node.Parent) {
        if ($Node.Parent -isnot [Management.Automation.Language.IfStatementAst]) { continue }
        $clause = $Node.Parent.Clauses[0]
        if ($clause.Item2 -eq $Node -and "$($clause.Item1)" -match '^\$script:HasFastJson( -and |$)') { return $true }
    }
    $false
}

function Find-NewerSyntax {
    # Gives "line: construct" for each use.
    [OutputType([string])]
    param([Parameter(Mandatory)] [string] $Code)
    $tokens = $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseInput($Code, [ref]$tokens, [ref]$errors)
    foreach ($problem in $errors) { "$($problem.Extent.StartLineNumber): parse error" }
    $waiting = [Collections.Generic.Queue[object]]::new([object[]]$tokens)
    while ($waiting.Count) {
        $token = $waiting.Dequeue()
        foreach ($inner in $token.NestedTokens) { $waiting.Enqueue($inner) }
        $kind, $line = "$($token.Kind)", $token.Extent.StartLineNumber
        if ($kind -in 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket') { "${line}: null operator" }
        if ($kind -in 'StringExpandable', 'HereStringExpandable', 'Generic' -and $token.Text.Replace('``', '') -cmatch '`(e|u\{)') { "${line}: escape" }
        if ($kind -eq 'Number' -and $token.Text -match '^0b|(u|ul|us|uy|y|s|n)([kmgtp]b)?$') { "${line}: number literal" }
        if ($kind -eq 'Pipe' -and $Code.Substring(0, $token.Extent.StartOffset) -match '(?<!`\r?)\n[ \t]*\z') { "${line}: leading pipe" }
    }
    $kinds = '^(Ternary|Pipeline|ScriptBlockAst|Variable|StringConstant|CommandAst|(Invoke)?Member|Type|AttributeAst)'
    foreach ($node in $tree.FindAll({ $args[0].GetType().Name -match $kinds }, $true)) {
        foreach ($construct in Get-NewerConstruct $node) { "$($node.Extent.StartLineNumber): $construct" }
    }
}
