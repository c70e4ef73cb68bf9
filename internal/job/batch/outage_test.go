package batch_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// An outage that also spoils the reading back must not make a write that happened look safe to resend.
func TestAnOutageRepeatsNoItem(t *testing.T) {
	if testing.Short() {
		t.Skip("48 stand-ins")
	}
	kinds := []fluigtest.FaultKind{fluigtest.LostAnswer, fluigtest.LostRequest, fluigtest.Malformed, fluigtest.Unavailable,
		fluigtest.BlockPage, fluigtest.HTMLPage, fluigtest.ServerError, fluigtest.Expired401}
	for _, job := range []struct{ command, input, list string }{
		{start, "valor\n1\n", "request list --process compras"},
		{"card create 21 --input in.csv", "valor\n1\n", "card list 21"},
		{"request move --input in.csv --field aprovado=sim", "request\n108\n", "task list --request 108 --status COMPLETED --assignee me"},
	} {
		for _, kind := range kinds {
			for spared, when := range []string{"from the write", "after the write"} {
				t.Run(fmt.Sprint(job.command, "/", kind, "/", when), func(t *testing.T) {
					w := newWorld(t, job.input)
					count := func() int {
						return strings.Count(w.Want(0, strings.Fields(job.list+" --format jsonl --env teste")...).Stdout, "\n")
					}
					before, written := count(), false
					w.Server.Inject(fluigtest.Fault{Kind: kind, Skip: spared, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool {
						written = written || r.Write
						return written && !r.Session
					}})
					command := strings.Fields(job.command + " --retry-failed --yes --env teste")
					var first report
					testkit.NoError(t, json.Unmarshal([]byte(w.Run(command...).Stdout), &first))
					w.Server.ClearFaults()
					w.editJournal(first, longAgo)
					w.Run(command...) // it may only learn that the item failed
					w.Want(0, command...)
					if made := count() - before; made != 1 {
						t.Errorf("it took effect %d times; the first run left it %s", made, first.statuses())
					}
				})
			}
		}
	}
}
