package testscripts

import (
	"bytes"
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A script is a .txtar file as its author wrote it.
//
// testscript would split a line of JSON at its spaces, end it at a # and
// expand its $schema. So it runs a copy, line for line the same, in which the
// raw commands' text is quoted.
type script struct {
	path    string
	lines   []string
	files   []txtar.File
	updated bool
}

func parseScript(path string, data []byte) *script {
	data, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders replace what is invalid
	archive := txtar.Parse(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")))
	return &script{path: path, lines: strings.Split(string(archive.Comment), "\n"), files: archive.Files}
}

// linePattern splits a line into conditions and negation, command, and text.
var linePattern = regexp.MustCompile(`^(\s*(?:\[[^\]]*\]\s+)*(?:!\s+)?)(\w+)(?:[ \t](.*))?$`)

// quoted returns the lines that testscript runs.
func (s *script) quoted(table map[string]command) []string {
	lines := make([]string, len(s.lines))
	for i, line := range s.lines {
		switch m := linePattern.FindStringSubmatch(line); {
		case m != nil && m[2] == "env":
			line = m[1] + "setenv " + m[3]
		case m != nil && table[m[2]].raw:
			line = fmt.Sprintf("%s%s %d '%s'", m[1], m[2], i, strings.ReplaceAll(strings.TrimSpace(m[3]), "'", "''"))
		}
		lines[i] = line
	}
	return lines
}

func formatScript(lines []string, files []txtar.File) []byte {
	return txtar.Format(&txtar.Archive{Comment: []byte(strings.Join(lines, "\n")), Files: files})
}

// update makes the expect on a line agree with got. An expect with no shape
// takes the whole message.
func (s *script) update(line int, shape string, got *value) error {
	m := linePattern.FindStringSubmatch(s.lines[line])
	if strings.TrimSpace(m[3]) != shape {
		return fmt.Errorf("cannot update a shape that holds variables; the message is %s", display(got.String()))
	}
	if want, err := parseValue(shape); err == nil {
		got = refit(want, got)
	}
	// The escape keeps the server's text from being read as a variable.
	s.lines[line], s.updated = m[1]+m[2]+" "+strings.ReplaceAll(got.String(), "${", `\u0024{`), true
	return nil
}

// save writes back the updated lines, with the files of the copy that ran,
// where testscript's cmp has made its own updates.
func (s *script) save(copyPath string) error {
	ran, err := txtar.ParseFile(copyPath)
	if err != nil {
		return err
	}
	if !s.updated && string(formatScript(nil, ran.Files)) == string(formatScript(nil, s.files)) {
		return nil
	}
	return os.WriteFile(s.path, formatScript(s.lines, ran.Files), 0o666)
}
