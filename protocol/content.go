package protocol

import "cmp"

// Content is one block of a tool's result or of a prompt. Type says which other
// fields are set; [Text], [Image], [Audio], [Embed] and [Link] make each kind.
type Content struct {
	Type     string            `json:"type"`
	Text     *string           `json:"text,omitempty"` // a pointer, as empty text must still be sent
	Data     []byte            `json:"data,omitzero"`
	MimeType string            `json:"mimeType,omitempty"`
	Embedded *ResourceContents `json:"resource,omitempty"`

	// The resource that a link points to.
	URI         string `json:"uri,omitempty"`
	Name        string `json:"name,omitempty"`
	Description string `json:"description,omitempty"`
}

// Text returns a block of text.
func Text(text string) Content { return Content{Type: "text", Text: &text} }

// Image returns a block that holds an image.
func Image(data []byte, mimeType string) Content {
	return Content{Type: "image", Data: nonNil(data), MimeType: mimeType}
}

// Audio returns a block that holds a sound.
func Audio(data []byte, mimeType string) Content {
	return Content{Type: "audio", Data: nonNil(data), MimeType: mimeType}
}

// Embed returns a block that holds a resource's contents.
func Embed(contents ResourceContents) Content { return Content{Type: "resource", Embedded: &contents} }

// Link returns a block that points to a resource.
func Link(r Resource) Content {
	return Content{Type: "resource_link", URI: r.URI, Name: cmp.Or(r.Name, r.URI), Description: r.Description, MimeType: r.MimeType}
}

// For returns c as revision r has it. A kind that r lacks becomes text.
func (c Content) For(r Revision) Content {
	switch {
	case c.Type == "audio" && !r.Has(AudioContent):
		return Text("[audio of type " + c.MimeType + ", which this client cannot receive]")
	case c.Type == "resource_link" && !r.Has(ResourceLinks):
		return Text(c.Name + ": " + c.URI)
	}
	return c
}

// ResourceContents is what a resource holds: text or bytes.
type ResourceContents struct {
	URI      string  `json:"uri"`
	MimeType string  `json:"mimeType,omitempty"`
	Text     *string `json:"text,omitempty"`
	Blob     []byte  `json:"blob,omitzero"`
}

// TextResource returns the contents of a resource that is text.
func TextResource(uri, mimeType, text string) ResourceContents {
	return ResourceContents{URI: uri, MimeType: mimeType, Text: &text}
}

// BlobResource returns the contents of a resource that is not text.
func BlobResource(uri, mimeType string, blob []byte) ResourceContents {
	return ResourceContents{URI: uri, MimeType: mimeType, Blob: nonNil(blob)}
}

func nonNil(data []byte) []byte {
	if data == nil {
		return []byte{}
	}
	return data
}
