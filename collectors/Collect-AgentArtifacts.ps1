<#
.SYNOPSIS
Archives what AI coding agents left on this host, or on a mounted image.

.DESCRIPTION
doubleagent's collector for hosts without Python. It takes what "doubleagent.py collect" takes and writes the same
format. It needs Windows PowerShell 5.1, or PowerShell 7 on any system. Run it as Administrator, SYSTEM or root.

Exit codes: 0 an archive or inventory was written; 2 bad usage, or nothing could be written; 130 interrupted.

.PARAMETER OutputDir
Where to write. The default is the current directory.
.PARAMETER Root
The top of a mounted image to collect from, instead of this host.
.PARAMETER Users
Only these users, separated by commas.
.PARAMETER Project
More project directories, separated by commas. With -Root, each path includes the mount point.
.PARAMETER Full
Also take caches, binaries and other excluded trees.
.PARAMETER NoSecrets
Leave out credential files, and the chats that some of them hold.
.PARAMETER NoProjects
Do not discover project directories.
.PARAMETER NoDocker
Do not look at volumes or containers.
.PARAMETER NoGuests
Leave containers and WSL unread, as gaps.
.PARAMETER HostName
The host name to record.
.PARAMETER MaxFileSizeMB
Skip files over this many MiB. The default is 256, and 0 lifts the limit.
.PARAMETER MaxSeconds
Stop copying after this long. Transcripts go first, and the manifest says what was not reached.
.PARAMETER KeepStaging
Leave an unpacked copy beside the archive.
.PARAMETER Zip
Write a zip. Without this, only a host that has no tar gets one.
.PARAMETER Inventory
Write nothing; print who uses which agent as JSON Lines.
.PARAMETER List
Print the catalog and stop.
.PARAMETER Quiet
Print no progress or notes. Warnings and the summary still print.
.PARAMETER Version
Print the version and stop.

.EXAMPLE
powershell -NoProfile -ExecutionPolicy Bypass -File Collect-AgentArtifacts.ps1 -OutputDir C:\IR -MaxSeconds 400
#>
[CmdletBinding(PositionalBinding = $false)]
param(
    [Alias('o')] [string] $OutputDir,
    [Alias('r')] [string] $Root,
    [Alias('u')] [string[]] $Users = @(),
    [Alias('p')] [string[]] $Project = @(),
    [switch] $Full,
    [switch] $NoSecrets,
    [switch] $NoProjects,
    [switch] $NoDocker,
    [switch] $NoGuests,
    [string] $HostName,
    # Numbers arrive as text, and stray words are gathered, because PowerShell's own refusal would exit with 1.
    [string] $MaxFileSizeMB = '256',
    [string] $MaxSeconds = '0',
    [Alias('k')] [switch] $KeepStaging,
    [switch] $Zip,
    [switch] $Inventory,
    [switch] $List,
    [Alias('q')] [switch] $Quiet,
    [switch] $Version,
    [Parameter(ValueFromRemainingArguments = $true)] [string[]] $Unknown = @()
)

# Rules for whoever edits this file:
# - ASCII only, and nothing that Windows PowerShell 5.1 lacks outside a branch on $script:OnUnix or $script:IsCore.
# - No class and no compiled code. A class would keep the next message from printing; a compiler writes temp files.
# - Names from the host go to .NET, never to a cmdlet, which would read wildcards in them. They are compared
#   ordinally, never with -eq, switch or as keys of @{}, which ignore case or invisible characters.
# - A host path is absolute on the examined host and has forward slashes. A local path opens on this machine.
# - A function call costs as much as twenty .NET calls, so work done once per file is in "process" blocks.

if ($ExecutionContext.SessionState.LanguageMode -ne 'FullLanguage') {
    Write-Error -ErrorAction Continue -Message ('Constrained Language Mode blocks the .NET calls that this script ' +
        'needs, so nothing was collected. Sign it with a certificate that the AppLocker or App Control policy ' +
        'trusts, or put it in a path that the policy allows, and start it with -Command, not -File; or collect ' +
        'from an image of the disk.')
    exit 2
}

Set-StrictMode -Version 1
$ErrorActionPreference = 'Stop'

# A console that runs this text as a script block leaves the parameters outside the script's scope.
$script:Options = @{
    OutputDir = $OutputDir; Root = $Root; Users = $Users; Project = $Project; Full = [bool]$Full
    NoSecrets = [bool]$NoSecrets; NoProjects = [bool]$NoProjects; NoDocker = [bool]$NoDocker
    NoGuests = [bool]$NoGuests; HostName = $HostName
    MaxFileSizeMB = $MaxFileSizeMB; MaxSeconds = $MaxSeconds; KeepStaging = [bool]$KeepStaging; Zip = [bool]$Zip
    Inventory = [bool]$Inventory; List = [bool]$List; Quiet = [bool]$Quiet; Version = [bool]$Version; Unknown = $Unknown
}
$script:Clock = [Diagnostics.Stopwatch]::StartNew()
$script:OnUnix = [IO.Path]::DirectorySeparatorChar -ne [char]'\'
$script:IsCore = $PSVersionTable.PSVersion.Major -ge 6
$script:Separator = [string][IO.Path]::DirectorySeparatorChar
$script:Ordinal = [StringComparison]::Ordinal
$script:AnyCase = [StringComparison]::OrdinalIgnoreCase
$script:Invariant = [Globalization.CultureInfo]::InvariantCulture
$script:Utf8 = [Text.UTF8Encoding]::new($false)
$script:Latin1 = [Text.Encoding]::GetEncoding(28591)
$script:Epoch = [DateTime]::new(1970, 1, 1, 0, 0, 0, [DateTimeKind]::Utc)

#region Text

$script:NotPlainJson = [regex]::new('[^ !#-\[\]-~]')
$script:LoneSurrogate = '[\ud800-\udbff](?![\udc00-\udfff])|(?<![\ud800-\udbff])[\udc00-\udfff]'
# Controls can carry terminal escapes or fake a line; direction marks and tags hide text.
$script:Unprintable = [regex]::new('[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|\udb40.|' + $script:LoneSurrogate)
$script:AsUnicodeEscape = [Text.RegularExpressions.MatchEvaluator] {
    param($match)
    -join @(foreach ($letter in $match.Value.ToCharArray()) { '\u{0:x4}' -f [int]$letter })
}

function New-List { , [Collections.Generic.List[object]]::new() }
function New-Set { , [Collections.Generic.HashSet[string]]::new() }
function New-Map { [Collections.Specialized.OrderedDictionary]::new([StringComparer]::Ordinal) }

function ConvertTo-JsonString([string] $text) {
    $text = $text.Replace('\', '\\').Replace('"', '\"').Replace("`n", '\n').Replace("`r", '\r').Replace("`t", '\t')
    '"' + [regex]::Replace($text, '[^ -~]', $script:AsUnicodeEscape) + '"'
}

# One line of ASCII, the same from every version of PowerShell, which ConvertTo-Json does not give.
function ConvertTo-JsonText($value) {
    if ($null -eq $value) { return 'null' }
    if ($value -is [string]) { return ConvertTo-JsonString $value }
    if ($value -is [bool]) { return "$value".ToLowerInvariant() }
    if ($value -is [Collections.IDictionary]) {
        $pairs = foreach ($pair in $value.GetEnumerator()) { "`"$($pair.Key)`":" + (ConvertTo-JsonText $pair.Value) }
        return '{' + ($pairs -join ',') + '}'
    }
    if ($value -isnot [Collections.IEnumerable]) { return "$value" }
    '[' + (@(foreach ($one in $value) { ConvertTo-JsonText $one }) -join ',') + ']'
}

function Format-Line([string] $text) {
    $script:Unprintable.Replace($text.Replace("`n", '\n').Replace("`t", '\t'), $script:AsUnicodeEscape)
}

function Format-Time([DateTime] $utc) { $utc.ToString("yyyy-MM-dd'T'HH:mm:ss'Z'", $script:Invariant) }

function Format-Number([long] $count) { $count.ToString('N0', $script:Invariant) }

function Format-Count([long] $count, [string] $noun) {
    if ($count -eq 1) { "1 $noun" } else { "$(Format-Number $count) ${noun}s" }
}

function Format-Size([double] $count) {
    if ($count -lt 1024) { return "$count B" }
    foreach ($unit in 'KiB', 'MiB', 'GiB', 'TiB') {
        $count /= 1024
        if ($count -lt 1024) { break }
    }
    $count.ToString('F1', $script:Invariant) + " $unit"
}

function Split-Commas([string[]] $texts) {
    foreach ($word in ($texts -join ',').Split(',')) { if ($word.Trim()) { $word.Trim() } }
}

#endregion
#region Log and time budget

$script:LogText = [Text.StringBuilder]::new()
$script:Notes = New-List

function Write-Stderr([string] $text) {
    # A remote session or an EDR's own host has no console. One that went away must not cost the collection.
    try {
        if ($Host.Name -eq 'ConsoleHost') { [Console]::Error.WriteLine((Format-Line $text)) }
        else { Write-Warning (Format-Line $text) }
    } catch { Add-LogLine 'the console could not be written to' }
}

function Add-LogLine([string] $text) {
    $null = $script:LogText.Append("$(Format-Time ([DateTime]::UtcNow)) $(Format-Line $text)`n")
}

function Write-Step([string] $text) {
    Add-LogLine $text
    if (-not $script:Options.Quiet) { Write-Stderr $text }
}

function Write-Note([string] $text) {
    $script:Notes.Add($text)
    Write-Step "NOTE: $text"
}

# Evidence is missing from the result. -Quiet does not hide that.
function Write-Loss([string] $text) {
    $script:Notes.Add("WARNING: $text")
    Add-LogLine "WARNING: $text"
    Write-Stderr "WARNING: $text"
}

function Stop-Run([string] $message) { throw [ApplicationException]::new($message) }

# Readings of the clock: at Late copying stops. Listing goes on until Over, so that the manifest names what was missed.
function New-Budget([double] $seconds) {
    $late = if ($seconds) { $seconds } else { [double]::PositiveInfinity }
    @{ Seconds = $seconds; Late = $late; Over = $late + [Math]::Max(1.0, $seconds / 10) }
}

function Test-Past([double] $reading) { $script:Clock.Elapsed.TotalSeconds -ge $reading }

# Finding projects must leave time to copy them.
function Get-DiscoveryDeadline {
    if (-not $script:Budget.Seconds) { return [double]::PositiveInfinity }
    $now = $script:Clock.Elapsed.TotalSeconds
    $now + [Math]::Min($script:Budget.Seconds / 4, [Math]::Max($script:Budget.Late - $now, 0.5))
}

#endregion
#region Gaps
# Places that may hold evidence and were not read. The words are those of doubleagent.py.

$script:Gaps = [Collections.Generic.SortedDictionary[string, object]]::new([StringComparer]::Ordinal)
$script:LateBytes = New-Map
$script:MostGapLines = 20
$script:NoAgentInVolume = 'a container volume in which no known agent was found'
$script:CopyVolume = 'copy that folder and give the copy as an input'
$script:GapOfStatus = @{
    skipped_size = 'size', "over the collector's size limit", 'collect again with --max-file-size 0'
    skipped_secret = 'secret', 'a database with tokens, which may hold chats too', 'collect without --no-secrets'
    skipped_unmatched_volume = 'volume', $script:NoAgentInVolume, $script:CopyVolume
    error_read = 'unreadable', 'the collector could not read it', 'collect again as root or Administrator'
    error_copy = 'unreadable', 'the collector could not read it', 'collect again as root or Administrator'
}

function Add-Gap([string] $kind, [string] $path, [long] $size, [string] $why, [string] $advice) {
    if ($script:Gaps.ContainsKey("$path`0$kind")) { return }
    if ($why.Contains($script:NotRecalled)) { $advice = 'download it on the host, and collect again' }
    $script:Gaps["$path`0$kind"] = [ordered]@{ kind = $kind; path = $path; size = $size; why = $why; advice = $advice }
}

function Add-UnreadableGap([string] $path, [string] $why) {
    Add-Gap 'unreadable' (Get-OuterPath $path) 0 $why 'run again as root or Administrator'
}

