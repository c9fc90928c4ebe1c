package testscripts

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
)

// Status is how a script ended.
type Status int

// The statuses, from best to worst.
const (
	Passed  Status = iota
	Skipped        // it does not apply to this server or revision
	Warned         // it failed, and its rule is not a MUST
	Failed
)

// String returns the word for s in a report.
func (s Status) String() string { return [...]string{"ok", "skip", "WARN", "FAIL"}[s] }

// A Result is the outcome of one script, or of one built-in check on one revision.
type Result struct {
	Name     string // the check's name, or the script's path
	Revision string // of a built-in check
	Rule     Rule   // likewise
	Status   Status
	Reason   string // why it did not pass

	// Transcript and Stderr are the last lines sent and received, and the end
	// of the server's log, at a failure.
	Transcript []string
	Stderr     string
}

// Detail explains a result that did not pass, in text that is safe for a terminal.
func (r Result) Detail() string {
	var lines []string
	if r.Rule.Level != "" && r.Status > Skipped {
		lines = append(lines, r.Rule.Level+": "+r.Rule.Text, r.Rule.URL)
	}
	for line := range strings.Lines(r.Reason) {
		lines = append(lines, printable(strings.TrimSuffix(line, "\n")))
	}
	for _, line := range r.Transcript {
		lines = append(lines, "  "+line)
	}
	if log := strings.TrimSpace(r.Stderr); log != "" {
		logged := strings.Split(log, "\n")
		for _, line := range logged[max(0, len(logged)-10):] {
			lines = append(lines, "  stderr: "+display(strings.TrimSuffix(line, "\r")))
		}
	}
	return strings.Join(lines, "\n")
}

// settle makes the result that of a test. A warning is logged.
func (r Result) settle(t *testing.T) {
	t.Helper()
	switch r.Status {
	case Skipped:
		t.Skip(r.Reason)
	case Warned:
		t.Log(r.Detail())
	case Failed:
		t.Error(r.Detail())
	}
}

// display is printable for a line that may be too long to be of use in a report.
func display(line string) string {
	const most = 600
	if len(line) > most {
		line = fmt.Sprintf("%s… (%d bytes)", strings.ToValidUTF8(line[:most], ""), len(line))
	}
	return printable(line)
}

// printable keeps a server's text from giving orders to a terminal.
func printable(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, line)
}
