package index

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// LeadIn returns where to start so as to show about lead bytes before a match
// at offset, but nothing before floor.
func LeadIn(text []byte, floor, offset, lead int) int {
	if offset-lead <= floor {
		return floor
	}
	from := offset - lead
	if space := bytes.IndexByte(text[from:offset], ' '); space >= 0 {
		return from + space + 1
	}
	for from < offset && !utf8.RuneStart(text[from]) {
		from++
	}
	return from
}

// Cut makes a passage of text[from:to], with its white space folded, that ends
// at a word after about room characters, and returns their number. marks are
// ranges of text, in order. The passage's Line counts from 0.
func Cut(text []byte, from, to int, marks [][2]int, room int) (p Passage, used int) {
	const overrun = 20 // to finish a word
	from = to - len(bytes.TrimLeftFunc(text[from:to], unicode.IsSpace))
	p.Line = bytes.Count(text[:from], []byte("\n"))
	out := make([]byte, 0, min(to-from, 2*room)+len(ellipsis))
	var space byte
	for at := from; at < to; {
		r, size := utf8.DecodeRune(text[at:to])
		if at += size; unicode.IsSpace(r) {
			if r == '\n' {
				space = '\n'
			} else if space == 0 {
				space = ' '
			}
			continue
		}
		if used >= room+overrun || used >= room-overrun/4 && (space != 0 || size > 2) {
			out = append(out, ellipsis...)
			break
		}
		for len(marks) > 0 && marks[0][1] < at {
			marks = marks[1:]
		}
		marked := len(marks) > 0 && marks[0][0] < at
		goesOn := marked && len(p.Marks) > 0 && marks[0][0] < at-size
		if space != 0 {
			out, space, used = append(out, space), 0, used+1
		}
		if marked && !goesOn {
			p.Marks = append(p.Marks, [2]int{len(out)})
		}
		out, used = append(out, text[at-size:at]...), used+1
		if marked {
			p.Marks[len(p.Marks)-1][1] = len(out)
		}
	}
	p.Text = string(out)
	return p, used
}

// Continued shows that the passage starts in the middle of a sentence.
func (p Passage) Continued() Passage {
	p.Text = ellipsis + p.Text
	for i := range p.Marks {
		p.Marks[i][0] += len(ellipsis)
		p.Marks[i][1] += len(ellipsis)
	}
	return p
}