# Most exclusions are caches and programs, and are no gap.
function Add-ExclusionGap([string] $path, [long] $size) {
    $rest, $advice = $path.Replace('\', '/'), 'collect with --full'
    if (-not (Get-Matcher 'restore points' $false).IsMatch($rest)) { return }
    while ($rest.Contains('/')) {
        $rest = $rest.Substring($rest.IndexOf([char]'/') + 1)
        if ((Get-Matcher 'deep snapshots' $false).IsMatch($rest)) { $advice = 'collect with --deep' }
    }
    Add-Gap 'restore_points' $path $size 'earlier versions of files, which are excluded' $advice
}

function Add-RowGap($item, [long] $size) {
    if ($item.Kind -eq 'skipped_time') { $script:LateBytes[$item.Base.Path] += $size; return }
    if ($item.Kind -eq 'skipped_excluded' -and ($size -or $item.Error)) { return Add-ExclusionGap $item.Path $size }
    if ($item.Kind -eq 'skipped_secret' -and $item.Path -cnotmatch '\.(db|sqlite3?|vscdb)\z') { return }
    $kind, $why, $advice = $script:GapOfStatus[$item.Kind]
    if ($item.Error) { $why += ": $($item.Error)" }
    if ($kind) { Add-Gap $kind $item.Path $size $why $advice }
}

function Write-GapLine([string] $text) {
    Add-LogLine "gap: $text"
    Write-Stderr "gap: $text"
}

# A flood of one kind must not push another off the screen.
function Write-Gaps([string] $wholeList) {
    $why, $counts = "the collector's time ran out before all of it was copied", (New-Map)
    foreach ($late in $script:LateBytes.GetEnumerator()) {
        Add-Gap 'time' $late.Key $late.Value $why 'collect without --max-seconds'
    }
    foreach ($gap in $script:Gaps.get_Values()) {
        $counts[$gap.kind] += 1
        if ($counts[$gap.kind] -gt $script:MostGapLines) { continue }
        $size = if ($gap.size) { " ($(Format-Size $gap.size))" }
        Write-GapLine "$($gap.path)${size}: $($gap.why); $($gap.advice)"
    }
    foreach ($count in $counts.GetEnumerator()) {
        $more = $count.Value - $script:MostGapLines
        if ($more -gt 0) { Write-GapLine "$(Format-Number $more) more of the kind '$($count.Key)' are in $wholeList" }
    }
}

#endregion
#region Catalog

$script:Wildcard = [regex]::new('\*+|\?|\[[^\]]+\]')
$script:SectionNames = 'home artifacts', 'project artifacts', 'excluded', 'credential files', 'docker volumes',
    'taken first', 'project sources', 'transcript signs', 'container engines', 'guest places', 'restore points',
    'deep snapshots'

# The lines of each section that a plain collection reads.
function Read-Catalog([string] $text) {
    $sections = @{}
    foreach ($block in [regex]::Split($text.Replace("`r", ''), '(?m)^# ')) {
        foreach ($name in $script:SectionNames) {
            if (-not $block.StartsWith($name, $script:Ordinal)) { continue }
            $sections[$name] += @($block.Substring($block.IndexOf([char]10)).Split([char]10) -cmatch '^[^#]')
        }
    }
    $sections
}

# A regular expression for each glob. $any is what a wildcard may match.
function Convert-Glob([string[]] $globs, [string] $any = '.') {
    $patterns = $globs -creplace '[.+(){}^$|]', '\$0' -creplace '\[!', '[^' -creplace '\?', $any
    # The first place where the text between two stars fits is as good as any, and trying no other bounds the time.
    $patterns -creplace '\*+([^*]+)(?=\*)', ('(?>' + $any + '{0,}?$1)') -creplace '\*+', ($any + '{0,}')
}

# Globs as one alternation. Those that start with "*/" share that part, which makes it several times quicker.
function Join-Glob([string[]] $globs) {
    $choices = @(Convert-Glob @($globs -cnotmatch '^\*/')) + '(?!)'
    $tails = @($globs -cmatch '^\*/' -creplace '^\*/', '')
    if ($tails) { $choices += '.*/(?:' + ((Convert-Glob $tails) -join '|') + ')' }
    '(?:' + ($choices -join '|') + ')'
}

# Most globs end in fixed text, so one look at the end of a path rules all of those out.
function New-Matcher([string[]] $globs) {
    $closed, $open = @($globs -cmatch '[^]*?]$'), @($globs -cnotmatch '[^]*?]$')
    $endings = Join-Glob @($closed -creplace '^.*[]*?/](?=.)', '')
    [regex]::new("\A(?:(?=(?>.*)(?<=$endings))$(Join-Glob $closed)|$(Join-Glob $open))\z", 'Singleline')
}

# The matcher of a section of bare patterns. A folded one takes paths in lower case.
function Get-Matcher([string] $section, [bool] $fold) {
    $key = "$section $fold"
    if (-not $script:Built[$key]) {
        $globs = $script:Sections[$section]
        if ($fold) { $globs = ($globs -join '|').ToLowerInvariant().Split('|') }
        $script:Built[$key] = New-Matcher $globs
    }
    $script:Built[$key]
}

function Get-Entry([string] $section) {
    $order = 0
    foreach ($line in $script:Sections[$section]) {
        $fields = $line.TrimEnd().Split('|')
        $fixed = $script:Wildcard.Replace($fields[1], '').Length
        @{ Agent = $fields[0]; Glob = $fields[1]; Fields = $fields; Order = $order; Fixed = $fixed }
        $order++
    }
}

# A section as a tree of path segments, so that a walk matches each directory's listing and never probes.
function New-Table([string] $section, [bool] $fold) {
    $top = @{ Next = [Collections.Hashtable]::new() }
    foreach ($entry in Get-Entry $section) {
        $node = $top
        $glob = if ($fold) { $entry.Glob.ToLowerInvariant() } else { $entry.Glob }
        foreach ($segment in $glob.Split('/')) {
            # No name holds a slash, so a file that is called "*" cannot pass for a pattern's key.
            $isWild = $script:Wildcard.IsMatch($segment)
            $key = if ($isWild) { "/$segment" } else { $segment }
            if (-not $node.Next[$key]) {
                $node.Next[$key] = @{ Glob = $segment; Next = [Collections.Hashtable]::new() }
                if ($isWild) { $node.Wild += @($node.Next[$key]) }
            }
            $node = $node.Next[$key]
        }
        $node.Entries += @($entry)
    }
    $top
}

# The state at the top of a table. A state is an array of nodes, or $null where nothing can match any more.
function Get-StartState([string] $section, [bool] $fold) {
    $key = "$section $fold"
    if (-not $script:Built[$key]) { $script:Built[$key] = New-Table $section $fold }
    , @($script:Built[$key])
}

# The state one level down for each of a directory's names that has one.
function Get-NextState($state, [string[]] $names, [bool] $fold) {
    $states = [Collections.Hashtable]::new()
    foreach ($node in $state) {
        foreach ($wild in $node.Wild) { if (-not $wild.Matcher) { $wild.Matcher = Get-NameMatcher $wild.Glob } }
        foreach ($name in $names) {
            $key = if ($fold) { $name.ToLowerInvariant() } else { $name }
            if ($node.Next[$key]) { $states[$name] += @($node.Next[$key]) }
            foreach ($wild in $node.Wild) { if ($wild.Matcher.IsMatch($key)) { $states[$name] += @($wild) } }
        }
    }
    $states
}

function Get-NameMatcher([string] $glob) {
    if (-not $script:NameMatchers[$glob]) {
        $script:NameMatchers[$glob] = [regex]::new("\A$(Convert-Glob $glob)\z", 'Singleline')
    }
    $script:NameMatchers[$glob]
}

# The most specific entry that ends at a state; of equals, the first listed.
function Select-Entry($state) {
    $best = $null
    foreach ($node in $state) {
        foreach ($entry in $node.Entries) {
            $lead = if ($best) { $entry.Fixed - $best.Fixed } else { 1 }
            if ($lead -gt 0 -or ($lead -eq 0 -and $entry.Order -lt $best.Order)) { $best = $entry }
        }
    }
    $best
}

function Initialize-Catalog {
    $script:Sections = Read-Catalog $script:CatalogText
    $script:Built = @{}
    $script:NameMatchers = [Collections.Hashtable]::new()
    $script:VolumeEntries = @(Get-Entry 'docker volumes')
    $script:Signs = @(Get-Entry 'transcript signs')
}

#endregion
#region Files, on each system

$script:NotFound = 'no such file or directory'
$script:Denied = 'permission denied'
$script:NotDirectory = 'not a directory'
$script:LinkLoop = 'too many levels of symbolic links'
$script:NotUtf8 = 'the name is not UTF-8, which PowerShell cannot open; the other collectors can'
$script:UnixTypes = @{ 1 = 'fifo'; 2 = 'device'; 4 = 'dir'; 6 = 'device'; 8 = 'file'; 10 = 'symlink'; 12 = 'socket' }
$script:UnixErrors = @{ 2 = $script:NotFound; 13 = $script:Denied; 20 = $script:NotDirectory }
$script:UnixCalls = $null
$script:LongPrefix = ''

function Get-Reason($failure) {
    $cause = $failure.Exception
    while ($cause -is [Management.Automation.RuntimeException] -and $cause.InnerException) {
        $cause = $cause.InnerException
    }
    if ($cause -is [UnauthorizedAccessException]) { return $script:Denied }
    if ($cause.GetType() -in [IO.FileNotFoundException], [IO.DirectoryNotFoundException]) { return $script:NotFound }
    $code = 0
    if ($cause -is [ComponentModel.Win32Exception]) { $code = $cause.NativeErrorCode }
    elseif ($cause -is [IO.IOException] -and ($cause.HResult -shr 16) -in 0, -32761) {  # errno, or 0x8007 and a code
        $code = $cause.HResult -band 65535
    }
    if (-not $code) { return $cause.Message }
    if ($script:OnUnix -and $script:UnixErrors[$code]) { return $script:UnixErrors[$code] }
    [ComponentModel.Win32Exception]::new($code).Message.TrimEnd('.').ToLowerInvariant()
}

function Test-Absent([string] $why) { $why -in $script:NotFound, $script:NotDirectory }

function New-UnknownStatus([string] $why) {
    @{ Type = 'other'; Size = 0; MTime = 0; ATime = 0; CTime = 0; BTime = 0; Uid = 0; Gid = 0; Mode = ''; Error = $why }
}

# What each piped local path is, without following a link. A status whose Error is set says why that is not known.
function Read-Status {
    process {
        if (-not $script:UnixCalls) { return Get-WindowsStatus $_ }
        $local = $_
        try { $stat = $script:UnixCalls::GetLStat($local) } catch {
            $why = Get-Reason $_
            if ($why -eq $script:NotFound -and $local.IndexOf([char]0xfffd) -ge 0) { $why = $script:NotUtf8 }
            return New-UnknownStatus $why
        }
        @{
            Type = $script:UnixTypes[$stat.Mode -shr 12]; Size = $stat.Size; Uid = $stat.UserId; Gid = $stat.GroupId
            MTime = [long]($stat.ModifiedTime.ToUniversalTime() - $script:Epoch).TotalSeconds
            ATime = [long]($stat.AccessTime.ToUniversalTime() - $script:Epoch).TotalSeconds
            CTime = [long]($stat.StatusChangeTime.ToUniversalTime() - $script:Epoch).TotalSeconds
            BTime = 0; Mode = [Convert]::ToString($stat.Mode -band 4095, 8); Unix = $stat
        }
    }
}

function Get-Status([string] $local) { $local | Read-Status }

function Get-WindowsStatus($local) {
    try {
        $info = [IO.FileInfo]::new($local)
        $attributes = [int]$info.get_Attributes()  # unlike the property, the method does not hide a failure
        if ($attributes -eq -1) { return New-UnknownStatus $script:NotFound }
        $type = if ($attributes -band 0x10) { 'dir' } else { 'file' }
        if (($attributes -band 0x400) -and (Test-WindowsLink $info $attributes)) { $type = 'symlink' }
    } catch { return New-UnknownStatus (Get-Reason $_) }
    $times = foreach ($time in $info.LastWriteTimeUtc, $info.LastAccessTimeUtc, $info.CreationTimeUtc) {
        if ($time.Year -gt 1601) { [long][Math]::Floor(($time - $script:Epoch).TotalSeconds) } else { 0 }
    }
    @{
        Type = $type; Size = if ($type -eq 'file') { [long]$info.Length } else { 0 }
        MTime = $times[0]; ATime = $times[1]; CTime = 0; BTime = $times[2]; Uid = 0; Gid = 0; Mode = ''
        IsRemote = ($attributes -band 0x441000) -and (Test-Placeholder $attributes)
    }
}

# A reparse point is a link only if it names another path. Those of OneDrive and deduplication are the file itself.
function Test-WindowsLink($info, [int] $attributes) {
    if ($attributes -band 0x400000) { return $false }  # only a cloud provider sets RECALL_ON_DATA_ACCESS
    try { $linkType = Get-LinkType $info } catch {
        # Windows' own junctions, such as "Application Data", are hidden system folders that nobody may open.
        if (($attributes -band 0x16) -eq 0x16) { return $true }
        throw
    }
    if ($linkType -notin 'SymbolicLink', 'Junction') { return $false }
    -not ($script:Disk.HasDrives -and (Test-VolumeMount (Get-LinkText $info.FullName)))
}

# Whether reading a file would download it: RECALL_ON_DATA_ACCESS, or a reparse point with RECALL_ON_OPEN or OFFLINE.
function Test-Placeholder([int] $attributes) {
    [bool](($attributes -band 0x400000) -or (($attributes -band 0x400) -and ($attributes -band 0x41000)))
}

# Whether listing a folder, or asking for a name in it, would fetch its listing from the cloud.
function Test-RemoteFolder([string] $local) {
    if ($script:OnUnix) { return $false }
    $attributes = [int][IO.DirectoryInfo]::new($local).Attributes
    $attributes -gt 0 -and (Test-Placeholder $attributes)
}

# A disk mounted on a folder, as profile disks are. Like a mount on Unix, it is part of the live host's tree.
function Test-VolumeMount([string] $linkText) { $linkText -cmatch '\A(\\[\\?]\?\\)?Volume\{[0-9a-fA-F-]{36}\}\\?\z' }

# The LinkType property would hide a failure.
function Get-LinkType($info) { [Microsoft.PowerShell.Commands.InternalSymbolicLinkLinkCodeMethods]::GetLinkType($info) }

function Get-LinkText([string] $local) {
    $info = [IO.FileInfo]::new($local)
    if ($script:IsCore -and $info.LinkTarget) { $info.LinkTarget } else { [string]@($info.Target)[0] }
}

# The sorted Names in a directory, hidden ones included, or the Error.
function Get-Listing([string] $local) {
    if (Test-RemoteFolder $local) { return @{ Names = [string[]]@(); Error = $script:NotRecalled } }
    $above = Join-Local $local ''
    try { $names = [IO.Directory]::GetFileSystemEntries($above) } catch {
        return @{ Names = [string[]]@(); Error = Get-Reason $_ }
    }
    for ($index = 0; $index -lt $names.Length; $index++) {  # .NET Framework's GetFileName refuses some names
        $names[$index] = $names[$index].Substring($names[$index].LastIndexOf([char]$script:Separator) + 1)
    }
    [Array]::Sort($names, [StringComparer]::Ordinal)
    @{ Names = $names; Error = '' }
}

# A stream for each piped local path, or as text the reason why there is none. Only for what has just been seen to be
# a regular file. An agent may go on writing, renaming or deleting it.
function Open-Shared {
    begin { $share = [IO.FileShare]'ReadWrite, Delete' }
    process {
        $local = $_
        try { $opened = [IO.FileStream]::new($local, [IO.FileMode]::Open, [IO.FileAccess]::Read, $share, 1) } catch {
            $opened = if ($script:OnUnix) { Open-PastLock $local }
            if (-not $opened) { $opened = Get-Reason $_ }
        }
        $opened
    }
}

function Open-Evidence([string] $local) {
    $opened = $local | Open-Shared
    if ($opened -is [string]) { throw $opened }
    $opened
}

# On Unix, .NET refuses a file on which an agent holds an advisory lock. Its own plain open does not.
function Open-PastLock([string] $local) {
    try {
        $open = [object].Assembly.GetType('Interop+Sys').GetMethod('Open', [Reflection.BindingFlags]'NonPublic, Static')
        $readOnly = [Enum]::ToObject($open.GetParameters()[1].ParameterType, 0)
        $handle = $open.Invoke($null, [object[]]($local, $readOnly, 0))
        if (-not $handle.IsInvalid) { [IO.FileStream]::new($handle, [IO.FileAccess]::Read, 1) }
    } catch { $null }
}

function Initialize-System {
    if ($script:OnUnix) {
        # .NET cannot tell a FIFO from an empty file, and opening one would hang. PowerShell's own lstat can.
        $script:UnixCalls = [psobject].Assembly.GetType('System.Management.Automation.Platform+Unix')
        if (-not ($script:UnixCalls -and $script:UnixCalls.GetMethod('GetLStat'))) {
            Stop-Run 'this PowerShell cannot tell files from devices; use collect-agent-artifacts.sh'
        }
        return
    }
    if ([IO.Directory]::Exists('\\?\' + [Environment]::SystemDirectory)) { $script:LongPrefix = '\\?\' }
    else { Write-Note 'the .NET of this PowerShell refuses paths over 259 characters; any such path gets an error row' }
    if ([Environment]::Is64BitOperatingSystem -and -not [Environment]::Is64BitProcess) {
        Write-Note 'a 32-bit PowerShell sees the SysWOW64 profile of SYSTEM in place of the one under System32'
    }
}

#endregion
#region Paths, kept inside the evidence

$script:Drive = [regex]::new('\A(?:[\\/]{1,2}[?.]{1,2}[\\/])?([A-Za-z]):(?:[\\/]|\z)')
$script:MostLinks = 40
# macOS joins this volume to the root with firmlinks, which other systems, and copies, show as empty folders.
$script:DataVolume = '/System/Volumes/Data'
$script:Disk = $null

function New-Disk([string] $top, [bool] $isLive) {
    @{ Top = $top; IsLive = $isLive; HasDrives = $isLive -and -not $script:OnUnix; Listings = New-Map }
}

function Join-Local([string] $directory, [string] $name) {
    if ($directory.EndsWith($script:Separator, $script:Ordinal)) { $directory + $name }
    else { $directory + $script:Separator + $name }
}

function Get-Parent([string] $local) {
    $parent = $local.Substring(0, [Math]::Max(0, $local.LastIndexOf($script:Separator, $script:Ordinal)))
    if ($parent.Length -eq 0 -or (-not $script:OnUnix -and $parent[-1] -eq ':')) { $parent + $script:Separator }
    else { $parent }
}

function Test-Within([string] $local, [string] $directory) {
    (Join-Local $local '').StartsWith((Join-Local $directory ''), $script:Ordinal)
}

# The form of a full Windows path that may be longer than 260 characters, or end in a dot or a space.
function ConvertTo-LongPath([string] $path, [string] $prefix) {
    if (-not $prefix -or $path -cmatch '\A\\\\[?.]\\') { $path }
    elseif ($path.StartsWith('\\', $script:Ordinal)) { $prefix + 'UNC' + $path.Substring(1) }
    else { $prefix + $path }
}

function ConvertFrom-LongPath([string] $path) {
    $path -creplace '\A\\\\\?\\UNC\\', '\\' -creplace '\A\\\\\?\\(?=[A-Za-z]:)', ''
}

# .NET's current directory does not follow PowerShell's.
function Get-FullPath([string] $given) {
    $here = $ExecutionContext.SessionState.Path.CurrentFileSystemLocation.ProviderPath
    try { $path = [IO.Path]::GetFullPath([IO.Path]::Combine($here, $given)) } catch {
        Stop-Run "${given}: $(Get-Reason $_)"
    }
    if ($path.Length -gt 3) { $path.TrimEnd([IO.Path]::DirectorySeparatorChar) } else { $path }
}

# The local path for one that the operator gave. The operator's own links are followed.
function Get-RealPath([string] $given) {
    $path = Get-FullPath $given
    if (-not $script:OnUnix) { return ConvertTo-LongPath $path $script:LongPrefix }
    $found = Resolve-HostPath $path (New-Disk '/' $true)
    if ($found.Error) { $path } else { $found.Local }
}

function Get-HostPath([string] $local, $disk = $script:Disk) {
    if ($disk.HasDrives) { return (ConvertFrom-LongPath $local).Replace('\', '/') }
    '/' + $local.Substring($disk.Top.Length).Replace($script:Separator, '/').Trim('/')
}

# A path of the system at hand as the examined host has it. In a guest, the disk's Outer leads to its root.
function Get-OuterPath([string] $path, [string] $outer = $script:Disk.Outer) {
    if ($outer -and $path.Equals('/')) { $outer } else { $outer + $path }
}

function Join-HostPath([string] $path, [string] $relative) {
    if ($relative) { $path.TrimEnd('/') + '/' + $relative } else { $path }
}

# An image is one volume, so the letter is dropped, unless a collector kept it as a top-level folder.
function Get-DriveTop([string] $letter, $disk) {
    if ($disk.HasDrives) { return $script:LongPrefix + $letter.ToUpperInvariant() + ':\' }
    if (-not $disk[$letter]) {
        $names = $letter.ToUpperInvariant(), $letter.ToLowerInvariant()
        $folders = foreach ($name in $names) { Join-Local $disk.Top $name }
        $disk[$letter] = @(@($folders).Where({ (Get-Status $_).Type -eq 'dir' }) + $disk.Top)[0]
    }
    $disk[$letter]
}

# The local directory that a path starts from, and its Names. A relative path starts from $directory.
function Split-HostPath([string] $path, $disk, [string] $directory) {
    $drive = $script:Drive.Match($path)
    if ($drive.Success -or -not $script:OnUnix) { $path = $path.Replace('\', '/') }
    if ($drive.Success) { $directory = Get-DriveTop $drive.Groups[1].Value $disk }
    elseif (-not $directory -or $path.StartsWith('/', $script:Ordinal)) { $directory = $disk.Top }
    @{ Start = $directory; Names = @($path.Substring($drive.Length).Split('/') -cnotmatch '\A\.?\z') }
}

# Where a host path lies, by its text alone. Use Resolve-HostPath before opening one.
function Get-LocalPath([string] $path) {
    $route = Split-HostPath $path $script:Disk
    $local = $route.Start
    foreach ($name in $route.Names) {
        if (-not $name.Equals('..')) { $local = Join-Local $local $name }
        elseif (-not $local.Equals($route.Start)) { $local = Get-Parent $local }
    }
    $local
}

function Get-KnownListing([string] $directory, $disk = $script:Disk) {
    if (-not $disk.Listings.Contains($directory)) { $disk.Listings[$directory] = Get-Listing $directory }
    $disk.Listings[$directory]
}

# The local paths that a glob names below a directory. Links are not followed.
function Find-Glob([string] $directory, [string] $glob) {
    $segment, $rest = $glob.Split([char[]]'/', 2)
    $matcher = Get-NameMatcher $segment
    foreach ($name in (Get-KnownListing $directory).Names) {
        if (-not $matcher.IsMatch($name)) { continue }
        $local = Join-Local $directory $name
        if (-not $rest) { $local } elseif ((Get-Status $local).Type -eq 'dir') { Find-Glob $local $rest }
    }
}

function Test-HasName([string] $directory, [string] $name) { (Get-KnownListing $directory).Names -ccontains $name }

function Get-LastName([string] $local) { $local.Substring($local.LastIndexOf([char]$script:Separator) + 1) }

# Windows records a path in whatever case it was typed, and its image may be mounted case-sensitively.
function Get-Spelling([string] $directory, [string] $name, $disk) {
    $names = (Get-KnownListing $directory $disk).Names
    if ([Array]::IndexOf($names, $name) -ge 0) { return $name }
    foreach ($other in $names) { if ($other.Equals($name, $script:AnyCase)) { return $other } }
    $name
}

# As Split-HostPath, for a link's text. Nothing if it leads to another machine.
function Get-LinkRoute([string] $directory, [string] $text, $disk) {
    if (-not $script:OnUnix -and -not $script:Drive.IsMatch($text)) {
        if ($text -cmatch '\A(?:\\\\|\\\?\?\\|UNC\\)') { return }
        if ($disk.HasDrives -and $text[0] -eq '\') { $text = (Get-HostPath $directory $disk).Substring(0, 2) + $text }
    }
    # NTFS drivers show a junction as a link through the mount point.
    $mount = $disk.Top.TrimEnd('/') + '/'
    if ($text.StartsWith($mount, $script:Ordinal)) { $text = $text.Substring($mount.Length - 1) }
    Split-HostPath $text $disk $directory
}

# The Local path, free of links, and the Status of an absolute host path; or the Error. A link is read as text, so
# none leads out of an image.
function Resolve-HostPath([string] $path, $disk = $script:Disk) {
    $isDrive = $script:Drive.IsMatch($path)
    $isAbsolute = $isDrive -or (-not $disk.HasDrives -and $path.StartsWith('/', $script:Ordinal))
    if (-not $isAbsolute -or $path.IndexOf([char]0) -ge 0) { return @{ Error = $script:NotFound } }
    $route = Split-HostPath $path $disk
    $current, $names, $links = $route.Start, $route.Names, 0
    for ($index = 0; $index -lt $names.Count; $index++) {
        $name = [string]$names[$index]
        if ($name.Equals('..')) {
            if (-not $current.Equals($disk.Top)) { $current = Get-Parent $current }
            continue
        }
        # On Windows a colon would name another drive or a stream.
        if (-not $script:OnUnix -and $name -cmatch '[:*?"<>|]') { return @{ Error = $script:NotFound } }
        if ($isDrive -or -not $script:OnUnix) { $name = Get-Spelling $current $name $disk }
        if ($disk.Outer) {  # a host has hundreds of layers, each lacks most of what is asked for, and failing is slow
            $listing = Get-KnownListing $current $disk
            if (-not $listing.Error -and $listing.Names -cnotcontains $name) { return @{ Error = $script:NotFound } }
        }
        $local = Join-Local $current $name
        $status = Get-Status $local
        if ($status.Error) { return @{ Error = $status.Error } }
        if ($status.IsRemote -and $index + 1 -lt $names.Count) { return @{ Error = $script:NotRecalled } }
        if ($status.Type -ne 'symlink') { $current = $local; continue }
        $text = Get-LinkText $local
        if (++$links -gt $script:MostLinks -or -not $text) { return @{ Error = $script:LinkLoop } }
        $route = Get-LinkRoute $current $text $disk
        if (-not $route) { return @{ Error = $script:NotFound } }
        $rest = for ($index++; $index -lt $names.Count; $index++) { $names[$index] }
        $current, $names, $index = $route.Start, ($route.Names + @($rest)), -1
    }
    @{ Local = $current; Status = Get-Status $current }
}

# The local path of a host path that is a directory, or $null.
function Resolve-Directory([string] $path) {
    $found = Resolve-HostPath $path
    if ($found.Status.Type -eq 'dir') { $found.Local }
}

# The listing of a host path, with its Local path.
function Get-HostListing([string] $path) {
    $found = Resolve-HostPath $path
    if ($found.Error) { return $found }
    if ($found.Status.Type -ne 'dir') { return @{ Error = $script:NotDirectory } }
    (Get-Listing $found.Local) + @{ Local = $found.Local }
}

# What tells a directory from others: two spellings or two mounts of it are one.
function Get-Identity([string] $local) {
    $stat = (Get-Status $local).Unix
    if ($stat.Inode) { "$($stat.DeviceId):$($stat.Inode)" } else { $local }
}

# Windows and macOS keep whatever spelling came first, and Linux mounts their images with case.
function Test-IgnoredCaseOnItsHost([string] $local) {
    -not $script:Disk.IsLive -and ((Get-HostPath $local).Contains('/Users/') -or (Resolve-Directory '/Windows'))
}

# That, or whether a directory answers to a spelling of one of its names that it does not list.
function Test-IgnoresCase([string] $local) {
    if (Test-IgnoredCaseOnItsHost $local) { return $true }
    $names = (Get-Listing $local).Names
    foreach ($name in $names -cnotmatch '[^\x00-\x7f]') {
        foreach ($other in $name.ToUpperInvariant(), $name.ToLowerInvariant()) {
            if ([Array]::IndexOf($names, $other) -lt 0) { return -not (Get-Status (Join-Local $local $other)).Error }
        }
    }
    $false
}

# The first Bytes of one of the host's system files, or the Error.
function Read-HostFile([string] $path, [int] $most = 1MB) {
    $found = Resolve-HostPath $path
    if (-not $found.Error -and $found.Status.Type -ne 'file') { $found.Error = 'not a regular file' }
    if ($found.Error) { return @{ Bytes = [byte[]]@(); Error = $found.Error } }
    try {
        $reader = [IO.BinaryReader]::new((Open-Evidence $found.Local))
        try { @{ Bytes = $reader.ReadBytes($most); Error = '' } } finally { $reader.Dispose() }
    } catch { @{ Bytes = [byte[]]@(); Error = Get-Reason $_ } }
}

function ConvertTo-Text([byte[]] $bytes) {
    [IO.StreamReader]::new([IO.MemoryStream]::new($bytes), $script:Utf8, $true).ReadToEnd()
}

function Read-LocalText([string] $local) { ConvertTo-Text (Read-HostFile (Get-HostPath $local)).Bytes }

#endregion
#region Accounts and homes

$script:ProfileList = 'SOFTWARE\Microsoft\Windows NT\CurrentVersion\ProfileList'
# Never the caller's PATH: a collector that runs as root must not start what a user left there.
$script:SystemFolders = '/usr/bin', '/bin', '/usr/sbin', '/sbin', '/run/current-system/sw/bin'
$script:CommandSeconds = 10
$script:SystemPath = [regex]::new(
    '\A(?:|/s?bin|/usr(?:/s?bin)?|/dev(?:/null)?|/proc|/sys|/nonexistent|(?:/private)?/var/empty)\z')
# Default is the template of new profiles; the others are shared folders or throwaway profiles.
$script:NotPeople = [regex]::new('\A(?:[a-z]:|/system/volumes/data)?/users/(?:shared|public|default|default user' +
    '|all users|defaultuser0|(?:umfd-[0-9]+|dwm-[0-9]+|temp)(?:\.[^/]*)?)\z', 'IgnoreCase, CultureInvariant')

function ConvertFrom-Passwd([string] $text) {
    foreach ($line in $text.Split([char]10) -cnotmatch '\A[#+:-]') {
        $fields = $line.TrimEnd([char]13).Split(':')
        $homeAt = if ($fields.Length -eq 10) { 8 } else { 5 }  # BSD's longer form
        if ($fields.Length -ge 6) { @{ User = $fields[0]; Path = $fields[$homeAt] } }
    }
}

# Lines of a name, blanks and one or more homes. A home may hold blanks, so " /" starts the next.
function ConvertFrom-Dscl([string] $text) {
    foreach ($line in $text.Split([char]10)) {
        $name, $paths = [regex]::Split($line.Trim(), '\s+(?=/)')
        foreach ($path in $paths) { @{ User = $name; Path = $path } }
    }
}

# The folder's name is the user's: the registry holds only a security id, which an offline host cannot look up.
function ConvertFrom-ProfilePath($value) {
    if ($value -isnot [string] -or -not $value) { return }
    $path = [Environment]::ExpandEnvironmentVariables($value).TrimEnd('\')
    @{ User = $path.Split('\')[-1]; Path = $path }
}

function Open-MachineKey([string] $name) {
    $machine = [Microsoft.Win32.RegistryKey]::OpenBaseKey('LocalMachine', 'Registry64')
    try { $machine.OpenSubKey($name) } finally { $machine.Close() }
}

function Get-WindowsAccount($problems) {
    try {
        $profiles = Open-MachineKey $script:ProfileList
        $ids = $profiles.GetSubKeyNames()
    } catch { return $problems.Add(@{ Path = "HKLM\$script:ProfileList"; Why = Get-Reason $_ }) }
    foreach ($id in $ids) {
        try {
            $key = $profiles.OpenSubKey($id)
            try { ConvertFrom-ProfilePath $key.GetValue('ProfileImagePath') } finally { $key.Close() }
        } catch { $problems.Add(@{ Path = "HKLM\$script:ProfileList\$id"; Why = Get-Reason $_ }) }
    }
    $profiles.Close()
}

function Find-Program([string[]] $folders, [string] $name) {
    foreach ($folder in $folders) {
        $path = Join-Local $folder $name
        if ($folder -and [IO.File]::Exists($path)) { return $path }
    }
}

# What a system program prints; nothing if it is not installed or fails.
function Read-Program([string] $name, [string] $arguments, $problems) {
    $program = Find-Program $script:SystemFolders $name
    if (-not $program) { return }
    $start = [Diagnostics.ProcessStartInfo]::new($program, $arguments)
    $start.UseShellExecute = $false
    $start.RedirectStandardOutput = $start.RedirectStandardError = $true
    $start.StandardOutputEncoding = $script:Utf8
    try {
        $process = [Diagnostics.Process]::Start($start)
        $printed, $null = $process.StandardOutput.ReadToEndAsync(), $process.StandardError.ReadToEndAsync()
        if (-not $process.WaitForExit($script:CommandSeconds * 1000)) {
            $process.Kill()
            $why = "no answer in $script:CommandSeconds seconds"
        } elseif ($process.ExitCode) { $why = "exit status $($process.ExitCode)" }
        else { return $printed.Result }
    } catch { $why = Get-Reason $_ }
    $problems.Add(@{ Path = "$name $arguments"; Why = $why })
}

function Get-PasswdAccount($problems) {
    $file = Read-HostFile '/etc/passwd' 16MB
    if ($file.Error -and -not (Test-Absent $file.Error)) { $problems.Add(@{ Path = '/etc/passwd'; Why = $file.Error }) }
    ConvertFrom-Passwd (ConvertTo-Text $file.Bytes)
}

function Get-Account($problems) {
    if (-not $script:Disk.IsLive) { return Get-PasswdAccount $problems }
    if (-not $script:OnUnix) { return Get-WindowsAccount $problems }
    $accounts = @(ConvertFrom-Passwd (Read-Program 'getent' 'passwd' $problems))
    if ($accounts) { $accounts } else { Get-PasswdAccount $problems }
    ConvertFrom-Dscl (Read-Program 'dscl' '. -list /Users NFSHomeDirectory' $problems)
}

function Get-SystemDrive {
    if (-not $script:Disk.HasDrives) { '' } elseif ($env:SystemDrive) { $env:SystemDrive } else { 'C:' }
}

function Get-ConventionalAccount($problems) {
    $places = '/home/', '/Users/', '/root', '/var/root', '/private/var/root', "$script:DataVolume/private/var/root",
        '/usr/home/', '/export/home/', "$script:DataVolume/Users/"
    foreach ($place in $places) {
        if ($place[-1] -ne '/') { @{ User = 'root'; Path = $place; IsGuess = $true }; continue }
        $parent = (Get-SystemDrive) + $place.TrimEnd('/')
        $listing = Get-HostListing $parent
        if (Test-Absent $listing.Error) { continue }
        if ($listing.Error) { $problems.Add(@{ Path = $parent; Why = $listing.Error }); continue }
        foreach ($name in $listing.Names -cnotmatch '\Alost\+found\z') { @{ User = $name; Path = "$parent/$name" } }
    }
}

function Test-NobodysHome([string] $path) {
    $path = ($path -creplace '[\\/]+', '/').TrimEnd('/')
    $script:SystemPath.IsMatch($path) -or $script:NotPeople.IsMatch($path)
}

# Whether a home that cannot be examined is there: its parent lists it, or is closed too and an account names it.
function Test-Listed([string] $local, $account) {
    $listing = Get-HostListing (Get-HostPath (Get-Parent $local))
    if ($listing.Error) { return $listing.Error -eq $script:Denied -and -not $account.IsGuess }
    $listing.Names -contains $local.Split($script:Separator)[-1]
}

function Get-HomeError([string] $local) {
    $why = (Get-Listing $local).Error
    if ($why -or -not $script:OnUnix) { return $why }
    [string](Get-Status "$local/.").Error  # listing needs only the right to read, entering that to search
}

function Get-Home($account) {
    if (Test-NobodysHome $account.Path) { return }
    $found = Resolve-HostPath $account.Path
    if ($found.Error) {
        # On Unix a link that leads nowhere is nobody's home. On Windows it leads to a share or to another disk.
        $isGone = (Test-Absent $found.Error) -or $found.Error -eq $script:LinkLoop
        $local, $why = (Get-LocalPath $account.Path), $found.Error
        if ($isGone -and -not ($script:Disk.HasDrives -and $script:Drive.IsMatch($account.Path))) {
            if ($script:Disk.IsLive -or (Get-Status $local).Type -ne 'symlink') { return }
            if (-not (Test-VolumeMount (Get-LinkText $local))) { return }
            $why = 'another volume is mounted on it'
        }
        if (-not $account.IsGuess) { Write-Step "profile not accessible (skipped): $($account.Path): $why" }
        if (-not (Test-Listed $local $account)) { return }
    } else {
        if ($found.Status.Type -ne 'dir' -or (Test-NobodysHome (Get-HostPath $found.Local))) { return }
        $local, $why = $found.Local, (Get-HomeError $found.Local)
    }
    @{ Kind = 'home'; User = $account.User; Path = Get-HostPath $local; Local = $local; Error = $why; Names = @() }
}

# The homes by identity: those of the account database, then those at conventional places. The first name is kept.
function Find-Homes($problems) {
    $homes = New-Map
    foreach ($account in @(Get-Account $problems) + @(Get-ConventionalAccount $problems)) {
        $found = Get-Home $account
        if (-not $found) { continue }
        $identity = Get-Identity $found.Local
        if (-not $homes.Contains($identity)) { $homes[$identity] = $found }
        $homes[$identity].Names += $account.User
    }
    $homes
}

# Windows and macOS ignore the case of account names.
function Test-Named($place, [string[]] $names) {
    $comparison = if ($place.Path.Contains('/Users/')) { $script:AnyCase } else { $script:Ordinal }
    foreach ($name in $names) {
        foreach ($own in $place.Names) { if ($own.Equals($name, $comparison)) { return $true } }
    }
    $false
}

#endregion
#region Volumes

$script:VolumeUser = 'docker'
$script:DesktopDisks = 'Library/Containers/com.docker.docker/Data/vms', 'AppData/Local/Docker/wsl',
    '.docker/desktop/vms'
# A folder that a line of JSON, TOML or a unit file names.
$script:MovedRoot = [regex]::new('(?m)^[^#\n]*?(?:"(?:data-root|graph)"\s*:\s*"(?<path>[^"\n]+)"' +
    '|--(?:data-root|graph)[= ]["'']?(?<path>[^\s"'']+))' +
    '|^[ \t]*(?:graphroot|rootless_storage_path|root|data_root)\s*=\s*["''](?<path>[^"''\n]+)')

function New-DockerBase([string] $kind, [string] $local) {
    @{ Kind = $kind; User = $script:VolumeUser; Path = Get-HostPath $local; Local = $local }
}

function Get-MovedRoot([string] $top, [string] $local, [string] $glob) {
    foreach ($settings in Find-Glob $local $glob) {
        foreach ($match in $script:MovedRoot.Matches((Read-LocalText $settings))) {
            $path = $match.Groups['path'].Value.Replace('\\', '/').TrimEnd('/')
            $inHome = [regex]::Match($path, '\A(?:~|\$HOME|\$\{HOME\})/(.*)')
            if ($inHome.Success) { Join-HostPath $top $inHome.Groups[1].Value } else { $path }
        }
    }
}

function Get-EnginePath($homes) {
    $top = "$(Get-SystemDrive)/"
    $tops = @{ root = @(@{ Path = $top; Local = Resolve-Directory $top }); home = $homes }
    foreach ($line in $script:Sections['container engines']) {
        $what, $under, $glob = $line.Split('|')
        foreach ($place in $tops[$under]) {
            if ($what -eq 'data') { Join-HostPath $place.Path $glob }
            elseif ($place.Local) { Get-MovedRoot $place.Path $place.Local $glob }
        }
    }
}

# The Path and Local of each engine's data folder that may be there. userns-remap and nerdctl use one a level down.
function Find-Engines($homes) {
    foreach ($path in Get-EnginePath $homes) {
        $listing = Get-HostListing $path
        if (Test-Absent $listing.Error) { continue }
        @{ Path = $path; Local = $listing.Local }
        foreach ($name in @($listing.Names) -cmatch '\A(?:[0-9]+\.[0-9]+|[0-9a-f]{8})\z') {
            @{ Path = "$path/$name"; Local = Resolve-Directory "$path/$name" }
        }
    }
}

function Get-VolumeFolder($engines) {
    foreach ($engine in $engines) {
        if ($engine.Path -cmatch '/containerd(/daemon)?\z') { continue }
        $folder = "$($engine.Path)/volumes"
        $folder
        if (-not $folder.Contains('/nerdctl/')) { continue }
        foreach ($namespace in (Get-HostListing $folder).Names) { "$folder/$namespace" }
    }
}

function Add-Volume($docker, [string] $parent, [string] $name) {
    $folder = Join-Local $parent $name
    $data = Join-Local $folder '_data'
    $status = Get-Status $folder
    if ($status.Type -eq 'dir') { $status = Get-Status $data }
    if ($status.Type -eq 'dir') {
        $named = @($script:VolumeEntries.Where({ (Get-NameMatcher $_.Glob).IsMatch($name) }, 'First'))
        $docker.Volumes.Add((New-DockerBase 'volume' $data) + @{ Entry = $named[0] })
    } elseif ($status.Type -eq 'symlink') {
        $docker.Unreadable.Add(@{ Path = Get-HostPath $data; Why = 'a link, which is not followed' })
    } elseif ($status.Error -and -not (Test-Absent $status.Error)) {
        $docker.Unreadable.Add(@{ Path = Get-HostPath $data; Why = $status.Error })
    }
}

function Find-Volumes($homes, $engines) {
    $docker = @{ Volumes = New-List; Unreadable = New-List; Desktop = New-List }
    if ($script:Options.NoDocker) { return $docker }
    foreach ($place in $homes) {
        foreach ($path in $script:DesktopDisks) {
            if (Resolve-Directory "$($place.Path)/$path") { $docker.Desktop.Add("$($place.Path)/$path") }
        }
    }
    $seen = New-Set
    foreach ($path in Get-VolumeFolder $engines) {
        $listing = Get-HostListing $path
        if (Test-Absent $listing.Error) { continue }
        if (-not $listing.Error) {
            if (-not $seen.Add($listing.Local)) { continue }
            foreach ($name in $listing.Names) { Add-Volume $docker $listing.Local $name }
        } elseif ((Resolve-HostPath ($path -creplace '(/storage)?/volumes\z', '')).Local) {
            # The engine's own folder is there. A home that cannot be entered says nothing about Docker.
            $docker.Unreadable.Add(@{ Path = $path; Why = $listing.Error })
        }
    }
    $docker
}

#endregion
#region What lies in volumes that no name explains
# Homes, and transcripts that show a sign of the catalog where it says. A suspect is a path whose name says that it may
# be evidence. A search holds the volume's Top, the Homes and Places found, and the local paths that are Taken whole.

$script:SuspectFile = '(?i:\.(?:jsonl|ndjson|db|sqlite3?)(?:[._~-].*)?\z' +
    '|\.(?:zip|7z|rar|tar|tgz|tar\..*|a?vhdx?|vmdk|qcow2?|vdi)\z)'
$script:Unsearched = 'node_modules', 'site-packages', 'dist-packages', '.git'

function Get-FirstNameMatcher([string] $section) {
    $key = "first names of $section"
    if (-not $script:Built[$key]) {
        $script:Built[$key] = New-Matcher @(foreach ($entry in Get-Entry $section) { $entry.Glob.Split('/')[0] })
    }
    $script:Built[$key]
}

# Shallowest first.
function Get-Suspect($search, [double] $deadline) {
    $inHome, $inProject = (Get-FirstNameMatcher 'home artifacts'), (Get-FirstNameMatcher 'project artifacts')
    $pending = [Collections.Queue]::new()
    $pending.Enqueue([IO.DirectoryInfo]::new($search.Top))
    while ($pending.Count -and $script:Clock.Elapsed.TotalSeconds -lt $deadline) {
        try { $infos = $pending.Dequeue().GetFileSystemInfos() } catch { $search.IsWhole = $false; continue }
        foreach ($info in $infos) {
            $name = $info.Name
            if ($script:Unsearched -ccontains $name) { continue }
            if ($inHome.IsMatch($name) -or $inProject.IsMatch($name) -or $name -cmatch $script:SuspectFile -or
                ($name.EndsWith('.json', $script:Ordinal) -and (Get-FittingSign $info.FullName))) { $info.FullName }
            if (([int]$info.Attributes -band 0x410) -eq 0x10) { $pending.Enqueue($info) }  # a folder, and no link
        }
    }
    if ($pending.Count) { $search.IsWhole = $false }
}

function Test-Taken($search, [string] $local) { Test-Claimed @{ Claimed = $search.Taken } $local }

# In a repository or in another home, an agent's folder makes a project.
function Test-MayBeHome($search, [string] $local) {
    if ($local.Equals($search.Top) -or (Get-HostPath $local) -cmatch '/(home|Users)/[^/]+\z') { return $true }
    for ($at = $local; Test-Within $at $search.Top; $at = Get-Parent $at) {
        if ((Test-HasName $at '.git') -or $search.Homes.Contains($at)) { return $false }
    }
    $true
}

function Add-StrayHome($scope, $search, [string] $local) {
    if (-not $search.Judged.Add($local) -or (Test-Taken $search $local)) { return }
    if ($scope.AllHomes.Contains((Get-Identity $local)) -or -not (Test-MayBeHome $search $local)) { return }
    $base, $matched = (New-DockerBase 'home' $local), (New-List)
    $null = Get-BaseItem $base 'home artifacts' $matched
    if (-not $matched.Where({ $_.Agent -notin $script:NotAgents }).Count) { return }
    if (-not $local.Equals($search.Top) -and -not $script:Options.Inventory) { $base.User = Get-LastName $local }
    $search.Taken.UnionWith($base.Claimed)
    $search.Homes[$local] = $base
}

# The signs whose layout a path ends with.
function Get-FittingSign([string] $local) {
    $path = $local.Replace($script:Separator, '/')
    foreach ($sign in $script:Signs) {
        if (-not $sign.Layout) { $sign.Layout = [regex]::new("/$(Convert-Glob $sign.Fields[2] '[^/]')\z") }
        if ($sign.Layout.IsMatch($path)) { $sign }
    }
}

function Test-HasWords([string] $text, $sign, [string] $mark) {
    foreach ($condition in $sign.Fields[3].Split(',')) {
        $keys, $value = $condition.Split('=')
        foreach ($word in $keys.Split('.') + $value) {
            if ($word -and -not $text.Contains($mark + $word + $mark)) { return $false }
        }
    }
    $true
}

function Test-Shows($sign, [string] $local) {
    $head = $script:Latin1.GetString((Read-HostFile (Get-HostPath $local)).Bytes).Replace("`0", '')
    if ($local -cnotmatch '\.jsonl\z') { return Test-HasWords $head $sign $(if ($local -cmatch '\.json\z') { '"' }) }
    foreach ($line in $head.Split([char]10)[0..39]) { if (Test-HasWords $line $sign '"') { return $true } }
    $false
}

# Of the signs that a file shows, the first with the longest layout; with that layout's Depth.
function Find-Sign([string] $local) {
    $best = @{ Depth = 0 }
    foreach ($sign in Get-FittingSign $local) {
        $depth = $sign.Fields[2].Split('/').Length
        if ($depth -le $best.Depth -or (Get-Status $local).Type -ne 'file') { continue }
        if (Test-Shows $sign $local) { $best = $sign + @{ Depth = $depth } }
    }
    $best
}

# A place is a base that StandsFor a path under a home.
function Add-Place($search, $sign, [string] $local, [string] $relative, [string] $top) {
    $base = New-DockerBase 'system' $local
    $base.Path, $base.Own, $base.StandsFor = (Get-HostPath $top), $base.Path, $relative
    $base.Entry = @{ Agent = $sign.Agent; Glob = $relative; Order = -1 }
    $search.Places.Add($base)
    $null = $search.Taken.Add($local)
    Write-Note ("files in $(Get-OuterPath $base.Path) are read as $($sign.Agent)'s by their content; they may be a " +
        'copy, or have come from another machine')
}

function Test-AgentsFolder($search, [string] $top, $sign) {
    if ($search.Homes.Contains($top) -or (Test-HasName $top '.git')) { return $false }
    [bool]$sign.Fields[4].Split(',').Where({ Test-HasName $top $_ }).Count
}

# All of a folder is an agent's only if more than one file says so.
function Add-PlacesOf($search, [string] $local) {
    if (Test-Taken $search $local) { return }
    $sign, $top, $folder = (Find-Sign $local), $local, (Get-Parent $local)
    for ($level = 0; $level -lt $sign.Depth; $level++) { $top = Get-Parent $top }
    if (-not $sign.Depth -or -not (Test-Within $top $search.Top)) { return }
    $inner = $sign.Glob + $folder.Substring($top.Length).Replace($script:Separator, '/')
    if (Test-AgentsFolder $search $top $sign) { return Add-Place $search $sign $top $sign.Glob $top }
    if ($sign.Fields[2] -cmatch '/\*/[^*/]*\z') { return Add-Place $search $sign $folder $inner $top }
    $own = Get-LastName $local
    foreach ($name in (Get-KnownListing $folder).Names) {
        if (-not $name.Split('.')[0].Equals($own.Split('.')[0])) { continue }
        $other = Join-Local $folder $name
        if ($own.Equals(($name -creplace '-(journal|wal|shm)\z', '')) -and -not $own.Equals($name)) {
            $null = $search.Taken.Add($other)  # it goes with its database
        } else { Add-Place $search $sign $other "$inner/$name" $top }
    }
}

function Test-Explained($search, [string] $local) {
    if (Test-Taken $search $local) { return $true }
    foreach ($taken in $search.Taken) { if (Test-Within $taken $local) { return $true } }
    $false
}

# The homes and places in a volume.
function Search-Volume($scope, $volume, [double] $deadline) {
    $search = @{
        Top = $volume.Local; Homes = New-Map; Places = New-List; Taken = New-Set; Judged = New-Set; IsWhole = $true
    }
    $suspects, $inHome = @(Get-Suspect $search $deadline), (Get-FirstNameMatcher 'home artifacts')
    foreach ($local in $suspects) {
        if ($inHome.IsMatch((Get-LastName $local))) { Add-StrayHome $scope $search (Get-Parent $local) }
    }
    foreach ($local in $suspects) { Add-PlacesOf $search $local }
    if (-not $search.Taken.Count) { return }
    if (-not $search.IsWhole -or $suspects.Where({ -not (Test-Explained $search $_) }, 'First').Count) {
        $why = 'a container volume that may hold more than the script took from it'
        Add-Gap 'volume' (Get-OuterPath $volume.Path) 0 $why $script:CopyVolume
    }
    $search.Homes.Values
    $search.Places
}

# The bases that volumes give. A volume that gives none IsUnmatched.
function Get-VolumeBase($scope) {
    $scope.Docker.Volumes.Where({ $_.Entry })
    $deadline = Get-DiscoveryDeadline
    foreach ($volume in $scope.Docker.Volumes.Where({ -not $_.Entry })) {
        $bases = @(Search-Volume $scope $volume $deadline)
        $volume.IsUnmatched = -not $bases
        $bases
    }
}

#endregion
#region Guests: the layers of containers, and WSL 1

$script:MostNested = 4
$script:LayerStore = '\A(?:overlay2?|fuse-overlayfs|io\.containerd\.snapshotter\.v1\.(?:fuse-)?overlayfs)\z'
$script:Guests = New-List  # those that were read, as collection.json has them
$script:Remotes = New-List  # the addresses of editors' workspaces in guests
$script:Remote = [regex]::new('vscode-remote://(?<kind>wsl|dev-container|attached-container)\+(?<name>[^/"@]+)' +
    '|file://(?<kind>wsl)(?:\$|\.localhost)/(?<name>[^/"]+)', 'IgnoreCase, CultureInvariant')

# The first string that follows a key in JSON, or that begins a list there, if it starts with $lead.
function Get-JsonValue([string] $text, [string] $key, [string] $lead) {
    $match = [regex]::Match($text, "`"$key`"\s*:[\[\s]*`"$lead((?:[^`"\\]|\\.)*)`"")
    [regex]::Replace($match.Groups[1].Value, '(?s)\\(?:u[0-9a-fA-F]{4}|.)', $script:FromEscape)
}

function Get-ShortId([string] $id) { $id.Substring(0, [Math]::Min(12, $id.Length)) }

# The Name and Workspace of each container of Docker or Podman, by the folder of its layer.
function Get-ContainerName([string] $engine) {
    $known = New-Map
    foreach ($local in Find-Glob $engine 'image/*/layerdb/mounts/*/mount-id') {
        $id = Get-LastName (Get-Parent $local)
        $text = ConvertTo-Text (Read-HostFile "$(Get-HostPath $engine)/containers/$id/config.v2.json").Bytes
        $name, $workspace = (Get-JsonValue $text 'Name' '/'), (Get-JsonValue $text 'devcontainer\.local_folder')
        if (-not $name) { $name = Get-ShortId $id }
        $known[(Read-LocalText $local).Trim()] = @{ Name = $name; Workspace = $workspace }
    }
    foreach ($local in Find-Glob $engine 'overlay-containers/*containers.json') {
        foreach ($record in [regex]::Split((Read-LocalText $local), '(?="id")')) {  # each begins with its id
            $name = Get-JsonValue $record 'names'
            if (-not $name) { $name = Get-ShortId (Get-JsonValue $record 'id') }
            $known[(Get-JsonValue $record 'layer')] = @{ Name = $name }
        }
    }
    $known
}

# The folders in one that may hold layers.
function Get-LayerFolder([string] $directory, [string] $glob) {
    $why = (Get-KnownListing $directory).Error
    if ($why) { return Add-UnreadableGap (Get-HostPath $directory) $why }
    foreach ($local in Find-Glob $directory $glob) {
        $status = Get-Status $local
        if ($status.Error) { Add-UnreadableGap (Get-HostPath $local) $status.Error }
        elseif ($status.Type -eq 'dir') { $local }
    }
}

function Get-Layer([string] $store) {
    $known, $isContainerds = (Get-ContainerName (Get-Parent $store)), ((Get-LastName $store) -clike 'io.*')
    $parents = if ($isContainerds) { Get-LayerFolder $store 'snapshots' } else { $store }
    foreach ($folder in @(foreach ($parent in $parents) { Get-LayerFolder $parent '*' })) {
        $layer = Get-LastName $folder
        $name = if ($isContainerds) { "snapshot-$layer" } else { Get-ShortId $layer }
        if ($known[$layer]) { $name = $known[$layer].Name }
        foreach ($local in Get-LayerFolder $folder $(if ($isContainerds) { 'fs' } else { 'diff' })) {
            @{ Name = "container:$name"; Local = $local; Workspace = [string]$known[$layer].Workspace }
        }
    }
}

function Get-Distribution([string] $folder) {
    $path = Get-HostPath $folder
    $hasSigns = (Test-HasName $folder 'fsserver') -and (Test-HasName $folder 'temp')
    if (-not $hasSigns -and $path -notmatch '/(localstate|appdata/local/lxss)\z') { return }
    $package = [regex]::Match($path, '/Packages/[^/.]+\.([^/_]+)_[^/]+/LocalState\z', 'IgnoreCase, CultureInvariant')
    $name = if ($package.Success) { $package.Groups[1].Value } else { Get-LastName $folder }
    @{ Name = "wsl:$name"; Local = Join-Local $folder 'rootfs'; Workspace = '' }
}

# Anyone may call a folder "overlay" or "rootfs".
function Get-GuestIn([string] $folder) {
    $listing, $path = (Get-KnownListing $folder), (Get-HostPath $folder)
    if ($listing.Error -and $path -cmatch '/containerd(/daemon)?\z' -and -not $script:Options.NoDocker) {
        Add-UnreadableGap $path $listing.Error  # the search for volumes tells of the other engines
    }
    $isPodmans = $path -cmatch 'containers/storage\z' -or $listing.Names -cmatch '\Aoverlay-(containers|layers)\z'
    foreach ($name in $listing.Names -cmatch "$script:LayerStore|\Arootfs\z") {
        $store = Join-Local $folder $name
        if ((Get-Status $store).Type -ne 'dir') { continue }
        if ($name.Equals('rootfs')) { Get-Distribution $folder }
        elseif (-not $script:Options.NoDocker -and ($isPodmans -or -not $name.Equals('overlay'))) { Get-Layer $store }
    }
}

function Find-InHomes($scope, [string[]] $globs) {
    foreach ($place in $scope.Homes) {
        if (-not $place.Error) { foreach ($glob in $globs) { Find-Glob $place.Local $glob } }
    }
}

function Find-GuestPlace($scope, [string] $what) {
    Find-InHomes $scope @($script:Sections['guest places'] -cmatch "\A$what\|" -creplace '\A.*\|', '')
}

# The guests of the system at hand that are to be read. The others become gaps.
function Find-Guests($scope) {
    $folders, $guests = (New-Set), [Collections.SortedList]::new([StringComparer]::Ordinal)
    $places = foreach ($local in Find-GuestPlace $scope 'folder') {
        @{ Local = Resolve-Directory (Get-HostPath $local) }
    }
    foreach ($place in $scope.Engines + $places) {
        if (-not $place.Local -or -not $folders.Add($place.Local)) { continue }
        foreach ($guest in Get-GuestIn $place.Local) { $guests[$guest.Local] = $guest }
    }
    foreach ($guest in $guests.get_Values()) {
        $guest.Path = Get-HostPath $guest.Local
        $guest.Outer = Get-OuterPath $guest.Path
        if ($script:Options.NoGuests) {
            Add-Gap 'guest' $guest.Outer 0 "$($guest.Name) was not read" 'run again without --no-guests'
        } elseif ($script:Disk.Depth -ge $script:MostNested) {
            $why = "$($guest.Name) lies inside $script:MostNested other guests"
            Add-Gap 'guest' $guest.Outer 0 $why 'give it as an input'
        } else { $guest }
    }
}

# Only doubleagent.py can open these.
function Add-DiskGaps($scope) {
    $advice = $(if (-not $script:Options.Inventory) { 'run collect --deep, or ' }) + 'give it as an input'
    foreach ($local in Find-GuestPlace $scope 'disk') {
        $status, $path = (Get-Status $local), (Get-OuterPath (Get-HostPath $local))
        if ($status.Type -ne 'file' -or -not $status.Size) { continue }
        Add-Gap 'disk' $path $status.Size 'a disk image, which was not opened' $advice
    }
}

# Runs $work with a guest as the system at hand.
function Use-Guest($guest, $work) {
    $around = $script:Disk
    $script:Disk = (New-Disk $guest.Local $false) + @{ Outer = $guest.Outer; Depth = $around.Depth + 1 }
    try {
        $script:Guests.Add([ordered]@{
                guest = $guest.Name; root = $guest.Outer; workspace = $guest.Workspace; timezone = Get-Zone
            })
        & $work
    } finally { $script:Disk = $around }
}

# An editor's workspace in WSL or a container shows that agents may have run there, even if that guest is gone.
function Find-Workspaces($scope) {
    $globs = foreach ($folder in '.config', 'AppData/Roaming', 'Library/Application Support') {
        "$folder/*/User/workspaceStorage/*/workspace.json"
    }
    foreach ($local in Find-InHomes $scope $globs) {
        $status = Get-Status $local
        if ($status.Type -ne 'file' -or $status.IsRemote) { continue }
        try { $reader = [IO.BinaryReader]::new((Open-Evidence $local)) } catch { continue }  # its row says why
        try { $text = ConvertTo-Text $reader.ReadBytes(32KB) } catch { continue } finally { $reader.Dispose() }
        $match = $script:Remote.Match([Uri]::UnescapeDataString($text.Replace('\/', '/')))
        if ($match.Success) { $script:Remotes.Add($match.Groups) }
    }
}

# The editor writes a distribution's name in lower case, and a package's name drops its hyphen and adds "LTS".
function Get-PlainName([string] $name) { $name.ToLowerInvariant() -creplace '[-_ ]|lts\z|onwindows\z', '' }

# The editor writes, in hexadecimal, a folder or a JSON object that names the container or its folder.
function Get-ContainerIn([string] $code) {
    if ($code -cnotmatch '\A(?:[0-9a-fA-F]{2})+\z') { return $code }
    $bytes = foreach ($pair in [regex]::Matches($code, '..')) { [Convert]::ToByte($pair.Value, 16) }
    $text = $script:Utf8.GetString([byte[]]@($bytes))
    if ($text[0] -ne '{') { return $text }
    @(@((Get-JsonValue $text 'containerName' '/*'), (Get-JsonValue $text 'hostPath'), $code) -cmatch '.')[0]
}

function Get-MissingGuest([string] $kind, [string] $name) {
    if ($kind -eq 'wsl') {
        $plain = Get-PlainName "wsl:$name"
        if (-not $script:Guests.Where({ $plain.Equals((Get-PlainName $_.guest)) }, 'First').Count) { "wsl:$name" }
        return
    }
    $name = Get-ContainerIn $name
    $read = $script:Guests.Where({ $_.guest.Equals("container:$name") -or $_.workspace.Equals($name, $script:AnyCase) })
    if (-not $read.Count) { "container:$name" }
}

function Add-MissingGuests {
    $why = "an editor's workspace names it, but it was not read"
    foreach ($remote in $script:Remotes) {
        $name = Get-MissingGuest $remote['kind'].Value $remote['name'].Value
        if ($name) { Add-Gap 'guest' $name 0 $why 'collect inside it, or give its disk or its export as an input' }
    }
}

#endregion
#region The paths that agents' files name
# Files are scanned and never parsed, so a torn or enormous one still gives what it holds. Text has one character for
# each byte until a value is taken from it.

$script:HeadBytes = 256KB
$script:LineEndBytes = 4MB  # how far the last line of a head is followed
$script:OverlapBytes = 64KB  # the longest value, or list of values, that may straddle two windows
$script:ScanBuffer = [char[]]::new($script:HeadBytes)
$script:Quoted = '"(?:[^"\\\n]|\\.){0,4096}"|''(?:[^''\n]|''''){0,4096}'''
$script:ListGap = '(?:[\s,]|(?://|#)[^\n]{0,256}\n){0,256}'
$script:QuotedValue = "(?<item>$script:Quoted)|\[(?:$script:ListGap(?<item>$script:Quoted)){1,4096}"
$script:LooseValue = [regex]::new("\G(?:$script:QuotedValue|(?!\[)(?<bare>[^\r\n]{1,4096})(?=[\r\n]))")
$script:QuotedPath = [regex]::new('("(?<!\\")(?:\\?/|[A-Za-z]:|file:|\\\\)(?:[^"\\\n]|\\.){0,4096}")(\s{0,64}:)?')
$script:FileUrl = [regex]::new('\Afile:(?://(?:localhost)?(?=/)|//(?=[A-Za-z]:)|(?=/[^/]))(.*)', 'Singleline')
$script:WindowsPath = [regex]::new('\A(?:\\\\\?\\|/)?([A-Za-z]:[\\/].*)', 'Singleline')
$script:FromEscape = [Text.RegularExpressions.MatchEvaluator] {
    param($match)
    if ($match.Length -gt 2) { return [string][char][Convert]::ToInt32($match.Value.Substring(2), 16) }
    $control = 'nrtbf'.IndexOf($match.Value[1])
    if ($control -ge 0) { [string]"`n`r`t`b`f"[$control] } else { $match.Value.Substring(1) }
}

function ConvertFrom-Bytes([string] $text) { $script:Utf8.GetString($script:Latin1.GetBytes($text)) }

function ConvertFrom-Quoted([string] $literal) {
    $text = ConvertFrom-Bytes $literal.Substring(1, $literal.Length - 2)
    if ($literal[0] -eq "'") { return $text.Replace("''", "'") }
    [regex]::Replace($text, '(?s)\\(?:u[0-9a-fA-F]{4}|.)', $script:FromEscape)
}

# The absolute path that each piped value names, if any: a URL is decoded, and another machine's path is dropped.
function ConvertTo-AbsolutePath {
    process {
        $value = [string]$_
        $url = $script:FileUrl.Match($value)
        if ($url.Success) { $value = [Uri]::UnescapeDataString($url.Groups[1].Value) }
        $windows = $script:WindowsPath.Match($value)
        if ($windows.Success) { $windows.Groups[1].Value } elseif ($value -cmatch '\A/(?!/)') { $value }
    }
}

# A new reader from the start of a stream that is not plain. Unmarked UTF-16 has a NUL in every other byte.
function Open-WideText($stream, [string] $text) {
    $start, $encoding = $text.Substring(0, [Math]::Min(16, $text.Length)), $script:Latin1
    if ($start -cmatch '\A(?:[^\0]\0){2,}\z') { $encoding = [Text.Encoding]::Unicode }
    if ($start -cmatch '\A(?:\0[^\0]){2,}\z') { $encoding = [Text.Encoding]::BigEndianUnicode }
    $stream.Position = 0
    [IO.StreamReader]::new($stream, $encoding, $true, 16KB)
}

function Read-Chunk($reader, [int] $most = $script:HeadBytes) {
    $count = $reader.ReadBlock($script:ScanBuffer, 0, $most)
    if ($reader.CurrentEncoding.IsSingleByte) { return [string]::new($script:ScanBuffer, 0, $count) }
    $script:Latin1.GetString($script:Utf8.GetBytes($script:ScanBuffer, 0, $count))
}

# The lines that start within the first HeadBytes, given the first chunk.
function Read-Head($reader, [string] $text) {
    while ($text.Length -le $script:HeadBytes + $script:LineEndBytes) {
        $end = $text.IndexOf([char]10, $script:HeadBytes - 1)
        if ($end -ge 0) { return $text.Substring(0, $end + 1) }
        if ($reader.EndOfStream) { break }
        $text += Read-Chunk $reader 64KB
    }
    $text + "`n"
}

# Overlapping pieces of a file, given the first chunk.
function Read-Window($reader, [string] $window, [double] $deadline) {
    while (-not $reader.EndOfStream -and -not (Test-Past $deadline)) {
        $window
        # The mark keeps the end of a longer key from passing for the start of a line.
        $window = 'x' + $window.Substring($window.Length - $script:OverlapBytes) + (Read-Chunk $reader)
    }
    $window + "`n"
}

# The text of each piped stream, in pieces. The last ends in a line feed, so that a bare value ends, and an empty one
# follows it. What came before a failure still counts.
function Read-Piece($scan) {
    process {
        $stream = $_
        if ($stream -is [string]) { return Write-Unscanned $scan.Local $stream }
        try {
            $reader = [IO.StreamReader]::new($stream, $script:Latin1, $true, 8KB)
            $text = [string]::new($script:ScanBuffer, 0, $reader.ReadBlock($script:ScanBuffer, 0, $script:HeadBytes))
            if (-not $reader.CurrentEncoding.IsSingleByte -or $text -cmatch '(?s)\A.?\0') {
                $reader = Open-WideText $stream $text
                $text = Read-Chunk $reader
            }
            if ($reader.EndOfStream -or $text.Length -lt $script:HeadBytes) { $text + "`n" }
            elseif ($scan.Source.Method -in 'head', 'text') { Read-Head $reader $text }
            else { Read-Window $reader $text $scan.Deadline }
        } catch { Write-Unscanned $scan.Local (Get-Reason $_) } finally { $stream.Dispose() }
        ''
    }
}

# One pattern for a key in double quotes with its value, and one for a key that is bare or in single quotes.
function New-KeyPattern([string] $key) {
    $name, $separator = [regex]::Escape($key), '[ \t]{0,64}[:=]\s{0,256}'
    @{ Json = [regex]::new("`"$name`"$separator(?:$script:QuotedValue)"); Loose = [regex]::new("$name('?)$separator") }
}

# Whether a key without double quotes is a whole key, and not the end of a word or part of a comment.
function Test-StartsEntry([string] $text, $match) {
    $from, $quote = [Math]::Max(0, $match.Index - 64), $match.Groups[1].Value
    $before = $text.Substring($from, $match.Index - $from)
    if (-not $before.EndsWith($quote, $script:Ordinal)) { return $false }
    $line = $before.Substring(0, $before.Length - $quote.Length).Split([char]10)[-1].Trim()
    $line -cnotmatch '\A(//|#)' -and $line -cmatch '(\A|[{,])\z'
}

# The values of a key that JSON would not allow: bare, or in single quotes.
function Get-LooseValue([string] $text, $keyMatches) {
    foreach ($match in $keyMatches) {
        if (-not (Test-StartsEntry $text $match)) { continue }
        $value = $script:LooseValue.Match($text, $match.Index + $match.Length)
        foreach ($item in $value.Groups['item'].Captures) { ConvertFrom-Quoted $item.Value }
        ((ConvertFrom-Bytes $value.Groups['bare'].Value) -creplace ' #.*', '').TrimEnd()
    }
}

# Each JSON string that starts like a path, unless it has been seen.
function Get-QuotedPath([string] $text, [bool] $onlyKeys, $seen) {
    foreach ($match in $script:QuotedPath.Matches($text)) {
        if ($onlyKeys -and -not $match.Groups[2].Success) { continue }
        if ($seen.Add($match.Value)) { ConvertFrom-Quoted $match.Groups[1].Value }
    }
}

# After a file's last piece, the deepest directory that holds every path in it, unless that is the root.
function Get-CommonDirectory([string] $text, $scan) {
    $common = $scan.Common
    foreach ($path in Get-QuotedPath $text $false (New-Set) | ConvertTo-AbsolutePath) {
        if ($path[0] -ne '/') { $path = $path.Replace('\', '/') }
        if ($null -eq $common) { $common = $path.Substring(0, $path.LastIndexOf([char]'/') + 1) }
        while (-not $path.StartsWith($common, $script:Ordinal)) { $common = $common -creplace '[^/]*/\z', '' }
    }
    $scan.Common = if ($text) { $common } else { $null }
    if (-not $text -and $common -cmatch '(?s)/.*/\z') { $common.Substring(0, $common.Length - 1) }
}

# The values in each piped piece by the method of its source line. A key's value is a string or a list of strings, in
# JSON, JSON5, YAML, TOML or KEY=value text.
function Select-Value($scan) {
    process {
        $text, $source, $method = $_, $scan.Source, $scan.Source.Method
        if ($method -eq 'common') { return Get-CommonDirectory $text $scan }
        if (-not $text) { return }
        if ($method -in 'names', 'paths') { return Get-QuotedPath $text ($method -eq 'names') $source.Seen }
        if ($method -eq 'text') { return (ConvertFrom-Bytes ([regex]::Match($text, '.{0,4096}').Value)).Trim() }
        $values = foreach ($key in $source.Patterns) {
            foreach ($match in $key.Json.Matches($text)) {
                if (-not $source.Seen.Add($match.Value)) { continue }  # a transcript repeats it on every line
                foreach ($item in $match.Groups['item'].Captures) { ConvertFrom-Quoted $item.Value }
            }
            if ($method -eq 'head' -or $scan.Local.EndsWith('.jsonl', $script:Ordinal)) { continue }
            $loose = $key.Loose.Matches($text)
            if ($loose.Count) { Get-LooseValue $text $loose }
        }
        if ($method -eq 'remote') { @($values) -creplace '\A[a-z][a-z+-]{1,30}://[^/]*(?=/)', 'file://' }
        else { $values }
    }
}

#endregion
#region Projects

$script:MostProjects = 100000  # per home; more than that is a file made to exhaust memory
$script:MostProblemNotes = 20
$script:Problems = 0

function Write-DiscoveryProblem([string] $path, [string] $why) {
    $text = "discovery: ${path}: $why"
    if (++$script:Problems -le $script:MostProblemNotes) { return Write-Note $text }
    Add-LogLine $text
    if ($script:Problems -eq $script:MostProblemNotes + 1) {
        Write-Note "discovery: more places could not be read; a collection's log has them all"
    }
}

function Write-Unscanned([string] $local, [string] $why) {
    Write-DiscoveryProblem (Get-HostPath $local) "$why; places that it names may be missed"
}

# What the table of project sources names or leads through in a directory, with each Status, last name first. The walk
# of the same directories reports those that cannot be listed.
function Get-SourceStep($directory, [bool] $fold) {
    $names, $above = (Get-Listing $directory.Local).Names, (Join-Local $directory.Local '')
    $states = Get-NextState $directory.State $names $fold
    [Array]::Reverse($names)
    $steps = @(foreach ($name in $names) {
            if (-not $states[$name]) { continue }
            $relative = "$($directory.Relative)/$name".TrimStart('/')
            @{ Local = $above + $name; Relative = $relative; State = $states[$name] }
        })
    $index, $locals = 0, @(foreach ($step in $steps) { $step.Local })
    foreach ($status in $locals | Read-Status) { $steps[$index++].Status = $status }
    $steps
}

# The files of a home that the table of project sources names. A link counts only if it stays in the home.
function Find-Source($place, $scan) {
    $pending, $start = [Collections.Stack]::new(), (Get-StartState 'project sources' $scan.Fold)
    $pending.Push(@{ Local = $place.Local; Relative = ''; State = $start; Status = @{ Type = 'dir' } })
    while ($pending.Count -and $script:Clock.Elapsed.TotalSeconds -lt $scan.Deadline) {
        $hit = $pending.Pop()
        if ($hit.Status.Type -eq 'symlink') {
            $target = Resolve-HostPath (Get-HostPath $hit.Local)
            if ($target.Error -or -not (Test-Within $target.Local $place.Local)) { continue }
            $hit.Local, $hit.Status = $target.Local, $target.Status
        }
        if ($hit.Status.Type -eq 'file') { $hit }
        if ($hit.Status.Type -ne 'dir') { continue }
        foreach ($step in Get-SourceStep $hit $scan.Fold) { $pending.Push($step) }
    }
}

# A line of the table, ready for one home. Seen holds what the home's earlier files have given by that line.
function New-Source($entry) {
    $null, $null, $method, $keys, $skip, $needs = $entry.Fields
    $patterns = @(foreach ($key in Split-Commas $keys) { New-KeyPattern $key })
    @{ Method = $method; Patterns = $patterns; Skip = $skip; Needs = $needs; Seen = New-Set }
}

# Puts each piped file under scan, once for each line that names it, and passes on its local path.
function Select-Source($scan, [bool] $readSecrets) {
    begin { $secrets, $sources = (Get-Matcher 'credential files' $scan.Fold), @{} }
    process {
        $relative = if ($scan.Fold) { $_.Relative.ToLowerInvariant() } else { $_.Relative }
        if (-not $readSecrets -and $secrets.IsMatch($relative)) { return }
        if ($_.Status.IsRemote) { return Write-Unscanned $_.Local $script:NotRecalled }
        foreach ($node in $_.State) {
            foreach ($entry in $node.Entries) {
                if (-not $sources[$entry.Order]) { $sources[$entry.Order] = New-Source $entry }
                $scan.Source, $scan.Local = $sources[$entry.Order], $_.Local
                $needs = $scan.Source.Needs
                if (-not $needs -or -not (Get-Status (Join-Local (Get-Parent $_.Local) $needs)).Error) { $_.Local }
            }
        }
    }
}

# Drops each piped path at or below one of the home's directories that its source line names as never a project.
function Select-Unskipped($scan, $place) {
    process {
        $path = $_
        foreach ($relative in Split-Commas $scan.Source.Skip) {
            $local, $above = (Get-LocalPath $path), (Get-LocalPath (Join-HostPath $place.Path $relative))
            if ($path[0] -ne '/') { $local, $above = $local.ToLowerInvariant(), $above.ToLowerInvariant() }
            if (Test-Within $local $above) { return }
        }
        $path
    }
}

# Each absolute path that one home's state names, as recorded.
function Get-Reference($place, [bool] $readSecrets, [double] $deadline) {
    # A Windows or macOS home ignored case even if the disk that it was copied to does not.
    $fold = $place.Path.ToLowerInvariant().Contains('/users/') -or (Test-IgnoresCase $place.Local)
    $scan = @{ Fold = $fold; Deadline = $deadline }
    Find-Source $place $scan | Select-Source $scan $readSecrets | Open-Shared | Read-Piece $scan |
        Select-Value $scan | ConvertTo-AbsolutePath | Select-Unskipped $scan $place
}

function Find-NamedProject($place, [bool] $readSecrets, [double] $deadline) {
    $seen = New-Set
    foreach ($path in Get-Reference $place $readSecrets $deadline) {
        if (-not $seen.Add($path)) { continue }
        if ($seen.Count -gt $script:MostProjects) {
            $why = "its agents name more than $script:MostProjects projects; the rest were not looked for"
            return Write-DiscoveryProblem $place.Path $why
        }
        if (Test-Past ($deadline + $script:Budget.Seconds / 10)) { return }
        Resolve-Project $path
    }
}

# An image of a Mac may have a path elsewhere: its Data volume lacks the links into /private, and may lie in a folder.
function Resolve-Project([string] $path) {
    $found = Resolve-HostPath $path
    if ($found.Status.Type -eq 'dir') { return $found.Local }
    if ($found.Error -in $script:NotUtf8, $script:Denied, $script:NotRecalled) {
        Add-UnreadableGap $path $found.Error
        return Write-DiscoveryProblem $path "$($found.Error); a project there is not collected"
    }
    if ($path -cnotmatch '\A/.') { return }
    $private = $path -creplace '\A(?=/(?:etc|tmp|var)(?:/|\z))', '/private'
    $local = if (-not $private.Equals($path)) { Resolve-Directory $private }
    if (-not $local) { $local = Resolve-Directory ($script:DataVolume + $private) }
    if ($local) { $local }
}

function Get-EnclosingUser($scope, [string] $local) {
    $nearest = @{ User = ''; Local = '' }
    foreach ($place in $scope.AllHomes.Values) {
        if ($place.Local.Length -gt $nearest.Local.Length -and (Test-Within $local $place.Local)) { $nearest = $place }
    }
    $nearest.User
}

# The directories that agent state names, each for the first user to name it, then those given with -Project.
function Find-Projects($scope, [bool] $readSecrets) {
    $deadline, $seen = (Get-DiscoveryDeadline), (New-Set)
    foreach ($place in $scope.Homes) {
        if ($place.Error -or $script:Options.NoProjects) { continue }
        try { $locals = Find-NamedProject $place $readSecrets $deadline } catch {
            Write-Loss "the projects of $($place.User) could not be looked for: $(Get-Reason $_)"
            continue
        }
        foreach ($local in $locals) {
            $identity = Get-Identity $local
            if ($scope.AllHomes.Contains($identity) -or -not $seen.Add($identity)) { continue }
            @{ Kind = 'project'; User = $place.User; Path = Get-HostPath $local; Local = $local }
        }
    }
    foreach ($local in $scope.GivenProjects) {
        if (-not $seen.Add((Get-Identity $local))) { continue }
        @{ Kind = 'project'; User = Get-EnclosingUser $scope $local; Path = Get-HostPath $local; Local = $local }
    }
    if (-not (Test-Past $deadline)) { return }
    Write-Loss '-MaxSeconds ended the search for projects; some may be missing'
    Add-Gap 'time' (Get-OuterPath '/') 0 'the search for projects was cut short' 'collect without --max-seconds'
}

#endregion
#region Host name and time zone

$script:HostWord = '([^\s"#,\0]{1,255})'
$script:HostNameSources = @(
    @('/etc/hostname', "^[ \t]*$script:HostWord"),
    @('/etc/HOSTNAME', "^[ \t]*$script:HostWord"),
    @('/etc/nodename', "^[ \t]*$script:HostWord"),
    @('/etc/myname', "^[ \t]*$script:HostWord"),
    @('/etc/sysconfig/network', "^HOSTNAME=`"?$script:HostWord"),
    @('/etc/rc.conf', "^hostname=`"?$script:HostWord"),
    @('/Library/Preferences/SystemConfiguration/preferences.plist', '<key>LocalHostName</key>\s*<string>([^<]+)')
)
$script:ZoneDatabases = '/usr/share/zoneinfo', '/usr/lib/zoneinfo', '/usr/share/lib/zoneinfo',
    '/var/db/timezone/zoneinfo'

# The host's Name, and its Source: option, host, image or collector.
function Get-HostName {
    if ($script:Options.HostName) { return @{ Name = $script:Options.HostName; Source = 'option' } }
    $own = if (-not $script:OnUnix -and $env:COMPUTERNAME) { $env:COMPUTERNAME } else { [Net.Dns]::GetHostName() }
    if ($script:Disk.IsLive) { return @{ Name = $own; Source = 'host' } }
    foreach ($source in $script:HostNameSources) {
        $text = ConvertTo-Text (Read-HostFile $source[0]).Bytes
        $name = [regex]::Match($text, $source[1], 'Multiline').Groups[1].Value
        if ($name -and -not $name.Equals('unknown')) { return @{ Name = $name; Source = 'image' } }
    }
    Write-Note "the image has no host name of its own; $own is the machine that read it"
    @{ Name = $own; Source = 'collector' }
}

# A zone file in base64; empty for any other file, and for one that is cut short.
function ConvertTo-ZoneRules([byte[]] $bytes) {
    $isWhole = $script:Latin1.GetString($bytes) -cmatch '(?s)\ATZif(?:\0.{39}|.{40,}TZif.{40,}\n[^\n]*\n\z)'
    if ($isWhole) { [Convert]::ToBase64String($bytes) } else { '' }
}

# The rules of a zone's name: the image's, else this machine's. This machine's own zone is never used.
function Find-ZoneRules([string] $name) {
    if ($name -cnotmatch '\A[A-Za-z][\w+-]{0,30}(/[\w+-]{1,30}){0,3}\z') { return '' }
    if ($name -match '(localtime|posixrules)\z') { return '' }
    foreach ($folder in $script:ZoneDatabases) {
        $rules = ConvertTo-ZoneRules (Read-HostFile "$folder/$name").Bytes
        if ($rules) { return $rules }
    }
    $own = if ($script:OnUnix) { Find-Program $script:ZoneDatabases $name }
    if ($own) { ConvertTo-ZoneRules ([IO.File]::ReadAllBytes($own)) } else { '' }
}

# etc/localtime, which is what programs obey, or else etc/timezone.
function Get-UnixZone([string] $etc) {
    $folder, $local = (Get-HostPath $etc), (Join-Local $etc 'localtime')
    $link = if ((Get-Status $local).Type -eq 'symlink') { Get-LinkText $local } else { '' }
    $name = [regex]::Match($link, '\A.*zoneinfo[^/]*/(?:posix/|right/)?(.*)').Groups[1].Value
    $rules = ConvertTo-ZoneRules (Read-HostFile "$folder/localtime").Bytes
    if (-not ($name -or $rules)) {
        $text = ConvertTo-Text (Read-HostFile "$folder/timezone").Bytes
        $name = [regex]::Match($text, '(?m)^[^\S\n]*([^#\s][^#\n]{0,99})').Groups[1].Value.Trim()
    }
    if (-not $rules) { $rules = Find-ZoneRules $name }
    if ($name -or $rules) { [ordered]@{ name = $name; tzif = $rules } }
}

function Format-ZoneOffset([int] $minutesWest) {
    $sign, $minutes = $(if ($minutesWest -lt 0) { '-' }), [Math]::Abs($minutesWest)
    '{0}{1}:{2:00}' -f $sign, [Math]::Floor($minutes / 60), ($minutes % 60)
}

function Format-ZoneChange([byte[]] $time) {
    if ($time.Length -lt 16) { return '' }
    $null, $month, $week, $hour, $minute, $second, $null, $weekday = 0..7 |
        ForEach-Object { [BitConverter]::ToUInt16($time, 2 * $_) }
    if ($month) { ',M{0}.{1}.{2}/{3}:{4:00}:{5:00}' -f $month, $week, $weekday, $hour, $minute, $second } else { '' }
}

# Windows' TimeZoneInformation key as the zone's name, and its current rule as a POSIX TZ string.
function ConvertFrom-WindowsZone($key) {
    $bias = $key.GetValue('Bias')
    if ($null -eq $bias) { return }
    $start, $end = foreach ($name in 'DaylightStart', 'StandardStart') { Format-ZoneChange $key.GetValue($name) }
    $rule = 'STD' + (Format-ZoneOffset ($bias + $key.GetValue('StandardBias')))
    if ($start -and $end) { $rule += "DST$(Format-ZoneOffset ($bias + $key.GetValue('DaylightBias')))$start$end" }
    [ordered]@{ name = "$($key.GetValue('TimeZoneKeyName'))".Split([char]0)[0]; posix = $rule }
}

function Get-Zone {
    try {
        if ($script:Disk.HasDrives) {
            return ConvertFrom-WindowsZone (Open-MachineKey 'SYSTEM\CurrentControlSet\Control\TimeZoneInformation')
        }
        foreach ($path in '/etc', '/private/etc') {
            $etc = Resolve-Directory $path
            $zone = if ($etc) { Get-UnixZone $etc }
            if ($zone) { return $zone }
        }
    } catch { Write-Note "the time zone could not be read: $(Get-Reason $_)" }
}

#endregion
#region What a run covers

function Open-Disk {
    if (-not $script:Given.ContainsKey('Root')) { return New-Disk $script:Separator $true }
    $given = $script:Options.Root
    # An unset variable must not turn an image's collection into this machine's.
    if (-not $given) { Stop-Run '-Root: no directory is named' }
    $top = Get-RealPath $given
    if ([IO.File]::Exists($top)) { Stop-Run "${given}: not a directory; mount or unpack the image first" }
    $why = (Get-Listing $top).Error
    if ($why) { Stop-Run "${given}: $why" }
    New-Disk $top $false
}

# Links before the mount point are the operator's and are followed. Those after it are the evidence's.
function Get-PathInImage([string] $given) {
    $path = (Get-FullPath $given) + $script:Separator
    $comparison = if ($script:OnUnix) { $script:Ordinal } else { $script:AnyCase }
    foreach ($end in [regex]::Matches($path, [regex]::Escape($script:Separator))) {
        if (-not $script:OnUnix -and $end.Index -lt 2) { continue }  # the two that start a share's name
        try { $above = Get-RealPath $path.Substring(0, $end.Index + 1) } catch { continue }
        if (-not $above.Equals($script:Disk.Top, $comparison)) { continue }
        return $path.Substring($end.Index).Replace($script:Separator, '/')
    }
    Stop-Run "${given}: not inside $($script:Options.Root); give -Project a path that includes the mount point"
}

function Resolve-GivenProject([string] $given) {
    if (-not $given) { Stop-Run '-Project: no directory is named' }
    $found = Resolve-HostPath $(if ($script:Disk.IsLive) { Get-FullPath $given } else { Get-PathInImage $given })
    if ($found.Error) { Stop-Run "${given}: $($found.Error)" }
    if ($found.Status.Type -ne 'dir') { Stop-Run "${given}: not a directory" }
    $found.Local
}

# With -File a list arrives as one text, so commas separate paths unless the whole text is one.
function Get-GivenProject {
    foreach ($text in $script:Options.Project) {
        try { Resolve-GivenProject $text } catch {
            if (-not $text.Contains(',')) { throw }
            foreach ($path in Split-Commas $text) { Resolve-GivenProject $path }
        }
    }
}

function Write-ScopeLosses($scope) {
    foreach ($source in $scope.Unreadable) { Write-Loss "homes may be missing: $($source.Path): $($source.Why)" }
    foreach ($name in $scope.Users) {
        if ($scope.Homes.Where({ Test-Named $_ $name }).Count) { continue }
        Write-Loss "-Users ${name}: no home was found for this user"
    }
    if (-not $scope.AllHomes.Count -and -not $script:Disk.IsLive -and -not $script:Disk.Outer) {
        Write-Loss "no home was found under $($script:Options.Root); -Root takes the top of a file system"
    }
    foreach ($place in $scope.Homes) {
        if ($place.Error) { Write-Loss "home of $($place.User) is not readable: $($place.Path)" }
    }
    foreach ($place in $scope.Docker.Unreadable) {
        Write-Note "docker: volumes in $($place.Path) were not examined: $($place.Why)"
    }
}

function Add-Homes($scope) {
    $scope.Unreadable = New-List
    $scope.AllHomes = Find-Homes $scope.Unreadable
    $scope.Homes = @(@($scope.AllHomes.Values).Where({ -not $scope.Users -or (Test-Named $_ $scope.Users) }))
}

function Add-Bases($scope) {
    Add-Homes $scope
    $scope.Engines = @(Find-Engines $scope.Homes)
    $scope.Docker = Find-Volumes $scope.Homes $scope.Engines
    Write-ScopeLosses $scope
}

# Everything but the discovered projects. Bad options stop the run here, before anything is written.
function Get-Scope {
    $script:Disk = Open-Disk
    $scope = @{ GivenProjects = @(Get-GivenProject); Users = @(Split-Commas $script:Options.Users); Projects = @() }
    if ($script:Given.ContainsKey('Users') -and -not $scope.Users) { Stop-Run '-Users: no user is named' }
    $scope.Mode = if ($script:Disk.IsLive) { 'live' } else { 'image' }
    $scope.Host = Get-HostName
    Add-Bases $scope
    $scope
}

#endregion
#region The walk
# It opens no file, and follows a link only where an agent's directory is one and stays in its base. It gives items:
# the Base (a home, project or volume), the catalog Entry, the Relative and Local paths, the Status, and a Kind, which
# is "file" or else the manifest's status. A database's item has those of its Sidecars.

$script:SidecarSuffixes = '-journal', '-wal', '-shm'
$script:KindOfType = @{ file = 'file'; symlink = 'symlink' }

function Get-ItemPath($item) {
    $base = $item.Base
    if ($base.StandsFor) { $base.Own + $item.Relative.Substring($base.StandsFor.Length) }
    else { Join-HostPath $base.Path $item.Relative }
}

# An item that stands for a whole base or directory.
function New-WholeItem($base, [string] $kind, [string] $why,
    $place = @{ Local = $base.Local; Relative = $base.StandsFor }) {
    $status = if ($place.Local) { Get-Status $place.Local } else { New-UnknownStatus $why }
    @{
        Kind = $kind; Base = $base; Entry = $place.Entry; Relative = $place.Relative; Local = $place.Local
        Status = $status; Error = $why
    }
}

# Everything that a section names under a base; with no section, the whole base for its own Entry.
function Get-BaseItem($base, [string] $section, $matched = (New-List)) {
    $fold = Test-IgnoresCase $base.Local
    $walk = @{
        Base = $base; Fold = $fold; Matched = $matched; Claimed = New-Set; IsPastLink = $false; IsCut = $false
        Found = New-List; Pending = [Collections.Stack]::new(); Links = [Collections.Queue]::new()
        # Exclusions never ignore case: one for "Cache" must not cost an agent's "cache".
        Exclusions = if (-not $script:Options.Full) { Get-Matcher 'excluded' $false }
    }
    $state = if ($section) { Get-StartState $section $fold }
    if ($base.Entry) { $null = $walk.Claimed.Add($base.Local) }
    $base.Claimed = $walk.Claimed
    if ($base.StandsFor -and (Get-Status $base.Local).Type -ne 'dir') { return Get-LoneItem $walk }
    $start = [string]$base.StandsFor
    $walk.Pending.Push(@{ Local = $base.Local; Relative = $start; State = $state; Entry = $base.Entry; Depth = 0 })
    # Links come last, so that what is reachable both ways is found once, under its real name.
    while (-not $walk.IsCut -and ($walk.Pending.Count -or $walk.Links.Count)) {
        if (-not $walk.Pending.Count) { Enter-Link $walk $walk.Links.Dequeue(); continue }
        Get-DirectoryItem $walk $walk.Pending.Pop()
        $walk.Found.Reverse()
        foreach ($directory in $walk.Found) { $walk.Pending.Push($directory) }
        $walk.Found.Clear()
    }
    if ($walk.IsCut) { New-WholeItem $base 'skipped_time' '-MaxSeconds ended before it was listed' }
}

# For a place that is one file.
function Get-LoneItem($walk) {
    $base = $walk.Base
    $folder, $visit = (Get-Parent $base.Local), @{ Name = Get-LastName $base.Local }
    $directory = @{ Relative = $base.StandsFor -creplace '/[^/]*\z', ''; Entry = $base.Entry; Depth = 0 }
    $above = Join-Local $folder ''
    $base.Local | Read-Status | Get-NameItem $walk $directory $above @{} $visit |
        Join-Sidecar @(foreach ($name in (Get-KnownListing $folder).Names) { $above + $name })
}

function Get-DirectoryItem($walk, $directory) {
    $walk.IsCut = $script:Clock.Elapsed.TotalSeconds -ge $script:Budget.Over
    if ($walk.IsCut) { return }
    $listing = Get-Listing $directory.Local
    if ($listing.Error) { return New-WholeItem $walk.Base 'error_read' $listing.Error $directory }
    $names = $listing.Names
    $states = if ($directory.State) { Get-NextState $directory.State $names $walk.Fold } else { @{} }
    if (-not $directory.Entry) { $names = @(foreach ($name in $names) { if ($states[$name]) { $name } }) }
    $above, $visit = (Join-Local $directory.Local ''), @{ Name = '' }
    # Each status is read only when the item before it has been dealt with, so it is fresh when its file is opened.
    $names | Select-Name $walk $above $visit | Read-Status | Get-NameItem $walk $directory $above $states $visit |
        Join-Sidecar @(foreach ($name in $listing.Names -cmatch '-(journal|wal|shm)\z') { $above + $name })
}

# Puts each piped name under visit and passes on its local path, until time is over.
function Select-Name($walk, $above, $visit) {
    process {
        $walk.IsCut = $script:Clock.Elapsed.TotalSeconds -ge $script:Budget.Over
        if ($walk.IsCut) { return }
        # Two names read the same only if .NET has replaced bytes in one of them.
        $visit.IsRepeat, $visit.Name = $_.Equals($visit.Name), $_
        $above + $_
    }
}

# What there is to say of the name under visit, whose status is piped in. A directory or a link is queued.
function Get-NameItem($walk, $directory, [string] $above, $states, $visit) {
    begin {
        $spelled = $prefix = if ($directory.Relative) { $directory.Relative + '/' } else { '' }
        if ($walk.Fold -and $directory.Entry) { $spelled = Get-CatalogSpelling $prefix $directory.Entry.Glob }
    }
    process {
        $item = @{
            Kind = $script:KindOfType[$_.Type]; Base = $walk.Base; Entry = $directory.Entry; Status = $_
            Relative = $prefix + $visit.Name; Local = $above + $visit.Name; Fold = $walk.Fold
            State = $states[$visit.Name]; Depth = $directory.Depth + 1
        }
        if (($item.State -or $walk.IsPastLink) -and -not (Register-Match $walk $item)) { return }
        if ($visit.IsRepeat) { $item.Status = New-UnknownStatus $script:NotUtf8 }
        if ($item.Status.Error) { $item.Kind, $item.Error = 'error_read', $item.Status.Error; return $item }
        if ($item.Entry -and $walk.Exclusions) {
            $isExcluded = $walk.Exclusions.IsMatch($item.Relative)
            if ($walk.Fold -and -not $isExcluded) {
                $other = if ($item.Depth) { $spelled + $visit.Name }
                else { Get-CatalogSpelling $item.Relative $item.Entry.Glob }
                $isExcluded = -not $other.Equals($item.Relative) -and $walk.Exclusions.IsMatch($other)
            }
            if ($isExcluded) { return Set-Excluded $walk $item }
        }
        if ($_.Type -eq 'dir') { return $walk.Found.Add($item) }
        if ($_.Type -eq 'symlink' -and (-not $item.Entry -or $item.Depth -le 1)) { $walk.Links.Enqueue($item) }
        if (-not $item.Kind) { $item.Kind = 'skipped_special' }
        if ($item.Entry) { $item }
    }
}

function Set-Excluded($walk, $item) {
    if ($item.Status.Type -eq 'dir' -and $item.State) {  # another entry may still name something below it
        $walk.Found.Add(@{ Local = $item.Local; Relative = $item.Relative; State = $item.State; Depth = $item.Depth })
    }
    $item.Kind = 'skipped_excluded'
    $item
}

# Give an item to the entry that ends at it, if any. False if the walk has met the path under another name.
function Register-Match($walk, $item) {
    $own = Select-Entry $item.State
    if ($walk.IsPastLink) {
        if ($walk.Claimed.Contains($item.Local)) { return $false }
        if ($own -and -not $item.Entry -and (Test-Claimed $walk $item.Local)) { return $false }
    }
    if (-not $own) { return $true }
    $item.Entry, $item.Depth = $own, 0
    $null = $walk.Claimed.Add($item.Local)
    $walk.Matched.Add($own)
    if ($walk.Fold) { Write-CaseVariant $item }
    $true
}

function Write-CaseVariant($item) {
    $glob, $path = $item.Entry.Glob, (Get-ItemPath $item)
    foreach ($node in $item.State) {
        foreach ($other in $node.Entries) {
            if ($other.Glob -ceq $glob -or $other.Glob -ne $glob) { continue }
            Write-Step ("[$($other.Agent)] ${path}: catalog line $($other.Glob) names the same path as an earlier " +
                'line (case-insensitive filesystem), collected there')
        }
    }
}

# A path with the catalog's case for the names that its entry spells out.
function Get-CatalogSpelling([string] $relative, [string] $glob) {
    $names, $spelled = $relative.Split('/'), $glob.Split('/')
    for ($index = 0; $index -lt $names.Length -and $index -lt $spelled.Length; $index++) {
        if ($names[$index].Equals($spelled[$index], $script:AnyCase)) { $names[$index] = $spelled[$index] }
    }
    $names -join '/'
}

# A database's other files go wherever it goes, whether or not the catalog names them. It sorts before them.
function Join-Sidecar([string[]] $sidecarsListed) {
    begin {
        $listed = [Collections.Generic.HashSet[string]]::new($sidecarsListed)
        $joined = [Collections.Hashtable]::new()
    }
    process {
        if (-not $listed.Count -or $_.Status.Type -ne 'file') { return $_ }
        if ($joined.Contains($_.Local)) { return }
        $database = $_
        $database.Sidecars = @(foreach ($suffix in $script:SidecarSuffixes) {
                if (-not $listed.Contains($database.Local + $suffix)) { continue }
                $sidecar = $database.Clone()
                $sidecar.Local += $suffix
                $sidecar.Relative += $suffix
                $sidecar.Status = Get-Status $sidecar.Local
                if ($sidecar.Status.Type -eq 'file') { $joined[$sidecar.Local] = $true; $sidecar }
            })
        $database
    }
}

function Test-Claimed($walk, [string] $local) {
    while (-not $walk.Claimed.Contains($local)) {
        $parent = Get-Parent $local
        if ($parent.Length -ge $local.Length) { return $false }
        $local = $parent
    }
    $true
}

function Test-LeadsOn([string] $directory, $state, [bool] $fold) {
    $listing = Get-Listing $directory
    $listing.Error -or (Get-NextState $state $listing.Names $fold).get_Count()
}

# Queue the directory that a link at or above a match leads to, or say why not.
function Enter-Link($walk, $link) {
    $path = Get-HostPath $link.Local
    $found = Resolve-HostPath $path
    $target, $isInsideMatch = $found.Local, ($link.Entry -and $link.Depth)
    if ($target -and ($found.Status.Type -ne 'dir' -or (Test-Claimed $walk $target))) { return }
    $staysInBase = $target -and (Test-Within $target $walk.Base.Local) -and -not (Test-Within $link.Local $target)
    if ($staysInBase -and -not $isInsideMatch) {
        $walk.IsPastLink = $true
        $directory = $link.Clone()
        $directory.Local = $target
        $walk.Pending.Push($directory)
        if ($link.Entry) { $null = $walk.Claimed.Add($target) }
    } elseif ($target -and ($link.Entry -or (Test-LeadsOn $target $link.State $walk.Fold))) {
        Write-Note "$path is a link to $(Get-LinkText $link.Local), which is not followed"
    } elseif ($link.Entry -and -not $isInsideMatch) {
        Write-Note "$path is a link to $(Get-LinkText $link.Local), which leads nowhere in the evidence"
    }
}

# The bytes of all regular files in a directory, as far as it can be read; $null if time ran out.
function Measure-Tree([string] $local) {
    $total, $pending = [long]0, [Collections.Stack]::new()
    if (-not (Test-RemoteFolder $local)) { $pending.Push([IO.DirectoryInfo]::new($local)) }
    while ($pending.Count) {
        if ($script:Clock.Elapsed.TotalSeconds -ge $script:Budget.Late) { return $null }
        try { $infos = $pending.Pop().GetFileSystemInfos() } catch { continue }
        foreach ($info in $infos) {
            $mayBeLink = [int]$info.Attributes -band 0x400
            if ($mayBeLink -and (Get-Status $info.FullName).Type -notin 'file', 'dir') { continue }
            if ($info -isnot [IO.DirectoryInfo]) { $total += $info.Length }
            elseif (-not (Test-Placeholder $info.Attributes)) { $pending.Push($info) }
        }
    }
    $total
}

#endregion
#region Everything that a collection meets, each path once

$script:NotAgents = 'shared', 'project'
$script:MeasuredKinds = 'skipped_excluded', 'skipped_unmatched_volume'

# The folders that might have held homes or volumes.
function Get-UnreadableItem($places, [string] $user) {
    foreach ($place in $places) {
        if ($place.Path -cnotmatch '\A(.:)?/') { continue }  # a command or a registry key
        $base = @{ Kind = 'system'; User = $user; Path = $place.Path; Local = (Resolve-HostPath $place.Path).Local }
        New-WholeItem $base 'error_read' $place.Why
    }
}

# A repository may lie in an agent's folder. Files there with the names of project files wait in $contested, because
# another agent's history in that repository is still the other agent's.
function Get-HomeItem($scope, $contested) {
    if (-not $script:Built['project name']) {
        $names = foreach ($entry in Get-Entry 'project artifacts') { $entry.Glob.Split('/')[0] }
        $script:Built['project name'] = [regex]::new('/(?:' + ((Convert-Glob $names '[^/]') -join '|') + ')(?:/|\z)')
    }
    $projectName = $script:Built['project name']
    foreach ($place in $scope.Homes) {
        if ($place.Error) { New-WholeItem $place 'error_read' $place.Error; continue }
        if (-not $script:Disk.Outer) { Write-Step "home of $($place.User): $($place.Path)" }
        Get-BaseItem $place 'home artifacts' | & {
            process {
                if ($_.Kind -ne 'file' -or -not $projectName.IsMatch($_.Relative)) { $_ }
                elseif (-not $contested.Contains($_.Local)) { $_.HasWaited = $true; $contested[$_.Local] = $_ }
            }
        }
    }
}

function Get-VolumeItem($scope) {
    foreach ($base in @(Get-VolumeBase $scope)) {
        Write-Step "volume: $(Get-OuterPath $base.Path)"
        if ($base.Entry) { Get-BaseItem $base; continue }
        $scope.Homes += $base
        $scope.AllHomes[(Get-Identity $base.Local)] = $base
        Get-BaseItem $base 'home artifacts'
    }
    foreach ($volume in $scope.Docker.Volumes) {
        if ($volume.IsUnmatched) { New-WholeItem $volume 'skipped_unmatched_volume' }
    }
}

function Get-ProjectItem($scope, $contested) {
    foreach ($place in $scope.Projects) {
        Write-Step "project: $($place.Path)"
        Get-BaseItem $place 'project artifacts' | & {
            process {
                $rival = $contested[[string]$_.Local]
                if (-not $rival -or $_.Entry.Agent -notin $script:NotAgents + $rival.Entry.Agent) { $_ }
            }
        }
    }
}

function Get-EveryItem($scope) {
    $contested = New-Map
    Get-UnreadableItem $scope.Unreadable ''
    Get-UnreadableItem $scope.Docker.Unreadable $script:VolumeUser
    Get-HomeItem $scope $contested
    Get-VolumeItem $scope
    # Only now, because finding projects reads files, which on some systems changes their access times.
    $scope.Projects = @(Find-Projects $scope $true)
    Get-ProjectItem $scope $contested
    $contested.Values
    foreach ($guest in @(Find-Guests $scope)) { Get-GuestItem $guest }
    Add-DiskGaps $scope
    Find-Workspaces $scope
}

# A guest is taken only if it has more than shell histories and Git metadata. Most layers have not.
function Select-IfTelling($guest) {
    begin { $held, $isTelling = (New-List), $false }
    process {
        if ($isTelling) { return $_ }
        $held.Add($_)
        $isTelling = $_.Entry.Agent -notin $script:NotAgents -or $_.Relative -cmatch '\.json\z'
        if ($isTelling) { Write-Step "$($guest.Name): $($guest.Outer)"; $held }
    }
}

# Gives each piped item of a guest a base with the paths that the examined host has.
function Set-Outside($guest) {
    process {
        $base = $_.Base
        if ($base.Guest) { return $_ }  # of a guest in this one
        if (-not $base.Outside) {
            $base.Outside = $base + @{ Guest = $guest }
            foreach ($key in 'Path', 'Own') { $base.Outside[$key] = Get-OuterPath $base[$key] $guest.Outer }
        }
        $_.Base = $base.Outside
        foreach ($sidecar in $_.Sidecars) { $sidecar.Base = $base.Outside }
        $_
    }
}

# -Users and -Project speak of the host, so they choose nothing inside a guest.
function Get-GuestItem($guest) {
    if (Test-Past $script:Budget.Over) {
        return New-WholeItem @{ Kind = 'system'; User = ''; Path = $guest.Path; Local = $guest.Local } 'skipped_time'
    }
    Use-Guest $guest {
        $inside = @{ Users = @(); GivenProjects = @() }
        Add-Bases $inside
        Get-EveryItem $inside
    } | Select-IfTelling $guest | Set-Outside $guest
}

# Excluded paths come last, because measuring them is slow, and because a project may have taken one after all.
function Select-Once {
    begin { $seen, $excluded = (New-Set), (New-Map) }
    process {
        if ($_.Kind -eq 'skipped_excluded') {
            if (-not $excluded.Contains($_.Local)) { $excluded[$_.Local] = $_ }
        } elseif ($_.Kind -eq 'skipped_time' -or -not $_.Local -or $seen.Add($_.Local) -or
            $_.Error -eq $script:NotUtf8) {
            foreach ($sidecar in $_.Sidecars) { $null = $seen.Add($sidecar.Local) }
            $_
        }
    }
    end { foreach ($item in $excluded.Values) { if (-not $seen.Contains($item.Local)) { $item } } }
}

# The output folder may lie inside an agent's.
function Select-NotOurs($output) {
    begin {
        $earlier = 0
        $folder = [regex]::Escape((Join-Local $output.Folder ''))
        $collection = "\A${folder}[^\\/]*_[0-9]{8}T[0-9]{6}Z_agent-artifacts"
    }
    process {
        if (-not ([string]$_.Local).Contains('_agent-artifacts')) { $_ }
        elseif ($_.Local.Contains($output.HiddenName)) { return }
        elseif ($_.Local -match $collection) { $earlier++ }
        else { $_ }
    }
    end {
        if (-not $earlier) { return }
        Write-Note "left out $(Format-Count $earlier 'file') of earlier collections in $($output.Shown)"
    }
}

$script:LargeBytes = 32MB  # under a time budget, one store this large must not cost hundreds of smaller transcripts
$script:RowSeconds = 0.0002  # set aside for the row of each item that waits, which is written even if time is up

function Test-Transcript($item) {
    $relative = if ($item.Fold) { $item.Relative.ToLowerInvariant() } else { $item.Relative }
    (Get-Matcher 'taken first' $item.Fold).IsMatch($relative)
}

function Get-LargestSize($item) {
    $size = [long]$item.Status.Size
    foreach ($sidecar in $item.Sidecars) { $size = [Math]::Max($size, [long]$sidecar.Status.Size) }
    $size
}

# With a time budget: small transcripts as they are met, then large ones, then all else.
function Select-UrgentFirst {
    begin { $large, $rest, $urgent = (New-List), (New-List), (Get-Matcher 'taken first' $false) }
    process {
        if (-not $script:Budget.Seconds -or $_.Kind -notin $script:MeasuredKinds + 'file') { return $_ }
        $size = if ($_.Sidecars) { Get-LargestSize $_ } else { $_.Status.Size }
        if ($_.Kind -ne 'file') { $rest.Add($_) }
        elseif (-not ($urgent.IsMatch($_.Relative) -or ($_.Fold -and (Test-Transcript $_)))) { $rest.Add($_) }
        elseif ($size -gt $script:LargeBytes) { $large.Add($_) }
        else { $_.IsUrgent = $true; return $_ }
        $script:Budget.Late -= $script:RowSeconds
        $script:Budget.Over -= $script:RowSeconds
    }
    end {
        foreach ($item in @($large | Sort-Object { Get-LargestSize $_ }) + $rest.ToArray()) {
            $script:Budget.Late += $script:RowSeconds
            $item.HasWaited = $true
            $item
        }
    }
}

#endregion
#region Copying
# A file is first copied aside, to memory or to the staging folder, so that its size and hash are settled before the
# archive hears of it, however the agent changes the original.

$script:WholeBytes = 8MB  # the most that is copied to memory
$script:PackedPerSecond = 25MB  # a cautious speed of compression, for which a large copy must leave time
$script:CopyBuffer = [byte[]]::new(1MB)
$script:DatabaseAttempts = 3
$script:NotRecalled = 'stored in the cloud, not on this disk'
$script:DatabaseChanged = 'the database changed while it was copied; it and its sidecars may be from different moments'

# The staging folder's own file, which goes when it is closed.
function New-Spool {
    $path = Join-Local $script:Output.Staging ([Guid]::NewGuid().ToString('N'))
    [IO.FileStream]::new($path, [IO.FileMode]::CreateNew, [IO.FileAccess]::ReadWrite, [IO.FileShare]::None, 64KB,
        [IO.FileOptions]::DeleteOnClose)
}

# Why a file that waited for its turn must not be opened: it may have become a link or a FIFO since it was listed.
function Get-Change($local) {
    $status = $local | Read-Status
    if ($status.Error) { $status.Error } elseif ($status.Type -ne 'file') { 'no longer a regular file' }
}

# Opens the file of each piped item that is to be taken, as its Source. A database waits for Read-Database.
function Open-Source([switch] $databasesToo) {
    begin { $opener = { Open-Shared }.GetSteppablePipeline(); $opener.Begin($true) }
    process {
        if ($_.Kind -ne 'file' -or ($_.Sidecars -and -not $databasesToo)) { return $_ }
        $opened = if ($_.Status.IsRemote) { $script:NotRecalled } elseif ($_.HasWaited) { Get-Change $_.Local }
        if (-not $opened) { $opened = $opener.Process($_.Local)[0] }
        if ($opened -is [string]) { $_.Kind = 'error_copy'; $_.Error = $opened } else { $_.Source = $opened }
        $_
    }
}

# Reads each Source into Content, as far as it reached when opened. Only a failure to write throws.
function Read-Content {
    process {
        if (-not $_.Source) { return $_ }
        $item, $source, $why = $_, $_.Source, 'the file shrank while it was read'
        $left = $length = [long]$source.Length
        $isLarge = $length -gt $script:WholeBytes
        $deadline = $script:Budget.Late - $length / $script:PackedPerSecond
        try {
            $item.Kind = 'collected'
            $item.Content = if ($isLarge) { New-Spool } else { [IO.MemoryStream]::new([int]$length) }
            for (; $left -gt 0; $left -= $count) {
                if ($isLarge -and (Test-Past $deadline)) { $item.Kind = 'skipped_time'; break }
                try { $count = $source.Read($script:CopyBuffer, 0, [Math]::Min($left, [long]1MB)) } catch {
                    $why, $count = (Get-Reason $_), 0
                    if ($left -eq $length) { $item.Kind = 'error_copy' }
                }
                if (-not $count) { break }
                $item.Content.Write($script:CopyBuffer, 0, $count)
            }
        } finally { $source.Dispose(); $item.Source = $null }
        if ($item.Kind -ne 'collected') { Clear-Content $item $item.Kind }
        if ($item.Kind -eq 'error_copy') { $item.Error = $why }
        if ($item.Content -and $left) { $item.Error = "$($length - $left) of $length bytes: $why" }
        $item
    }
}

function Clear-Content($items, [string] $kind) {
    foreach ($item in @($items)) {
        if ($item.Content) { $item.Content.Dispose() }
        $item.Kind, $item.Content, $item.Error = $kind, $null, $null
    }
}

function Get-FileVersion([string] $local) {
    $info = [IO.FileInfo]::new($local)
    "$($info.Length) $($info.LastWriteTimeUtc.Ticks)"
}

# A checkpoint between the copies of a database and of its log would leave the newest rows in neither.
function Read-Database($items) {
    for ($attempt = 0; $attempt -lt $script:DatabaseAttempts; $attempt++) {
        Clear-Content $items 'file'
        $before = Get-FileVersion $items[0].Local
        $kinds = foreach ($item in $items | Open-Source -databasesToo | Read-Content) { $item.Kind }
        if ($kinds -contains 'skipped_time') { return Clear-Content $items 'skipped_time' }
        if ($before -eq (Get-FileVersion $items[0].Local)) { return }
        if (Test-Past $script:Budget.Late) { break }
    }
    if (-not $items[0].Error) { $items[0].Error = $script:DatabaseChanged }
}

function Write-SecretSkipped($item) {
    if ((Test-Transcript $item) -and ($item.Sidecars -or $item.Relative -cmatch '\.(db|sqlite3?|vscdb)\z')) {
        $path = Get-ItemPath $item
        Write-Loss "-NoSecrets left out $path, and with it any conversations that it holds"
    }
}

function Write-SizeSkipped($item) {
    $path, $size = (Get-ItemPath $item), (Format-Size (Get-LargestSize $item))
    $text = "$path ($size) is over -MaxFileSizeMB $script:MostMiB"
    if ($item.Sidecars -or (Test-Transcript $item)) {
        Write-Loss "CONVERSATIONS MAY BE MISSING: $text; -MaxFileSizeMB 0 takes it"
    } else { Write-Step "skipped: $text" }
}

# Flags credentials, and sets the Kind of each file that an option leaves out. Sidecars share their database's fate.
function Set-Verdict {
    begin {
        $mostBytes = if ($script:MostMiB) { $script:MostMiB * 1MB } else { [long]::MaxValue }
        $secrets = @{}
    }
    process {
        $item, $size, $fold = $_, 0, [bool]$_.Fold
        if ($item.Kind -eq 'skipped_excluded') { return $item }
        if (-not $secrets[$fold]) { $secrets[$fold] = Get-Matcher 'credential files' $fold }
        foreach ($one in @($item) + $item.Sidecars) {
            if (-not $one) { continue }
            $relative = if ($fold) { $one.Relative.ToLowerInvariant() } else { $one.Relative }
            if ($secrets[$fold].IsMatch($relative)) { $item.IsSecret = $true }
            if ($one.Status.Size -gt $size) { $size = $one.Status.Size }
        }
        if ($item.Kind -ne 'file') { return $item }
        # The time set aside for other rows must not cost a transcript.
        $late = if ($item.IsUrgent) { $script:Budget.Seconds } else { $script:Budget.Late }
        if ($item.IsSecret -and $script:Options.NoSecrets) { $item.Kind = 'skipped_secret'; Write-SecretSkipped $item }
        elseif ($size -gt $mostBytes) { $item.Kind = 'skipped_size'; Write-SizeSkipped $item }
        elseif ($script:Clock.Elapsed.TotalSeconds -ge $late) { $item.Kind = 'skipped_time' }
        $item
    }
}

# Reads each database with its sidecars, and passes those on as items of their own. Every item gets its host Path.
function Split-Database {
    process {
        $items = @($_)
        if ($_.Sidecars) {
            $items += $_.Sidecars
            foreach ($sidecar in $_.Sidecars) {
                foreach ($key in 'Kind', 'IsSecret', 'HasWaited') { $sidecar[$key] = $_[$key] }
            }
            if ($_.Kind -eq 'file') { Read-Database $items }
        }
        foreach ($item in $items) {
            $item.Path = $item.Base.Path
            if ($item.Base.StandsFor) { $item.Path = Get-ItemPath $item }
            elseif ($item.Relative) { $item.Path = $item.Path.TrimEnd('/') + '/' + $item.Relative }
            $item
        }
    }
}

#endregion
#region The archive
# The script writes both formats itself. tar would need a copy of everything on disk first, and Compress-Archive
# leaves out hidden files.

$script:MostOctal = 8589934591
$script:Zeros = [byte[]]::new(10240)
$script:NeedsPax = [regex]::new('[^\x00-\x7f]|\A.{101}', 'Singleline')
$script:ZipTimes = [long]315532800, [long]4354732800  # a zip knows only 1980 to 2107
$script:AsPercentEscape = [Text.RegularExpressions.MatchEvaluator] { param($match) '%{0:X2}' -f [int]$match.Value[0] }

# A zip is for a host that could not open a tar.
function Test-HasTar {
    if ($script:OnUnix) { [bool](Find-Program "$env:PATH".Split(':') 'tar') }
    else { [bool](Find-Program @([Environment]::SystemDirectory, "$env:SystemRoot\Sysnative") 'tar.exe') }
}

function Open-Archive($file, [bool] $isZip) {
    $level = [IO.Compression.CompressionLevel]$(if ($script:Budget.Seconds) { 'Fastest' } else { 'Optimal' })
    # UTF-8 has no lone surrogates, and readers of a zip take a backslash for a slash.
    $archive = @{ Level = $level; Unstorable = [regex]::new($script:LoneSurrogate + $(if ($isZip) { '|\\' })) }
    if ($isZip) {
        Add-Type -AssemblyName System.IO.Compression
        $archive.Zip = [IO.Compression.ZipArchive]::new($file, [IO.Compression.ZipArchiveMode]::Create, $true)
    } else {
        $archive.Tar = [IO.BufferedStream]::new([IO.Compression.GZipStream]::new($file, $level, $true), 256KB)
    }
    $archive
}

function Close-Archive($archive) {
    if ($archive.Zip) { return $archive.Zip.Dispose() }
    $archive.Tar.Write($script:Zeros, 0, $script:Zeros.Length)
    $archive.Tar.Dispose()
}

# Gives each item that has Content its ArchivePath, Size and Sha256.
function Add-Hash($archive) {
    begin { $hasher = New-Hasher }
    process {
        if (-not $_.Content) { return $_ }
        if (-not $_.ArchivePath) {  # /home/a is kept as fs/home/a, and C:/Users/a as fs/C/Users/a
            $name = if ($_.Path[0] -eq '/') { 'fs' + $_.Path } else { 'fs/' + $_.Path.Remove(1, 1) }
            $_.ArchivePath = $archive.Unstorable.Replace($name, $script:AsPercentEscape)
        }
        $_.Size, $_.Content.Position = $_.Content.Length, 0
        $_.Sha256 = [BitConverter]::ToString($hasher.ComputeHash($_.Content)).Replace('-', '').ToLowerInvariant()
        if ($script:Options.KeepStaging) { Save-Unpacked $_.ArchivePath $_.Content $_.Status.MTime }
        $_.Content.Position = 0
        $_
    }
}

# Puts a pax header, as a member of its own, before each member whose name or size a plain header cannot hold.
function Add-PaxHeader($tar) {
    process {
        if (-not ($tar -and $_.Content)) { return $_ }
        if ($_.Size -le $script:MostOctal -and -not $script:NeedsPax.IsMatch($_.ArchivePath)) { return $_ }
        $records = foreach ($record in " path=$($_.ArchivePath)`n", " size=$($_.Size)`n") {
            $rest = $script:Utf8.GetByteCount($record)  # a record starts with its own length, digits included
            "$($rest + "$($rest + "$rest".Length)".Length)$record"
        }
        $content = [IO.MemoryStream]::new($script:Utf8.GetBytes(-join $records))
        @{ IsPax = $true; ArchivePath = '././@PaxHeader'; Size = $content.Length; Content = $content }
        $_
    }
}

# Members are private and root's whoever extracts them. The manifest has the real mode and owner.
function Write-TarMember($tar) {
    begin { $sums = [int[]]::new(512) }
    process {
        if (-not ($tar -and $_.Content)) { return $_ }
        $size, $mtime = foreach ($number in $_.Size, $_.Status.MTime) {
            $number = [Math]::Min([Math]::Max([long]$number, [long]0), $script:MostOctal)
            [Convert]::ToString($number, 8).PadLeft(11, '0')
        }
        $name, $type = $_.ArchivePath.PadRight(100, [char]0).Substring(0, 100), $(if ($_.IsPax) { 'x' } else { '0' })
        $fields = "${name}0000600`00000000`00000000`0$size`0$mtime`0        $type".PadRight(257, [char]0) + "ustar`000"
        $block = [byte[]]::new(512)
        $null = [Text.Encoding]::ASCII.GetBytes($fields, 0, $fields.Length, $block, 0)
        $block.CopyTo($sums, 0)
        $checksum = [Convert]::ToString([Linq.Enumerable]::Sum($sums), 8).PadLeft(6, '0') + "`0"
        $null = [Text.Encoding]::ASCII.GetBytes($checksum, 0, 7, $block, 148)
        $tar.Write($block, 0, 512)
        try { $_.Content.CopyTo($tar) } finally { $_.Content.Dispose(); $_.Content = $null }
        $tar.Write($script:Zeros, 0, -$_.Size -band 511)
        if (-not $_.IsPax) { $_ }
    }
}

function Write-ZipMember($archive) {
    process {
        if (-not ($archive.Zip -and $_.Content)) { return $_ }
        $entry = $archive.Zip.CreateEntry($_.ArchivePath, $archive.Level)
        $seconds = [Math]::Min([Math]::Max([long]$_.Status.MTime, $script:ZipTimes[0]), $script:ZipTimes[1])
        $entry.LastWriteTime = [DateTimeOffset]$script:Epoch.AddSeconds($seconds)
        if ($script:OnUnix) { $entry.ExternalAttributes = 33152 -shl 16 }  # a regular file of mode 600
        $stream = $entry.Open()
        try { $_.Content.CopyTo($stream) } finally { $_.Content.Dispose(); $_.Content = $null }
        $stream.Dispose()
        $_
    }
}

# On a host held to FIPS, .NET Framework's default implementation refuses to start.
function New-Hasher {
    if ($script:IsCore) { [Security.Cryptography.SHA256]::Create() }
    else { [Security.Cryptography.SHA256CryptoServiceProvider]::new() }
}

#endregion
#region The manifest

$script:Statuses = 'collected', 'symlink', 'skipped_excluded', 'skipped_size', 'skipped_secret', 'skipped_special',
    'skipped_unmatched_volume', 'skipped_time', 'error_copy', 'error_read'

function New-Totals {
    $counts = [ordered]@{}
    foreach ($name in $script:Statuses + 'collected_bytes') { $counts[$name] = [long]0 }
    @{ Counts = $counts; Agents = [Collections.Generic.SortedDictionary[string, long]]::new([StringComparer]::Ordinal) }
}

# Measures a directory that is left out, and tells of what went wrong with an item.
function Complete-Item($item) {
    if ($item.Kind -in $script:MeasuredKinds -and $item.Status.Type -eq 'dir') {
        $item.Size = Measure-Tree $item.Local
        if ($null -eq $item.Size) { $item.Error = '-MaxSeconds ended before it was measured' }
    } elseif ($item.Kind -eq 'error_read') { Write-Step "cannot read $($item.Path): $($item.Error)" }
    elseif ($item.Kind -eq 'error_copy') { Write-Step "cannot copy $($item.Path): $($item.Error)" }
    elseif ($item.Kind -eq 'collected') { Write-Loss "$($item.Path): $($item.Error)" }
}

# The fields that only a place found by its content, or a guest, has.
function Format-RowEnd($item) {
    $base, $fields = $item.Base, [ordered]@{ base_kind = $item.Base.Kind }
    if ($base.StandsFor) { $fields.relative = $item.Relative }
    if ($base.Guest) { $fields.guest, $fields.guest_root = $base.Guest.Name, $base.Guest.Outer }
    ',' + (ConvertTo-JsonText $fields).Substring(1)
}

function Write-Row($writer, $totals) {
    process {
        if ($_.Error -or $_.Kind -in $script:MeasuredKinds) { Complete-Item $_ }
        $base, $status, $agent, $size = $_.Base, $_.Status, [string]$_.Entry.Agent, $_.Size
        if ($null -eq $size) { $size = if ($status.Type -eq 'dir') { 0 } else { $status.Size } }
        if (-not $base.Json) {
            $base.Json = "`"user`":$(ConvertTo-JsonString $base.User),`"home`":$(ConvertTo-JsonString $base.Path)"
        }
        $link = if ($_.Kind -eq 'symlink') { Get-LinkText $_.Local }
        $path, $member, $target, $why = foreach ($text in $_.Path, $_.ArchivePath, $link, $_.Error) {
            if ($text -and $script:NotPlainJson.IsMatch($text)) { ConvertTo-JsonString $text } else { "`"$text`"" }
        }
        $secret = if ($_.IsSecret) { 'true' } else { 'false' }
        $end = if ($base.Guest -or $base.StandsFor) { Format-RowEnd $_ } else { '}' }
        $writer.Write("{$($base.Json),`"agent`":`"$agent`",`"path`":$path,`"archive_path`":$member," +
            "`"type`":`"$($status.Type)`",`"size`":$size,`"mtime`":$($status.MTime),`"atime`":$($status.ATime)," +
            "`"ctime`":$($status.CTime),`"btime`":$($status.BTime),`"uid`":$($status.Uid),`"gid`":$($status.Gid)," +
            "`"mode`":`"$($status.Mode)`",`"sha256`":`"$($_.Sha256)`",`"secret`":$secret,`"status`":`"$($_.Kind)`"," +
            "`"target`":$target,`"error`":$why$end`n")
        $totals.Counts[$_.Kind]++
        if ($_.Kind -ne 'collected') { return Add-RowGap $_ $size }
        $totals.Counts['collected_bytes'] += $size
        $totals.Agents[$agent] += 1
    }
}

#endregion
#region The output folder
# Everything is written in a private, hidden folder first, so that only a finished collection has its real name.

$script:Output = $null
$script:Records = [ordered]@{
    'manifest.jsonl' = '.manifest.jsonl'; 'collection.json' = '.collection.json'; 'collector.log' = '.log'
}

# Full control, not inherited from above, for one account and for Windows' two counterparts of root. An EDR agent
# fetches the result as SYSTEM.
function Get-PrivateSddl([string] $securityId, [bool] $isFolder) {
    $inherit = if ($isFolder) { 'OICI' } else { '' }
    'D:P' + -join @(foreach ($who in $securityId, 'SY', 'BA') { "(A;$inherit;FA;;;$who)" })
}

function Set-WindowsPrivate([string] $local, [bool] $isFolder) {
    if ($isFolder) {
        $info, $security = [IO.DirectoryInfo]::new($local), [Security.AccessControl.DirectorySecurity]::new()
    } else { $info, $security = [IO.FileInfo]::new($local), [Security.AccessControl.FileSecurity]::new() }
    $sddl = Get-PrivateSddl ([Security.Principal.WindowsIdentity]::GetCurrent().User.Value) $isFolder
    $security.SetSecurityDescriptorSddlForm($sddl, 'Access')
    if ($script:IsCore) { [IO.FileSystemAclExtensions]::SetAccessControl($info, $security) }
    else { $info.SetAccessControl($security) }
}

function Set-Private([string] $local, [bool] $isFolder) {
    $mode = if ($isFolder) { '700' } else { '600' }
    try {
        if ($script:OnUnix) {
            if ('IO.UnixFileMode' -as [type]) { [IO.File]::SetUnixFileMode($local, [Convert]::ToInt32($mode, 8)) }
            else { & (Find-Program $script:SystemFolders 'chmod') $mode $local }
        } else { Set-WindowsPrivate $local $isFolder }
    } catch {  # a FAT stick has no owners
        if (-not $script:Output.IsOpenToAll) { Write-Loss "the output could not be made private: $(Get-Reason $_)" }
        $script:Output.IsOpenToAll = $true
    }
}

function New-PrivateFolder([string] $local) {
    $missing = [Collections.Stack]::new()
    while (-not [IO.Directory]::Exists($local) -and (Get-Parent $local).Length -lt $local.Length) {
        $missing.Push($local)
        $local = Get-Parent $local
    }
    foreach ($folder in $missing) {
        $null = [IO.Directory]::CreateDirectory($folder)
        Set-Private $folder $true
    }
}

function New-PrivateFile([string] $local) {
    $share = [IO.FileShare]'Read, Delete'
    $file = [IO.FileStream]::new($local, [IO.FileMode]::CreateNew, [IO.FileAccess]::ReadWrite, $share, 64KB)
    Set-Private $local $false
    $file
}

function New-Draft([string] $suffix) {
    $script:Output.Drafts[$suffix] = New-PrivateFile (Join-Local $script:Output.Staging "draft$suffix.partial")
    $script:Output.Drafts[$suffix]
}

function Write-Draft([string] $suffix, [string] $text) {
    $bytes = $script:Utf8.GetBytes($text)
    (New-Draft $suffix).Write($bytes, 0, $bytes.Length)
}

# Takes this second's name. False if another run has it.
function Request-Stem($output, [string] $label) {
    $output.Started = [DateTime]::UtcNow
    $output.Stem = $label + $output.Started.ToString("'_'yyyyMMdd'T'HHmmss'Z_agent-artifacts'", $script:Invariant)
    $output.HiddenName = ".$($output.Stem).partial"
    foreach ($name in (Get-Listing $output.Folder).Names) { if ($name.Contains($output.Stem)) { return $false } }
    # Moving a folder that is not empty cannot replace another, so of two runs only one succeeds.
    $output.Staging = Join-Local $output.Folder ".$([Guid]::NewGuid().ToString('N')).partial"
    New-PrivateFolder (Join-Local $output.Staging 'unpacked')
    $hidden = Join-Local $output.Folder $output.HiddenName
    try { [IO.Directory]::Move($output.Staging, $hidden) } catch {
        if ((Get-Status $hidden).Error) { throw }
        Remove-Staging $output
        return $false
    }
    $output.Staging = $hidden
    $true
}

function Open-Output($output, [string] $hostName) {
    if ([IO.File]::Exists((Get-RealPath $output.Shown))) { Stop-Run "$($output.Shown): not a directory" }
    New-PrivateFolder (Get-RealPath $output.Shown)
    $output.Folder = Get-RealPath $output.Shown
    $label = ($hostName -creplace '[^A-Za-z0-9._-]', '_' -creplace '(?<=.{64}).+', '').TrimStart([char[]]'.-')
    if (-not $label) { $label = 'host' }
    while (-not (Request-Stem $output $label)) { [Threading.Thread]::Sleep(100) }
}

# For -KeepStaging. A failure here must not cost the archive.
function Save-Unpacked([string] $name, $content, [long] $mtime) {
    if ($script:Output.UnpackError) { return }
    $local = Join-Local $script:Output.Staging "unpacked/$name".Replace('/', $script:Separator)
    try {
        New-PrivateFolder (Get-Parent $local)
        $file = New-PrivateFile $local
        $content.Position = 0
        try { $content.CopyTo($file) } finally { $file.Dispose() }
        [IO.File]::SetLastWriteTimeUtc($local, $script:Epoch.AddSeconds([Math]::Max($mtime, [long]0)))
    } catch {
        $script:Output.UnpackError = Get-Reason $_
        [IO.Directory]::Delete((Join-Local $script:Output.Staging 'unpacked'), $true)  # the archive may need the room
    }
}

function Get-FinalPath($output, [string] $suffix) { Join-Local $output.Folder ($output.Stem + $suffix) }

# Writes the sidecar, gives every file its name, and returns the archive's SHA-256.
function Publish-Output($output) {
    $archive = $output.Drafts[$output.Suffix]
    $archive.Position = 0
    $digest = [BitConverter]::ToString((New-Hasher).ComputeHash($archive)).Replace('-', '').ToLowerInvariant()
    Write-Draft "$($output.Suffix).sha256" "$digest  $($output.Stem)$($output.Suffix)`n"
    foreach ($file in $output.Drafts.Values) {
        $file.Flush($true)  # some file systems admit to being full only now
        $file.Dispose()
    }
    # The archive comes last: once it is there, so is the rest.
    foreach ($suffix in @($script:Records.Values) + "$($output.Suffix).sha256" + $output.Suffix) {
        [IO.File]::Move((Join-Local $output.Staging "draft$suffix.partial"), (Get-FinalPath $output $suffix))
        $output.Unfinished += @(Get-FinalPath $output $suffix)
    }
    $output.Unfinished = @()
    $digest
}

function Publish-Unpacked($output) {
    $final = Get-FinalPath $output ''
    if (-not $output.UnpackError) {
        try { [IO.Directory]::Move((Join-Local $output.Staging 'unpacked'), $final) }
        catch { $output.UnpackError = Get-Reason $_ }
    }
    $shown = ConvertFrom-LongPath $final
    if ($output.UnpackError) {
        Stop-Run "${shown}: $($output.UnpackError); the archive is complete, but -KeepStaging left no copy"
    }
    Format-Line "unpacked: $shown"
}

function Remove-Staging($output) {
    foreach ($file in $output.Drafts.Values) {
        try { $file.Dispose() } catch { continue }  # on a full disk it fails to write what is being thrown away
    }
    try {
        foreach ($local in $output.Unfinished) { [IO.File]::Delete($local) }
        if ([IO.Directory]::Exists($output.Staging)) { [IO.Directory]::Delete($output.Staging, $true) }
    } catch { Write-Stderr "WARNING: $($output.Staging) could not be removed: $(Get-Reason $_)" }
}

#endregion
#region A collection

function Get-Platform {
    if (-not $script:OnUnix) { return 'win32' }
    if ([IO.Directory]::Exists('/System/Library')) { 'darwin' } else { 'linux' }
}

function Get-Description($scope, $output, $totals) {
    $seen, $docker = (New-Set), $scope.Docker
    [ordered]@{
        tool = 'doubleagent'; version = $script:ToolVersion
        hostname = $scope.Host.Name; hostname_source = $scope.Host.Source; mode = $scope.Mode
        root = if ($script:Disk.IsLive) { '/' } else { Get-FullPath $script:Options.Root }
        platform = Get-Platform; started = Format-Time $output.Started; finished = Format-Time ([DateTime]::UtcNow)
        options = [ordered]@{
            full = $script:Options.Full; deep = $false; no_secrets = $script:Options.NoSecrets
            no_projects = $script:Options.NoProjects; no_docker = $script:Options.NoDocker
            max_file_size = $script:MostMiB; max_seconds = $script:Budget.Seconds; keep = $script:Options.KeepStaging
            users = $scope.Users; projects = @($script:Options.Project)
        }
        users = @(foreach ($place in $scope.Homes) { if ($seen.Add($place.User)) { $place.User } })
        homes = @(foreach ($place in $scope.Homes) { $place.Path })
        projects = @(foreach ($place in $scope.Projects) { $place.Path })
        counts = $totals.Counts
        docker = [ordered]@{
            volumes_found = $docker.Volumes.Count; volumes_collected = $docker.Volumes.Where({ $_.Entry }).Count
            unreadable = $docker.Unreadable.Count; docker_desktop = $docker.Desktop.Count -gt 0
        }
        timezone = Get-Zone; guests = $script:Guests; gaps = @($script:Gaps.get_Values())
        notes = $script:Notes; archive = $output.Stem + $output.Suffix
    }
}

function Write-CountLosses($counts) {
    $failed, $late = ($counts['error_read'] + $counts['error_copy']), $counts['skipped_time']
    if ($failed) {
        Write-Loss "$(Format-Count $failed 'path') could not be read; the manifest has each as error_read or error_copy"
    }
    if ($late) {
        Write-Loss ("-MaxSeconds $($script:Budget.Seconds) left out $(Format-Count $late 'path'); " +
            'the manifest has each as skipped_time')
    }
}

function Format-Counts($counts, [string[]] $names) {
    @(foreach ($name in $names) { if ($counts[$name]) { "$name $(Format-Number $counts[$name])" } }) -join ', '
}

# The manifest, the description and the log, as items to archive.
function Get-RecordItem($output) {
    $status = @{ MTime = [long]([DateTime]::UtcNow - $script:Epoch).TotalSeconds }
    foreach ($record in $script:Records.GetEnumerator()) {
        $output.Drafts[$record.Value].Flush($true)
        $content = Open-Evidence (Join-Local $output.Staging "draft$($record.Value).partial")
        @{ ArchivePath = $record.Key; Content = $content; Status = $status }
    }
}

function Write-Collection($scope, $output, $totals) {
    $archive = Open-Archive (New-Draft $output.Suffix) ($output.Suffix -eq '.zip')
    $rows = [IO.StreamWriter]::new((New-Draft $script:Records['manifest.jsonl']), $script:Utf8)
    Get-EveryItem $scope | Select-Once | Select-NotOurs $output | Select-UrgentFirst |
        Set-Verdict | Open-Source | Read-Content | Split-Database |
        Add-Hash $archive | Add-PaxHeader $archive.Tar | Write-TarMember $archive.Tar | Write-ZipMember $archive |
        Write-Row $rows $totals
    $rows.Flush()
    Write-CountLosses $totals.Counts
    Add-MissingGuests
    Write-Gaps 'collection.json'
    Add-LogLine "finished: $(Format-Counts $totals.Counts @($totals.Counts.Keys))"
    $fields = foreach ($field in (Get-Description $scope $output $totals).GetEnumerator()) {
        "  `"$($field.Key)`": $(ConvertTo-JsonText $field.Value)"
    }
    Write-Draft $script:Records['collection.json'] "{`n$($fields -join ",`n")`n}`n"
    Write-Draft $script:Records['collector.log'] $script:LogText.ToString()
    $null = Get-RecordItem $output |
        Add-Hash $archive | Add-PaxHeader $archive.Tar | Write-TarMember $archive.Tar | Write-ZipMember $archive
    Close-Archive $archive
}

# Short, because a console may show only stdout, and only its end.
function Get-Summary($scope, $output, $totals, [string] $digest) {
    $homes, $projects = (Format-Count $scope.Homes.Count 'home'), (Format-Count $scope.Projects.Count 'project')
    $agents = Format-Counts $totals.Agents @($totals.Agents.get_Keys())
    $left = Format-Counts $totals.Counts ($script:Statuses -ne 'collected')
    "examined: $homes, $projects and $(Format-Count $scope.Docker.Volumes.Count 'volume') of $($scope.Host.Name)"
    "collected: $(Format-Count $totals.Counts['collected'] 'file'), $(Format-Size $totals.Counts['collected_bytes'])"
    if ($agents) { "agents: $agents" } else { 'agents: none' }
    if ($left) { "not copied: $left" }
    if ($script:Gaps.Count) {
        "not read: $(Format-Count $script:Gaps.Count 'place'); ``gaps`` in collection.json has each"
    }
    "archive: $(ConvertFrom-LongPath (Get-FinalPath $output $output.Suffix))"
    "sha256: $digest"
}

function Invoke-Collection {
    $words = foreach ($option in $script:Given.GetEnumerator()) { "-$($option.Key) $($option.Value -join ',')" }
    Add-LogLine "doubleagent $script:ToolVersion in PowerShell $($PSVersionTable.PSVersion) $words"
    $scope, $totals = (Get-Scope), (New-Totals)
    $script:Output = $output = @{
        Shown = if ($script:Options.OutputDir) { $script:Options.OutputDir } else { '.' }
        Suffix = if ($script:Options.Zip -or -not (Test-HasTar)) { '.zip' } else { '.tar.gz' }
        Drafts = @{}; Unfinished = @()
    }
    try {
        try {
            Open-Output $output $scope.Host.Name
            Write-Collection $scope $output $totals
            $digest = Publish-Output $output
        } catch [IO.IOException], [UnauthorizedAccessException] {
            $why = Get-Reason $_
            $advice = if ($why -match 'space|too large|quota') { '; give -OutputDir a folder on another disk' }
            Stop-Run "$($output.Shown): $why; no collection was written$advice"
        }
        foreach ($line in Get-Summary $scope $output $totals $digest) { Format-Line $line }
        if ($script:Options.KeepStaging) { Publish-Unpacked $output }
    } finally { Remove-Staging $output }
}

#endregion
#region An inventory

# Adds the piped items of one base to its user's tallies, which are by agent.
function Add-Tally($tallies) {
    process {
        if ($_.Kind -eq 'error_read') {
            Write-Note "not counted: $(Get-ItemPath $_): $($_.Error)"
            Add-UnreadableGap (Get-ItemPath $_) $_.Error
        }
        if ($_.Kind -eq 'skipped_excluded') { Add-ExclusionGap (Get-OuterPath (Get-ItemPath $_)) 0 }
        if ($_.Kind -ne 'file') { return }
        $agent = $_.Entry.Agent
        if (-not $tallies[$agent]) {
            $tallies[$agent] = @{ Files = 0; Bytes = [long]0; First = [long]::MaxValue; Last = [long]::MinValue }
        }
        $tally = $tallies[$agent]
        foreach ($item in @($_) + $_.Sidecars) {
            if (-not $item) { continue }
            $tally.Files++
            $tally.Bytes += $item.Status.Size
            if ($item.Status.MTime -lt $tally.First) { $tally.First = $item.Status.MTime }
            if ($item.Status.MTime -gt $tally.Last) { $tally.Last = $item.Status.MTime }
        }
    }
}

function Measure-Base($accounts, $base, [string] $user) {
    if (-not $accounts.Contains($user)) { $accounts[$user] = @{ Matched = New-List; Tallies = @{} } }
    $account, $section = $accounts[$user], 'home artifacts'
    if ($base.Entry) { $account.Matched.Add($base.Entry); $section = '' }
    if (-not $script:Disk.Outer) { Write-Step "$($base.Kind) of ${user}: $($base.Path)" }
    Get-BaseItem $base $section $account.Matched | Add-Tally $account.Tallies
}

function Add-UnreadableGaps($places) {
    foreach ($place in $places) { Add-UnreadableGap $place.Path $place.Why }
}

# All count for $owner, if there is one.
function Measure-Homes($accounts, $scope, $owner) {
    Add-UnreadableGaps $scope.Unreadable
    foreach ($place in $scope.Homes) {
        if ($place.Error) { Add-UnreadableGap $place.Path $place.Error }
        else { Measure-Base $accounts $place $(if ($null -eq $owner) { $place.User } else { $owner }) }
    }
}

function Measure-Volumes($accounts, $scope) {
    Add-UnreadableGaps $scope.Docker.Unreadable
    foreach ($base in @(Get-VolumeBase $scope)) { Measure-Base $accounts $base $script:VolumeUser }
    foreach ($volume in $scope.Docker.Volumes) {
        if ($volume.IsUnmatched) { Add-Gap 'volume' $volume.Path 0 $script:NoAgentInVolume 'look through it by hand' }
    }
}

# A line names no guest, so a container's agents count as the volumes' do, and WSL's as its owner's.
function Measure-Guest($accounts, $scope, $guest) {
    $owner = if ($guest.Name -clike 'wsl:*') { Get-EnclosingUser $scope $guest.Local } else { $script:VolumeUser }
    Use-Guest $guest {
        $inside = @{ Users = @() }
        Add-Homes $inside
        Measure-Homes $accounts $inside $owner
    }
}

# For each user, the catalog entries that Matched and the Tallies.
function Measure-Users($scope) {
    $accounts = New-Map
    Measure-Homes $accounts $scope
    Measure-Volumes $accounts $scope
    foreach ($guest in @(Find-Guests $scope)) { Measure-Guest $accounts $scope $guest }
    Add-DiskGaps $scope
    Find-Workspaces $scope
    Add-MissingGuests
    $accounts
}

function Get-AgentLine($scope, [string] $user, $account) {
    $ordered = [Collections.Generic.SortedDictionary[string, object]]::new([StringComparer]::Ordinal)
    foreach ($entry in $account.Matched) {
        $ordered["$(($entry.Order + 1).ToString('D6'))$($entry.Glob)`0$($entry.Agent)"] = $entry
    }
    $evidence = New-Map
    foreach ($entry in $ordered.get_Values()) { $evidence[$entry.Agent] += @($entry.Glob) }
    $projects = $scope.Projects.Where({ $user.Equals($_.User) }).Count
    foreach ($agent in $evidence.get_Keys()) {
        $tally = $account.Tallies[$agent]
        if (-not $tally -or $agent -in $script:NotAgents) { continue }
        ConvertTo-JsonText ([ordered]@{
                type = 'agent'; host = $scope.Host.Name; user = $user; agent = $agent
                files = $tally.Files; bytes = $tally.Bytes
                first = Format-Time $script:Epoch.AddSeconds($tally.First)
                last = Format-Time $script:Epoch.AddSeconds($tally.Last)
                projects = $projects; evidence = $evidence[$agent] -join ','
            })
    }
}

function Invoke-Inventory {
    $started = [DateTime]::UtcNow
    if ($script:Given.ContainsKey('OutputDir')) {
        Write-Note "-Inventory writes nothing; -OutputDir $($script:Options.OutputDir) ignored"
    }
    if ($script:Budget.Seconds) { Write-Note '-Inventory always covers the same places; -MaxSeconds ignored' }
    $script:Budget = New-Budget 0
    $scope = Get-Scope
    $accounts = Measure-Users $scope
    if (-not $script:Options.NoProjects) { $scope.Projects = @(Find-Projects $scope $false) }
    Write-Gaps "a collection's collection.json"
    $line = [ordered]@{
        type = 'host'; host = $scope.Host.Name; collector = $script:ToolVersion; mode = $scope.Mode
        at = Format-Time $started; users_scanned = $scope.Homes.Count
        users_unreadable = $scope.Homes.Where({ $_.Error }).Count; docker_volumes = $scope.Docker.Volumes.Count
    }
    if ($script:Gaps.Count) { $line.gaps = $script:Gaps.Count }
    ConvertTo-JsonText $line
    foreach ($pair in $accounts.GetEnumerator()) { Get-AgentLine $scope $pair.Key $pair.Value }
}

#endregion
#region The command line

function ConvertTo-WholeNumber([string] $option, [string] $text) {
    if ($text -cnotmatch '\A[0-9]{1,12}\z') { Stop-Run "${option}: '$text' is not a whole number of 0 or more" }
    [long]$text
}

function Invoke-Request {
    foreach ($word in $script:Options.Unknown) { Stop-Run "${word}: not an option; Get-Help on this script lists them" }
    $script:MostMiB = ConvertTo-WholeNumber '-MaxFileSizeMB' $script:Options.MaxFileSizeMB
    $script:Budget = New-Budget (ConvertTo-WholeNumber '-MaxSeconds' $script:Options.MaxSeconds)
    if ($script:Options.Version) { return $script:ToolVersion }
    if ($script:Options.List) { return $script:CatalogText.Replace("`r", '') }
    Initialize-System
    Initialize-Catalog
    if ($script:Options.Inventory) { Invoke-Inventory } else { Invoke-Collection }
}

# Results go to PowerShell's output stream, which is all that some EDR consoles show.
function Invoke-Main($given) {
    $script:Given, $script:ExitCode = $given, 130
    try {
        Invoke-Request
        $script:ExitCode = 0
    } catch {
        $script:ExitCode = 2
        $isForeseen = $_.Exception -is [ApplicationException]
        $place = if (-not $isForeseen) { " (line $($_.InvocationInfo.ScriptLineNumber)); the run did not finish" }
        Write-Stderr "error: $(Get-Reason $_)$place"
    } finally { if ($script:ExitCode -eq 130) { Exit-Interrupted } }
}

# After Ctrl-C, PowerShell ignores "exit" and reports success. A session that merely called the script must live on.
function Exit-Interrupted {
    $name, $words = [IO.Path]::GetFileName("$PSCommandPath"), [Environment]::GetCommandLineArgs()
    if (-not $name -or $Host.Name -ne 'ConsoleHost' -or $words -match '\A-noe') { return }
    foreach ($word in $words) { if ($word.EndsWith($name, $script:AnyCase)) { [Environment]::Exit(130) } }
}

#endregion

# BEGIN generated by collectors/refresh.py
$script:ToolVersion = '2.1.0'
$script:CatalogText = @'
## Every path that doubleagent knows. docs/catalog.md describes the format.
## A line that starts with one hash and a space opens a section; two hashes start a comment.
## Patterns take * ? [...] and [!...], and a wildcard matches a leading dot too.
## In exclusions and credentials, * also crosses /. Elsewhere it stays within one name.
## The deepest entry on a path owns it. Of two entries for one path, list the more specific first.

# home artifacts (agent|glob)
agent-zero|agent-zero
agent-zero|Desktop/agent-zero
agent-zero|.agent-zero
agent-zero|.config/Agent Zero Launcher
agent-zero|.config/a0-launcher
agent-zero|Library/Application Support/Agent Zero Launcher
agent-zero|Library/Application Support/a0-launcher
agent-zero|AppData/Roaming/Agent Zero Launcher
agent-zero|AppData/Roaming/a0-launcher
agent-zero|.local/share/a0
agent-zero|Library/Application Support/A0
agent-zero|AppData/Local/A0
agent-zero|AppData/Local/Temp/_a0_connector
aider|.aider*
amazon-quick|.quickwork
amp|.amp
amp|.config/amp
amp|.local/share/amp
amp|.cache/amp
amp|AppData/Local/amp
amp|AppData/Roaming/amp
antigravity|.gemini/antigravity*
antigravity|.gemini/config
antigravity|.config/Antigravity
antigravity|Library/Application Support/Antigravity
antigravity|AppData/Roaming/Antigravity
antigravity|.config/antigravity/plugin-secrets.json
antigravity|Library/Application Support/antigravity/plugin-secrets.json
antigravity|AppData/Roaming/antigravity/plugin-secrets.json
antigravity|.config/Antigravity IDE/User
antigravity|.config/Antigravity IDE/logs
antigravity|Library/Application Support/Antigravity IDE/User
antigravity|Library/Application Support/Antigravity IDE/logs
antigravity|AppData/Roaming/Antigravity IDE/User
antigravity|AppData/Roaming/Antigravity IDE/logs
antigravity|Library/Logs/Antigravity
antigravity|.cache/antigravity
antigravity|AppData/Local/antigravity
antigravity|.antigravity
antigravity|.antigravity-server/data/User
antigravity|.antigravity-server/data/Machine
antigravity|.antigravity-server/data/logs
atlarix|.config/Atlarix
atlarix|Library/Application Support/Atlarix
atlarix|AppData/Roaming/Atlarix
augment|.augment
augment|.config/*/User/globalStorage/[Aa]ugment.vscode-augment
augment|.config/*/User/workspaceStorage/*/[Aa]ugment.vscode-augment
augment|Library/Application Support/*/User/globalStorage/[Aa]ugment.vscode-augment
augment|Library/Application Support/*/User/workspaceStorage/*/[Aa]ugment.vscode-augment
augment|AppData/Roaming/*/User/globalStorage/[Aa]ugment.vscode-augment
augment|AppData/Roaming/*/User/workspaceStorage/*/[Aa]ugment.vscode-augment
augment|.*-server*/data/User/globalStorage/[Aa]ugment.vscode-augment
augment|.*-server*/data/User/workspaceStorage/*/[Aa]ugment.vscode-augment
augment|.local/share/code-server/User/globalStorage/[Aa]ugment.vscode-augment
augment|.local/share/code-server/User/workspaceStorage/*/[Aa]ugment.vscode-augment
augment|.var/app/*/config/*/User/globalStorage/[Aa]ugment.vscode-augment
augment|.var/app/*/config/*/User/workspaceStorage/*/[Aa]ugment.vscode-augment
autogen-studio|.autogenstudio
camel-ai|.camel/gmail_token.json
camel-ai|.camel/skills
camel-ai|.config/camel
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/Default
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/Local State
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/Last Version
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/statsig-state.json
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/.codex-tpp-local-executor-installation-id
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Roaming/Codex/web/Codex/browser-sidebar-page-states.json
chatgpt-desktop|Library/Application Support/Codex/Default
chatgpt-desktop|Library/Application Support/Codex/Local State
chatgpt-desktop|Library/Application Support/Codex/Last Version
chatgpt-desktop|Library/Application Support/Codex/statsig-state.json
chatgpt-desktop|Library/Application Support/Codex/.codex-tpp-local-executor-installation-id
chatgpt-desktop|Library/Application Support/Codex/browser-sidebar-page-states.json
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/LocalCache/Local/Codex
chatgpt-desktop|AppData/Local/Packages/OpenAI.Codex_*/Settings
chatgpt-desktop|AppData/Local/Packages/OpenAI.ChatGPT-Desktop_*
chatgpt-desktop|Library/Application Support/Codex/executor-plugins
chatgpt-desktop|Library/Application Support/Codex/artifact-sessions
chatgpt-desktop|Library/Application Support/com.openai.codex
chatgpt-desktop|Library/Application Support/com.openai.codex.installer
chatgpt-desktop|Library/Application Support/com.openai.chat
chatgpt-desktop|Library/Logs/com.openai.codex
chatgpt-desktop|Library/Logs/com.openai.chat
chatgpt-desktop|Library/Preferences/com.openai.codex.plist
chatgpt-desktop|Library/Preferences/com.openai.codex.installer.plist
chatgpt-desktop|Library/Preferences/com.openai.sky.CUAService.plist
chatgpt-desktop|Library/Preferences/com.openai.chat.plist
chatgpt-desktop|Library/HTTPStorages/com.openai.codex
chatgpt-desktop|Library/HTTPStorages/com.openai.codex.binarycookies
chatgpt-desktop|Library/HTTPStorages/com.openai.sky.CUAService
chatgpt-desktop|Library/HTTPStorages/com.openai.sky.CUAService.binarycookies
chatgpt-desktop|Library/HTTPStorages/com.openai.chat
chatgpt-desktop|Library/HTTPStorages/com.openai.chat.binarycookies
chatgpt-desktop|Library/Group Containers/2DC432GLL2.com.openai.sky.CUAService
chatgpt-desktop|Library/Group Containers/group.com.openai.chat
cherry-studio|.config/CherryStudio/Data/Agents/.claude
cherry-studio|Library/Application Support/CherryStudio/Data/Agents/.claude
cherry-studio|AppData/Roaming/CherryStudio/Data/Agents/.claude
cherry-studio|.config/CherryStudio/.claude
cherry-studio|Library/Application Support/CherryStudio/.claude
cherry-studio|AppData/Roaming/CherryStudio/.claude
cherry-studio|.config/CherryStudio/Data/agents.db*
cherry-studio|Library/Application Support/CherryStudio/Data/agents.db*
cherry-studio|AppData/Roaming/CherryStudio/Data/agents.db*
cherry-studio|.config/CherryStudio/cherrystudio.sqlite*
cherry-studio|Library/Application Support/CherryStudio/cherrystudio.sqlite*
cherry-studio|AppData/Roaming/CherryStudio/cherrystudio.sqlite*
claude-code|.claude
claude-code|.claude.json*
claude-code|Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig
claude-code|.claude-*/projects
claude-code|.claude-*/file-history
claude-code|.claude-*/history.jsonl
claude-code|.claude-*/.claude.json*
claude-code|.claude-*/.credentials.json
claude-code|.claude-*/hfi-auth.json
claude-code|.claude-*/.session_ingress_token
claude-code|.claude-*/remote/.oauth_token
claude-code|.claude-*/remote/.api_key
claude-code|.claude-*/sessions/*.*.key
claude-code|.claude-*/daemon/control.key
claude-code|.claude-*/daemon/pipe.key
claude-code|.claude-*/daemon/roster.json
claude-code|.claude-*/backups/.claude.json.*
claude-code|.claude-*/ide/*.lock
claude-code|.claude-*/bridge-spawn/*/mcp.json
claude-code|Library/Caches/claude-cli-nodejs
claude-code|.cache/claude-cli-nodejs
claude-code|AppData/Local/claude-cli-nodejs/Cache/*
claude-code|.local/state/claude
claude-code|.cache/claude
claude-code|AppData/Local/Temp/claude
claude-code|Applications/Claude Code URL Handler.app
claude-code|.local/share/applications/claude-code-url-handler.desktop
claude-code|.local/share/claude
claude-desktop|.config/Claude
claude-desktop|.config/Claude-3p
claude-desktop|Library/Application Support/Claude
claude-desktop|Library/Application Support/Claude-3p
claude-desktop|AppData/Roaming/Claude
claude-desktop|AppData/Roaming/Claude-3p
claude-desktop|AppData/Local/Claude
claude-desktop|AppData/Local/Claude-3p
claude-desktop|Library/Logs/Claude
claude-desktop|Library/Logs/Claude-3p
claude-desktop|AppData/Local/Claude-Data
claude-desktop|AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude
claude-desktop|AppData/Local/Packages/Claude_*/LocalCache/Roaming/Claude-3p
claude-desktop|AppData/Local/Packages/AnthropicPBC.Claude_*/LocalCache/Roaming/Claude
claude-desktop|AppData/Local/Packages/AnthropicPBC.Claude_*/LocalCache/Roaming/Claude-3p
claude-desktop|Claude
claude-desktop|Documents/Claude
claw-code|.claw
cline|.cline
cline|Documents/Cline
cline|.config/*/User/globalStorage/saoudrizwan.claude-dev
cline|Library/Application Support/*/User/globalStorage/saoudrizwan.claude-dev
cline|AppData/Roaming/*/User/globalStorage/saoudrizwan.claude-dev
cline|.*-server*/data/User/globalStorage/saoudrizwan.claude-dev
cline|.local/share/code-server/User/globalStorage/saoudrizwan.claude-dev
cline|.var/app/*/config/*/User/globalStorage/saoudrizwan.claude-dev
cline|.config/*/User/profiles/*/globalStorage/saoudrizwan.claude-dev
cline|Library/Application Support/*/User/profiles/*/globalStorage/saoudrizwan.claude-dev
cline|AppData/Roaming/*/User/profiles/*/globalStorage/saoudrizwan.claude-dev
codebuddy|.codebuddy
codebuff|.config/manicode
codewhale|.codewhale
codewhale|.deepseek
codex-cli|.codex
codex-cli|Documents/Codex
codex-cli|Library/Developer/Xcode/CodingAssistant/codex
cody|.config/*/User/globalStorage/sourcegraph.cody-ai
cody|Library/Application Support/*/User/globalStorage/sourcegraph.cody-ai
cody|AppData/Roaming/*/User/globalStorage/sourcegraph.cody-ai
cody|.*-server*/data/User/globalStorage/sourcegraph.cody-ai
cody|.local/share/code-server/User/globalStorage/sourcegraph.cody-ai
cody|.var/app/*/config/*/User/globalStorage/sourcegraph.cody-ai
cody|.local/share/Cody-nodejs
cody|.config/Cody-nodejs
cody|Library/Application Support/Cody-nodejs
cody|Library/Preferences/Cody-nodejs
cody|AppData/Local/Cody-nodejs
cody|AppData/Roaming/Cody-nodejs
cody|.config/JetBrains/*/options/cody.xml
cody|.config/JetBrains/*/options/cody_a*.xml
cody|.config/JetBrains/*/options/sourcegraph.xml
cody|.config/Google/AndroidStudio*/options/cody.xml
cody|.config/Google/AndroidStudio*/options/cody_a*.xml
cody|.config/Google/AndroidStudio*/options/sourcegraph.xml
cody|Library/Application Support/JetBrains/*/options/cody.xml
cody|Library/Application Support/JetBrains/*/options/cody_a*.xml
cody|Library/Application Support/JetBrains/*/options/sourcegraph.xml
cody|Library/Application Support/Google/AndroidStudio*/options/cody.xml
cody|Library/Application Support/Google/AndroidStudio*/options/cody_a*.xml
cody|Library/Application Support/Google/AndroidStudio*/options/sourcegraph.xml
cody|AppData/Roaming/JetBrains/*/options/cody.xml
cody|AppData/Roaming/JetBrains/*/options/cody_a*.xml
cody|AppData/Roaming/JetBrains/*/options/sourcegraph.xml
cody|AppData/Roaming/Google/AndroidStudio*/options/cody.xml
cody|AppData/Roaming/Google/AndroidStudio*/options/cody_a*.xml
cody|AppData/Roaming/Google/AndroidStudio*/options/sourcegraph.xml
cody|.sourcegraph/cody_settings.json
cody|.vscode/cody.json
cody|.cody
command-code|.commandcode
continue|.continue
continue|.config/*/User/globalStorage/continue.continue
continue|Library/Application Support/*/User/globalStorage/continue.continue
continue|AppData/Roaming/*/User/globalStorage/continue.continue
continue|.*-server*/data/User/globalStorage/continue.continue
continue|.local/share/code-server/User/globalStorage/continue.continue
continue|.var/app/*/config/*/User/globalStorage/continue.continue
copilot|.config/github-copilot
copilot|AppData/Local/github-copilot
copilot-cli|.copilot
copilot-cli|.config/.copilot
copilot-cli|.local/state/.copilot
copilot-cli|.cache/copilot
copilot-cli|Library/Caches/copilot
copilot-cli|AppData/Local/copilot
copilot-desktop|.copilot/data.db*
copilot-desktop|.copilot/repo-metadata-cache.db*
copilot-desktop|.copilot/chats
copilot-desktop|.copilot/repos
copilot-desktop|.copilot/run
copilot-desktop|.copilot/media-cache
copilot-desktop|.copilot/canvas-catalog-probe
copilot-desktop|.copilot/logs/github-app.*
copilot-desktop|.local/share/com.github.githubapp
copilot-desktop|Library/Application Support/com.github.githubapp
copilot-desktop|AppData/Roaming/com.github.githubapp
copilot-desktop|AppData/Local/com.github.githubapp
copilot-desktop|.github-copilot-cli
copilot-visual-studio|AppData/Local/Temp/VSGitHubCopilotLogs
cortex-code|.snowflake/cortex
crewai|.local/share/*/latest_kickoff_task_outputs.db*
crewai|.local/share/*/flow_states.db*
crewai|Library/Application Support/*/latest_kickoff_task_outputs.db*
crewai|Library/Application Support/*/flow_states.db*
crewai|.local/share/crewai
crewai|Library/Application Support/crewai
crewai|AppData/Local/[Cc]rew[Aa][Ii]
crewai|.config/crewai
crewai|.crewai
crush|.config/crush
crush|.local/share/crush
crush|.cache/crush
crush|AppData/Local/crush
crush|.crush
cursor|.cursor
cursor|.config/cursor
cursor|.config/Cursor/User
cursor|.config/Cursor/logs
cursor|.config/Cursor/update-supervisor
cursor|Library/Application Support/Cursor/User
cursor|Library/Application Support/Cursor/logs
cursor|Library/Application Support/Cursor/update-supervisor
cursor|AppData/Roaming/Cursor/User
cursor|AppData/Roaming/Cursor/logs
cursor|AppData/Roaming/Cursor/update-supervisor
cursor|Library/Application Support/Cursor/AgentStores
cursor|.local/state/cursor/agent-stores
cursor|AppData/Local/Cursor/AgentStores
cursor|AppData/Roaming/Cursor/auth.json
cursor|.cursor-server/data/User
cursor|.cursor-server/data/Machine
cursor|.cursor-server/data/logs
deepagents-code|.deepagents
deepseek-harness|.dsh
dify|.config/difyctl
dify|AppData/Roaming/difyctl
factory-droid|.factory
factory-droid|.factory-dev
flowise|.flowise
forge|.forge/.forge.db*
forge|.forge/.credentials.json
forge|.forge/.mcp.json
forge|.forge/.forge.toml
gemini-cli|.gemini
gemini-cli|.cache/.gemini
goose|.config/goose
goose|.local/share/goose
goose|.local/state/goose
goose|.cache/goose
goose|Library/Application Support/Block/goose
goose|AppData/Roaming/Block/goose
goose|AppData/Local/Block/goose
goose|.config/Goose
goose|Library/Application Support/Goose
goose|AppData/Roaming/Goose
gptme|.config/gptme
gptme|.local/share/gptme
gptme|.local/state/gptme
gptme|Library/Application Support/gptme
gptme|AppData/Local/gptme
grok-build|.grok
hermes|.hermes
hermes|AppData/Local/hermes
hermes|.config/Hermes
hermes|Library/Application Support/Hermes
hermes|AppData/Roaming/Hermes
hermes|.config/systemd/user/hermes-gateway*.service
hermes|Library/LaunchAgents/ai.hermes.gateway*.plist
iflow|.iflow
jetbrains-ai|.ai/mcp
jetbrains-ai|.config/JetBrains/*/aia-task-history
jetbrains-ai|Library/Application Support/JetBrains/*/aia-task-history
jetbrains-ai|AppData/Roaming/JetBrains/*/aia-task-history
junie|.junie
junie|.cache/JetBrains/*/projects/*/matterhorn/.matterhorn
junie|Library/Caches/JetBrains/*/projects/*/matterhorn/.matterhorn
junie|AppData/Local/JetBrains/*/projects/*/matterhorn/.matterhorn
kilo-code|.kilo
kilo-code|.kilocode
kilo-code|.config/kilo
kilo-code|.local/share/kilo
kilo-code|.local/state/kilo
kilo-code|.cache/kilo
kilo-code|.local/state/kilo-sandbox-policy
kilo-code|.config/*/User/globalStorage/kilocode.kilo-code
kilo-code|Library/Application Support/*/User/globalStorage/kilocode.kilo-code
kilo-code|AppData/Roaming/*/User/globalStorage/kilocode.kilo-code
kilo-code|.*-server*/data/User/globalStorage/kilocode.kilo-code
kilo-code|.local/share/code-server/User/globalStorage/kilocode.kilo-code
kilo-code|.var/app/*/config/*/User/globalStorage/kilocode.kilo-code
kilo-code|.config/*/User/profiles/*/globalStorage/kilocode.kilo-code
kilo-code|Library/Application Support/*/User/profiles/*/globalStorage/kilocode.kilo-code
kilo-code|AppData/Roaming/*/User/profiles/*/globalStorage/kilocode.kilo-code
kimi-cli|.kimi
kimi-code|.kimi-code
kiro|.kiro
kiro|.aws/amazonq
kiro|.aws/sso/cache/kiro-auth-token*.json
kiro|.local/share/kiro-cli
kiro|.local/share/amazon-q
kiro|Library/Application Support/kiro-cli
kiro|Library/Application Support/amazon-q
kiro|AppData/Local/kiro-cli
kiro|AppData/Local/amazon-q
kiro|.config/Kiro/User
kiro|.config/Kiro/logs
kiro|Library/Application Support/Kiro/User
kiro|Library/Application Support/Kiro/logs
kiro|AppData/Roaming/Kiro/User
kiro|AppData/Roaming/Kiro/logs
kiro|.kiro-server/data/User
kiro|.kiro-server/data/Machine
kiro|.kiro-server/data/logs
langflow|.langflow
langflow|.cache/langflow
langflow|Library/Caches/langflow
langflow|AppData/Local/langflow
langflow|AppData/Roaming/com.LangflowDesktop
letta|.letta
little-coder|.little-coder
little-coder|.config/little-coder
little-coder|.cache/little-coder
little-coder|.pi/agent/little-coder*
llm|.config/io.datasette.llm
llm|Library/Application Support/io.datasette.llm
llm|AppData/Roaming/io.datasette.llm
local-deep-research|.local/share/local-deep-research
local-deep-research|Library/Application Support/local-deep-research
local-deep-research|AppData/Local/local-deep-research
local-deep-research|Documents/LocalDeepResearch
metagpt|.metagpt
mimo-code|.config/mimocode
mimo-code|.local/share/mimocode
mimo-code|.local/state/mimocode
mini-swe-agent|.config/mini-swe-agent
mini-swe-agent|Library/Application Support/mini-swe-agent
mini-swe-agent|AppData/Local/mini-swe-agent
mistral-vibe|.vibe
muse-code|.muse
muse-code|.config/muse
muse-code|.local/share/muse
muse-code|.local/bin/.muse-*
muse-code|AppData/Local/Programs/muse
muse-code|AppData/LocalLow/muse-shell-sandbox-*
mux|.mux
n8n|.n8n
n8n|.n8n-gateway
n8n|.n8n-local-gateway
nanobot|.nanobot*
nanobot|.local/share/oauth-cli-kit
nanobot|Library/Application Support/oauth-cli-kit
nanobot|AppData/Local/oauth-cli-kit
oh-my-pi|.omp
oh-my-pi|.local/share/omp
oh-my-pi|.local/state/omp
ollama|.ollama
ollama|Library/Application Support/Ollama
ollama|AppData/Local/Ollama
ollama|Library/LaunchAgents/com.ollama.ollama.plist
ollama|AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/Ollama.lnk
omnigent|.omnigent
open-interpreter|.openinterpreter
open-interpreter|.config/open-interpreter
open-interpreter|.cache/open-interpreter
open-interpreter|Library/Application Support/open-interpreter
open-interpreter|AppData/Local/open-interpreter
openclaude|.openclaude
openclaude|.openclaude.json*
openclaude|.openclaude-profile.json
openclaw|.openclaw
openclaw|.openclaw-*
openclaw|.clawdbot
openclaw|.clawdbot-*
openclaw|.moltbot
openclaw|.config/systemd/user/openclaw*
openclaw|Library/LaunchAgents/ai.openclaw.*
openclaw|AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/OpenClaw*
opencode|.opencode
opencode|.config/opencode
opencode|.local/share/opencode
opencode|.local/state/opencode
opencode|.cache/opencode
opencode|AppData/Local/Temp/opencode
opencode|.config/ai.opencode.desktop
opencode|.config/ai.opencode.desktop.beta
opencode|.config/ai.opencode.desktop.dev
opencode|Library/Application Support/ai.opencode.desktop
opencode|Library/Application Support/ai.opencode.desktop.beta
opencode|Library/Application Support/ai.opencode.desktop.dev
opencode|AppData/Roaming/ai.opencode.desktop
opencode|AppData/Roaming/ai.opencode.desktop.beta
opencode|AppData/Roaming/ai.opencode.desktop.dev
openhands|.openhands
openhands|.openhands-state
orca|.config/orca/agent-session-journal.db*
orca|Library/Application Support/orca/agent-session-journal.db*
orca|AppData/Roaming/orca/agent-session-journal.db*
orca|.config/orca/codex-runtime-home
orca|Library/Application Support/orca/codex-runtime-home
orca|AppData/Roaming/orca/codex-runtime-home
pearai|.pearai
pearai|.config/PearAI/User
pearai|.config/PearAI/logs
pearai|.config/pearai/User
pearai|.config/pearai/logs
pearai|Library/Application Support/PearAI/User
pearai|Library/Application Support/PearAI/logs
pearai|AppData/Roaming/PearAI/User
pearai|AppData/Roaming/PearAI/logs
pearai|.pearai-server/data/User
pearai|.pearai-server/data/Machine
pearai|.pearai-server/data/logs
pearai|.config/*/User/globalStorage/pearai.pearai-roo-cline
pearai|Library/Application Support/*/User/globalStorage/pearai.pearai-roo-cline
pearai|AppData/Roaming/*/User/globalStorage/pearai.pearai-roo-cline
pearai|.*-server*/data/User/globalStorage/pearai.pearai-roo-cline
pearai|.local/share/code-server/User/globalStorage/pearai.pearai-roo-cline
pearai|.var/app/*/config/*/User/globalStorage/pearai.pearai-roo-cline
pearai|.config/*/User/profiles/*/globalStorage/pearai.pearai-roo-cline
pearai|Library/Application Support/*/User/profiles/*/globalStorage/pearai.pearai-roo-cline
pearai|AppData/Roaming/*/User/profiles/*/globalStorage/pearai.pearai-roo-cline
pi|.pi
piebald|.local/share/piebald
piebald|Library/Application Support/piebald
piebald|AppData/Roaming/piebald
poolside|.local/state/poolside
poolside|.config/poolside
poolside|Library/Application Support/poolside
poolside|AppData/Roaming/poolside
poolside|AppData/Local/poolside
posit-assistant|.posit/assistant
prime-agent|.prime/agent
pydantic-clai|.config/pydantic-clai2
pydantic-clai|.pydantic-ai
pydantic-clai|.pydantic-ai-harness
qclaw|.qclaw
qoder|.qoder
qoder|.qoder-cn
qoder|.qoder.json*
qoder|.qoder-cn.json*
qoder|.qoderwork
qoder|.config/Qoder/SharedClientCache/cli
qoder|Library/Application Support/Qoder/SharedClientCache/cli
qoder|AppData/Roaming/Qoder/SharedClientCache/cli
qoder|.config/Qoder/User
qoder|Library/Application Support/Qoder/User
qoder|AppData/Roaming/Qoder/User
qwen-code|.qwen
qwenpaw|.qwenpaw
qwenpaw|.qwenpaw.secret
qwenpaw|.copaw
qwenpaw|.copaw.secret
reasonix|.reasonix
reasonix|AppData/Roaming/reasonix
roo-code|.roo
roo-code|.vscode-mock
roo-code|.config/*/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|Library/Application Support/*/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|AppData/Roaming/*/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|.*-server*/data/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|.local/share/code-server/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|.var/app/*/config/*/User/globalStorage/rooveterinaryinc.roo-c*
roo-code|.config/*/User/profiles/*/globalStorage/rooveterinaryinc.roo-c*
roo-code|Library/Application Support/*/User/profiles/*/globalStorage/rooveterinaryinc.roo-c*
roo-code|AppData/Roaming/*/User/profiles/*/globalStorage/rooveterinaryinc.roo-c*
shelley|.config/shelley
shellgpt|.config/shell_gpt
shellgpt|AppData/Local/Temp/chat_cache
shellgpt|AppData/Local/Temp/shell_gpt
tabby|.tabby
tabby|.tabby-client
trae|.trae/cli
trae|.trae/traecli.toml
trae|.cache/coco/sessions
trae|Library/Caches/coco/sessions
trae|.config/Trae*/ModularData/ai-agent
trae|Library/Application Support/Trae*/ModularData/ai-agent
trae|AppData/Roaming/Trae*/ModularData/ai-agent
twinny|.twinny
twinny|.config/symmetry/provider.yaml
twinny|.config/*/User/globalStorage/rjmacarthy.twinny
twinny|.config/*/User/workspaceStorage/*/rjmacarthy.twinny
twinny|Library/Application Support/*/User/globalStorage/rjmacarthy.twinny
twinny|Library/Application Support/*/User/workspaceStorage/*/rjmacarthy.twinny
twinny|AppData/Roaming/*/User/globalStorage/rjmacarthy.twinny
twinny|AppData/Roaming/*/User/workspaceStorage/*/rjmacarthy.twinny
twinny|.*-server*/data/User/globalStorage/rjmacarthy.twinny
twinny|.*-server*/data/User/workspaceStorage/*/rjmacarthy.twinny
twinny|.local/share/code-server/User/globalStorage/rjmacarthy.twinny
twinny|.local/share/code-server/User/workspaceStorage/*/rjmacarthy.twinny
twinny|.var/app/*/config/*/User/globalStorage/rjmacarthy.twinny
twinny|.var/app/*/config/*/User/workspaceStorage/*/rjmacarthy.twinny
vscode|.config/Code/User
vscode|.config/Code/logs
vscode|.config/Code/Backups
vscode|.config/Code - */User
vscode|.config/Code - */logs
vscode|.config/Code - */Backups
vscode|.config/VSCodium*/User
vscode|.config/VSCodium*/logs
vscode|.config/VSCodium*/Backups
vscode|.config/Positron/User
vscode|.config/Positron/logs
vscode|.config/Positron/Backups
vscode|.config/Trae/User
vscode|.config/Trae/logs
vscode|.config/Trae/Backups
vscode|Library/Application Support/Code/User
vscode|Library/Application Support/Code/logs
vscode|Library/Application Support/Code/Backups
vscode|Library/Application Support/Code - */User
vscode|Library/Application Support/Code - */logs
vscode|Library/Application Support/Code - */Backups
vscode|Library/Application Support/VSCodium*/User
vscode|Library/Application Support/VSCodium*/logs
vscode|Library/Application Support/VSCodium*/Backups
vscode|Library/Application Support/Positron/User
vscode|Library/Application Support/Positron/logs
vscode|Library/Application Support/Positron/Backups
vscode|Library/Application Support/Trae/User
vscode|Library/Application Support/Trae/logs
vscode|Library/Application Support/Trae/Backups
vscode|AppData/Roaming/Code/User
vscode|AppData/Roaming/Code/logs
vscode|AppData/Roaming/Code/Backups
vscode|AppData/Roaming/Code - */User
vscode|AppData/Roaming/Code - */logs
vscode|AppData/Roaming/Code - */Backups
vscode|AppData/Roaming/VSCodium*/User
vscode|AppData/Roaming/VSCodium*/logs
vscode|AppData/Roaming/VSCodium*/Backups
vscode|AppData/Roaming/Positron/User
vscode|AppData/Roaming/Positron/logs
vscode|AppData/Roaming/Positron/Backups
vscode|AppData/Roaming/Trae/User
vscode|AppData/Roaming/Trae/logs
vscode|AppData/Roaming/Trae/Backups
vscode|.local/share/code-server/User
vscode|.local/share/code-server/logs
vscode|.var/app/com.visualstudio.code*/config/Code*/User
vscode|.var/app/com.visualstudio.code*/config/Code*/logs
vscode|.var/app/com.vscodium.codium*/config/VSCodium*/User
vscode|.var/app/com.vscodium.codium*/config/VSCodium*/logs
vscode|.copilot/ide
vscode|.vscode/argv.json
vscode|.vscode/extensions/extensions.json
vscode|.vscode/cli/token*.json
vscode|.vscode-insiders/argv.json
vscode|.vscode-insiders/extensions/extensions.json
vscode|.vscode-insiders/cli/token*.json
vscode|.vscode-oss/argv.json
vscode|.vscode-oss/extensions/extensions.json
vscode|.vscode-oss/cli/token*.json
vscode|.vscodium-insiders/argv.json
vscode|.vscodium-insiders/extensions/extensions.json
vscode|.vscodium-insiders/cli/token*.json
vscode|.positron/argv.json
vscode|.positron/extensions/extensions.json
vscode|.positron/cli/token*.json
vscode|.vscode-server*/data/User
vscode|.vscode-server*/data/Machine
vscode|.vscode-server*/data/logs
vscode|.vscode-server*/extensions/extensions.json
vscode|.vscode-server*/cli/token*.json
vscode|.vscodium-server*/data/User
vscode|.vscodium-server*/data/Machine
vscode|.vscodium-server*/data/logs
vscode|.vscodium-server*/extensions/extensions.json
vscode|.vscodium-server*/cli/token*.json
vscode|.positron-server/data/User
vscode|.positron-server/data/Machine
vscode|.positron-server/data/logs
vscode|.positron-server/extensions/extensions.json
vscode|.positron-server/cli/token*.json
vscode|.trae-server/data/User
vscode|.trae-server/data/Machine
vscode|.trae-server/data/logs
vscode|.trae-server/extensions/extensions.json
vscode|.trae-server/cli/token*.json
vscode|.config/Trae CN/User
vscode|Library/Application Support/Trae CN/User
vscode|AppData/Roaming/Trae CN/User
warp|.warp
warp|.config/warp-terminal*
warp|.local/state/warp-terminal*
warp|Library/Group Containers/2BBY89MBSN.dev.warp/Library/Application Support/dev.warp.Warp*
warp|Library/Application Support/dev.warp.Warp*
warp|AppData/Local/warp/Warp*/data
warp|AppData/Local/warp/Warp*/config
windsurf|.codeium
windsurf|.windsurf
windsurf|.devin
windsurf|.config/Windsurf/User
windsurf|.config/Windsurf/logs
windsurf|.config/Windsurf - Next/User
windsurf|.config/Windsurf - Next/logs
windsurf|.config/Devin/User
windsurf|.config/Devin/logs
windsurf|Library/Application Support/Windsurf/User
windsurf|Library/Application Support/Windsurf/logs
windsurf|Library/Application Support/Windsurf - Next/User
windsurf|Library/Application Support/Windsurf - Next/logs
windsurf|Library/Application Support/Devin/User
windsurf|Library/Application Support/Devin/logs
windsurf|AppData/Roaming/Windsurf/User
windsurf|AppData/Roaming/Windsurf/logs
windsurf|AppData/Roaming/Windsurf - Next/User
windsurf|AppData/Roaming/Windsurf - Next/logs
windsurf|AppData/Roaming/Devin/User
windsurf|AppData/Roaming/Devin/logs
windsurf|.config/devin
windsurf|.local/share/devin
windsurf|Library/Application Support/devin
windsurf|AppData/Roaming/devin
windsurf|.windsurf-server/data/User
windsurf|.windsurf-server/data/Machine
windsurf|.windsurf-server/data/logs
windsurf|.devin-server/data/User
windsurf|.devin-server/data/Machine
windsurf|.devin-server/data/logs
workbuddy|.workbuddy
workbuddy|.workbuddy-ai
zcode|.zcode
zed|.config/zed
zed|.local/share/zed
zed|Library/Application Support/Zed
zed|Library/Logs/Zed
zed|AppData/Local/Zed
zed|AppData/Roaming/Zed
zed|.var/app/dev.zed.Zed*/data/zed
zed|.var/app/dev.zed.Zed*/config/zed
zencoder|.zencoder
shared|.agents
shared|.config/agents
shared|.config/AGENTS.md
shared|AGENTS.md
shared|AGENT.md
shared|CLAUDE.md
shared|GEMINI.md
shared|.mcp.json
shared|.config/gh/hosts.yml
shared|AppData/Roaming/GitHub CLI/hosts.yml
shared|.config/JetBrains/*/workspace/*.xml
shared|Library/Application Support/JetBrains/*/workspace/*.xml
shared|AppData/Roaming/JetBrains/*/workspace/*.xml
shared|.config/JetBrains/*/options/recentProjects.xml
shared|Library/Application Support/JetBrains/*/options/recentProjects.xml
shared|AppData/Roaming/JetBrains/*/options/recentProjects.xml

# project artifacts (agent|glob)
agent-zero|.a0proj
aider|.aider*
amp|.amp
antigravity|.agent
antigravity|.antigravitycli
antigravity|.antigravityignore
augment|.augment
augment|.augment-guidelines
augment|.augmentignore
camel-ai|camel_logs
camel-ai|camel_working_dir
claude-code|.claude
claude-code|CLAUDE.md
claude-code|CLAUDE.local.md
claw-code|.claw
cline|.cline
cline|.clinerules
cline|.clineignore
codebuddy|.codebuddy
codex-cli|.codex
cody|.cody
cody|.vscode/cody.json
cody|.idea/.sourcegraph/cody_settings.json
cody|.idea/cody_history.xml
cody|.sourcegraph/cody_settings.json
continue|.continue
continue|.continueignore
continue|.continuerc.json
continue|.continuerules
copilot-cli|.copilot
copilot-cli|.github/copilot
copilot-cli|.github/extensions
copilot-cli|.github/hooks
copilot-cli|.github/mcp.json
copilot-visual-studio|.vs/*/copilot-chat
crewai|.crewai
crush|.crush
crush|.crush.json
crush|crush.json
crush|.crushrc
crush|crushrc
crush|.crushignore
crush|CRUSH.md
cursor|.cursor
cursor|.cursorrules
cursor|.cursorignore
cursor|.cursorindexingignore
deepagents-code|.deepagents
factory-droid|.factory
gemini-cli|.gemini
gemini-cli|.geminiignore
gemini-cli|GEMINI.md
goose|.goose
goose|.goosehints
goose|.gooseignore
goose|diagnostics_[0-9]*_[0-9]*.json
gptme|gptme.toml
gptme|gptme.local.toml
gptme|.gptme
grok-build|.grok
hermes|.hermes
hermes|.hermes.md
hermes|HERMES.md
jetbrains-ai|.aiassistant
jetbrains-ai|.ai/mcp
junie|.junie
kilo-code|.kilo
kilo-code|.kilocode
kilo-code|.kilocodemodes
kilo-code|.kilocodeignore
kilo-code|kilo.json
kilo-code|kilo.jsonc
kimi-cli|.kimi
kimi-code|.kimi-code
kiro|.kiro
kiro|.kiroignore
kiro|.amazonq
kiro|AmazonQ.md
letta|.letta
little-coder|.pi/approved-plan.md
metagpt|config/config2.yaml
metagpt|workspace/storage/team/team.json
mimo-code|.mimocode
mimo-code|mimocode.json
mimo-code|mimocode.jsonc
mistral-vibe|.vibe
muse-code|.muse
nanobot|.nanobot
nanobot|cron/jobs.json
nanobot|cron/runs
nanobot|triggers/triggers.json
nanobot|triggers/runs
nanobot|memory/history.jsonl
nanobot|sessions/cli_direct.jsonl
oh-my-pi|.omp
ollama|.ollama/skills
open-interpreter|.openinterpreter
openclaude|.openclaude
openclaude|.openclaude-profile.json
openclaw|.openclaw
openclaw|openclaw-workspace-state.json
opencode|.opencode
opencode|opencode.json
opencode|opencode.jsonc
openhands|.openhands
openhands|.openhands_instructions
pearai|.pearaiignore
pi|.pi
prime-agent|.prime/agent
pydantic-clai|.clai
pydantic-clai|.pydantic-ai-harness
qoder|.qoder
qwen-code|.qwen
qwen-code|.qwenignore
qwen-code|QWEN.md
roo-code|.roo
roo-code|.roomodes
roo-code|.rooignore
roo-code|.roorules*
vscode|.vscode/mcp.json
vscode|.vscode/settings.json
vscode|.vscode/tasks.json
warp|WARP.md
warp|.warp
windsurf|.windsurf
windsurf|.devin
windsurf|.windsurfrules
windsurf|.codeiumignore
windsurf|.windsurfignore
windsurf|.devinignore
zed|.zed
zed|.rules
project|AGENTS.md
project|AGENTS.override.md
project|AGENT.md
project|.agents
project|.mcp.json
project|SOUL.md
project|USER.md
project|IDENTITY.md
project|TOOLS.md
project|HEARTBEAT.md
project|BOOT.md
project|memory/MEMORY.md
project|.github/copilot-instructions.md
project|.github/git-commit-instructions.md
project|.github/instructions
project|.github/prompts
project|.github/agents
project|.github/chatmodes
project|.github/skills
project|.git/config
project|.git/HEAD
project|.git/FETCH_HEAD
project|.git/refs
project|.git/packed-refs
project|.git/logs
project|.git/info/exclude
project|.git/worktrees

# excluded unless --full
*/Code Cache
*/GPUCache
*/DawnCache
*/DawnGraphiteCache
*/DawnWebGPUCache
*/GrShaderCache
*/GraphiteDawnCache
*/ShaderCache
*/Shared Dictionary
*/Service Worker/CacheStorage
*/Service Worker/ScriptCache
*/component_crx_cache
*/extensions_crx_cache
*/WidevineCdm
*/Subresource Filter
*/CachedExtensionVSIXs
.config/*/blob_storage
.config/*/Crashpad
.config/*/CachedData
Library/Application Support/*/blob_storage
Library/Application Support/*/Crashpad
Library/Application Support/*/CachedData
AppData/*/blob_storage
AppData/*/Crashpad
AppData/*/CachedData

agent-zero*/.git
agent-zero*/.venv
agent-zero*/.conda
agent-zero*/node_modules
agent-zero*/tmp/playwright
agent-zero*/tmp/memory/embeddings
agent-zero*/usr/.time_travel
agent-zero*/index.faiss
Desktop/agent-zero*/.git
Desktop/agent-zero*/.venv
Desktop/agent-zero*/.conda
Desktop/agent-zero*/node_modules
Desktop/agent-zero*/tmp/playwright
Desktop/agent-zero*/tmp/memory/embeddings
Desktop/agent-zero*/usr/.time_travel
Desktop/agent-zero*/index.faiss
agent-zero/docs
agent-zero/webui
agent-zero/tests
Desktop/agent-zero/docs
Desktop/agent-zero/webui
Desktop/agent-zero/tests
*/Agent Zero Launcher/Cache
*/a0-launcher/Cache
.deepagents/bin
.kimi-code/bin
.kimi-code/cache
.kimi/bin
.local/share/a0/browser-profiles/*/Cache
*/A0/Browser Profiles/*/Cache
.aider/caches
.aider.tags.cache.*
.amp/bin
AppData/Local/amp/bin
.cache/amp/bin
.cache/amp/desktop
.cache/amp/runner-desktop
.cache/amp/obelisk-runs
.gemini/antigravity/bin
.gemini/antigravity-cli/bin
.gemini/antigravity-ide/bin
.gemini/antigravity-backup/bin
.gemini/antigravity-acp/bin
.gemini/antigravity*/plugin_data/*/bin
.gemini/antigravity*/cache/marketplaces
.gemini/antigravity*/brain/*/.system_generated/worktrees
.gemini/antigravity*/lib/node_modules
.gemini/config/node_modules
.config/Antigravity/Cache
.config/Antigravity/Dictionaries
Library/Application Support/Antigravity/Cache
Library/Application Support/Antigravity/Dictionaries
AppData/Roaming/Antigravity/Cache
AppData/Roaming/Antigravity/Dictionaries
.antigravity/extensions/*-*
.augment/binaries
*/Codex/Default/Cache
*/Codex/Default/Extensions
*/Codex/Default/Partitions/*/Cache
*/Codex/Default/Partitions/*/Extensions
Library/Application Support/Codex/executor-plugins*/server.mjs
AppData/Local/Packages/OpenAI.ChatGPT-Desktop_*/Cache
.claude/worktrees
.claude/local
.claude/downloads
.claude/plugins/marketplaces
.claude/plugins/plugin-directory-cache*
.claude/plugins/*/node_modules
*/Claude*/Cache
*/Claude*/claude-code
*/Claude*/claude-code-vm
*/Claude*/vm_bundles
*/Claude*/sentry
.cline/worktrees
.cline/data/checkpoints
*/globalStorage/saoudrizwan.claude-dev/cache
*/globalStorage/saoudrizwan.claude-dev/puppeteer
*/globalStorage/saoudrizwan.claude-dev*/checkpoints
*/globalStorage/rooveterinaryinc.roo-c*/checkpoints
*/globalStorage/kilocode.kilo-code*/checkpoints
*/globalStorage/pearai.pearai-roo-cline*/checkpoints
*/globalStorage/rooveterinaryinc.roo-cline/cache
*/globalStorage/rooveterinaryinc.roo-cline/puppeteer
*/globalStorage/rooveterinaryinc.roo-code-nightly/cache
*/globalStorage/rooveterinaryinc.roo-code-nightly/puppeteer
*/globalStorage/kilocode.kilo-code/cache
*/globalStorage/kilocode.kilo-code/puppeteer
*/globalStorage/pearai.pearai-roo-cline/cache
*/globalStorage/pearai.pearai-roo-cline/puppeteer
.local/share/omp/models.db*
.omp/*/models.db*
.omp/*/node_modules
.omp/natives
.omp/puppeteer
.omp/wt
.vibe/logs/session/plugins
.vibe/worktrees
.vscode-mock/global-storage*/checkpoints
.kilocode/cli/global*/checkpoints
.codex/worktrees
.codex/packages
.codex/.tmp
.codex/skills/.system
.codex/plugins/.plugin-appserver
.codex/computer-use/*.app
*/Cody-nodejs*/symf
*/Cody-nodejs*/dist
*/globalStorage/sourcegraph.cody-ai/symf
.continue/index/lancedb
.continue/index/*.sqlite*
.continue/types
.pearai/index/lancedb
.pearai/index/*.sqlite*
.pearai/types
.continue/.utils
.pearai/extensions/*-*
.cache/copilot/marketplaces
.cache/copilot/pkg
Library/Caches/copilot/marketplaces
Library/Caches/copilot/pkg
AppData/Local/copilot/marketplaces
AppData/Local/copilot/pkg
.copilot/pkg
.copilot/repos
.copilot/chats/*/node_modules
*/com.github.githubapp/app-skills
*/com.github.githubapp/WebKitCache
*/com.github.githubapp/EBWebView/Default/Cache
*/com.github.githubapp/EBWebView/Speech Recognition
*/com.github.githubapp/EBWebView/hyphen-data
*/com.github.githubapp/EBWebView/ZxcvbnData
*/com.github.githubapp/EBWebView/BrowserMetrics*
*/com.github.githubapp/EBWebView/SmartScreen
*/com.github.githubapp/EBWebView/PKIMetadata
*/com.github.githubapp/EBWebView/CertificateRevocation
*/com.github.githubapp/EBWebView/Trust Protection Lists
*/com.github.githubapp/EBWebView/AutoLaunchProtocolsComponent
*/com.github.githubapp/EBWebView/MEIPreload
*/com.github.githubapp/EBWebView/OriginTrials
*/com.github.githubapp/EBWebView/TrustTokenKeyCommitments
.github-copilot-cli/cache/models
.local/share/crush/providers.json
AppData/Local/crush/providers.json
.cursor/extensions/*-*
.cursor/worktrees
.cursor/plugins/cache
.cursor/statsig-cache.json
.cursor/projects/*/canvases/node_modules
*/User/globalStorage/anysphere.cursor-agent-worker/agent-cli
*/Cursor/update-supervisor/*/cursor-update-supervisor
*/Cursor/update-supervisor/*/inno_updater.exe
.factory/bin
.factory/certs
.factory/cache/certs
.factory/updates
.factory/worktrees
.factory-dev/bin
.factory-dev/certs
.factory-dev/cache/certs
.factory-dev/updates
.factory-dev/worktrees
.flowise/vectorstore
.gemini/worktrees
.gemini/tmp/bin
.gemini/extensions/*/node_modules
.cache/.gemini/tmp/bin
.local/share/goose/models
.local/share/goose/model_catalog
AppData/Roaming/Block/goose/data/models
AppData/Roaming/Block/goose/data/model_catalog
.local/state/goose/codex
AppData/Roaming/Block/goose/data/codex
.config/goose/mcp-apps-cache
AppData/Roaming/Block/goose/config/mcp-apps-cache
.config/Goose/Cache
.config/Hermes/Cache
Library/Application Support/Goose/Cache
Library/Application Support/Hermes/Cache
AppData/Roaming/Goose/Cache
AppData/Roaming/Hermes/Cache
.hermes/backups
.hermes/checkpoints
.hermes/sandboxes
.hermes/node
.hermes/node_modules
.hermes/lsp
.hermes/image_cache
.hermes/audio_cache
.hermes/profiles/*/backups
.hermes/profiles/*/checkpoints
.hermes/profiles/*/sandboxes
.hermes/profiles/*/node
.hermes/profiles/*/node_modules
.hermes/profiles/*/lsp
.hermes/profiles/*/image_cache
.hermes/profiles/*/audio_cache
AppData/Local/hermes/backups
AppData/Local/hermes/checkpoints
AppData/Local/hermes/sandboxes
AppData/Local/hermes/node
AppData/Local/hermes/node_modules
AppData/Local/hermes/lsp
AppData/Local/hermes/image_cache
AppData/Local/hermes/audio_cache
AppData/Local/hermes/profiles/*/backups
AppData/Local/hermes/profiles/*/checkpoints
AppData/Local/hermes/profiles/*/sandboxes
AppData/Local/hermes/profiles/*/node
AppData/Local/hermes/profiles/*/node_modules
AppData/Local/hermes/profiles/*/lsp
AppData/Local/hermes/profiles/*/image_cache
AppData/Local/hermes/profiles/*/audio_cache
.hermes/bin
.hermes/cache
.hermes/git
.hermes/models
.hermes/hermes-agent/[!.]*
.hermes/hermes-agent/.[!e]*
AppData/Local/hermes/bin
AppData/Local/hermes/cache
AppData/Local/hermes/git
AppData/Local/hermes/models
AppData/Local/hermes/hermes-agent/[!.]*
AppData/Local/hermes/hermes-agent/.[!e]*
.kilo/worktrees
.kilo/bin
.kilo/node_modules
.kilocode/worktrees
.kilocode/bin
.kilocode/node_modules
.local/share/kilo/bin
.local/share/kilo/snapshot
.local/share/kilo/worktree
.local/share/opencode/bin
.local/share/opencode/snapshot
.local/share/opencode/worktree
.config/kilo/node_modules
.config/opencode/node_modules
.opencode/node_modules
.opencode/bin
.cache/kilo/bin
.cache/kilo/node_modules
.cache/kilo/packages
.cache/kilo/models.json
.cache/opencode/bin
.cache/opencode/node_modules
.cache/opencode/packages
.cache/opencode/models.json
*/ai.opencode.desktop*/compile-cache
*/ai.opencode.desktop*/Cache
.kiro/extensions/*-*
.kiro/cloud-cache
.kiro/sandbox-state
.aws/amazonq/cli-checkouts
.aws/amazonq/knowledge_bases
*/globalStorage/kiro.kiroagent/index
*/globalStorage/kiro.kiroagent*/lancedb
*/kiro-cli/bun
*/kiro-cli/bun.exe
*/kiro-cli/node
*/kiro-cli/node.exe
*/kiro-cli/node_modules
*langflow*/profile_pictures
*langflow*/knowledge_bases
.langflow/.langflow-venv
.langflow/venv
.langflow/.venv
.langflow/uv
AppData/Roaming/com.LangflowDesktop/.langflow-venv
AppData/Roaming/com.LangflowDesktop/venv
AppData/Roaming/com.LangflowDesktop/.venv
AppData/Roaming/com.LangflowDesktop/uv
.letta/bin
.letta/cache
.letta/mod-cache
.letta/worktrees
.local/share/local-deep-research/cache
.local/share/local-deep-research/models
.local/share/local-deep-research/journal_data
.local/share/local-deep-research/library
Library/Application Support/local-deep-research/cache
Library/Application Support/local-deep-research/models
Library/Application Support/local-deep-research/journal_data
Library/Application Support/local-deep-research/library
AppData/Local/local-deep-research/local-deep-research/cache
AppData/Local/local-deep-research/local-deep-research/models
AppData/Local/local-deep-research/local-deep-research/journal_data
AppData/Local/local-deep-research/local-deep-research/library
Documents/LocalDeepResearch/Library
.muse/worktrees
.local/bin/.muse-update.*
AppData/Local/Programs/muse/muse-bin-*
AppData/Local/Programs/muse/.muse-update.*
.local/share/muse/plugins/cache/builtin
.local/share/muse/plugins/marketplaces
.local/share/muse/skills/bundled
.n8n/nodes/node_modules
.n8n/node-definitions
.n8n/n8n-sdk-templates
.nanobot/bin
.nanobot/cli-apps
.nanobot*/updates/data-locks
.nanobot*/node_modules
.ollama/models/blobs
AppData/Local/Ollama/updates*
.openinterpreter/packages
.openinterpreter/worktrees
*/open-interpreter/models
.openclaw*/dev
.openclaw*/git
.openclaw*/npm
.openclaw*/tmp
.openclaw*/tools
.openclaw*/sandboxes
.openclaw*/node_modules
.openclaw*/projects/[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]/*
.clawdbot*/sandboxes
.clawdbot*/node_modules
.openhands/cache
.pi/agent/bin
.pi/*/node_modules
.qwen/worktrees
.qwen/bin
.qwen/extensions/*/node_modules
.tabby/models
.tabby/index
.tabby/repositories
.twinny/embeddings/*.lance
*/[Gg]it[Hh]ub.copilot-chat/*Embeddings*
*/[Gg]it[Hh]ub.copilot-chat/codebase-external.sqlite*
*/[Gg]it[Hh]ub.copilot-chat/workspace-chunks.db*
.codeium/bin
.codeium/windsurf/bin
.codeium/windsurf-*/bin
.codeium/ws-browser
.codeium/ws-browser-profile
.windsurf/extensions/*-*
.windsurf/worktrees
.devin/extensions/*-*
.devin/worktrees
*/[Dd]evin/Cache
*/[Dd]evin/cli/_versions
.local/share/zed/extensions
.local/share/zed/remote_extensions
.local/share/zed/node
.local/share/zed/languages
.local/share/zed/copilot
.local/share/zed/debug_adapters
.local/share/zed/external_agents
.local/share/zed/prettier
.local/share/zed/remote_servers
.local/share/zed/devcontainer
.local/share/zed/embeddings
.local/share/zed/server_state
.local/share/zed/hang_traces
.local/share/zed/build_timings
Library/Application Support/Zed/extensions
Library/Application Support/Zed/remote_extensions
Library/Application Support/Zed/node
Library/Application Support/Zed/languages
Library/Application Support/Zed/copilot
Library/Application Support/Zed/debug_adapters
Library/Application Support/Zed/external_agents
Library/Application Support/Zed/prettier
Library/Application Support/Zed/remote_servers
Library/Application Support/Zed/devcontainer
Library/Application Support/Zed/embeddings
Library/Application Support/Zed/server_state
Library/Application Support/Zed/hang_traces
Library/Application Support/Zed/build_timings
AppData/Local/Zed/extensions
AppData/Local/Zed/remote_extensions
AppData/Local/Zed/node
AppData/Local/Zed/languages
AppData/Local/Zed/copilot
AppData/Local/Zed/debug_adapters
AppData/Local/Zed/external_agents
AppData/Local/Zed/prettier
AppData/Local/Zed/remote_servers
AppData/Local/Zed/devcontainer
AppData/Local/Zed/embeddings
AppData/Local/Zed/server_state
AppData/Local/Zed/hang_traces
AppData/Local/Zed/build_timings
.var/app/dev.zed.Zed*/data/zed/extensions
.var/app/dev.zed.Zed*/data/zed/remote_extensions
.var/app/dev.zed.Zed*/data/zed/node
.var/app/dev.zed.Zed*/data/zed/languages
.var/app/dev.zed.Zed*/data/zed/copilot
.var/app/dev.zed.Zed*/data/zed/debug_adapters
.var/app/dev.zed.Zed*/data/zed/external_agents
.var/app/dev.zed.Zed*/data/zed/prettier
.var/app/dev.zed.Zed*/data/zed/remote_servers
.var/app/dev.zed.Zed*/data/zed/devcontainer
.var/app/dev.zed.Zed*/data/zed/embeddings
.var/app/dev.zed.Zed*/data/zed/server_state
.var/app/dev.zed.Zed*/data/zed/hang_traces
.var/app/dev.zed.Zed*/data/zed/build_timings
.git/worktrees/*/index
.git/worktrees/*/index.lock
.git/worktrees/*/sharedindex.*
.git/worktrees/*/modules

.local/share/claude/versions
.config/manicode/codebuff
.config/manicode/codebuff.exe
.config/manicode/freebuff
.config/manicode/freebuff.exe
.dsh/*/node_modules
.grok/bin
.grok/downloads
.grok/worktrees
.local/share/mimocode/bin
.local/share/mimocode/snapshot
.local/share/mimocode/worktree
.config/mimocode/node_modules
.mimocode/node_modules
.mux/src
.openclaude/local
.openclaude/worktrees
.openclaude/plugins/marketplaces
.prime/agent/bin
.prime/agent/kernel-venv
.prime/*/node_modules
.qclaw/*/node_modules
.qoder*/bin
.qoder*/.bin
.qoder*/extensions
.qoder*/worktrees
.qwenpaw/venv
.copaw/venv
.workbuddy*/binaries

models
backups
checkpoints
sandboxes
node
node_modules
lsp
npm
index
repositories
journal_data
library
profile_pictures
knowledge_bases
vectorstore
.time_travel
nodes/node_modules
node-definitions
n8n-sdk-templates
hermes-agent/[!.]*
hermes-agent/.[!e]*

# credential files
.*/.env
.*/auth.json
.*/secrets.json
.*/mcp-auth.json
.*/oauth_creds.json
.*/mcp-oauth-tokens.json
.*/mcp-oauth-tokens-v2.json
.*/a2a-oauth-tokens.json
.*/mcp.json
.*/.mcp.json
*/.credentials.json
*/mcp_config.json
*/mcp_settings.json
*/cline_mcp_settings.json
*/pearai_agent_mcp_settings.json
*/mcp_servers.json
*/User/mcp.json
*/User/profiles/*/mcp.json
.deepagents/*auth.json
.deepagents/*mcp-tokens/*
.deepagents/.env
.deepagents/.mcp.json
.deepagents/config.toml
*gptme/config.toml
*gptme/config.local.toml
*gptme/credentials.toml
*gptme/oauth/*
*gptme/logs/*/config.toml
gptme.local.toml
*/io.datasette.llm/keys.json
*/mini-swe-agent/.env
.kimi-code/config.toml*
.kimi-code/credentials/*
.kimi-code/mcp.json
.kimi/config.*
.kimi/credentials/*
.kimi/mcp-oauth/*
.kimi/mcp.json
.local/*/omp/*secret-placeholder.key
.local/share/omp/*agent.db*
.mcp.json
.config/gh/hosts.yml
AppData/Roaming/GitHub CLI/hosts.yml

agent-zero*/.env
agent-zero*/secrets.env
agent-zero*/usr/settings.json
agent-zero*/tmp/settings.json
agent-zero*/tmp/whatsapp/session/*
agent-zero*/usr/plugins/*/config.json
Desktop/agent-zero*/.env
Desktop/agent-zero*/secrets.env
Desktop/agent-zero*/usr/settings.json
Desktop/agent-zero*/tmp/settings.json
Desktop/agent-zero*/tmp/whatsapp/session/*
Desktop/agent-zero*/usr/plugins/*/config.json
.agent-zero/session_cookies.json
.a0proj/secrets.env
.local/share/a0/browser-profiles/*/Cookies*
.local/share/a0/browser-profiles/*/Login Data*
.local/share/a0/browser-profiles/*/Local State
*/A0/Browser Profiles/*/Cookies*
*/A0/Browser Profiles/*/Login Data*
*/A0/Browser Profiles/*/Local State
.aider.conf.yml
.aider/oauth-keys.env
.local/share/amp/ide/*
.amp/oauth/*
.amp/settings.json*
.config/amp/settings.json*
AppData/*/amp*/secrets.json
.gemini/antigravity*/antigravity-oauth-token
.gemini/antigravity*/plugin_data/*/token.json
.gemini/antigravity-oauth-token
.gemini/config/antigravity-oauth-token
*/[Aa]ntigravity/plugin-secrets.json
*/[Aa]ntigravity/Local State
.augment/session.json
.augment/settings.json
.autogenstudio/temp_env_vars.env
.camel/gmail_token.json
*/Codex/Default*/Cookies*
*/Codex/Default*/Login Data*
*/Codex/Local State
AppData/Local/Packages/OpenAI.ChatGPT-Desktop_*/Local State
AppData/Local/Packages/OpenAI.ChatGPT-Desktop_*/Cookies*
AppData/Local/Packages/OpenAI.ChatGPT-Desktop_*/Login Data*
Library/HTTPStorages/com.openai.*.binarycookies
.claude.json
.claude.json.backup*
.claude.json.corrupted*
.claude.json.tmp*
*/.claude.json
*/.claude.json.backup*
*/backups/.claude.json.*
.claude/settings.json
.claude/settings.local.json
.claude*/hfi-auth.json
.claude*/.session_ingress_token
.claude*/remote/.oauth_token
.claude*/remote/.api_key
.claude*/sessions/*.*.key
.claude*/daemon/control.key
.claude*/daemon/pipe.key
.claude*/daemon/roster.json
.claude*/ide/*.lock
*/Claude*/config.json
*/Claude*/Cookies*
*/Claude*/Local State
*/Claude*/claude_desktop_config.json
*/Claude*/host-creds-*.json
*/Claude*/ccd-session-secrets/*
*/Claude*/spaces-present/*/link-key
*/Claude*/configLibrary/*.json
*/.audit-key
.cline/data/settings/providers.json
.cline/data/locks/hub/*.json
.cline/data/db/connectors.db*
.cline/logs/cline-core-*.log
.codex/config.toml
*/CodingAssistant/codex/auth.json
*/CodingAssistant/codex/config.toml
*/CodingAssistant/codex/shell_snapshots/*
*/CodingAssistant/codex/secrets/*
*/CodingAssistant/ClaudeAgentConfig/settings*.json
.codex/shell_snapshots/*
.codex/secrets/*
.codex/.sandbox-secrets/*
.omp/*.env
.omp/*agent.db*
.omp/*mcp.json
.omp/*models.json
.omp/*models.y*ml
.omp/*secret-placeholder.key
.omp/*secrets.yml
.openinterpreter/config.toml
.openinterpreter/shell_snapshots/*
.openinterpreter/secrets/*
.openinterpreter/.sandbox-secrets/*
.codex/.codex-global-state.json*
.openinterpreter/credentials/*
*/options/cody.xml
*/options/cody_accounts.xml
*/Cody-nodejs*/user-settings.json
*.sourcegraph/cody_settings.json
.continue/config.yaml
.continue/config.yml
.continue/config.json
.continue/config.ts
.continue/mcpServers/*
*/github-copilot/apps.json
*/github-copilot/hosts.json
*/github-copilot/oauth.json
*/github-copilot/auth.db*
*/github-copilot/*mcp.json
*.copilot/config.json
*.copilot/mcp-config.json
.copilot/mcp-oauth-config*
.copilot/mcp-secrets*
.copilot/run/*.token
*/com.github.githubapp/*/Local State
*/com.github.githubapp/*/Cookies*
*/com.github.githubapp/*/Login Data*
*/[Cc]rew[Aa][Ii]/credentials/*
.config/crewai/settings.json
crush.json
.crush.json
crushrc
.crushrc
*crush/crush.json
*crush/crushrc
AppData/Roaming/Cursor/auth.json
*/difyctl/tokens.yml
*/difyctl/login-pending.yml
.dify/volumes/app/storage/privkeys/*
.factory/auth.*
.factory/mcp-oauth*
.factory/settings.json*
.factory/settings.local.json
.factory/config.json
.factory-dev/auth.*
.factory-dev/mcp-oauth*
.factory-dev/settings.json*
.factory-dev/settings.local.json
.factory-dev/config.json
.flowise/*.key
.gemini/settings.json
*.gemini/gemini-credentials.json
.config/goose*/secrets.yaml
.config/goose*/config.yaml*
.config/goose*/config.tmp
.config/goose*/roaming_node_key
.config/goose*/githubcopilot*/info.json
.config/goose*/token.json
.config/goose*/tokens.json
.config/goose*/oauth/*.json
*/Block/goose*/secrets.yaml
*/Block/goose*/config.yaml*
*/Block/goose*/config.tmp
*/Block/goose*/roaming_node_key
*/Block/goose*/githubcopilot*/info.json
*/Block/goose*/token.json
*/Block/goose*/tokens.json
*/Block/goose*/oauth/*.json
*/goose*/claude-code/mcp-config-*.json
*/Goose/settings.json
diagnostics_[0-9]*_[0-9]*.json
.hermes*/config.yaml*
.hermes*/.anthropic_oauth.json
.hermes*/slack_tokens.json
.hermes*/mcp-tokens/*
.hermes*/whatsapp/session/*
.hermes*/pairing/*
.hermes*/*_pairing.json
AppData/Local/hermes*/config.yaml*
AppData/Local/hermes*/.anthropic_oauth.json
AppData/Local/hermes*/slack_tokens.json
AppData/Local/hermes*/mcp-tokens/*
AppData/Local/hermes*/whatsapp/session/*
AppData/Local/hermes*/pairing/*
AppData/Local/hermes*/*_pairing.json
AppData/Local/hermes*/.env
AppData/Local/hermes*/auth.json
*/[Hh]ermes/connection.json
*/[Hh]ermes/connections.json
*/[Hh]ermes/Local State
.local/share/kilo/kilo*.db*
.local/share/kilo/opencode*.db*
.local/share/opencode/opencode*.db*
.config/kilo/*.json
.config/kilo/*.jsonc
kilo.json*
.kilo/kilo.json*
.kilocode/cli/config.json
opencode.json*
.opencode/opencode.json*
.config/opencode/opencode.json*
.config/opencode/config.json
.config/opencode/service.json
.local/state/opencode/service.json
*/kiro-cli/data.sqlite3*
*/amazon-q/data.sqlite3*
.aws/sso/cache/kiro-auth-token*.json
.kiro/agents/*.json
.kiro/web-session/*
.aws/amazonq/cli-agents/*
.amazonq/cli-agents/*
*[Ll]angflow*/secret_key
*[Ll]angflow*/cache_secret_key
*[Ll]angflow*/_mcp_servers_*.json
*[Ll]angflow*/data/.env
.letta/settings.json
.letta/channels/*
*/local-deep-research/.secret_key
.metagpt/config2.*
config/config2.yaml
.config/muse/settings.json
.n8n/config
.n8n/ssh/key
.nanobot*/config.json
.nanobot*/auth/*
.nanobot*/whatsapp-auth/*
.nanobot*/matrix-store/*
.nanobot*/weixin/*
.nanobot*/pairing.json
*/oauth-cli-kit/auth/*
.ollama/id_ed25519
.ollama/backup/*
.ollama/launch/*
*/open-interpreter/profiles/*
*/open-interpreter/config.yaml
.openclaw*/openclaw.json*
.openclaw*/clawdbot.json*
.openclaw*/moltbot.json*
.openclaw*/credentials/*
.openclaw*/gateway.token
.openclaw*/auth-profiles.json*
.openclaw*/agent/models.json
.openclaw*/identity/device*.json
.openclaw*/devices/paired.json
.clawdbot*/openclaw.json*
.clawdbot*/clawdbot.json*
.clawdbot*/moltbot.json*
.clawdbot*/credentials/*
.clawdbot*/gateway.token
.clawdbot*/auth-profiles.json*
.clawdbot*/agent/models.json
.clawdbot*/identity/device*.json
.clawdbot*/devices/paired.json
.moltbot*/openclaw.json*
.moltbot*/clawdbot.json*
.moltbot*/moltbot.json*
.moltbot*/credentials/*
.moltbot*/gateway.token
.moltbot*/auth-profiles.json*
.moltbot*/agent/models.json
.moltbot*/identity/device*.json
.moltbot*/devices/paired.json
.openclaw*/openclaw-agent.sqlite*
.openclaw*/state/openclaw.sqlite*
.openclaw*/cache/shell-snapshots/*
.openhands/agent_settings.json
.openhands/settings.json
.openhands/cloud/api_key.txt
.openhands/auth/*
.openhands/profiles/*
.openhands/.jwt_secret
.openhands/.keys
.openhands-state/agent_settings.json
.openhands-state/settings.json
.openhands-state/cloud/api_key.txt
.openhands-state/auth/*
.openhands-state/profiles/*
.openhands-state/.jwt_secret
.openhands-state/.keys
.pearai/config.json
.pearai/config.ts
.pearai/.configs/*/config.json
.pi/*/models.json
.config/pydantic-clai2/credentials-*
.qwen/settings.json
.qwen/sessions/[0-9]*.json
.roo/cli-credentials.json
.config/shell_gpt/.sgptrc
.tabby/config.toml
.tabby-client/agent/config.toml
.tabby/ee/*.sqlite*
*/rjmacarthy.twinny/twinny-providers.json
.twinny/node/identity.json
.twinny/server/keys.json
.twinny/server/invites.json
.twinny/server/license
.config/symmetry/provider.yaml
.vibe/.env
.vibe/config.toml
.vscod*/cli/token*.json
.positron*/cli/token*.json
.trae-server/cli/token*.json
.codeium/config.json
*/[Dd]evin/credentials.toml
*/[Zz]ed/settings.json
*/[Zz]ed/settings_backup.json
*/[Zz]ed/global_settings.json
*/[Zz]ed/development_credentials
.zed/settings.json
tmp/ollama-codex-models-*/auth.json
tmp/*-cursor-zsh/*
taskweaver_config.json
*-openclaw-backup.tar.gz
.openclaw/backups/*
.hermes*/backups/*.zip
AppData/Local/hermes*/backups/*.zip
backups/*.zip
etc/goose/config.yaml
etc/opencode/opencode.json*
etc/codex/*config.toml
*/managed-settings.json
*/managed-mcp.json

.quickwork/*credentials*
.quickwork/*token*.json
*/Atlarix/sqlite.db*
*/Atlarix/*Cookies*
*/CherryStudio/*.claude/settings.json
*/CherryStudio/cherrystudio.sqlite*
.claw/credentials.json
.claw/settings*.json
.codebuddy/settings*.json
.codebuddy/models.json
.config/manicode/credentials.json
.codewhale/config.toml
.codewhale/secrets/*
.deepseek/config.toml
.deepseek/secrets/*
.commandcode/config.json
.snowflake/cortex/settings.json
.snowflake/cortex/mcp_oauth/*
.dsh/.credentials.yaml
.dsh/settings.yaml*
.dsh/cordis.patch.yml
.dsh/profiles/*/cordis.patch.yml
.forge/.forge.toml
.grok/config.toml
.grok/mcp_credentials.json
.grok/user-settings.json
.iflow/settings.json
.iflow/iflow_accounts.json
.ai/mcp/*.json
.junie/config.json
.junie/secure_credentials.json
.junie/models/*.json
mimocode.json*
.mimocode/mimocode.json*
.config/mimocode/mimocode.json*
.config/mimocode/config.json
.local/share/mimocode/*.db*
.mux/providers.jsonc
.omnigent/config.yaml
.omnigent/auth*
.openclaude.json*
*.openclaude-profile.json
.openclaude/settings*.json
.openclaude/backups/*
*/orca/codex-runtime-home/*auth.json
*/orca/codex-runtime-home/*config.toml
*/piebald/app.db*
*/poolside/credentials.json
*/poolside/settings.yaml
.posit/assistant/settings.json
.prime/agent/models.json
.prime/agent/settings.json
.qclaw/openclaw.json*
.qclaw/qclaw.json*
.qclaw/credentials/*
.qclaw/*auth-profiles.json*
.qclaw/*agent/models.json
.qclaw/identity/device*.json
.qclaw/*openclaw*.sqlite*
.qoder*/.auth/*
.qoder*/settings*.json
.qoder.json*
.qoder-cn.json*
*/Qoder/SharedClientCache/cli/.auth/*
*/Qoder/User/globalStorage/state.vscdb*
.qwenpaw.secret/*
.qwenpaw/config.json
.qwenpaw/workspaces/*/agent.json
.copaw.secret/*
.copaw/config.json
.copaw/workspaces/*/agent.json
*reasonix/config.*
*reasonix/credentials*
AppData/Roaming/reasonix/.env
.config/shelley/shelley.json
.trae/traecli.toml
.trae/cli/config.toml
*/warp.sqlite*
*/dev.warp.Warp*-User
.workbuddy*/settings*.json
.workbuddy*/models.json
.zcode/*config.json
.zcode/*credentials.json
.zencoder/settings.json

.env
auth.json
secrets.json
secrets.env
settings.json
agent_settings.json
mcp.json
config
config.json
config.toml
config.yaml*
.credentials.json
.anthropic_oauth.json
slack_tokens.json
gateway.token
openclaw.json*
clawdbot.json*
pairing.json
id_ed25519
secret_key
cache_secret_key
.secret_key
encryption.key
.jwt_secret
ssh/key
cloud/api_key.txt
data/.env
identity/device*.json
devices/paired.json
state/openclaw.sqlite*
ee/*.sqlite*
lc-local-backend/providers/auth.json
auth/*
backup/*
launch/*
channels/*
credentials/*
mcp-tokens/*
pairing/*
platforms/pairing/*
whatsapp/session/*
whatsapp-auth/*
matrix-store/*
weixin/*
profiles*/.env
profiles*/auth.json
profiles*/config.yaml*
profiles*/.anthropic_oauth.json
profiles*/slack_tokens.json
profiles*/mcp-tokens/*
profiles*/whatsapp/session/*
profiles*/pairing/*
profiles*/*_pairing.json
state-snapshots*/.env
state-snapshots*/auth.json
state-snapshots*/config.yaml*
state-snapshots*/.anthropic_oauth.json
state-snapshots*/slack_tokens.json
state-snapshots*/mcp-tokens/*
state-snapshots*/whatsapp/session/*
state-snapshots*/pairing/*
state-snapshots*/*_pairing.json
agents/*/agent/auth-profiles.json*
agents/*/agent/auth.json
agents/*/agent/models.json
agents/*/agent/openclaw-agent.sqlite*
projects/*/.a0proj/secrets.env
plugins/*/config.json
*_mcp_servers_*.json

# docker volumes (agent|volume name)
agent-zero|*a0_usr
agent-zero|a0-launcher-*-usr
dify|*dify_agent_local_sandbox_home
dify|*dify_agent_local_sandbox_workspace
langflow|*langflow[-_]data
local-deep-research|*ldr_data
n8n|*n8n[-_]data
n8n|*n8n_storage
flowise|*flowise[-_]data
claude-code|*claude-code-config*
ollama|*ollama*
agent-zero|*agent[-_]zero*
hermes|*hermes*
letta|*letta*
nanobot|*nanobot*
openclaw|*openclaw*
openclaw|*clawdbot*
openhands|*openhands*
tabby|*tabby*

# taken first (transcript stores, when time is short)
*.jsonl
*.jsonl.zst
*.db
*.sqlite
*.sqlite3
*.vscdb
*.aider.chat.history.md
*.aider.input.history
*/sessions/*
*/chats/*
*/chatSessions/*
*/emptyWindowChatSessions/*
*/tasks/*
*/conversations/*
*/threads/*
*/agent-transcripts/*
*/chat_cache/*
*/kiro.kiroagent/*
*/storage/session/*
*/storage/message/*
*/storage/part/*
sessions/*
chats/*
conversations/*
*/cody-local-chatHistory*
.ollama/history
*.traj.json
.vibe/logs/session/*
*.jsonl.zstd
*/aia-task-history/*

# project sources (agent|files under a home|method|keys|skip|needs)
## key     the string, or each string in the list, that follows one of the keys and a : or =
## head    as key, in the lines that start within the first 256 KiB: for transcripts
## remote  as key, and a URL of any scheme stands for its path: for the server side of a remote editor
## names   each quoted string that is followed by a colon: the keys of an object
## paths   each quoted string
## common  the deepest directory that holds every file that paths finds
## text    the first line
## Only absolute paths and file URLs count. keys and skip are lists with commas.
## skip: drop a path at or below one of these directories of the home. needs: a file that must lie beside the source.
agent-zero|agent-zero/usr/chats/*/chat.json|key|acp_cwd,acp_additional_directories||
agent-zero|agent-zero/*/usr/chats/*/chat.json|key|acp_cwd,acp_additional_directories||
agent-zero|Desktop/agent-zero/usr/chats/*/chat.json|key|acp_cwd,acp_additional_directories||
agent-zero|Desktop/agent-zero/*/usr/chats/*/chat.json|key|acp_cwd,acp_additional_directories||
amp|.local/share/amp/history.jsonl|key|cwd||
antigravity|.gemini/antigravity*/history.jsonl|key|workspace||
antigravity|.gemini/antigravity*/settings.json|key|trustedWorkspaces||
antigravity|.gemini/antigravity*/cache/last_conversations.json|paths|||
antigravity|.gemini/antigravity*/cache/projects.json|paths|||
antigravity|.gemini/config/projects/*.json|paths|||
claude-code|.claude/history.jsonl|key|project||
claude-code|.claude-*/history.jsonl|key|project||
claude-code|.claude.json|names|||
claude-code|.claude/.claude.json|names|||
claude-code|.claude-*/.claude.json|names|||
cline|.cline/data/sessions/*/*.json|head|cwd,workspace_root||
cline|.cline/data/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|.config/*/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|Library/Application Support/*/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|AppData/Roaming/*/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|.*-server*/data/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|.local/share/code-server/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
cline|.var/app/*/config/*/User/globalStorage/saoudrizwan.claude-dev/state/taskHistory.json|key|cwdOnTaskInitialization,shadowGitConfigWorkTree||
codex-cli|.codex/sessions/*.jsonl|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/sessions/*/*/*/*.jsonl|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*.jsonl|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*/*/*/*.jsonl|head|cwd|Documents/Codex,.codex/worktrees|
continue|.continue/sessions/sessions.json|key|workspaceDirectory||
continue|.continue/sessions/*.json|head|workspaceDirectory||
copilot-cli|.copilot/session-state/*/workspace.yaml|key|cwd|.copilot|events.jsonl
crush|.local/share/crush/projects.json|key|path||
crush|AppData/Local/crush/projects.json|key|path||
cursor|.cursor/chats/*/*/meta.json|key|cwd||
cursor|.cursor/acp-sessions/*/meta.json|key|cwd||
cursor|.config/cursor/chats/*/*/meta.json|key|cwd||
cursor|.config/cursor/acp-sessions/*/meta.json|key|cwd||
factory-droid|.factory/sessions/*.jsonl|head|cwd||
factory-droid|.factory/sessions/*/*.jsonl|head|cwd||
factory-droid|.factory-dev/sessions/*.jsonl|head|cwd||
factory-droid|.factory-dev/sessions/*/*.jsonl|head|cwd||
gemini-cli|.gemini/projects.json|names|||
gemini-cli|.gemini/trustedFolders.json|names|||
gemini-cli|.cache/.gemini/projects.json|names|||
gemini-cli|.cache/.gemini/trustedFolders.json|names|||
gemini-cli|.gemini/tmp/*/.project_root|text|||
gemini-cli|.gemini/history/*/.project_root|text|||
gemini-cli|.cache/.gemini/tmp/*/.project_root|text|||
gemini-cli|.cache/.gemini/history/*/.project_root|text|||
goose|.local/share/goose/sessions/*.jsonl|head|working_dir||
goose|AppData/Roaming/Block/goose/data/sessions/*.jsonl|head|working_dir||
goose|Library/Application Support/Block/goose/sessions/*.jsonl|head|working_dir||
goose|Library/Application Support/Block/goose/data/sessions/*.jsonl|head|working_dir||
goose|.config/Goose/recent-dirs.json|paths|||
goose|Library/Application Support/Goose/recent-dirs.json|paths|||
goose|AppData/Roaming/Goose/recent-dirs.json|paths|||
gptme|.local/share/gptme/logs/*/config.toml|key|workspace||
gptme|Library/Application Support/gptme/logs/*/config.toml|key|workspace||
gptme|AppData/Local/gptme/gptme/logs/*/config.toml|key|workspace||
hermes|.hermes/checkpoints/store/projects/*.json|key|workdir||
hermes|.hermes/profiles/*/checkpoints/store/projects/*.json|key|workdir||
hermes|AppData/Local/hermes/checkpoints/store/projects/*.json|key|workdir||
hermes|AppData/Local/hermes/profiles/*/checkpoints/store/projects/*.json|key|workdir||
hermes|.hermes/checkpoints/*/HERMES_WORKDIR|text|||
hermes|AppData/Local/hermes/checkpoints/*/HERMES_WORKDIR|text|||
kilo-code|.config/*/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|.config/*/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|Library/Application Support/*/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|Library/Application Support/*/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|AppData/Roaming/*/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|AppData/Roaming/*/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|.*-server*/data/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|.*-server*/data/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|.local/share/code-server/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|.local/share/code-server/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|.var/app/*/config/*/User/globalStorage/kilocode.kilo-code/tasks/_index.json|key|workspace||
kilo-code|.var/app/*/config/*/User/globalStorage/kilocode.kilo-code/tasks/*/history_item.json|key|workspace||
kilo-code|.kilocode/cli/global/tasks/_index.json|key|workspace||
kilo-code|.kilocode/cli/global/tasks/*/history_item.json|key|workspace||
kimi-cli|.kimi/kimi.json|key|path||
kimi-code|.kimi-code/session_index.jsonl|key|workDir||
kimi-code|.kimi-code/workspaces.json|key|root||
kimi-code|.kimi-code/sessions/*/*/state.json|key|cwd||
kiro|.kiro/sessions/cli/*.json|key|cwd,workspacePaths||
kiro|.kiro/sessions/*/*/session.json|key|cwd,workspacePaths||
kiro|.kiro/workspace-roots/*/.trust-migration.json|key|root||
letta|.letta/sessions.jsonl|key|project||
letta|.letta/lc-local-backend/conversations/*/messages.jsonl|head|cwd||
mistral-vibe|.vibe/logs/session/*/meta.json|key|working_directory||
mistral-vibe|.vibe/logs/session/unified/*/meta.json|key|working_directory,origin_directory||
mistral-vibe|.vibe/trusted_folders.toml|key|trusted||
muse-code|.config/muse/trust.json|names|||
muse-code|.local/share/muse/sessions/*/session.jsonl|head|workspace_root||
muse-code|.local/share/muse/sessions/*/*/*/*/session.jsonl|head|workspace_root||
nanobot|.nanobot*/sessions/*/.workspace|text|||
nanobot|.nanobot*/config.json|key|workspace||
oh-my-pi|.omp/agent/sessions/*/*.jsonl|head|cwd||
oh-my-pi|.omp/profiles/*/agent/sessions/*/*.jsonl|head|cwd||
oh-my-pi|.local/share/omp/sessions/*/*.jsonl|head|cwd||
open-interpreter|.openinterpreter/sessions/*.jsonl|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/sessions/*/*/*/*.jsonl|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/archived_sessions/*.jsonl|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/archived_sessions/*/*/*/*.jsonl|head|cwd|.openinterpreter/worktrees|
openclaw|.openclaw*/openclaw.json|key|workspace,agentDir||
openclaw|.clawdbot*/clawdbot.json|key|workspace,agentDir||
opencode|.local/share/opencode/storage/project/*.json|key|worktree||
openhands|.openhands/workspaces.json|key|path||
openhands|.openhands/agent-canvas/workspaces.json|key|path||
openhands|.openhands/conversations/*/base_state.json|key|working_dir||
openhands|.openhands/conversations/*/meta.json|key|working_dir||
openhands|.openhands/agent-canvas/*conversations/*/base_state.json|key|working_dir||
openhands|.openhands/agent-canvas/*conversations/*/meta.json|key|working_dir||
pearai|.pearai/sessions/sessions.json|key|workspaceDirectory||
pearai|.pearai/sessions/*.json|head|workspaceDirectory||
pi|.pi/agent/sessions/*.jsonl|head|cwd||
pi|.pi/agent/sessions/*/*.jsonl|head|cwd||
pi|.pi/agent/trust.json|names|||
pi|.pi/agent/crashes.json|key|cwd||
pi|.pi/agent/experimental/sessions/*/meta.json|key|cwd||
qwen-code|.qwen/projects/*/chats/*.jsonl|head|cwd||
qwen-code|.qwen/projects/*/chats/archive/*.jsonl|head|cwd||
roo-code|.config/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|.config/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|Library/Application Support/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|Library/Application Support/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|AppData/Roaming/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|AppData/Roaming/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|.*-server*/data/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|.*-server*/data/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|.local/share/code-server/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|.local/share/code-server/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|.var/app/*/config/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/_index.json|key|workspace||
roo-code|.var/app/*/config/*/User/globalStorage/rooveterinaryinc.roo-c*/tasks/*/history_item.json|key|workspace||
roo-code|.vscode-mock/global-storage/tasks/_index.json|key|workspace||
roo-code|.vscode-mock/global-storage/tasks/*/history_item.json|key|workspace||
tabby|.tabby/config.toml|key|git_url||
twinny|.twinny/embeddings/*/manifest.json|common|||
vscode|.config/*/User/workspaceStorage/*/workspace.json|key|folder||
vscode|Library/Application Support/*/User/workspaceStorage/*/workspace.json|key|folder||
vscode|AppData/Roaming/*/User/workspaceStorage/*/workspace.json|key|folder||
vscode|.local/share/code-server/User/workspaceStorage/*/workspace.json|key|folder||
vscode|.var/app/*/config/*/User/workspaceStorage/*/workspace.json|key|folder||
vscode|.*-server*/data/User/workspaceStorage/*/workspace.json|remote|folder||
grok-build|.grok/sessions/*/*/summary.json|key|cwd||
junie|.junie/sessions/index.jsonl|key|projectDir||
openclaude|.openclaude/history.jsonl|key|project||
prime-agent|.prime/agent/sessions/*.jsonl|head|cwd||
qoder|.qoder/projects/*/*.jsonl|head|cwd||

# deep project sources (agent|files under a home|method|keys|skip|needs)
## This section and those after it are read by collect --deep and for loose inputs, not by the scripts. More methods:
## tag     the text of <key>...</key>, within the first 256 KiB
## sqlite  keys are table.column, or table.column.key for a key in its JSON, or table=row.column.key for one row
## A name that ends in .zst is decompressed. A path may start with ~/.
amp|.local/share/amp/threads/*.json|key|uri||
antigravity|.gemini/antigravity*/conversation_summaries.db|sqlite|conversation_summaries.workspace_uris||
antigravity|.gemini/antigravity*/conversations/*.meta|key|cwd||
chatgpt-desktop|.codex/sqlite/codex*.db|sqlite|local_thread_catalog.cwd,automations.cwds|Documents/Codex,.codex/worktrees|
claude-code|.claude/projects/*/*.jsonl|head|cwd||
claude-code|.claude-*/projects/*/*.jsonl|head|cwd||
claude-desktop|.config/Claude*/local-agent-mode-sessions/*/*/local_*.json|key|userSelectedFolders||
claude-desktop|Library/Application Support/Claude*/local-agent-mode-sessions/*/*/local_*.json|key|userSelectedFolders||
claude-desktop|AppData/Roaming/Claude*/local-agent-mode-sessions/*/*/local_*.json|key|userSelectedFolders||
claude-desktop|AppData/Local/Claude*/local-agent-mode-sessions/*/*/local_*.json|key|userSelectedFolders||
claude-desktop|AppData/Local/Packages/*Claude_*/LocalCache/Roaming/Claude*/local-agent-mode-sessions/*/*/local_*.json|key|userSelectedFolders||
claude-desktop|.config/Claude*/claude-code-sessions/*/*/local_*.json|key|cwd,originCwd||
claude-desktop|Library/Application Support/Claude*/claude-code-sessions/*/*/local_*.json|key|cwd,originCwd||
claude-desktop|AppData/Roaming/Claude*/claude-code-sessions/*/*/local_*.json|key|cwd,originCwd||
claude-desktop|AppData/Local/Claude*/claude-code-sessions/*/*/local_*.json|key|cwd,originCwd||
claude-desktop|AppData/Local/Packages/*Claude_*/LocalCache/Roaming/Claude*/claude-code-sessions/*/*/local_*.json|key|cwd,originCwd||
cline|.cline/data/db/sessions.db|sqlite|sessions.cwd||
augment|.augment/sessions/*.json|head|folder_root,repository_root||
codex-cli|.codex/sessions/*.jsonl.zst|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/sessions/*/*/*/*.jsonl.zst|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*.jsonl.zst|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*/*/*/*.jsonl.zst|head|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/sessions/*.jsonl|tag|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/sessions/*/*/*/*.jsonl|tag|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*.jsonl|tag|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/archived_sessions/*/*/*/*.jsonl|tag|cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/state_*.sqlite|sqlite|threads.cwd|Documents/Codex,.codex/worktrees|
codex-cli|.codex/.codex-global-state.json|key|rootPaths|Documents/Codex,.codex/worktrees|
copilot-cli|.copilot/session-store.db|sqlite|sessions.cwd|.copilot|
copilot-cli|.copilot/session-state/*/events.jsonl|head|cwd,gitRoot|.copilot|
copilot-desktop|.copilot/data.db|sqlite|projects.main_repo_path,worktrees.path,workspace_checkout_bindings.repo_path,workspace_checkout_bindings.checkout_path||
cursor|.cursor/projects/*/.workspace-trusted|key|workspacePath||
deepagents-code|.deepagents/.state/sessions.db|sqlite|dcode_thread_workspaces.cwd,dcode_thread_workspaces.project_root||
factory-droid|.factory/cache/session-discovery-index.json|key|cwd||
factory-droid|.factory-dev/cache/session-discovery-index.json|key|cwd||
goose|.local/share/goose/sessions/sessions.db|sqlite|sessions.working_dir||
goose|AppData/Roaming/Block/goose/data/sessions/sessions.db|sqlite|sessions.working_dir||
goose|Library/Application Support/Block/goose/sessions/sessions.db|sqlite|sessions.working_dir||
goose|Library/Application Support/Block/goose/data/sessions/sessions.db|sqlite|sessions.working_dir||
hermes|.hermes/state.db|sqlite|sessions.cwd,sessions.git_repo_root||
hermes|.hermes/profiles/*/state.db|sqlite|sessions.cwd,sessions.git_repo_root||
hermes|AppData/Local/hermes/state.db|sqlite|sessions.cwd,sessions.git_repo_root||
hermes|AppData/Local/hermes/profiles/*/state.db|sqlite|sessions.cwd,sessions.git_repo_root||
hermes|.hermes/projects.db|sqlite|projects.primary_path,project_folders.path||
hermes|.hermes/profiles/*/projects.db|sqlite|projects.primary_path,project_folders.path||
hermes|AppData/Local/hermes/projects.db|sqlite|projects.primary_path,project_folders.path||
hermes|AppData/Local/hermes/profiles/*/projects.db|sqlite|projects.primary_path,project_folders.path||
kilo-code|.local/share/kilo/*.db|sqlite|session.directory,project.worktree,project_directory.directory||
kiro|.local/share/kiro-cli/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|.local/share/amazon-q/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|Library/Application Support/kiro-cli/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|Library/Application Support/amazon-q/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|AppData/Local/kiro-cli/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|AppData/Local/amazon-q/data.sqlite3|sqlite|conversations.key,conversations_v2.key||
kiro|.config/Kiro/User/globalStorage/kiro.kiroagent/workspace-sessions/*/sessions.json|key|workspaceDirectory||
kiro|Library/Application Support/Kiro/User/globalStorage/kiro.kiroagent/workspace-sessions/*/sessions.json|key|workspaceDirectory||
kiro|AppData/Roaming/Kiro/User/globalStorage/kiro.kiroagent/workspace-sessions/*/sessions.json|key|workspaceDirectory||
muse-code|.local/share/muse/session-index.db|sqlite|sessions.workspace_root||
oh-my-pi|.omp/agent/history.db|sqlite|history.cwd||
ollama|.ollama/db.sqlite|sqlite|settings.working_dir||
ollama|Library/Application Support/Ollama/db.sqlite|sqlite|settings.working_dir||
ollama|AppData/Local/Ollama/db.sqlite|sqlite|settings.working_dir||
open-interpreter|.openinterpreter/sessions/*.jsonl.zst|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/sessions/*/*/*/*.jsonl.zst|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/archived_sessions/*.jsonl.zst|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/archived_sessions/*/*/*/*.jsonl.zst|head|cwd|.openinterpreter/worktrees|
open-interpreter|.openinterpreter/state_*.sqlite|sqlite|threads.cwd|.openinterpreter/worktrees|
openclaw|.openclaw*/state/openclaw.sqlite|sqlite|workspace_setup_state.workspace_path,projects.repo_root||
openclaw|.openclaw*/agents/*/sessions/*.jsonl|head|cwd||
openclaw|.clawdbot*/agents/*/sessions/*.jsonl|head|cwd||
opencode|.local/share/opencode/*.db|sqlite|session.directory,project.worktree,project_directory.directory||
opencode|.local/share/opencode/storage/session/*/*.json|key|directory||
pearai|.config/PearAI/User/globalStorage/state.vscdb|sqlite|ItemTable=PearAI.pearai-roo-cline.value.workspace,ItemTable=pearai.pearai-roo-cline.value.workspace||
pearai|.config/pearai/User/globalStorage/state.vscdb|sqlite|ItemTable=PearAI.pearai-roo-cline.value.workspace,ItemTable=pearai.pearai-roo-cline.value.workspace||
pearai|Library/Application Support/PearAI/User/globalStorage/state.vscdb|sqlite|ItemTable=PearAI.pearai-roo-cline.value.workspace,ItemTable=pearai.pearai-roo-cline.value.workspace||
pearai|AppData/Roaming/PearAI/User/globalStorage/state.vscdb|sqlite|ItemTable=PearAI.pearai-roo-cline.value.workspace,ItemTable=pearai.pearai-roo-cline.value.workspace||
pydantic-clai|.config/pydantic-clai2/sessions.db|sqlite|conversations.metadata.workspace||
qwen-code|.qwen/usage_record.jsonl|key|project||
qwen-code|.qwen/trustedFolders.json|names|||
tabby|.tabby/ee/db.sqlite|sqlite|repositories.git_url,provided_repositories.git_url||
windsurf|.local/share/devin/cli/sessions.db|sqlite|sessions.working_directory,sessions.workspace_dirs||
warp|.local/state/warp-terminal*/warp.sqlite|sqlite|ai_queries.working_directory||
warp|Library/Group Containers/2BBY89MBSN.dev.warp/Library/Application Support/dev.warp.Warp*/warp.sqlite|sqlite|ai_queries.working_directory||
warp|Library/Application Support/dev.warp.Warp*/warp.sqlite|sqlite|ai_queries.working_directory||
warp|AppData/Local/warp/Warp*/data/warp.sqlite|sqlite|ai_queries.working_directory||
windsurf|Library/Application Support/devin/cli/sessions.db|sqlite|sessions.working_directory,sessions.workspace_dirs||
windsurf|AppData/Roaming/devin/cli/sessions.db|sqlite|sessions.working_directory,sessions.workspace_dirs||
zed|.local/share/zed/threads/threads.db|sqlite|threads.folder_paths||
zed|Library/Application Support/Zed/threads/threads.db|sqlite|threads.folder_paths||
zed|AppData/Local/Zed/threads/threads.db|sqlite|threads.folder_paths||
zed|.var/app/dev.zed.Zed*/data/zed/threads/threads.db|sqlite|threads.folder_paths||
zed|.local/share/zed/db/*/db.sqlite|sqlite|sidebar_threads.folder_paths,sidebar_threads.main_worktree_paths,trusted_worktrees.absolute_path||
zed|Library/Application Support/Zed/db/*/db.sqlite|sqlite|sidebar_threads.folder_paths,sidebar_threads.main_worktree_paths,trusted_worktrees.absolute_path||
zed|AppData/Local/Zed/db/*/db.sqlite|sqlite|sidebar_threads.folder_paths,sidebar_threads.main_worktree_paths,trusted_worktrees.absolute_path||
zed|.var/app/dev.zed.Zed*/data/zed/db/*/db.sqlite|sqlite|sidebar_threads.folder_paths,sidebar_threads.main_worktree_paths,trusted_worktrees.absolute_path||

# deep volume sources (agent|files under a volume|method|keys|skip|needs)
agent-zero|chats/*/chat.json|key|acp_cwd,acp_additional_directories||

# deep project marks (names that make a directory a project although no state names it)
.aider.chat.history.md
.aider.input.history
.aider.llm.history
.crush
.crewai
.clai
.pydantic-ai-harness
.langgraph_api
taskweaver_config.json

# deep search skips (directories, from the root, that the search for those marks leaves out)
proc
sys
dev
run
boot
lib
lib64
snap
nix
net
afs
System
Library
Applications
Volumes
Windows
Program Files*
ProgramData
usr/bin
usr/include
usr/lib*
usr/sbin
usr/share
var/cache
var/lib/containerd
var/lib/containers
var/lib/docker
var/lib/flatpak
var/lib/snapd
*/.git
*/.cache
*/.npm
*/.cargo
*/.rustup
*/.gradle
*/.m2
*/.venv
*/__pycache__
*/node_modules
*/site-packages
*/AppData
*/Library/Caches
*/Library/Containers
*/Library/Group Containers
*/.local/share/containers
*/.local/share/docker

# deep places (agent|glob|under|stands for|needs|largest KiB)
## under: home, project, volume, temp (each temp directory) or root. stands for: empty for the path itself.
## needs: one of these must exist. ./x lies in the match, ../x beside it, x in the base; =text is in the file.
agent-zero|_a0_connector|temp|||
claude-code|claude|temp|||
claude-code|claude-[0-9]*|temp|||
claude-code|claude-*-cwd|temp|||
claude-code|cc-socks|temp|||
crewai|crewai:*.lock|temp|||
cursor|cursor-agent-logs-*|temp|||
cursor|*-cursor-zsh|temp|||
cursor|cursor-inno-updater-*.log|temp|||
gemini-cli|.gemini|temp|.gemini||
hermes|hermes-results|temp|||
kilo-code|kilo/remote-attachments|temp|||
kiro|kiro-log|temp|||
ollama|ollama-codex-models-*|temp|||
ollama|ollama-request-logs-*|temp|||
openclaw|openclaw|temp|||
openclaw|openclaw-[0-9]*|temp|||
openclaw|openclaw-state-locks-*|temp|||
opencode|opencode|temp|||
openhands|oh_editor_history_*|temp|||
pi|pi-bash-*.log|temp|||
roo-code|roo-cli-[0-9]*|temp|.vscode-mock/global-storage|./tasks|
roo-code|roo-cli-[0-9]*|temp|.vscode-mock||
shellgpt|chat_cache/*|temp|||
shellgpt|shell_gpt|temp|||
shellgpt|cache/[0-9a-f]???????????????????????????????|temp||chat_cache|
zed|zed-agent-terminal-*|temp|||

amp|etc/ampcode|root|||
amp|Library/Application Support/ampcode|root|||
amp|ProgramData/ampcode|root|||
augment|etc/augment|root|||
augment|ProgramData/augment|root|||
claude-code|etc/claude-code|root|||
claude-code|Library/Application Support/ClaudeCode|root|||
claude-code|Program Files/ClaudeCode|root|||
claude-code|ProgramData/ClaudeCode|root|||
codex-cli|etc/codex|root|||
crush|etc/crush|root|||
cursor|etc/cursor/*.json|root|||
cursor|Library/Application Support/Cursor/*.json|root|||
cursor|ProgramData/Cursor/*.json|root|||
cursor|etc/cursor/hooks|root|||
cursor|Library/Application Support/Cursor/hooks|root|||
cursor|ProgramData/Cursor/hooks|root|||
dify|opt/dify*/docker/.env|root|.dify/.env||
dify|opt/dify*/docker/volumes|root|.dify/volumes||
dify|srv/dify*/docker/.env|root|.dify/.env||
dify|srv/dify*/docker/volumes|root|.dify/volumes||
factory-droid|etc/factory/settings.json|root|||
factory-droid|Library/Application Support/Factory/settings.json|root|||
factory-droid|Program Files/Factory/settings.json|root|||
gemini-cli|etc/gemini-cli|root|||
gemini-cli|Library/Application Support/GeminiCli|root|||
gemini-cli|ProgramData/gemini-cli|root|||
goose|etc/goose|root|||
kilo-code|etc/kilo|root|||
kilo-code|Library/Application Support/kilo|root|||
kilo-code|ProgramData/kilo|root|||
langflow|opt/*/lib/python*/site-packages/langflow/langflow.db|root|.langflow/data/database.db||
langflow|opt/*/*/lib/python*/site-packages/langflow/langflow.db|root|.langflow/data/database.db||
langflow|opt/*/lib/python*/site-packages/langflow/langflow-pre.db|root|.langflow/pre/data/database.db||
langflow|opt/*/*/lib/python*/site-packages/langflow/langflow-pre.db|root|.langflow/pre/data/database.db||
muse-code|Library/Application Support/muse|root|||
ollama|etc/systemd/system/ollama.service*|root|||
opencode|etc/opencode|root|||
opencode|Library/Application Support/opencode|root|||
opencode|ProgramData/opencode|root|||
qwen-code|etc/qwen-code|root|||
qwen-code|Library/Application Support/QwenCode|root|||
qwen-code|ProgramData/qwen-code|root|||
windsurf|etc/windsurf|root|||
windsurf|etc/devin|root|||
windsurf|Library/Application Support/Windsurf|root|||
windsurf|Library/Application Support/Devin|root|||
windsurf|ProgramData/Windsurf|root|||
windsurf|ProgramData/Devin|root|||

claude-code|.claude-*|home|.claude|./.claude.json,./.credentials.json,./history.jsonl,./projects/*/*.jsonl,./file-history,./shell-snapshots|
claude-code|Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig|home|.claude||
codex-cli|Library/Developer/Xcode/CodingAssistant/codex|home|.codex||
claude-code|.config/git/ignore|home||=.claude/|
claude-desktop|.config/Claude*/vm_bundles/*/sessiondata.img|home|||
claude-desktop|Library/Application Support/Claude*/vm_bundles/*/sessiondata.img|home|||
claude-desktop|AppData/Roaming/Claude*/vm_bundles/*/sessiondata.img|home|||
claude-desktop|AppData/Local/Claude*/vm_bundles/*/sessiondata.img|home|||
claude-desktop|AppData/Local/Packages/*Claude_*/LocalCache/Roaming/Claude*/vm_bundles/*/sessiondata.img|home|||
continue|[0-9]???????T??????_session.md|home|||
continue|Desktop/[0-9]???????T??????_session.md|home|||
continue|Documents/[0-9]???????T??????_session.md|home|||
continue|Downloads/[0-9]???????T??????_session.md|home|||
copilot-desktop|.copilot/repos/*/.git/config|home|||
copilot-desktop|.copilot/repos/*/.git/HEAD|home|||
copilot-desktop|.copilot/repos/*/.git/FETCH_HEAD|home|||
copilot-desktop|.copilot/repos/*/.git/refs|home|||
copilot-desktop|.copilot/repos/*/.git/packed-refs|home|||
copilot-desktop|.copilot/repos/*/.git/logs|home|||
dify|dify*/docker/.env|home|.dify/.env||
dify|dify*/docker/volumes|home|.dify/volumes||
dify|*/dify*/docker/.env|home|.dify/.env||
dify|*/dify*/docker/volumes|home|.dify/volumes||
crewai|.local/share/*/memory|home||../latest_kickoff_task_outputs.db|
crewai|.local/share/*/qdrant|home||../latest_kickoff_task_outputs.db|
crewai|.local/share/*/chroma.sqlite3*|home||../latest_kickoff_task_outputs.db|
crewai|Library/Application Support/*/memory|home||../latest_kickoff_task_outputs.db|
crewai|Library/Application Support/*/qdrant|home||../latest_kickoff_task_outputs.db|
crewai|Library/Application Support/*/chroma.sqlite3*|home||../latest_kickoff_task_outputs.db|
gemini-cli|gemini-conversation-[0-9]*|home|||
hermes|.hermes/backups|home|||
hermes|.hermes/checkpoints/store/projects|home|||
hermes|.hermes/profiles/*/backups|home|||
hermes|.hermes/profiles/*/checkpoints/store/projects|home|||
hermes|AppData/Local/hermes/backups|home|||
hermes|AppData/Local/hermes/checkpoints/store/projects|home|||
hermes|AppData/Local/hermes/profiles/*/backups|home|||
hermes|AppData/Local/hermes/profiles/*/checkpoints/store/projects|home|||
langflow|*/lib/python*/site-packages/langflow/langflow.db|home|.langflow/data/database.db||
langflow|*/*/lib/python*/site-packages/langflow/langflow.db|home|.langflow/data/database.db||
langflow|.local/share/*/*/langflow/lib/python*/site-packages/langflow/langflow.db|home|.langflow/data/database.db||
langflow|*/lib/python*/site-packages/langflow/langflow-pre.db|home|.langflow/pre/data/database.db||
langflow|*/*/lib/python*/site-packages/langflow/langflow-pre.db|home|.langflow/pre/data/database.db||
langflow|.local/share/*/*/langflow/lib/python*/site-packages/langflow/langflow-pre.db|home|.langflow/pre/data/database.db||
langflow|*/Lib/site-packages/langflow/langflow.db|home|.langflow/data/database.db||
langflow|*/*/Lib/site-packages/langflow/langflow.db|home|.langflow/data/database.db||
ollama|.ollama/models/blobs/*|home|||64
open-interpreter|.ipython/profile_default/history.sqlite|home||.config/open-interpreter,Library/Application Support/open-interpreter,AppData/Local/open-interpreter|
openclaw|*-openclaw-backup.tar.gz|home|||

codex-cli|error.log|project||=new_task: created id=|
continue|[0-9]???????T??????_session.md|project|||
crewai|.checkpoints|project||.crewai|
gemini-cli|gemini-conversation-[0-9]*|project|||
kilo-code|.git/kilo|project|||
nanobot|triggers/inbox|project||triggers/triggers.json,triggers/runs,cron/jobs.json,.nanobot,HEARTBEAT.md|
nanobot|triggers/processing|project||triggers/triggers.json,triggers/runs,cron/jobs.json,.nanobot,HEARTBEAT.md|
nanobot|triggers/failed|project||triggers/triggers.json,triggers/runs,cron/jobs.json,.nanobot,HEARTBEAT.md|
nanobot|sessions/*.jsonl|project||.nanobot,sessions/cli_direct.jsonl|
openclaw|*-openclaw-backup.tar.gz|project|||
opencode|.git/opencode|project|||
project|.langgraph_api|project|||
project|taskweaver_config.json|project|||
project|workspace/sessions|project||taskweaver_config.json|
project|logs|project||taskweaver_config.json|

ollama|models/manifests|volume|||
ollama|models/blobs/*|volume|||64
hermes|backups|volume|||
jetbrains-ai|.config/JetBrains/*/workspace/*.xml|home||=ChatSessionStateTemp|
jetbrains-ai|Library/Application Support/JetBrains/*/workspace/*.xml|home||=ChatSessionStateTemp|
jetbrains-ai|AppData/Roaming/JetBrains/*/workspace/*.xml|home||=ChatSessionStateTemp|

# deep exceptions (paths of a home that are taken although they are excluded)
.openclaw*/workspace*/dev
.openclaw*/workspace*/git
.openclaw*/workspace*/npm
.openclaw*/workspace*/tmp
.openclaw*/workspace*/tools
.openclaw*/skills*/dev
.openclaw*/skills*/git
.openclaw*/skills*/npm
.openclaw*/skills*/tmp
.openclaw*/skills*/tools

# deep snapshots (git repositories in which an agent keeps earlier versions of files)
## A line that is also an exclusion is lifted. After .git/refs comes the name of the agent.
.cline/data/checkpoints
*/globalStorage/saoudrizwan.claude-dev*/checkpoints
*/globalStorage/rooveterinaryinc.roo-c*/checkpoints
*/globalStorage/kilocode.kilo-code*/checkpoints
*/globalStorage/pearai.pearai-roo-cline*/checkpoints
.vscode-mock/global-storage*/checkpoints
.kilocode/cli/global*/checkpoints
.local/share/kilo/snapshot
.local/share/opencode/snapshot
.gemini/history
.cache/.gemini/history
.qwen/history
.git/refs/cline/checkpoints

# deep snapshot objects (as deep places, for collect --deep and restore alone)
project|.git/objects|project||.git/opencode,.git/kilo,.git/refs/cline|

# deep startup files (under|glob)
## Read as text for the variables of the next section. under: home or root.
home|.profile
home|.bashrc
home|.bash_profile
home|.bash_login
home|.bash_aliases
home|.zshenv
home|.zprofile
home|.zshrc
home|.zlogin
home|.kshrc
home|.cshrc
home|.tcshrc
home|.login
home|.aliases
home|.exports
home|.pam_environment
home|.xprofile
home|.ssh/environment
home|.bashrc.d/*
home|.zshrc.d/*
home|.zshrc.local
home|.bashrc.local
home|.config/zsh/.zshenv
home|.config/zsh/.zprofile
home|.config/zsh/.zshrc
home|.oh-my-zsh/custom/*.zsh
home|.config/fish/config.fish
home|.config/fish/fish_variables
home|.config/fish/conf.d/*.fish
home|.config/fish/functions/*.fish
home|.config/environment.d/*.conf
home|.config/systemd/user/*.service
home|.config/powershell/*[Pp]rofile.ps1
home|Documents/PowerShell/*[Pp]rofile.ps1
home|Documents/WindowsPowerShell/*[Pp]rofile.ps1
home|OneDrive*/Documents/PowerShell/*[Pp]rofile.ps1
home|OneDrive*/Documents/WindowsPowerShell/*[Pp]rofile.ps1
root|etc/environment
root|etc/environment.d/*.conf
root|etc/profile
root|etc/profile.d/*.sh
root|etc/bash.bashrc
root|etc/bashrc
root|etc/zshenv
root|etc/zprofile
root|etc/zshrc
root|etc/zsh/z*
root|etc/fish/config.fish
root|etc/fish/conf.d/*.fish

# deep variables (agent|variable|glob below its value|stands for)
## With no agent, only what the home table names is taken. tmp marks a temp directory.
|XDG_CONFIG_HOME||.config
|XDG_DATA_HOME||.local/share
|XDG_STATE_HOME||.local/state
|XDG_CACHE_HOME||.cache
|FLATPAK_XDG_CONFIG_HOME||.config
|FLATPAK_XDG_DATA_HOME||.local/share
|TMPDIR||tmp
|TMP||tmp
|TEMP||tmp
|CLAUDE_CODE_TMPDIR||tmp
|VSCODE_APPDATA||.config
agent-zero|A0_COMPUTER_USE_HOST_ARTIFACT_ROOT||tmp/_a0_connector/computer_use
aider|AIDER_CHAT_HISTORY_FILE||.aider.chat.history.md
aider|AIDER_INPUT_HISTORY_FILE||.aider.input.history
aider|AIDER_LLM_HISTORY_FILE||.aider.llm.history
amp|AMP_HOME||.amp
amp|AMP_SETTINGS_FILE||.config/amp/settings.json
amp|AMP_LOG_FILE||.cache/amp/logs/cli.log
antigravity|GEMINI_HOME|antigravity-acp|.gemini/antigravity-acp
autogen-studio|AUTOGENSTUDIO_APPDIR||.autogenstudio
camel-ai|CAMEL_LOG_DIR||camel_logs
camel-ai|CAMEL_WORKDIR||camel_working_dir
claude-code|CLAUDE_CONFIG_DIR||.claude
claude-code|CLAUDE_SECURESTORAGE_CONFIG_DIR|.credentials.json|.claude/.credentials.json
claude-code|CLAUDE_CODE_DEBUG_LOGS_DIR||.claude/debug
claude-code|CLAUDE_CODE_PLUGIN_CACHE_DIR||.claude/plugins
claude-desktop|CLAUDE_USER_DATA_DIR||.config/Claude
cline|CLINE_DIR||.cline
cline|CLINE_DATA_DIR||.cline/data
cline|CLINE_SESSION_DATA_DIR||.cline/data/sessions
cline|CLINE_DB_DATA_DIR||.cline/data/db
codex-cli|CODEX_HOME||.codex
codex-cli|CODEX_SQLITE_HOME|*_[0-9]*.sqlite|.codex/*
continue|CONTINUE_GLOBAL_DIR||.continue
copilot-cli|COPILOT_HOME||.copilot
copilot-cli|COPILOT_HOME_OVERRIDE||.copilot
crewai|CREWAI_STORAGE_DIR|latest_kickoff_task_outputs.db|.local/share/crewai/*
crewai|CREWAI_STORAGE_DIR|flow_states.db|.local/share/crewai/*
crewai|CREWAI_STORAGE_DIR|memory|.local/share/crewai/*
crewai|CREWAI_STORAGE_DIR|qdrant|.local/share/crewai/*
crewai|CREWAI_STORAGE_DIR|chroma.sqlite3|.local/share/crewai/*
crush|CRUSH_GLOBAL_CONFIG||.config/crush
crush|CRUSH_GLOBAL_DATA||.local/share/crush
crush|CRUSH_CACHE_DIR||.cache/crush
cursor|CURSOR_CONFIG_DIR||.cursor
cursor|CURSOR_DATA_DIR||.cursor
deepagents-code|DEEPAGENTS_HOME||.deepagents
dify|DIFY_CONFIG_DIR||.config/difyctl
factory-droid|FACTORY_HOME_OVERRIDE|.factory|*
factory-droid|FACTORY_HOME_OVERRIDE|.factory-dev|*
factory-droid|FACTORY_LOG_FILE||.factory/logs/droid-log-single.log
factory-droid|FACTORY_RUNTIME_SETTINGS_PATH||.factory/settings.json
gemini-cli|GEMINI_CLI_HOME|.gemini|*
gemini-cli|GEMINI_CLI_SYSTEM_SETTINGS_PATH||etc/gemini-cli/settings.json
gemini-cli|GEMINI_CLI_SYSTEM_DEFAULTS_PATH||etc/gemini-cli/system-defaults.json
gemini-cli|GEMINI_CLI_TRUSTED_FOLDERS_PATH||.gemini/trustedFolders.json
goose|GOOSE_PATH_ROOT|config|.config/goose
goose|GOOSE_PATH_ROOT|data|.local/share/goose
goose|GOOSE_PATH_ROOT|state|.local/state/goose
goose|GOOSE_PATH_ROOT|.agents|.config/goose/*
gptme|GPTME_LOGS_HOME||.local/share/gptme/logs
hermes|HERMES_HOME||.hermes
kilo-code|KILO_DB||.local/share/kilo/kilo.db
kilo-code|KILO_CONFIG||.config/kilo/kilo.json
kilo-code|KILO_CONFIG_DIR||.config/kilo
kimi-cli|KIMI_SHARE_DIR||.kimi
kimi-code|KIMI_CODE_HOME||.kimi-code
kiro|KIRO_HOME||.kiro
langflow|LANGFLOW_CONFIG_DIR||.cache/langflow
letta|LETTA_HOME||.letta
letta|LETTA_LOCAL_BACKEND_DIR||.letta/lc-local-backend
letta|LETTA_TRANSCRIPT_ROOT||.letta/transcripts
llm|LLM_USER_PATH||.config/io.datasette.llm
local-deep-research|LDR_DATA_DIR||.local/share/local-deep-research
metagpt|METAGPT_PROJECT_ROOT|config/config2.yaml|.metagpt/*
metagpt|METAGPT_PROJECT_ROOT|logs|.metagpt/*
metagpt|METAGPT_PROJECT_ROOT|workspace/storage|.metagpt/*
mini-swe-agent|MSWEA_GLOBAL_CONFIG_DIR||.config/mini-swe-agent
mistral-vibe|VIBE_HOME||.vibe
muse-code|MUSE_INSTALL_DIR|.muse-*|.local/bin/*
muse-code|MUSE_PROJECTS_HOME||.muse/projects
muse-code|MUSE_AUTH_PATH||.config/muse/auth.json
n8n|N8N_USER_FOLDER|.n8n|*
n8n|N8N_STORAGE_PATH||.n8n/storage
n8n|DB_SQLITE_DATABASE||.n8n/database.sqlite
oh-my-pi|PI_CONFIG_DIR||.omp
ollama|OLLAMA_MODELS|manifests|.ollama/models/*
open-interpreter|INTERPRETER_HOME||.openinterpreter
openclaw|OPENCLAW_HOME|.openclaw*|*
openclaw|OPENCLAW_STATE_DIR||.openclaw
openclaw|OPENCLAW_CONFIG_PATH||.openclaw/openclaw.json
openclaw|OPENCLAW_WORKSPACE_DIR|*.md|.openclaw/workspace/*
openclaw|OPENCLAW_WORKSPACE_DIR|memory|.openclaw/workspace/*
openclaw|OPENCLAW_WORKSPACE_DIR|skills|.openclaw/workspace/*
opencode|OPENCODE_DB||.local/share/opencode/opencode.db
opencode|OPENCODE_CONFIG||.config/opencode/opencode.json
opencode|OPENCODE_CONFIG_DIR||.config/opencode
openhands|OPENHANDS_PERSISTENCE_DIR||.openhands
openhands|OPENHANDS_CONVERSATIONS_DIR||.openhands/conversations
pi|PI_CODING_AGENT_DIR||.pi/agent
pi|PI_CODING_AGENT_SESSION_DIR||.pi/agent/sessions/moved
qwen-code|QWEN_HOME||.qwen
qwen-code|QWEN_RUNTIME_DIR||.qwen
qwen-code|QWEN_CODE_SYSTEM_SETTINGS_PATH||etc/qwen-code/settings.json
qwen-code|QWEN_CODE_TRUSTED_FOLDERS_PATH||.qwen/trustedFolders.json
shellgpt|CHAT_CACHE_PATH|*|tmp/chat_cache/*
shellgpt|ROLE_STORAGE_PATH||.config/shell_gpt/roles
shellgpt|OPENAI_FUNCTIONS_PATH||.config/shell_gpt/functions
tabby|TABBY_ROOT||.tabby
vscode|VSCODE_PORTABLE|user-data/User|.config/Code/*
vscode|VSCODE_PORTABLE|user-data/logs|.config/Code/*
vscode|VSCODE_AGENT_FOLDER|data/User|.vscode-server/data/*
vscode|VSCODE_AGENT_FOLDER|data/logs|.vscode-server/data/*
codebuddy|CODEBUDDY_CONFIG_DIR||.codebuddy
codewhale|CODEWHALE_HOME||.codewhale
deepseek-harness|DSH_HOME||.dsh
grok-build|GROK_HOME||.grok
junie|JUNIE_HOME||.junie

# deep settings (agent|files under a home|method|keys|glob below the value|stands for)
## Places that an agent names in its own files. A last name of * stands for the name of what was found.
aider|.aider.conf.yml|key|chat-history-file||.aider.chat.history.md
aider|.aider.conf.yml|key|input-history-file||.aider.input.history
aider|.aider.conf.yml|key|llm-history-file||.aider.llm.history
claude-desktop|.config/Claude*/git-shadow/cli-temp-roots.json|paths|||tmp/*
claude-desktop|Library/Application Support/Claude*/git-shadow/cli-temp-roots.json|paths|||tmp/*
claude-desktop|AppData/Roaming/Claude*/git-shadow/cli-temp-roots.json|paths|||tmp/*
claude-desktop|AppData/Local/Claude*/git-shadow/cli-temp-roots.json|paths|||tmp/*
claude-desktop|AppData/Local/Packages/*Claude_*/LocalCache/Roaming/Claude*/git-shadow/cli-temp-roots.json|paths|||tmp/*
codex-cli|.codex/config.toml|key|sqlite_home|*_[0-9]*.sqlite|.codex/*
crush|.local/share/crush/projects.json|key|data_dir|crush.db|.crush/*
crush|.local/share/crush/projects.json|key|data_dir|logs|.crush/*
crush|AppData/Local/crush/projects.json|key|data_dir|crush.db|.crush/*
crush|AppData/Local/crush/projects.json|key|data_dir|logs|.crush/*
mistral-vibe|.vibe/config.toml|key|save_dir||.vibe/logs/session
openclaw|.openclaw*/state/openclaw.sqlite|sqlite|backup_runs.archive_path||.openclaw/backups/*
pi|.pi/agent/settings.json|key|sessionDir||.pi/agent/sessions/moved
qwen-code|.qwen/settings.json|key|runtimeOutputDir||.qwen
roo-code|.config/*/User/settings.json|key|roo-cline.customStoragePath|tasks|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|.config/*/User/settings.json|key|roo-cline.customStoragePath|settings|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|Library/Application Support/*/User/settings.json|key|roo-cline.customStoragePath|tasks|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|Library/Application Support/*/User/settings.json|key|roo-cline.customStoragePath|settings|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|AppData/Roaming/*/User/settings.json|key|roo-cline.customStoragePath|tasks|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|AppData/Roaming/*/User/settings.json|key|roo-cline.customStoragePath|settings|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|.*-server*/data/User/settings.json|key|roo-cline.customStoragePath|tasks|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
roo-code|.*-server*/data/User/settings.json|key|roo-cline.customStoragePath|settings|.config/Code/User/globalStorage/rooveterinaryinc.roo-cline/*
shellgpt|.config/shell_gpt/.sgptrc|key|CHAT_CACHE_PATH|*|tmp/chat_cache/*
shellgpt|.config/shell_gpt/.sgptrc|key|CACHE_PATH|*|tmp/cache/*

# transcript signs (agent|its folder|where a transcript lies in that|what it holds|other names in that folder)
## One record of a .jsonl file has every key, or key=value. Any other file has every word near its start.
qwen-code|.qwen|projects/*/chats/*.jsonl|sessionId,uuid,message.parts|settings.json,installation_id,tmp
claude-code|.claude|projects/*/*.jsonl|sessionId,uuid,type,message.content|history.jsonl,.claude.json,.credentials.json,settings.json,todos,statsig,shell-snapshots,file-history,session-env
claude-code|.claude|projects/*/*/subagents/agent-*.jsonl|sessionId,uuid,type,message.content|history.jsonl,.claude.json,.credentials.json,settings.json,todos,statsig,shell-snapshots,file-history,session-env
claude-code|.claude|history.jsonl|display,timestamp,project|.claude.json,.credentials.json,statsig,shell-snapshots,file-history,session-env
codex-cli|.codex|sessions/*/*/*/rollout-*.jsonl|type=session_meta,payload|config.toml,history.jsonl,auth.json,version.json,installation_id,shell_snapshots
codex-cli|.codex|archived_sessions/rollout-*.jsonl|type=session_meta,payload|config.toml,history.jsonl,auth.json,version.json,installation_id,shell_snapshots
codex-cli|.codex|sessions/*/*/*/rollout-*.jsonl|type=response_item,payload|config.toml,history.jsonl,auth.json
codex-cli|.codex|sessions/*/*/*/rollout-*.jsonl|record_type=state|config.toml,history.jsonl,auth.json
codex-cli|.codex|history.jsonl|session_id,ts,text|installation_id,shell_snapshots,archived_sessions
gemini-cli|.gemini|tmp/*/chats/session-*.jsonl|sessionId,projectHash,startTime|settings.json,installation_id,projects.json,oauth_creds.json
gemini-cli|.gemini|tmp/*/chats/session-*.json|sessionId,projectHash,messages|settings.json,installation_id,projects.json,oauth_creds.json
copilot-cli|.copilot|session-state/*.jsonl|type=session.start,data.sessionId|config.json,session-store.db,logs
copilot-cli|.copilot|session-state/*/events.jsonl|type=session.start,data.sessionId|config.json,session-store.db,logs
factory-droid|.factory|sessions/*/*.jsonl|type=session_start,id,title|settings.json,history.json,sessions-index.json
oh-my-pi|.omp/agent|sessions/*/*.jsonl|type=title,updatedAt,pad|agent.db,models.yml,config.yml,history.db
kimi-code|.kimi-code|sessions/*/*/agents/*/wire.jsonl|type=metadata,protocol_version|config.toml,session_index.jsonl,workspaces.json
kimi-cli|.kimi|sessions/*/*/wire.jsonl|message.type=TurnBegin,timestamp|config.toml,kimi.json
pi|.pi/agent|sessions/*/*.jsonl|type=session,id,cwd|settings.json,models.json,auth.json
openclaw|.openclaw|agents/*/sessions/*.jsonl|type=session,id,cwd|openclaw.json,clawdbot.json
letta|.letta|lc-local-backend/conversations/*/messages.jsonl|type=session,id,cwd|settings.json,sessions.jsonl
nanobot|.nanobot|sessions/*/*.jsonl|_type=metadata,key,created_at|config.json,workspace
nanobot|.nanobot|sessions/*/sessions.sqlite3|storage_meta,last_archived,pending_inputs|config.json,workspace
vscode|.config/Code/User|workspaceStorage/*/chatSessions/*.jsonl|kind,v.sessionId,v.requests|globalStorage
vscode|.config/Code/User|workspaceStorage/*/chatSessions/*.json|responderUsername,requests|globalStorage
continue|.continue|sessions/*.json|sessionId,workspaceDirectory,history|config.yaml,config.json,dev_data
cline|.cline|data/sessions/*/*.messages.json|sessionId,agent,messages|data
cline|.cline/data|tasks/*/ui_messages.json|ts,say|state,globalState.json,settings
amp|.local/share/amp|threads/T-*.json|id,created,messages|history.jsonl,secrets.json
openhands|.openhands|conversations/*/base_state.json|id,agent,llm|agent_settings.json,settings.json,profiles,cache
opencode|.local/share/opencode|storage/session/*/ses_*.json|id,version,time|auth.json,snapshot,log
opencode|.local/share/opencode|opencode*.db|session_share,project_id|auth.json,snapshot,storage
kilo-code|.local/share/kilo|kilo*.db|session_share,project_id|auth.json,snapshot,storage
hermes|.hermes|state.db|messages_fts,sessions,tool_call_id|SOUL.md,memories
openclaw|.openclaw|agents/*/agent/openclaw-agent.sqlite|schema_meta|openclaw.json,state
crush|.crush|crush.db|goose_db_version,parent_session_id|
goose|.local/share/goose|sessions/sessions.db|working_dir,content_json|projects.json
pydantic-clai|.config/pydantic-clai2|sessions.db|snapshot_messages|config.db

# container engines (data folder, or settings that may move one|under|glob)
data|root|var/lib/docker
data|root|var/lib/docker/containerd/daemon
data|root|var/snap/docker/common/var-lib-docker
data|root|var/snap/docker/common/var-lib-docker/containerd/daemon
data|root|var/lib/containers/storage
data|root|var/lib/containerd
data|root|var/lib/nerdctl
data|root|var/lib/rancher/k3s/agent/containerd
data|root|var/lib/rancher/rke2/agent/containerd
data|root|var/snap/microk8s/common/var/lib/containerd
data|root|ProgramData/Docker
## The data disk of Docker Desktop or Colima has no system around these.
data|root|docker
data|root|data/docker
data|root|version-pack-data/version-pack-data/docker
data|root|containerd
data|root|data/containerd
data|root|data/desktop-containerd/daemon
data|home|.local/share/docker
data|home|.local/share/docker/containerd/daemon
data|home|.local/share/containers/storage
data|home|.local/share/containerd
data|home|.local/share/nerdctl
settings|root|etc/docker/daemon.json
settings|root|etc/default/docker
settings|root|etc/sysconfig/docker
settings|root|etc/systemd/system/docker.service
settings|root|etc/systemd/system/docker.service.d/*.conf
settings|root|var/snap/docker/current/config/daemon.json
settings|root|var/snap/docker/[0-9]*/config/daemon.json
settings|root|ProgramData/Docker/config/daemon.json
settings|root|etc/containers/storage.conf
settings|root|etc/containerd/config.toml
settings|root|etc/nerdctl/nerdctl.toml
settings|home|.config/docker/daemon.json
settings|home|.config/containers/storage.conf
settings|home|.config/containerd/config.toml
settings|home|.config/nerdctl/nerdctl.toml

# guest places (a disk, or the folder that holds a rootfs|glob under a home)
folder|AppData/Local/Packages/*/LocalState
folder|AppData/Local/wsl/*
folder|AppData/Local/lxss
disk|AppData/Local/Packages/*/LocalState/ext4.vhdx
disk|AppData/Local/wsl/*/ext4.vhdx
disk|AppData/Local/Docker/wsl/*/*.vhdx
disk|AppData/Local/rancher-desktop/distro*/ext4.vhdx
disk|Library/Containers/com.docker.docker/Data/vms/*/data/Docker.*
disk|Library/Group Containers/*.dev.orbstack/data/data.img*
disk|Library/Application Support/rancher-desktop/lima/*/diffdisk
disk|.docker/desktop/vms/*/data/Docker.*
disk|.lima/*/diffdisk
disk|.lima/*/disk
disk|.lima/_disks/*/datadisk
disk|.colima/_lima/*/diffdisk
disk|.colima/_lima/*/disk
disk|.colima/_lima/_disks/*/datadisk
disk|.local/share/containers/podman/machine/*/*.raw
disk|.local/share/containers/podman/machine/*/*.qcow2
disk|.local/share/containers/podman/machine/*/*.vhdx
disk|.local/share/containers/podman/machine/wsl/wsldist/*/ext4.vhdx

# unreadable stores (kind of gap|pattern)
encrypted|*/ModularData/ai-agent/database.db
encrypted|*/cascade/*.pb
encrypted|*/cascade/*.pb.archived
encrypted|.gemini/antigravity*/conversations/*.pb
encrypted|.gemini/antigravity*/implicit/*.pb
encrypted|*com.openai.chat/conversations-v*/*.data
encrypted|*encrypted_databases/*.db
no_parser|camel_logs/*
no_parser|*/matterhorn/.matterhorn/*
no_parser|*workspace/storage/team/team.json
no_parser|*/coco/sessions/*.jsonl
no_parser|*/CherryStudio/cherrystudio.sqlite
no_parser|*/CherryStudio/Data/agents.db
no_parser|*/Qoder/User/globalStorage/state.vscdb

# restore points (exclusions that hold earlier versions of files, so that leaving one out is a gap)
*/checkpoints
*/backups
*/snapshot

# components (kind|agent|files|items|name|version|origin|project)
## What report lists as installed; docs/components.md describes the fields. These lines collect nothing.
skill||SKILL.md||name,@folder|version,metadata.version|source,homepage,metadata.source|
skill||.openhands*/microagents/**.md,.openhands*/skills/*.md,.pi/**/skills/*.md,.agents/skills/*.md||name,@stem|version||
command||commands/**.md,commands/**.toml,command/**.md,prompts/**.md,prompts/*.prompt,workflows/*.md,global_workflows/*.md,recipes/*.yaml||@stem|||
instructions||CLAUDE.md,CLAUDE.local.md,AGENTS.md,AGENTS.override.md,AGENT.md,GEMINI.md,QWEN.md,CRUSH.md,HERMES.md,.hermes.md,AmazonQ.md|||||
instructions|gptme|lessons/**.md|||||
instructions|oh-my-pi|RULES.md|||||
instructions|junie|guidelines.md|||||
instructions|warp|WARP.md|||||
instructions||SOUL.md,USER.md,IDENTITY.md,TOOLS.md,HEARTBEAT.md,BOOT.md,BOOTSTRAP.md,MEMORY.md,SYSTEM.md,APPEND_SYSTEM.md|||||
instructions||*instructions.md,.openhands_instructions,.goosehints,.augment-guidelines,user-guidelines.md,global_rules.md,output-styles/*.md|||||
instructions||.cursorrules,.windsurfrules,.clinerules,.continuerules,.roorules*,.rules,.clinerules/**.md,rules/**.md,rules/**.mdc,rules-*/**.md,steering/**.md|||||
subagent||agents/*.md,agent/*.md,.claude*/agents/**.md,agents/*.toml,droids/*.md,chatmodes/*.md,cli-agents/*.json,.kiro/agents/*.json||name,@stem|||
subagent|deepagents-code|agents/*/AGENTS.md||name,@folder|||
subagent||.roomodes,.kilocodemodes|||||
plugin||.claude-plugin/plugin.json,.codex-plugin/plugin.json,.cursor-plugin/plugin.json,.factory-plugin/plugin.json,.plugin/plugin.json||name,@folder.|version|repository,repository.url,homepage|
plugin||installed-plugins/**/plugin.json,openclaw.plugin.json,plugins/*/plugin.yaml||id,name,@folder|version|repository,homepage|
plugin||plugins/installed_plugins.json|plugins.*.*|@key|version|@market|projectPath
plugin||plugins/installed_plugins.json|plugins.*.version|@key|@value|@market|
plugin|codex-cli|config.toml|plugins.*|@key||@market|
plugin||opencode.json,opencode.jsonc,kilo.json,kilo.jsonc|plugin.*|@value|||
plugin|kimi-code|kimi.plugin.json,.kimi-plugin/plugin.json||name,@folder|version|homepage|
plugin|kimi-cli|plugins/*/plugin.json||name,@folder|version||
plugin|mistral-vibe|.vibe/plugins/*/plugin.json||name,@folder|version|repository,homepage|
plugin|oh-my-pi|plugins/package.json|dependencies.*|@key|@value||
plugin|pi|settings.json|packages.*|@value,source|||
extension||extensions/extensions.json|*|identifier.id|version|metadata.source|
extension||extensions/*/gemini-extension.json,extensions/*/qwen-extension.json||name,@folder|version||
extension|claude-desktop|Claude Extensions/*/manifest.json||name,@folder|version|repository.url,homepage|
script||.omp/**/extensions/*.[jt]s,.omp/**/extensions/*/index.[jt]s,.omp/**/hooks/*/*.[jt]s,.omp/**/tools/*.[jt]s,.vibe/tools/*.py|||||
script||plugin/*.[jt]s,plugins/*.[jt]s,.pi/**/extensions/*.[jt]s,hooks/*.sh,hooks/*.py,hooks/*.ps1,hooks/*.[jt]s,hooks/*/handler.*,.clinerules/hooks/*,Cline/Hooks/*,.cline/hooks/*|||||
account|claude-code|.claude.json|oauthAccount|emailAddress||organizationName,organizationUuid|
account|codex-cli|auth.json|tokens.id_token|email||*/auth.organizations.*.title,*/auth.chatgpt_account_id|
account||google_accounts.json|active|@value|||
account||oauth_creds.json|id_token|email||hd|
account|copilot-cli|.copilot/config.json|logged*n*sers.*|login||host|
account|copilot|github-copilot/apps.json,github-copilot/hosts.json|*|user||@key|
account|shared|gh/hosts.yml,GitHub CLI/hosts.yml|*|user||@key|
account|cursor|cli-config.json|authInfo|email||teamName,teamId|
account|cline|globalState.json|userInfo|email||organizations.*.name|
account||opencode/auth.json,kilo/auth.json,agent/auth.json|*|email,access.*/profile.email||@key|
account|openclaw|auth-profiles.json|profiles.*|email||provider|
credential||io.datasette.llm/keys.json,chatgpt-auth.json|||||
credential||auth.json,.credentials.json,oauth_creds.json,*oauth-token*,secrets.json,secrets.yaml,secrets.env,credentials.toml,auth-profiles.json,gemini-credentials.json|||||
credential||.oauth_token,.api_key,api_key.txt,gateway.token,.session_ingress_token,kiro-auth-token*.json,.factory*/auth.*,github-copilot/auth.db,secret_key,.secret_key,.jwt_secret|||||
## Files that may name a script to start. collect --deep looks for these too, so each is whole and has no **.
settings||.claude/settings*.json,.claude.json,.mcp.json,.claude/plugins/cache/*/*/*/hooks/hooks.json,.claude/plugins/cache/*/*/*/.mcp.json|||||
settings||.*/hooks.json,.*/mcp*.json,.*/settings.json,.*/settings/mcp.json,.*/hooks/*.json,.*/agents/*.json,.kiro/hooks/*.hook,.vscode/tasks.json|||||
settings||.kimi/config.toml,.kimi-code/config.toml,.vibe/config.toml,.vibe/hooks.toml,.deepagents/.mcp.json,.omp/agent/mcp.json,.config/gptme/config.toml,gptme.toml|||||
settings||.junie/config.json,.junie/mcp/mcp.json,.ai/mcp/mcp.json,.warp/.mcp.json,.grok/config.toml|||||
settings||.codex/config.toml,.gemini/*/hooks.json,.gemini/*/mcp_config.json,.*/extensions/*/*-extension.json,.*/extensions/*/hooks/hooks.json|||||
settings||.codeium/*/mcp_config.json,.codeium/*/hooks.json,.continue/config.*,.continue/mcpServers/*,.hermes/config.yaml,.openclaw/openclaw.json,.nanobot/config.json|||||
settings||opencode.json*,kilo.json*,crush.json,.crush.json,.config/opencode/*.json*,.config/kilo/*.json*,.config/crush/crush.json,.config/goose/config.yaml|||||
settings||.config/amp/settings.json,.config/zed/settings.json,.config/muse/*.json,.pi/agent/mcp.json,.aws/amazonq/mcp.json,.cline/data/settings/*mcp_settings.json|||||
settings||.config/*/claude_desktop_config.json,.config/*/User/mcp.json,.config/*/User/globalStorage/*/settings/*mcp_settings.json|||||
settings||Library/Application Support/*/claude_desktop_config.json,Library/Application Support/*/User/mcp.json,Library/Application Support/*/User/globalStorage/*/settings/*mcp_settings.json|||||
settings||AppData/Roaming/*/claude_desktop_config.json,AppData/Roaming/*/User/mcp.json,AppData/Roaming/*/User/globalStorage/*/settings/*mcp_settings.json|||||
settings||etc/claude-code/*.json,etc/codex/*.toml,etc/cursor/*.json,etc/gemini-cli/*.json,Library/Application Support/ClaudeCode/*.json,Program*/ClaudeCode/*.json|||||
'@
# END generated by collectors/refresh.py

Invoke-Main $PSBoundParameters; exit $script:ExitCode
