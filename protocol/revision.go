package protocol

import "slices"

// A Revision is a version of the specification. Revisions are dates, so they
// compare as strings.
type Revision string

// The revisions that this package speaks.
const (
	Rev20241105 Revision = "2024-11-05"
	Rev20250326 Revision = "2025-03-26"
	Rev20250618 Revision = "2025-06-18"
	Rev20251125 Revision = "2025-11-25"
	Rev20260728 Revision = "2026-07-28"
)

// Revisions returns every revision, newest first.
func Revisions() []Revision {
	return []Revision{Rev20260728, Rev20251125, Rev20250618, Rev20250326, Rev20241105}
}

// Known reports whether r is one of [Revisions].
func (r Revision) Known() bool { return slices.Contains(Revisions(), r) }

// Negotiate returns the revision that answers an initialize request for r: r
// itself if it has a handshake, else the newest that has.
func (r Revision) Negotiate() Revision {
	if r.Known() && !r.Has(Stateless) {
		return r
	}
	return Rev20251125
}

// A Feature is something that only some revisions have.
type Feature int

// The ways in which revisions differ.
const (
	NullID              Feature = iota // an id that cannot be read is answered as null, not left out
	NotFoundCode                       // a missing resource has an error code of its own
	Batches                            // a JSON array holds several messages
	Annotations                        // tools carry hints on their behaviour
	AudioContent                       // content may be audio
	Completions                        // completion is declared as a capability
	ProgressMessage                    // progress may come with words
	Titles                             // named things may have a title for people
	StructuredOutput                   // tools have outputSchema and structuredContent
	ResourceLinks                      // content may be a link to a resource
	Elicitation                        // a server may put a question to the user
	ArgumentErrorResult                // bad tool arguments are an isError result, which the model sees
	Stateless                          // no handshake, no server requests; see the package comment
)

// features gives the first revision that has each feature, and the first that
// no longer has it.
var features = [...]struct{ added, removed Revision }{
	NullID:              {Rev20241105, Rev20251125},
	NotFoundCode:        {Rev20241105, Rev20260728},
	Batches:             {Rev20250326, Rev20250618},
	Annotations:         {added: Rev20250326},
	AudioContent:        {added: Rev20250326},
	Completions:         {added: Rev20250326},
	ProgressMessage:     {added: Rev20250326},
	Titles:              {added: Rev20250618},
	StructuredOutput:    {added: Rev20250618},
	ResourceLinks:       {added: Rev20250618},
	Elicitation:         {added: Rev20250618},
	ArgumentErrorResult: {added: Rev20251125},
	Stateless:           {added: Rev20260728},
}

// Has reports whether r has the feature.
func (r Revision) Has(f Feature) bool {
	span := features[f]
	return r >= span.added && (span.removed == "" || r < span.removed)
}

// HasMethod reports whether method belongs to r's side of the change to
// [Stateless]. Methods that this change left alone belong to both.
func (r Revision) HasMethod(method string) bool {
	switch method {
	case MethodInitialize, MethodPing, MethodSetLevel, MethodSubscribe, MethodUnsubscribe:
		return !r.Has(Stateless)
	case MethodDiscover, MethodListen:
		return r.Has(Stateless)
	}
	return true
}

// only returns v if r has the feature, else the zero value, which JSON omits.
func only[T any](r Revision, f Feature, v T) T {
	if !r.Has(f) {
		var zero T
		return zero
	}
	return v
}

// ListFor returns a copy of list as revision r has it. It is never nil, so it
// is sent as [] and not as null.
func ListFor[T interface{ For(Revision) T }](r Revision, list []T) []T {
	shaped := make([]T, len(list))
	for i, item := range list {
		shaped[i] = item.For(r)
	}
	return shaped
}
