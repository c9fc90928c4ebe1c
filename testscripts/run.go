package testscripts

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// Config says how to run scripts. The zero value suits scripts that start
// their own servers.
type Config struct {
	// Command is the server for scripts that name none. It runs in the
	// caller's folder and environment, plus what the script sets with env.
	Command []string
	// Protocol is the revision of a handshake that names none.
	// The default is 2025-11-25.
	Protocol string
	// Timeout bounds each wait for the server. The default is 30 seconds.
	Timeout time.Duration
	// Update rewrites each expect and cmp that fails, instead of failing.
	Update bool

	// Setup, Cmds and Condition are as in [testscript.Params].
	Setup     func(*testscript.Env) error
	Cmds      map[string]func(ts *testscript.TestScript, neg bool, args []string)
	Condition func(cond string) (bool, error)
}

func (c Config) timeout() time.Duration { return cmp.Or(c.Timeout, 30*time.Second) }
func (c Config) protocol() string       { return cmp.Or(c.Protocol, "2025-11-25") }

// Run runs each script whose path matches the glob pattern as a parallel subtest.
func Run(t *testing.T, pattern string, config Config) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no script matches %s", pattern)
	}
	for _, path := range paths {
		t.Run(scriptName(path), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			o := runScript(parseScript(path, data), config)
			switch {
			case o.failed:
				t.Fatalf("\n%s\nThe conversation:\n%s\n\nThe server's stderr:\n%s", o.log, strings.Join(o.transcript, "\n"), o.stderr)
			case o.skipped:
				t.Skip(o.log)
			}
		})
	}
}

func scriptName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// An outcome is how a script ended. It is the [testscript.T] of that script.
type outcome struct {
	failed, skipped bool
	log             string
	transcript      []string
	stderr          string
}

// ended unwinds a script, as runtime.Goexit does a test.
type ended struct{}

func (o *outcome) Log(args ...any)   { o.log += fmt.Sprint(args...) }
func (o *outcome) Skip(args ...any)  { o.Log(args...); o.skipped = true; panic(ended{}) }
func (o *outcome) Fatal(args ...any) { o.Log(args...); o.FailNow() }
func (o *outcome) FailNow()          { o.failed = true; panic(ended{}) }
func (o *outcome) Parallel()         {}
func (o *outcome) Verbose() bool     { return false }

func (o *outcome) Run(_ string, f func(testscript.T)) {
	defer func() {
		if r := recover(); r != nil && r != (ended{}) {
			panic(r)
		}
	}()
	f(o)
}

func runScript(s *script, config Config) *outcome {
	o := new(outcome)
	o.Run("", func(testscript.T) {
		dir, err := os.MkdirTemp("", "testscripts")
		if err != nil {
			o.Fatal(err)
		}
		defer os.RemoveAll(dir)
		copyPath, quoted := filepath.Join(dir, scriptName(s.path)+".txtar"), s.quoted()
		if err := os.WriteFile(copyPath, formatScript(quoted, s.files), 0o600); err != nil {
			o.Fatal(err)
		}
		c := &conversation{config: config, script: s}
		testscript.RunT(o, c.params(copyPath))

		if c.server != nil {
			o.transcript, o.stderr = c.server.report()
		}
		restore := []string{copyPath, s.path}
		for i, line := range quoted {
			restore = append(restore, "> "+line+"\n", "> "+s.lines[i]+"\n")
		}
		o.log = strings.NewReplacer(restore...).Replace(o.log)
		if config.Update {
			if err := s.save(copyPath); err != nil {
				o.Fatal(err)
			}
		}
	})
	return o
}

// params has testscript run the file at path with the conversation's commands.
func (c *conversation) params(path string) testscript.Params {
	cmds := map[string]func(*testscript.TestScript, bool, []string){}
	maps.Copy(cmds, c.config.Cmds)
	for name, cmd := range commands() {
		cmds[name] = func(ts *testscript.TestScript, negated bool, words []string) {
			c.ts = ts
			ts.Check(c.execute(name, cmd, input{negated: negated, words: words}))
		}
	}
	return testscript.Params{
		Files:         []string{path},
		Cmds:          cmds,
		Condition:     c.config.Condition,
		UpdateScripts: c.config.Update,
		Setup: func(env *testscript.Env) (err error) {
			env.Defer(c.stop)
			env.Setenv("CR", "\r")
			if c.config.Setup != nil {
				err = c.config.Setup(env)
			}
			c.baseEnv = env.Vars
			return err
		},
	}
}
