package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"notesmcp/testscripts"
)

// A report prints results as they come, and counts them by revision.
type report struct {
	out       io.Writer
	verbose   bool
	tallies   []*tally
	explained []string // the findings whose detail has been shown
}

type tally struct {
	revision string
	counts   [testscripts.Failed + 1]int
}

func (r *report) add(result testscripts.Result) {
	if len(r.tallies) == 0 || r.tallies[len(r.tallies)-1].revision != result.Revision {
		r.tallies = append(r.tallies, &tally{revision: result.Revision})
	}
	r.tallies[len(r.tallies)-1].counts[result.Status]++

	title := strings.TrimSpace(fmt.Sprintf("%-4s %s %s", result.Status, result.Name, result.Revision))
	finding := fmt.Sprint(result.Status, result.Name)
	switch {
	case result.Status <= testscripts.Skipped && !r.verbose:
	case result.Status <= testscripts.Skipped:
		fmt.Fprintln(r.out, strings.TrimSuffix(title+": "+result.Detail(), ": "))
	case slices.Contains(r.explained, finding) && !r.verbose:
		// Most faults are the same on every revision.
		fmt.Fprintln(r.out, title+": see above")
	default:
		r.explained = append(r.explained, finding)
		fmt.Fprintf(r.out, "%s\n     %s\n", title, strings.ReplaceAll(result.Detail(), "\n", "\n     "))
	}
}

func (r *report) summarize() {
	for _, t := range r.tallies {
		fmt.Fprintf(r.out, "%s: %d passed, %d failed, %d warned, %d skipped\n", cmp.Or(t.revision, "scripts"),
			t.counts[testscripts.Passed], t.counts[testscripts.Failed], t.counts[testscripts.Warned], t.counts[testscripts.Skipped])
	}
}

func (r *report) failed() bool {
	return slices.ContainsFunc(r.tallies, func(t *tally) bool { return t.counts[testscripts.Failed] > 0 })
}

// listChecks shows each check's rule on the chosen revision, or on the latest that has it.
func listChecks(out io.Writer, config testscripts.Config) {
	revisions := testscripts.Revisions()
	if config.Protocol != "" {
		revisions = []string{config.Protocol}
	}
	for _, check := range testscripts.Checks() {
		for _, revision := range revisions {
			if rule, ok := check.Rule(revision); ok && config.Only.MatchString(check.Name) {
				fmt.Fprintf(out, "%s\n     %s: %s\n     %s\n", check.Name, rule.Level, rule.Text, rule.URL)
				break
			}
		}
	}
}
