package resolve

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"agentpack/lock"
	"agentpack/lock/git"
	"agentpack/lock/manifest"
	"agentpack/lock/suggest"
)

const decide = `to decide it yourself, give it commit = "…" in ` + manifest.FileName

// choose sets a node's pin: the old one if it still stands, else what the remote has now.
func (r *Resolver) choose(ctx context.Context, n *node, old *lock.Package, update, whole bool) {
	lead, before := n.wants[0], n.pin
	pin := lock.Package{Module: lead.Module}
	n.notes, n.err = nil, nil
	if n.kept = !update && stands(old, n.wants); n.kept {
		pin = *old
		if pin.Constraint == "" {
			pin.Git = lead.Git
			pin.Ref, n.err = r.refOf(ctx, lead.Dependency, pin.Commit)
		}
	} else if n.tries > patience && n.read != nil && lead.Plugin == "" && before.Git == lead.Git && allHold(n.wants, git.Ref{Name: before.Ref, Commit: before.Commit}) {
		pin = before
	} else if pin, n.err = r.newest(ctx, n.wants, whole); n.err == nil {
		for _, w := range n.wants[1:] {
			if lead.Plugin == "" && !holds(w.Constraint, git.Ref{Name: pin.Ref, Commit: pin.Commit}) {
				n.notes = append(n.notes, fmt.Sprintf("%s: your commit is used, although %s", lead.Module, w))
			}
		}
	}
	if n.err != nil {
		return // its last dependencies stay, so that a conflict within a cycle is still there to report
	}
	pin.Direct, pin.Constraint = lead.direct(), lead.Request()
	// What is known of this very tree need not be fetched again.
	for _, known := range []*lock.Package{old, &before} {
		if pin.NARHash == "" && known != nil && known.Git == pin.Git && known.Commit == pin.Commit && known.Path == pin.Path &&
			(lead.Plugin == "" && !strings.Contains(known.Constraint, " plugin:") || known.Entry == pin.Entry) {
			pin.NARHash, pin.Filtered, pin.Kind, pin.Entry = known.NARHash, known.Filtered, known.Kind, known.Entry
		}
	}
	if n.pin = pin; pin.NARHash != before.NARHash || pin.Entry != before.Entry || pin.NARHash == "" {
		n.read, n.deps = nil, nil
	}
}

// stands reports whether an old pin still answers the wants. It asks no remote.
func stands(old *lock.Package, wants []want) bool {
	lead := wants[0]
	switch {
	case old == nil:
		return false
	case lead.Plugin != "":
		return (!isLocal(old.Git) || old.Git == lead.Git) &&
			(old.Satisfies(lead.Dependency) || lead.settled && !old.Direct)
	case manifest.Origin(old.Git, old.Path) != identity(lead.Dependency) || isLocal(old.Git) != isLocal(lead.Git):
		return false
	case old.Constraint == "":
		return lead.Commit == "" || lead.Commit == old.Commit
	case lead.direct() && !old.Satisfies(lead.Dependency):
		return false
	case lead.direct() && lead.Commit != "":
		return true
	}
	// When the project stops asking, the pin must answer the others by itself.
	released, asked := old.Direct && !lead.direct(), false
	for _, w := range wants {
		known := w.Request() == old.Constraint || w.settled && !released
		if !known && !holds(w.Constraint, git.Ref{Name: old.Ref, Commit: old.Commit}) {
			return false
		}
		asked = asked || known
	}
	return asked || released
}

func allHold(wants []want, ref git.Ref) bool {
	return !slices.ContainsFunc(wants, func(w want) bool { return !holds(w.Constraint, ref) })
}

// holds reports whether a ref is one that a constraint allows.
func holds(c manifest.Constraint, ref git.Ref) bool {
	tag, isTag := strings.CutPrefix(ref.Name, "refs/tags/")
	switch {
	case c.Commit != "":
		return ref.Commit == c.Commit
	case c.Version != "":
		allowed, _ := parseRange(c.Version)
		return isTag && version(tag) != "" && allowed.allows(version(tag))
	case c.Branch != "":
		return ref.Name == "refs/heads/"+c.Branch
	case c.Tag != "":
		return isTag && tag == c.Tag
	case c.Ref != "":
		return isTag && tag == c.Ref || ref.Name == "refs/heads/"+c.Ref || ref.Name == "" && strings.HasPrefix(ref.Commit, strings.ToLower(c.Ref))
	}
	return true
}

// releases returns the tags that are versions, highest first.
func releases(refs *git.Refs) []string {
	tags := slices.DeleteFunc(refs.Tags(), func(tag string) bool { return version(tag) == "" })
	slices.SortStableFunc(tags, func(a, b string) int { return semver.Compare(version(b), version(a)) })
	return tags
}

// newest returns the source and commit that the wants lead to today.
func (r *Resolver) newest(ctx context.Context, wants []want, whole bool) (lock.Package, error) {
	lead := wants[0]
	ref, err := r.agree(ctx, wants, whole)
	pin := lock.Package{Module: lead.Module, Git: lead.Git, Path: lead.Dir, Ref: ref.Name, Commit: ref.Commit}
	if err != nil || lead.Plugin == "" {
		return pin, err
	}
	return r.followEntry(ctx, pin, lead.Plugin)
}

