# A derivation that `agentpack nix COMMAND` builds from a spec. It has no
# stdenv, shell or network.
{ pkgs, package }:
let
  tool = "${package}/bin/agentpack";
  inherit (pkgs.stdenv.hostPlatform) system;

  build =
    command: name: spec:
    derivation {
      inherit name system;
      builder = tool;
      args = [ "nix" command ];
      spec = builtins.toJSON spec;
      passAsFile = [ "spec" ];
      preferLocalBuild = true;
    };

  binOf = p: "${if p.outputSpecified or false then p else p.bin or p.out or p}";
in
{
  inherit binOf;

  render = build "render";

  # harnesses maps a name to a package, or to null for the program on PATH.
  wrap =
    command: name: harnesses: spec:
    build command name (
      spec
      // {
        inherit tool;
        shell = pkgs.runtimeShell;
        harnesses = builtins.mapAttrs (_: p: {
          path = binOf p;
          mainProgram = p.meta.mainProgram or "";
        }) (import ./only.nix (p: p != null) harnesses);
      }
    )
    // {
      meta.mainProgram = name;
    };

  # The raw git tree of a locked package, whatever its attributes say.
  fetch =
    pin:
    derivation (
      {
        name = "source";
        inherit system;
        builder = tool;
        args = [ "fetch" "--" pin.git pin.commit (pin.path or "") (placeholder "out") ];
        outputHashMode = "recursive";
        outputHash = pin.nar_hash;
        impureEnvVars = [ "http_proxy" "https_proxy" "no_proxy" "HTTP_PROXY" "HTTPS_PROXY" "NO_PROXY" ];
        preferLocalBuild = true;
      }
      // (if pkgs ? cacert then { SSL_CERT_FILE = "${pkgs.cacert}/etc/ssl/certs/ca-bundle.crt"; } else { })
    );
}
