package httpserve_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"notesmcp/protocol"
)

func TestUnsafeOrBrokenSetUpIsRefused(t *testing.T) {
	const local = "--http 127.0.0.1:0 "
	dir := t.TempDir()
	for _, c := range []struct {
		flags  string
		status int
		says   string
	}{
		{"--http 8000", 2, "such as 127.0.0.1:8000"},
		{"--http 127.0.0.1:99999", 2, "a host and a port"},
		{"--http=", 2, "--http needs an address"},
		{"--no-auth", 2, "--no-auth needs an address"},
		{local + "--no-auth --behind-proxy", 2, "--no-auth cannot go with"},
		{local + "--no-auth --allow-host notes.test", 2, "--no-auth cannot go with"},
		{local + "--no-auth --public-url https://notes.test/mcp", 2, "--no-auth cannot go with"},
		{local + "--no-auth --oauth-issuer http://127.0.0.1", 2, "--no-auth cannot go with"},
		{local + "--tls-cert cert.pem", 2, "go together"},
		{local + "--tls-cert missing.pem --tls-key missing.pem", 1, "missing.pem"},
		{local + "--allow-host *", 2, "want one name"},
		{local + "--per-user", 2, "needs --oauth-issuer"},
		{local + "--oauth-issuer http://127.0.0.1", 2, "needs --public-url"},
		{local + "--public-url http://notes.test/mcp", 2, "want https"},
		{local + "--public-url notes.test", 2, "want an https URL"},
		{local + "--rate-limit -1", 2, "--rate-limit -1"},
	} {
		output, status := run(t, append([]string{"--dir", dir}, strings.Fields(c.flags)...)...)
		if status != c.status || !strings.Contains(output, c.says) {
			t.Errorf("%s: status %d, %s\nwant %d and %q", c.flags, status, output, c.status, c.says)
		}
	}
	if output, status := run(t, strings.Fields(local)...); status != 2 || !strings.Contains(output, "named folder") {
		t.Errorf("with no folder: status %d, %s", status, output)
	}
}

// The config command checks flags as serve does, and listens nowhere.
func TestAddressesBeyondLoopback(t *testing.T) {
	for flags, says := range map[string]string{
		"--http :8000":                                    "needs TLS",
		"--http 0.0.0.0:8000":                             "needs TLS",
		"--http [::]:8000":                                "needs TLS",
		"--http localhost.test:8000":                      "needs TLS",
		"--http :8000 --no-auth --tls-cert a --tls-key b": "loopback only",
		"--http [::1]:8000 --no-auth":                     "http://[::1]:8000/mcp",
		"--http :8000 --tls-cert a --tls-key b --allow-host https://notes.test/": "https://notes.test:8000/mcp",
		"--http :8000 --behind-proxy --public-url https://notes.test/x/mcp":      "https://notes.test/x/mcp",
	} {
		output, _ := run(t, append([]string{"config", "cursor", "--dir", t.TempDir()}, strings.Fields(flags)...)...)
		if !strings.Contains(output, says) {
			t.Errorf("%s: %s\nwant %q", flags, output, says)
		}
	}
}

func TestStoredToken(t *testing.T) {
	user, dir := t.TempDir(), t.TempDir()
	path := filepath.Join(user, ".notes-mcp", "token")
	config := append(home(user), "config", "cursor", "--dir", dir, "--http", "127.0.0.1:8000")
	shown, _ := run(t, config...)
	stored := strings.TrimSpace(contents(path))
	if len(stored) < 26 || !strings.Contains(shown, "Bearer "+stored) {
		t.Fatalf("stored %q, but shown %s", stored, shown)
	}
	serve(t, append(home(user), "--dir", dir)...).client(modern, stored).Tool("list_notes", `{}`)

	// The variable wins, as it comes out of a file too.
	p := serve(t, append(home(user), hasToken+"\r\n", "--dir", dir)...)
	p.client(modern, token).Tool("list_notes", `{}`)
	c := p.client(modern, stored)
	c.Do(c.ToolRequest("list_notes", `{}`)).Status(http.StatusUnauthorized)

	check(t, os.WriteFile(path, []byte("\ufeff"+stored), 0))
	if output, status := run(t, config...); status != 1 || !strings.Contains(output, "byte order mark") {
		t.Errorf("with a spoiled file: status %d, %s", status, output)
	}
	check(t, os.Chmod(path, 0o644))
	if output, _ := run(t, config...); runtime.GOOS != "windows" && !strings.Contains(output, "open to other users") {
		t.Errorf("with a public file: %s", output)
	}
}

