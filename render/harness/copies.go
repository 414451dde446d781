package harness

import (
	"encoding/hex"
	"path"
	"slices"

	"agentpack/lock/pack"
	"agentpack/render/launcher"
	"agentpack/render/layout"
)

// MayBeCopy notes an item that the model would be shown twice if the harness also
// found its original. Under Nix that is not known until launch. as is layout.Copy's As.
func (b *Build) MayBeCopy(it *Item, as string) {
	// A locked package is no copy of the user's, and a manual item is not shown.
	if it.Package.Origin == "" && !it.Doc.Manual {
		b.copies = append(b.copies, layout.Copy{Kind: it.Kind, Name: pack.Slug(path.Base(it.Item.Name)), Sum: hex.EncodeToString(it.Doc.Sum[:]), As: as})
	}
}

// FindsOriginals follows MayBeCopy. It has the launch look for the originals of
// one kind if any of places exists; see launcher.Near.
func (b *Build) FindsOriginals(kind pack.Kind, places ...string) {
	if slices.ContainsFunc(b.copies, func(c layout.Copy) bool { return c.Kind == kind }) {
		b.originals = append(b.originals, places...)
	}
}

// WriteCopies ends those two steps.
func (b *Build) WriteCopies() {
	if len(b.originals) > 0 {
		b.Write(layout.CopiesFile, JSON(b.copies, ""))
		b.Launch.PrepareIf(launcher.Near(slices.Compact(b.originals)...).And(launcher.HasTool))
	}
}
