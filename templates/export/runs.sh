# Several runs in testlib's protocol. Each is a pass, and the feedback folder keeps what the last one needs to know.
run=1
if [ -f "$feedback/bon-run.txt" ]; then read -r run share < "$feedback/bon-run.txt"
else cp "$input" "$feedback/bon-input.txt" || exit 1
fi
if [ "$run" -lt "$runs" ] || [ "$last_run_interactive" = 1 ]; then testlib interactor
else
    cat "$input" 2> /dev/null &
    exec > /dev/null
    cat > "$work/output"
    kill $! 2> /dev/null
fi
if [ "$run" -lt "$runs" ]; then
    echo "$((run + 1)) $share" > "$feedback/bon-run.txt"
    mv "$work/output" "$feedback/nextpass.in" || exit 1
    exit 42
fi
input=$feedback/bon-input.txt
