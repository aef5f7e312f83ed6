said=$(check "$@")
code=$?
printf '%s\n' "$said"
case $said in *[Ww][Rr][Oo][Nn][Gg]*) exit 43 ;; esac
case $code in 42 | "$valid_code") exit 42 ;; *) exit 43 ;; esac
