# The attributes whose values pass a test. nixpkgs' lib is not to be had from a minimal `pkgs`.
test: set: removeAttrs set (builtins.filter (name: !test set.${name}) (builtins.attrNames set))
