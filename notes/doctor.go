package notes

import "context"

// A Report says what a notebook serves and what it does not. It names hidden
// files, so it is for the folder's owner and not for a client.
type Report struct {
	Notes     int
	Bytes     int64
	Freshness string     // how changes are noticed here
	Embedding *Embedding // nil without an Embedder

	Hidden         []Finding // notes and whole folders
	Skipped        []Finding // what should have been a note, and cannot be read
	Problems       []Finding // notes that are served, but not read in full
	BrokenLinks    []BrokenLink
	UnusedPatterns []string // exclusions that match nothing
}

// A Finding is something to know about a file or folder.
type Finding struct{ Path, Reason string }

// A BrokenLink leads to no note.
type BrokenLink struct {
	Path   string
	Line   int
	Target string
}

// Doctor examines the whole folder. Progress, if not nil, is called while the
// notes are read.
func (nb *Notebook) Doctor(ctx context.Context, progress func(done, total int)) (Report, error) {
	x, err := nb.await(ctx, progress)
	if err != nil {
		return Report{}, err
	}
	survey, err := nb.folder.Survey()
	if err != nil {
		return Report{}, explain(err)
	}
	report := Report{Notes: x.Len(), Freshness: survey.Freshness, UnusedPatterns: survey.UnusedPatterns}
	for _, hidden := range survey.Hidden {
		report.Hidden = append(report.Hidden, Finding(hidden))
	}
	for _, skip := range nb.skipped() {
		report.Skipped = append(report.Skipped, Finding(skip))
	}
	resolver := newResolver(x)
	for _, n := range x.Notes() {
		report.Bytes += n.Size
		if n.Problem != "" {
			report.Problems = append(report.Problems, Finding{n.Path, n.Problem})
		}
		for _, link := range linksFrom(resolver, n) {
			if link.Path == "" {
				report.BrokenLinks = append(report.BrokenLinks, BrokenLink{n.Path, link.Line, shorten(link.Target, maxTitle)})
			}
		}
	}
	if report.Embedding, err = nb.meaning.examine(ctx, x); err != nil {
		return Report{}, err
	}
	return report, ctx.Err()
}
