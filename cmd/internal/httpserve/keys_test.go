package httpserve

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/http/httptest"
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
}

func (k *keyServer) RoundTrip(*http.Request) (*http.Response, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.fetches++
	w := httptest.NewRecorder()
	err := json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: k.keys})
	return w.Result(), err
}

func TestWithdrawnKeyIsForgottenAndIssuerIsSpared(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
		signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.EdDSA, Key: key}, nil)
		if err != nil {
			t.Fatal(err)
		}
		signed, err := signer.Sign([]byte(`{"iss":"issuer","aud":"notes","sub":"ann","exp":4000000000}`))
		if err != nil {
			t.Fatal(err)
		}
		token, _ := signed.CompactSerialize()
		issuer := &keyServer{keys: []jose.JSONWebKey{{Key: key.Public()}}}
		s := &resourceServer{issuer: "issuer", audience: "notes", client: &http.Client{Transport: paced(issuer)}}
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
