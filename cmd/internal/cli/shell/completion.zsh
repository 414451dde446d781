#compdef agentpack agent
# Completions for agentpack and agent: source <(agentpack completion zsh), after compinit
_agentpack() {
	local -a lines found suffix
	local line
	# Never the command that was typed: another program may be called agent.
	lines=("${(@f)$(command agentpack complete zsh "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null </dev/null)}")
	case $lines[1] in
	files) compset -P '-*='; _files; return ;;
	open) suffix=(-S '') ;;
	esac
	for line in "${(@)lines[2,-1]}"; do
		found+=("${${${line%%$'\t'*}//\\/\\\\}//:/\\:}${${line#*$'\t'}:+:${line#*$'\t'}}")
	done
	_describe agentpack found "${suffix[@]}"
}
if [[ $funcstack[1] == _agentpack ]]; then _agentpack "$@"; else compdef _agentpack agentpack agent; fi