func TestHostsAndRateLimit(t *testing.T) {
	p := serve(t, hasToken, "--dir", t.TempDir(), "--rate-limit", "1", "--allow-host", "Notes.Test:8443", "--public-url", "https://public.test/mcp")
	c := p.client(modern, token)
	for host, status := range map[string]int{"notes.test": 200, "public.test": 200, "other.test": 403} {
		req := c.ToolRequest("list_notes", `{}`)
		req.Host = host
		c.Do(req).Status(status)
	}
	for c.Do(c.ToolRequest("list_notes", `{}`)).StatusCode != http.StatusTooManyRequests {
		if c.ID > 1000 {
			t.Fatal("the rate is not limited")
		}
	}
	if got := p.get("/healthz").Status(http.StatusOK).Next(); got != "ok" {
		t.Errorf("health is %q", got)
	}
}

func TestTLS(t *testing.T) {
	public, private, err := ed25519.GenerateKey(nil)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))})
	key := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})
	keys := folder(t, "cert", string(certificate), "key", string(key))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certificate)

	inBothEras(t, func(t *testing.T, revision protocol.Revision) {
		dir := folder(t, "a.md", "one")
		p := serve(t, hasToken, "--dir", dir, "--tls-cert", filepath.Join(keys, "cert"), "--tls-key", filepath.Join(keys, "key"))
		p.http.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: true}
		stream := p.client(revision, token).Connect().Listen("notes://a")
		if stream.TLS == nil {
			t.Errorf("%s is not encrypted", p.url)
		}
		check(t, os.WriteFile(filepath.Join(dir, "a.md"), []byte("two!"), 0))
		stream.Expect(`{"method":"notifications/resources/updated","params":{"uri":"notes://a"}}`)
	})
}

func TestGracefulStop(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send a signal here")
	}
	inBothEras(t, func(t *testing.T, revision protocol.Revision) {
		dir := folder(t, "a.md", "one\n")
		p := serve(t, "--no-auth", "--dir", dir, "--write")
		c := p.client(revision, "")
		c.Capabilities = `"elicitation":{}`
		stream := c.Connect().Listen("notes://b")
		question := c.Do(c.ToolRequest("delete_note", `{"path":"a.md"}`))
		question.Next()

		// The signal comes when the server has begun a write, but lacks its body.
		write := p.client(modern, "").ToolRequest("edit_note", `{"path":"a.md","operation":"append","text":"two"}`)
		write.Header.Set("Expect", "100-continue")
		c.HTTP = &http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Hour}}
		c.Do(write.WithContext(httptrace.WithClientTrace(t.Context(), &httptrace.ClientTrace{Got100Continue: func() {
			if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
				t.Error(err)
			}
			for stream.Next() != "" {
			}
		}}))).Expect(`{"result":{"structuredContent":{"path":"a.md"}}}`)

		p.wait()
		if got := contents(dir, "a.md"); !strings.Contains(got, "one\n") || !strings.Contains(got, "two") {
			t.Errorf("the note holds %q", got)
		}
	})
}

func TestReplicas(t *testing.T) {
	const key = "NOTES_STATE_KEY=a key that the replicas share"
	dir := t.TempDir()
	replica := func(key string) string { return serve(t, hasToken, key, "--dir", dir, "--write").url }
	first := serve(t, hasToken, key, "--dir", dir, "--write")
	one, two, stranger := first.url, replica(key), replica("NOTES_STATE_KEY=the key of somebody else")
	c := first.client(modern, token)
	c.Capabilities = `"elicitation":{}`
	remove := func(url, state, shape string) string {
		t.Helper()
		params := `{"name":"delete_note","arguments":{"path":"Shed.md"}`
		if state != "" {
			params += fmt.Sprintf(`,"requestState":%q,"inputResponses":{"confirm":{"action":"accept","content":{}}}`, state)
		}
		c.URL = url
		return member(c.Do(c.Request(protocol.MethodCallTool, params+"}")).Expect(shape), "result", "requestState")
	}
	const asks = `{"result":{"resultType":"input_required"}}`

	c.Tool("add_note", `{"title":"Shed","body":"Repainted in May."}`)
	c.URL = two
	c.Do(c.ToolRequest("search_notes", `{"query":"repaint"}`)).Expect(`{"result":{"structuredContent":{"hits":[{"path":"Shed.md"}]}}}`)

	state := remove(one, "", asks)
	remove(stranger, state, `{"error":{"code":-32602}}`)
	c.URL = two
	c.Tool("edit_note", `{"path":"Shed.md","operation":"append","text":"In green."}`)
	state = remove(one, state, asks) // the answer was about other bytes
	before := contents(dir, "Shed.md")
	remove(two, state, `{"result":{"resultType":"complete","structuredContent":{"path":"Shed.md"}}}`)

	c.URL = one
	c.Do(c.ToolRequest("list_notes", `{}`)).Expect(`{"result":{"structuredContent":{"total":0}}}`)
	c.Tool("undo_change", `{"path":"Shed.md"}`)
	if after := contents(dir, "Shed.md"); after != before {
		t.Errorf("undone to %q, want %q", after, before)
	}
}
