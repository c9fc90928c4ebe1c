package testscripts

import (
	"cmp"
	"embed"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// checkFiles holds the built-in checks. Each archive is a topic, and each
// file in it is the script of one check:
//
//	-- ping --
//	# A ping gets an empty result.
//	# MUST basic/utilities/ping#behavior-requirements until 2025-11-25
//	call ping
//	expect {"result":{}}
//
// A line of the second kind gives the level, the section of the specification
// and, with since and until, the revisions. A rule that changed has several.
// An archive's own comment lines of the form "NAME = SHAPE" name shapes that
// all checks can use as ${NAME}. checkcommands.go has the commands that only
// checks need.
//
//go:embed checks/*.txtar
var checkFiles embed.FS

// A Rule is what a check demands on one revision.
type Rule struct {
	// Level is MUST or SHOULD where the specification says so, and ADVICE where
	// it uses neither word but hosts depend on the behavior.
	Level string
	Text  string
	URL   string // the section of the specification
}

// A Check is one of the built-in scripts.
type Check struct {
	Name    string
	text    string
	clauses []clause
	script  string
}

type clause struct{ level, section, since, until string }

var (
	clausePattern = regexp.MustCompile(`(?m)^# (MUST|SHOULD|ADVICE) (\S+)(?: since (\S+))?(?: until (\S+))?$`)
	shapePattern  = regexp.MustCompile(`(?m)^(\w+) = (.*)$`)
)

// Checks returns the built-in checks, in the order in which they run.
func Checks() []Check {
	var checks []Check
	var shapes [][]string
	paths, _ := fs.Glob(checkFiles, "checks/*.txtar") // embedded files cannot fail to be read
	for _, path := range paths {
		data, _ := checkFiles.ReadFile(path)
		archive := txtar.Parse(data)
		shapes = append(shapes, shapePattern.FindAllStringSubmatch(string(archive.Comment), -1)...)
		for _, file := range archive.Files {
			check := Check{Name: file.Name, script: string(file.Data)}
			check.text, _, _ = strings.Cut(strings.TrimPrefix(check.script, "# "), "\n")
			for _, m := range clausePattern.FindAllStringSubmatch(check.script, -1) {
				check.clauses = append(check.clauses, clause{m[1], m[2], m[3], cmp.Or(m[4], "9999")})
			}
			// Last first, since a shape may use those before it.
			for _, m := range slices.Backward(shapes) {
				check.script = strings.ReplaceAll(check.script, "${"+m[1]+"}", m[2])
			}
			checks = append(checks, check)
		}
	}
	return checks
}

// Rule returns what the check demands on a revision, if it applies there.
func (c Check) Rule(revision string) (Rule, bool) {
	for _, clause := range c.clauses {
		if clause.since <= revision && revision <= clause.until {
			return Rule{Level: clause.level, Text: c.text, URL: sectionURL(revision, clause.section)}, true
		}
	}
	return Rule{}, false
}

// sectionURL finds a section, which checks name by its place in 2025-11-25 if it was there.
func sectionURL(revision, section string) string {
	if anchor, ok := strings.CutPrefix(section, "jsonrpc#"); ok {
		return "https://www.jsonrpc.org/specification#" + anchor
	}
	switch {
	case revision == "2024-11-05":
		section = strings.Replace(section, "basic#", "basic/messages#", 1)
	case stateless(revision):
		section = strings.NewReplacer("transports#stdio", "transports/stdio", "basic/utilities/", "basic/patterns/").Replace(section)
	}
	return "https://modelcontextprotocol.io/specification/" + revision + "/" + section
}
