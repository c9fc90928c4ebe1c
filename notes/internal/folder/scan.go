package folder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"sort"
	"sync"
	"unicode/utf8"

	"notesmcp/notes/internal/fold"
)

// A Skip is a file or folder that is not served, and why.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Scan lists the notes at or under path, which is "." for all, and what should
// have been notes but could not be, both sorted by path. What is missing or
// hidden is in neither list. Whether a note may be read shows only in Read.
func (f *Folder) Scan(ctx context.Context, path string) ([]File, []Skip, error) {
	s := &scan{view: f.view.Load(), watcher: f.watcher, cancelled: ctx.Done()}
	if err := cmp.Or(s.run(path), ctx.Err()); err != nil {
		return nil, nil, err
	}
	return sortFiles(s.files), sortSkips(s.skipped), nil
}

// A Survey is what the rule does to a folder, for its owner's eyes only.
type Survey struct {
	Hidden         []Skip   // notes and whole folders
	UnusedPatterns []string // those that match nothing
	Freshness      string   // how changes are noticed
}

// Survey walks the whole folder to explain it.
func (f *Folder) Survey() (Survey, error) {
	s := &scan{view: f.view.Load(), used: map[string]bool{}}
	if err := s.run("."); err != nil {
		return Survey{}, err
	}
	survey := Survey{Hidden: sortSkips(s.hidden), Freshness: "inotify, drained before each answer"}
	if why := f.watcher.whyNot(); why != "" {
		survey.Freshness = "sizes and times are compared before each answer (" + why + ")"
	}
	for _, p := range slices.Concat(s.rule.ignore, s.rule.exclude) {
		if !s.used[p.text] {
			survey.UnusedPatterns = append(survey.UnusedPatterns, p.text)
		}
	}
	return survey, nil
}

// A scan is one walk, shared by a goroutine for each processor.
type scan struct {
	*view
	watcher   *watcher
	cancelled <-chan struct{}
	helpers   chan struct{} // holds a token for each goroutine but the first
	wg        sync.WaitGroup

	mu      sync.Mutex
	files   [][]File // sorted, a slice for each folder
	skipped []Skip
	hidden  []Skip          // kept only in a survey
	used    map[string]bool // the patterns that matched; nil outside a survey
}

// A listing is a folder's entries, with a way to ask more about them.
type listing struct {
	entries []fs.DirEntry
	stat    func(fs.DirEntry) (status, error)
	close   func() error
}

func statEntry(entry fs.DirEntry) (status, error) {
	info, err := entry.Info()
	if err != nil {
		return status{}, err
	}
	return statusOf(info), nil
}

func (v *view) list(name string) (listing, error) {
	if l, err := v.dir.listDirect(name); !errors.Is(err, errors.ErrUnsupported) {
		return l, err
	}
	entries, err := fs.ReadDir(v.fsys, name)
	return listing{entries, statEntry, func() error { return nil }}, err
}

func (s *scan) run(name string) error {
	if s.fsys == nil {
		return nil
	}
	s.helpers = make(chan struct{}, runtime.GOMAXPROCS(0)-1)
	defer s.wg.Wait()
	if name == "." {
		if err := s.walk(place{".", "."}); err != nil {
			return fmt.Errorf("%w: %w", ErrUnavailable, bare(err))
		}
		return nil
	}
	parent, err := s.locate(path.Dir(name), true)
	if err != nil {
		return nil // it is the parent that is hidden or skipped
	}
	at := parent.child(path.Base(name))
	info, err := fs.Lstat(s.fsys, at.real)
	if err != nil {
		s.skip(name, err)
		return nil
	}
	s.visitAll(parent, listing{entries: []fs.DirEntry{fs.FileInfoToDirEntry(info)}, stat: statEntry})
	return nil
}

func (s *scan) walk(dir place) error {
	// The watch comes first, so that no change falls between it and the listing.
	if !dir.linked() {
		s.watcher.add(s.dir, dir.path)
	}
	l, err := s.list(dir.real)
	if err != nil {
		return err
	}
	defer func() { _ = l.close() }() // the folder was only read
	s.visitAll(dir, l)
	return nil
}

