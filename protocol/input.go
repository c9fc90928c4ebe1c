package protocol

import "encoding/json"

// InputRequiredResult is how a [Stateless] server asks the client something.
// The client sends its request again, with answers under the same keys and
// with the state unchanged.
type InputRequiredResult struct {
	InputRequests map[string]InputRequest `json:"inputRequests,omitempty"`
	RequestState  string                  `json:"requestState,omitempty"`
}

// An InputRequest is what an older revision sends as a request of the server's.
type InputRequest struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params,omitempty"`
}

// ElicitParams asks the user to fill in a form.
type ElicitParams struct {
	Message string `json:"message"`
	// RequestedSchema is a JSON Schema of an object with simple properties.
	RequestedSchema json.RawMessage `json:"requestedSchema"`
}

// ElicitResult is what the user did with a form.
type ElicitResult struct {
	Action  string         `json:"action"` // "accept", "decline" or "cancel"
	Content map[string]any `json:"content,omitzero"`
}

// SampleParams asks the client's model to continue a conversation.
type SampleParams struct {
	Messages     []PromptMessage `json:"messages"`
	SystemPrompt string          `json:"systemPrompt,omitempty"`
	MaxTokens    int             `json:"maxTokens"`
}

// SampleResult is what the model said.
type SampleResult struct {
	Role       string  `json:"role"`
	Content    Content `json:"content"`
	Model      string  `json:"model"`
	StopReason string  `json:"stopReason,omitempty"`
}

// RootsResult lists the folders that the client works in.
type RootsResult struct {
	Roots []Root `json:"roots"`
}

// A Root is one such folder.
type Root struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}
