# `agent`: under that name the binary is the one entry point to every harness.
pkgs: agentpack:
pkgs.runCommand "agent" { meta.mainProgram = "agent"; } ''
  mkdir -p $out/bin
  ln -s ${agentpack}/bin/agentpack $out/bin/agent
''
