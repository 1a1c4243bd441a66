#!/bin/sh
# Collects what AI coding agents left on a host or a mounted image, with nothing but the base system.
# It gives what `doubleagent.py collect` gives. See docs/endpoint-scripts.md, or run it with --help.
#
# It is one file because a console uploads only one. Its parts, in order:
#   the shell   options, the output folder, signals, and naming a finished collection
#   the engine  an awk program, one variable per job, that finds, copies and lists
#   the catalog a copy of catalog.txt, which says all there is to know about each agent
# Nothing runs before the last line, so a download that was cut short does nothing.
#
# shellcheck disable=SC2016  # the dollar signs in single quotes are for the commands that awk starts

usage() {
    printf '%s\n' 'usage: sh collect-agent-artifacts.sh [options]

  -o, --output DIR      where to write (default: the current directory)
  -r, --root DIR        collect from a mounted image instead of this host
  -u, --users NAMES     only these users, comma-separated
  -p, --project DIR     also this project (repeatable); with -r, include the mount point
  --full                also take caches, binaries and other excluded trees
  --no-secrets          leave out credential files, and the chats that some hold
  --no-projects         do not discover project directories
  --no-docker           do not look at volumes or containers
  --no-guests           leave containers and WSL unread, as gaps
  --host NAME           the host name to record
  --max-file-size MIB   skip larger files (256; 0 lifts it)
  --max-seconds N       stop copying after N seconds; transcripts go first
  -k, --keep            keep an unpacked copy beside the archive
  --inventory           write nothing; print who uses which agent as JSON Lines
  --list                print the catalog and stop
  -q, --quiet           print no progress
  --version             print the version and stop

Exit code: 0 done, even with unreadable paths; 2 bad usage or nothing written; 130 interrupted.'
}

die() {
    printf 'error: %s\n' "$1" >&2
    exit 2
}

# Not the PATH of the caller: a collector that runs as root must not start what a user left there.
set_environment() {
    PATH=${DOUBLEAGENT_PATH:-/usr/bin:/bin:/usr/sbin:/sbin:/run/current-system/sw/bin}
    export PATH LC_ALL=C COPYFILE_DISABLE=1 QUOTING_STYLE=literal
    unset BASH_ENV CDPATH ENV GZIP POSIXLY_CORRECT TAR_OPTIONS TAR_READER_OPTIONS TAR_WRITER_OPTIONS
    unset CATALOG # if it was exported, it would go to every command
    umask 077
    trap : PIPE  # a console that went away must not end the run before it has tidied up
    trap '' XFSZ # a limit on file size then shows as an error message
}

# The engine reads each DA_ variable from its environment, where no character needs escaping.
set_defaults() {
    export DA_VERSION="$VERSION" DA_ARGUMENTS="$*" DA_ROOT=/ DA_GIVEN_ROOT='' DA_OUTPUT='' DA_USERS='' DA_PROJECTS=0
    export DA_FULL=0 DA_NO_SECRETS=0 DA_NO_PROJECTS=0 DA_NO_DOCKER=0 DA_NO_GUESTS=0 DA_KEEP=0 DA_QUIET=0
    export DA_MAX_FILE_SIZE=256 DA_MAX_SECONDS=0 DA_CWD DA_STARTED DA_STEM='' DA_REAL_OUTPUT='' DA_HASH=''
    export DA_HOST='' DA_SHELL=$$
    task=collect staging='' engine_pid='' gzip_pid=''
}

set_value() {
    case $1 in
        --max-*) case $2 in '' | *[!0-9]*) die "$1: '$2' is not a whole number of 0 or more" ;; esac ;;
    esac
    case $1 in
        -o | --output) DA_OUTPUT=$2 ;;
        # An unset shell variable must not turn the collection of an image into that of this machine.
        -r | --root) [ -n "$2" ] || die "-r: no directory is named"; DA_GIVEN_ROOT=$2 ;;
        -u | --users) DA_USERS="$DA_USERS,$2" ;;
        -p | --project)
            [ -n "$2" ] || die "-p: no directory is named"
            DA_PROJECTS=$((DA_PROJECTS + 1))
            export "DA_PROJECT_$DA_PROJECTS=$2"
            ;;
        --host) DA_HOST=$2 ;;
        --max-file-size) DA_MAX_FILE_SIZE=$2 ;;
        --max-seconds) DA_MAX_SECONDS=$2 ;;
        *) die "$1: no such option takes a value; see --help" ;;
    esac
}

set_flag() {
    case $1 in
        --full) DA_FULL=1 ;;
        --no-secrets) DA_NO_SECRETS=1 ;;
        --no-projects) DA_NO_PROJECTS=1 ;;
        --no-docker) DA_NO_DOCKER=1 ;;
        --no-guests) DA_NO_GUESTS=1 ;;
        -k | --keep) DA_KEEP=1 ;;
        -q | --quiet) DA_QUIET=1 ;;
        --inventory) task=inventory ;;
        --list) trap - PIPE; printf '%s' "$catalog"; exit ;;
        --version) printf '%s\n' "$VERSION"; exit ;;
        -h | --help) usage; exit ;;
        --deep) die "--deep needs Python: run doubleagent.py collect" ;;
        *) die "$1: no such option; see --help" ;;
    esac
}

parse_options() {
    while [ $# -gt 0 ]; do
        word=$1
        shift
        case $word in
            -[orup] | --output | --root | --users | --project | --host | --max-file-size | --max-seconds)
                case ${1--missing} in -?*) die "$word: a value must follow" ;; esac
                set_value "$word" "$1"
                shift
                ;;
            --*=*) set_value "${word%%=*}" "${word#*=}" ;;
            -[orup]*) set_value "${word%"${word#??}"}" "${word#??}" ;;
            -[kq][!-]*) set -- "${word%"${word#??}"}" "-${word#??}" "$@" ;;
            *) set_flag "$word" ;;
        esac
    done
}

