package dispatch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"time"

	"notesmcp/protocol"
)

// answerTime is how long a question stays open.
const answerTime = 10 * time.Minute

// errNeedsInput is what Ask returns while answers are missing.
var errNeedsInput = errors.New("dispatch: the client has yet to answer")

// A Question is something to [Ask] the client. Its key, which the handler
// chooses, tells it from the others of the same request.
type Question struct {
	key, method    string
	params, answer any
	about          string
}

// Elicit asks the user to fill in a form. The answer's content is the client's
// word, and is not checked against the form's schema. With no schema the form
// has no fields, and only asks the user to agree.
func Elicit(key string, params protocol.ElicitParams, answer *protocol.ElicitResult) Question {
	if params.RequestedSchema == nil {
		params.RequestedSchema = json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return Question{key: key, method: protocol.MethodElicit, params: params, answer: answer}
}

// Sample asks the client's model to continue a conversation.
func Sample(key string, params protocol.SampleParams, answer *protocol.SampleResult) Question {
	return Question{key: key, method: protocol.MethodSample, params: params, answer: answer}
}

// Roots asks which folders the client works in.
func Roots(key string, answer *protocol.RootsResult) Question {
	return Question{key: key, method: protocol.MethodRoots, params: empty{}, answer: answer}
}

// About binds the answer to a value, such as the text that is to be deleted. If
// the handler comes back with another value, the question is asked again.
func (q Question) About(value string) Question {
	sum := sha256.Sum256([]byte(value))
	q.about = hex.EncodeToString(sum[:])
	return q
}

// CanAsk reports whether the client answers the method: [protocol.MethodElicit],
// [protocol.MethodSample] or [protocol.MethodRoots].
func CanAsk(ctx context.Context, method string) bool {
	c := callIn(ctx)
	return c != nil && c.client.Allows(method)
}

// Ask gets the client's answers to the questions, in a handler of a tool, a
// prompt or a resource. If it returns nil, all the answers are filled in. If not,
// the handler must return that error.
//
// Ask never waits. While answers are missing it fails, and once they have come
// the handler is run again from the start. So a handler must ask before it has
// any effect. In return it holds no lock while a person thinks, and it works the
// same whether the question travels as a request of the server's or as an
// input_required result, whose second half may reach another process.
func Ask(ctx context.Context, questions ...Question) error {
	c := callIn(ctx)
	if c == nil || !mayAsk(c.request.Method) {
		return errors.New("dispatch: Ask outside tools/call, prompts/get and resources/read")
	}
	var required protocol.ClientCapabilities
	for _, q := range questions {
		if !c.client.Allows(q.method) {
			required.Allow(q.method)
		}
	}
	if required != (protocol.ClientCapabilities{}) {
		return protocol.MissingCapability(required)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, q := range questions {
		if err := c.asking.ask(q); err != nil {
			return err
		}
	}
	if len(c.asking.open) > 0 {
		return errNeedsInput
	}
	return nil
}

func mayAsk(method string) bool {
	return method == protocol.MethodCallTool || method == protocol.MethodGetPrompt || method == protocol.MethodReadResource
}

// asking is the questions of one request, by their keys.
type asking struct {
	given map[string]exchange              // what the handler's run began with
	used  map[string]exchange              // what the run asked, answered or not
	open  map[string]protocol.InputRequest // what the run asked in vain
}

// An exchange is what must be remembered of a question from one run to the next.
type exchange struct {
	About  string          `json:"about,omitempty"`
	Answer json.RawMessage `json:"answer,omitempty"`
}

func (a *asking) ask(q Question) error {
	if a.used == nil {
		a.used, a.open = map[string]exchange{}, map[string]protocol.InputRequest{}
	}
	if known := a.given[q.key]; known.Answer != nil && known.About == q.about {
		a.used[q.key] = known
		if known.Answer[0] != '{' || json.Unmarshal(known.Answer, q.answer) != nil {
			return invalidParams("the answer to %q is not a result of %s", q.key, q.method)
		}
		return nil
	}
	params, err := protocol.Marshal(q.params)
	a.used[q.key] = exchange{About: q.about}
	a.open[q.key] = protocol.InputRequest{Method: q.method, Params: params}
	return err
}

// runWithAnswers runs the call's method until it has no more questions or, when
// stateless, until it has some.
func (c *call) runWithAnswers(ctx context.Context) (any, error) {
	stateless := c.revision.Has(protocol.Stateless)
	if stateless && mayAsk(c.request.Method) {
		if err := c.restoreAnswers(ctx); err != nil {
			return nil, err
		}
	}
	for range protocol.MaxRounds {
		result, err := c.run(ctx)
		if !errors.Is(err, errNeedsInput) {
			return result, err
		}
		if stateless {
			return protocol.InputRequiredResult{InputRequests: c.asking.open, RequestState: c.sealAnswers(ctx)}, nil
		}
		if err := c.fetchAnswers(ctx); err != nil {
			return nil, err
		}
		c.asking = asking{given: c.asking.used}
		c.place = c.session.line.join(c.method.turn)
	}
	return nil, Failf("Gave up after %d rounds of questions. Nothing was done.", protocol.MaxRounds)
}

// fetchAnswers sends the open questions as requests, and waits out of line.
func (c *call) fetchAnswers(ctx context.Context) error {
	unpark, err := c.session.line.park()
	if err != nil {
		return err
	}
	defer unpark()
	c.place.leave()
	ctx, stop := c.session.whileOpen(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()

	for _, key := range slices.Sorted(maps.Keys(c.asking.open)) {
		q := c.asking.open[key]
		answer, err := c.peer.Call(ctx, q.Method, q.Params)
		if ctx.Err() != nil && err != nil {
			return Failf("No answer came to %s. Nothing was done.", q.Method)
		}
		if err != nil {
			return Failf("The client did not answer %s (%v). Nothing was done.", q.Method, err)
		}
		c.asking.used[key] = exchange{c.asking.used[key].About, answer}
	}
	return nil
}
