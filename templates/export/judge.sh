# An interactor must outlive a solution that has stopped reading.
trap '' PIPE
work=$(mktemp -d "$feedback/work.XXXXXX") || exit 1
trap 'rm -rf "$work"' EXIT
said=$feedback/judgemessage.txt
share=1
: > "$work/output"

# Lowers the share of the test to the score $1 out of $2. A part of a test counts only where the tests earn points.
settle() {
    [ "$full_score" = 0 ] && return
    share=$(LC_ALL=C awk -v score="$1" -v full="$2" -v share="$share" 'BEGIN {
        if (score !~ /^[-+.0-9eE]+$/ || score + 0 < 0 || score / full > 1 + 1e-9) exit 1
        printf "%.12g", (score / full > share + 0 ? share : score / full) }') || exit 1
    [ "$share" = 1 ] && return
    [ "$share" = 0 ] || [ -z "$score_file" ] && exit 43
}

accept() {
    [ -z "$score_file" ] ||
        LC_ALL=C awk -v share="$share" -v worth="$worth" 'BEGIN { printf "%.12g\n", share * worth }' > "$feedback/$score_file"
    exit 42
}

# The message may quote the contestant. So the exit code must bear a score out, and of several the lowest counts.
testlib() {
    "$1" "$input" "$work/output" "$answer" 2> "$said"
    code=$? scored=
    set -f
    [ "$gives_percent" = 0 ] || for percent in $(LC_ALL=C sed -n 's/^partially correct (\([0-9][0-9]*\)).*/\1/p' "$said"); do
        if [ $code = 0 ] || { [ $code = "$percent" ] && ! grep -aEq '^(wrong |unexpected eof|FAIL )' "$said"; }; then
            settle "$percent" 100
            scored=1
        fi
    done
    [ $code != 7 ] || for points in $(LC_ALL=C sed -n 's/^points \([^[:space:]]*\).*/\1/p' "$said"); do
        settle "$points" "$full_score"
        scored=1
    done
    [ -z "$scored" ] || return 0
    case $code in
        0) ;;
        1) grep -aEq '^(Traceback \(most recent|Exception in thread ")' "$said" && exit 1; exit 43 ;;
        2 | 4 | 8) exit 43 ;;
        *) exit 1 ;;
    esac
}

# The program gets the real feedback folder, where its files last from pass to pass. Only its score is rewritten.
kattis() {
    program=$1
    shift
    "$program" "$input" "$answer" "${feedback%/}/" "$@"
    code=$?
    [ $code = 42 ] && [ -f "$feedback/nextpass.in" ] && exit 42
    for name in score score_multiplier; do [ ! -f "$feedback/$name.txt" ] || mv "$feedback/$name.txt" "$work"; done
    [ $code = 42 ] || exit $code
    if [ -f "$work/score_multiplier.txt" ]; then settle "$(tr -d ' \r\n' < "$work/score_multiplier.txt")" 1
    elif [ -f "$work/score.txt" ]; then settle "$(tr -d ' \r\n' < "$work/score.txt")" "$full_score"
    fi
}
