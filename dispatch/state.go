package dispatch

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"notesmcp/protocol"
)

// A stateless server keeps nothing between a question and its answer. What it
// must remember travels through the client, as requestState:
//
//	base64(JSON of a state) "." base64(HMAC-SHA256)
//
// The client can read it but not change it. The HMAC also covers the caller and
// the request, so that it is good for no other.
type state struct {
	Expires   int64               `json:"expires"` // Unix seconds
	Exchanges map[string]exchange `json:"exchanges"`
}

func (c *call) sealAnswers(ctx context.Context) string {
	raw, _ := protocol.Marshal(state{time.Now().Add(answerTime).Unix(), c.asking.used}) // the answers were read as JSON
	payload := base64.RawURLEncoding.EncodeToString(raw)
	return payload + "." + c.sign(ctx, payload)
}

// restoreAnswers joins the answers that a request brings with its state.
func (c *call) restoreAnswers(ctx context.Context) error {
	if c.params.RequestState == "" && c.params.InputResponses == nil {
		return nil
	}
	restored := state{Exchanges: map[string]exchange{}}
	if c.params.RequestState != "" {
		payload, signature, _ := strings.Cut(c.params.RequestState, ".")
		raw, err := base64.RawURLEncoding.DecodeString(payload)
		if err != nil || !hmac.Equal([]byte(signature), []byte(c.sign(ctx, payload))) || json.Unmarshal(raw, &restored) != nil {
			return invalidParams("requestState was not issued for this request; send the request without it")
		}
		if time.Now().Unix() > restored.Expires {
			return invalidParams("requestState has expired; send the request without it")
		}
	}
	// An answer that no state vouches for is about nothing, so it can only
	// satisfy a question that is not bound to anything.
	for key, answer := range c.params.InputResponses {
		if asked := restored.Exchanges[key]; asked.Answer == nil {
			restored.Exchanges[key] = exchange{asked.About, answer}
		}
	}
	c.asking.given = restored.Exchanges
	return nil
}

func (c *call) sign(ctx context.Context, payload string) string {
	// Decoded and encoded again, as a client may space or order them anew.
	arguments := json.RawMessage("{}")
	if value, err := protocol.ParseValue(c.params.Arguments); err == nil {
		arguments, _ = protocol.Marshal(value)
	}
	mac := hmac.New(sha256.New, c.server.stateKey())
	fmt.Fprintf(mac, "%q %q %q %q %q %q", Caller(ctx), c.request.Method, c.params.Name, c.params.URI, arguments, payload)
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (s *Server) stateKey() []byte {
	if len(s.StateKey) > 0 {
		return s.StateKey
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.randomKey == nil {
		s.randomKey = []byte(rand.Text())
	}
	return s.randomKey
}
