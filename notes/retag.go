package notes

import (
	"slices"
	"strings"

	"notesmcp/notes/internal/fold"
	"notesmcp/notes/internal/frontmatter"
	"notesmcp/notes/internal/markdown"
)

// maxTags bounds a list of tags in a write.
const maxTags = 1000

// cleanTags checks tags and strips their "#". Those that the note already has
// pass as they are.
func cleanTags(tags []string, present fold.Set) ([]string, error) {
	var cleaned []string
	for _, tag := range tags {
		if strings.TrimSpace(tag) == "" {
			continue
		}
		bare := frontmatter.BareTag(tag)
		if !present.Has(bare) {
			var err error
			if bare, err = markdown.CleanTag(tag); err != nil {
				return nil, errorf(ErrInvalid, "%v", err)
			}
		}
		cleaned = append(cleaned, bare)
	}
	return cleaned, nil
}

func bareTags(tags []string) []string {
	bare := make([]string, len(tags))
	for i, tag := range tags {
		bare[i] = frontmatter.BareTag(tag)
	}
	return bare
}

// setTags changes the tags in the front matter of text, which doc is made from.
func (u Update) setTags(doc *markdown.Doc, text []byte) ([]byte, error) {
	present := fold.SetOf(doc.Tags)
	whole, err := cleanTags(u.Tags, present)
	if err == nil && len(whole) > 0 {
		// A list as it was read has the tags of the prose too, which stay there.
		listed := fold.SetOf(doc.Front.Properties.Tags())
		whole = slices.DeleteFunc(whole, func(tag string) bool { return present.Has(tag) && !listed.Has(tag) })
		text, err = frontmatter.SetTags(text, whole)
	}
	if err != nil {
		return nil, err
	}
	added, err := cleanTags(u.AddTags, present)
	if err == nil && len(added) > 0 {
		text, err = frontmatter.AddTags(text, added)
	}
	if err == nil && len(u.RemoveTags) > 0 {
		text, err = frontmatter.RemoveTags(text, bareTags(u.RemoveTags))
	}
	return text, err
}

// unwanted narrows tags to those that u asks the note not to have.
func (u Update) unwanted(tags []string) []string {
	wanted, removed := fold.SetOf(bareTags(slices.Concat(u.Tags, u.AddTags))), fold.SetOf(bareTags(u.RemoveTags))
	return slices.DeleteFunc(tags, func(tag string) bool { return (len(u.Tags) == 0 || wanted.Has(tag)) && !removed.Has(tag) })
}