# Sets $real. The dot keeps a line feed at the end of the name.
find_real_path() {
    case $1 in /*) real=$1 ;; *) real=./$1 ;; esac
    real=$(cd -P "$real" 2>/dev/null && pwd -P && echo .) || return
    real=${real%??}
    case $real in //*) real=${real#/} ;; esac
}

open_root() {
    [ -n "$DA_GIVEN_ROOT" ] || return 0
    [ -e "$DA_GIVEN_ROOT" ] || die "$DA_GIVEN_ROOT: No such file or directory"
    [ -d "$DA_GIVEN_ROOT" ] || die "$DA_GIVEN_ROOT: not a directory; mount or unpack the image first"
    { [ -r "$DA_GIVEN_ROOT" ] && find_real_path "$DA_GIVEN_ROOT"; } || die "$DA_GIVEN_ROOT: Permission denied"
    DA_ROOT=$real
}

require() {
    for program; do
        command -v "$program" >/dev/null || die "$program is not in $PATH; DOUBLEAGENT_PATH can name other folders"
    done
}

choose_hash() {
    for DA_HASH in sha256sum 'shasum -a 256' 'sha256 -r' 'openssl dgst -sha256 -r'; do
        case $(hash_input 2>/dev/null </dev/null) in e3b0c44298fc1c14*) return ;; esac
    done
    die "no program for SHA-256 was found: sha256sum, shasum, sha256 or openssl"
}

hash_input() {
    $DA_HASH
}

# In the background, because a shell holds back its traps while it waits for a command in the foreground.
start_engine() {
    printf '%s' "$catalog" | DA_TASK=$1 awk "$AWK_TEXT$AWK_LOG$AWK_CATALOG$AWK_FILES$AWK_ROOT$AWK_HOST$AWK_HOMES\
$AWK_GAPS$AWK_SEARCH$AWK_VOLUMES$AWK_STRAYS$AWK_GUESTS$AWK_WORKSPACES$AWK_REFERENCES$AWK_PROJECTS$AWK_WALK$AWK_SURVEY\
$AWK_STORE$AWK_COPY$AWK_MANIFEST$AWK_INVENTORY$AWK_MAIN" &
    engine_pid=$!
}

run_engine() {
    start_engine "$1"
    wait "$engine_pid" || { engine_pid=''; return 2; }
    engine_pid=''
}

# Makes the hidden folder in which everything is written first, and enters it.
claim_name() {
    [ ! -e "$output" ] || [ -d "$output" ] || die "$output: not a directory"
    why=$(mkdir -p -- "$output" 2>&1) || die "$output: ${why##*: }"
    find_real_path "$output" || die "$output: Permission denied"
    DA_REAL_OUTPUT=$real
    while :; do
        DA_STEM=$1_$(date -u +%Y%m%dT%H%M%SZ)_agent-artifacts
        stem=${real%/}/$DA_STEM draft=${real%/}/.$DA_STEM.partial
        if [ ! -e "$stem.tar.gz" ] && [ ! -e "$stem.manifest.jsonl" ] && [ ! -e "$stem" ]; then
            why=$(mkdir "$draft" 2>&1) && break
            [ -e "$draft" ] || die "$output: ${why##*: }"
        fi
        sleep 1 # another run took the name of this second
    done
    staging=$draft
    cd "$staging" || die "$output: cannot enter $staging"
}

# The engine writes the tar stream. A pipeline gives only its last status, so a file tells of the engine.
write_archive() {
    {
        start_engine collect
        echo "$engine_pid" >engine.pid
        wait "$engine_pid" 2>/dev/null && : >engine.done # a shell would print the command that an interrupt ended
        [ $? != 137 ] || echo "error: awk was killed, perhaps for lack of memory" >&2
        rm -f engine.pid
    } | gzip -4 >archive &
    gzip_pid=$!
    wait "$gzip_pid" || return
    gzip_pid=''
    [ -e engine.done ]
}

# The archive comes last: once it is there, so is the rest.
publish() {
    digest=$(hash_input <archive) && digest=${digest%% *} &&
        printf '%s  %s\n' "$digest" "$DA_STEM.tar.gz" >sidecar &&
        mv manifest.jsonl "$stem.manifest.jsonl" && mv collection.json "$stem.collection.json" &&
        mv collector.log "$stem.log" && mv sidecar "$stem.tar.gz.sha256" && mv archive "$stem.tar.gz"
}

keep_copy() {
    { mkdir copy && gzip -dc "$stem.tar.gz" | (cd copy && tar -xof - 2>../why) && mv copy "$stem"; } ||
        die "$stem: $(sed -n '1s/.*: //p' why); the archive is complete, but -k left no copy"
    printf 'unpacked: %s\n' "$stem" || :
}

clean_up() {
    trap '' HUP INT TERM
    [ -z "$staging" ] || [ ! -s "$staging/engine.pid" ] || read -r engine_pid <"$staging/engine.pid"
    for pid in $engine_pid $gzip_pid; do kill "$pid" 2>/dev/null; done
    [ -n "$staging" ] || return 0
    [ -e "$stem.tar.gz" ] || rm -f "$stem.manifest.jsonl" "$stem.collection.json" "$stem.log" "$stem.tar.gz.sha256"
    cd / || return
    # A copy that is still running can add a file behind rm, but not once the folder is gone.
    for pause in 0 1 1 2 4; do
        sleep "$pause"
        rm -rf "$staging" 2>/dev/null && break
    done
}

collect() {
    require chmod cmp gzip mkdir mv od rm tar touch wc
    choose_hash
    label=$(run_engine label) || exit 2
    output=${DA_OUTPUT:-.}
    claim_name "$label"
    { write_archive && publish; } ||
        die "$output: no collection was written; if the disk is full, give -o a folder on another disk"
    cat summary
    printf 'sha256: %s\n' "$digest"
    [ "$DA_KEEP" = 0 ] || keep_copy
}

main() {
    [ -z "${ZSH_VERSION-}" ] || emulate sh # a console on macOS may hand the script to zsh
    catalog=$CATALOG
    set_environment
    set_defaults "$@"
    parse_options "$@"
    require awk cat date dd find ls readlink stat tr uname
    DA_STARTED=$(date +%s)
    find_real_path . && DA_CWD=$real
    open_root
    trap clean_up EXIT
    trap 'echo "error: interrupted" >&2; exit 130' HUP INT TERM
    if [ "$task" = inventory ]; then run_engine inventory; else collect; fi
}

# The engine keeps to what gawk, mawk, busybox awk and the awk of macOS have in common. Names after a wide gap in a
# parameter list are local variables. A "local" path starts with a dot, which stands for the root, and has no link.

AWK_TEXT='
# Text: cutting, sorting, quoting and escaping. Strings are bytes.

function set_up_text(    code) {
    CONVFMT = OFMT = "%.0f"    # sizes and times past 2^31 must not turn into 2.1e+09
    APOSTROPHE = "\047"
    NUL = sprintf("%c", 0)    # empty in an awk whose strings cannot hold one
    for (code = 1; code < 256; code++) { BYTE[code] = sprintf("%c", code); CODE[BYTE[code]] = code }
}

function starts(text, prefix) { return substr(text, 1, length(prefix)) == prefix "" }
function holds(text, part) { return part == "" || index(text, part) }
function trim(text) { sub(/^[ \t\r]+/, "", text); sub(/[ \t\r]+$/, "", text); return text }
function parent(path) { return match(path, /.*\//) ? substr(path, 1, RLENGTH - 1) : path }
function last_name(path) { return match(path, /.*\//) ? substr(path, RLENGTH + 1) : path }
function ends(text, suffix) { return substr(text, length(text) - length(suffix) + 1) == suffix "" }
function within(path, folder) { return starts(path "/", folder "/") }
function below(folder, relative) { return relative == "" ? folder : (folder == "/" ? "" : folder) "/" relative }
function plural(count, noun) { return (count + 0) " " noun "" (count == 1 ? "" : "s") }
function padded(number) { return sprintf("%016.0f", number) }    # only for sorting: busybox reads it back as octal
function decimal(digits) { sub(/^0+/, "", digits); return digits + 0 }
function push(list, value) { list[++list[0]] = value }

# Not gsub, whose backslashes differ from one awk to the next.
function replace(text, old, new,    done, at) {
    done = ""
    while ((at = index(text, old))) { done = done substr(text, 1, at - 1) new; text = substr(text, at + length(old)) }
    return done text
}

# Not split, which may also cut at a line feed, and makes "0123" equal to "123".
function cut(text, parts, separator,    count, at) {
    for (count = 1; (at = index(text, separator)); count++) {
        parts[count] = substr(text, 1, at - 1)
        text = substr(text, at + length(separator))
    }
    parts[count] = text ""
    return count
}

# A list keeps its length at index 0.
function sort(list,    gap, i, j, value) {
    for (gap = list[0] + 0; gap > 1; ) {
        gap = gap < 5 ? 1 : int(gap / 2.2)
        for (i = gap + 1; i <= list[0]; i++) {
            value = list[i] ""
            for (j = i; j > gap && list[j - gap] "" > value; j -= gap) list[j] = list[j - gap]
            list[j] = value
        }
    }
}

# The only way by which a name gets into a command. A shell interprets nothing between apostrophes.
function quote(text) {
    if (index(text, APOSTROPHE)) text = replace(text, APOSTROPHE, APOSTROPHE "\\" APOSTROPHE APOSTROPHE)
    return " " APOSTROPHE text APOSTROPHE
}

function hexadecimal(digits,    value, i) {
    for (i = 1; i <= length(digits); i++) value = value * 16 + index("123456789abcdef", tolower(substr(digits, i, 1)))
    return value
}

# The character at a position; WIDTH is its length. A byte that is not UTF-8 is U+DC00 plus its value, as in Python.
function code_point(text, at,    first, more, point, i, byte) {
    WIDTH = 1
    first = CODE[substr(text, at, 1)] + 0
    if (first < 128) return first
    more = (first >= 194) + (first >= 224) + (first >= 240)
    point = first % (more == 1 ? 32 : 16)
    for (i = 1; i <= more; i++) {
        byte = CODE[substr(text, at + i, 1)] + 0
        if (byte < 128 || byte > 191) return 56320 + first
        point = point * 64 + byte - 128
    }
    if (!more || first > 244 || point < (more == 3 ? 65536 : more == 2 ? 2048 : 128)) return 56320 + first
    if (point > 1114111 || (point >= 55296 && point < 57344)) return 56320 + first
    WIDTH = more + 1
    return point
}

function utf8(point,    tail, room) {
    if (point < 128) return BYTE[point]
    if (point >= 56448 && point < 56576) return BYTE[point - 56320]
    for (room = 64; point >= room; room /= 2) { tail = BYTE[128 + point % 64] tail; point = int(point / 64) }
    return BYTE[256 - 2 * room + point] tail
}

function json(text,    done, at, point) {
    text = text ""
    if (index(text, "\\")) text = replace(text, "\\", "\\\\")
    if (index(text, "\"")) text = replace(text, "\"", "\\\"")
    if (text !~ /[^ -~]/) return "\"" text "\""
    for (at = 1; at <= length(text); at += WIDTH) {
        point = code_point(text, at)
        if (point > 65535) done = done sprintf("\\u%04x\\u%04x", 55232 + int(point / 1024), 56320 + point % 1024)
        else if (point == 9 || point == 10 || point == 13) done = done "\\" substr("tn  r", point - 8, 1)
        else done = done "" (point < 32 || point > 126 ? sprintf("\\u%04x", point) : BYTE[point])
    }
    return "\"" done "\""
}

function json_flag(value) { return value ? "true" : "false" }

function json_list(list,    text, i) {
    for (i = 1; i <= list[0]; i++) text = text "" (i > 1 ? ", " : "") json(list[i])
    return "[" text "]"
}

# Evidence must not steer the terminal, turn the text around or fake a line.
function printable(text,    done, at, point) {
    if (text !~ /[^ -~]/) return text
    for (at = 1; at <= length(text); at += WIDTH) {
        point = code_point(text, at)
        if (point < 32 || (point > 126 && point < 160)) done = done sprintf("\\x%02x", point)
        else if ((point >= 8232 && point <= 8238) || (point >= 8294 && point <= 8297) || (point > 127 && WIDTH == 1))
            done = done sprintf("\\u%04x", point)
        else done = done substr(text, at, WIDTH)
    }
    return done
}

function size_text(bytes,    units, unit) {
    split("KiB MiB GiB TiB", units, " ")
    for (unit = 0; bytes >= 1024 && unit < 4; unit++) bytes /= 1024
    return unit ? sprintf("%.1f %s", bytes, units[unit]) : (bytes + 0) " B"
}

# Counts from 1 March of year 0, so that a leap day is the last of its year. Empty unless the year has four digits.
function utc(seconds,    day, era, year, month) {
    if (seconds < -30610224000 || seconds >= 253402300800) return ""
    seconds += 719468 * 86400
    day = int(seconds / 86400); seconds -= day * 86400
    era = int(day / 146097); day -= era * 146097
    year = int((day - int(day / 1460) + int(day / 36524) - int(day / 146096)) / 365)
    day -= 365 * year + int(year / 4) - int(year / 100)
    month = int((5 * day + 2) / 153)
    return sprintf("%04d-%02d-%02dT%02d:%02d:%02dZ", era * 400 + year + (month > 9), (month + 2) % 12 + 1,
        day - int((153 * month + 2) / 5) + 1, int(seconds / 3600), int(seconds / 60) % 60, seconds % 60)
}
'

AWK_LOG='
# Commands, the clock, and what a run tells its operator.

# Fills lines with what a command prints, returns their number and sets STATUS.
function run(command, lines,    count, line) {
    command = "{ " command "\n} </dev/null; printf \"\\n%s\\n\" $?"
    for (count = 0; (command | getline line) > 0; ) lines[++count] = line ""
    close(command)
    if (count < 2 || lines[count] !~ /^[0-9]+$/) fatal("a command was killed or could not be started")
    STATUS = lines[count--] + 0
    return lines[count] == "" ? count - 1 : count
}

function output_of(command,    lines, count, text, i) {
    count = run(command, lines)
    for (i = 1; i <= count; i++) text = text "" (i > 1 ? "\n" : "") lines[i]
    return text ""
}

function cause_in(message) { return match(message, /.*: /) ? substr(message, RLENGTH + 1) : message }

# Why a command fails, in the words of the system. Empty if it does not.
function failure_of(command,    message) {
    message = output_of("{ " command "\n} 2>&1 >/dev/null")
    return !STATUS ? "" : message == "" ? "exit status " STATUS : cause_in(message)
}

function must(command,    why) { if ((why = failure_of(command)) != "") fatal(why) }

# As many words from position first on as fit in one command, quoted. NEXT_WORD is the first that did not.
function words_from(list, first,    text) {
    for (NEXT_WORD = first; NEXT_WORD <= list[0] && length(text) < MOST_COMMAND; ) text = text quote(list[NEXT_WORD++])
    return text
}

# If a console killed the shell outright, nobody is left to finish the work.
function now() {
    CLOCK = output_of("kill -0 $DA_SHELL 2>/dev/null && date +%s") + 0
    if (STATUS) fatal("the script was killed")
    return CLOCK
}

# These go by the last reading of the clock, which has whole seconds.
function is_late() { return MAX_SECONDS && CLOCK - STARTED > MAX_SECONDS }
function is_over() { return MAX_SECONDS && CLOCK - STARTED > MAX_SECONDS + (MAX_SECONDS < 10 ? 1 : MAX_SECONDS / 10) }

function put(file, text) { printf "%s", text > file; WRITTEN[file] += length(text) }

# Not every awk notices that a write failed.
function seal(file) {
    printf "" > file
    close(file)
    if (output_of("wc -c <" file) + 0 != WRITTEN[file] + 0) fatal(file " was cut short: No space left on device")
}

function record(text) { if (TASK == "collect") put("collector.log", utc(CLOCK) " " printable(text) "\n") }
function tell(text) { print printable(text) | CONSOLE; fflush(CONSOLE) }
function say(text) { record(text); if (!QUIET) tell(text) }
function note(text) { push(NOTES, text); say("NOTE: " text) }
function warn(text) { push(NOTES, "WARNING: " text); record("WARNING: " text); tell("WARNING: " text) }
function fatal(text) { tell("error: " text); close(CONSOLE); exit 2 }
'

AWK_CATALOG='
# The catalog: its lines, tries of their globs, and sets of bare patterns.

function read_catalog(    line, section, fields, i, n) {
    while ((getline line) > 0) {
        if (line ~ /^# /) section = section_of(line)
        if (section == "" || line ~ /^(#|[ ]*$)/) continue
        LINES[section, ++LINE_COUNT[section]] = ++n
        for (i = split(trim(line), fields, "|"); i > 0; i--) FIELD[n, i] = fields[i] ""
    }
    ENTRIES = n
    if (!LINE_COUNT["home"]) fatal("the catalog in this script is empty")
}

function section_of(header,    titles, i) {
    for (i = split("home artifacts:home project artifacts:project excluded unless:excluded credential files:secret " \
        "docker volumes:volume taken first:transcript project sources:source transcript signs:sign " \
        "container engines:engine guest places:place restore points:restore deep snapshots:snapshot",
        titles, /[ :]/); i > 0; i -= 3)
        if (starts(header, "# " titles[i - 2] " " titles[i - 1])) return titles[i]
    return ""
}

function agent_of(entry) { return entry ? FIELD[entry, 1] : "" }
function glob_of(entry) { return FIELD[entry, 2] }
function is_agent(name) { return name != "shared" && name != "project" }

# A glob with a line feed in place of each wildcard.
function skeleton(glob) {
    if (index(glob, "["))
        while (match(glob, CLASS)) glob = substr(glob, 1, RSTART - 1) "?" substr(glob, RSTART + RLENGTH)
    gsub(/[*?]+/, "\n", glob)
    return glob
}

function longest_literal(bones,    parts, i, longest) {
    for (i = cut(bones, parts, "\n"); i > 0; i--) if (length(parts[i]) > length(longest)) longest = parts[i]
    return longest ""
}

function regex_of(glob,    done, letter, size) {
    for (; glob != ""; glob = substr(glob, size + 1)) {
        letter = substr(glob, 1, size = 1)
        if (letter == "[" && match(glob, "^" CLASS)) {
            letter = substr(glob, 1, size = RLENGTH)
            sub(/^.!/, "[^", letter)
        }
        else if (letter == "*") letter = ".*"
        else if (letter == "?") letter = "."
        else if (index(".+(){}[", letter)) letter = "[" letter "]"
        else if (letter == "^") letter = "\\^"
        done = done letter
    }
    return "^" done "$"
}

# Some awks compile a regular expression at each use, so most texts are turned away by a literal part.
function fits(glob, text) {
    if (glob == "*") return 1
    if (!(glob in NEEDLE)) NEEDLE[glob] = longest_literal(skeleton(glob))
    if (!holds(text, NEEDLE[glob])) return 0
    if (!(glob in REGEX)) REGEX[glob] = regex_of(glob)
    return text ~ REGEX[glob]
}

# A state is a list of trie nodes, with blanks between them. This is the first state of a section.
function trie(section, folded,    i, entry) {
    if ((section, folded) in TRIE) return TRIE[section, folded]
    TRIE[section, folded] = ++NODES
    for (i = 1; i <= LINE_COUNT[section]; i++) {
        entry = LINES[section, i]
        plant(TRIE[section, folded], folded ? tolower(glob_of(entry)) : glob_of(entry), entry)
    }
    return TRIE[section, folded]
}

function plant(node, glob, entry,    names, count, i) {
    count = cut(glob, names, "/")
    for (i = 1; i <= count; i++) {
        IS_BRANCH[node] = 1
        if (!index(skeleton(names[i]), "\n")) {
            if (!((node, names[i]) in BY_NAME)) BY_NAME[node, names[i]] = ++NODES
            node = BY_NAME[node, names[i]]
            continue
        }
        if (!((node, names[i]) in BY_GLOB)) { BY_GLOB[node, names[i]] = ++NODES; WILD[node, ++WILDS[node]] = names[i] }
        node = BY_GLOB[node, names[i]]
    }
    ENDING[node] = ENDING[node] " " entry
}

# The state one level down; empty when no entry ends at or below that name.
function step(state, name, folded,    nodes, i, j, node, following) {
    if (folded) name = tolower(name)
    for (i = split(state, nodes, " "); i > 0; i--) {
        node = nodes[i]
        if ((node, name) in BY_NAME) following = following " " BY_NAME[node, name]
        for (j = WILDS[node]; j > 0; j--)
            if (fits(WILD[node, j], name)) following = following " " BY_GLOB[node, WILD[node, j]]
    }
    return following ""
}

function endings(state, entries,    nodes, i, all) {
    for (i = split(state, nodes, " "); i > 0; i--) all = all ENDING[nodes[i]]
    return split(all, entries, " ")
}

# Of the entries that end here, the one with the most fixed characters; of equals, the first listed.
function entry_at(state,    entries, i, best, score, top) {
    for (i = endings(state, entries); i > 0; i--) {
        score = length(replace(skeleton(glob_of(entries[i])), "\n", "")) * 1000000 - entries[i]
        if (!best || score > top) { best = entries[i] + 0; top = score }
    }
    return best + 0
}

# Each bare pattern is filed by its last name if that is fixed, else by its first five characters if those are.
function file_patterns(set, section, folded,    i, glob, bones, key) {
    IS_FILED[set] = 1
    for (i = 1; i <= LINE_COUNT[section]; i++) {
        glob = FIELD[LINES[section, i], 1]
        bones = skeleton(glob = folded ? tolower(glob) : glob)
        if (!index(last_name(bones), "\n")) key = set "/" last_name(bones)
        else key = set ":" (index(substr(bones, 1, 5), "\n") ? "" : substr(bones, 1, 5))
        FILED[key, ++FILED_COUNT[key]] = glob
        FOLDER_NEEDLE[glob] = index(bones, "/") ? longest_literal(parent(bones) "/") : ""
    }
}

function shortlist(set, key, folder,    i) {
    for (i = FILED_COUNT[key]; i > 0; i--)
        if (holds(folder, FOLDER_NEEDLE[FILED[key, i]])) SHORTLIST[set, ++SHORTLISTED[set]] = FILED[key, i]
}

# Whether a pattern of the section names this very path. Quickest when the paths of one folder come together.
function is_listed(section, path, folded,    set, folder, key, i) {
    set = section "" (folded ? "~" : "")
    if (!(set in IS_FILED)) file_patterns(set, section, folded)
    if (folded) path = tolower(path)
    folder = match(path, /.*\//) ? substr(path, 1, RLENGTH) : ""
    key = set ":" substr(path, 1, 5)
    if (SHORTLIST_OF[set] != key "/" folder) {
        SHORTLIST_OF[set] = key "/" folder; SHORTLISTED[set] = 0
        shortlist(set, set ":", folder); shortlist(set, key, folder)
    }
    for (i = SHORTLISTED[set]; i > 0; i--) if (fits(SHORTLIST[set, i], path)) return 1
    key = set "/" substr(path, length(folder) + 1)
    if (key in FILED_COUNT) for (i = FILED_COUNT[key]; i > 0; i--) if (fits(FILED[key, i], path)) return 1
    return 0
}
'

AWK_FILES='
# What is on the disk, asked for in batches and remembered. STAT holds the fields of each local path that was examined:
# mode in hexadecimal, size, mtime, atime, ctime, btime, uid, gid, device, inode and, on BSD, flags. If it is empty, WHY
# has the cause.

function choose_stat(    pairs, i) {
    i = split("8 file 4 dir a symlink A symlink 1 fifo 2 device 6 device c socket C socket", pairs, " ")
    for (; i > 0; i -= 2) TYPE[pairs[i - 1]] = pairs[i]
    if (output_of("stat -c %f / 2>/dev/null") ~ /^4...$/)
        set_stat("stat -c", "%f %s", " %Y %X %Z %W %u %g %d %i %n", "%N")
    else if (output_of("stat -f %Xp / 2>/dev/null") ~ /^4...$/)
        set_stat("stat -f", "%Xp %z", " %m %a %c %B %u %g %d %i %f %N", "%N -> %Y")
    else fatal("stat takes neither -c nor -f as GNU, busybox or BSD do")
}

# No path holds two slashes in a row, so they mark the start of a record, whatever the names are.
function set_stat(program, mode_and_size, rest, link) {
    STAT_ALL = program quote("//" mode_and_size rest "|")
    STAT_SIZE = program quote(mode_and_size)
    STAT_LINK = program quote(link)
}

function in_root(command) { return "cd \"$DA_ROOT\" && " command }
function kind_of(fields) {
    return fields == "" ? "" : substr(fields, 1, 1) in TYPE ? TYPE[substr(fields, 1, 1)] : "other"
}
function kind(local) { return local in STAT ? kind_of(STAT[local]) : "" }
function field(fields, number,    parts) { split(fields, parts, " "); return parts[number] + 0 }
function is_absent(why) { return why ~ /^(No such file|Not a directory)/ }
function is_denied(why) { return why ~ /^(Permission denied|Operation not permitted)/ }

# Whether macOS calls a file or folder dataless: reading or listing it would download it.
function is_in_cloud(local) { return local in STAT && int(field(STAT[local], 11) / 1073741824) % 2 }

# Two spellings or two mounts of a directory are one.
function identity(local,    parts) {
    return local in STAT && split(STAT[local], parts, " ") && parts[10] != "0" ? parts[9] ":" parts[10] : local
}

# The records that a command prints, as a list of paths and the fields of each.
function read_records(command, paths, fields,    lines, count, i, at, n) {
    count = run("{ " command "\n} 2>/dev/null", lines)
    for (i = 1; i <= count; i++) {
        if (substr(lines[i], 1, 2) != "//") { paths[n] = paths[n] "\n" lines[i]; continue }
        at = index(lines[i], " .")
        fields[++n] = substr(lines[i], 3, at - 3)
        paths[n] = substr(lines[i], at + 1)
    }
    for (i = 1; i <= n; i++) paths[i] = substr(paths[i], 1, length(paths[i]) - 1)
    return paths[0] = n + 0
}

function want(local) { if (!(local in STAT) && !(local in WANTED)) { WANTED[local] = 1; push(WANTS, local) } }
function examine_wanted() { examine(WANTS); WANTS[0] = 0 }
function examined(local) { want(local); examine_wanted(); return kind(local) }

function examine(locals,    first, following, paths, fields, missing, i) {
    for (first = 1; first <= locals[0]; first = following) {
        read_records(in_root(STAT_ALL words_from(locals, first)), paths, fields)
        following = NEXT_WORD
        for (i = first; i < following; i++) STAT[locals[i]] = ""
        for (i = 1; i <= paths[0]; i++) STAT[paths[i]] = fields[i]
        missing[0] = 0
        for (i = first; i < following; i++) if (STAT[locals[i]] == "") push(missing, locals[i])
        if (missing[0]) explain(missing)
    }
}

# One line for each, unless a name breaks a line or a file has come back.
function explain(missing,    lines, count, i) {
    count = run(in_root(STAT_ALL words_from(missing, 1) " 2>&1 >/dev/null"), lines)
    for (i = 1; i <= missing[0]; i++) {
        WHY[missing[i]] = count == missing[0] ? cause_in(lines[i]) : failure_of(in_root(STAT_ALL quote(missing[i])))
        if (WHY[missing[i]] == "") WHY[missing[i]] = "it changed while it was examined"
    }
}

# Fills CHILD and CHILDREN for each directory, or UNLISTED with the cause.
function list_all(folders,    fresh, first, following, words, paths, fields, failed, i) {
    for (i = 1; i <= folders[0]; i++) {
        if (folders[i] in CHILDREN) continue
        CHILDREN[folders[i]] = 0
        if (is_in_cloud(folders[i])) UNLISTED[folders[i]] = IN_THE_CLOUD; else push(fresh, folders[i])
    }
    for (first = 1; first <= fresh[0]; first = following) {
        words = words_from(fresh, first); following = NEXT_WORD
        read_records(in_root("find" words " -mindepth 1 -maxdepth 1 -exec " STAT_ALL " {} +"), paths, fields)
        failed = STATUS
        for (i = 1; i <= paths[0]; i++) { STAT[paths[i]] = fields[i]; adopt(paths[i]) }
        if (failed) list_carefully(fresh, first, following, words, paths)
        read_links(paths)
    }
}

function list_one(folder,    folders) { push(folders, folder); list_all(folders); return !(folder in UNLISTED) }
function adopt(local,    folder) {
    folder = parent(local)
    CHILD[folder, ++CHILDREN[folder]] = substr(local, length(folder) + 2)
}

# After a failure: the shell names what stat could not examine, and ls says why a directory gave nothing.
function list_carefully(folders, first, following, words, listed,    known, paths, fields, missed, why, i) {
    for (i = 1; i <= listed[0]; i++) known[listed[i]] = 1
    read_records(in_root("for d in" words "; do printf \"//0 %s|\\n\" \"$d\"/* \"$d\"/.*; done"), paths, fields)
    for (i = 1; i <= paths[0]; i++)
        if (!(paths[i] in known) && last_name(paths[i]) !~ /^([.]?[*]|[.][.]?)$/) {
            push(missed, paths[i])
            adopt(paths[i])
        }
    examine(missed)
    for (i = first; i < following; i++)
        if (!CHILDREN[folders[i]] && (why = failure_of(in_root("ls -A" quote(folders[i] "/")))) != "")
            UNLISTED[folders[i]] = why
}

function sorted_names(folder, names,    i) {
    for (i = names[0] = CHILDREN[folder]; i > 0; i--) names[i] = CHILD[folder, i]
    sort(names)
    return names[0]
}

# Most links are read in one command. Where its answer could mean two things, link_text asks again.
function read_links(paths,    links, lines, first, i, text, mark) {
    for (i = 1; i <= paths[0]; i++) if (STAT[paths[i]] ~ /^[aA]/ && !index(paths[i], "\n")) push(links, paths[i])
    for (first = 1; first <= links[0]; first = NEXT_WORD) {
        if (run(in_root(STAT_LINK words_from(links, first) " 2>/dev/null"), lines) != NEXT_WORD - first || STATUS)
            continue
        for (i = first; i < NEXT_WORD; i++) {
            text = lines[i - first + 1]
            mark = starts(text, APOSTROPHE) ? APOSTROPHE : ""
            if (!starts(text, mark links[i] mark " -> " mark)) continue
            text = substr(text, length(mark links[i] mark " -> " mark) + 1)
            if (length(text) - length(mark) == field(STAT[links[i]], 2))
                LINK[links[i]] = substr(text, 1, length(text) - length(mark))
        }
    }
}

function link_text(local,    text) {
    if (local in LINK) return LINK[local]
    text = output_of(in_root("readlink -n" quote(local) " 2>/dev/null; echo ."))
    return LINK[local] = substr(text, 1, length(text) - 1)
}

# Whether a directory answers to a spelling of one of its names that it does not list: the spelling to try.
function other_spelling(folder,    i, name, listed) {
    for (i = 1; i <= CHILDREN[folder]; i++) listed[CHILD[folder, i]] = 1
    for (i = 1; i <= CHILDREN[folder]; i++) {
        name = CHILD[folder, i]
        name = name ~ /[a-z]/ ? toupper(name) : tolower(name)
        if (name !~ /[^ -~]/ && !(name in listed)) return folder "/" name
    }
    return ""
}

# Windows and macOS keep whatever spelling came first, and Linux mounts their images with case.
function ignored_case_on_its_host(local) {
    return !IS_LIVE && (index(own_path(local), "/Users/") || locate_folder("/Windows") != "")
}

function probe_case(folders,    other, i) {
    list_all(folders)
    for (i = 1; i <= folders[0]; i++) if ((other[i] = other_spelling(folders[i])) != "") want(other[i])
    examine_wanted()
    for (i = 1; i <= folders[0]; i++)
        IGNORES_CASE[folders[i]] = kind(other[i]) != "" || ignored_case_on_its_host(folders[i])
}
'

AWK_ROOT='
# Paths of the examined host. Links are resolved as text, one name at a time, so none can lead out of an image.
# TOP is the local path of the system at hand: the host, or a guest in one of its folders.

function host_path(local) { return local == "." ? "/" : substr(local, 2) }
function own_path(local) { return local == TOP ? "/" : substr(local, length(TOP) + 1) }
function up_from(local) { return local == TOP ? TOP : parent(local) }
function on_disk(local) { return below(ROOT, substr(local, 3)) }
function miss(why) { MISSED = why; return "" }

# For a path with a drive letter, sets DRIVE and returns the rest with slashes. Any other comes back as it is.
function without_drive(path) {
    DRIVE = ""
    if (path !~ /^[^:]?[^:]?[^:]?[^:]?[^:]?[^:]:/) return path
    if (!match(replace(path, "\\", "/") "/", "^(//?[?.][?.]?/)?[A-Za-z]:/")) return path
    DRIVE = substr(path, RLENGTH - 2, 1)
    return "/" replace(substr(path, RLENGTH + 1), "\\", "/")
}

# An image is one volume, so the letter is dropped, unless a collector kept it as a folder at the top.
function drive_top(letter) {
    if (letter == "" || TOP != ".") return TOP
    if (examined("./" toupper(letter)) == "dir") return "./" toupper(letter)
    return examined("./" tolower(letter)) == "dir" ? "./" tolower(letter) : "."
}

# Windows records a path in whatever case it was typed.
function any_spelling(folder, name,    names, i) {
    list_one(folder)
    sorted_names(folder, names)
    for (i = 1; i <= names[0]; i++) if (tolower(names[i]) == tolower(name)) return folder "/" names[i]
    return folder "/" name
}

# A local path by its text alone, for comparing and never for opening.
function by_text(path,    names, count, local, i) {
    count = cut(without_drive(path), names, "/")
    local = drive_top(DRIVE)
    for (i = 1; i <= count; i++)
        if (names[i] == "..") local = up_from(local)
        else if (names[i] != "" && names[i] != ".") local = local "/" names[i]
    return local
}

# As far as what is known leads. If that is not to the end, MISSED is empty and the next name is wanted.
function trace(path,    rest, any_case, at, here, name, links) {
    rest = without_drive(path) "/"
    if (!starts(rest, "/") || path == "" || (length(NUL) && index(path, NUL))) return miss(NOT_FOUND)
    any_case = DRIVE != ""
    for (at = drive_top(DRIVE); rest != ""; ) {
        name = substr(rest, 1, index(rest, "/") - 1); rest = substr(rest, length(name) + 2)
        if (name == "..") at = up_from(at)
        if (name == "" || name == "." || name == "..") continue
        if (kind(at) != "dir") return miss("Not a directory")
        if (is_in_cloud(at)) return miss(IN_THE_CLOUD)
        if (length(name) > 1024) return miss(NOT_FOUND)    # no disk holds it, and no command might
        if (!((here = at "/" name) in STAT)) {
            # A host has hundreds of layers, and each lacks most of what is asked for.
            if (TOP != "." && at in CHILDREN && !(at in UNLISTED)) return miss(NOT_FOUND)
            want(here)
            return miss("")
        }
        if (STAT[here] == "" && any_case) here = any_spelling(at, name)
        if (STAT[here] == "") return miss(WHY[here])
        if (kind(here) != "symlink") { at = here; continue }
        if (++links > 40 || link_text(here) == "") return miss("Too many levels of symbolic links")
        rest = link_target(here) "/" rest
        if (starts(rest, "/")) at = drive_top(DRIVE)
    }
    return at
}

# NTFS drivers show a junction as a link through the mount point.
function link_target(local,    text) {
    text = link_text(local)
    return without_drive(ROOT != "/" && starts(text, ROOT "/") ? substr(text, length(ROOT) + 1) : text)
}

# The local path of a host path. If there is none it is empty, and MISSED says why.
function locate(path,    local) {
    while ((local = trace(path)) == "" && MISSED == "") examine_wanted()
    return local
}

function locate_folder(path,    local) { MISSED = ""; return kind(local = locate(path)) == "dir" ? local : "" }

# Makes locate free of commands for each of these paths.
function prepare(paths,    open, i, count) {
    for (i = 1; i <= paths[0]; i++) open[i] = paths[i]
    for (open[0] = paths[0]; open[0]; open[0] = count) {
        count = 0
        for (i = 1; i <= open[0]; i++) if (trace(open[i]) == "" && MISSED == "") open[++count] = open[i]
        examine_wanted()
    }
}

# The lines of a small system file, and their number. MISSED says why there are none, if it could not be read.
function read_lines(path, lines,    local, file, line, count, bytes, got) {
    if ((local = locate(path)) == "") return 0
    if (kind(local) != "file") { MISSED = "not a regular file"; return 0 }
    for (file = on_disk(local); bytes < 16777216 && (got = (getline line < file)) > 0; bytes += length(line) + 1)
        lines[++count] = bytes ? line "" : without_mark(line)
    close(file)
    MISSED = got < 0 ? failure_of("cat" quote(file)) : ""
    return count + 0
}

# The start of such a file, with a line feed before each line.
function read_text(path,    lines, count, text, i) {
    count = read_lines(path, lines)
    for (i = 1; i <= count && i <= 20000 && length(text) < 1048576; i++) text = text "\n" lines[i]
    return text ""
}

function without_mark(line) { return starts(line, utf8(65279)) ? substr(line, 4) : line }
'

AWK_HOST='
# The name and time zone of the examined host.

function find_host_name(    word, first) {
    if ((HOST = ENVIRON["DA_HOST"] "") != "") { HOST_SOURCE = "option"; return }
    HOST = output_of("uname -n"); HOST_SOURCE = IS_LIVE ? "host" : "collector"
    if (IS_LIVE) return
    word = "[^ \t\r\n\"#,]+"; first = "\n[ \t]*"
    if (names_host("/etc/hostname", first, word) || names_host("/etc/HOSTNAME", first, word) ||
        names_host("/etc/nodename", first, word) || names_host("/etc/myname", first, word) ||
        names_host("/etc/sysconfig/network", "\nHOSTNAME=\"?", word) ||
        names_host("/etc/rc.conf", "\nhostname=\"?", word) ||
        names_host("/Library/Preferences/SystemConfiguration/preferences.plist",
            "<key>LocalHostName</key>[^<]*<string>", "[^<]+"))
        HOST_SOURCE = "image"
}

function names_host(path, lead, value,    text) {
    if (!match(text = read_text(path), lead value)) return 0
    text = substr(text, RSTART, RLENGTH)
    sub("^" lead, "", text)
    if (text != "unknown") HOST = substr(text, 1, 255)
    return text != "unknown"
}

function file_label(    label) {
    label = HOST
    gsub(/[^A-Za-z0-9._-]/, "_", label)
    label = substr(label, 1, 64)
    sub(/^[.-]+/, "", label)
    return label == "" ? "host" : label
}

# A TZif file in base64; empty for anything else.
function zone_rules(path,    local, bytes, count, i, j, group, text) {
    if (kind(local = locate(path)) != "file" || field(STAT[local], 2) > 1048576) return ""
    count = split(output_of("od -An -v -tu1" quote(on_disk(local)) " 2>/dev/null"), bytes, " ")
    for (i = 1; i <= count; i += 3) {
        group = bytes[i] * 65536 + bytes[i + 1] * 256 + bytes[i + 2]
        for (j = 0; j < 4; j++) {
            text = text "" (i + j - 1 > count ? "=" : substr(BASE64, int(group / 262144) + 1, 1))
            group = group % 262144 * 64
        }
    }
    return count > 44 && starts(text, "VFppZ") ? text : ""
}

function zone_json(name, rules,    folders, count, i) {
    count = split("/usr/share /usr/lib /usr/share/lib /var/db/timezone", folders, " ")
    for (i = 1; i <= count && rules == "" && name ~ "^[A-Za-z][A-Za-z0-9_+/-]*$"; i++)
        rules = zone_rules(folders[i] "/zoneinfo/" name)
    return "{\"name\": " json(name) ", \"tzif\": \"" rules "\"}"
}

# localtime is what programs obey, so it comes before timezone.
function zone_in(folder,    local, name, rules) {
    if ((local = locate_folder(folder)) == "") return ""
    name = examined(local "/localtime") == "symlink" ? link_text(local "/localtime") : ""
    if (!sub("^.*zoneinfo[^/]*/(posix/|right/)?", "", name)) name = ""
    if ((rules = zone_rules(folder "/localtime")) != "" || name != "") return zone_json(name, rules)
    if (!match(name = read_text(folder "/timezone"), "\n[ \t]*[^ \t\r\n#][^\n#]*")) return ""
    return zone_json(substr(trim(substr(name, RSTART + 1, RLENGTH - 1)), 1, 100), "")
}

