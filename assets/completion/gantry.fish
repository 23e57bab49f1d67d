# Tab completion for gantry. In ~/.config/fish/config.fish: gantry completion fish | source
function __gantry_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    set -l lines (gantry complete -- $words[2..] "$word" 2>/dev/null)
    if test "$lines" = :files
        # fish completes paths for a command that it does not know.
        complete -C "__gantry_no_such_command $word"
    else
        string join \n -- $lines
    end
end
complete -c gantry -e
complete -c gantry -f -a '(__gantry_complete)'
