package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"notesmcp/testscripts"
)

func TestMain(m *testing.M) {
	testscript.Main(withCanned{m}, map[string]func(){
		"mcp-conform": main,
		"mirror":      func() { _, _ = io.Copy(os.Stdout, os.Stdin) },
		"show":        func() { fmt.Println(strconv.Quote(os.Getenv(os.Args[1]))) },
		"flood": func() {
			for {
				fmt.Println(`{"method":"noise"}`)
			}
		},
	})
}

// withCanned runs the tests with the canned server on the PATH. It starts
// hundreds of times, and far quicker as a program of its own than as this one.
type withCanned struct{ m *testing.M }

func (w withCanned) Run() int {
	// testscript.Main has put a folder of its own first, and will remove it.
	bin := filepath.SplitList(os.Getenv("PATH"))[0]
	if out, err := exec.Command("go", "build", "-o", bin, "notesmcp/testscripts/canned").CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, out)
		return 1
	}
	return w.m.Run()
}

func TestScripts(t *testing.T) {
	t.Parallel()
	testscripts.Run(t, "testdata/*.txtar", testscripts.Config{
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status},
	})
}

// status runs mcp-conform with the words after the first, which is the exit status to want.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got, want := fmt.Sprint(ts.Exec("mcp-conform", args[1:]...)), "exit status "+args[0]
	if got != want {
		ts.Fatalf("got %s, want %s", got, want)
	}
}
