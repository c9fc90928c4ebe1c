package httpserve_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
)

const (
	audience  = "https://notes.test/team/mcp"
	openID    = "/tenant/.well-known/openid-configuration"
	readWrite = "notes:read notes:write"
)

type claims map[string]any

// An issuer is as much of an authorization server as a resource server sees.
type issuer struct {
	url string
	key atomic.Pointer[ecdsa.PrivateKey]
}

func newKey() *ecdsa.PrivateKey { return must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)) }

func newIssuer(t *testing.T, metadataPath string) *issuer {
	mux := http.NewServeMux()
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	i := &issuer{url: web.URL + "/tenant"}
	i.key.Store(newKey())
	mux.HandleFunc(metadataPath, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"issuer":%q,"jwks_uri":%q}`, i.url, web.URL+"/keys")
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"keys":[%s]}`, must(jose.JSONWebKey{Key: i.key.Load().Public()}.MarshalJSON()))
	})
	return i
}

func (i *issuer) flags(more ...string) []string {
	return append(more, "--oauth-issuer", i.url, "--public-url", audience)
}

func (i *issuer) token(subject, scope string) string {
	return i.sign(jose.ES256, i.key.Load(), claims{"sub": subject, "scope": scope})
}

// sign makes a token of valid claims with some changed; nil removes one.
func (i *issuer) sign(algorithm jose.SignatureAlgorithm, key any, changed claims) string {
	all := claims{"iss": i.url, "aud": audience, "sub": "ann", "scope": readWrite, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, changed)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil))
	return must(must(signer.Sign(must(json.Marshal(all)))).CompactSerialize())
}

func TestAccessTokens(t *testing.T) {
	i := newIssuer(t, openID)
	p := serve(t, i.flags(hasToken, "--dir", t.TempDir())...)
	with := func(changed claims) string { return i.sign(jose.ES256, i.key.Load(), changed) }
	unsigned := base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + strings.Split(with(nil), ".")[1] + "."
	for _, c := range []struct {
		name, token string
		status      int
	}{
		{"valid", with(nil), 200},
		{"several audiences", with(claims{"aud": []string{"other", audience}}), 200},
		{"scp as a list", with(claims{"scope": nil, "scp": []string{"notes:read"}}), 200},
		{"scp as words", with(claims{"scope": nil, "scp": "profile notes:read"}), 200},
		{"no scope", with(claims{"scope": nil}), 403},
		{"a longer scope", with(claims{"scope": "notes:reader"}), 403},
		{"another audience", with(claims{"aud": "https://notes.test"}), 401},
		{"no audience", with(claims{"aud": nil}), 401},
		{"another issuer", with(claims{"iss": i.url + "2"}), 401},
		{"expired", with(claims{"exp": time.Now().Add(-time.Second).Unix()}), 401},
		{"never expiring", with(claims{"exp": nil}), 401},
		{"not yet valid", with(claims{"nbf": time.Now().Add(time.Hour).Unix()}), 401},
		{"from a clock that is ahead", with(claims{"nbf": time.Now().Add(20 * time.Second).Unix()}), 200},
		{"no subject", with(claims{"sub": nil}), 401},
		{"another key", i.sign(jose.ES256, newKey(), nil), 401},
		{"a symmetric key", i.sign(jose.HS256, must(i.key.Load().PublicKey.Bytes()), nil), 401},
		{"unsigned", unsigned, 401},
		{"the plain token", token, 401},
	} {
		client := p.client(modern, c.token)
		if got := client.Do(client.ToolRequest("list_notes", `{}`)).StatusCode; got != c.status {
			t.Errorf("%s: status %d, want %d", c.name, got, c.status)
		}
	}
	i.key.Store(newKey())
	p.client(modern, with(nil)).Tool("list_notes", `{}`)
}

func TestClientFindsTheIssuer(t *testing.T) {
	const path = "/.well-known/oauth-protected-resource"
	i := newIssuer(t, "/.well-known/oauth-authorization-server/tenant")
	p := serve(t, i.flags("--dir", t.TempDir())...)
	challenge := p.get("/mcp").Status(http.StatusUnauthorized).Header.Get("WWW-Authenticate")
	if !strings.Contains(challenge, `resource_metadata="https://notes.test`+path+`/team/mcp"`) {
		t.Errorf("the challenge is %s", challenge)
	}
	for _, path := range []string{path, path + "/team/mcp"} {
		p.get(path).Expect(fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["notes:read","notes:write"]}`, audience, i.url))
	}
	p.client(modern, i.token("ann", "notes:read")).Tool("list_notes", `{}`)
}

func TestWrongIssuerIsNamed(t *testing.T) {
	i := newIssuer(t, openID)
	for suffix, says := range map[string]string{"/": "the issuer calls itself", "2": "status 404"} {
		output, status := run(t, "--dir", t.TempDir(), "--http", "127.0.0.1:0", "--public-url", audience, "--oauth-issuer", i.url+suffix)
		if status != 1 || !strings.Contains(output, says) {
			t.Errorf("status %d, %s\nwant %q", status, output, says)
		}
	}
}
