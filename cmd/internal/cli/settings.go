package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"notesmcp/cmd/internal/httpserve"
	"notesmcp/notes"
	"notesmcp/notes/embeddings"
)

// ownNotebook is the folder when none is named.
const ownNotebook = "~/.notes-mcp/notes"

// settings are what the flags and variables say.
type settings struct {
	groups struct{ notebook, server, http, search, call, history, undo, doctor *pflag.FlagSet }

	dir     string
	own     bool // dir is ownNotebook
	options notes.Options
	embed   embeddings.Config

	confirm bool
	trace   string
	http    httpserve.Flags

	query notes.Query

	json, wire  bool
	revision    string
	otherServer []string // the command after --

	purge, dryRun, embedNow bool
}

// defineFlags makes each group of flags, and returns a set that holds them all.
func (s *settings) defineFlags() *pflag.FlagSet {
	all := pflag.NewFlagSet("notes-mcp", pflag.ContinueOnError)
	group := func(name string, define func(*pflag.FlagSet)) *pflag.FlagSet {
		set := pflag.NewFlagSet(name, pflag.ContinueOnError)
		set.SortFlags = false
		define(set)
		all.AddFlagSet(set)
		return set
	}
	s.groups.notebook = group("Notebook", func(f *pflag.FlagSet) {
		f.StringVar(&s.dir, "dir", "", "the notes are in `DIR` (NOTES_DIR)")
		f.BoolVar(&s.options.Write, "write", false, "offer the tools that change notes (NOTES_WRITE)")
		f.StringArrayVar(&s.options.WriteIn, "write-in", nil, "offer them, but only in `SUBFOLDER` (repeatable)")
		f.StringArrayVar(&s.options.Exclude, "exclude", nil, "hide what this gitignore `PATTERN` matches (repeatable)")
		f.StringVar(&s.options.CacheDir, "cache", "", "cache the index in `DIR`, or \"off\" (NOTES_CACHE)")
		f.StringVar(&s.embed.URL, "embed-url", "", "also find by meaning, with the model server at `URL` (NOTES_EMBED_URL; its key: NOTES_EMBED_KEY)")
		f.StringVar(&s.embed.Model, "embed-model", "", "the embedding model's `NAME` (NOTES_EMBED_MODEL)")
		f.StringVar(&s.embed.QueryPrefix, "embed-query-prefix", "", "put `TEXT` before each query, if the model wants it")
		f.StringVar(&s.embed.DocumentPrefix, "embed-document-prefix", "", "put `TEXT` before each passage, likewise")
	})
	s.groups.server = group("Server", func(f *pflag.FlagSet) {
		f.BoolVar(&s.confirm, "confirm", true, "have the host ask before a delete; --confirm=false turns it off")
		f.StringVar(&s.trace, "trace", "", "append every message to `FILE`")
	})
	s.groups.http = group("HTTP", s.http.Register)
	s.groups.search = group("Search", func(f *pflag.FlagSet) {
		f.StringVar((*string)(&s.query.Match), "match", "best", "`MODE`: best (any word), all (every word) or literal (exact characters)")
		f.IntVar(&s.query.Limit, "limit", 10, "show at most `N` notes, up to 50")
		f.StringVar(&s.query.Filter.Folder, "folder", "", "only notes in `SUBFOLDER`")
		f.StringVar(&s.query.Filter.Tag, "tag", "", "only notes with `TAG`, or one nested under it")
		f.StringArrayVar(&s.query.Filter.Where, "where", nil, "only notes with `KEY=VALUE` in their front matter (repeatable)")
		f.StringVar(&s.query.Filter.After, "after", "", "only notes dated `YYYY-MM-DD` or later")
		f.StringVar(&s.query.Filter.Before, "before", "", "only notes dated before `YYYY-MM-DD`")
	})
	s.groups.call = group("Call", func(f *pflag.FlagSet) {
		f.BoolVar(&s.json, "json", false, "print the result as the server sent it")
		f.BoolVar(&s.wire, "wire", false, "print every message, in both directions")
		f.StringVar(&s.revision, "protocol", "2025-11-25", "speak revision `REV` of MCP; another server is asked for its newest")
	})
	s.groups.history = group("History", func(f *pflag.FlagSet) {
		f.BoolVar(&s.purge, "purge", false, "erase the old copies of the note at PATH now")
	})
	s.groups.undo = group("Undo", func(f *pflag.FlagSet) {
		f.BoolVar(&s.dryRun, "dry-run", false, "show the diff, and change nothing")
	})
	s.groups.doctor = group("Doctor", func(f *pflag.FlagSet) {
		f.BoolVar(&s.embedNow, "embed-now", false, "first embed all that is not yet embedded")
	})
	return all
}

