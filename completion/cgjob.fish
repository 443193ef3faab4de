# Completion for cgjob. The program knows what may follow: see include/cgjob/cli/completion.hpp.

function __cgjob_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l token (commandline --current-token --cut-at-cursor)
    set -l typed (string unescape -- "$token")
    set -l program (string replace --regex '^~/' $HOME/ -- $words[1])
    command --query $program; or return
    set -l lines ($program __complete $words[2..] "$typed" 2>/dev/null)

    set -l flag (string match --regex -- '^--[^=]*=' "$typed")
    set -l path (string replace --regex -- '^--[^=]*=' '' "$token")
    switch "$lines[1]"
        case files
            printf '%s\n' "$flag"(complete --do-complete "__cgjob_no_such_command $path")
        case folders
            printf '%s\n' "$flag"(__fish_complete_directories "$path")
        case 'command *'
            set -l first (math (string split --fields 2 ' ' $lines[1]) + 2)
            complete --do-complete (string join ' ' -- (string escape -- $words[$first..]) "$token")
        case words
            printf '%s\n' $lines[2..]
    end
end

complete --command cgjob --no-files --keep-order --arguments '(__cgjob_complete)'
