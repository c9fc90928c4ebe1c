// Package samples holds servers on other MCP libraries, for mcp-conform to check.
package samples

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"notesmcp/testscripts"
)

// Each finding here has been read against the specification, and stands in
// docs/conformance.md. A new one may be a false alarm.
func TestFindings(t *testing.T) {
	for server, want := range map[string]string{
		"gosdk": "completion-unknown-prompt error-method-type error-parse error-version line-broken logging-invalid-level resources-not-found",
		"mcpgo": "batch completion-unknown-prompt error-method-type listen-cancelled logging-invalid-level prompts-missing-argument",
	} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			bin := t.TempDir()
			if out, err := exec.Command("go", "build", "-o", bin, "./"+server).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			var found []string
			for r, err := range testscripts.RunChecks(t.Context(), testscripts.Config{Command: []string{filepath.Join(bin, server)}}) {
				if err != nil {
					t.Fatal(err)
				}
				if r.Status >= testscripts.Warned {
					found = append(found, r.Name)
				}
			}
			slices.Sort(found)
			if got := strings.Join(slices.Compact(found), " "); got != want {
				t.Errorf("got  %s\nwant %s", got, want)
			}
		})
	}
}
