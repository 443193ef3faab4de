# shellcheck shell=bash
# Completion for cgjob. The program knows what may follow: see include/cgjob/cli/completion.hpp.

_cgjob() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword
    _init_completion -n =: || return

    # Readline replaces only $2, the text after the last =, colon or open quote.
    local kept=${cur%"$2"} quoted='' typed=$2
    [[ $kept != *[\'\"] ]] || quoted=yes kept=${kept%?}
    # shellcheck disable=SC2162 # It is here to take the backslashes out.
    [[ $quoted ]] || IFS='' read typed <<<"$2"

    local program=$1 lines line
    [[ $program != \~/* ]] || program=$HOME${program#\~}
    mapfile -t lines < <("$program" __complete "${words[@]:1:cword-1}" "$kept$typed" 2>/dev/null)
    case ${lines[0]-} in
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
        command\ *)
            local COMP_WORDS=("${words[@]}") COMP_CWORD=$cword
            _command_offset $((${lines[0]#* } + 1))
            ;;
        words)
            for line in "${lines[@]:1}"; do
                line=${line%%$'\t'*} line=${line#"$kept"}
                if [[ ! $quoted ]]; then
                    printf -v line %q "$line"
                    COMPREPLY+=("${line//\\,/,}")
                elif [[ $line != *[\'\"\\\$\`\!]* ]]; then
                    COMPREPLY+=("$line")
                fi
            done
            ;;
    esac
}

complete -F _cgjob cgjob
