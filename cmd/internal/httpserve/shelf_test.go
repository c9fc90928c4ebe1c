package httpserve

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"notesmcp/dispatch"
	"notesmcp/notes"
)

func TestShelfIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		open := func(string) (*notes.Notebook, error) { return notes.OpenFS(fstest.MapFS{}, notes.Options{}) }
		s := &shelf{open: open, log: slog.Default(), books: map[string]*shelved{}}
		defer s.close()
		request := func(caller string) (*notes.Notebook, context.CancelFunc, error) {
			ctx, end := context.WithCancel(dispatch.WithCaller(context.WithValue(t.Context(), notebookKey{}, s), caller))
			notebook, err := Notebook(ctx)
			return notebook, end, err
		}
		var notebooks []*notes.Notebook
		var ends []context.CancelFunc
		wantClosed := func(want ...int) {
			t.Helper()
			synctest.Wait()
			var closed []int
			for n, notebook := range notebooks {
				if _, err := notebook.Search(t.Context(), notes.Query{Text: "x"}); errors.Is(err, notes.ErrUnavailable) {
					closed = append(closed, n)
				}
			}
			if fmt.Sprint(closed) != fmt.Sprint(want) {
				t.Fatalf("notebooks %v are closed, want %v", closed, want)
			}
		}

		if _, _, err := request(""); err == nil {
			t.Error("a request with no caller got a notebook")
		}
		for n := range maxNotebooks {
			notebook, end, _ := request(fmt.Sprint(n))
			notebooks, ends = append(notebooks, notebook), append(ends, end)
		}
		time.Sleep(2 * notebookIdle)
		if _, _, err := request("late"); err == nil || !strings.Contains(err.Error(), "limit of 256") {
			t.Errorf("with all in use: %v", err)
		}
		wantClosed()

		for _, n := range []int{7, 3} {
			ends[n]()
			time.Sleep(time.Second)
		}
		if _, _, err := request("late"); err != nil {
			t.Error(err)
		}
		wantClosed(7)
		time.Sleep(notebookIdle)
		wantClosed(3, 7)
		if again, _, err := request("3"); err != nil || again == notebooks[3] {
			t.Errorf("it was not opened anew: %v", err)
		}
	})
}