// settle reads variables into the flags that were not given, makes paths
// absolute, and fills in the defaults that depend on the machine.
func (s *settings) settle(all *pflag.FlagSet) (err error) {
	for _, name := range []string{"dir", "write", "cache", "embed-url", "embed-model", "embed-query-prefix", "embed-document-prefix"} {
		variable := "NOTES_" + strings.ToUpper(strings.ReplaceAll(name, "-", "_"))
		value, set := os.LookupEnv(variable)
		if name == "dir" && set && value == "" && !all.Changed(name) {
			// Falling back to the server's own notebook would hide the mistake.
			return usageError("NOTES_DIR is empty: set it to the notes folder, or unset it")
		}
		if value != "" && !all.Changed(name) && all.Set(name, value) != nil {
			return usageError(fmt.Sprintf("%s is %q: want true or false", variable, value))
		}
	}
	for _, name := range []string{"dir", "cache", "trace"} {
		f := all.Lookup(name)
		if !f.Changed || name == "cache" && strings.EqualFold(f.Value.String(), "off") {
			continue
		}
		if f.Value.String() == "" {
			return usageError("--" + name + " is empty: give it a path")
		}
		path, err := absolute(f.Value.String())
		if err = errors.Join(err, f.Value.Set(path)); err != nil {
			return err
		}
	}
	if slices.Contains(s.options.WriteIn, "") {
		return usageError("--write-in is empty: name a subfolder, or use --write for the whole folder")
	}
	if err := errors.Join(s.http.Validate(), s.settleEmbedder()); err != nil {
		return usageError(err.Error())
	}
	if s.own = s.dir == ""; s.own {
		s.options.Write = s.options.Write || !all.Changed("write")
		s.dir, err = absolute(ownNotebook)
	}
	return err
}

func (s *settings) settleEmbedder() error {
	if s.embed == (embeddings.Config{}) && !s.embedNow {
		return nil
	}
	if s.embed.URL == "" || s.embed.Model == "" {
		return errors.New("finding by meaning needs both --embed-url and --embed-model")
	}
	s.embed.Key = os.Getenv("NOTES_EMBED_KEY") // never a flag, which other users could see
	client, err := embeddings.New(s.embed)
	if err == nil {
		s.options.Embedder = client
	}
	return err
}

// absolute expands a leading ~, since hosts start the server with no shell.
func absolute(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("cannot find %s: %w", path, err)
		}
		path = filepath.Join(home, rest)
	}
	return filepath.Abs(path)
}

func (s *settings) writable() bool { return s.options.Write || len(s.options.WriteIn) > 0 }

// cacheDir returns where the index is cached, or "" for nowhere.
func (s *settings) cacheDir() string {
	switch dir := s.options.CacheDir; {
	case strings.EqualFold(dir, "off"):
		return ""
	case dir != "":
		return dir
	}
	base, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	dir := filepath.Join(base, "notes-mcp")
	if below, err := filepath.Rel(s.dir, dir); err == nil && filepath.IsLocal(below) && !s.writable() {
		return "" // nothing under a read-only folder may change
	}
	return dir
}

// open opens the notebook, or a caller's subfolder of it.
func (a *app) open(subfolder string) (*notes.Notebook, error) {
	options := a.options
	options.CacheDir, options.Logger = a.cacheDir(), a.log
	options.Create = a.own || subfolder != ""
	return notes.Open(filepath.Join(a.dir, subfolder), options)
}

// checkFolder returns the error, if any, that serving the folder would give.
func (s *settings) checkFolder() error {
	nb, err := notes.Open(s.dir, notes.Options{Exclude: s.options.Exclude, WriteIn: s.options.WriteIn, Create: s.own})
	if err != nil {
		return err
	}
	return nb.Close()
}

// serverCommand returns the command line that serves with these settings from
// any working folder, and with no variable set.
func (s *settings) serverCommand() ([]string, error) {
	program, err := os.Executable()
	command := []string{program, "serve"}
	for _, group := range []*pflag.FlagSet{s.groups.notebook, s.groups.server} {
		group.VisitAll(func(f *pflag.Flag) {
			values := []string{f.Value.String()}
			if list, ok := f.Value.(pflag.SliceValue); ok {
				values = list.GetSlice()
			}
			switch {
			case !f.Changed:
			case f.Value.Type() == "bool":
				command = append(command, strings.TrimSuffix("--"+f.Name+"="+values[0], "=true"))
			default:
				for _, value := range values {
					command = append(command, "--"+f.Name, value)
				}
			}
		})
	}
	return command, err
}
