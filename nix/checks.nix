# Builds the example for every harness, and starts its launchers on a stand-in.
pkgs: example:
example
// {
  modes = pkgs.runCommand "agentpack-modes" { } ''
    export HOME=$PWD AGENT_CLAUDE_BIN=$PWD/claude
    printf '%s\n' '#!${pkgs.runtimeShell}' 'ls "$AGENTPACK_DIR"/plugins/*/skills' >claude
    chmod +x claude
    ${example.claude-default}/bin/claude-default >default
    ${example.claude-frontend}/bin/claude-frontend >frontend
    grep migrations default
    grep accessibility frontend
    if grep migrations frontend; then exit 1; fi
    touch $out
  '';
}
