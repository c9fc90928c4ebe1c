package testscripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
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
	// Protocol is the revision of a handshake that names none; the default is
	// 2025-11-25. It limits the built-in checks to that revision.
	Protocol string
	// Timeout bounds each wait for the server. The default is 30 seconds.
	Timeout time.Duration
	// Update rewrites each expect and cmp that fails, instead of failing.
	Update bool
	// Only limits the built-in checks to those whose names it matches.
	Only *regexp.Regexp

	// Setup, Cmds and Condition are as in [testscript.Params].
	Setup     func(*testscript.Env) error
	Cmds      map[string]func(ts *testscript.TestScript, neg bool, args []string)
	Condition func(cond string) (bool, error)
}

func (c Config) timeout() time.Duration { return cmp.Or(c.Timeout, 30*time.Second) }
func (c Config) protocol() string       { return cmp.Or(c.Protocol, "2025-11-25") }

func (c Config) start(ctx context.Context, env []string) (*client, error) {
	if len(c.Command) == 0 {
		return nil, errors.New("no server is named: begin the script with start COMMAND, or give a command for all scripts")
	}
	cmd := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	cmd.Env = append(os.Environ(), env...)
	return startClient(cmd, c.timeout())
}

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
			RunFile(t.Context(), path, config).settle(t)
		})
	}
}

// RunFile runs one script.
func RunFile(ctx context.Context, path string, config Config) Result {
	data, err := os.ReadFile(path)
	if err != nil {
		return Result{Name: path, Status: Failed, Reason: err.Error()}
	}
	c := &conversation{ctx: ctx, config: config, script: parseScript(path, data)}
	return c.run(commands())
}

func scriptName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// run has testscript run a quoted copy of the script.
func (c *conversation) run(table map[string]command) Result {
	s, o := c.script, new(outcome)
	quoted := s.quoted(table)
	o.Run("", func(testscript.T) {
		dir, err := os.MkdirTemp("", "testscripts")
		o.check(err)
		defer os.RemoveAll(dir)
		copyPath := filepath.Join(dir, scriptName(s.path)+".txtar")
		o.check(os.WriteFile(copyPath, formatScript(quoted, s.files), 0o600))
		testscript.RunT(o, c.params(copyPath, table, o))

		restore := []string{copyPath, s.path}
		for i, line := range quoted {
			restore = append(restore, "> "+line+"\n", "> "+s.lines[i]+"\n")
		}
		o.log = strings.NewReplacer(restore...).Replace(o.log)
		if c.config.Update {
			o.check(s.save(copyPath))
		}
	})
	var r Result
	if o.status == Failed {
		o.reason = cmp.Or(o.reason, lastPhase(o.log))
		if c.server != nil {
			r = c.server.evidence()
		}
	}
	r.Name, r.Status, r.Reason = s.path, o.status, o.reason
	return r
}

// lastPhase returns the end of testscript's log, where it says what failed.
func lastPhase(log string) string {
	log = "\n" + log
	return strings.TrimSpace(log[max(0, strings.LastIndex(log, "\n> ")):])
}

func (c *conversation) params(path string, table map[string]command, o *outcome) testscript.Params {
	cmds := map[string]func(*testscript.TestScript, bool, []string){}
	maps.Copy(cmds, c.config.Cmds)
	for name, cmd := range table {
		cmds[name] = func(ts *testscript.TestScript, negated bool, words []string) {
			c.ts = ts
			err := c.execute(name, cmd, input{negated: negated, words: words})
			if errors.As(err, new(inapplicable)) {
				o.Skip(err)
			}
			if err != nil && c.survey != nil {
				o.reason = err.Error() // a line number in a built-in script helps nobody
			}
			ts.Check(err)
		}
	}
	return testscript.Params{
		Files:         []string{path},
		Cmds:          cmds,
		Condition:     c.config.Condition,
		UpdateScripts: c.config.Update,
		Setup: func(env *testscript.Env) (err error) {
			if c.survey == nil { // the built-in checks hand their server on
				env.Defer(func() { c.server.dismiss() })
			}
			env.Setenv("CR", "\r")
			if c.config.Setup != nil {
				err = c.config.Setup(env)
			}
			c.baseEnv = env.Vars
			return err
		},
	}
}

// An outcome is the [testscript.T] of one script, so that it can run outside a test.
type outcome struct {
	status      Status
	reason, log string
}

// ended unwinds a script, as runtime.Goexit does a test.
type ended struct{}

func (o *outcome) end(status Status, reason string) {
	o.status, o.reason = status, reason
	panic(ended{})
}

func (o *outcome) check(err error) {
	if err != nil {
		o.Fatal(err)
	}
}

func (o *outcome) Log(args ...any)   { o.log += fmt.Sprint(args...) }
func (o *outcome) Skip(args ...any)  { o.end(Skipped, fmt.Sprint(args...)) }
func (o *outcome) Fatal(args ...any) { o.end(Failed, fmt.Sprint(args...)) }
func (o *outcome) FailNow()          { o.end(Failed, o.reason) }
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
