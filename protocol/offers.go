package protocol

import (
	"encoding/json"
	"strings"
)

// A Tool is a function that a model may call.
type Tool struct {
	Name         string           `json:"name"`
	Title        string           `json:"title,omitempty"`
	Description  string           `json:"description,omitempty"`
	InputSchema  json.RawMessage  `json:"inputSchema"`
	OutputSchema json.RawMessage  `json:"outputSchema,omitempty"`
	Annotations  *ToolAnnotations `json:"annotations,omitempty"`
}

// ToolAnnotations tell a host how careful to be with a tool. A false hint is
// sent too, because two of them mean true when left out.
type ToolAnnotations struct {
	ReadOnlyHint    bool `json:"readOnlyHint"`
	DestructiveHint bool `json:"destructiveHint"`
	IdempotentHint  bool `json:"idempotentHint"`
	OpenWorldHint   bool `json:"openWorldHint"`
}

// For returns t as revision r has it.
func (t Tool) For(r Revision) Tool {
	t.Title = only(r, Titles, t.Title)
	t.OutputSchema = only(r, StructuredOutput, t.OutputSchema)
	t.Annotations = only(r, Annotations, t.Annotations)
	return t
}

// ListToolsResult answers tools/list.
type ListToolsResult struct {
	Tools      []Tool `json:"tools"`
	NextCursor string `json:"nextCursor,omitempty"`
}

// CallToolResult answers tools/call. A tool that ran and failed is not a
// protocol error but a result with IsError, so that the model reads why.
type CallToolResult struct {
	Content           []Content `json:"content"`
	StructuredContent any       `json:"structuredContent,omitempty"`
	IsError           bool      `json:"isError,omitempty"`
}

// For returns c as revision r has it.
func (c CallToolResult) For(r Revision) CallToolResult {
	c.Content = ListFor(r, c.Content)
	c.StructuredContent = only(r, StructuredOutput, c.StructuredContent)
	return c
}

// Text returns the result's blocks of text, with a newline between them.
func (c CallToolResult) Text() string {
	var texts []string
	for _, block := range c.Content {
		if block.Text != nil {
			texts = append(texts, *block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// A Resource is data that a host may read by its URI.
type Resource struct {
	URI         string `json:"uri"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MimeType    string `json:"mimeType,omitempty"`
	Size        int64  `json:"size,omitempty"`
}

// For returns res as revision r has it.
func (res Resource) For(r Revision) Resource {
	res.Title = only(r, Titles, res.Title)
	return res
}

// A ResourceTemplate describes a family of resources, such as "notes://{slug}".
type ResourceTemplate struct {
	URITemplate string `json:"uriTemplate"`
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	MimeType    string `json:"mimeType,omitempty"`
}

// For returns t as revision r has it.
func (t ResourceTemplate) For(r Revision) ResourceTemplate {
	t.Title = only(r, Titles, t.Title)
	return t
}

// ListResourcesResult answers resources/list.
type ListResourcesResult struct {
	Resources  []Resource `json:"resources"`
	NextCursor string     `json:"nextCursor,omitempty"`
}

// ListTemplatesResult answers resources/templates/list.
type ListTemplatesResult struct {
	Templates  []ResourceTemplate `json:"resourceTemplates"`
	NextCursor string             `json:"nextCursor,omitempty"`
}

// ReadResourceResult answers resources/read.
type ReadResourceResult struct {
	Contents []ResourceContents `json:"contents"`
}

// A Prompt is a message template that a user picks, often as a slash command.
type Prompt struct {
	Name        string           `json:"name"`
	Title       string           `json:"title,omitempty"`
	Description string           `json:"description,omitempty"`
	Arguments   []PromptArgument `json:"arguments,omitempty"`
}

// A PromptArgument is a string that a prompt is filled in with.
type PromptArgument struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required"`
}

// For returns p as revision r has it.
func (p Prompt) For(r Revision) Prompt {
	p.Title = only(r, Titles, p.Title)
	return p
}

// ListPromptsResult answers prompts/list.
type ListPromptsResult struct {
	Prompts    []Prompt `json:"prompts"`
	NextCursor string   `json:"nextCursor,omitempty"`
}

// GetPromptResult answers prompts/get.
type GetPromptResult struct {
	Description string          `json:"description,omitempty"`
	Messages    []PromptMessage `json:"messages"`
}

// A PromptMessage is one turn of a conversation with a model.
type PromptMessage struct {
	Role    string  `json:"role"` // "user" or "assistant"
	Content Content `json:"content"`
}

// For returns m as revision r has it.
func (m PromptMessage) For(r Revision) PromptMessage {
	m.Content = m.Content.For(r)
	return m
}

// A Reference says whose argument is to be completed.
type Reference struct {
	Type string `json:"type"`           // [RefPrompt] or [RefResource]
	Name string `json:"name,omitempty"` // of the prompt
	URI  string `json:"uri,omitempty"`  // the template, as listed
}

// Values of [Reference.Type].
const (
	RefPrompt   = "ref/prompt"
	RefResource = "ref/resource"
)

// A CompletionArgument is an argument as far as the user has typed it.
type CompletionArgument struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// CompleteResult answers completion/complete.
type CompleteResult struct {
	Completion struct {
		Values  []string `json:"values"`
		Total   int      `json:"total"`
		HasMore bool     `json:"hasMore"`
	} `json:"completion"`
}
