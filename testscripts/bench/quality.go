package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"notesmcp/notes"
)

type question struct {
	Text   string
	Judged map[string]float64 // path to grade
	Answer string
}

// loadQuestions returns at most so many questions from a file or, with none,
// the titles of notes, each of which should find its note.
func loadQuestions(nb *notes.Notebook, file string, most int) (some []question, err error) {
	var all []question
	if file == "" {
		all, err = titles(nb)
	} else {
		all, err = readQuestions(file)
	}
	if err == nil && len(all) == 0 {
		err = errors.New("there is nothing to ask")
	}
	for i := 0; i < len(all); i += (len(all) + most - 1) / most {
		some = append(some, all[i])
	}
	return some, err
}

func readQuestions(name string) (questions []question, err error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for lines := json.NewDecoder(file); lines.More(); {
		var q question
		if err := lines.Decode(&q); err != nil {
			return nil, fmt.Errorf("%s: question %d: %w", name, len(questions)+1, err)
		}
		questions = append(questions, q)
	}
	return questions, nil
}

func titles(nb *notes.Notebook) (questions []question, err error) {
	for query := (notes.ListQuery{Limit: 200}); ; {
		page, err := nb.List(context.Background(), query)
		if err != nil {
			return nil, err
		}
		for _, note := range page.Notes {
			if strings.TrimSpace(note.Title) != "" {
				questions = append(questions, question{Text: note.Title, Judged: map[string]float64{note.Path: 1}})
			}
		}
		if query.Cursor = page.NextCursor; query.Cursor == "" {
			return questions, nil
		}
	}
}

func reportQuality(questions []question, replies []notes.Results) {
	var gain, answered, characters float64
	for i, q := range questions {
		gain += ndcg(q, replies[i].Hits)
		var snippets []string
		for _, hit := range replies[i].Hits {
			for _, s := range hit.Snippets {
				snippets = append(snippets, s.Text)
				characters += float64(utf8.RuneCountInString(s.Text))
			}
		}
		if q.Answer != "" && strings.Contains(oneLine(strings.Join(snippets, " ")), oneLine(q.Answer)) {
			answered++
		}
	}
	n := float64(len(questions))
	report("nDCG@10", "%.3f over %d questions", gain/n, len(questions))
	if questions[0].Answer != "" {
		report("answer in the snippets", "%.1f%%, in a mean of %.0f characters", 100*answered/n, characters/n)
	}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func ndcg(q question, hits []notes.Hit) float64 {
	var got []float64
	for _, hit := range hits {
		got = append(got, q.Judged[hit.Path])
	}
	ideal := slices.Sorted(maps.Values(q.Judged))
	slices.Reverse(ideal)
	if dcg(ideal) == 0 {
		return 0
	}
	return dcg(got) / dcg(ideal)
}

func dcg(grades []float64) (sum float64) {
	for rank, grade := range grades[:min(len(grades), 10)] {
		sum += grade / math.Log2(float64(rank+2))
	}
	return sum
}
