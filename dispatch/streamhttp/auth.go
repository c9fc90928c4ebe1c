package streamhttp

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Auth says how bearer tokens are checked.
type Auth struct {
	// Verify returns the caller that a token stands for. Its error is not
	// shown to the client.
	Verify func(ctx context.Context, token string) (Caller, error)

	// WriteScope, if set, is needed to call a tool that is not marked
	// read-only. ReadScope, if set, is needed for everything else; WriteScope
	// includes it.
	ReadScope, WriteScope string

	// MetadataURL, if set, is where a client without a token finds the
	// protected-resource metadata (RFC 9728) that says how to get one.
	MetadataURL string
}

// A Caller is whoever a token stands for.
type Caller struct {
	ID     string // sessions, request state and the rate limit belong to it
	Scopes []string
	Expiry time.Time // when its notification streams end; zero for never
}

// Token returns an Auth that admits whoever holds the secret, as one caller.
func Token(secret string) *Auth {
	// Comparing digests hides the secret's length as well as its bytes.
	want := sha256.Sum256([]byte(secret))
	return &Auth{Verify: func(_ context.Context, token string) (Caller, error) {
		got := sha256.Sum256([]byte(token))
		if subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
			return Caller{}, errors.New("wrong token")
		}
		return Caller{}, nil
	}}
}

// authenticate finds the request's caller. A nil Auth admits everybody.
func (a *Auth) authenticate(r *http.Request) (Caller, *refusal) {
	if a == nil {
		return Caller{}, nil
	}
	words := strings.Fields(r.Header.Get("Authorization"))
	if len(words) != 2 || !strings.EqualFold(words[0], "Bearer") {
		return Caller{}, a.challenge(http.StatusUnauthorized, "", a.ReadScope, `send a token in the header "Authorization: Bearer TOKEN"`)
	}
	caller, err := a.Verify(r.Context(), words[1])
	if err != nil {
		return Caller{}, a.challenge(http.StatusUnauthorized, "invalid_token", a.ReadScope, "the token is wrong, has expired or is meant for another server")
	}
	if a.ReadScope != "" && !slices.Contains(caller.Scopes, a.ReadScope) && !slices.Contains(caller.Scopes, a.WriteScope) {
		return Caller{}, a.challenge(http.StatusForbidden, "insufficient_scope", a.ReadScope, "the token lacks the scope "+a.ReadScope)
	}
	return caller, nil
}

// checkWrite refuses a caller that may only read.
func (a *Auth) checkWrite(caller Caller) *refusal {
	if a == nil || a.WriteScope == "" || slices.Contains(caller.Scopes, a.WriteScope) {
		return nil
	}
	// Both scopes are named, or a client might trade one for the other.
	scopes := strings.TrimSpace(a.ReadScope + " " + a.WriteScope)
	return a.challenge(http.StatusForbidden, "insufficient_scope", scopes, "this tool needs a token with the scope "+a.WriteScope)
}

// challenge is a refusal with the WWW-Authenticate header of RFC 6750.
func (a *Auth) challenge(status int, problem, scopes, message string) *refusal {
	value := `Bearer realm="mcp"`
	for _, param := range [][2]string{{"error", problem}, {"scope", scopes}, {"resource_metadata", a.MetadataURL}} {
		if param[1] != "" {
			value += fmt.Sprintf(", %s=%q", param[0], param[1])
		}
	}
	return refuse(status, "%s", message).with("WWW-Authenticate", value)
}
