package notetools

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"notesmcp/dispatch"
	"notesmcp/notes"
	"notesmcp/protocol"
)

const markdown = "text/markdown"

func (o offer) addResources() {
	o.addListing(protocol.Resource{URI: notes.IndexURI, Name: "Index", Description: "The notes, by path."}, indexText)
	o.addListing(protocol.Resource{URI: notes.RecentURI, Name: "Recent notes", Description: "The ten latest notes."}, recentText)
	o.server.AddTemplate(dispatch.Template{
		ResourceTemplate: protocol.ResourceTemplate{
			URITemplate: notes.Scheme + "{slug}", Name: "Note", MimeType: markdown,
			Description: "One whole note. The slug is its path without the extension.",
		},
		List:     o.catalog,
		Complete: o.completeSlug,
	}, o.readNote)
}

// addListing adds a resource that lists notes.
func (o offer) addListing(r protocol.Resource, text func(context.Context, *notes.Notebook) (string, error)) {
	r.MimeType = markdown
	o.server.AddResource(r, func(ctx context.Context) ([]protocol.ResourceContents, error) {
		return withNotebook(ctx, o, func(nb *notes.Notebook) ([]protocol.ResourceContents, error) {
			listing, err := text(ctx, nb)
			if listing == "" {
				listing = lines("No notes.", o.Reminder)
			}
			return []protocol.ResourceContents{protocol.TextResource(r.URI, markdown, listing)}, err
		})
	})
}

func item(e notes.Entry) string { return "- " + oneLine(e.Path) + ": " + oneLine(e.Title) + "\n" }

func indexText(ctx context.Context, nb *notes.Notebook) (string, error) {
	const cut = "The first %d of %d notes. Use list_notes or search_notes for the rest.\n\n%s"
	var text strings.Builder
	listed := 0
	for query := (notes.ListQuery{Limit: 200}); ; {
		page, err := nb.List(ctx, query)
		for _, entry := range page.Notes {
			line := item(entry)
			if text.Len()+len(line) > notes.MaxText-2*len(cut) {
				return fmt.Sprintf(cut, listed, page.Total, text.String()), nil
			}
			text.WriteString(line)
			listed++
		}
		if query.Cursor = page.NextCursor; query.Cursor == "" {
			return text.String(), err
		}
	}
}

func recentText(ctx context.Context, nb *notes.Notebook) (string, error) {
	page, err := nb.List(ctx, notes.ListQuery{Sort: "recent", Limit: 10})
	return list(page.Notes, "", item), err
}

func (o offer) catalog(ctx context.Context, cursor string) (resources []protocol.Resource, next string, err error) {
	entries, err := withNotebook(ctx, o, func(nb *notes.Notebook) (entries []notes.Resource, err error) {
		entries, next, err = nb.Catalog(ctx, cursor)
		return entries, err
	})
	for _, e := range entries {
		resources = append(resources, protocol.Resource{URI: e.URI, Name: e.Title, MimeType: markdown})
	}
	return resources, next, err
}

func (o offer) readNote(ctx context.Context, uri string, _ map[string]string) ([]protocol.ResourceContents, error) {
	return withNotebook(ctx, o, func(nb *notes.Notebook) ([]protocol.ResourceContents, error) {
		text, err := nb.Text(ctx, uri)
		if errors.Is(err, notes.ErrNotFound) || errors.Is(err, notes.ErrAmbiguous) || errors.Is(err, notes.ErrInvalid) {
			err = dispatch.ErrNotFound
		}
		return []protocol.ResourceContents{protocol.TextResource(uri, markdown, text)}, err
	})
}

func (o offer) completeSlug(ctx context.Context, _, typed string) (slugs []string, total int, err error) {
	slugs, err = withNotebook(ctx, o, func(nb *notes.Notebook) (slugs []string, err error) {
		slugs, total, err = nb.CompleteSlug(ctx, typed)
		return slugs, err
	})
	return slugs, total, err
}

// watch tells one listener of changes to its own notebook, until ctx ends.
func (o offer) watch(ctx context.Context, changed func(dispatch.Change)) {
	nb, err := o.Notebook(ctx)
	if err != nil {
		return // this caller's requests fail with the same error
	}
	nb.Watch(ctx, func(c notes.Changes) {
		change := dispatch.Change{Resources: c.ListChanged}
		for _, path := range c.Updated {
			change.Updated = append(change.Updated, notes.URIs(path)...)
		}
		if c.ListChanged {
			change.Updated = append(change.Updated, notes.IndexURI)
		}
		if len(change.Updated) > 0 {
			change.Updated = append(change.Updated, notes.RecentURI)
		}
		changed(change)
	})
}