function time_zone(    zone) {
    if ((zone = zone_in("/etc")) == "") zone = zone_in("/private/etc")
    return zone == "" ? "null" : zone
}
'

AWK_HOMES='
# Homes. A base is a number: a home, volume or project, with its BASE_USER, BASE_PATH and BASE_LOCAL.

function new_base(what, user, local) {
    BASE_USER[++BASES] = user ""; BASE_LOCAL[BASES] = local; BASE_PATH[BASES] = host_path(local)
    BASE_KIND[BASES] = what; BASE_GUEST[BASES] = GUEST
    return BASES
}

function candidate(user, path) { push(CANDIDATES, path); CANDIDATE_USER[CANDIDATES[0]] = user "" }

# A place that might have held homes or volumes gets a row of its own.
function blind_spot(user, path, why,    base) {
    push(BLIND_SPOTS, base = new_base("system", user, TOP path))
    BASE_ERROR[base] = why
}

function homes_missed(source, why) {
    warn("homes may be missing: " source ": " why)
    if (starts(source, "/")) { blind_spot("", source, why); warn_if_blocked(source, why) }
}

# Names the first path of each user that macOS withholds, or that lies in the cloud. Being root cures neither.
function warn_if_blocked(path, why,    advice, user) {
    if (why == IN_THE_CLOUD) advice = "nothing was downloaded"
    else if (why !~ /^Operation not permitted/) return
    else advice = "on macOS, give Full Disk Access to the program that starts the collector"
    if (WARNED[user = enclosing_user(by_text(path)), advice]++) return
    warn((user == "" ? "the disk" : "the home of " user) " was not read in full: " path ": " why "; " advice)
}

# A directory server that is down must not use up the time of a console. bash 3.2 would announce each kill.
function ask_accounts(program, arguments, lines,    count) {
    if (failure_of("command -v " program) != "") return 0
    count = run("exec 2>/dev/null\n" program " " arguments " & asked=$!\n" \
        "(sleep 10; kill $asked) >/dev/null 2>&1 & guard=$!\n" \
        "wait $asked; status=$?; kill $guard; (exit $status)", lines)
    if (STATUS) homes_missed(program " " arguments, STATUS > 128 ? "no answer in 10 seconds" : "exit status " STATUS)
    return STATUS ? 0 : count
}

