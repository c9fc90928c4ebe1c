package streamhttp

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// checkHost keeps web pages away from the server. A page that calls it
// directly is given away by Origin; one that points its own DNS name at the
// server's address, by Host. Ports say nothing about who is calling.
func checkHost(r *http.Request, names []string) *refusal {
	allowed := func(u *url.URL) bool {
		return IsLoopback(u.Hostname()) || slices.ContainsFunc(names, func(name string) bool {
			return name != "" && strings.EqualFold(name, u.Hostname())
		})
	}
	if !allowed(&url.URL{Host: r.Host}) {
		return refuse(http.StatusForbidden, "Host %.100q is not among this server's allowed hosts", r.Host)
	}
	for _, origin := range r.Header.Values("Origin") {
		if u, err := url.Parse(origin); err != nil || !allowed(u) {
			return refuse(http.StatusForbidden, "Origin %.100q is not among this server's allowed hosts", origin)
		}
	}
	return nil
}

// IsLoopback reports whether host, a name or address without a port, can only
// mean this machine. It asks no resolver, whose answer could change.
func IsLoopback(host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && addr.IsLoopback() || strings.EqualFold(host, "localhost")
}
