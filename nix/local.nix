# Copies a package's directory into the store without `.git` and what git
# ignores, so that neither a secret nor a build product becomes an input.
let
  inherit (builtins)
    any
    attrValues
    concatMap
    concatStringsSep
    elemAt
    filter
    foldl'
    head
    isString
    mapAttrs
    match
    pathExists
    readDir
    replaceStrings
    split
    stringLength
    substring
    ;

  splitOn = separator: text: filter isString (split separator text);
  after = prefix: text: substring (stringLength prefix) (-1) text;
  name = path: builtins.unsafeDiscardStringContext (toString path);

  special = splitOn " " "\\ [ . ^ $ + * ? ( ) { } |";
  literal = replaceStrings special (map (c: if c == "}" then "[}]" else "\\${c}") special);

  # Joins the text between a pattern's matches, through `plain`, and the matches' groups, through `found`.
  rewrite = pattern: plain: found: text: concatStringsSep "" (map (part: if isString part then plain part else found part) (split pattern text));

  # Git takes a range that runs backwards, as in [a-Z], for its first character. Nix would fail on it.
  bracketToRegex =
    bracket:
    let
      negated = match ".[!^](-?)(.+)" bracket;
      range = ends: if head ends > elemAt ends 1 then head ends else concatStringsSep "-" ends;
      members = rewrite "([^-])-([^]])" (text: text) range;
    in
    if negated == null then "[${members (after "[" bracket)}" else "[^${head negated}/${members (elemAt negated 1)}";

  # One part of a pattern, between slashes.
  globToRegex = rewrite "([*]+)|([?])|\\\\(.)|([[]([^][]|[[]:[a-z]+:[]])+[]])" literal (
    groups:
    if elemAt groups 0 != null then
      "[^/]*"
    else if elemAt groups 1 != null then
      "[^/]"
    else if elemAt groups 2 != null then
      literal (elemAt groups 2)
    else
      bracketToRegex (elemAt groups 3)
  );

  partsToRegex =
    parts:
    if builtins.length parts == 1 then
      (if head parts == "**" then ".+" else globToRegex (head parts))
    else
      (if head parts == "**" then "([^/]+/)*" else "${globToRegex (head parts)}/") + partsToRegex (builtins.tail parts);

  # A line of the .gitignore in the directory `base`, as gitignore(5) reads it.
  parseRule =
    base: line:
    let
      parsed = match "(!?)(/?)((\\\\.|[^\\])*(\\\\.|[^\\ /]))(/?) *" line;
      glob = elemAt parsed 2;
      anchored = elemAt parsed 1 != "" || match ".*/.*" glob != null;
      regex = glob: "${literal base}/${if anchored then "" else "(.*/)?"}${partsToRegex (splitOn "/" glob)}";
      contents = match "(.*)/[*][*]" glob;
    in
    if parsed == null || substring 0 1 line == "#" then
      [ ]
    else
      [
        {
          keep = head parsed != "";
          onlyDirs = elemAt parsed 5 != "";
          regex = regex glob;
          whole = regex (if contents == null then glob else head contents) + "(/.*)?";
        }
      ];

  readRules =
    dir: base:
    let
      bom = builtins.fromJSON ''"\ufeff"'';
      text = replaceStrings [ bom "\r\n" ] [ "" "\n" ] (builtins.readFile (dir + "/.gitignore"));
    in
    if (readDir dir).".gitignore" or null == "regular" then concatMap (parseRule base) (splitOn "\n" text) else [ ];

  # The root of the repository, or of the flake's copy of it, that holds dir.
  rootOf =
    dir:
    if name (dirOf dir) == builtins.storeDir || pathExists (dir + "/.git") then
      dir
    else if name dir == "/" then
      null
    else
      rootOf (dirOf dir);
in
dir:
let
  root = if rootOf dir == null then dir else rootOf dir;
  own = after (name root) (name dir);

  # People keep a package out of a team's repository by ignoring all of it, and still mean to use it.
  applies = rule: rule.keep || match rule.whole own == null;

  # Lazy, so each directory is read once and only if the copy comes to it.
  entries =
    at: outer:
    let
      rules = outer ++ filter applies (readRules (root + at) at);
    in
    mapAttrs (
      entry: type:
      let
        path = "${at}/${entry}";
        isDir = type == "directory";
        decide = keep: rule: if (isDir || !rule.onlyDirs) && match rule.regex path != null then rule.keep else keep;
      in
      rec {
        below = entries path rules;
        keep = entry != ".git" && type != "unknown" && foldl' decide true rules && (!isDir || any (e: e.keep) (attrValues below));
      }
    ) (readDir (root + at));
  top = { below = entries "" [ ]; };

  # Nix resolves the links in dir first, which may lead out of the repository.
  keep =
    path: _:
    if substring 0 (stringLength (name root) + 1) path == "${name root}/" then
      (foldl' (node: entry: node.below.${entry}) top (splitOn "/" (after "${name root}/" path))).keep
    else
      baseNameOf path != ".git";
in
builtins.path {
  path = dir;
  name = "source";
  filter = keep;
}
