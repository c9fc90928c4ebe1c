package httpserve

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"

	"notesmcp/dispatch/streamhttp"
)

const (
	readScope  = "notes:read"
	writeScope = "notes:write"

	metadataPath  = "/.well-known/oauth-protected-resource"
	issuerTimeout = 10 * time.Second
	clockSkew     = time.Minute // by which the issuer may be ahead
)

// A resourceServer checks the JWT access tokens of one issuer.
type resourceServer struct {
	issuer, audience string
	keys             *keyring
	log              *slog.Logger
	complaints       rate.Sometimes
}

func newResourceServer(ctx context.Context, issuer, audience string, log *slog.Logger) (*resourceServer, error) {
	s := &resourceServer{
		issuer:     issuer,
		audience:   audience,
		log:        log,
		complaints: rate.Sometimes{Interval: time.Second},
	}
	// MCP lets an issuer describe itself in either way: OpenID Connect or RFC 8414.
	var failures []error
	for _, address := range []string{
		strings.TrimSuffix(issuer, "/") + "/.well-known/openid-configuration",
		wellKnown(issuer, "/.well-known/oauth-authorization-server"),
	} {
		err := s.discover(ctx, address)
		if err == nil {
			return s, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", address, err))
	}
	return nil, fmt.Errorf("--oauth-issuer: cannot learn the issuer's keys:\n%w", errors.Join(failures...))
}

// wellKnown puts prefix between the host and the path of a valid URL.
func wellKnown(address, prefix string) string {
	u, _ := url.Parse(address)
	return u.Scheme + "://" + u.Host + prefix + strings.TrimSuffix(u.EscapedPath(), "/")
}

// discover learns from the issuer's metadata where its keys are.
func (s *resourceServer) discover(ctx context.Context, address string) error {
	client := issuerClient()
	var metadata struct {
		Issuer  string
		KeysURL string `json:"jwks_uri"`
	}
	if err := getJSON(ctx, client, address, &metadata); err != nil {
		return err
	}
	if metadata.Issuer != s.issuer {
		return fmt.Errorf("the issuer calls itself %q, not %q", metadata.Issuer, s.issuer)
	}
	keys, err := url.Parse(metadata.KeysURL)
	if err != nil || !confidential(keys) {
		return fmt.Errorf("jwks_uri %q is not an https URL", metadata.KeysURL)
	}
	s.keys = newKeyring(metadata.KeysURL, client)
	return nil
}

// issuerClient follows no redirect to where others could swap the keys.
func issuerClient() *http.Client {
	return &http.Client{Timeout: issuerTimeout, CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		switch {
		case !confidential(next.URL):
			return errors.New("redirected to a URL that is not https")
		case len(earlier) >= 10:
			return errors.New("redirected too often")
		}
		return nil
	}}
}

func getJSON(ctx context.Context, client *http.Client, address string, into any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	return json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(into)
}

func (s *resourceServer) auth() *streamhttp.Auth {
	return &streamhttp.Auth{
		ReadScope:   readScope,
		WriteScope:  writeScope,
		MetadataURL: wellKnown(s.audience, metadataPath),
		Verify: func(ctx context.Context, token string) (streamhttp.Caller, error) {
			caller, err := s.verify(ctx, token)
			if err != nil {
				// The client is not told why, so whoever sets the server up must be.
				s.complaints.Do(func() { s.log.Warn("refused a token", "reason", fmt.Sprintf("%.300s", err)) })
			}
			return caller, err
		},
	}
}

// verify checks a token's signature, issuer, audience and lifetime.
func (s *resourceServer) verify(ctx context.Context, raw string) (streamhttp.Caller, error) {
	parser := jwt.NewParser(
		jwt.WithValidMethods(strings.Fields("RS256 RS384 RS512 PS256 PS384 PS512 ES256 ES384 ES512 EdDSA")),
		jwt.WithIssuer(s.issuer), jwt.WithAudience(s.audience), jwt.WithExpirationRequired(), jwt.WithLeeway(clockSkew),
	)
	claims := jwt.MapClaims{} // a struct would take a claim named Sub for sub
	keys := s.keys.current.Load()
	token, err := parser.ParseWithClaims(raw, claims, keys.candidates)
	if errors.Is(err, jwt.ErrTokenUnverifiable) || errors.Is(err, jwt.ErrTokenSignatureInvalid) {
		// The issuer may have a new key.
		if keys, err = s.keys.renew(ctx, keys); err != nil {
			return streamhttp.Caller{}, fmt.Errorf("fetching the issuer's keys: %w", err)
		}
		token, err = parser.ParseWithClaims(raw, claims, keys.candidates)
	}
	if err != nil {
		return streamhttp.Caller{}, err
	}
	expiry, _ := claims.GetExpirationTime() // the parser required it
	subject, _ := claims.GetSubject()
	switch {
	case token.Header["crit"] != nil:
		return streamhttp.Caller{}, errors.New("the token needs an extension (crit) that this server lacks")
	case expiry.Before(time.Now()): // with no leeway
		return streamhttp.Caller{}, jwt.ErrTokenExpired
	case subject == "":
		return streamhttp.Caller{}, errors.New("the token has no subject")
	}
	return streamhttp.Caller{
		ID:     callerID(s.issuer, subject),
		Scopes: append(scopes(claims["scope"]), scopes(claims["scp"])...), // RFC 9068 says scope; some issuers say scp
		Expiry: expiry.Time,
	}, nil
}

// callerID names a caller, and its subfolder. Whatever a subject holds, this is
// a safe file name on every system.
func callerID(issuer, subject string) string {
	sum := sha256.Sum256([]byte(issuer + "\n" + subject))
	return hex.EncodeToString(sum[:16])
}

// scopes reads a claim that is either a list or one string of words.
func scopes(claim any) []string {
	words, _ := claim.(string)
	found := strings.Fields(words)
	list, _ := claim.([]any)
	for _, item := range list {
		if scope, ok := item.(string); ok {
			found = append(found, scope)
		}
	}
	return found
}

// serveMetadata tells clients where to get a token (RFC 9728).
func (s *resourceServer) serveMetadata(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{ // fails only if the client has left
		"resource":                 s.audience,
		"authorization_servers":    []string{s.issuer},
		"scopes_supported":         []string{readScope, writeScope},
		"bearer_methods_supported": []string{"header"},
	})
}
