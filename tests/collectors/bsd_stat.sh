#!/bin/sh
# A stand-in for the stat of macOS and the BSDs, after their manual: -f takes the format, and there is no -c.
[ "$1" = -f ] || { echo "stat: illegal option" >&2; exit 1; }
format=$(printf '%s\n' "$2" | sed '
    s/%Xp/@f/g; s/%z/@s/g; s/%m/@Y/g; s/%a/@X/g; s/%c/@Z/g; s/%B/@W/g
    s/%u/@u/g; s/%g/@g/g; s/%d/@d/g; s/%i/@i/g; s/%f/0/g; s/%N/@n/g')
case $format in *%*) echo "stat: $2: bad format" >&2; exit 1 ;; esac
shift 2
exec GNU_STAT -c "$(printf '%s\n' "$format" | tr @ %)" "$@"
