# Makes the collector's own code take this machine for a live Windows host, whose drives are the folders of $Drives.
# Only the calls that reach the system are replaced. Like NTFS, the stand-in ignores case.
$script:OnUnix, $script:Separator, $script:LongPrefix = $false, '\', '\\?\'
$env:COMPUTERNAME, $env:SystemDrive = 'DESK-7', 'C:'

function ConvertTo-RealPath([string] $local) {
    if ($local.StartsWith($script:Options.OutputDir) -or $local.StartsWith($Drives)) { return $local }
    if ($local -cnotmatch '\A\\\\\?\\[A-Z]:\\[^/]*\z') { throw "not a long Windows path: $local" }
    $path = $Drives
    foreach ($name in $local.Remove(5, 1).Substring(4).Split('\') -ne '') {
        $there = if ([IO.Directory]::Exists($path)) { [IO.Directory]::GetFileSystemEntries($path) -eq "$path/$name" }
        $path = if ($there) { @($there)[0] } else { "$path/$name" }
    }
    $path
}

Wrap Open-Shared
Wrap Measure-Tree
function Measure-Tree($local) { Real-Measure-Tree (ConvertTo-RealPath $local) }
function Initialize-System { }
function Read-Status { process { Get-WindowsStatus (ConvertTo-RealPath $_) } }
function Open-Shared { process { ConvertTo-RealPath $_ | Real-Open-Shared } }
function Get-LinkText($local) { [IO.FileInfo]::new((ConvertTo-RealPath $local)).LinkTarget }
function Get-Listing($local) {
    $real = ConvertTo-RealPath $local
    try { $names = foreach ($path in [IO.Directory]::GetFileSystemEntries($real)) { $path.Split('/')[-1] } }
    catch { return @{ Names = [string[]]@(); Error = Get-Reason $_ } }
    @{ Names = [string[]]@($names | Sort-Object); Error = '' }
}

function New-Key($values, $below) {
    $key = [pscustomobject]@{ Values = $values; Below = $below }
    $key | Add-Member ScriptMethod GetValue { param($name) , $this.Values[$name] }
    $key | Add-Member ScriptMethod GetSubKeyNames { @($this.Below.Keys) }
    $key | Add-Member ScriptMethod Close { }
    $key | Add-Member ScriptMethod OpenSubKey {
        param($name)
        if ($this.Below[$name] -eq 'locked') { throw [UnauthorizedAccessException]::new() }
        New-Key @{ ProfileImagePath = $this.Below[$name] }
    }
    $key
}

function Open-MachineKey([string] $name) {
    if ($name.EndsWith('\ProfileList')) { return New-Key @{} $Profiles }
    New-Key @{
        TimeZoneKeyName = "W. Europe Standard Time`0junk"; Bias = -60; StandardBias = 0; DaylightBias = -60
        DaylightStart = [byte[]](0, 0, 3, 0, 5, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0)
        StandardStart = [byte[]](0, 0, 10, 0, 5, 0, 3, 0, 0, 0, 0, 0, 0, 0, 0, 0)
    }
}

# The output folder is a real one, for which Windows' way of joining paths would not do.
Wrap Join-Local
function Join-Local($directory, $name) {
    if ($directory[0] -eq '/') { "$directory/$name" } else { Real-Join-Local $directory $name }
}
function Set-Private { }
function Open-Output($output) {
    $output.Folder, $output.Stem, $output.Started = $output.Shown, 'desk', [DateTime]::UtcNow
    $output.HiddenName = '.desk.partial'
    $output.Staging = [IO.Directory]::CreateDirectory("$($output.Folder)/$($output.HiddenName)").FullName
}
