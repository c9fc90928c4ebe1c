package httpserve

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"notesmcp/dispatch/streamhttp"
)

const (
	defaultRate = 200
	maxRate     = 1_000_000
)

// Flags are the command line's HTTP settings.
type Flags struct {
	Addr    string // empty unless HTTP was asked for
	PerUser bool

	noAuth, behindProxy bool
	tlsCert, tlsKey     string
	allowHosts          []string
	issuer, publicURL   string
	rate                int

	own *pflag.FlagSet // these flags alone
}

// Register adds the flags to set.
func (f *Flags) Register(set *pflag.FlagSet) {
	f.own = pflag.NewFlagSet("http", pflag.ContinueOnError)
	f.own.SortFlags = false
	f.own.StringVar(&f.Addr, "http", "", "serve Streamable HTTP on `ADDR`, such as 127.0.0.1:8000, at /mcp")
	f.own.BoolVar(&f.noAuth, "no-auth", false, "ask for no token (on loopback only)")
	f.own.StringVar(&f.tlsCert, "tls-cert", "", "serve HTTPS with the certificate chain in this PEM `FILE`")
	f.own.StringVar(&f.tlsKey, "tls-key", "", "the PEM `FILE` with the certificate's private key")
	f.own.BoolVar(&f.behindProxy, "behind-proxy", false, "a reverse proxy in front provides TLS")
	f.own.StringArrayVar(&f.allowHosts, "allow-host", nil, "also accept this `NAME` in Host and Origin (repeatable)")
	f.own.StringVar(&f.issuer, "oauth-issuer", "", "accept OAuth access tokens from the issuer at this `URL`")
	f.own.StringVar(&f.publicURL, "public-url", "", "the `URL` of /mcp as clients see it, and the audience of OAuth tokens")
	f.own.BoolVar(&f.PerUser, "per-user", false, "give each OAuth caller a subfolder of its own")
	f.own.IntVar(&f.rate, "rate-limit", defaultRate, "allow each caller `N` requests a second; 0 for no limit")
	set.AddFlagSet(f.own)
}

// Validate reports flags that are malformed, or unsafe or senseless together.
func (f *Flags) Validate() error {
	if f.Addr == "" {
		var err error
		f.own.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && err == nil {
				err = fmt.Errorf("--%s needs an address to serve on, such as --http 127.0.0.1:8000", flag.Name)
			}
		})
		return err
	}
	host, port, err := net.SplitHostPort(f.Addr)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("--http %q: want a host and a port, such as 127.0.0.1:8000", f.Addr)
	}
	loopback := streamhttp.IsLoopback(host)
	switch {
	case f.noAuth && !loopback:
		return fmt.Errorf("--no-auth is accepted on loopback only, and other machines may reach %q", f.Addr)
	case f.noAuth && (f.behindProxy || len(f.allowHosts) > 0 || f.publicURL != ""):
		return errors.New("--no-auth cannot go with --behind-proxy, --allow-host or --public-url: anyone who reached the server could read the notes")
	case f.noAuth && f.issuer != "":
		return errors.New("--no-auth cannot go with --oauth-issuer")
	case (f.tlsCert == "") != (f.tlsKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case !loopback && f.tlsCert == "" && !f.behindProxy:
		return fmt.Errorf("other machines may reach %q, so it needs TLS (--tls-cert and --tls-key) or --behind-proxy; for this machine alone, use --http 127.0.0.1:%s", f.Addr, port)
	case f.issuer != "" && f.publicURL == "":
		return errors.New("--oauth-issuer needs --public-url, the audience that tokens must name")
	case f.PerUser && f.issuer == "":
		return errors.New("--per-user needs --oauth-issuer to tell callers apart")
	case f.rate < 0 || f.rate > maxRate:
		return fmt.Errorf("--rate-limit %d: want 1 to %d requests a second, or 0 for no limit", f.rate, maxRate)
	}
	for _, name := range f.allowHosts {
		if hostname(name) == "" {
			return fmt.Errorf("--allow-host %q: want one name or address, such as notes.example.com", name)
		}
	}
	return errors.Join(checkURL("--oauth-issuer", f.issuer), checkURL("--public-url", f.publicURL))
}

// checkURL accepts an address that tokens and keys may be trusted to, or none.
func checkURL(what, address string) error {
	if address == "" {
		return nil
	}
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.User != nil || strings.ContainsAny(address, "?#") {
		return fmt.Errorf("%s %q: want an https URL with no user, query or fragment", what, address)
	}
	if !confidential(u) {
		return fmt.Errorf("%s %q: want https; http is accepted on loopback only", what, address)
	}
	return nil
}

// confidential reports whether what is sent to u is safe from the network.
func confidential(u *url.URL) bool {
	return u.Scheme == "https" || u.Scheme == "http" && streamhttp.IsLoopback(u.Hostname())
}

// hostname returns the host in a name, an address or a URL, or "" if it has none.
func hostname(s string) string {
	s = strings.TrimSpace(s)
	if _, err := netip.ParseAddr(s); err == nil {
		return s
	}
	if !strings.Contains(s, "://") {
		s = "//" + s
	}
	u, err := url.Parse(s)
	if err != nil || strings.Contains(u.Host, "*") {
		return ""
	}
	return u.Hostname()
}

// listenHost returns the host of --http, or "" if it stands for every address.
func (f *Flags) listenHost() string {
	host, _, _ := net.SplitHostPort(f.Addr)
	if net.ParseIP(host).IsUnspecified() {
		return ""
	}
	return host
}

// hosts returns the names beyond loopback under which clients may call.
func (f *Flags) hosts() []string {
	var names []string
	for _, name := range append([]string{f.publicURL, f.listenHost()}, f.allowHosts...) {
		if name = hostname(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// localURL returns the endpoint's URL for a client that comes by no proxy.
func (f *Flags) localURL(port string) string {
	scheme, host := "http", "localhost"
	if f.tlsCert != "" {
		scheme = "https"
	}
	if f.listenHost() != "" {
		host = f.listenHost()
	} else if names := f.hosts(); len(names) > 0 && !f.behindProxy {
		host = names[0]
	}
	return (&url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port), Path: endpointPath}).String()
}

// Endpoint returns the URL and the token to set a client up with. The token is
// empty if none is needed, or if the client gets its own through OAuth.
func (f *Flags) Endpoint() (address, token string, err error) {
	address = f.publicURL
	if address == "" {
		_, port, _ := net.SplitHostPort(f.Addr)
		address = f.localURL(port)
	}
	if !f.noAuth && f.issuer == "" {
		token, err = bearerToken()
	}
	return address, token, err
}
