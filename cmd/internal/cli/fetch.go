package cli

import (
	"cmp"
	"fmt"
	"os"

	"agentpack/lock/git"
	"agentpack/lock/manifest"
	"agentpack/nix/store"
)

func fetchCommand() command {
	return command{
		name: "fetch", args: "URL COMMIT DIR OUT", internal: true, homeless: true,
		summary: "write a directory of a commit, exactly as git holds it, to OUT",
		about:   "It is the builder of a Nix fixed-output derivation, and needs neither git nor a home directory.",
		example: "agentpack fetch https://github.com/anthropics/skills 9d2f1ae187231d8199c64b5b762e1bdf2244733d skills/pdf out",
		setup:   noFlags(func(a *app, args []string) error { return a.fetch(args[0], args[1], args[2], args[3]) }),
	}
}

func (a *app) fetch(url, commit, dir, out string) error {
	dir, err := manifest.CleanPath(dir)
	if err != nil {
		return usagef("DIR %w", err)
	}
	if there, _ := os.ReadDir(out); len(there) > 0 {
		return fmt.Errorf("%s is not empty; name a new directory", out)
	}
	cache, err := os.MkdirTemp("", "agentpack-fetch-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	repo, err := (&git.Cache{Dir: cache, Offline: a.opts.Offline}).Repo(url)
	if err != nil {
		return err
	}
	trees, err := repo.Fetch(a.ctx, commit, dir)
	if err != nil {
		return err
	}
	if !trees[0].Node.IsDir() {
		return cmp.Or(trees[0].Err, fmt.Errorf("%s: commit %.12s has no directory %q; check the path", url, commit, dir))
	}
	return store.Export(trees[0].Node, out)
}
