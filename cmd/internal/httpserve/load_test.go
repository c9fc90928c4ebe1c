package httpserve_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptrace"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"notesmcp/protocol"
	"notesmcp/testscripts/webclient"
)

const (
	pages    = 100 // notes that are only read
	journals = 20  // notes that all clients append to
)

// A worker is one client of the load test.
type worker struct {
	*webclient.Client
	number, requests int
	random           *rand.Rand
	written          []string // lines that the server acknowledged
	abandoned        []string // lines sent by a client that hung up at once
}

// word returns one that only the page holds.
func word(page int) string { return fmt.Sprintf("zq%c%cx", 'a'+page/26, 'a'+page%26) }

func (w *worker) step() {
	page := w.random.IntN(pages)
	w.requests++
	line := fmt.Sprintf("c%dn%d", w.number, w.requests)
	journal := fmt.Sprintf("journal%d", w.number%journals)
	appending := fmt.Sprintf(`{"path":%q,"operation":"append","text":%q}`, journal, line)
	expect := func(tool, arguments, result string) {
		w.Do(w.ToolRequest(tool, arguments)).Expect(fmt.Sprintf(`{"id":%d,"result":{"structuredContent":%s}}`, w.ID, result))
	}
	switch n := w.random.IntN(100); {
	case n < 40:
		expect("search_notes", fmt.Sprintf(`{"query":%q}`, word(page)), fmt.Sprintf(`{"hits":[{"path":"page%d.md"}]}`, page))
	case n < 75:
		expect("get_note", fmt.Sprintf(`{"path":"page%d"}`, page), fmt.Sprintf(`{"body":"It says %s."}`, word(page)))
	case n < 85:
		w.Tool("edit_note", appending)
		w.written = append(w.written, line)
		expect("search_notes", fmt.Sprintf(`{"query":%q,"match":"all"}`, line), fmt.Sprintf(`{"hits":[{"path":"%s.md"}]}`, journal))
	case n < 90:
		w.Listen("notes://" + journal).Body.Close()
	case n < 94:
		w.hangUp(w.ToolRequest("edit_note", appending))
		w.abandoned = append(w.abandoned, line)
	case n < 97:
		w.hangUp(w.ToolRequest("search_notes", `{"query":"says"}`))
	default:
		req := w.ToolRequest("edit_note", appending)
		req.Body, req.GetBody = io.NopCloser(io.LimitReader(req.Body, req.ContentLength/2)), nil
		w.hangUp(req)
	}
}

// hangUp drops the connection as soon as the request is sent.
func (w *worker) hangUp(req *http.Request) {
	ctx, cancel := context.WithCancel(req.Context())
	defer cancel()
	trace := &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { time.AfterFunc(time.Millisecond, cancel) }}
	if resp, err := w.HTTP.Do(req.WithContext(httptrace.WithClientTrace(ctx, trace))); err == nil {
		resp.Body.Close()
	}
}

// usage returns the server's goroutines and live heap, once it has at most as
// many goroutines as wanted or has had ample time to get there.
func (p *product) usage(wanted int) (goroutines, heap int) {
	for range 300 {
		p.http.CloseIdleConnections()
		time.Sleep(100 * time.Millisecond)
		must(fmt.Fprintln(p.stdin))
		must(fmt.Fscanln(p.stdout, &goroutines, &heap))
		if goroutines <= wanted {
			break
		}
	}
	return goroutines, heap
}

func TestLoad(t *testing.T) {
	clients, duration := 20, 2*time.Second
	if os.Getenv("NOTES_TEST_LONG") != "" {
		clients, duration = 200, time.Minute
	}
	var files []string
	for n := range pages {
		files = append(files, fmt.Sprintf("page%d.md", n), "It says "+word(n)+".")
	}
	for n := range journals {
		files = append(files, fmt.Sprintf("journal%d.md", n), "")
	}
	dir := folder(t, files...)
	p := serve(t, hasToken, "--dir", dir, "--write", "--rate-limit", "0")
	p.client(modern, token).Tool("search_notes", `{"query":"says"}`)
	goroutines, heap := p.usage(1 << 30)

	var running sync.WaitGroup
	workers, end := make([]*worker, clients), time.Now().Add(duration)
	for n := range workers {
		revision := protocol.Revisions()[n%2]
		w := &worker{Client: p.client(revision, token), number: n, random: rand.New(rand.NewPCG(1, uint64(n)))}
		workers[n] = w
		running.Go(func() {
			t.Run(string(revision), func(t *testing.T) {
				w.T = t
				for w.Connect(); time.Now().Before(end) || len(w.written) == 0; {
					w.step()
				}
			})
		})
	}
	running.Wait()

	goroutinesAfter, heapAfter := p.usage(goroutines)
	requests, writes := checkJournals(t, dir, workers)
	// What may stay: sessions that have yet to expire, the runtime's spare
	// goroutine records, and the index of the new lines.
	if goroutinesAfter > goroutines || heapAfter > heap+1<<20+500*writes {
		t.Error("the server did not return to where it was")
	}
	t.Logf("%d clients, %d steps, %d acknowledged writes; goroutines %d, then %d; heap %d kB, then %d kB",
		clients, requests, writes, goroutines, goroutinesAfter, heap/1000, heapAfter/1000)
}

// checkJournals demands each acknowledged line once, each abandoned line at
// most once, and no other.
func checkJournals(t *testing.T, dir string, workers []*worker) (requests, writes int) {
	found := map[string]int{}
	for n := range journals {
		for _, line := range strings.Fields(contents(dir, fmt.Sprintf("journal%d.md", n))) {
			found[line]++
		}
	}
	for _, w := range workers {
		requests, writes = requests+w.requests, writes+len(w.written)
		for _, line := range w.written {
			if found[line]--; found[line] < 0 {
				t.Errorf("%s was lost", line)
			}
		}
		for _, line := range w.abandoned {
			found[line]--
		}
	}
	for line, extra := range found {
		if extra > 0 {
			t.Errorf("%s was written once too often", line)
		}
	}
	return requests, writes
}
