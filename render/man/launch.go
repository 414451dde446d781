package man

import (
	"slices"
	"strings"

	"agentpack/render/launcher"
)

// Places in a rendered directory.
const (
	PagesFile = "run/pages.json" // []Page, in every mode that has any
	SourceDir = "run/pages/"     // the Markdown of those that are no delivered skill
	RoffDir   = "man/"           // in a mode that uses the manual
)

// Links in a prepared directory, each to an indexed entry of MANPATH.
const (
	OwnLink    = "man"        // the mode's pages
	JoinedLink = "man-joined" // those of the user's named sections
)

// SectionsFile, below JoinedLink, has its sections as MANSECT lists them.
const SectionsFile = "sections"

// systemSections is man-db 2.11's own order, which setting MANSECT replaces.
const systemSections = "1:n:l:8:3:0:2:5:4:9:6:7"

// Sections returns the sections of pages as MANSECT lists them.
func Sections(pages []Page) string {
	var sections []string
	for _, p := range pages {
		sections = append(sections, p.Section)
	}
	slices.Sort(sections)
	return strings.Join(slices.Compact(sections), ":")
}

// Export makes a launcher put the pages ahead of the user's and the system's.
func Export(l *launcher.Spec, pages []Page) {
	add := func(link string, sections launcher.Word) {
		// The colon at the end stands for the system's own path.
		l.ExportIf(launcher.Prepared(link), "MANPATH", launcher.State(link+":")+`${MANPATH:+"${MANPATH%:}":}`)
		l.ExportIf(launcher.Prepared(link), "MANSECT", sections+`":${MANSECT:-`+systemSections+`}"`)
	}
	add(JoinedLink, launcher.Line(launcher.State(JoinedLink+"/"+SectionsFile)))
	if len(pages) > 0 {
		add(OwnLink, launcher.Text(Sections(pages)))
	}
	// With no locale at all, as in most containers, man drops what is not ASCII.
	l.ExportIf(launcher.Set(`"${LC_ALL-}${LC_CTYPE-}${LANG-}"`).Not(), "LC_CTYPE", "C.UTF-8")
}
