package notes

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"notesmcp/notes/internal/index"
	"notesmcp/notes/internal/markdown"
)

// Match says which notes a query finds.
type Match string

// The ways to match.
const (
	Best    Match = "best"    // any of the words; the default
	All     Match = "all"     // every word and quoted phrase
	Literal Match = "literal" // the very characters, without case
)

// A Query asks for notes. Beyond "quoted phrases" its text has no syntax.
type Query struct {
	Text   string
	Match  Match
	Filter Filter
	Limit  int // 10 if not set, and at most 50
	// Progress, if set, is called while the search waits for the index.
	Progress func(done, total int)
}

// Results is the answer to a [Query].
type Results struct {
	Hits   []Hit  `json:"hits"`
	Notice string `json:"notice,omitempty"`
}

// A Hit is a note that matches, with the passages that best answer the query.
type Hit struct {
	Path     string    `json:"path"`
	Title    string    `json:"title"`
	Score    float64   `json:"score"` // it compares only with others of its search
	Snippets []Snippet `json:"snippets"`
}

// A Snippet is a passage as a reader sees it.
type Snippet struct {
	Line    int      `json:"line"` // where Text starts
	Heading string   `json:"heading"`
	Text    string   `json:"text"`
	Marks   [][2]int `json:"-"` // the byte ranges of Text that match
}

// Mark returns the text with each match between before and after.
func (s Snippet) Mark(before, after string) string {
	var out strings.Builder
	last := 0
	for _, m := range s.Marks {
		out.WriteString(s.Text[last:m[0]] + before + s.Text[m[0]:m[1]] + after)
		last = m[1]
	}
	return out.String() + s.Text[last:]
}

const (
	maxQuery    = 4000 // characters
	defaultHits = 10
	// patience is how long a search waits for the index before it makes do.
	patience = 20 * time.Second
)

// Search returns the notes that match q, best first.
func (nb *Notebook) Search(ctx context.Context, q Query) (Results, error) {
	if err := q.check(); err != nil {
		return Results{}, err
	}
	keep, err := q.Filter.compile()
	if err != nil {
		return Results{}, err
	}
	if q.Limit, err = limitOf("limit", q.Limit, defaultHits, index.MaxHits); err != nil {
		return Results{}, err
	}
	inquiry := nb.meaning.begin(q)
	for attempt := 1; ; attempt++ {
		x, notice, err := nb.indexForSearch(ctx, q.Progress)
		if err != nil {
			return Results{}, err
		}
		found := findings{Results: Results{Hits: []Hit{}, Notice: notice}}
		if q.Match == Literal {
			err = nb.searchLiteral(ctx, x, q, keep, &found)
		} else {
			err = nb.searchWords(x, q, keep, inquiry.nearest(ctx, x, keep, &found), &found)
		}
		switch last := attempt == 3; {
		case errors.Is(err, index.ErrDamaged) && !last:
			_ = nb.withTurn(ctx, func() { nb.forget(err) })
		case err != nil:
			return Results{}, err
		case !found.overtaken || notice != "" || last:
			found.Notice = joinNotices(found.Notice, q.Filter.notice(x))
			return found.Results, nil
		}
	}
}

func (q Query) check() error {
	switch length := utf8.RuneCountInString(q.Text); {
	case strings.TrimSpace(q.Text) == "":
		return errorf(ErrInvalid, "the query is empty; send some words or a question")
	case length > maxQuery:
		return errorf(ErrInvalid, "the query has %d characters, and the limit is 4,000; send its main words", length)
	case q.Match != "" && q.Match != Best && q.Match != All && q.Match != Literal:
		return errorf(ErrInvalid, "match is %s; send best, all or literal", quote(string(q.Match)))
	}
	return nil
}

// indexForSearch returns the fresh index or, with a notice, as much of it as
// there is when patience runs out.
func (nb *Notebook) indexForSearch(ctx context.Context, progress func(done, total int)) (*index.Index, string, error) {
	limited, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	x, err := nb.await(limited, progress)
	if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return x, "", err
	}
	x = nb.index.Load()
	notice := fmt.Sprintf("The index is still being built: only %d notes were searched. Search again shortly.", x.Len())
	return x, notice, explain(nb.folder.Refresh())
}

// findings is Results in the making.
type findings struct {
	Results
	overtaken bool // a hit changed between the refresh and the reading of its text
	buffer    []byte
}

func (f *findings) notice(format string, args ...any) {
	f.Notice = joinNotices(f.Notice, fmt.Sprintf(format, args...))
}

func (nb *Notebook) searchWords(x *index.Index, q Query, keep func(*index.Note) bool, nearest []neighbour, found *findings) error {
	search, err := x.Search(q.Text, q.Match == All, keep)
	if err != nil {
		return err
	}
	defer search.Close()
	describeWords(search, found)
	hits, err := fuse(x, search, nearest, q.Text)
	if err != nil {
		return err
	}
	hits = hits[:min(len(hits), q.Limit)]
	if len(hits) > 0 && hits[0].byMeaning() && len(search.Missing) > 0 {
		found.notice("The first hit was found by meaning.")
	}
	for rank, hit := range hits {
		nb.addHit(found, hit.Note, hit.Score, func(text []byte) []index.Passage {
			room := roomFor(rank, hit.Score/hits[0].Score)
			if hit.byMeaning() {
				return passageOf(search, hit, text, room)
			}
			return search.Passages(hit.Hit, text, room)
		})
	}
	return nil
}

func describeWords(search *index.Search, found *findings) {
	const mostNamed = 8
	for _, c := range search.Corrected {
		found.notice("No note has %s; searched for %s instead.", quote(c.Typed), quote(c.Used))
	}
	if len(search.Missing) > 0 {
		found.notice("No note has %s.", quoteSome(search.Missing, mostNamed))
	}
	if search.Wordless {
		found.notice("The query has no letters or digits; match=literal finds signs.")
	}
}

// roomFor returns how many characters of snippets a hit gets, from its share of
// the best score. The best gets enough to hold an answer, its close rivals a few
// sentences, the rest a line.
func roomFor(rank int, share float64) int {
	switch {
	case rank == 0:
		return 1200
	case rank <= 2 && share > 0.75:
		return 400 / rank
	case share > 0.5:
		return 100
	}
	return 50
}

// addHit reads a note to cut its snippets. It leaves out one that is no longer
// what the index holds, so that no stale or hidden text is ever shown.
func (nb *Notebook) addHit(found *findings, note *index.Note, score float64, passages func(text []byte) []index.Passage) {
	raw, _, err := nb.folder.Read(note.Path, found.buffer)
	if err != nil || !note.Holds(raw) {
		found.overtaken = true
		return
	}
	found.buffer = raw
	text, _ := markdown.Decode(raw)
	hit := Hit{Path: note.Path, Title: shorten(note.Title, maxTitle), Score: math.Round(score*100) / 100, Snippets: []Snippet{}}
	for _, p := range passages(text) {
		hit.Snippets = append(hit.Snippets, Snippet(p))
	}
	found.Hits = append(found.Hits, hit)
}
