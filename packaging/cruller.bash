# Completion for cruller. Commands, options and devices come from the command itself.

_cruller() {
    local cruller=$1 word=$2 previous=$3 choices='' done=''
    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$cruller" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ $previous =~ ^(-d|--?device)$ ]]; then
        done=${word%"${word##*,}"}
        choices=$("$cruller" devices | awk '{ print $1 }')
    elif [[ $word == -* ]]; then
        choices=$("$cruller" "${COMP_WORDS[1]}" --help 2>/dev/null |
            awk -F '[ ,]+' '/^  -[^.]*[^.] / { print $2; if ($3 ~ /^-/) print $3 }')
    elif [[ ${COMP_WORDS[1]} == exec && $previous == -- ]]; then
        choices=$(compgen -c -- "$word")
    fi
    mapfile -t COMPREPLY < <(compgen -P "$done" -W "$choices" -- "${word#"$done"}")
}

complete -o default -F _cruller cruller
