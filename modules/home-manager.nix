# programs.agentpack. It only adds to home.packages, and writes nothing under any
# harness's directory, so it works beside programs.claude-code and the like.
packageFor:
{ config, lib, pkgs, ... }:
let
  inherit (builtins) attrNames attrValues elem;
  inherit (lib) literalExpression mkEnableOption mkOption types;

  cfg = config.programs.agentpack;
  package = if cfg.package == null then packageFor pkgs else cfg.package;
  only = import ../nix/only.nix;
  known = import ../nix/harnesses.nix;

  mcp = import ./mcp.nix (if cfg.enableMcpIntegration && config.programs.mcp.enable then config.programs.mcp.servers else { });

  harnesses = builtins.mapAttrs (_: harness: harness.package) (only (harness: harness.enable) cfg.harnesses);
  disabled = attrNames (only (harness: !harness.enable) cfg.harnesses);

  all =
    if cfg.src == null && cfg.settings == { } && cfg.sources == { } && mcp.servers == { } && harnesses == { } then
      { }
    else
      import ../nix/launchers.nix packageFor {
        inherit pkgs package;
        inherit (cfg) src settings sources extraPackages;
        inherit (mcp) servers;
        harnesses = if harnesses == { } then null else harnesses;
      };
  launchers = only (launcher: !elem launcher.harness disabled && (cfg.modes == null || elem launcher.mode cfg.modes)) all;

  agent = (import ../nix/build.nix { inherit pkgs package; }).wrap "agent" "agent" harnesses {
    inherit launchers;
    default = cfg.agent.defaultHarness;
  };

  oneOf = option: choices: name: {
    assertion = elem name choices;
    message = "programs.agentpack.${option}: \"${name}\" is not one of: ${builtins.concatStringsSep ", " choices}";
  };
  modes = attrNames (builtins.groupBy (launcher: launcher.mode) (attrValues all));
in
{
  _file = ./home-manager.nix;
  # Importing the module twice then declares its options once.
  key = toString ./home-manager.nix;

  options.programs.agentpack = {
    enable = mkEnableOption "agentpack, with one launcher for each harness and mode";

    package = mkOption {
      type = types.nullOr types.package;
      default = packageFor pkgs;
      defaultText = literalExpression "agentpack.packages.\${system}.default";
      example = literalExpression "pkgs.agentpack";
      description = "The agentpack package. With `null` the command is not installed, and launchers use the default one.";
    };

    src = mkOption {
      type = types.nullOr types.path;
      default = null;
      example = literalExpression "./agents";
      description = "The directory that holds {file}`agentpack.toml`, {file}`pack.lock`, path dependencies and {file}`.agents`.";
    };

    settings = mkOption {
      type = types.attrsOf types.anything;
      default = { };
      example = literalExpression ''
        {
          dependencies.house.path = ./house;
          modes.frontend.disable = [ "package-path:house:skills/migrations" ];
        }
      '';
      description = "The manifest as Nix values. If {option}`src` has one too, these are laid over it.";
    };

    sources = mkOption {
      type = types.attrsOf types.path;
      default = { };
      example = literalExpression "{ superpowers = inputs.superpowers; }";
      description = ''
        Flake inputs or paths, by module, to use in place of fetching. Without an
        {file}`agentpack.toml`, each is a package whether or not {option}`settings` names it.
      '';
    };

    harnesses = mkOption {
      type = types.attrsOf (
        types.submodule {
          options = {
            enable = mkOption {
              type = types.bool;
              default = true;
              example = false;
              description = "Whether to install launchers for this harness.";
            };
            package = mkOption {
              type = types.nullOr types.package;
              default = null;
              example = literalExpression "config.programs.claude-code.finalPackage";
              description = "The harness, which is not itself installed. With `null` it is found on {env}`PATH`.";
            };
          };
        }
      );
      default = { };
      example = literalExpression "{ claude.enable = true; codex.package = pkgs.codex; }";
      description = ''
        The harnesses to install launchers for, out of ${builtins.concatStringsSep ", " known}.
        If none is enabled here: those that the manifest names, or else all, less the disabled ones.
      '';
    };

    modes = mkOption {
      type = types.nullOr (types.listOf types.str);
      default = null;
      example = [ "frontend" ];
      description = "The modes to install launchers for. With `null`, all of the manifest's.";
    };

    extraPackages = mkOption {
      type = types.listOf types.package;
      default = [ ];
      example = literalExpression "[ pkgs.jq pkgs.nodejs ]";
      description = "Programs that skills, hooks and servers call, put first on the launchers' {env}`PATH`.";
    };

    enableMcpIntegration = mkOption {
      type = types.bool;
      default = false;
      example = true;
      description = ''
        Whether to add {option}`programs.mcp.servers` to the manifest, whose own servers win.
        An `env.NAME.file` is read when the server starts.
      '';
    };

    agent = {
      enable = mkEnableOption "the `agent` command, which uses these launchers outside any project";

      defaultHarness = mkOption {
        type = types.nullOr (types.enum known);
        default = null;
        example = "claude";
        description = "What `agent` starts unless {env}`AGENT_BIN` is set. With `null`, the only harness installed.";
      };
    };
  };

  config = lib.mkIf cfg.enable {
    home.packages =
      attrValues launchers
      ++ (if cfg.package == null then [ ] else [ package ])
      ++ (if cfg.agent.enable then [ agent ] else [ ]);
    assertions = map (oneOf "harnesses" known) disabled ++ map (oneOf "modes" modes) (if cfg.modes == null then [ ] else cfg.modes);
    inherit (mcp) warnings;
  };
}
