package notes

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// A Note is a note taken apart.
type Note struct {
	Notice     string         `json:"notice,omitempty"`
	Path       string         `json:"path"`
	Title      string         `json:"title"`
	Tags       []string       `json:"tags"`
	Properties map[string]any `json:"properties"`
	Body       string         `json:"body"` // all below the front matter
	Truncated  bool           `json:"truncated"`
	Version    string         `json:"version,omitempty"`     // of Body, unless it was cut
	NextCursor string         `json:"next_cursor,omitempty"` // for Read
}

// Get returns a note's title, tags, properties and body.
func (nb *Notebook) Get(ctx context.Context, path string) (Note, error) {
	n, err := nb.load(ctx, path, toRead)
	if err != nil {
		return Note{}, err
	}
	note := Note{Path: n.path, Title: fileTitle(n.path), Tags: []string{}, Properties: map[string]any{}}
	if n.doc.Title != "" {
		note.Title = shorten(n.doc.Title, maxTitle)
	}
	// Tags and properties may each take a quarter of the room; the body has the rest.
	tagRoom, propertyRoom := MaxText/4, MaxText/4
	for _, tag := range n.doc.Tags {
		if size := utf8.RuneCountInString(tag) + len(`"",`); size <= tagRoom {
			note.Tags, tagRoom = append(note.Tags, tag), tagRoom-size
		}
	}
	properties := n.doc.Front.Properties
	for _, key := range slices.Sorted(maps.Keys(properties)) {
		value, err := json.Marshal(properties[key])
		if size := utf8.RuneCountInString(key) + utf8.RuneCount(value) + len(`"":,`); err == nil && size <= propertyRoom {
			note.Properties[key], propertyRoom = properties[key], propertyRoom-size
		}
	}

	body := n.excerpt(n.doc.BodyStart, len(n.text), MaxText, MaxText/2+tagRoom+propertyRoom)
	note.Notice, note.Body, note.Truncated, note.NextCursor = body.Notice, body.Text, body.Truncated, body.NextCursor
	if !body.Truncated {
		note.Version = version(n.text[n.doc.BodyStart:])
	}
	if left := len(n.doc.Tags) - len(note.Tags) + len(properties) - len(note.Properties); left > 0 {
		note.Notice = joinNotices(note.Notice, fmt.Sprintf("Cut: %d tags or properties did not fit; read_note shows them.", left))
	}
	_, badDate := properties.Date()
	if err := cmp.Or(n.doc.Front.Err, badDate); err != nil {
		note.Notice = joinNotices(note.Notice, fmt.Sprintf("Note: %s.", shorten(err.Error(), 300)))
	}
	return note, nil
}
