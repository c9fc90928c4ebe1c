package dispatch

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"notesmcp/protocol"
)

type resource struct {
	protocol.Resource
	read func(context.Context) ([]protocol.ResourceContents, error)
}

// AddResource adds a resource with a fixed URI, or replaces the one with that
// URI. It is found before any template is tried.
func (s *Server) AddResource(r protocol.Resource, read func(context.Context) ([]protocol.ResourceContents, error)) {
	s.resources.put(r.URI, &resource{r, read})
	s.Changed(Change{Resources: true})
}

// RemoveResource removes the resource with that URI, if there is one.
func (s *Server) RemoveResource(uri string) { s.Changed(Change{Resources: s.resources.remove(uri)}) }

// A Template describes a family of resources to [Server.AddTemplate].
type Template struct {
	// URITemplate may have variables of the forms {name} and {+name}. Either
	// matches any text, slashes included.
	protocol.ResourceTemplate

	// List, if set, returns a page of the family for resources/list, and the
	// cursor of the next page or "". The first page has the cursor "". It should
	// [Fail] on a cursor that it did not make.
	List func(ctx context.Context, cursor string) (page []protocol.Resource, next string, err error)

	// Complete, if set, suggests values for the variables.
	Complete Completer
}

type template struct {
	Template
	pattern *regexp.Regexp
	read    func(context.Context, string, map[string]string) ([]protocol.ResourceContents, error)
}

// AddTemplate adds a family of resources, or replaces the one with that URI
// template. Read gets the URI as it was sent and the variables percent-decoded;
// both are the client's text, and may be anything. It returns [ErrNotFound] if
// there is no such resource. AddTemplate panics if the template is malformed.
func (s *Server) AddTemplate(t Template, read func(ctx context.Context, uri string, vars map[string]string) ([]protocol.ResourceContents, error)) {
	variable := regexp.MustCompile(`\\\{(?:\\\+)?(\w+)\\\}`) // as QuoteMeta leaves it
	pattern := variable.ReplaceAllString(regexp.QuoteMeta(t.URITemplate), `(?P<$1>.+?)`)
	if strings.ContainsAny(pattern, "{}") {
		panic(fmt.Sprintf("dispatch: template %q may only have {name} and {+name}", t.URITemplate))
	}
	s.templates.put(t.URITemplate, &template{t, regexp.MustCompile("^" + pattern + "$"), read})
	s.Changed(Change{Resources: true})
}

// match returns the variables in uri, or nil if it is not of the family.
func (t *template) match(uri string) map[string]string {
	values := t.pattern.FindStringSubmatch(uri)
	if values == nil {
		return nil
	}
	vars := map[string]string{}
	for i, name := range t.pattern.SubexpNames()[1:] {
		vars[name] = unescape(values[i+1])
	}
	return vars
}

// unescape decodes percent signs, unless one of them was meant as itself.
func unescape(s string) string {
	if plain, err := url.PathUnescape(s); err == nil {
		return plain
	}
	return s
}

// maxURI is the most bytes in a URI that is read or subscribed to.
const maxURI = 8 << 10

func checkURI(uri string) error {
	if uri == "" {
		return invalidParams("uri is required")
	}
	if len(uri) > maxURI {
		return invalidParams("uri is over the limit of %d bytes", maxURI)
	}
	return nil
}

func (c *call) readResource(ctx context.Context) (any, error) {
	if err := checkURI(c.params.URI); err != nil {
		return nil, err
	}
	contents, err := c.server.read(ctx, c.params.URI)
	if err == nil && len(contents) == 0 {
		err = ErrNotFound // the spec has no empty read
	}
	return protocol.ReadResourceResult{Contents: contents}, err
}

func (s *Server) read(ctx context.Context, uri string) ([]protocol.ResourceContents, error) {
	if r := s.resources.get(uri); r != nil {
		return r.read(ctx)
	}
	for _, t := range s.templates.all() {
		if vars := t.match(uri); vars != nil {
			return t.read(ctx, uri, vars)
		}
	}
	return nil, ErrNotFound
}

func (c *call) listTemplates(context.Context) (any, error) {
	var templates []protocol.ResourceTemplate
	for _, t := range c.server.templates.all() {
		templates = append(templates, t.ResourceTemplate)
	}
	templates, next, err := page(c.server, templates, c.params.Cursor)
	return protocol.ListTemplatesResult{Templates: protocol.ListFor(c.revision, templates), NextCursor: next}, err
}

type lister = func(ctx context.Context, cursor string) ([]protocol.Resource, string, error)

// listResources lists the fixed resources, then each template's. Its cursor
// holds the number of a list and that list's own cursor. A page runs on from
// the end of one list into the next, for hosts that read only the first.
func (c *call) listResources(ctx context.Context) (any, error) {
	lists := []lister{c.server.listFixed}
	for _, t := range c.server.templates.all() {
		if t.List != nil {
			lists = append(lists, t.List)
		}
	}
	n, cursor, ok := splitCursor(c.params.Cursor)
	if !ok || n >= len(lists) {
		return nil, badCursor()
	}
	c.listed()

	var all []protocol.Resource
	next := ""
	for ; n < len(lists) && next == ""; n++ {
		found, more, err := lists[n](ctx, cursor)
		if err != nil {
			return nil, err
		}
		all, cursor = append(all, found...), ""
		if more != "" {
			next = base64.RawURLEncoding.EncodeToString([]byte(strconv.Itoa(n) + ":" + more))
		}
	}
	return protocol.ListResourcesResult{Resources: protocol.ListFor(c.revision, all), NextCursor: next}, nil
}

func splitCursor(cursor string) (list int, inner string, ok bool) {
	if cursor == "" {
		return 0, "", true
	}
	plain, badBase64 := base64.RawURLEncoding.DecodeString(cursor)
	number, inner, _ := strings.Cut(string(plain), ":")
	list, badNumber := strconv.Atoi(number)
	return list, inner, badBase64 == nil && badNumber == nil && list >= 0 && inner != ""
}

func (s *Server) listFixed(_ context.Context, cursor string) ([]protocol.Resource, string, error) {
	var resources []protocol.Resource
	for _, r := range s.resources.all() {
		resources = append(resources, r.Resource)
	}
	return page(s, resources, cursor)
}
