# An interactor must outlive a solution that has stopped reading.
trap '' PIPE
work=$(mktemp -d "$feedback/work.XXXXXX") || exit 1
trap 'rm -rf "$work"' EXIT
said=$feedback/judgemessage.txt

# Ends the run, unless the score $1 is the whole of $2. A part of it counts only where the tests earn points.
settle() {
    [ "$full_score" = 0 ] && return
    share=$(LC_ALL=C awk -v score="$1" -v full="$2" 'BEGIN {
        if (score !~ /^[-+.0-9eE]+$/ || score + 0 < 0 || score / full > 1 + 1e-9) exit 1
        printf "%.12g", (score / full > 1 ? 1 : score / full) }') || exit 1
    [ "$share" = 1 ] && return
    [ "$share" = 0 ] || [ -z "$score_file" ] && exit 43
    accept "$share"
}

accept() {
    [ -z "$score_file" ] ||
        LC_ALL=C awk -v share="$1" -v worth="$worth" 'BEGIN { printf "%.12g\n", share * worth }' > "$feedback/$score_file"
    exit 42
}

testlib() {
    "$1" "$input" "$work/output" "$answer" 2> "$said"
    code=$?
    percent=$(sed -n 's/^partially correct (\([0-9]*\)).*/\1/p' "$said")
    if [ -n "$percent" ]; then settle "$percent" 100; return; fi
    case $code in
        0) ;;
        7) settle "$(sed -n 's/^points \([^ ]*\).*/\1/p' "$said")" "$full_score" ;;
        1) grep -Eq '^(Traceback \(most recent|Exception in thread ")' "$said" && exit 1; exit 43 ;;
        2 | 4 | 8) exit 43 ;;
        *) exit 1 ;;
    esac
}

kattis() {
    program=$1
    shift
    "$program" "$input" "$answer" "$work/" "$@"
    code=$?
    for name in judgemessage teammessage; do [ ! -f "$work/$name.txt" ] || mv "$work/$name.txt" "$feedback"; done
    [ $code = 42 ] || exit $code
    if [ -f "$work/score_multiplier.txt" ]; then settle "$(tr -d ' \r\n' < "$work/score_multiplier.txt")" 1
    elif [ -f "$work/score.txt" ]; then settle "$(tr -d ' \r\n' < "$work/score.txt")" "$full_score"
    fi
}
