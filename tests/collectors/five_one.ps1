# Prints "file:line: what" for everything in the given scripts that Windows PowerShell 5.1 lacks or runs differently.
# What only PowerShell 7 has may be used where a test of $script:IsCore or $script:OnUnix has just passed.
$ErrorActionPreference = 'Stop'

$Syntax = 'TernaryExpressionAst', 'PipelineChainAst'
$Tokens = 'QuestionQuestion', 'QuestionQuestionEquals', 'QuestionDot', 'QuestionLBracket', 'Clean'
$Variables = 'IsWindows', 'IsLinux', 'IsMacOS', 'IsCoreCLR', 'PSStyle', 'PSNativeCommandArgumentPassing',
    'PSNativeCommandUseErrorActionPreference'
$Commands = 'Join-String', 'Test-Json', 'Get-Error', 'Get-Uptime', 'Remove-Alias', 'Start-ThreadJob', 'Compress-Archive'
$Parameters = 'Parallel', 'AsByteStream', 'AsHashtable', 'AsArray', 'EscapeHandling', 'EnumsAsStrings', 'Stable', 'Top',
    'Bottom', 'AdditionalChildPath', 'FollowSymlink', 'LeafBase', 'NoEmphasis', 'ProgressAction', 'SkipIndex'
$Types = 'UnixFileMode', 'EnumerationOptions', 'FileStreamOptions', 'FileSystemAclExtensions', 'RandomAccess',
    'ZLibStream', 'BrotliStream', 'Tar\w+', 'Json\.\w+', 'NativeLibrary', 'RuntimeInformation', 'short', 'u(short|int|long)'
$Members = 'LinkTarget', 'ResolveLinkTarget', 'UnixFileMode', 'SetUnixFileMode', 'GetUnixFileMode', 'UnixStat',
    'GetRelativePath', 'TrimEndingDirectorySeparator', 'IsPathFullyQualified', 'Join', 'ToHexString', 'FromHexString',
    'HashData', 'UnixEpoch', 'Latin1', 'ArgumentList', 'TryAdd', 'TryPop', 'TryDequeue', 'GetValueOrDefault', 'Clamp',
    'ReadExactly', 'ReadAtLeast', 'OpenHandle', 'ExternalAttributes', 'ReplaceLineEndings', 'ProcessId', 'SmallestSize'
# Methods that .NET Framework has, but not with this many arguments.
$Overloads = 'Contains 2', 'Replace 3', 'Move 3', 'GetFullPath 2', 'Kill 1', 'CreateDirectory 2'

function Test-Guarded($node) {
    for (; $node.Parent; $node = $node.Parent) {
        if ($node.Parent.GetType().Name -ne 'IfStatementAst') { continue }
        foreach ($clause in $node.Parent.Clauses) {
            $isGuard = $clause.Item1.Extent.Text -cmatch '\A\$script:(IsCore|OnUnix)( -and (?!.* -or ).*)?\z'
            if ($isGuard -and $node -in $clause.Item1, $clause.Item2) { return $true }
        }
    }
    $false
}

function Test-Overload($node) {
    $isRegex = $node.Expression.Extent.Text -eq '[regex]'
    $splitsOnText = $node.Member.Value -eq 'Split' -and $node.Arguments -and $node.Arguments[0].Value.Length -gt 1
    -not $isRegex -and ($splitsOnText -or "$($node.Member.Value) $($node.Arguments.Count)" -in $Overloads)
}

function Test-CoreOnly($node) {
    switch -Regex ($node.GetType().Name) {
        '^VariableExpression' { $node.VariablePath.UserPath -replace '.*:' -in $Variables }
        '^CommandAst' { $node.GetCommandName() -in $Commands }
        '^CommandParameter' { $node.ParameterName -in $Parameters }
        '^Type(Expression|Constraint)' { $node.TypeName.FullName -match "(^|\.)($($Types -join '|'))$" }
        'MemberExpression' { $node.Member.Value -in $Members -and $node.Expression.Extent.Text -ne '[string]' }
        '^InvokeMember' { Test-Overload $node }
    }
}

function Test-NewSyntax($node) {
    $node.GetType().Name -in $Syntax -or ($node.GetType().Name -eq 'PipelineAst' -and $node.Background)
}

function Test-NewToken($token) {
    $isEscape = $token.Kind -in 'StringExpandable', 'HereStringExpandable' -and $token.Text -cmatch '(?<!`)`(e|u\{)'
    $isNumber = $token.Kind -eq 'Number' -and $token.Text -match '^0b|[usyn]$|ul$'
    "$($token.Kind)" -in $Tokens -or $isEscape -or $isNumber
}

function Get-Token($tokens) {
    foreach ($token in $tokens) { $token; Get-Token $token.NestedTokens }
}

foreach ($path in $args) {
    $found, $errors = $null, $null
    $tree = [Management.Automation.Language.Parser]::ParseFile($path, [ref]$found, [ref]$errors)
    $faults = @($errors) + @(foreach ($token in Get-Token $found) { if (Test-NewToken $token) { $token } })
    $faults += @(foreach ($node in $tree.FindAll({ $true }, $true)) {
            if ((Test-NewSyntax $node) -or ((Test-CoreOnly $node) -contains $true -and -not (Test-Guarded $node))) { $node }
        })
    foreach ($fault in $faults) {
        "$([IO.Path]::GetFileName($path)):$($fault.Extent.StartLineNumber): $($fault.Extent.Text -replace '\s+', ' ')"
    }
}
