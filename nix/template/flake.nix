{
  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/nixos-unstable";
    # Write agentpack's URL here, or run `nix flake lock --override-flake agentpack URL`.
    agentpack.url = "flake:agentpack";
    agentpack.inputs.nixpkgs.follows = "nixpkgs";
  };

  outputs =
    { self, nixpkgs, agentpack }:
    let
      systems = [
        "x86_64-linux"
        "aarch64-linux"
        "aarch64-darwin"
      ];
      eachSystem = f: builtins.listToAttrs (map (name: { inherit name; value = f name nixpkgs.legacyPackages.${name}; }) systems);
    in
    {
      # claude-default, claude-frontend, codex-default, …
      packages = eachSystem (_: pkgs: agentpack.lib.mkLaunchers { inherit pkgs; src = ./.; });

      devShells = eachSystem (
        system: pkgs: {
          default = pkgs.mkShellNoCC {
            packages = [ agentpack.packages.${system}.default ] ++ builtins.attrValues self.packages.${system};
          };
        }
      );
    };
}
