package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"notesmcp/testscripts"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"mcp-conform": main,
		"canned":      serveCanned,
		"mirror":      func() { _, _ = io.Copy(os.Stdout, os.Stdin) },
		"show":        func() { fmt.Println(strconv.Quote(os.Getenv(os.Args[1]))) },
		"flood": func() {
			for {
				fmt.Println(`{"method":"noise"}`)
			}
		},
	})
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
