package protocol

import "encoding/json"

// An Implementation names a client or a server.
type Implementation struct {
	Name    string `json:"name"`
	Title   string `json:"title,omitempty"`
	Version string `json:"version"`
}

// For returns i as revision r has it.
func (i Implementation) For(r Revision) Implementation {
	i.Title = only(r, Titles, i.Title)
	return i
}

// ClientCapabilities says what a server may ask of a client.
type ClientCapabilities struct {
	Elicitation *ElicitationModes `json:"elicitation,omitempty"`
	Sampling    *struct{}         `json:"sampling,omitempty"`
	Roots       *struct{}         `json:"roots,omitempty"`
}

// ElicitationModes says how a client can ask its user. Neither means Form.
type ElicitationModes struct {
	Form *struct{} `json:"form,omitempty"`
	URL  *struct{} `json:"url,omitempty"`
}

// For returns c as revision r has it.
func (c ClientCapabilities) For(r Revision) ClientCapabilities {
	c.Elicitation = only(r, Elicitation, c.Elicitation)
	return c
}

// Allows reports whether a client with c answers the method, which is one of
// [MethodElicit] (with a form), [MethodSample] and [MethodRoots].
func (c ClientCapabilities) Allows(method string) bool {
	switch method {
	case MethodElicit:
		return c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
	case MethodSample:
		return c.Sampling != nil
	case MethodRoots:
		return c.Roots != nil
	}
	return false
}

// Allow adds the capability that the method needs.
func (c *ClientCapabilities) Allow(method string) {
	switch method {
	case MethodElicit:
		c.Elicitation = &ElicitationModes{}
	case MethodSample:
		c.Sampling = &struct{}{}
	case MethodRoots:
		c.Roots = &struct{}{}
	}
}

// ServerCapabilities says which groups of methods a server has.
type ServerCapabilities struct {
	Tools       *ListCapability `json:"tools,omitempty"`
	Resources   *ListCapability `json:"resources,omitempty"`
	Prompts     *ListCapability `json:"prompts,omitempty"`
	Completions *struct{}       `json:"completions,omitempty"`
	Logging     *struct{}       `json:"logging,omitempty"`
}

// A ListCapability says which changes a server reports.
type ListCapability struct {
	ListChanged bool `json:"listChanged,omitempty"`
	Subscribe   bool `json:"subscribe,omitempty"` // resources only
}

// For returns c as revision r has it.
func (c ServerCapabilities) For(r Revision) ServerCapabilities {
	c.Completions = only(r, Completions, c.Completions)
	return c
}

// InitializeResult answers initialize.
type InitializeResult struct {
	ProtocolVersion Revision           `json:"protocolVersion"`
	Capabilities    ServerCapabilities `json:"capabilities"`
	ServerInfo      Implementation     `json:"serverInfo"`
	Instructions    string             `json:"instructions,omitempty"`
}

// DiscoverResult answers server/discover. The server's name is in its [Stamp].
type DiscoverResult struct {
	SupportedVersions []Revision         `json:"supportedVersions"`
	Capabilities      ServerCapabilities `json:"capabilities"`
	Instructions      string             `json:"instructions,omitempty"`
}

// A Stamp is the members that a result has beside its own when [Stateless].
type Stamp struct {
	ResultType string `json:"resultType"`
	TTLMs      *int   `json:"ttlMs,omitempty"`      // lists, reads and discovery only
	CacheScope string `json:"cacheScope,omitempty"` // the same
	Meta       Meta   `json:"_meta,omitzero"`
}

// Values of [Stamp.ResultType].
const (
	ResultComplete      = "complete"
	ResultInputRequired = "input_required"
)

// Meta is the _meta of a server's results and notifications when [Stateless].
type Meta struct {
	ServerInfo     *Implementation `json:"io.modelcontextprotocol/serverInfo,omitempty"`
	SubscriptionID json.RawMessage `json:"io.modelcontextprotocol/subscriptionId,omitempty"`
}

// Onto returns the JSON object result with the stamp's members added. Like
// append, it may reuse result's memory.
func (s Stamp) Onto(result json.RawMessage) json.RawMessage {
	stamp := mustMarshal(s)
	if string(result) == "{}" {
		return stamp
	}
	stamp[0] = ','
	return append(result[:len(result)-1], stamp...)
}
