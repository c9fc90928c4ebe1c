package httpserve

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"encoding/base64"
	"fmt"
	"math/big"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"golang.org/x/time/rate"
)

// keyLifetime is how long a key that the issuer withdrew may still be trusted.
const keyLifetime = time.Hour

// A keyring holds the keys that an issuer publishes.
type keyring struct {
	url    string
	client *http.Client
	// Each forged token asks for the keys again, and a flood of them must not be passed on.
	pace    *rate.Limiter
	turn    chan struct{} // held by whoever fetches
	current atomic.Pointer[keySet]
}

// A keySet is a keyring's state after one fetch.
type keySet struct {
	keys    []issuerKey
	expires time.Time
	failure error // of that fetch; the keys are then those of an earlier one
}

type issuerKey struct {
	id     string
	public jwt.VerificationKey
}

func newKeyring(url string, client *http.Client) *keyring {
	k := &keyring{url: url, client: client, pace: rate.NewLimiter(1, 5), turn: make(chan struct{}, 1)}
	k.current.Store(new(keySet))
	return k
}

// renew returns a newer set than seen. Callers that wait together share a fetch.
func (k *keyring) renew(ctx context.Context, seen *keySet) (*keySet, error) {
	select {
	case k.turn <- struct{}{}:
		defer func() { <-k.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if k.current.Load() == seen {
		if err := k.pace.Wait(ctx); err != nil {
			return nil, err
		}
		k.current.Store(k.fetch(context.WithoutCancel(ctx), seen))
	}
	set := k.current.Load()
	return set, set.failure
}

func (k *keyring) fetch(ctx context.Context, old *keySet) *keySet {
	var published struct{ Keys []webKey }
	if err := getJSON(ctx, k.client, k.url, &published); err != nil {
		return &keySet{old.keys, old.expires, err}
	}
	set := &keySet{expires: time.Now().Add(keyLifetime)}
	for _, key := range published.Keys {
		if public := key.public(); public != nil && key.Use != "enc" {
			set.keys = append(set.keys, issuerKey{key.Kid, public})
		}
	}
	return set
}

// candidates is a [jwt.Keyfunc]: the keys that may have signed token.
func (s *keySet) candidates(token *jwt.Token) (any, error) {
	var found jwt.VerificationKeySet
	id, _ := token.Header["kid"].(string)
	for _, key := range s.keys {
		if (id == "" || id == key.id) && time.Now().Before(s.expires) {
			found.Keys = append(found.Keys, key.public)
		}
	}
	if len(found.Keys) == 0 {
		return nil, fmt.Errorf("the issuer has no signing key with the kid %.80q", id)
	}
	return found, nil
}

// A webKey is a public key in JSON (RFC 7517).
type webKey struct{ Kid, Use, Kty, Crv, N, E, X, Y string }

// public returns nil for a key that is malformed, or of a kind that cannot sign our tokens.
// Some issuers pad their base64, add a sign byte to a number, or drop its leading zeros.
func (k webKey) public() jwt.VerificationKey {
	decode := func(text string) []byte {
		data, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(text, "="))
		if err != nil {
			return nil
		}
		return data
	}
	curve := map[string]elliptic.Curve{"P-256": elliptic.P256(), "P-384": elliptic.P384(), "P-521": elliptic.P521()}[k.Crv]
	switch n, e, x := decode(k.N), decode(k.E), decode(k.X); {
	case k.Kty == "RSA" && len(n) > 0 && len(e) <= 4:
		return &rsa.PublicKey{N: new(big.Int).SetBytes(n), E: int(new(big.Int).SetBytes(e).Int64())}
	case k.Kty == "OKP" && k.Crv == "Ed25519" && len(x) == ed25519.PublicKeySize:
		return ed25519.PublicKey(x)
	case k.Kty == "EC" && curve != nil:
		coordinate := func(number []byte) []byte {
			number = bytes.TrimLeft(number, "\x00")
			return append(make([]byte, max((curve.Params().BitSize+7)/8-len(number), 0)), number...)
		}
		const uncompressed = 4
		point := slices.Concat([]byte{uncompressed}, coordinate(x), coordinate(decode(k.Y)))
		if key, err := ecdsa.ParseUncompressedPublicKey(curve, point); err == nil {
			return key
		}
	}
	return nil
}
