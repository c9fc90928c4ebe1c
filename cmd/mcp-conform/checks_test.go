package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"notesmcp/testscripts"
)

// A right server passes every check, and no check is skipped by all right servers.
func TestRightServerPasses(t *testing.T) {
	t.Parallel()
	input := filepath.Join(t.TempDir(), "input")
	passed := map[string]bool{}
	for _, command := range [][]string{{"canned", "-record", input}, {"canned", "-lean"}} {
		for _, r := range testscripts.Conform(t, testscripts.Config{Command: command}) {
			passed[r.Name] = passed[r.Name] || r.Status == testscripts.Passed
			if r.Status == testscripts.Warned {
				t.Errorf("false alarm on %s:\n%s", r.Revision, r.Detail())
			}
		}
	}
	for _, check := range testscripts.Checks() {
		if !passed[check.Name] {
			t.Errorf("%s never passed", check.Name)
		}
	}

	sent, err := os.ReadFile(input)
	if err != nil {
		t.Fatal(err)
	}
	for tool, readOnly := range map[string]bool{`"count"`: true, `"find"`: true, `"wipe"`: false, `"reset"`: false} {
		if called := strings.Contains(string(sent), tool); called != readOnly {
			t.Errorf("tool %s: read-only %v, but called %v", tool, readOnly, called)
		}
	}
}

func TestAReplyMayBeOvertaken(t *testing.T) {
	t.Parallel()
	for _, r := range testscripts.Conform(t, testscripts.Config{
		Command: []string{"canned", "-when", "unstructured", "-old", "^", "-new", "LATE"},
		Only:    regexp.MustCompile("^error-params-type$"),
	}) {
		if r.Status != testscripts.Passed {
			t.Errorf("false alarm on %s:\n%s", r.Revision, r.Detail())
		}
	}
}

func TestEachCheckFindsItsFault(t *testing.T) {
	t.Parallel()
	table, err := os.ReadFile("testdata/faults.txt")
	if err != nil {
		t.Fatal(err)
	}
	untested := testscripts.Checks()
	for line := range strings.Lines(string(table)) {
		row := regexp.MustCompile(`\s*;\s*`).Split(strings.TrimSpace(line), -1)
		if strings.HasPrefix(line, "#") || len(row) == 1 {
			continue
		}
		name, server := row[0], row[1]
		untested = slices.DeleteFunc(untested, func(c testscripts.Check) bool { return c.Name == name })
		config := testscripts.Config{
			Command:  []string{"canned", "-when", row[2], "-old", row[3], "-new", row[4]},
			Protocol: map[string]string{"batch": "2025-03-26", "old": "2025-11-25", "new": "2026-07-28", "lean": "2026-07-28"}[server],
			Only:     regexp.MustCompile("^" + name + "$"),
		}
		if server == "lean" {
			config.Command = append(config.Command, "-lean")
		}
		if row[4] == "HANG" {
			config.Timeout = 3 * time.Second
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for r, err := range testscripts.RunChecks(t.Context(), config) {
				want := testscripts.Warned
				if r.Rule.Level == "MUST" {
					want = testscripts.Failed
				}
				if err != nil || r.Status != want || len(r.Transcript) == 0 {
					t.Errorf("got %v (%v), want %v with a transcript\n%s", r.Status, err, want, r.Detail())
				}
				t.Log(r.Reason)
			}
		})
	}
	for _, check := range untested {
		t.Errorf("no fault for %s", check.Name)
	}
}
