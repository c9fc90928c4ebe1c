package index

import (
	"bytes"
	"fmt"
	"path"

	"notesmcp/notes/internal/folder"
	"notesmcp/notes/internal/links"
	"notesmcp/notes/internal/markdown"
	"notesmcp/notes/internal/words"
)

// Builder turns notes into a [Batch]. The zero value is ready, and it can be
// used again after Finish.
//
// It writes all the words of all its notes into one stream of numbers, which
// Finish turns inside out (invert.go). Nothing is allocated for each word.
type Builder struct {
	vocabulary vocabulary
	stream     []occurrence
	noteEnds   []int // in stream
	records    record
	recordEnds []int
	inverter

	parser   markdown.Parser
	scanner  words.Scanner
	sections [sectionCount]record
	text     []byte

	// The note being added.
	facts     facts
	position  uint32
	field     field
	step      occurrence // how far the next word is from the last
	stopWords words.Tally
	chunks    []chunk
}

// occurrence is a key's number in the vocabulary, its field, and how far it
// stands from the one before.
type occurrence uint32

const (
	stepBits = 2

	samePlace occurrence = 0
	nextPlace occurrence = 1
	afterGap  occurrence = 2
)

// gap lies between blocks, so that a phrase cannot span two, and words in one
// are nearer than words in two.
const gap = 8

func (o occurrence) distance() uint32 { return [1 << stepBits]uint32{0, 1, gap}[o&(1<<stepBits-1)] }
func (o occurrence) field() field     { return field(o >> stepBits & (1<<fieldBits - 1)) }
func (o occurrence) key() uint32      { return uint32(o >> (stepBits + fieldBits)) }

// Add adds a note, given its file's bytes. It fails only if the note meets a
// bug in a parser, which must not keep the others from being served.
func (b *Builder) Add(file folder.File, raw []byte, racy bool) (err error) {
	defer func(stream, records int) {
		if p := recover(); p != nil {
			b.stream, b.records, b.parser = b.stream[:stream], b.records[:records], markdown.Parser{}
			err = fmt.Errorf("a fault in reading its Markdown: %v", p)
		}
	}(len(b.stream), len(b.records))
	b.add(file, raw, racy)
	b.noteEnds, b.recordEnds = append(b.noteEnds, len(b.stream)), append(b.recordEnds, len(b.records))
	return nil
}

func (b *Builder) add(file folder.File, raw []byte, racy bool) {
	text, encoding := markdown.Decode(raw)
	doc := b.parser.Parse(file.Path, text)
	name := folder.TrimExtension(path.Base(file.Path))
	note := Note{File: file, Title: doc.Title, Date: file.ModTime, Checksum: checksum(raw), Racy: racy}
	note.Size = int64(len(raw))
	if note.Title == "" {
		note.Title = name
	}
	date, err := doc.Front.Properties.Date()
	switch {
	case encoding == markdown.Invalid:
		note.Problem = markdown.ErrInvalid.Error()
	case doc.Front.Err != nil:
		note.Problem = doc.Front.Err.Error()
	case err != nil:
		note.Problem = err.Error()
	}
	if !date.IsZero() {
		note.Date = Nanoseconds(date)
	}

	b.facts, b.position, b.stopWords, b.chunks = facts{}, 0, words.Tally{}, b.chunks[:0]
	b.addLabels(&note, name, doc)
	b.addBody(text, doc)
	b.facts.languages = b.stopWords.Detected()
	for _, key := range links.Keys(file.Path, doc.Aliases...) {
		b.addMarked(nameMark, key)
	}
	for _, link := range doc.Links {
		b.addMarked(linkMark, links.Key(link))
	}

	for i := range b.sections {
		b.sections[i] = b.sections[i][:0]
	}
	describe(&b.sections, doc)
	encodeLayout(&b.sections[layoutSection], b.chunks)
	encodeNote(&b.records, &note, b.facts, &b.sections)
}

// addLabels adds what names the note. The title comes first, from position 1.
func (b *Builder) addLabels(note *Note, name string, doc *markdown.Doc) {
	b.field, b.step = inTitle, nextPlace
	b.addLabel(note.Title)
	b.facts.titleLength = b.position
	if name != note.Title {
		b.addLabel(name)
	}
	for _, labels := range [][]string{doc.Aliases, doc.Tags} {
		for _, label := range labels {
			b.addLabel(label)
		}
	}
	b.field = inFolder
	b.addLabel(path.Dir(note.Path))
}

func (b *Builder) addLabel(label string) {
	b.text = append(b.text[:0], label...)
	b.scanner.Scan(b.text, b.addToken)
	b.step = afterGap
}

func (b *Builder) addBody(text []byte, doc *markdown.Doc) {
	b.field = 0
	if front := doc.Front; front.End > front.Start {
		line := 1 + bytes.Count(text[:front.Start], []byte("\n"))
		b.chunks = append(b.chunks, chunk{frontMatter, b.position + 1, line, front.Start, front.End})
		if front.Err != nil {
			b.addLabel(string(text[front.Start:front.End]))
		}
		for _, value := range front.Properties.All() {
			if value != doc.Title {
				b.addLabel(value)
			}
		}
	}
	for _, block := range doc.Blocks {
		b.field, b.step = 0, afterGap
		if block.Kind == markdown.HeadingText {
			b.field = inHeading
		}
		b.addBlock(text, block)
	}
}

// frontMatter is the kind of chunk that no block has.
const frontMatter = markdown.Code + 1

// addBlock adds a block's words, and notes which chunks they fall in.
func (b *Builder) addBlock(text []byte, block markdown.Block) {
	here := chunk{block.Kind, b.position + 1, block.Line, block.Start, block.End}
	if last := len(b.chunks) - 1; last >= 0 && b.chunks[last].kind == markdown.Prose && block.Kind == markdown.Prose &&
		b.position-b.chunks[last].position+1 < shortChunk {
		b.chunks[last].end = block.End
	} else {
		b.chunks = append(b.chunks, here)
	}
	if len(block.Text) < 4*longChunk || block.Kind == markdown.HeadingText {
		b.scanner.Scan(block.Text, b.addToken)
		return
	}
	for line := range bytes.Lines(block.Text) {
		if last := &b.chunks[len(b.chunks)-1]; b.position+1-last.position >= longChunk && here.start < block.End {
			last.end, here.position = here.start, b.position+1
			b.chunks = append(b.chunks, here)
		}
		b.scanner.Scan(line, b.addToken)
		here.start += bytes.IndexByte(text[here.start:block.End], '\n') + 1
		here.line++
	}
}

func (b *Builder) addToken(term []byte, kind words.Kind, _, _ int) {
	slot := b.vocabulary.find(term)
	step := samePlace
	if kind.Advances() {
		step, b.step = b.step, nextPlace
		b.position += step.distance()
		b.facts.length++
		if note := uint32(len(b.noteEnds) + 1); slot.lastNote != note {
			slot.lastNote = note
			if stopIn := b.vocabulary.stopIn[slot.number]; stopIn != 0 && len(term) > 1 { // code is full of i, e and y
				b.stopWords.Witness(stopIn)
			}
		}
	}
	b.stream = append(b.stream, (occurrence(slot.number)<<fieldBits|occurrence(b.field))<<stepBits|step)
}

func (b *Builder) addMarked(mark, key string) {
	b.text = append(append(b.text[:0], mark...), key...)
	b.addToken(b.text, words.Part, 0, 0)
}
