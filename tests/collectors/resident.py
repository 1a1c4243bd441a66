"""One PowerShell that runs script after script. A new one spends two seconds on warming up before each run.

Each run has its own script scope. A test of the process itself, such as its limits or signals, starts a new one.
"""

import atexit
import functools
import json
import os
import select
import subprocess

import support

_SERVE = """
while ($line = [Console]::In.ReadLine()) {
    $folder, $command = ConvertFrom-Json $line
    Set-Location -LiteralPath $folder
    [Environment]::CurrentDirectory = $folder
    $errors, $global:LASTEXITCODE = [IO.StringWriter]::new(), $null
    [Console]::SetError($errors)
    $lines = @(Invoke-Expression $command)
    $answer = $global:LASTEXITCODE, (-join @(foreach ($one in $lines) { "$one`n" })), "$errors"
    [Console]::Out.WriteLine((ConvertTo-Json $answer -Compress -EscapeHandling EscapeNonAscii))
}
"""
_MOST_SECONDS = 300


@functools.lru_cache(maxsize=None)
def _process():
    line = [support.need("pwsh"), "-NoProfile", "-NonInteractive", "-Command", _SERVE]
    process = subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    atexit.register(process.communicate)
    return process


def _quoted(word):
    return word if word.startswith("-") else "'" + word.replace("'", "''") + "'"


def run(script, *argv):
    assert "-r" in argv, "a live run needs a chroot"
    command = "& " + " ".join(_quoted(str(word)) for word in (script, *argv))
    process = _process()
    try:
        process.stdin.write(json.dumps([os.getcwd(), command]).encode("ascii") + b"\n")
        process.stdin.flush()
        assert select.select([process.stdout], [], [], _MOST_SECONDS)[0], f"no end to {command}"
        return support.Result(*json.loads(process.stdout.readline().decode("ascii")))
    except BaseException:  # its late answer must not pass for that of the next test
        process.kill()
        _process.cache_clear()
        raise
