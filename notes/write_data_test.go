package notes

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"

	"notesmcp/notes/internal/markdown"
)

func TestRealFoldersSurviveWriting(t *testing.T) {
	for _, set := range []string{"kepano", "foam-docs", "dendron", "rust-blog", "powershell-docs"} {
		t.Run(set, func(t *testing.T) {
			d := copyOfSet(t, set)
			original := d.files()
			notes := d.servedPaths()

			sections := 0
			for _, note := range notes {
				sections += d.writeSectionsBack(note)
			}
			if !maps.Equal(d.all(), original) {
				t.Fatal("writing sections back changed the folder")
			}
			changes := d.tagAll(notes)
			tagged := len(changes)
			moves, links := d.moveMostLinked(20)
			for _, change := range slices.Backward(append(changes, moves...)) {
				d.do(Undo{Change: change})
			}
			d.expect(original)
			t.Logf("%d notes, %d sections written back, %d tagged, %d moved with %d links checked", len(notes), sections, tagged, len(moves), links)
		})
	}
}

func (d *desk) servedPaths() (paths []string) {
	x, err := d.fresh(d.ctx)
	d.ok(err)
	for _, n := range x.Notes() {
		paths = append(paths, n.Path)
	}
	return paths
}

func (d *desk) writeSectionsBack(note string) (count int) {
	n, err := d.load(d.ctx, note, toWrite)
	d.ok(err)
	for _, h := range n.doc.Headings {
		heading := fmt.Sprintf("%s @%d", h.Title, h.Line)
		section, err := d.Section(d.ctx, note, heading)
		if d.ok(err); section.Truncated {
			continue
		}
		w, err := d.Edit(d.ctx, Edit{Path: note, Operation: ReplaceSection, Heading: heading, Text: section.Text, Version: section.Version})
		if err != nil || w.Change != "" || w.Version != section.Version {
			d.t.Fatalf("%s, %s: %+v, %v", note, heading, w, err)
		}
		count++
	}
	return count
}

// tagAll adds a tag to each note, and checks that nothing else changes.
func (d *desk) tagAll(notes []string) (changes []string) {
	const tag = "added-by-test"
	untagged := func(doc *markdown.Doc) map[string]any {
		rest := map[string]any{}
		for key, value := range doc.Front.Properties {
			if !strings.EqualFold(key, "tags") {
				rest[key] = value
			}
		}
		return rest
	}
	for _, note := range notes {
		before, err := d.load(d.ctx, note, toWrite)
		d.ok(err)
		o, err := d.try(Update{Path: note, AddTags: []string{tag}})
		if err != nil && before.doc.Front.Err != nil {
			continue
		} else if err != nil {
			d.t.Fatalf("%s: %v", note, err)
		}
		after, err := d.load(d.ctx, note, toWrite)
		d.ok(err)
		ok := after.enc == before.enc && reflect.DeepEqual(untagged(after.doc), untagged(before.doc)) &&
			string(after.text[after.doc.BodyStart:]) == string(before.text[before.doc.BodyStart:]) &&
			slices.Equal(slices.Sorted(slices.Values(after.doc.Tags)), slices.Sorted(slices.Values(append(before.doc.Tags, tag))))
		for line := range strings.Lines(o.Diff) {
			ok = ok && (line[0] != '-' || strings.HasPrefix(line, "--- ") || strings.HasPrefix(strings.ToLower(line), "-tags"))
		}
		if !ok {
			d.t.Fatalf("more than the tags changed:\n%s", o.Diff)
		}
		changes = append(changes, o.Change)
	}
	return changes
}

// destinations returns where each link of each note leads; "" if nowhere.
func (d *desk) destinations() map[string][]string {
	x, err := d.fresh(d.ctx)
	d.ok(err)
	all, resolver := map[string][]string{}, newResolver(x)
	for _, n := range x.Notes() {
		for _, link := range n.Links() {
			all[n.Path] = append(all[n.Path], resolver.Resolve(n.Path, link))
		}
	}
	return all
}

// moveMostLinked gives notes new names and folders, and checks that every link
// still leads to the same note.
func (d *desk) moveMostLinked(count int) (changes []string, links int) {
	before, backlinks := d.destinations(), map[string]int{}
	for _, targets := range before {
		for _, target := range targets {
			backlinks[target]++
		}
	}
	notes := d.servedPaths()
	slices.SortStableFunc(notes, func(a, b string) int { return backlinks[b] - backlinks[a] })
	moved := map[string]string{}
	for i, note := range notes[:count] {
		moved[note] = path.Join([]string{"", "moved/deep down", path.Dir(note)}[i%3], fmt.Sprintf("Moved (%d) é%s", i, path.Ext(note)))
		changes = append(changes, d.do(Move{Path: note, NewPath: moved[note]}).Change)
	}
	after := d.destinations()
	for note, targets := range before {
		now := after[cmp.Or(moved[note], note)]
		if len(now) != len(targets) {
			d.t.Fatalf("%s had %d links, and has %d", note, len(targets), len(now))
		}
		for i, target := range targets {
			if now[i] != cmp.Or(moved[target], target) {
				d.t.Fatalf("link %d of %s led to %q, and leads to %q", i, note, target, now[i])
			}
		}
		links += len(targets)
	}
	return changes, links
}