# The home is the last field but one in the longer form of BSD too.
function add_passwd(lines, count,    i, fields, size) {
    for (i = 1; i <= count; i++) {
        sub(/\r+$/, "", lines[i])
        if (lines[i] ~ /^[^#+:-]/ && (size = cut(lines[i], fields, ":")) >= 6)
            candidate(fields[1], fields[size == 10 ? 9 : 6])
    }
}

# A name, blanks and one or more homes. A home may hold blanks, so a blank and a slash start the next.
function add_dscl(lines, count,    i, parts, size, j) {
    for (i = 1; i <= count; i++) {
        size = cut(replace(lines[i], "\t", " "), parts, " /")
        for (j = 2; j <= size; j++) candidate(trim(parts[1]), "/" trim(parts[j]))
    }
}

function add_accounts(    lines) {
    lines[0] = 0
    if (IS_LIVE) add_passwd(lines, ask_accounts("getent", "passwd", lines))
    if (!CANDIDATES[0]) {
        add_passwd(lines, read_lines("/etc/passwd", lines))
        if (MISSED != "" && !is_absent(MISSED)) homes_missed("/etc/passwd", MISSED)
    }
    if (IS_LIVE && PLATFORM == "darwin") add_dscl(lines, ask_accounts("dscl", ". -list /Users NFSHomeDirectory", lines))
}

function add_homes_under(path,    local, names, i) {
    if ((local = locate(path)) == "") { if (!is_absent(MISSED)) homes_missed(path, MISSED); return }
    if (kind(local) != "dir") return
    if (!list_one(local)) homes_missed(path, UNLISTED[local])
    sorted_names(local, names)
    for (i = 1; i <= names[0]; i++) if (names[i] != "lost+found") candidate(names[i], path "/" names[i])
}

function is_nobodys(path) {
    path = replace(path, "\\", "/") "/"
    gsub(/\/+/, "/", path)
    return path ~ "^/((usr/)?s?bin/|usr/|dev/(null/)?|proc/|sys/|nonexistent/|(private/)?var/empty/)?$" ||
        tolower(path) ~ "^([a-z]:|/system/volumes/data)?/users/(shared|public|default|default user|all users|" \
            "defaultuser0|(umfd-[0-9]+|dwm-[0-9]+|temp)([.][^/]*)?)/$"
}

# A path that cannot be reached counts, as unreadable, if an account or a listing vouches for it.
function add_home(user, path, is_vouched,    local, why, key) {
    if (is_nobodys(path)) return
    if ((local = locate(path)) == "") {
        if (!is_vouched || !is_denied(why = MISSED)) return
        local = by_text(path)
    } else if (kind(local) != "dir" || is_nobodys(own_path(local))) return
    if (!((key = identity(local)) in HOME_OF)) {
        push(ALL_HOMES, HOME_OF[key] = new_base("home", user, local))
        BASE_ERROR[HOME_OF[key]] = why ""
    }
    HOME_NAMES[HOME_OF[key]] = HOME_NAMES[HOME_OF[key]] "/" user "/"
}

# Windows and macOS ignore the case of account names.
function is_named(home, user) {
    if (index(BASE_PATH[home], "/Users/")) return index(tolower(HOME_NAMES[home]), "/" tolower(user) "/")
    return index(HOME_NAMES[home], "/" user "/")
}

function select_homes(    i, j, is_wanted, is_found) {
    for (i = 1; i <= ALL_HOMES[0]; i++) {
        is_wanted = !USERS[0] || GUEST
        for (j = 1; j <= USERS[0]; j++) if (is_named(ALL_HOMES[i], USERS[j])) is_wanted = is_found[j] = 1
        if (is_wanted) push(HOMES, ALL_HOMES[i])
    }
    for (j = 1; j <= USERS[0] && !GUEST; j++) if (!is_found[j]) warn("-u " USERS[j] ": no home was found for this user")
}

# Listing needs only the right to read, entering that to search.
function check_homes(    locals, i, home, local) {
    for (i = 1; i <= HOMES[0]; i++)
        if (BASE_ERROR[HOMES[i]] == "") { push(locals, BASE_LOCAL[HOMES[i]]); want(BASE_LOCAL[HOMES[i]] "/.") }
    list_all(locals); examine_wanted()
    for (i = 1; i <= HOMES[0]; i++) {
        local = BASE_LOCAL[home = HOMES[i]]
        if (BASE_ERROR[home] == "") BASE_ERROR[home] = local in UNLISTED ? UNLISTED[local] : WHY[local "/."] ""
        if (BASE_ERROR[home] == "") push(READABLE_HOMES, home)
        else warn("home of " BASE_USER[home] " is not readable: " BASE_PATH[home])
        warn_if_blocked(BASE_PATH[home], BASE_ERROR[home])
    }
}

function find_homes(    guess, places, count, i) {
    add_accounts()
    add_homes_under("/home"); add_homes_under("/Users")
    count = split("/root /var/root /private/var/root " DATA_VOLUME "/private/var/root", places, " ")
    for (i = 1; i <= count; i++) { candidate("root", places[i]); guess[CANDIDATES[0]] = 1 }
    add_homes_under("/usr/home"); add_homes_under("/export/home"); add_homes_under(DATA_VOLUME "/Users")
    prepare(CANDIDATES)
    for (i = 1; i <= CANDIDATES[0]; i++) add_home(CANDIDATE_USER[i], CANDIDATES[i], !(i in guess))
    if (!ALL_HOMES[0] && !IS_LIVE && !GUEST)
        warn("no home was found under " ENVIRON["DA_GIVEN_ROOT"] "; -r takes the top of a file system")
    select_homes()
    check_homes()
}
'

AWK_GAPS='
# Gaps: places that may hold evidence and were not read. The words are those of doubleagent.py.

function add_gap(what, path, size, why, advice,    key) {
    if ((key = path "\001" what) in GAP_KIND) return
    if (index(why, IN_THE_CLOUD)) advice = "download it on the host, and collect again"
    push(GAPS, key); GAP_KIND[key] = what
    GAP_LINE[key] = path "" (size + 0 ? " (" size_text(size) ")" : "") ": " why "; " advice
    GAP_JSON[key] = "{\"kind\": " json(what) ", \"path\": " json(path) ", \"size\": " (size + 0) \
        ", \"why\": " json(why) ", \"advice\": " json(advice) "}"
}

function unreadable_gap(path, why) { add_gap("unreadable", path, 0, why, "run again as root or Administrator") }

function volume_gap(path, size, why) {
    add_gap("volume", path, size, why, "copy that folder and give the copy as an input")
}

# Most exclusions are caches and programs, and are no gap.
function exclusion_gap(path, size,    rest, advice) {
    if (!is_listed("restore", rest = replace(path, "\\", "/"), 0)) return
    for (advice = "collect with --full"; sub("^[^/]*/", "", rest); )
        if (is_listed("snapshot", rest, 0)) advice = "collect with --deep"
    add_gap("restore_points", path, size, "earlier versions of files, which are excluded", advice)
}

function row_gap(item, status, size, why,    path, base) {
    path = item_path(item); base = ITEM_BASE[item]
    if (status == "skipped_time") LATE_BYTES[row_home(base)] += size
    else if (status == "skipped_excluded" && (size + 0 || why != "")) exclusion_gap(path, size)
    else if (status == "skipped_unmatched_volume")
        volume_gap(path, size, NO_AGENT_IN_VOLUME (why == "" ? "" : ": " why))
    else if (status == "skipped_secret" && path ~ /[.](db|sqlite3?|vscdb)$/)
        add_gap("secret", path, size, "a database with tokens, which may hold chats too",
            "collect without --no-secrets")
    else if (status == "skipped_size")
        add_gap("size", path, size, "over the collector\047s size limit", "collect again with --max-file-size 0")
    else if (starts(status, "error_"))
        add_gap("unreadable", path, size, "the collector could not read it" (why == "" ? "" : ": " why),
            "collect again as root or Administrator")
}

function tell_gap(text) { record("gap: " text); tell("gap: " text) }

# A flood of one kind must not push another off the screen.
function tell_gaps(whole_list,    path, counts, kinds, what, i) {
    for (path in LATE_BYTES)
        add_gap("time", path, LATE_BYTES[path], "the collector\047s time ran out before all of it was copied",
            "collect without --max-seconds")
    sort(GAPS)
    for (i = 1; i <= GAPS[0]; i++) {
        if (!counts[what = GAP_KIND[GAPS[i]]]++) push(kinds, what)
        if (counts[what] <= 20) tell_gap(GAP_LINE[GAPS[i]])
    }
    for (i = 1; i <= kinds[0]; i++) if (counts[kinds[i]] > 20)
        tell_gap((counts[kinds[i]] - 20) " more of the kind \047" kinds[i] "\047 are in " whole_list)
}
'

AWK_SEARCH='
# Finding what some globs name, to read it. Links are not followed.

# The first state of some globs, with a bar between them.
function state_of(globs,    list, i) {
    if (globs in GLOB_STATE) return GLOB_STATE[globs]
    GLOB_STATE[globs] = ++NODES
    for (i = split(globs, list, "|"); i > 0; i--) if (list[i] != "") plant(GLOB_STATE[globs], list[i], 0)
    return GLOB_STATE[globs]
}

function goes_on(state,    nodes, i) {
    for (i = split(state, nodes, " "); i > 0; i--) if (nodes[i] in IS_BRANCH) return 1
    return 0
}

# Fills hits, in order, and HIT_STATE. Each level is listed at once.
function search_all(tops, start, folded, hits,    queue, states, first, last, level, name, state, local, i, j) {
    for (i = 1; i <= tops[0]; i++) { push(queue, tops[i]); states[i] = start }
    for (first = 1; first <= queue[0]; first = last + 1) {
        last = queue[0]; level[0] = 0
        for (i = first; i <= last; i++) push(level, queue[i])
        list_all(level)
        for (i = first; i <= last; i++) for (j = 1; j <= CHILDREN[queue[i]]; j++) {
            if ((state = step(states[i], name = CHILD[queue[i], j], folded)) == "") continue
            local = queue[i] "/" name
            if (entry_count(state)) { push(hits, local); HIT_STATE[local] = state }
            if (kind(local) == "dir" && goes_on(state)) { push(queue, local); states[queue[0]] = state }
        }
    }
    sort(hits)
}

function entry_count(state,    entries) { return endings(state, entries) }

function search_one(top, globs, hits,    tops) {
    push(tops, top); hits[0] = 0
    search_all(tops, state_of(globs), 0, hits)
}

function search_in_homes(globs, hits,    tops, i) {
    for (i = 1; i <= READABLE_HOMES[0]; i++) push(tops, BASE_LOCAL[READABLE_HOMES[i]])
    search_all(tops, state_of(globs), 0, hits)
}

# The globs of the lines of a section that begin with these fields.
function globs_of(section, first, second,    globs, entry, i) {
    for (i = 1; i <= LINE_COUNT[section]; i++)
        if (FIELD[entry = LINES[section, i], 1] == first && (second == "" || FIELD[entry, 2] == second))
            globs = globs "|" FIELD[entry, second == "" ? 2 : 3]
    return substr(globs, 2)
}

# The first string that follows a key in JSON, or that begins a list there, if it starts with lead.
function json_value(text, key, lead) {
    if (!match(text, "\"" key "\"[ \t\r\n]*:[[ \t\r\n]*\"" lead)) return ""
    return unquote(string_at(substr(text, RSTART + RLENGTH - length(lead) - 1)))
}
'

AWK_VOLUMES='
# The data folders of container engines, of the system and of each home, and the volumes in them.

# A folder that a line of JSON, TOML or a unit file names.
function moved_root(line, top,    path) {
    if (line ~ "^[ \t]*(graphroot|rootless_storage_path|root|data_root)[ \t]*=[ \t]*[\"\047]") {
        sub("^[^=]*=[ \t]*.", "", line); sub("[\"\047].*", "", line); path = line
    } else if (match(line, "^[^#]*--(data-root|graph)[= ][\"\047]?")) {
        path = substr(line, RLENGTH + 1); sub("[ \t\r\"\047].*", "", path)
    } else if (line ~ /^[^#]*"(data-root|graph)"/) path = json_value(line, "(data-root|graph)", "")
    if (match(path, "^(~|[$]HOME|[$][{]HOME[}])/")) path = below(own_path(top), substr(path, RLENGTH + 1))
    return path ""
}

function add_engines_under(top, under, paths,    globs, hits, lines, path, count, i, j) {
    count = split(globs_of("engine", "data", under), globs, "|")
    for (i = 1; i <= count; i++) push(paths, below(own_path(top), globs[i]))
    search_one(top, globs_of("engine", "settings", under), hits)
    for (i = 1; i <= hits[0]; i++) {
        count = read_lines(own_path(hits[i]), lines)
        for (j = 1; j <= count; j++) if ((path = moved_root(lines[j], top)) != "") push(paths, path)
    }
}

# Fills ENGINES with paths, most of which do not exist. userns-remap and nerdctl use a folder one level down.
function find_engines(    paths, hits, local, names, i, j) {
    add_engines_under(TOP, "root", paths)
    search_in_homes(globs_of("engine", "settings", "home"), hits)    # lists all homes at once
    for (i = 1; i <= HOMES[0]; i++) add_engines_under(BASE_LOCAL[HOMES[i]], "home", paths)
    prepare(paths)
    for (i = 1; i <= paths[0]; i++) {
        push(ENGINES, paths[i])
        if ((local = locate_folder(paths[i])) == "" || !list_one(local)) continue
        sorted_names(local, names)
        for (j = 1; j <= names[0]; j++)
            if (names[j] ~ /^[0-9]+[.][0-9]+$/ || (length(names[j]) == 8 && names[j] !~ /[^0-9a-f]/))
                push(ENGINES, paths[i] "/" names[j])
    }
}

function volumes_missed(path, why) {
    VOLUMES_MISSED++
    note("docker: volumes in " path " were not examined: " why)
    blind_spot("docker", path, why)
}

function volume_entry(name,    i) {
    for (i = 1; i <= LINE_COUNT["volume"]; i++) if (fits(glob_of(LINES["volume", i]), name)) return LINES["volume", i]
    return 0
}

function add_volume(folder,    data, why, base) {
    data = folder "/_data"
    if (kind(folder) == "symlink" || kind(data) == "symlink") why = "a link, which is not followed"
    else if (kind(folder) == "") why = WHY[folder]
    else if (kind(folder) == "dir" && kind(data) == "") why = WHY[data]
    if (why != "" && !is_absent(why)) volumes_missed(own_path(data), why)
    if (kind(data) != "dir") return
    push(VOLUMES, base = new_base("volume", "docker", data))
    if ((BASE_ENTRY[base] = volume_entry(last_name(folder)))) push(MATCHED_VOLUMES, base)
}

function add_volumes_under(path, places,    local, why, engine, names, i) {
    if ((local = locate(path)) == "") why = MISSED
    else if (kind(local) != "dir" || local in HAS_VOLUMES) return
    else if (!list_one(local)) why = UNLISTED[local]
    if (why != "") {
        # A home that cannot be entered says nothing about Docker, so the folder of the engine must be there.
        engine = path; sub("(/storage)?/volumes$", "", engine)
        if (!is_absent(why) && locate(engine) != "") volumes_missed(path, why)
        return
    }
    HAS_VOLUMES[local] = 1
    sorted_names(local, names)
    for (i = 1; i <= names[0]; i++) if (kind(local "/" names[i]) == "dir") want(local "/" names[i] "/_data")
    examine_wanted()
    for (i = 1; i <= names[0]; i++) {
        add_volume(local "/" names[i])
        if (path ~ "/nerdctl/(.*/)?volumes$") push(places, path "/" names[i])    # a folder for each namespace
    }
}

function add_under_homes(list, relatives,    names, count, i, j) {
    count = split(relatives, names, " ")
    for (i = 1; i <= HOMES[0]; i++) for (j = 1; j <= count; j++)
        push(list, below(own_path(BASE_LOCAL[HOMES[i]]), names[j]))
    prepare(list)
}

function find_volumes(    places, disks, i) {
    for (i = 1; i <= ENGINES[0]; i++) if (ENGINES[i] !~ "/containerd(/daemon)?$") push(places, ENGINES[i] "/volumes")
    prepare(places)
    for (i = 1; i <= places[0]; i++) add_volumes_under(places[i], places)
    add_under_homes(disks, "Library/Containers/com.docker.docker/Data/vms AppData/Local/Docker/wsl .docker/desktop/vms")
    for (i = 1; i <= disks[0]; i++) if (locate_folder(disks[i]) != "") HAS_DOCKER_DESKTOP = 1
}
'

AWK_STRAYS='
# What lies in volumes that no name explains: homes, and transcripts that show a sign of the catalog where it says.
# A suspect is a path whose name says that it may be evidence. IS_TAKEN holds the places that are taken whole.

function is_suspect(name) {
    return step(trie("home", 0), name, 0) != "" || is_project_name(name) || tolower(name) ~ SUSPECT_FILE
}

# Fills suspects, shallowest first. False if not all of the volume was seen.
function scan_volume(top, suspects,    command, line, names, count, is_whole, i) {
    command = in_root("find" quote(top) " \\( -name node_modules -o -name site-packages -o -name dist-packages " \
        "-o -name .git \\) -prune -o -print 2>/dev/null && echo whole")
    while ((command | getline line) > 0) {
        is_whole = line == "whole"
        if (MAX_SECONDS && ++count % 2000 == 0 && discovery_is_late()) break
        if (!starts(line, top "/")) continue
        if (line ~ /[.]json$/ ? is_suspect(last_name(line)) || has_a_layout(line) : is_suspect(last_name(line)))
            push(suspects, padded(cut(line, names, "/")) line)
    }
    close(command)
    sort(suspects)
    for (i = 1; i <= suspects[0]; i++) suspects[i] = substr(suspects[i], 17)
    return is_whole
}

function is_taken(local) {
    for (; !(local in IS_TAKEN); local = parent(local)) if (local == ".") return 0
    return 1
}

# A name with a line feed can fake a line of find, and so a path through a link.
function is_real(local, what) { return locate(own_path(local)) == local && kind(local) == what }

# In a repository or in another home, the folder of an agent makes a project.
function may_be_home(local, top,    at) {
    if (local == top || local ~ "/(home|Users)/[^/]+$") return 1
    for (at = local; within(at, top); at = parent(at)) if (at in IS_STRAY || examined(at "/.git") != "") return 0
    return 1
}

function add_stray_home(local, top,    tops, hits, has_agent, i) {
    if (IS_JUDGED[local]++ || is_taken(local) || !is_real(local, "dir")) return 0
    push(tops, local); search_all(tops, trie("home", 0), 0, hits)
    for (i = 1; i <= hits[0]; i++) if (is_agent(agent_of(entry_at(HIT_STATE[hits[i]])))) has_agent = 1
    if (!has_agent || identity(local) in HOME_OF || !may_be_home(local, top)) return 0
    for (i = 1; i <= hits[0]; i++) IS_TAKEN[hits[i]] = 1
    push(STRAY_HOMES, new_base("home", local == top || TASK == "inventory" ? "docker" : last_name(local), local))
    return IS_STRAY[local] = 1
}

# The number of names in the layout of a sign, if a path ends with it.
function layout_length(sign, local,    globs, count, i) {
    for (i = count = cut(FIELD[sign, 3], globs, "/"); i > 0; i--) {
        if (!fits(globs[i], last_name(local))) return 0
        local = parent(local)
    }
    return count
}

function has_a_layout(local,    i) {
    for (i = LINE_COUNT["sign"]; i > 0; i--) if (layout_length(LINES["sign", i], local)) return 1
    return 0
}

function has_words(text, sign, mark,    conditions, sides, keys, i, j) {
    for (i = split(FIELD[sign, 4], conditions, ","); i > 0; i--) {
        if (cut(conditions[i], sides, "=") > 1 && !index(text, mark sides[2] mark)) return 0
        for (j = cut(sides[1], keys, "."); j > 0; j--) if (!index(text, mark keys[j] mark)) return 0
    }
    return 1
}

function shows(sign, local,    command, lines, i) {
    command = "dd bs=1048576 count=1 <" quote(on_disk(local)) " | tr -cd \" -~\\n\""
    if (local !~ /[.]jsonl$/)
        return has_words(output_of("{ " command " | tr -d \"\\n\"; } 2>/dev/null"), sign,
            local ~ /[.]json$/ ? "\"" : "")
    for (i = run("{ " command "; } 2>/dev/null", lines); i > 0; i--)
        if (i <= 40 && has_words(lines[i], sign, "\"")) return 1
    return 0
}

# Of the signs that a file shows, the first with the longest layout.
function sign_of(local,    sign, size, best, most, i) {
    for (i = 1; i <= LINE_COUNT["sign"]; i++) {
        size = layout_length(sign = LINES["sign", i], local)
        if (size > most && is_real(local, "file") && shows(sign, local)) { best = sign; most = size }
    }
    return best + 0
}

# A place is a base that stands for a path under a home. It gets a catalog line of its own, for an inventory to name.
function add_place(sign, local, relative, top,    base, key) {
    if (!((key = agent_of(sign) "|" relative) in PLACE_ENTRY)) {
        LINES["content", ++LINE_COUNT["content"]] = PLACE_ENTRY[key] = ++ENTRIES
        FIELD[ENTRIES, 1] = agent_of(sign); FIELD[ENTRIES, 2] = relative
    }
    push(PLACES, base = new_base("system", "docker", local))
    BASE_ENTRY[base] = PLACE_ENTRY[key]; STANDS_FOR[base] = relative; BASE_HOME[base] = host_path(top)
    IS_TAKEN[local] = 1
    note("files in " host_path(top) " are read as " agent_of(sign) "\047s by their content; they may be a copy, " \
        "or have come from another machine")
}

function is_agents_folder(top, sign,    names, i) {
    if (top in IS_STRAY || examined(top "/.git") != "") return 0
    for (i = split(FIELD[sign, 5], names, ","); i > 0; i--) want(top "/" names[i])
    for (i = split(FIELD[sign, 5], names, ","); i > 0; i--) if (examined(top "/" names[i]) != "") return 1
    return 0
}

function stem_of(name) { return index(name, ".") ? substr(name, 1, index(name, ".") - 1) : name }

# All of a folder is that of an agent only if more than one file says so.
function add_places_of(local, volume,    sign, top, folder, inner, names, other, i) {
    if (is_taken(local) || !(sign = sign_of(local))) return 0
    top = local; folder = parent(local)
    for (i = layout_length(sign, local); i > 0; i--) top = parent(top)
    if (!within(top, volume)) return 0
    inner = FIELD[sign, 2] substr(folder, length(top) + 1)
    if (is_agents_folder(top, sign)) add_place(sign, top, FIELD[sign, 2], top)
    else if (FIELD[sign, 3] ~ "/[*]/[^*/]*$") add_place(sign, folder, inner, top)
    else if (list_one(folder) && sorted_names(folder, names)) for (i = 1; i <= names[0]; i++) {
        if (stem_of(names[i]) != stem_of(last_name(local))) continue
        other = folder "/" names[i]
        if (starts(other, local "-") && other ~ /-(journal|wal|shm)$/) IS_TAKEN[other] = IS_DATABASE[local] = 1
        else add_place(sign, other, inner "/" names[i], top)
    }
    return is_taken(local)
}

function search_volume(volume,    top, suspects, is_whole, count, i) {
    if (discovery_is_late()) return
    is_whole = scan_volume(top = BASE_LOCAL[volume], suspects)
    for (i = 1; i <= suspects[0]; i++)
        if (step(trie("home", 0), last_name(suspects[i]), 0) != "") count += add_stray_home(parent(suspects[i]), top)
    for (i = 1; i <= suspects[0]; i++) count += add_places_of(suspects[i], top)
    if (!count) return
    IS_EXPLAINED[volume] = 1
    for (i = 1; i <= suspects[0]; i++) if (!is_taken(suspects[i]) && !leads_to_taken(suspects[i])) is_whole = 0
    if (!is_whole)
        volume_gap(BASE_PATH[volume], 0, "a container volume that may hold more than the script took from it")
}

function leads_to_taken(local,    other) {
    for (other in IS_TAKEN) if (within(other, local)) return 1
    return 0
}

function walk_volumes(    base, i) {
    walk(MATCHED_VOLUMES, "volume")
    DISCOVERY_STARTED = CLOCK
    for (i = 1; i <= VOLUMES[0]; i++) if (!BASE_ENTRY[VOLUMES[i]]) search_volume(VOLUMES[i])
    walk(STRAY_HOMES, "home")
    WALKING = "place"
    for (i = 1; i <= PLACES[0]; i++) {
        MATCHED[BASE_ENTRY[base = PLACES[i]], "docker"] = 1
        visit(base, BASE_LOCAL[base], STANDS_FOR[base], "", BASE_ENTRY[base], 0)
    }
    walk_pending()
}
'

AWK_GUESTS='
# Guests: the layers of containers, and WSL 1. A guest is a number, and GUEST is the one at hand, or 0 for the host.

function add_guest(name, local, workspace,    path) {
    if (IS_GUEST[local]++) return
    path = host_path(local)
    if (NO_GUESTS) add_gap("guest", path, 0, name " was not read", "run again without --no-guests")
    else if (GUEST_DEPTH[GUEST] >= 4)
        add_gap("guest", path, 0, name " lies inside 4 other guests", "give it as an input")
    else {
        push(GUESTS, local); GUEST_NAME[GUESTS[0]] = name; GUEST_WORKSPACE[GUESTS[0]] = workspace ""
        GUEST_DEPTH[GUESTS[0]] = GUEST_DEPTH[GUEST] + 1
        GUEST_OWNER[GUESTS[0]] = starts(name, "wsl:") ? enclosing_user(local) : "docker"
    }
}

function read_docker_names(engine,    hits, key, layer, text, name, i) {
    search_one(engine, "image/*/layerdb/mounts/*/mount-id", hits)
    for (i = 1; i <= hits[0]; i++) {
        key = last_name(parent(hits[i])); layer = trim(replace(read_text(own_path(hits[i])), "\n", ""))
        text = read_text(own_path(engine) "/containers/" key "/config.v2.json")
        name = substr(json_value(text, "Name", "/"), 2)
        LAYER_NAME[engine, layer] = name == "" ? substr(key, 1, 12) : name
        LAYER_WORKSPACE[engine, layer] = json_value(text, "devcontainer[.]local_folder", "")
    }
}

# Each record begins with its id.
function read_podman_names(engine,    hits, records, name, i, j) {
    search_one(engine, "overlay-containers/*containers.json", hits)
    for (i = 1; i <= hits[0]; i++) for (j = cut(read_text(own_path(hits[i])), records, "\"id\""); j > 1; j--) {
        if ((name = json_value(records[j], "names", "")) == "")
            name = substr(json_value("\"id\"" records[j], "id", ""), 1, 12)
        LAYER_NAME[engine, json_value(records[j], "layer", "")] = name
    }
}

function layers_missed(local, why) { discovery_problem(host_path(local), why); unreadable_gap(host_path(local), why) }

function add_layers(engine, store, is_containerds,    hits, layer, name, i) {
    search_one(store, is_containerds ? "snapshots|snapshots/*|snapshots/*/fs" : "*|*/diff", hits)
    if (store in UNLISTED) layers_missed(store, UNLISTED[store])
    for (i = 1; i <= hits[0]; i++) {
        if (hits[i] in UNLISTED) layers_missed(hits[i], UNLISTED[hits[i]])
        else if (kind(hits[i]) == "") layers_missed(hits[i], WHY[hits[i]])
        if (kind(hits[i]) != "dir" || goes_on(HIT_STATE[hits[i]])) continue
        layer = last_name(parent(hits[i]))
        if ((name = LAYER_NAME[engine, layer]) == "") name = is_containerds ? "snapshot-" layer : substr(layer, 1, 12)
        add_guest("container:" name, hits[i], LAYER_WORKSPACE[engine, layer])
    }
}

function has_name(folder, name) { return kind(folder "/" name) != "" }

function distribution_name(folder,    name) {
    if (tolower(folder) !~ "/packages/[^/.]+[.][^/_]+_[^/]+/localstate$") return last_name(folder)
    name = last_name(parent(folder))
    sub(/^[^.]*[.]/, "", name); sub(/_.*/, "", name)
    return name
}

# Anyone may call a folder overlay or rootfs.
function add_store(store,    folder, name) {
    folder = parent(store); name = last_name(store)
    if (name == "rootfs") {
        if (tolower(folder) ~ "/(localstate|appdata/local/lxss)$" ||
            (has_name(folder, "fsserver") && has_name(folder, "temp")))
            add_guest("wsl:" distribution_name(folder), store, "")
    } else if (!NO_DOCKER && (name != "overlay" || ends(folder, "containers/storage") ||
        has_name(folder, "overlay-containers") || has_name(folder, "overlay-layers"))) {
        read_docker_names(folder); read_podman_names(folder)
        add_layers(folder, store, starts(name, "io.containerd."))
    }
}

# Queues the guests of the system at hand, and names the disks of those that only doubleagent.py can open.
function find_guests(    hits, folders, stores, disks, local, i) {
    search_in_homes(globs_of("place", "folder", ""), hits)
    for (i = 1; i <= ENGINES[0]; i++) if ((local = locate_folder(ENGINES[i])) != "") push(folders, local)
    for (i = 1; i <= hits[0]; i++) if ((local = locate_folder(own_path(hits[i]))) != "") push(folders, local)
    search_all(folders, state_of(LAYER_STORES), 0, stores)
    for (i = 1; i <= stores[0]; i++) if (kind(stores[i]) == "dir") add_store(stores[i])
    for (i = 1; i <= folders[0]; i++)    # the search for volumes tells of the others
        if (!NO_DOCKER && folders[i] in UNLISTED && folders[i] ~ "/containerd(/daemon)?$")
            layers_missed(folders[i], UNLISTED[folders[i]])
    search_in_homes(globs_of("place", "disk", ""), disks)
    for (i = 1; i <= disks[0]; i++) if (kind(disks[i]) == "file" && field(STAT[disks[i]], 2))
        add_gap("disk", host_path(disks[i]), field(STAT[disks[i]], 2), "a disk image, which was not opened",
            (TASK == "collect" ? "run collect --deep, or " : "") "give it as an input")
    find_workspaces()
}

# Lists for all guests at once what each will be asked for.
function list_guests(    hits) {
    search_all(GUESTS, state_of("etc/-|home/*/-|root/-|usr/-|var/lib/-"), 0, hits)
}

function enter_guest(number) {
    GUEST = number; TOP = GUESTS[number]; IS_LIVE = IS_TELLING = 0
    CANDIDATES[0] = ALL_HOMES[0] = HOMES[0] = READABLE_HOMES[0] = BLIND_SPOTS[0] = ENGINES[0] = VOLUMES[0] = 0
    MATCHED_VOLUMES[0] = STRAY_HOMES[0] = PLACES[0] = PROJECTS[0] = GIVEN_LOCALS[0] = SEARCH[0] = CONTESTED[0] = 0
    HELD[0] = 0
    split("", HOME_OF); split("", RANK)
    IS_READ[GUEST_NAME[number]] = IS_WORKSPACE[tolower(GUEST_WORKSPACE[number])] = 1
    IS_DISTRIBUTION[plain_name(GUEST_NAME[number])] = 1
}

function leave_guest() { GUEST = 0; TOP = "." }
'

AWK_WORKSPACES='
# The workspace of an editor in WSL or a container shows that agents may have run there, even if that guest is gone.

function find_workspaces(    hits, tail, text, i) {
    tail = "/*/User/workspaceStorage/*/workspace.json"
    search_in_homes(".config" tail "|AppData/Roaming" tail "|Library/Application Support" tail, hits)
    for (i = 1; i <= hits[0]; i++) {
        if (kind(hits[i]) != "file" || is_in_cloud(hits[i])) continue
        text = decode_url(replace(substr(read_text(own_path(hits[i])), 1, 65536), "\\/", "/"))
        if (match(tolower(text), "vscode-remote://(wsl|dev-container|attached-container)[+][^/\"@]+|" \
            "file://wsl([$]|[.]localhost)/[^/\"]+")) push(REMOTES, substr(text, RSTART, RLENGTH))
    }
}

# The editor writes the name of a distribution in lower case, and that of a package drops its hyphen and adds LTS.
function plain_name(name) {
    name = tolower(name)
    sub(/(lts|onwindows)$/, "", name); gsub(/[-_ ]/, "", name)
    return name
}

# The editor writes, in hexadecimal, a folder or a JSON object that names the container or its folder.
function container_in(code,    text, name) {
    if (code !~ "^(" HEX HEX ")+$") return code
    text = code; gsub(/../, "%&", text)
    if (!starts(text = decode_url(text), "{")) return text == "" ? code : text
    name = json_value(text, "containerName", ""); sub(/^\/+/, "", name)
    if (name == "") name = json_value(text, "hostPath", "")
    return name == "" ? code : name
}

function missing_guest(remote,    name) {
    name = tolower(remote) ~ /^file/ ? last_name(remote) : substr(remote, index(remote, "+") + 1)
    if (tolower(remote) ~ "^[a-z-]+://wsl") return plain_name("wsl:" name) in IS_DISTRIBUTION ? "" : "wsl:" name
    name = container_in(name)
    return ("container:" name) in IS_READ || tolower(name) in IS_WORKSPACE ? "" : "container:" name
}

function add_missing_guests(    name, i) {
    for (i = 1; i <= REMOTES[0]; i++) if ((name = missing_guest(REMOTES[i])) != "")
        add_gap("guest", name, 0, "an editor\047s workspace names it, but it was not read",
            "collect inside it, or give its disk or its export as an input")
}
'

AWK_REFERENCES='
# The paths that a file names. It is scanned as text, so a torn or enormous one still gives what it holds.
# METHOD and KEYS are those of its catalog line. Each value goes to found_value.

function unescape(text,    done, at, letter, point, low) {
    while ((at = index(text, "\\"))) {
        done = done substr(text, 1, at - 1); letter = substr(text, at + 1, 1); text = substr(text, at + 2)
        if (letter != "u" || text !~ "^" HEX HEX HEX HEX) {
            done = done "" ((at = index("btnfr", letter)) ? substr("\b\t\n\f\r", at, 1) : letter)
            continue
        }
        point = hexadecimal(substr(text, 1, 4)); text = substr(text, 5)
        if (!point) return ""    # no name holds a NUL
        low = starts(text, "\\u") ? hexadecimal(substr(text, 3, 4)) : 0
        if (int(point / 1024) == 54 && int(low / 1024) == 55) {
            point = (point - 55232) * 1024 + low % 1024
            text = substr(text, 7)
        }
        done = done utf8(point)
    }
    return done text
}

function unquote(literal,    text) {
    text = substr(literal, 2, length(literal) - 2)
    return starts(literal, "\"") ? unescape(text) : replace(text, APOSTROPHE APOSTROPHE, APOSTROPHE)
}

function decode_url(text,    done, code) {
    while (match(text, "%" HEX HEX)) {
        if (!(code = hexadecimal(substr(text, RSTART + 1, 2)))) return ""
        done = done substr(text, 1, RSTART - 1) BYTE[code]; text = substr(text, RSTART + 3)
    }
    return done text
}

# The path that a value names, or empty: a URL is decoded, and a path on another machine is dropped.
function as_path(value) {
    if (starts(value, "file:") && sub("^file:(//localhost/|///|//|/)", "&\n", value)) {
        if (starts(value, "file://\n") && value !~ /^........[A-Za-z]:/) return ""
        value = decode_url("/" substr(value, index(value, "\n") + 1))
    }
    if (starts(value, "\\\\?\\")) value = "/" substr(value, 5)
    if (value ~ /^\/?[A-Za-z]:(\\|\/)/) return starts(value, "/") ? substr(value, 2) : value
    return starts(value, "/") && !starts(value, "//") ? value : ""
}

function string_at(text) {
    if (starts(text, "\"")) return match(substr(text, 1, 8192), /^"([^"\\]|\\.)*"/) ? substr(text, 1, RLENGTH) : ""
    return starts(text, APOSTROPHE) && match(substr(text, 1, 8192), SINGLE_QUOTED) ? substr(text, 1, RLENGTH) : ""
}

function read_list(text,    literal) {
    for (;;) {
        sub(/^[ \t\r,]+/, "", text)
        if (text ~ /^(#|\/\/|$)/) { EXPECTED = "list"; return }
        if ((literal = string_at(text)) == "") return
        found_value(unquote(literal))
        text = substr(text, length(literal) + 1)
    }
}

# What follows a key. If the line ends first, EXPECTED says what the next one goes on with.
function read_value(text, form,    literal) {
    if (form == "list") { read_list(text); return }
    sub(/^[ \t\r]+/, "", text)
    if (text == "") EXPECTED = form
    else if (starts(text, "[")) read_list(substr(text, 2))
    else if ((literal = string_at(text)) != "") found_value(unquote(literal))
    else if (form == "bare" && length(text) <= 4096) { sub(/( #|\r).*/, "", text); found_value(trim(text)) }
}

# Whether a key without double quotes is a whole key, and not the end of a word or part of a comment.
function starts_entry(before, mark) {
    if (substr(before, length(before) - length(mark) + 1) != mark) return 0
    before = trim(substr(before, 1, length(before) - length(mark)))
    return before !~ /^(#|\/\/)/ && (before == "" || before ~ /[{,]$/)
}

function scan_quoted_key(text, key,    at) {
    while ((at = index(text, key))) {
        text = substr(text, at + length(key))
        if (match(substr(text, 1, 65), /^[ \t]*[:=]/)) read_value(substr(text, RLENGTH + 1), "quoted")
    }
}

function scan_bare_key(text, key,    before, at, mark) {
    while ((at = index(text, key))) {
        before = at > 64 ? substr(text, at - 64, 64) : before substr(text, 1, at - 1)
        text = substr(text, at + length(key))
        mark = starts(text, APOSTROPHE) ? APOSTROPHE : ""
        if (match(substr(text, length(mark) + 1, 65), /^[ \t]*[:=]/) && starts_entry(before, mark))
            read_value(substr(text, length(mark) + RLENGTH + 1), "bare")
        before = substr(before, length(before) > 64 ? length(before) - 63 : 1) key
    }
}

function scan_strings(text,    literal, is_escaped) {
    while (match(text, /"(\\?\/|[A-Za-z]:|file:|\\\\)/)) {
        is_escaped = RSTART > 1 && substr(text, RSTART - 1, 1) == "\\"
        text = substr(text, RSTART)
        literal = is_escaped ? "" : string_at(text)
        text = substr(text, literal == "" ? 2 : length(literal) + 1)
        if (literal != "" && (METHOD != "names" || substr(text, 1, 65) ~ /^[ \t\r]*:/)) found_value(unquote(literal))
    }
}

function scan_piece(text,    form, i) {
    if (!KEYS[0]) { scan_strings(text); return }
    if ((form = EXPECTED) != "") { EXPECTED = ""; read_value(text, form) }
    for (i = 1; i <= KEYS[0]; i++) if (index(text, KEYS[i])) {
        scan_quoted_key(text, "\"" KEYS[i] "\"")
        if (!IS_JSON) scan_bare_key(text, KEYS[i])
    }
}

# A long line goes in overlapping pieces, or each match would copy all the rest of it.
function scan_line(line,    size, at) {
    size = length(line)
    for (at = 1; size - at > 65536; at += 49152) {
        scan_piece((at > 1 ? "x" : "") substr(line, at, 65536))
        EXPECTED = ""
    }
    scan_piece(at > 1 ? "x" substr(line, at) : line)
}

# Reads a file, or with is_command what that prints. Returns the bytes read if it reached the end, else -1 or -2.
function scan_stream(source, is_command,    line, got, bytes) {
    EXPECTED = ""
    for (bytes = 0; (got = is_command ? (source | getline line) : (getline line < source)) > 0; ) {
        if (!bytes && !is_command && CODE[substr(line, 1, 1)] >= 254) { close(source); return 0 }
        if (METHOD == "text") found_value(trim(substr(without_mark(line), 1, 4096)))
        else scan_line(bytes ? line : without_mark(line))
        bytes += length(line) + 1
        if (METHOD == "text" || (METHOD == "head" && bytes >= 262144)) break
    }
    close(source)
    return got < 0 ? -2 : got ? -1 : bytes
}

# Too few bytes mean UTF-16, or an awk that ends a line at a NUL.
function scan_file(local,    file, bytes, plain) {
    bytes = scan_stream(file = on_disk(local), 0)
    if (bytes == -2) discovery_problem(host_path(local), failure_of("cat" quote(file)))
    if (bytes < 0 || bytes >= field(STAT[local], 2)) return
    plain = "tr -d \"\\000\\376\\377\" <" quote(file)
    scan_stream("{ " (bytes ? "" : "iconv -f UTF-16 -t UTF-8 <" quote(file) " || ") plain "; } 2>/dev/null", 1)
}
'

AWK_PROJECTS='
# Projects: the directories that the sources in each home name, then those given with -p.

function discovery_problem(path, why, cost,    text) {
    warn_if_blocked(path, why)
    text = "discovery: " path ": " why "; " (cost == "" ? "places that it names may be missed" : cost)
    if (++DISCOVERY_PROBLEMS <= 20) note(text); else record(text)
}

# Discovery gets at most a quarter of the time, to leave some for copying.
function discovery_is_late() { return MAX_SECONDS && (now() - DISCOVERY_STARTED > MAX_SECONDS / 4 + 1 || is_late()) }

function found_value(value) {
    if (METHOD == "remote") sub("^[a-z][a-z+-]+://[^/]*/", "file:///", value)
    if (METHOD == "common") narrow_common(as_path(value))
    else if (value != LAST_VALUE) add_reference(as_path(LAST_VALUE = value))
}

function narrow_common(path) {
    if (path == "") return
    path = parent(starts(path, "/") ? path : replace(path, "\\", "/"))
    if (!HAS_COMMON++) COMMON = path
    while (COMMON != "" && !within(path, COMMON)) COMMON = index(COMMON, "/") ? parent(COMMON) : ""
}

function is_skipped(path,    folders, i, local, above) {
    for (i = split(FIELD[SOURCE_ENTRY, 5], folders, ","); i > 0; i--) {
        local = by_text(path); above = by_text(below(own_path(BASE_LOCAL[SOURCE_HOME]), folders[i]))
        if (starts(path, "/") ? within(local, above) : within(tolower(local), tolower(above))) return 1
    }
    return 0
}

# Files are met in no set order, so each path keeps the rank of the first by name that gives it.
function add_reference(path,    rank) {
    if (path == "" || (FIELD[SOURCE_ENTRY, 5] != "" && is_skipped(path))) return
    rank = SOURCE_RANK padded(++REFERENCES_SEEN)
    if (path in RANK && RANK[path] < rank) return
    RANK[path] = rank; NAMED_BY[path] = SOURCE_HOME
}

function read_source(home, entry, local, relative,    count) {
    if (FIELD[entry, 6] != "" && examined(parent(local) "/" FIELD[entry, 6]) == "") return
    SOURCE_HOME = home; SOURCE_ENTRY = entry; SOURCE_RANK = "#" padded(home) replace(relative, "/", "\002") "\001"
    METHOD = FIELD[entry, 3]; count = split(FIELD[entry, 4], KEYS, ","); KEYS[0] = count
    IS_JSON = METHOD == "head" || local ~ /[.]jsonl$/
    LAST_VALUE = COMMON = ""; HAS_COMMON = 0
    scan_file(local)
    if (index(COMMON, "/")) add_reference(COMMON)
}

function queue_search(home, local, relative, state) {
    push(SEARCH, local)
    SEARCH_HOME[SEARCH[0]] = home; SEARCH_RELATIVE[SEARCH[0]] = relative; SEARCH_STATE[SEARCH[0]] = state
}

# A link is read as its target only if that lies in the same home.
function search_folder(at,    home, folder, i, name, state, local) {
    home = SEARCH_HOME[at]; folder = SEARCH[at]
    for (i = 1; i <= CHILDREN[folder]; i++) {
        if ((state = step(SEARCH_STATE[at], name = CHILD[folder, i], FOLDS_SOURCES[home])) == "") continue
        if (kind(local = folder "/" name) == "symlink" && !within(local = locate(own_path(local)), BASE_LOCAL[home]))
            continue
        queue_search(home, local, SEARCH_RELATIVE[at] "/" name, state)
    }
}

# An inventory opens no credential file.
function read_sources(at,    home, relative, entries, i) {
    home = SEARCH_HOME[at]; relative = substr(SEARCH_RELATIVE[at], 2)
    if (TASK == "inventory" && is_listed("secret", relative, FOLDS_SOURCES[home])) return
    if (is_in_cloud(SEARCH[at])) return discovery_problem(host_path(SEARCH[at]), IN_THE_CLOUD)
    for (i = endings(SEARCH_STATE[at], entries); i > 0; i--) read_source(home, entries[i], SEARCH[at], relative)
}

# One level of every home at a time. False if time ran out.
function search_homes(    first, last, folders, files, home, i) {
    for (i = 1; i <= READABLE_HOMES[0]; i++) {
        home = READABLE_HOMES[i]
        # A Windows or macOS home ignored case even if the disk that it was copied to does not.
        FOLDS_SOURCES[home] = index(tolower(own_path(BASE_LOCAL[home])), "/users/") || IGNORES_CASE[BASE_LOCAL[home]]
        queue_search(home, BASE_LOCAL[home], "", trie("source", FOLDS_SOURCES[home]))
    }
    for (first = 1; first <= SEARCH[0]; first = last + 1) {
        if (discovery_is_late()) return 0
        last = SEARCH[0] < first + 199 ? SEARCH[0] : first + 199
        folders[0] = files[0] = 0
        for (i = first; i <= last; i++)
            if (kind(SEARCH[i]) == "dir") push(folders, SEARCH[i]); else push(files, SEARCH[i])
        list_all(folders)
        examine(files)    # again: one may have become a FIFO or a link since the walk
        for (i = first; i <= last; i++)
            if (kind(SEARCH[i]) == "dir") search_folder(i); else if (kind(SEARCH[i]) == "file") read_sources(i)
    }
    return 1
}

function add_project(user, local) {
    if (identity(local) in IS_PROJECT) return
    IS_PROJECT[identity(local)] = 1; PROJECT_COUNT[user]++
    push(PROJECTS, new_base("project", user, local))
}

# Where an image of a Mac may have a path: its Data volume lacks the links into /private, and may lie in a folder.
function in_private(path) { return path ~ "^/(etc|tmp|var)(/|$)" ? "/private" path : path }
function locate_project(path,    local) {
    if ((local = locate_folder(path)) != "") return local
    if (is_denied(MISSED) || MISSED == IN_THE_CLOUD) {
        unreadable_gap((TOP == "." ? "" : host_path(TOP)) path, MISSED)
        discovery_problem(path, MISSED, "a project there is not collected")
        return ""
    }
    if (path !~ /^\/./) return ""
    if ((local = locate_folder(in_private(path))) != "") return local
    return locate_folder(DATA_VOLUME in_private(path))
}

function add_named_projects(    path, ranks, by_rank, paths, local, i) {
    DISCOVERY_STARTED = now()
    if (!search_homes()) {
        warn("--max-seconds ended the search for projects; some may be missing")
        add_gap("time", host_path(TOP), 0, "the search for projects was cut short", "collect without --max-seconds")
    }
    for (path in RANK) { push(ranks, RANK[path]); by_rank[RANK[path]] = path }
    sort(ranks)
    for (i = 1; i <= ranks[0]; i++) push(paths, by_rank[ranks[i]])
    prepare(paths)
    for (i = 1; i <= paths[0]; i++)
        if ((local = locate_project(paths[i])) != "" && !(identity(local) in HOME_OF))
            add_project(BASE_USER[NAMED_BY[paths[i]]], local)
}

function enclosing_user(local,    i, home, nearest) {
    for (i = 1; i <= ALL_HOMES[0]; i++) {
        home = ALL_HOMES[i]
        if (within(local, BASE_LOCAL[home]) && (!nearest || within(BASE_LOCAL[home], BASE_LOCAL[nearest])))
            nearest = home
    }
    return nearest ? BASE_USER[nearest] : ""
}

# Links before the mount point belong to the analyst and are followed. Those after it belong to the evidence.
function given_project(given,    path, top, local) {
    path = substr(by_text(absolute(given)), 2) "/"
    for (top = "/"; failure_of("[" quote(top) " -ef \"$DA_ROOT\" ]") != ""; ) {
        if (top == path)
            fatal(given ": not inside " ENVIRON["DA_GIVEN_ROOT"] \
                "; with -r, give -p a path that includes the mount point")
        top = substr(path, 1, length(top) + index(substr(path, length(top) + 1), "/"))
    }
    if ((local = locate(substr(path, length(top)))) == "") fatal(given ": " MISSED)
    if (kind(local) != "dir") fatal(given ": not a directory")
    return local
}

function find_projects(    i) {
    if (!NO_PROJECTS) add_named_projects()
    for (i = 1; i <= GIVEN_LOCALS[0]; i++) add_project(enclosing_user(GIVEN_LOCALS[i]), GIVEN_LOCALS[i])
}
'

AWK_WALK='
# The one walk: what the catalog names under each base, and whose each file is. Many directories are listed at a time.
# A spot is a directory or link that waits its turn. An item is a path that gets a row; a database is followed by its
# sidecars, and ITEM_LAST is the last of them.

function new_spot(base, local, relative, state, entry, depth) {
    SPOT_BASE[++SPOTS] = base; SPOT_LOCAL[SPOTS] = local; SPOT_RELATIVE[SPOTS] = relative
    SPOT_STATE[SPOTS] = state; SPOT_ENTRY[SPOTS] = entry; SPOT_DEPTH[SPOTS] = depth
    return SPOTS
}

function new_item(what, base, entry, relative, local) {
    ITEM_KIND[++ITEMS] = what; ITEM_BASE[ITEMS] = base; ITEM_ENTRY[ITEMS] = entry
    ITEM_RELATIVE[ITEMS] = relative; ITEM_LOCAL[ITEMS] = local; ITEM_STAT[ITEMS] = local in STAT ? STAT[local] : ""
    return ITEM_LAST[ITEMS] = ITEMS
}

function item_path(item,    base) {
    if (!((base = ITEM_BASE[item]) in STANDS_FOR)) return below(BASE_PATH[base], ITEM_RELATIVE[item])
    return BASE_PATH[base] substr(ITEM_RELATIVE[item], length(STANDS_FOR[base]) + 1)
}

function folds(base) { return IGNORES_CASE[BASE_LOCAL[base]] }
function hand_over(item) { if (TASK == "inventory") tally(item); else survey(item) }

function found_trouble(what, base, entry, relative, local, why,    item) {
    ITEM_ERROR[item = new_item(what, base, entry, relative, local)] = why
    warn_if_blocked(item_path(item), why)
    hand_over(item)
}

# The other files of a database go wherever it goes, whether or not the catalog names them.
function found(what, base, entry, relative, local,    item, i) {
    item = new_item(what, base, entry, relative, local)
    if (local in IS_DATABASE) for (i = 1; i <= 3; i++)
        if (kind(local SIDECARS[i]) == "file")
            ITEM_LAST[item] = new_item(what, base, entry, relative SIDECARS[i], local SIDECARS[i])
    hand_over(item)
}

function is_sidecar(spot, name,    folder, database) {
    if (!match(name, /-(journal|wal|shm)$/)) return 0
    folder = SPOT_LOCAL[spot] "/"; database = substr(name, 1, RSTART - 1)
    if (kind(folder name) != "file" || kind(folder database) != "file" || is_sidecar(spot, database)) return 0
    if (!SPOT_ENTRY[spot] && !entry_at(step(SPOT_STATE[spot], database, folds(SPOT_BASE[spot])))) return 0
    return IS_DATABASE[folder database] = 1
}

# A path with the case of the catalog for the names that its entry spells out.
function respell(relative, glob,    names, spelled, count, i, done) {
    count = cut(relative, names, "/"); cut(glob, spelled, "/")
    for (i = 1; i <= count; i++) done = done "/" (tolower(names[i]) == tolower(spelled[i]) ? spelled[i] : names[i])
    return substr(done, 2)
}

# Exclusions never ignore case: one for Cache must not cost an agent its cache.
function is_excluded(base, entry, relative) {
    if (FULL) return 0
    return is_listed("excluded", relative, 0) ||
        (folds(base) && is_listed("excluded", respell(relative, glob_of(entry)), 0))
}

function is_claimed(base, local) {
    for (; !((base, local) in CLAIMED); local = parent(local)) if (local == ".") return 0
    return 1
}

function claim(base, entry, relative, local, state,    others, i, glob) {
    CLAIMED[base, local] = MATCHED[entry, BASE_USER[base]] = 1
    if (folds(base) && TASK == "collect") for (i = endings(state, others); i > 0; i--) {
        glob = glob_of(others[i])
        if (glob != glob_of(entry) && tolower(glob) == tolower(glob_of(entry)))
            say("[" agent_of(others[i]) "] " below(BASE_PATH[base], respell(relative, glob)) ": same file as " \
                below(BASE_PATH[base], relative) " (case-insensitive filesystem), collected there")
    }
}

function visit(base, local, relative, state, entry, depth,    own, what) {
    own = state == "" ? 0 : entry_at(state)
    if (base in IS_PAST_LINK && ((base, local) in CLAIMED || (own && !entry && is_claimed(base, local)))) return
    if (own) { entry = own; depth = 0; claim(base, own, relative, local, state) }
    if ((what = kind(local)) == "") { found_trouble("unreadable", base, entry, relative, local, WHY[local]); return }
    if (entry && is_excluded(base, entry, relative)) {
        found("excluded", base, entry, relative, local)
        if (what != "dir") return
        entry = 0
    }
    if (what == "dir") {
        if (entry || state != "") push(PENDING, new_spot(base, local, relative, state, entry, depth))
        return
    }
    if (what == "symlink" && (!entry || depth <= 1)) push(LINKS, new_spot(base, local, relative, state, entry, depth))
    if (entry) found(what, base, entry, relative, local)
}

function read_folder(spot,    base, folder, prefix, entry, taken, name, state, i) {
    base = SPOT_BASE[spot]; folder = SPOT_LOCAL[spot]; entry = SPOT_ENTRY[spot]
    if (folder in UNLISTED) found_trouble("unreadable", base, entry, SPOT_RELATIVE[spot], folder, UNLISTED[folder])
    prefix = SPOT_RELATIVE[spot] == "" ? "" : SPOT_RELATIVE[spot] "/"
    for (i = 1; i <= CHILDREN[folder]; i++) if (is_sidecar(spot, CHILD[folder, i])) taken[i] = 1
    for (i = 1; i <= CHILDREN[folder]; i++) {
        if (i in taken || (name = CHILD[folder, i]) == STAGING_NAME) continue
        state = SPOT_STATE[spot] == "" ? "" : step(SPOT_STATE[spot], name, folds(base))
        if (entry || state != "") visit(base, folder "/" name, prefix name, state, entry, SPOT_DEPTH[spot] + 1)
    }
}

function leads_on(base, folder, state,    i) {
    if (!list_one(folder)) return 1
    for (i = 1; i <= CHILDREN[folder]; i++) if (step(state, CHILD[folder, i], folds(base)) != "") return 1
    return 0
}

# Queues the directory that a link at or above a match leads to, as dotfiles do, or says why not.
function follow(spot,    base, link, entry, target, is_inside_match) {
    base = SPOT_BASE[spot]; link = SPOT_LOCAL[spot]; entry = SPOT_ENTRY[spot]
    if ((target = locate(own_path(link))) != "" && (kind(target) != "dir" || is_claimed(base, target))) return 0
    is_inside_match = entry && SPOT_DEPTH[spot]
    if (target != "" && !is_inside_match && within(target, BASE_LOCAL[base]) && !within(link, target)) {
        IS_PAST_LINK[base] = 1
        if (entry) CLAIMED[base, target] = 1
        push(PENDING, new_spot(base, target, SPOT_RELATIVE[spot], SPOT_STATE[spot], entry, SPOT_DEPTH[spot]))
        return 1
    }
    if ((entry && !is_inside_match) || (target != "" && (entry || leads_on(base, target, SPOT_STATE[spot]))))
        note(host_path(link) " is a link to " link_text(link) \
            ", which " (target == "" ? "leads nowhere in the evidence" : "is not followed"))
    return 0
}

# Links come last and one at a time, so that what can be reached two ways is found once, under its real name.
function follow_links(    keys, paths, spot, is_busy, i) {
    for (i = 1; i <= LINKS[0]; i++) {
        spot = LINKS[i]
        if (!(spot in LINK_TURN))
            LINK_TURN[spot] = padded(LINK_TURNS) parent("/" SPOT_RELATIVE[spot]) "\001" SPOT_RELATIVE[spot]
        push(keys, LINK_TURN[spot] "\001/" spot); push(paths, own_path(SPOT_LOCAL[spot]))
    }
    LINK_TURNS++; LINKS[0] = 0
    sort(keys); prepare(paths)
    for (i = 1; i <= keys[0]; i++) {
        spot = last_name(keys[i]) + 0
        if (is_busy[SPOT_BASE[spot]]) push(LINKS, spot); else is_busy[SPOT_BASE[spot]] = follow(spot)
    }
}

function give_up(spots, first,    base) {
    for (; first <= spots[0]; first++) {
        if ((base = SPOT_BASE[spots[first]]) in IS_UNREACHED) continue
        IS_UNREACHED[base] = 1
        found_trouble("unreached", base, 0, "", BASE_LOCAL[base], "--max-seconds ended before it was listed")
    }
}

function walk_pending(    first, last, folders, i) {
    for (first = 1; first <= PENDING[0] || LINKS[0]; first = last + 1) {
        if (MAX_SECONDS) keep_time()
        if (is_over()) { give_up(PENDING, first); give_up(LINKS, 1); break }
        if (first > PENDING[0]) follow_links()
        last = PENDING[0] < first + 399 ? PENDING[0] : first + 399
        folders[0] = 0
        for (i = first; i <= last; i++) push(folders, SPOT_LOCAL[PENDING[i]])
        list_all(folders)
        for (i = first; i <= last; i++) read_folder(PENDING[i])
    }
    PENDING[0] = LINKS[0] = 0
}

# Where one base lies in another, the earlier takes what both name, so the later waits for another wave.
function assign_waves(bases, wave,    at, under, local, folder, i, most) {
    for (i = 1; i <= bases[0]; i++) {
        wave[i] = under[local = BASE_LOCAL[bases[i]]] + 1
        for (folder = local; folder != "."; ) if (at[folder = parent(folder)] >= wave[i]) wave[i] = at[folder] + 1
        for (folder = local; folder != "."; ) if (under[folder = parent(folder)] < wave[i]) under[folder] = wave[i]
        if ((at[local] = wave[i]) > most) most = wave[i]
    }
    return most + 0
}

function walk(bases, section,    locals, wave, waves, turn, base, entry, i) {
    for (i = 1; i <= bases[0]; i++) push(locals, BASE_LOCAL[bases[i]])
    probe_case(locals)
    waves = assign_waves(bases, wave)
    for (turn = 1; turn <= waves; turn++) {
        for (i = 1; i <= bases[0]; i++) if (wave[i] == turn) {
            entry = BASE_ENTRY[base = bases[i]] + 0
            if (!GUEST)
                say(section "" (section == "project" ? "" : " of " (entry ? agent_of(entry) : BASE_USER[base])) \
                    ": " BASE_PATH[base])
            if (entry) CLAIMED[base, BASE_LOCAL[base]] = MATCHED[entry, BASE_USER[base]] = 1
            push(PENDING, new_spot(base, BASE_LOCAL[base], "", entry ? "" : trie(section, folds(base)), entry, 0))
        }
        WALKING = section
        walk_pending()
    }
}
'

AWK_SURVEY='
# Everything that a collection meets, each path once: homes, then volumes, projects and guests.

function is_project_name(name) { return step(trie("project", 0), name, 0) != "" }

# A repository may lie in the folder of one agent, and the project files of another are still those of that other.
function may_be_a_projects(relative,    folder, names, i) {
    if (!index(relative, "/")) return 0
    if ((folder = parent(relative)) != LAST_FOLDER) {
        LAST_FOLDER = folder; IS_IN_PROJECT_FOLDER = 0
        for (i = cut(folder, names, "/"); i > 1; i--) if (is_project_name(names[i])) IS_IN_PROJECT_FOLDER = 1
    }
    return IS_IN_PROJECT_FOLDER || is_project_name(substr(relative, length(folder) + 2))
}

function survey(item,    local, agent) {
    local = ITEM_LOCAL[item]
    if (WALKING == "home" && ITEM_KIND[item] == "file" && may_be_a_projects(ITEM_RELATIVE[item])) {
        if (!(local in RIVAL)) push(CONTESTED, RIVAL[local] = item)
        return
    }
    agent = agent_of(ITEM_ENTRY[item])
    if (WALKING == "project" && local in RIVAL && (!is_agent(agent) || agent == agent_of(ITEM_ENTRY[RIVAL[local]])))
        return
    offer(item)
}

# The output folder may lie inside that of an agent.
function is_earlier_collection(local,    folder) {
    if (!index(local, "_agent-artifacts") || !within(on_disk(local), folder = ENVIRON["DA_REAL_OUTPUT"])) return 0
    return substr(on_disk(local), length(folder) + 2) ~ "^[^/]*_[0-9]+T[0-9]+Z_agent-artifacts"
}

# A guest is taken only if it has more than shell histories and Git metadata. Most layers have not.
function is_held(item,    i) {
    if (!GUEST || IS_TELLING) return 0
    if (!is_agent(agent_of(ITEM_ENTRY[item])) && ITEM_RELATIVE[item] !~ /[.]json$/) { push(HELD, item); return 1 }
    IS_TELLING = 1
    say(GUEST_NAME[GUEST] ": " host_path(TOP))
    for (i = 1; i <= HELD[0]; i++) offer(HELD[i])
    return 0
}

function offer(item,    local, i) {
    if (is_held(item)) return
    local = ITEM_LOCAL[item]
    if (ITEM_KIND[item] == "unreached") take(item)
    else if (ITEM_KIND[item] == "excluded") { if (!IS_EXCLUDED[local]++) push(EXCLUDED, item) }
    else if (!(local in SEEN)) {
        for (i = item; i <= ITEM_LAST[item]; i++) SEEN[ITEM_LOCAL[i]] = 1
        if (is_earlier_collection(local)) EARLIER_FILES++; else take(item)
    }
}

# One row that stands for all of a base.
function offer_whole(what, base,    local, item) {
    local = locate(own_path(BASE_LOCAL[base]))
    item = new_item(what, base, 0, "", local == "" ? BASE_LOCAL[base] : local)
    ITEM_ERROR[item] = BASE_ERROR[base]
    offer(item)
}

function adopt_stray_homes(    i) {
    for (i = 1; i <= STRAY_HOMES[0]; i++) {
        push(HOMES, HOME_OF[identity(BASE_LOCAL[STRAY_HOMES[i]])] = STRAY_HOMES[i])
        push(READABLE_HOMES, STRAY_HOMES[i])
    }
}

function survey_system(    i) {
    for (i = 1; i <= BLIND_SPOTS[0]; i++) offer_whole("unreadable", BLIND_SPOTS[i])
    for (i = 1; i <= HOMES[0]; i++) if (BASE_ERROR[HOMES[i]] != "") offer_whole("unreadable", HOMES[i])
    walk(READABLE_HOMES, "home")
    walk_volumes(); adopt_stray_homes()
    for (i = 1; i <= VOLUMES[0]; i++)
        if (!BASE_ENTRY[VOLUMES[i]] && !(VOLUMES[i] in IS_EXPLAINED)) offer_whole("unmatched", VOLUMES[i])
    flush_batch()
    if (HOMES[0] || !GUEST) find_projects()    # only now, because it reads files, which changes their access times
    walk(PROJECTS, "project")
    for (i = 1; i <= CONTESTED[0]; i++) offer(CONTESTED[i])
    find_guests()
}

function survey_guest(number) {
    if (MAX_SECONDS && now() && is_over()) {
        return offer_whole("unreached", new_base("system", "", GUESTS[number]))
    }
    enter_guest(number); find_bases(); survey_system()
    push(GUEST_RECORDS, "{\"guest\": " json(GUEST_NAME[number]) ", \"root\": " json(host_path(TOP)) \
        ", \"workspace\": " json(GUEST_WORKSPACE[number]) ", \"timezone\": " time_zone() "}")
    leave_guest()
}

function survey_all(    i) {
    survey_system(); describe_host(); list_guests()
    for (i = 1; i <= GUESTS[0]; i++) survey_guest(i)
    add_missing_guests()
    take_the_rest()
    record_excluded()
    if (EARLIER_FILES)
        note("left out " plural(EARLIER_FILES, "file") " of earlier collections in " ENVIRON["DA_REAL_OUTPUT"])
}
'

AWK_STORE='
# What becomes of each item, and in which order.

function item_size(item) { return field(ITEM_STAT[item], 2) }
function is_a(section, item) { return is_listed(section, ITEM_RELATIVE[item], folds(ITEM_BASE[item])) }

function largest(item,    i, size, most) {
    for (i = item; i <= ITEM_LAST[item]; i++) if ((size = item_size(i)) > most) most = size
    return most + 0
}

function record_group(item, status,    i) {
    for (i = item; i <= ITEM_LAST[item]; i++) add_row(i, status, IS_SECRET[item], "", "", "")
}

# With a time budget: small transcripts as they are met, then large ones, then all else.
function take(item) {
    if (ITEM_KIND[item] == "unmatched") push(TO_MEASURE, item)
    else if (ITEM_KIND[item] != "file") record_other(item)
    else if (!MAX_SECONDS) take_files(item)
    else if (!is_a("transcript", item)) push(LATER, item)
    else if (largest(item) > BATCH_BYTES) push(LARGE, padded(largest(item)) "/" item)
    else take_files(item)
}

function take_the_rest(    i) {
    sort(LARGE)
    for (i = 1; i <= LARGE[0]; i++) take_files(last_name(LARGE[i]) + 0)
    flush_batch()
    for (i = 1; i <= LATER[0]; i++) take_files(LATER[i])
    flush_batch()
}

function record_other(item,    what, status) {
    what = ITEM_KIND[item]
    status = what == "symlink" ? what : what == "unreadable" ? "error_read" : what == "unreached" ? "skipped_time" : \
        "skipped_special"
    add_row(item, status, is_a("secret", item), "", "", ITEM_ERROR[item])
    if (what == "unreadable") say("cannot read " item_path(item) ": " ITEM_ERROR[item])
}

function take_files(item,    i, is_group, text) {
    for (i = item; i <= ITEM_LAST[item]; i++) if (is_a("secret", i)) IS_SECRET[item] = 1
    is_group = ITEM_LAST[item] > item
    if (NO_SECRETS && IS_SECRET[item]) {
        if ((is_group || ITEM_RELATIVE[item] ~ /[.](db|sqlite3?|vscdb)$/) && is_a("transcript", item))
            warn("--no-secrets left out " item_path(item) ", and with it any conversations that it holds")
        record_group(item, "skipped_secret")
    } else if (MAX_MIB && largest(item) > MAX_MIB * 1048576) {
        text = item_path(item) " (" size_text(largest(item)) ") is over --max-file-size " MAX_MIB
        if (is_group || is_a("transcript", item))
            warn("CONVERSATIONS MAY BE MISSING: " text "; --max-file-size 0 takes it")
        else say("skipped: " text)
        record_group(item, "skipped_size")
    } else if (is_late()) record_group(item, "skipped_time")
    else if (!left_in_cloud(item)) add_to_batch(item)
}

# A database and its sidecars are taken together or not at all.
function left_in_cloud(item,    i, is_remote) {
    for (i = item; i <= ITEM_LAST[item]; i++) if (is_in_cloud(ITEM_LOCAL[i])) is_remote = 1
    if (!is_remote) return 0
    for (i = item; i <= ITEM_LAST[item]; i++) { ITEM_ERROR[i] = IN_THE_CLOUD; record_copy(i, IS_SECRET[item]) }
    return 1
}

# One find measures many directories. It is given the root after each, which it prints and does not enter.
function measure(words, sizes, done,    command, pid, line, total, count) {
    command = in_root("echo $$ && exec find" words " \\( -path . -prune -o -type f \\) -exec " STAT_SIZE \
        " {} + 2>/dev/null")
    command | getline pid
    while ((command | getline line) > 0) {
        if (line ~ /^4/) { sizes[++done] = total + 0; total = 0 } else total += substr(line, 6)
        if (MAX_SECONDS && ++count % 2000 == 0 && now() && is_late()) { failure_of("kill " (pid + 0)); break }
    }
    close(command)
}

function record_excluded(    item, i) {
    for (i = 1; i <= EXCLUDED[0]; i++) {
        if (ITEM_LOCAL[item = EXCLUDED[i]] in SEEN) continue
        if (kind_of(ITEM_STAT[item]) != "dir") record_group(item, "skipped_excluded"); else push(TO_MEASURE, item)
    }
    record_measured(TO_MEASURE)
}

# A folder that is left out has one row, with the size of all the files in it.
function record_measured(items,    sizes, first, words, status, i) {
    for (first = 1; first <= items[0] && now() && !is_late(); first = i) {
        words = ""
        for (i = first; i <= items[0] && length(words) < MOST_COMMAND; i++)
            words = words quote(ITEM_LOCAL[items[i]]) " ."
        measure(words, sizes, first - 1)
    }
    for (i = 1; i <= items[0]; i++) {
        status = ITEM_KIND[items[i]] == "unmatched" ? "skipped_unmatched_volume" : "skipped_excluded"
        if (i in sizes) add_row(items[i], status, 0, sizes[i], "", "")
        else
            add_row(items[i], status, 0, "", "", (is_late() ? "--max-seconds" : "find") " ended before it was measured")
    }
}
'

AWK_COPY='
# Copying. A batch of files is copied to ./fs in the private folder, hashed there and added to the tar stream on
# standard output. So a hash is that of the archived bytes, and the disk holds one batch at a time besides the archive.

# GNU tar must not read escapes in names, and bsdtar must not translate them. The last two blocks of each piece are cut
# off to join it to the next, so a tar must add no more than those.
function choose_tar(    options, i) {
    must("echo >probe")
    TAR = "tar"
    for (i = split("--no-unquote --format=gnutar --format=gnu", options, " "); i > 0; i--)
        if (failure_of(TAR " " options[i] " -cf piece probe") == "") TAR = TAR " " options[i]
    for (i = split(" -b 1:", options, ":"); i > 0; i--)
        if (output_of((PIECE_TAR = TAR options[i]) " -cf piece probe 2>/dev/null && wc -c <piece") + 0 == 2048) return
    must(TAR " -cf piece probe")
    fatal("tar is not that of GNU, busybox or libarchive")
}

function staged(item) { return "./fs" item_path(item) }

# Sets FROM and TO: the directory in the root from which tar reads an item, and that in which it is unpacked. They are
# the tops, unless a link was followed.
function find_route(item) {
    FROM = ITEM_LOCAL[item]; TO = "." item_path(item)
    if (FROM == TO) FROM = TO = "."
    while (FROM != "." && TO != "." && last_name(FROM) == last_name(TO)) { FROM = parent(FROM); TO = parent(TO) }
}

# Two names of one file would be archived as a link, and two spellings of a name may be one on this disk.
function clashes(item,    i) {
    for (i = item; i <= ITEM_LAST[item]; i++)
        if (identity(ITEM_LOCAL[i]) in IN_BATCH || tolower(staged(i)) in IN_BATCH) return 1
    return 0
}

function add_to_batch(item,    i, from, to, is_full) {
    find_route(item); from = FROM; to = TO
    is_full = BATCH_TEXT > MOST_COMMAND / 2 || BATCH_SIZE + largest(item) > BATCH_BYTES
    if (is_full || from != BATCH_FROM || to != BATCH_TO || clashes(item)) flush_batch()
    if (!BATCH[0]) { BATCH_FROM = from; BATCH_TO = to; BATCH_STARTED = CLOCK }
    push(BATCH, item)
    for (i = item; i <= ITEM_LAST[item]; i++) {
        IN_BATCH[identity(ITEM_LOCAL[i])] = IN_BATCH[tolower(staged(i))] = 1
        BATCH_SIZE += item_size(i); BATCH_TEXT += length(quote(staged(i))) + length(from)
    }
}

# A slow listing must not keep the transcripts that it has found waiting.
function keep_time() { if (now() > BATCH_STARTED) flush_batch() }

# A copy cannot be stopped halfway, so a large one starts only if the speed so far lets it end in time.
function has_time_for(bytes) {
    if (!MAX_SECONDS) return 1
    if (is_late()) return 0
    return bytes <= BATCH_BYTES || bytes * (BULK_SECONDS + 1) / (BULK_BYTES + 16777216) <= STARTED + MAX_SECONDS - CLOCK
}

function flush_batch(    began, i) {
    if (!BATCH[0]) return
    began = now()
    if (has_time_for(BATCH_SIZE)) {
        stage_together(1, BATCH[0]); stage_the_doubtful(); pack_batch()
        if (BATCH_SIZE > BATCH_BYTES / 2) { BULK_BYTES += BATCH_SIZE; BULK_SECONDS += now() - began }
    } else for (i = 1; i <= BATCH[0]; i++) record_group(BATCH[i], "skipped_time")
    BATCH[0] = BATCH_SIZE = BATCH_TEXT = 0
    split("", IN_BATCH)
}

# tar opens no FIFO and follows no link, but fills what it cannot read with zeros. So after any complaint nothing that
# it gave is trusted, and each half is tried again.
function stage_together(first, last,    words, target, failed, i, j) {
    for (i = first; i <= last; i++)
        for (j = BATCH[i]; j <= ITEM_LAST[BATCH[i]]; j++)
            words = words quote("." substr(ITEM_LOCAL[j], length(BATCH_FROM) + 1))
    target = quote("./fs" substr(BATCH_TO, 2))
    failed = output_of("{ (" in_root("cd" quote(BATCH_FROM) " && " TAR " -cf -" words) " || echo failed >&4) | " \
        "(mkdir -p" target " && cd" target " && tar -xof - && cat) >/dev/null; } 4>&1 2>/dev/null") != ""
    if (!failed && !STATUS) for (i = first; i <= last; i++) IS_STAGED[BATCH[i]] = 1
    else if (last - first >= 4 && !(MAX_SECONDS && now() && is_late())) {
        stage_together(first, i = int((first + last) / 2)); stage_together(i + 1, last)
    }
}

function version_of(fields,    parts) {
    split(fields, parts, " ")
    return parts[1] " " parts[2] " " parts[3] " " parts[10]
}

function batch_files(files,    i, j) {
    for (i = 1; i <= BATCH[0]; i++) for (j = BATCH[i]; j <= ITEM_LAST[BATCH[i]]; j++) push(files, j)
}

# Fills copies with the fields of each file in the batch that is in the private folder.
function examine_staged(files, copies,    words, paths, fields, i) {
    for (i = 1; i <= files[0]; i++) words = words quote(staged(files[i]))
    for (i = read_records(STAT_ALL words, paths, fields); i > 0; i--)
        if (kind_of(fields[i]) == "file") copies[paths[i]] = fields[i]
}

# Whole seconds cannot show that a database in use stood still.
function is_doubtful(item, copies,    i) {
    for (i = item; i <= ITEM_LAST[item]; i++) {
        if (!(staged(i) in copies) || (COPY_SIZE[i] = field(copies[staged(i)], 2)) != item_size(i)) return 1
        if (STAT[ITEM_LOCAL[i]] != ITEM_STAT[i] && version_of(STAT[ITEM_LOCAL[i]]) != version_of(ITEM_STAT[i])) return 1
        if (ITEM_LAST[item] > item && field(ITEM_STAT[i], 3) >= STARTED - 1) return 1
    }
    return !(item in IS_STAGED)
}

function stage_the_doubtful(    files, locals, copies, i) {
    batch_files(files)
    for (i = 1; i <= files[0]; i++) push(locals, ITEM_LOCAL[files[i]])
    examine(locals); examine_staged(files, copies)
    for (i = 1; i <= BATCH[0]; i++) if (is_doubtful(BATCH[i], copies)) stage_group(BATCH[i])
}

# A checkpoint between the copies of a database and of its log would leave the newest rows in neither.
function stage_group(item,    attempt, i) {
    if (MAX_SECONDS && now() && is_over()) { IS_TOO_LATE[item] = 1; return }
    for (attempt = 1; attempt <= 3; attempt++) {
        for (i = item; i <= ITEM_LAST[item]; i++) stage_alone(i)
        if (ITEM_LAST[item] == item || ITEM_ERROR[item] != "") return
        if (failure_of("cmp -s" quote(on_disk(ITEM_LOCAL[item])) quote(staged(item))) == "") return
        if (MAX_SECONDS && now() && is_late()) break
    }
    ITEM_ERROR[item] = "the database changed while it was copied; it and its sidecars may be from different moments"
}

# Why an item must not be opened now, if so. It takes the times of a file that was written to since it was listed.
function recheck(item,    local, locals, i) {
    for (local = ITEM_LOCAL[item]; local != "."; local = parent(local)) push(locals, local)
    examine(locals)
    for (i = 2; i <= locals[0]; i++)
        if (kind(locals[i]) == "symlink") return "a folder above it became a link after it was listed"
    if (kind(local = locals[1]) != "file") return kind(local) == "" ? WHY[local] : "not a regular file"
    if (version_of(STAT[local]) != version_of(ITEM_STAT[item])) ITEM_STAT[item] = STAT[local]
    return ""
}

# cat gives what it can read and invents nothing.
function stage_alone(item,    source, copy, why) {
    delete COPY_SIZE[item]
    if ((ITEM_ERROR[item] = recheck(item)) != "") return
    source = quote(on_disk(ITEM_LOCAL[item])); copy = quote(staged(item))
    why = failure_of("rm -rf" copy " && mkdir -p" quote(parent(staged(item))) " && cat" source " >" copy)
    if (why ~ /^(No space left|Dis[ck] quota|Quota|File too large|Read-only)/) fatal(why)
    COPY_SIZE[item] = output_of("{ touch -c -r" source copy "; wc -c <" copy "; } 2>/dev/null") + 0
    if (why != "" && !COPY_SIZE[item]) delete COPY_SIZE[item]
    else if (why == "" && COPY_SIZE[item] < item_size(item)) why = "the file shrank while it was read"
    ITEM_ERROR[item] = why == "" || !(item in COPY_SIZE) ? why : COPY_SIZE[item] " of " item_size(item) " bytes: " why
}

function digest_in(line) {
    if (!match(line, /[0-9a-f]+/) || RSTART > 2 || RLENGTH != 64) fatal("a copy could not be hashed: " cause_in(line))
    return substr(line, RSTART, 64)
}

# One line for each file, in order. Not every program escapes a line feed in a name, so such a file goes in unnamed.
function hash_copies(copied,    plain, words, lines, i) {
    for (i = 1; i <= copied[0]; i++)
        if (index(staged(copied[i]), "\n"))
            DIGEST[copied[i]] = digest_in(output_of("$DA_HASH 2>&1 <" quote(staged(copied[i]))))
        else { push(plain, copied[i]); words = words quote(staged(copied[i])) }
    if (!plain[0]) return
    if (run("$DA_HASH" words " 2>&1", lines) != plain[0] || STATUS) fatal("the copies could not be hashed")
    for (i = 1; i <= plain[0]; i++) DIGEST[plain[i]] = digest_in(lines[i])
}

function emit_piece(words, blocks_to_cut) {
    must(PIECE_TAR " -cf piece" words \
        " && dd if=/dev/null of=piece bs=512 seek=$(($(wc -c <piece) / 512 - " blocks_to_cut "))")
    if (system("cat piece && rm -rf piece fs")) fatal("the archive could not be written")
}

function pack_batch(    copied, words, item, i, j) {
    for (i = 1; i <= BATCH[0]; i++) if (!((item = BATCH[i]) in IS_TOO_LATE)) for (j = item; j <= ITEM_LAST[item]; j++)
        if (j in COPY_SIZE) { push(copied, j); words = words quote(substr(staged(j), 3)) }
    if (copied[0]) {
        failure_of("chmod 600" words)    # a disk without modes refuses
        hash_copies(copied); emit_piece(words, 2)
    } else must("rm -rf fs")
    for (i = 1; i <= BATCH[0]; i++)
        if ((item = BATCH[i]) in IS_TOO_LATE) record_group(item, "skipped_time")
        else for (j = item; j <= ITEM_LAST[item]; j++) record_copy(j, IS_SECRET[item])
}

function record_copy(item, is_secret,    why) {
    why = ITEM_ERROR[item]
    if (item in DIGEST) add_row(item, "collected", is_secret, COPY_SIZE[item], DIGEST[item], why)
    else add_row(item, "error_copy", is_secret, "", "", why)
    if (!(item in DIGEST)) { say("cannot copy " item_path(item) ": " why); warn_if_blocked(item_path(item), why) }
    else if (why != "") warn(item_path(item) ": " why)
}
'

AWK_MANIFEST='
# The manifest, collection.json and the summary.

function octal_mode(digits) {
    if (!(digits in OCTAL)) OCTAL[digits] = digits == "" ? "" : sprintf("%o", hexadecimal(digits) % 4096)
    return OCTAL[digits]
}

function row_home(base) { return base in BASE_HOME ? BASE_HOME[base] : BASE_PATH[base] }

# The fields that only a place found by its content, or a guest, has.
function row_end(item,    base, number, text) {
    number = BASE_GUEST[base = ITEM_BASE[item]]
    if (base in STANDS_FOR) text = ",\"relative\":" json(ITEM_RELATIVE[item])
    if (number)
        text = text ",\"guest\":" json(GUEST_NAME[number]) ",\"guest_root\":" json(host_path(GUESTS[number]))
    return (text == "" ? "" : ",\"base_kind\":" json(BASE_KIND[base]) text) "}\n"
}

# An empty size stands for that of the listing.
function add_row(item, status, is_secret, size, digest, why,    base, agent, path, what, is) {
    base = ITEM_BASE[item]; agent = agent_of(ITEM_ENTRY[item]); path = json(item_path(item))
    if (!(base in ROW_START)) ROW_START[base] = "{\"user\":" json(BASE_USER[base]) ",\"home\":" json(row_home(base))
    split(ITEM_STAT[item], is, " ")
    if ((what = kind_of(ITEM_STAT[item])) == "") what = "other"
    if (size "" == "") size = what == "dir" ? 0 : is[2] + 0
    put("manifest.jsonl", ROW_START[base] ",\"agent\":\"" agent "\",\"path\":" path \
        ",\"archive_path\":" (digest == "" ? "\"\"" : "\"fs" substr(path, 2)) ",\"type\":\"" what "\",\"size\":" size \
        ",\"mtime\":" (is[3] + 0) ",\"atime\":" (is[4] + 0) ",\"ctime\":" (is[5] + 0) \
        ",\"btime\":" (is[6] + 0 > 0 ? is[6] : 0) ",\"uid\":" (is[7] + 0) ",\"gid\":" (is[8] + 0) \
        ",\"mode\":\"" octal_mode(is[1] "") "\",\"sha256\":\"" digest \
        "\",\"secret\":" json_flag(is_secret) ",\"status\":\"" status \
        "\",\"target\":" (status == "symlink" ? json(link_text(ITEM_LOCAL[item])) : "\"\"") ",\"error\":" json(why) \
        row_end(item))
    if (status != "collected") row_gap(item, status, size, why)
    COUNT[status]++
    if (status == "collected") { COUNT["collected_bytes"] += size; AGENT_FILES[agent]++ }
}

function json_paths(bases,    paths, i) {
    for (i = 1; i <= bases[0]; i++) push(paths, BASE_PATH[bases[i]])
    return json_list(paths)
}

function json_users(    users, known, i) {
    for (i = 1; i <= HOMES[0]; i++) if (!known[BASE_USER[HOMES[i]]]++) push(users, BASE_USER[HOMES[i]])
    return json_list(users)
}

function json_options() {
    return "{\"full\": " json_flag(FULL) ", \"deep\": false, \"no_secrets\": " json_flag(NO_SECRETS) \
        ", \"no_projects\": " json_flag(NO_PROJECTS) ", \"no_docker\": " json_flag(NO_DOCKER) \
        ", \"max_file_size\": " MAX_MIB \
        ", \"max_seconds\": " MAX_SECONDS ", \"keep\": " json_flag(ENVIRON["DA_KEEP"] + 0) \
        ", \"users\": " json_list(USERS) ", \"projects\": " json_list(GIVEN_PROJECTS) "}"
}

function json_counts(    text, i) {
    for (i = 1; i in STATUSES; i++) text = text "\"" STATUSES[i] "\": " (COUNT[STATUSES[i]] + 0) ", "
    return "{" text "\"collected_bytes\": " (COUNT["collected_bytes"] + 0) "}"
}

function json_docker() {
    return "{\"volumes_found\": " (VOLUMES[0] + 0) ", \"volumes_collected\": " (MATCHED_VOLUMES[0] + 0) \
        ", \"unreadable\": " (VOLUMES_MISSED + 0) ", \"docker_desktop\": " json_flag(HAS_DOCKER_DESKTOP) "}"
}

function describe(key, value) { put("collection.json", (key == "tool" ? "{" : ",") "\n  \"" key "\": " value) }

# Before the guests, which use the same lists.
function describe_host() {
    ABOUT["users"] = json_users(); ABOUT["homes"] = json_paths(HOMES); ABOUT["projects"] = json_paths(PROJECTS)
    ABOUT["docker"] = json_docker(); ABOUT["timezone"] = time_zone()
    ABOUT["examined"] = plural(HOMES[0], "home") ", " plural(PROJECTS[0], "project") \
        " and " plural(VOLUMES[0], "volume")
}

function describe_records(key, records,    i) {
    describe(key, "[")
    for (i = 1; i <= records[0]; i++) put("collection.json", (i > 1 ? "," : "") "\n    " records[i])
    put("collection.json", "]")
}

function write_description(    gaps, i) {
    describe("tool", json("doubleagent")); describe("version", json(ENVIRON["DA_VERSION"]))
    describe("hostname", json(HOST)); describe("hostname_source", json(HOST_SOURCE))
    describe("mode", json(MODE))
    describe("root", json(MODE == "live" ? "/" : host_path(by_text(absolute(ENVIRON["DA_GIVEN_ROOT"])))))
    describe("platform", json(PLATFORM))
    describe("started", json(utc(STARTED))); describe("finished", json(utc(now())))
    describe("options", json_options()); describe("users", ABOUT["users"])
    describe("homes", ABOUT["homes"]); describe("projects", ABOUT["projects"])
    describe("counts", json_counts()); describe("docker", ABOUT["docker"]); describe("timezone", ABOUT["timezone"])
    for (i = 1; i <= GAPS[0]; i++) push(gaps, GAP_JSON[GAPS[i]])
    describe_records("guests", GUEST_RECORDS); describe_records("gaps", gaps)
    describe("notes", json_list(NOTES)); describe("archive", json(ENVIRON["DA_STEM"] ".tar.gz"))
    put("collection.json", "\n}\n")
}

function warn_of_gaps(    failed) {
    if ((failed = COUNT["error_read"] + COUNT["error_copy"]))
        warn(plural(failed, "path") " could not be read; the manifest has each as error_read or error_copy")
    if (COUNT["skipped_time"])
        warn("--max-seconds " MAX_SECONDS " left out " plural(COUNT["skipped_time"], "path") \
            "; the manifest has each as skipped_time")
}

function summarize(text) { put("summary", printable(text) "\n"); record(text) }

# Short, because a console may show only standard output, and only its end.
function write_summary(    agent, agents, text, i) {
    summarize("examined: " ABOUT["examined"] " of " HOST)
    summarize("collected: " plural(COUNT["collected"], "file") ", " size_text(COUNT["collected_bytes"]))
    for (agent in AGENT_FILES) push(agents, agent " " AGENT_FILES[agent])
    sort(agents)
    for (i = 1; i <= agents[0]; i++) text = text ", " agents[i]
    summarize("agents: " (agents[0] ? substr(text, 3) : "none"))
    text = ""
    for (i = 2; i in STATUSES; i++) if (COUNT[STATUSES[i]]) text = text ", " STATUSES[i] " " COUNT[STATUSES[i]]
    if (text != "") summarize("not copied: " substr(text, 3))
    if (GAPS[0]) summarize("not read: " plural(GAPS[0], "place") "; `gaps` in collection.json has each")
    summarize("archive: " below(ENVIRON["DA_REAL_OUTPUT"], ENVIRON["DA_STEM"] ".tar.gz"))
}

function finish_collection() {
    warn_of_gaps(); tell_gaps("collection.json"); write_description(); write_summary()
    seal("manifest.jsonl"); seal("collection.json"); seal("collector.log"); seal("summary")
    emit_piece(" manifest.jsonl collection.json collector.log", 0)
}
'

AWK_INVENTORY='
# --inventory: who has used which agent, as JSON Lines. Nothing is written or copied.

function tally(item,    key, is, i) {
    if (ITEM_KIND[item] == "excluded") exclusion_gap(item_path(item), 0)
    if (ITEM_KIND[item] == "unreadable") {
        note("not counted: " item_path(item) ": " ITEM_ERROR[item])
        unreadable_gap(item_path(item), ITEM_ERROR[item])
    }
    key = agent_of(ITEM_ENTRY[item]) SUBSEP BASE_USER[ITEM_BASE[item]]
    if (ITEM_KIND[item] == "file") for (i = item; i <= ITEM_LAST[item]; i++) {
        split(ITEM_STAT[i], is, " ")
        if (!FILES[key]++) FIRST[key] = LAST[key] = is[3] + 0
        if (is[3] + 0 < FIRST[key]) FIRST[key] = is[3] + 0
        if (is[3] + 0 > LAST[key]) LAST[key] = is[3] + 0
        BYTES[key] += is[2]
    }
    ITEMS = item - 1    # its number is free again, so memory does not grow
}

# Places found by their content come first, then the lines of each section by their position in it.
function add_matched(section, user, keys,    entry, i) {
    for (i = 1; i <= LINE_COUNT[section]; i++)
        if ((entry = LINES[section, i], user) in MATCHED)
            push(keys, padded(section == "content" ? 0 : i) glob_of(entry) "\001/" entry)
}

function add_evidence(user, agents, evidence,    keys, entry, agent, i) {
    add_matched("content", user, keys); add_matched("home", user, keys); add_matched("volume", user, keys)
    sort(keys)
    for (i = 1; i <= keys[0]; i++) {
        if (!((agent = agent_of(entry = last_name(keys[i]) + 0)) in evidence)) push(agents, agent)
        evidence[agent] = evidence[agent] "," glob_of(entry)
    }
}

function print_agents(user,    agents, evidence, key, i) {
    if (IS_PRINTED[user]++) return
    add_evidence(user, agents, evidence)
    for (i = 1; i <= agents[0]; i++) if (is_agent(agents[i]) && FILES[key = agents[i] SUBSEP user])
        print "{\"type\":\"agent\",\"host\":" json(HOST) ",\"user\":" json(user) ",\"agent\":" json(agents[i]) \
            ",\"files\":" FILES[key] ",\"bytes\":" BYTES[key] ",\"first\":" json(utc(FIRST[key])) \
            ",\"last\":" json(utc(LAST[key])) \
            ",\"projects\":" (PROJECT_COUNT[user] + 0) ",\"evidence\":" json(substr(evidence[agents[i]], 2)) "}"
}

function count_homes(    i) {
    for (i = 1; i <= BLIND_SPOTS[0]; i++) unreadable_gap(BASE_PATH[BLIND_SPOTS[i]], BASE_ERROR[BLIND_SPOTS[i]])
    for (i = 1; i <= HOMES[0]; i++)
        if (BASE_ERROR[HOMES[i]] != "") unreadable_gap(BASE_PATH[HOMES[i]], BASE_ERROR[HOMES[i]])
        else push(COUNTED_USERS, BASE_USER[HOMES[i]])
    walk(READABLE_HOMES, "home")
}

function count_volumes(    i) {
    walk_volumes()
    if (MATCHED_VOLUMES[0] + STRAY_HOMES[0] + PLACES[0]) push(COUNTED_USERS, "docker")
    for (i = 1; i <= VOLUMES[0]; i++) if (!BASE_ENTRY[VOLUMES[i]] && !(VOLUMES[i] in IS_EXPLAINED))
        add_gap("volume", BASE_PATH[VOLUMES[i]], 0, NO_AGENT_IN_VOLUME, "look through it by hand")
}

# A line names no guest, so the agents of a container count as those of volumes do, and those of WSL as its owner.
function count_guest(number,    i) {
    enter_guest(number); find_homes()
    for (i = 1; i <= HOMES[0]; i++) BASE_USER[HOMES[i]] = GUEST_OWNER[number]
    count_homes(); leave_guest()
}

function take_inventory(    counts, i) {
    count_homes(); count_volumes()
    if (!NO_PROJECTS) find_projects()
    counts = ",\"users_scanned\":" (HOMES[0] + 0) ",\"users_unreadable\":" (HOMES[0] - READABLE_HOMES[0]) \
        ",\"docker_volumes\":" (VOLUMES[0] + 0)
    find_guests(); list_guests()
    for (i = 1; i <= GUESTS[0]; i++) count_guest(i)
    add_missing_guests(); tell_gaps("a collection\047s collection.json")
    print "{\"type\":\"host\",\"host\":" json(HOST) ",\"collector\":" json(ENVIRON["DA_VERSION"]) \
        ",\"mode\":" json(MODE) ",\"at\":" json(utc(STARTED)) counts "" (GAPS[0] ? ",\"gaps\":" GAPS[0] : "") "}"
    for (i = 1; i <= COUNTED_USERS[0]; i++) print_agents(COUNTED_USERS[i])
}
'

AWK_MAIN='
# The tasks. "label" checks the options and prints the first part of the file names, before anything is written.

function set_up_constants() {
    MOST_COMMAND = 90000    # Linux takes 128 KiB in one argument
    BATCH_BYTES = 32 * 1048576
    CONSOLE = "cat >&2 || cat >/dev/null"    # a console that went away must not cost the collection
    NOT_FOUND = "No such file or directory"
    IN_THE_CLOUD = "stored in the cloud, not on this disk"
    DATA_VOLUME = "/System/Volumes/Data"
    TOP = "."; GUEST = 0
    NO_AGENT_IN_VOLUME = "a container volume in which no known agent was found"
    LAYER_STORES = "overlay2|overlay|fuse-overlayfs|rootfs|io.containerd.snapshotter.v1.overlayfs|" \
        "io.containerd.snapshotter.v1.fuse-overlayfs"
    SUSPECT_FILE = "[.](jsonl|ndjson|db|sqlite3?)([._~-].*)?$|[.](zip|7z|rar|tar|tgz|tar[.].*|a?vhdx?|vmdk|qcow2?|vdi)$"
    CLASS = "[[]!?[^]!][^]]*]"; HEX = "[0-9a-fA-F]"
    SINGLE_QUOTED = replace("^Q([^Q]|QQ)*Q", "Q", APOSTROPHE)
    BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
    split("-journal -wal -shm", SIDECARS, " ")
    split("collected symlink skipped_excluded skipped_size skipped_secret skipped_special skipped_unmatched_volume " \
        "skipped_time error_copy error_read", STATUSES, " ")
}

function read_options(    names, count, i) {
    TASK = ENVIRON["DA_TASK"]; ROOT = ENVIRON["DA_ROOT"]; CLOCK = STARTED = ENVIRON["DA_STARTED"] + 0
    IS_LIVE = ENVIRON["DA_GIVEN_ROOT"] == ""; MODE = IS_LIVE ? "live" : "image"
    FULL = ENVIRON["DA_FULL"] + 0; QUIET = ENVIRON["DA_QUIET"] + 0; NO_SECRETS = ENVIRON["DA_NO_SECRETS"] + 0
    NO_PROJECTS = ENVIRON["DA_NO_PROJECTS"] + 0; NO_DOCKER = ENVIRON["DA_NO_DOCKER"] + 0
    NO_GUESTS = ENVIRON["DA_NO_GUESTS"] + 0
    MAX_MIB = decimal(ENVIRON["DA_MAX_FILE_SIZE"]); MAX_SECONDS = decimal(ENVIRON["DA_MAX_SECONDS"])
    STAGING_NAME = "." ENVIRON["DA_STEM"] ".partial"
    count = cut(ENVIRON["DA_USERS"], names, ",")
    for (i = 2; i <= count; i++) if (trim(names[i]) != "") push(USERS, trim(names[i]))
    if (count > 1 && !USERS[0]) fatal("-u: no user is named")
    for (i = 1; i <= ENVIRON["DA_PROJECTS"] + 0; i++) push(GIVEN_PROJECTS, ENVIRON["DA_PROJECT_" i])
}

function absolute(path) { return starts(path, "/") ? path : ENVIRON["DA_CWD"] "/" path }

function open_host(    i) {
    choose_stat()
    if (examined(".") != "dir") fatal(ROOT ": " WHY["."])
    for (i = 1; i <= GIVEN_PROJECTS[0]; i++) push(GIVEN_LOCALS, given_project(GIVEN_PROJECTS[i]))
    PLATFORM = tolower(output_of("uname -s"))
    find_host_name()
}

function find_bases() {
    if (HOST_SOURCE == "collector" && !GUEST)
        note("the image has no host name of its own; " HOST " is the machine that read it")
    find_homes(); find_engines()
    if (!NO_DOCKER) find_volumes()
}

BEGIN {
    set_up_text(); set_up_constants(); read_options(); read_catalog(); open_host()
    if (TASK == "label") print file_label()
    if (TASK == "inventory") {
        if (ENVIRON["DA_OUTPUT"] != "") note("--inventory writes nothing; -o " ENVIRON["DA_OUTPUT"] " ignored")
        if (MAX_SECONDS) note("--inventory always covers the same places; --max-seconds ignored")
        MAX_SECONDS = 0
        find_bases(); take_inventory()
    }
    if (TASK == "collect") {
        record("doubleagent " ENVIRON["DA_VERSION"] " collect-agent-artifacts.sh " ENVIRON["DA_ARGUMENTS"])
        choose_tar(); find_bases(); survey_all(); finish_collection()
    }
    close(CONSOLE)
}
'

# BEGIN generated by collectors/refresh.py
VERSION='2.1.0'
CATALOG='## Every path that doubleagent knows. docs/catalog.md describes the format.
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
'
# END generated by collectors/refresh.py

{ main "$@" </dev/null; }
