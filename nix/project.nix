# Gathers a project's inputs for the renderer. Of the manifest it reads only the
# names of modes and harnesses and where the dependencies are; the binary checks the rest.
{ src, settings, sources, servers, build }:
let
  inherit (builtins) attrNames isAttrs mapAttrs pathExists;

  copy = import ./local.nix;
  fail = message: throw "agentpack: ${message}";
  only = import ./only.nix;
  isNames = value: builtins.isList value && value != [ ] && builtins.all builtins.isString value;

  root = src.outPath or src;
  has = name: src != null && pathExists (root + "/${name}");
  read = name: if has name then builtins.readFile (root + "/${name}") else null;
  parse =
    name:
    builtins.addErrorContext "while reading ${name}, which Nix needs as TOML 1.0" (
      if has name then fromTOML (read name) else { }
    );

  # A dependency or a server replaces the one of its name; other tables merge key by key.
  merge =
    keys: old: new:
    if !isAttrs old || !isAttrs new then
      new
    else if keys == [ "dependencies" ] || keys == [ "mcp" "servers" ] then
      old // new
    else
      old // mapAttrs (key: merge (keys ++ [ key ]) (old.${key} or null)) new;

  # A Nix path or a flake input, as against a string that is relative to src.
  isSource = value: builtins.isPath value || isAttrs value || builtins.isString value && builtins.hasContext value;
  direct = mapAttrs (_: d: d.path) (only (d: isSource (d.path or null)) (settings.dependencies or { }));
  given = direct // sources;

  manifest =
    if src != null && settings == { } && !has "agentpack.toml" then
      fail "no agentpack.toml in src: run `agentpack init`, and `git add agentpack.toml`, since a flake sees only tracked files"
    else
      builtins.foldl' (merge [ ]) { } [
        { mcp.servers = servers; }
        (parse "agentpack.toml")
        settings
        { dependencies = mapAttrs (_: _: { path = "."; }) direct; }
      ];

  dependencies = removeAttrs manifest.dependencies (attrNames given);
  isLocal = d: builtins.isString (d.path or null);
  remote = attrNames (only (d: !isLocal d) dependencies);

  local =
    key: path:
    let
      # The directories walked into, last first, or null once the walk has left src.
      step =
        parts: part:
        if parts == null || builtins.elem part [ [ ] "" "." ] then
          parts
        else if part != ".." then
          [ part ] ++ parts
        else if parts == [ ] then
          null
        else
          builtins.tail parts;
      reversed = builtins.foldl' step [ ] (builtins.split "/" path);
      dir = root + builtins.foldl' (rest: part: "/${part}${rest}") "" reversed;
    in
    if src == null || reversed == null || builtins.match "(/|~/).*" path != null then
      fail "the path ${path} of \"${key}\" is outside src: give it in `sources`"
    else if !pathExists dir then
      fail "\"${key}\": no directory ${path} in src: run `git add ${path}`, since a flake sees only tracked files"
    else
      copy dir;

  lock = parse "pack.lock";
  pins =
    if !has "pack.lock" && remote != [ ] then
      fail (
        if has "agentpack.toml" then
          "\"${builtins.head remote}\" needs pack.lock: run `agentpack lock`, and `git add pack.lock`, since a flake sees only tracked files"
        else
          "\"${builtins.head remote}\" is a git dependency, and there is no pack.lock: give it in `sources`"
      )
    # The renderer says what is wrong with any other format.
    else if lock.meta.format or null == 1 then
      lock.packages or [ ]
    else
      [ ];
in
{
  # A value of the wrong type is passed over here, for the renderer to report with its line.
  modes = attrNames ({ default = { }; } // (if isAttrs (manifest.modes or null) then manifest.modes else { }));
  harnesses = if isNames (manifest.harnesses or null) then manifest.harnesses else import ./harnesses.nix;

  spec = {
    manifest = read "agentpack.toml";
    settings = if settings == { } && servers == { } then null else manifest;
    lock = read "pack.lock";
    paths =
      mapAttrs (key: d: local key d.path) (only isLocal dependencies)
      // (if has ".agents" then { ".agents" = copy (root + "/.agents"); } else { });
    fetched = removeAttrs (import ./locked.nix { inherit pins build; }) (attrNames given);
    # Anything but a path may be a derivation's output, which must not be read while evaluating.
    sources = mapAttrs (_: source: if builtins.isPath source then copy source else "${source}") given;
  };
}
