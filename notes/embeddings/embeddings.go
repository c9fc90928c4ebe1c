// Package embeddings is a [notes.Embedder] that calls a model server with
// OpenAI's /v1/embeddings API, such as Ollama or llama.cpp's. It stands apart so
// that package notes needs no HTTP.
//
//	model, err := embeddings.New(embeddings.Config{URL: "http://localhost:11434", Model: "all-minilm"})
//	if err != nil { … }
//	nb, err := notes.Open(dir, notes.Options{Embedder: model})
package embeddings

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"notesmcp/notes"
)

// Config names a model and its server.
type Config struct {
	URL   string // of the server, of its /v1, or of the endpoint itself
	Model string
	Key   string // sent as a bearer token, if set

	// Some models were trained with a text such as "query: " before each input.
	QueryPrefix, DocumentPrefix string
}

// A Client calls one model. Any number of notebooks may share it.
type Client struct {
	config Config
	http   http.Client
}

// New checks the configuration. It sends nothing.
func New(config Config) (*Client, error) {
	address, err := url.Parse(strings.TrimSpace(config.URL))
	config.Key = strings.TrimSpace(config.Key)
	switch {
	case err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Host == "":
		return nil, errors.New("the embedding server needs a URL such as http://localhost:11434")
	case strings.TrimSpace(config.Model) == "":
		return nil, errors.New("the embedding model needs a name")
	case strings.ContainsFunc(config.Key, unicode.IsControl):
		return nil, errors.New("the embedding server's key holds a line break or another control character")
	}
	if address.Path = strings.TrimRight(address.Path, "/"); address.Path == "" {
		address.Path = "/v1"
	}
	address.Path = strings.TrimSuffix(address.Path, "/embeddings") + "/embeddings"
	config.URL = address.String()
	// Notes go to the address that the user named, and to no other.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Client{config: config, http: http.Client{CheckRedirect: stay}}, nil
}

// Model leaves out the URL, so that a server may move and its vectors stay.
func (c *Client) Model() string { return c.config.Model + "\n" + c.config.DocumentPrefix }

// EmbedPassages returns a vector for each text.
func (c *Client) EmbedPassages(ctx context.Context, texts []string) ([][]float32, error) {
	return c.embed(ctx, c.config.DocumentPrefix, texts)
}

// EmbedQuery returns the vector of a query.
func (c *Client) EmbedQuery(ctx context.Context, text string) ([]float32, error) {
	vectors, err := c.embed(ctx, c.config.QueryPrefix, []string{text})
	if err != nil {
		return nil, err
	}
	return vectors[0], nil
}

// bytesPerVector allows for 16,384 dimensions, each on a line of its own.
const bytesPerVector = 1 << 19

func (c *Client) embed(ctx context.Context, prefix string, texts []string) ([][]float32, error) {
	var input struct {
		Model string   `json:"model"`
		Input []string `json:"input"`
	}
	input.Model = c.config.Model
	for _, text := range texts {
		input.Input = append(input.Input, prefix+text)
	}
	body, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.config.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header["Idempotency-Key"] = nil // not sent; lets net/http replace a connection that the server has closed
	if c.config.Key != "" {
		request.Header.Set("Authorization", "Bearer "+c.config.Key)
	}
	response, err := c.http.Do(request)
	if err == nil {
		defer response.Body.Close()
		body, err = io.ReadAll(io.LimitReader(response.Body, int64(len(texts))*bytesPerVector))
	}
	if cause, ok := errors.AsType[*url.Error](err); ok {
		err = cause.Err // the URL may hold a secret
	}
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil:
		return nil, &notes.EmbedError{Reason: "the embedding server cannot be reached", Detail: err.Error()}
	case response.StatusCode != http.StatusOK:
		return nil, c.refusal(response, body)
	}
	return decode(body, len(texts))
}

func (c *Client) refusal(response *http.Response, body []byte) error {
	status, detail := response.StatusCode, strings.Join(strings.Fields(string(body)), " ")
	if c.config.Key != "" {
		detail = strings.ReplaceAll(detail, c.config.Key, "…")
	}
	e := &notes.EmbedError{
		Reason: strings.TrimSpace(fmt.Sprintf("the embedding server answered %d %s", status, http.StatusText(status))),
		Detail: fmt.Sprintf("%.300s", detail),
	}
	after := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		e.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		e.RetryAfter = time.Until(date)
	}
	switch status {
	// To a text that is too long llama.cpp answers 500. Ollama cuts it, or else answers 400.
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity, http.StatusInternalServerError:
		e.TooLarge = e.RetryAfter <= 0
	}
	return e
}

// decode puts the vectors in the order of their texts, which the API leaves to
// each one's index.
func decode(body []byte, count int) ([][]float32, error) {
	var reply struct {
		Data []struct {
			Index     int       `json:"index"`
			Embedding []float32 `json:"embedding"`
		} `json:"data"`
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, &notes.EmbedError{Reason: "the embedding server's reply is not a list of vectors", Detail: err.Error()}
	}
	if len(reply.Data) != count {
		return nil, &notes.EmbedError{Reason: fmt.Sprintf("the embedding server gave %d vectors instead of %d", len(reply.Data), count)}
	}
	numbered := false
	for _, item := range reply.Data {
		numbered = numbered || item.Index != 0
	}
	vectors := make([][]float32, count)
	for i, item := range reply.Data {
		if numbered {
			i = item.Index
		}
		if i < 0 || i >= count || vectors[i] != nil {
			return nil, &notes.EmbedError{Reason: "the embedding server numbered its vectors wrongly"}
		}
		vectors[i] = item.Embedding
	}
	return vectors, nil
}
