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
	"sync"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/time/rate"

	"notesmcp/dispatch/streamhttp"
)

const (
	readScope  = "notes:read"
	writeScope = "notes:write"

	metadataPath  = "/.well-known/oauth-protected-resource"
	issuerTimeout = 10 * time.Second
	keyLifetime   = time.Hour // how long a key that the issuer withdrew may still be trusted
)

// A resourceServer checks the JWT access tokens of one issuer.
type resourceServer struct {
	issuer, audience string
	keysURL          string
	client           *http.Client
	log              *slog.Logger
	complaints       rate.Sometimes

	mu       sync.Mutex
	verifier *oidc.IDTokenVerifier
	renewed  time.Time
}

func newResourceServer(ctx context.Context, issuer, audience string, log *slog.Logger) (*resourceServer, error) {
	s := &resourceServer{
		issuer:     issuer,
		audience:   audience,
		client:     &http.Client{Timeout: issuerTimeout, Transport: paced(http.DefaultTransport)},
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
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	resp, err := s.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Errorf("status %d", resp.StatusCode)
	}
	var metadata oidc.ProviderConfig
	if err := json.NewDecoder(io.LimitReader(resp.Body, 1<<20)).Decode(&metadata); err != nil {
		return err
	}
	if metadata.IssuerURL != s.issuer {
		return fmt.Errorf("the issuer calls itself %q, not %q", metadata.IssuerURL, s.issuer)
	}
	keys, err := url.Parse(metadata.JWKSURL)
	if err != nil || !confidential(keys) {
		return fmt.Errorf("jwks_uri %q is not an https URL", metadata.JWKSURL)
	}
	s.keysURL = metadata.JWKSURL
	return nil
}

// currentVerifier starts over now and then, since go-oidc keeps the issuer's
// keys until it meets a token that none of them signed.
func (s *resourceServer) currentVerifier() *oidc.IDTokenVerifier {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.renewed) > keyLifetime {
		keys := oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), s.client), s.keysURL)
		s.verifier = oidc.NewVerifier(s.issuer, keys, &oidc.Config{
			ClientID: s.audience,
			SupportedSigningAlgs: []string{
				oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512,
				oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
			},
		})
		s.renewed = time.Now()
	}
	return s.verifier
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
	token, err := s.currentVerifier().Verify(ctx, raw)
	if err != nil {
		return streamhttp.Caller{}, err
	}
	if token.Subject == "" {
		return streamhttp.Caller{}, errors.New("the token has no subject")
	}
	var claims struct{ Scope, Scp scopes } // RFC 9068 says scope; some issuers say scp
	if err := token.Claims(&claims); err != nil {
		return streamhttp.Caller{}, err
	}
	return streamhttp.Caller{
		ID:     callerID(s.issuer, token.Subject),
		Scopes: append(claims.Scope, claims.Scp...),
		Expiry: token.Expiry,
	}, nil
}

// callerID names a caller, and its subfolder. Whatever a subject holds, this is
// a safe file name on every system.
func callerID(issuer, subject string) string {
	sum := sha256.Sum256([]byte(issuer + "\n" + subject))
	return hex.EncodeToString(sum[:16])
}

// scopes is a claim that is either a list or one string of words.
type scopes []string

func (s *scopes) UnmarshalJSON(data []byte) error {
	var words string
	if json.Unmarshal(data, &words) == nil {
		*s = strings.Fields(words)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(s))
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

// pacedTransport spaces out requests to the issuer. Each forged token makes
// go-oidc fetch the keys again, and a flood of them must not be passed on.
type pacedTransport struct {
	next http.RoundTripper
	pace *rate.Limiter
}

func paced(next http.RoundTripper) pacedTransport { return pacedTransport{next, rate.NewLimiter(1, 5)} }

func (t pacedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := t.pace.Wait(req.Context()); err != nil {
		return nil, err
	}
	return t.next.RoundTrip(req)
}