// agree returns the best ref that every want allows.
func (r *Resolver) agree(ctx context.Context, wants []want, whole bool) (git.Ref, error) {
	lead := wants[0]
	if lead.direct() && lead.Commit != "" {
		return git.Ref{Commit: lead.Commit}, nil
	}
	// A name or a range offers refs for the others to judge. A commit has no name to be judged by.
	c := slices.MaxFunc(wants, func(a, b want) int {
		rank := func(w want) int { return 2*min(1, len(w.Branch+w.Tag+w.Ref+w.Version)) + min(1, len(w.Commit)) }
		return cmp.Compare(rank(a), rank(b))
	}).Constraint
	offered, err := r.candidates(ctx, lead.Git, c, whole)
	if err != nil {
		return git.Ref{}, err
	}
	for _, ref := range offered {
		if allHold(wants, ref) {
			return ref, nil
		}
	}
	return git.Ref{}, fmt.Errorf("conflict: %s; %s", explain(wants), decide)
}

func explain(wants []want) string {
	var parts []string
	seen := map[manifest.Constraint]bool{{}: true}
	for _, w := range wants {
		if !seen[w.Constraint] {
			parts, seen[w.Constraint] = append(parts, w.String()), true
		}
	}
	return strings.Join(parts, ", but ")
}

// candidates returns the refs that a constraint allows, best first: at least one.
func (r *Resolver) candidates(ctx context.Context, url string, c manifest.Constraint, whole bool) ([]git.Ref, error) {
	repo, err := r.repo(url)
	if err != nil || c.Commit != "" {
		return []git.Ref{{Commit: c.Commit}}, err
	}
	if c.Tag+c.Ref+c.Version == "" {
		if ref, err := repo.Branch(ctx, c.Branch, whole); err != nil || ref.Commit != "" {
			return []git.Ref{ref}, err
		}
	}
	if c.Version != "" {
		if _, ok := parseRange(c.Version); !ok {
			return nil, fmt.Errorf(`version %q is not a range; write one such as "^1.2" or ">=1.0, <1.5"`, c.Version)
		}
	}
	refs, err := repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	var found []git.Ref
	switch {
	case c.Version != "":
		for _, tag := range releases(refs) {
			found = append(found, refs.Tag(tag))
		}
	case c.Tag+c.Ref != "":
		// A name that is both is the tag, as in git.
		found = []git.Ref{refs.Tag(c.Tag + c.Ref), refs.Branch(c.Tag + c.Ref)}
	}
	if found = slices.DeleteFunc(found, func(ref git.Ref) bool { return ref.Commit == "" || !holds(c, ref) }); len(found) > 0 {
		return found, nil
	}
	if commit, err := repo.Expand(ctx, c.Ref); err != nil || commit != "" {
		return []git.Ref{{Commit: commit}}, err
	}
	return nil, fmt.Errorf("%s %s", url, lacks(refs, c))
}

// lacks words the absence of what a constraint names.
func lacks(refs *git.Refs, c manifest.Constraint) string {
	hint := func(name string, known []string) string {
		return cmp.Or(suggest.Hint(name, known), "; leave it out to follow the default branch")
	}
	switch {
	case c.Version != "" && len(releases(refs)) == 0:
		return "has no tag that is a version, such as v1.2.3; ask for a branch, tag or commit instead"
	case c.Version != "":
		return fmt.Sprintf("has no tag in the range %s; its highest is %s", c.Version, releases(refs)[0])
	case c.Branch != "" && refs.Tag(c.Branch).Commit != "":
		return fmt.Sprintf("has no branch %q; write tag = %[1]q", c.Branch)
	case c.Tag != "" && refs.Branch(c.Tag).Commit != "":
		return fmt.Sprintf("has no tag %q; write branch = %[1]q", c.Tag)
	case c.Branch != "":
		return fmt.Sprintf("has no branch %q%s", c.Branch, hint(c.Branch, refs.Branches()))
	case c.Tag != "":
		return fmt.Sprintf("has no tag %q%s", c.Tag, hint(c.Tag, refs.Tags()))
	case c.Ref != "":
		return fmt.Sprintf("has no branch or tag %q%s", c.Ref, hint(c.Ref, append(refs.Tags(), refs.Branches()...)))
	case len(refs.Branches()) > 0:
		return fmt.Sprintf("has no default branch; name one, such as %q", refs.Branches()[0])
	}
	return "has no commits; push one, or check the address"
}

// refOf names the ref that a commit from the original's lock was taken from, if the remote still says.
func (r *Resolver) refOf(ctx context.Context, d manifest.Dependency, commit string) (string, error) {
	repo, err := r.repo(d.Git)
	if err != nil || d.Commit != "" {
		return "", err
	}
	if _, err := repo.Refs(ctx); err != nil {
		return "", err
	}
	offered, _ := r.candidates(ctx, d.Git, d.Constraint, false) // a ref that has gone does not cost the commit
	for _, ref := range offered {
		if ref.Commit == commit || strings.HasPrefix(ref.Name, "refs/heads/") {
			return ref.Name, nil
		}
	}
	return "", nil
}
