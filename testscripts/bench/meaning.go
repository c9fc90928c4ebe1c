package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"notesmcp/notes"
)

// runWithMeaning embeds the whole folder, and asks the questions again.
func runWithMeaning(dir string, options notes.Options, questions []question) error {
	began := time.Now()
	nb, err := notes.Open(dir, options)
	if err != nil {
		return err
	}
	defer nb.Close()
	passages := 0
	if err := nb.Embed(context.Background(), func(_, total int) { passages = total }); err != nil {
		return err
	}
	report("embedding", "%d passages in %v", passages, time.Since(began).Round(time.Millisecond))
	replies, err := ask(nb, "a question", questions, strings.TrimSpace)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		if strings.Contains(reply.Notice, "by keywords") {
			return fmt.Errorf("the score would not be the model's: %s", reply.Notice)
		}
	}
	reportQuality(questions, replies)
	return nil
}
