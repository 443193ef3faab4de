#compdef cgjob
# The program knows what may follow: see include/cgjob/cli/completion.hpp.

local program=${(Q)words[1]} typed=${(Q):-$QIPREFIX$PREFIX$compstate[quote]} line
local -a lines candidates
[[ $program != \~/* ]] || program=$HOME${program#\~}
lines=(${(f)"$($program __complete "${(@Q)words[2,CURRENT-1]}" "$typed" 2>/dev/null)"})

case $lines[1] in
    files)
        compset -P 1 '--*='
        _files
        ;;
    folders)
        compset -P 1 '--*='
        _files -/
        ;;
    command\ *)
        local -i own_words=$((${lines[1]#* } + 1))
        shift own_words words
        ((CURRENT -= own_words))
        _normal
        ;;
    words)
        for line in $lines[2,-1]; do
            line=${line//\\/\\\\}
            candidates+=("${${${line%%$'\t'*}//:/\\:}}${${line#*$'\t'}:+:${line#*$'\t'}}")
        done
        _describe -V cgjob candidates
        ;;
esac
