# Bash completion for flipmeter. It asks the program's own help, so it cannot fall behind.
_flipmeter() {
    local current=${COMP_WORDS[COMP_CWORD]} words
    if ((COMP_CWORD == 1)); then
        words="$("$1" --help | awk '$1 == "flipmeter" && /^  / && $2 ~ /^[a-z]/ { print $2 }') --help --version"
    elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | awk '/^  -/ { print $1 }')
    else
        return
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _flipmeter flipmeter
