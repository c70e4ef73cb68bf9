package batch_test

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

const start = "request start compras --input in.csv"

// world runs batches through the command line.
type world struct {
	*shell.World
	t *testing.T
}

type report struct {
	Batch, Journal, UndoID string
	Sample                 []struct{ Row int }
	Items                  []struct {
		Row, ID int
		Status  string
	}
	said string
}

func (r report) statuses() string {
	var list []string
	for _, item := range r.Items {
		list = append(list, item.Status)
	}
	return strings.Join(list, " ")
}

func newWorld(t *testing.T, input string) world {
	t.Parallel()
	w := world{shell.Start(t), t}
	w.WriteFile("in.csv", input)
	return w
}

// run wants a confirmed command to end with that status, after that many writes, with items in those statuses.
func (w world) run(command string, status, writes int, statuses string, phrases ...string) (r report) {
	w.t.Helper()
	before := len(w.Server.Writes())
	got := w.Want(status, append(strings.Fields(command), "--env", "teste", "--yes")...)
	if got.Stdout != "" {
		testkit.NoError(w.t, json.Unmarshal([]byte(got.Stdout), &r))
	}
	r.said = got.Stdout + got.Stderr
	if sent := len(w.Server.Writes()) - before; sent != writes || r.statuses() != statuses {
		w.t.Fatalf("%s: %d writes and %q, want %d and %q\n%s", command, sent, r.statuses(), writes, statuses, r.said)
	}
	for _, phrase := range phrases {
		if !strings.Contains(r.said, phrase) {
			w.t.Fatalf("%s did not say %q:\n%s", command, phrase, r.said)
		}
	}
	return r
}

func (w world) wantFields(request int, want map[string]string) {
	w.t.Helper()
	var card map[string]string
	w.JSON(&card, "request", "card", fmt.Sprint(request), "--env", "teste")
	for name, value := range want {
		if card[name] != value {
			w.t.Errorf("request %d has %q, want %s=%q", request, card, name, value)
		}
	}
}

func (w world) editJournal(r report, edit func(string) string) {
	data, err := os.ReadFile(r.Journal)
	testkit.NoError(w.t, err)
	testkit.NoError(w.t, os.WriteFile(r.Journal, []byte(edit(string(data))), 0o600))
}

// dropResults leaves a journal as a crash would after every item was sent.
func dropResults(journal string) string {
	return regexp.MustCompile(`.*"status":"(done|failed|partial|pending)".*\n`).ReplaceAllString(journal, "")
}

func longAgo(journal string) string {
	return regexp.MustCompile(`"time":"\d{4}`).ReplaceAllString(journal, `"time":"2020`)
}

func itoa(n int) string { return fmt.Sprint(n) }
