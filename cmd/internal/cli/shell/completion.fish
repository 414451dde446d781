# Completions for agentpack and agent: agentpack completion fish | source
function __agentpack_complete
    # Never the command that was typed: another program may be called agent.
    set -l lines (command agentpack complete fish (commandline -cp | string collect) 2>/dev/null </dev/null)
    if test "$lines[1]" = files
        set -l token (commandline -ct)
        set -l flag (string match -r -- '^-[^=]*=' $token; or echo)
        printf '%s\n' $flag(__fish_complete_path (string replace -r -- '^-[^=]*=' '' $token))
    else
        printf '%s\n' $lines[2..]
    end
end
for name in agentpack agent
    complete -c $name -e
    complete -c $name -f -a '(__agentpack_complete)'
end
