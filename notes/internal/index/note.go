package index

import (
	"iter"
	"time"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/words"
)

// Note is what the index knows of a note without reading it. Its strings are
// pieces of its record, which is also how it is stored.
type Note struct {
	folder.File
	Title    string
	Date     int64  // in nanoseconds since 1970: the front matter's, else ModTime
	Problem  string // why it is not read in full, if it is not
	Checksum uint32 // of the file's bytes
	Racy     bool   // it may have changed while File stayed the same

	record  string
	details uint32 // where the sections start in record
}

// The sections at the end of a record, decoded when they are asked for.
const (
	tagSection = iota
	aliasSection
	propertySection
	linkSection
	layoutSection
	sectionCount
)

func encodeNote(r *record, n *Note, f facts, sections *[sectionCount]record) {
	var racy uint64
	if n.Racy {
		racy = 1
	}
	r.text(n.Path)
	r.text(n.Title)
	r.text(n.Problem)
	for _, number := range [...]uint64{
		uint64(n.Size), uint64(n.ModTime), uint64(n.Changed - n.ModTime), n.Stamp, uint64(n.Date - n.ModTime),
		uint64(n.Checksum), racy, uint64(f.length), uint64(f.titleLength), uint64(f.languages),
	} {
		r.number(number)
	}
	for _, section := range sections {
		r.number(uint64(len(section)))
		*r = append(*r, section...)
	}
}

func decodeNote(record string) (n Note, f facts) {
	r := reader{record}
	n.Path, n.Title, n.Problem = r.text(), r.text(), r.text()
	n.Size, n.ModTime = int64(r.number()), int64(r.number())
	n.Changed, n.Stamp, n.Date = n.ModTime+int64(r.number()), r.number(), n.ModTime+int64(r.number())
	n.Checksum, n.Racy = uint32(r.number()), r.number() == 1
	f = facts{uint32(r.number()), uint32(r.number()), words.Languages(r.number())}
	n.record, n.details = record, uint32(len(record)-len(r.rest))
	return n, f
}

func (n *Note) section(which int) reader {
	r := reader{n.record[n.details:]}
	for range which {
		r.text()
	}
	return reader{r.text()}
}

// Holds reports whether raw is the content that was indexed.
func (n *Note) Holds(raw []byte) bool {
	return int64(len(raw)) == n.Size && checksum(raw) == n.Checksum
}

// Tags returns the note's tags, as it spells them.
func (n *Note) Tags() []string { return n.section(tagSection).texts() }

// Aliases returns the note's other names.
func (n *Note) Aliases() []string { return n.section(aliasSection).texts() }

// Properties yields each key of the front matter with each of its values.
func (n *Note) Properties() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for r := n.section(propertySection); r.rest != "" && yield(r.text(), r.text()); {
		}
	}
}

// Links returns the note's links, with their kind, target and line only.
func (n *Note) Links() (links []markdown.Link) {
	for r := n.section(linkSection); r.rest != ""; {
		links = append(links, markdown.Link{Kind: markdown.LinkKind(r.number()), Line: int(r.number()), Target: r.text()})
	}
	return links
}

// describe writes the sections that come straight from doc.
func describe(sections *[sectionCount]record, doc *markdown.Doc) {
	sections[tagSection].texts(doc.Tags)
	sections[aliasSection].texts(doc.Aliases)
	for key, value := range doc.Front.Properties.All() {
		sections[propertySection].texts([]string{key, value})
	}
	for _, link := range doc.Links {
		r := &sections[linkSection]
		r.number(uint64(link.Kind))
		r.number(uint64(link.Line))
		r.text(link.Target)
	}
}

// Nanoseconds is t.UnixNano, held within the years that it can express.
func Nanoseconds(t time.Time) int64 { return int64(t.Sub(time.Unix(0, 0))) }