func (s *scan) descend(dir place) {
	select {
	case <-s.cancelled:
	case s.helpers <- struct{}{}:
		s.wg.Go(func() {
			s.skip(dir.path, s.walk(dir))
			<-s.helpers
		})
	default:
		s.skip(dir.path, s.walk(dir))
	}
}

func (s *scan) visitAll(dir place, l listing) {
	var files []File
	for i, entry := range l.entries {
		if file, ok := s.visit(dir, entry, l); ok {
			if files == nil {
				files = make([]File, 0, len(l.entries)-i)
			}
			files = append(files, file)
		}
	}
	if len(files) > 0 {
		SortByPath(files)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.files = append(s.files, files)
	}
}

// visit deals with one entry of dir, and returns it if it is a note.
func (s *scan) visit(dir place, entry fs.DirEntry, l listing) (File, bool) {
	name, isDir := entry.Name(), entry.IsDir()
	at := dir.child(name)
	s.recordPatterns(at.path, isDir)
	isLink := s.isLink(at.real, entry.Type())
	if !isDir && !isLink && !IsNote(name) || s.hides(at, isDir) {
		return File{}, false
	}
	if !utf8.ValidString(name) || !validPath(name) {
		s.skip(at.path, errors.New("its name is not UTF-8, or not valid on this system"))
		return File{}, false
	}
	stat := l.stat
	if isLink {
		s.watcher.addLink(at.path)
		target, info, err := s.follow(dir, name)
		if err != nil {
			s.skip(at.path, err)
			return File{}, false
		}
		at, isDir, entry, stat = target, info.IsDir(), fs.FileInfoToDirEntry(info), statEntry
		if isDir && s.hides(at, true) || !isDir && !IsNote(name) {
			return File{}, false
		}
	}
	if isDir {
		if IsNote(name) {
			s.skip(at.path, errors.New("a folder with a note's name; the notes in it are served"))
		}
		s.descend(at)
		return File{}, false
	}
	st, err := stat(entry)
	if err == nil && st.shared && !at.linked() {
		// A write through another of its names tells no folder that we watch.
		s.watcher.add(s.dir, at.path)
		st, err = stat(entry)
	}
	if err == nil {
		err = st.check()
	}
	s.skip(at.path, err)
	st.Path = at.path
	return st.File, err == nil
}

// hides applies the rule to both names of a place whose parent is served.
func (s *scan) hides(at place, isDir bool) bool {
	reason := s.rule.hides(at.path, isDir)
	if reason == "" && at.linked() {
		reason = s.rule.hides(at.real, isDir)
	}
	if reason != "" && s.used != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.hidden = append(s.hidden, Skip{at.path, reason})
	}
	return reason != ""
}

func (s *scan) recordPatterns(name string, isDir bool) {
	if s.used == nil {
		return
	}
	name = fold.String(name)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range slices.Concat(s.rule.ignore, s.rule.exclude) {
		s.used[p.text] = s.used[p.text] || p.matches(name, isDir)
	}
}

// skip records err, unless it is nil or the file has just gone.
func (s *scan) skip(name string, err error) {
	if err == nil || absent(err) {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped = append(s.skipped, Skip{name, Reason(err)})
}

// SortByPath puts files in the order of a scan.
func SortByPath(files []File) {
	sort.Slice(files, func(i, j int) bool { return files[i].Path < files[j].Path })
}

// sortFiles joins sorted runs. Put in order they are nearly sorted, which makes
// the last sort cheap.
func sortFiles(runs [][]File) []File {
	sort.Slice(runs, func(i, j int) bool { return runs[i][0].Path < runs[j][0].Path })
	files := slices.Concat(runs...)
	SortByPath(files)
	return files
}

func sortSkips(skips []Skip) []Skip {
	sort.Slice(skips, func(i, j int) bool { return skips[i].Path < skips[j].Path })
	return skips
}
