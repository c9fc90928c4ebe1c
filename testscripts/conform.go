package testscripts

import (
	"context"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// Conform runs the built-in checks against config.Command as subtests, and
// returns their results. A broken MUST fails its subtest; a warning is logged.
func Conform(t *testing.T, config Config) []Result {
	t.Helper()
	var results []Result
	for r, err := range RunChecks(t.Context(), config) {
		if err != nil {
			t.Fatal(err)
		}
		t.Run(r.Revision+"/"+r.Name, r.settle)
		results = append(results, r)
	}
	return results
}

// RunChecks runs the built-in checks on each revision that config.Command
// speaks. An error, such as a server that does not start, ends the sequence.
//
// One server runs at a time, since many hold a lock or a port.
func RunChecks(ctx context.Context, config Config) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		surveys, err := surveyAll(ctx, config)
		if err != nil {
			yield(Result{}, err)
			return
		}
		checks := slices.DeleteFunc(Checks(), func(c Check) bool { return config.Only != nil && !config.Only.MatchString(c.Name) })
		r := &checker{ctx: ctx, command: config.Command, timeout: config.Timeout}
		defer r.dismiss()
		for _, s := range surveys {
			r.dismiss()
			for _, check := range checks {
				if result := r.check(s, check); !yield(result, ctx.Err()) || ctx.Err() != nil {
					return
				}
			}
		}
	}
}

// A checker hands one server from check to check for as long as they pass,
// which spares a slow starter hundreds of starts.
type checker struct {
	ctx     context.Context
	command []string
	timeout time.Duration
	server  *client // past its handshake, or nil
}

func (r *checker) dismiss() {
	r.server.dismiss()
	r.server = nil
}

func (r *checker) check(s *survey, check Check) Result {
	rule, applies := check.Rule(s.revision)
	result := Result{Name: check.Name, Status: Skipped, Reason: "not in this revision"}
	if applies {
		var inherited bool
		if result, inherited = r.attempt(s, check); result.Status == Failed && inherited {
			result, _ = r.attempt(s, check) // an earlier check may be to blame
		}
	}
	result.Revision, result.Rule = s.revision, rule
	if result.Status == Failed && rule.Level != "MUST" {
		result.Status = Warned
	}
	return result
}

// attempt runs a check's script, and reports whether its server had served others.
func (r *checker) attempt(s *survey, check Check) (result Result, inherited bool) {
	if r.server != nil {
		r.server.forget()
	}
	c := &conversation{
		ctx: r.ctx, survey: s, server: r.server, script: parseScript(check.Name, []byte(check.script)),
		config: Config{
			Command: r.command, Timeout: r.timeout, Protocol: s.revision,
			Condition: func(fact string) (bool, error) { return s.facts[fact] != "", nil },
			Setup: func(env *testscript.Env) error {
				for name, text := range s.facts {
					env.Setenv(name, text)
				}
				return nil
			},
		},
	}
	result = c.run(checkCommands())
	inherited = r.server != nil && c.server == r.server
	r.server = c.server
	// A check that starts its own server may have left it in any state.
	if r.server != nil && (result.Status == Failed || r.server.gone() || c.started) {
		r.dismiss()
	}
	return result, inherited
}
