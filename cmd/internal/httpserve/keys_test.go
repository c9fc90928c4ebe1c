package httpserve

import (
	"bytes"
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// keyServer publishes an issuer's keys without a network, for a fake clock.
type keyServer struct {
	mu      sync.Mutex
	keys    []jose.JSONWebKey
	fetches int
	down    bool
}

func (k *keyServer) RoundTrip(*http.Request) (*http.Response, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fetches++
	if k.down {
		return nil, errors.New("down")
	}
	w := httptest.NewRecorder()
	err := json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: k.keys})
	return w.Result(), err
}

func (k *keyServer) guarded() *resourceServer {
	return &resourceServer{issuer: "issuer", audience: "notes", keys: newKeyring("", &http.Client{Transport: k})}
}

// signed returns a valid token, made by another library than the one that checks it.
func signed(t *testing.T, algorithm jose.SignatureAlgorithm, key any) string {
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: algorithm, Key: key}, nil)
	if err != nil {
		t.Fatal(err)
	}
	signature, err := signer.Sign([]byte(`{"iss":"issuer","aud":"notes","sub":"ann","exp":4000000000}`))
	if err != nil {
		t.Fatal(err)
	}
	token, _ := signature.CompactSerialize()
	return token
}

func TestEveryKindOfKey(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	keys := map[jose.SignatureAlgorithm]crypto.Signer{jose.RS256: rsaKey, jose.PS512: rsaKey}
	_, keys[jose.EdDSA], _ = ed25519.GenerateKey(rand.Reader)
	keys[jose.ES256], _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	keys[jose.ES384], _ = ecdsa.GenerateKey(elliptic.P384(), rand.Reader)
	keys[jose.ES512], _ = ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
	for algorithm, key := range keys {
		issuer := &keyServer{keys: []jose.JSONWebKey{{KeyID: "shared", Key: []byte("a secret of thirty-two bytes or more")}}}
		for other, key := range keys {
			issuer.keys = append(issuer.keys, jose.JSONWebKey{KeyID: string(other), Key: key.Public()})
		}
		issuer.keys = append(issuer.keys, jose.JSONWebKey{KeyID: "sealing", Use: "enc", Key: key.Public()})
		s := issuer.guarded()
		for id, valid := range map[string]bool{string(algorithm): true, "": true, "unknown": false, "shared": false, "sealing": false} {
			if _, err := s.verify(t.Context(), signed(t, algorithm, jose.JSONWebKey{KeyID: id, Key: key})); (err == nil) != valid {
				t.Errorf("%s with the key %q: %v", algorithm, id, err)
			}
		}
	}
}

func TestKeysOutlastAnOutageButNotTheirLifetime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		issuer := &keyServer{keys: []jose.JSONWebKey{{Key: key.Public()}}}
		s, token := issuer.guarded(), signed(t, jose.EdDSA, key)
		accepts := func(token string) bool { _, err := s.verify(t.Context(), token); return err == nil }
		if !accepts(token) {
			t.Fatal("a good token is refused")
		}
		issuer.down = true
		if accepts(signed(t, jose.EdDSA, jose.JSONWebKey{KeyID: "new", Key: key})) || !accepts(token) {
			t.Error("a failed fetch changed which keys are trusted")
		}
		if time.Sleep(keyLifetime + time.Second); accepts(token) {
			t.Error("a key outlived its lifetime")
		}
	})
}

func TestWithdrawnKeyIsForgottenAndIssuerIsSpared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		issuer := &keyServer{keys: []jose.JSONWebKey{{Key: key.Public()}}}
		s, token := issuer.guarded(), signed(t, jose.EdDSA, key)
		if _, err := s.verify(t.Context(), token); err != nil {
			t.Fatal(err)
		}

		issuer.keys = nil
		time.Sleep(keyLifetime + time.Second)
		start := time.Now()
		for range 100 {
			if _, err := s.verify(t.Context(), token); err == nil {
				t.Fatal("a withdrawn key is still trusted")
			}
		}
		if took := time.Since(start); issuer.fetches > 10+int(took.Seconds()) {
			t.Errorf("the keys were fetched %d times in %v", issuer.fetches, took)
		}
	})
}

// Issuers pad their base64, and write numbers with a sign byte or without leading zeros.
func TestKeysAsIssuersSpellThem(t *testing.T) {
	rsaKey, _ := rsa.GenerateKey(rand.Reader, 2048)
	spell := func(number ...[]byte) string { return base64.URLEncoding.EncodeToString(slices.Concat(number...)) }
	if key := (webKey{Kty: "RSA", N: spell([]byte{0}, rsaKey.N.Bytes()), E: "AQAB"}); !rsaKey.PublicKey.Equal(key.public()) {
		t.Errorf("%+v is misread", key)
	}
	for point := []byte{4, 1}; point[1] != 0; {
		ecKey, _ := ecdsa.GenerateKey(elliptic.P521(), rand.Reader)
		point, _ = ecKey.PublicKey.Bytes()
		key := webKey{Kty: "EC", Crv: "P-521", X: spell(bytes.TrimLeft(point[1:67], "\x00")), Y: spell([]byte{0}, point[67:])}
		if !ecKey.PublicKey.Equal(key.public()) {
			t.Fatalf("%+v is misread", key)
		}
	}
}

func TestOnlyWhatIsUnderstoodCounts(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	s := (&keyServer{keys: []jose.JSONWebKey{{Key: key.Public()}}}).guarded()
	sign := func(options *jose.SignerOptions, more string) string {
		signer, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, options)
		signature, _ := signer.Sign([]byte(`{"iss":"issuer","aud":"notes","sub":"ann","exp":4000000000` + more + `}`))
		token, _ := signature.CompactSerialize()
		return token
	}
	caller, err := s.verify(t.Context(), sign(nil, `,"Sub":"bob","SCOPE":"notes:write"`))
	if err != nil || caller.ID != callerID("issuer", "ann") || len(caller.Scopes) > 0 {
		t.Errorf("claims in other letter case give %+v, %v", caller, err)
	}
	if _, err := s.verify(t.Context(), sign(new(jose.SignerOptions).WithCritical("once").WithHeader("once", true), "")); err == nil {
		t.Error("a token with a critical extension is accepted")
	}
}

func TestIssuerCannotRedirectToPlainHTTP(t *testing.T) {
	for target, allowed := range map[string]bool{"https://issuer.example/keys": true, "http://issuer.example/keys": false} {
		if err := issuerClient().CheckRedirect(httptest.NewRequest(http.MethodGet, target, nil), nil); (err == nil) != allowed {
			t.Errorf("%s: %v", target, err)
		}
	}
}
