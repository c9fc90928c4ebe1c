package testscripts_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"notesmcp/testscripts"
)

var updateScripts = flag.Bool("update", false, "rewrite the expectations of product scripts that fail")

// TestProduct runs the scripts with the real notes-mcp on their PATH, and
// $WORK/home, which does not exist yet, as their home.
func TestProduct(t *testing.T) {
	bin := buildProduct(t)
	config := testscripts.Config{
		Update: *updateScripts,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			for _, name := range []string{"HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"} {
				env.Setenv(name, filepath.Join(env.WorkDir, "home"))
			}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"put": putFile, "holds": fileHolds, "many": manyNotes, "status": exitStatus, "model": startModel,
		},
	}
	testscripts.Run(t, "product/*.txtar", config)
	testscripts.Run(t, "commandline/*.txtar", config)
}

// buildProduct returns a folder that holds notes-mcp, and the other programs named.
func buildProduct(t *testing.T, others ...string) string {
	bin := t.TempDir()
	args := append([]string{"build", "-o", bin, "notesmcp/cmd/notes-mcp"}, others...)
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	// go test reuses a result until a folder that the test itself has listed changes.
	for _, source := range []string{"cmd", "dispatch", "notes", "protocol"} {
		if err := filepath.WalkDir(filepath.Join("..", source), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			t.Fatal(err)
		}
	}
	return bin
}

// put FILE TEXT [COUNT] writes bytes that a .txtar file cannot hold, spelled as in a Go string.
func putFile(ts *testscript.TestScript, _ bool, args []string) {
	path, text := ts.MkAbs(unescape(ts, args[0])), unescape(ts, args[1])
	if len(args) > 2 {
		text = strings.Repeat(text, number(ts, args[2]))
	}
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
	ts.Check(os.WriteFile(path, []byte(text), 0o666))
}

// holds FILE TEXT checks a file's every byte.
func fileHolds(ts *testscript.TestScript, _ bool, args []string) {
	if got, want := ts.ReadFile(args[0]), unescape(ts, args[1]); got != want {
		ts.Fatalf("%s holds %q, want %q", args[0], got, want)
	}
}

// many FOLDER COUNT TEXT writes the notes 0000.md, 0001.md and so on.
func manyNotes(ts *testscript.TestScript, _ bool, args []string) {
	for i := range number(ts, args[1]) {
		putFile(ts, false, []string{fmt.Sprintf("%s/%04d.md", args[0], i), args[2]})
	}
}

// status N COMMAND… is exec for a command that must exit with that status.
func exitStatus(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != number(ts, args[0]) {
		ts.Fatalf("got %v, want exit status %s", err, args[0])
	}
}

func unescape(ts *testscript.TestScript, text string) string {
	text, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return text
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}
