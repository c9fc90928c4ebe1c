// Bench measures search on any folder of notes, through the Go API: start-up,
// latency, memory and, given judged questions, quality.
//
//	go run ./testscripts/bench ~/notes
//	go run ./testscripts/bench --questions set/questions.jsonl set/notes
//	go run ./testscripts/bench --questions set/questions.jsonl --embed-url URL --embed-model NAME set/notes
//
// It changes nothing in the folder.
package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"notesmcp/notes"
	"notesmcp/notes/embeddings"
	"notesmcp/testscripts/internal/profile"
)

func main() {
	questions := pflag.String("questions", "", `judged questions, a line each: {"text": …, "judged": {path: grade}, "answer": …}`)
	most := pflag.Int("most", 400, "questions to ask, evenly spaced")
	cpuProfile := pflag.String("cpuprofile", "", "write a CPU profile to this file")
	var options notes.Options
	pflag.BoolVar(&options.NoWatch, "no-watch", false, "find changes by comparing, as on macOS and Windows")
	model := embeddings.Config{Key: os.Getenv("NOTES_EMBED_KEY")}
	pflag.StringVar(&model.URL, "embed-url", "", "also score search by meaning, with this model server")
	pflag.StringVar(&model.Model, "embed-model", "", "the embedding model")
	pflag.StringVar(&model.QueryPrefix, "embed-query-prefix", "", "text before each query")
	pflag.StringVar(&model.DocumentPrefix, "embed-document-prefix", "", "text before each passage")
	pflag.Parse()
	if pflag.NArg() != 1 || *most < 1 {
		fmt.Fprintln(os.Stderr, "usage: bench [flags] FOLDER\n"+pflag.CommandLine.FlagUsages())
		os.Exit(2)
	}
	if err := profile.Run(*cpuProfile, func() error { return run(pflag.Arg(0), options, model, *questions, *most) }); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(dir string, options notes.Options, model embeddings.Config, questionFile string, most int) (err error) {
	if options.CacheDir, err = os.MkdirTemp("", "notes-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(options.CacheDir)
	nb, err := firstAnswer("first answer, cold", dir, options)
	if err != nil {
		return err
	}
	if err := nb.Close(); err != nil {
		return err
	}
	if nb, err = firstAnswer("first answer, restarted", dir, options); err != nil {
		return err
	}
	defer nb.Close()

	questions, err := loadQuestions(nb, questionFile, most)
	if err != nil {
		return err
	}
	if _, err := ask(nb, "two words", questions, longestWords); err != nil {
		return err
	}
	replies, err := ask(nb, "a question", questions, strings.TrimSpace)
	if err != nil {
		return err
	}
	reportHeap()
	reportQuality(questions, replies)
	if model.URL == "" && model.Model == "" {
		return nil
	}
	if options.Embedder, err = embeddings.New(model); err != nil {
		return err
	}
	fmt.Printf("\nWith %s:\n", model.Model)
	return runWithMeaning(dir, options, questions)
}

func reportHeap() {
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	report("heap in use", "%.1f MB", float64(memory.HeapAlloc)/1e6)
}

func report(name, format string, args ...any) {
	fmt.Printf("%-26s%s\n", name, fmt.Sprintf(format, args...))
}

func firstAnswer(name, dir string, options notes.Options) (*notes.Notebook, error) {
	began := time.Now()
	nb, err := notes.Open(dir, options)
	if err != nil {
		return nil, err
	}
	if _, err := nb.Search(context.Background(), notes.Query{Text: "first answer"}); err != nil {
		nb.Close()
		return nil, err
	}
	report(name, "%v", time.Since(began).Round(100*time.Microsecond))
	return nb, nil
}

// ask searches for what query makes of each question, and reports the times.
func ask(nb *notes.Notebook, name string, questions []question, query func(string) string) ([]notes.Results, error) {
	var replies []notes.Results
	var times []time.Duration
	for _, q := range questions {
		began := time.Now()
		reply, err := nb.Search(context.Background(), notes.Query{Text: query(q.Text)})
		if err != nil {
			return nil, fmt.Errorf("%q: %w", q.Text, err)
		}
		replies, times = append(replies, reply), append(times, time.Since(began).Round(time.Microsecond))
	}
	slices.Sort(times)
	report(name, "%v median, %v at the 95th percentile", times[len(times)/2], times[len(times)*95/100])
	return replies, nil
}

func longestWords(text string) string {
	words := strings.Fields(text)
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return strings.Join(words[:min(2, len(words))], " ")
}
