# Completions for agentpack and agent: source <(agentpack completion bash)
# shellcheck shell=bash
_agentpack() {
	local kind word
	COMPREPLY=()
	# Never the command that was typed: another program may be called agent.
	{
		read -r kind
		while IFS= read -r word; do COMPREPLY+=("$word"); done
	} < <(command agentpack complete bash "${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null)
	# macOS's bash 3.2 has no compopt.
	case $kind in
	files) compopt -o default 2>/dev/null ;;
	open) compopt -o nospace 2>/dev/null ;;
	esac
	return 0
}
complete -F _agentpack agentpack agent
