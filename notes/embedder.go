package notes

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// An Embedder turns text into vectors that lie close together when the texts
// mean much the same. With one in [Options], a [Best] search also finds notes by
// meaning. Package embeddings has one that calls a model server.
//
// Its methods are called concurrently, and must return when ctx ends. They need
// not retry.
type Embedder interface {
	// Model names all that decides the passages' vectors. Those cached under
	// another name are not used.
	Model() string
	// EmbedPassages returns a vector for each of up to 32 texts, in order.
	EmbedPassages(ctx context.Context, texts []string) ([][]float32, error)
	EmbedQuery(ctx context.Context, text string) ([]float32, error)
}

// An EmbedError says more about an [Embedder]'s failure than any other error can.
type EmbedError struct {
	Reason     string        // fit for a search's notice, which any client sees
	Detail     string        // for the log and [Notebook.Doctor] only
	TooLarge   bool          // fewer or shorter texts may succeed
	RetryAfter time.Duration // nothing is to be sent for so long
}

func (e *EmbedError) Error() string {
	if e.Detail == "" {
		return e.Reason
	}
	return e.Reason + ": " + e.Detail
}

func asEmbedError(err error) *EmbedError {
	if e, ok := errors.AsType[*EmbedError](err); ok {
		return e
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return tooSlow()
	}
	return &EmbedError{Reason: "the embedding model failed", Detail: err.Error()}
}

func tooSlow() *EmbedError { return &EmbedError{Reason: "the embedding model did not answer in time"} }

func badVector(err error) *EmbedError {
	// Some models give zeros for the odd text, so it is worth finding that one.
	return &EmbedError{Reason: "the embedding model gave an unusable vector", Detail: err.Error(), TooLarge: true}
}

func wrongSize(got, want int) *EmbedError {
	return &EmbedError{
		Reason: fmt.Sprintf("the embedding model gave a vector of %d dimensions, and others of %d", got, want),
		Detail: "if it is another model now, give it another name or delete the cache's *.vectors",
	}
}
