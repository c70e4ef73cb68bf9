package catalog_test

import (
	"context"
	"flag"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	plantedPassword = "planted&<pass> 4Zq9"
	auditFile       = "audit.log"
	harFile         = "traffic.har"
	exitUsage       = 2
	exitNotFound    = 4
	exitUnsettled   = 6
)

var (
	expiries = []fluigtest.FaultKind{fluigtest.Expired401, fluigtest.Expired500, fluigtest.ExpiredLoginPage, fluigtest.ExpiredSAML}
	faults   = append([]fluigtest.FaultKind{fluigtest.Unavailable, fluigtest.RateLimited, fluigtest.BlockPage, fluigtest.HTMLPage, fluigtest.EchoError,
		fluigtest.CutBody, fluigtest.Hang, fluigtest.LostAnswer, fluigtest.LostRequest, fluigtest.Malformed}, expiries...)

	// A result that differs from the usual one is honest only if it says what went wrong.
	admission = regexp.MustCompile(`HTTP \d{3}|web (page|filter)|connection broke|unexpected answer|no complete answer|IOException|ould not`)
)

// ending is all that a run leaves behind.
type ending struct {
	shell.Outcome
	server        string            // digest of its data
	changed       bool              // by the run
	before, after map[string]string // the sandbox's files
	requests      []fluigtest.Request
	sends         map[string]int // of each write, by its whole text
	secrets       []string
	records       string // the audit log and the HAR file
}

var exhaustive = flag.Bool("exhaustive", false, "try each fault at each request of each case")

// TestFaults runs every operation under each fault. The faults take turns over
// its requests, and each write loses its answer.
func TestFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("it is not short")
	}
	eachCase(t, func(o *op.Op, _ opCase) bool { return o.Fields()[0].Name == "env" }, func(t *testing.T, name string) {
		if strings.Contains(name, "/") && !*exhaustive {
			t.Skip("further cases run under -exhaustive")
		}
		usual := runWith(t, name, "", -1)
		if usual.Status != 0 {
			t.Fatalf("exit %d without a fault: %s", usual.Status, usual.Stderr)
		}
		if usual.changed && runWith(t, name, "", -1).server != usual.server {
			usual.server = "" // the data holds a nonce
		}
		var runs errgroup.Group
		runs.SetLimit(8) // much of the time goes in pauses before retries
		for at, request := range usual.requests {
			for i, kind := range faults {
				if strings.HasPrefix(request.Path, "/ws") && slices.Contains(expiries, kind) {
					continue // RM has no session that could expire
				}
				inTurn := at == (i+len(name))%len(usual.requests)
				if !*exhaustive && !inTurn && (kind != fluigtest.LostAnswer || !request.Write) {
					continue
				}
				runs.Go(func() error {
					t.Run(fmt.Sprint(kind, "@", at), func(t *testing.T) {
						got := runWith(t, name, kind, at)
						for _, problem := range got.problems(usual, kind, opOf(name)) {
							t.Errorf("%s, after a fault at %s\nexit %d\n%.1500s%s", problem, request, got.Status, got.Stdout, got.Stderr)
						}
					})
					return nil
				})
			}
		}
		_ = runs.Wait()
	})
}

// runWith runs a case, with a fault at its request number at.
func runWith(t *testing.T, name string, kind fluigtest.FaultKind, at int) ending {
	x := start(t, name)
	x.plantPassword()
	ctx, giveUp := context.WithCancelCause(t.Context())
	defer giveUp(nil)
	var seen atomic.Int32
	x.server().Inject(fluigtest.Fault{Kind: kind, Match: func(r fluigtest.Request) bool {
		strikes := !r.Session && int(seen.Add(1)) == at+1
		if strikes && kind == fluigtest.Hang {
			giveUp(context.DeadlineExceeded) // as --timeout would, without the wait
		}
		return strikes
	}})
	args, recorded := x.commandLine(x.confirmed(), "--audit-log", auditFile, "--har", harFile), len(x.Traffic.Exchanges())
	e := ending{before: x.files(), sends: map[string]int{}, secrets: []string{"4Zq9"}}
	e.Outcome = x.RunWith(ctx, "", args...)
	e.server, e.after, e.Stdout = x.server().Snapshot(), x.files(), x.Masked(e.Stdout)
	e.changed, e.records = e.server != x.before, x.ReadFile(auditFile)+x.ReadFile(harFile)
	e.requests = slices.DeleteFunc(x.requests(), func(r fluigtest.Request) bool { return r.Session })
	for _, exchange := range x.Traffic.Exchanges()[recorded:] {
		// Scripts that read share this route with those that write, and are repeated when they never started.
		neverRan := exchange.URL.Path == "/api/public/ecm/dataset/datasets" &&
			(exchange.Status == http.StatusTooManyRequests || exchange.Status == http.StatusServiceUnavailable)
		if !neverRan && slices.ContainsFunc(e.requests, func(r fluigtest.Request) bool {
			return r.Write && r.Method == exchange.Method && r.Path == exchange.URL.Path && strings.Contains(string(exchange.Body), r.Operation)
		}) {
			e.sends[x.Masked(fmt.Sprintf("%s %s %s", exchange.Method, exchange.URL.RequestURI(), exchange.Body))]++
		}
		for _, cookie := range (&http.Response{Header: exchange.ResponseHeader}).Cookies() {
			e.secrets = append(e.secrets, cookie.Value)
		}
		if _, credential, ok := strings.Cut(exchange.Header.Get("Authorization"), " "); ok {
			e.secrets = append(e.secrets, credential)
		}
	}
	return e
}

func (x *trial) plantPassword() {
	x.server().SetPassword(plantedPassword)
	for _, variable := range x.Environ {
		name, value, _ := strings.Cut(variable, "=")
		if host := strings.Replace(name, "_PASS", "_HOST", 1); host != name && value == fluigtest.Password && slices.Contains(x.Environ, host+"="+x.server().URL) {
			x.Setenv(name, plantedPassword)
		}
	}
}

func (x *trial) files() map[string]string {
	files := map[string]string{}
	testkit.NoError(x.t, fs.WalkDir(os.DirFS(x.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && path != auditFile && path != harFile {
			files[path] = x.Masked(x.ReadFile(path))
		}
		return err
	}))
	return files
}

func (e ending) problems(usual ending, kind fluigtest.FaultKind, o *op.Op) (problems []string) {
	check := func(bad bool, format string, args ...any) {
		if bad {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	expired, admitted := slices.Contains(expiries, kind), admission.MatchString(e.Stdout+e.Stderr)
	succeeded := e.Status == 0
	check(strings.Contains(e.Stderr, string(op.ErrInternal)), "a crash, or an error without a code")
	check(expired && !succeeded, "the expired login was not recovered")
	check(e.Status == exitNotFound || e.Status == exitUsage, "the failure was blamed on the user's input")
	check(succeeded && o.Writes == "" && e.Stdout != usual.Stdout && !admitted, "another result passes as success; the usual one is %.1500s", usual.Stdout)
	check(succeeded && usual.changed && !e.changed, "success was reported, and nothing was written")
	check(succeeded && usual.server != "" && e.server != usual.server && !admitted, "success was reported, and the server holds something else")
	check(!succeeded && e.Status != exitUnsettled && e.changed && usual.server != "" && !strings.Contains(e.Stdout+e.Stderr, "rolled back"),
		"a plain failure was reported, and the server was changed")
	for write, times := range e.sends {
		// After an expiry the first one was turned away at the door.
		check(times > max(usual.sends[write], 1) && !expired, "sent %d times: %.200s", times, write)
	}
	for path, content := range e.after {
		_, known := usual.after[path]
		whole := content == usual.after[path] || content == e.before[path]
		check(!known || (!whole && !strings.Contains("/"+path, "/.") && !admitted), "the file %s is partial", path)
	}
	for path := range usual.after {
		_, written := e.after[path]
		check(succeeded && !written, "success was reported without the file %s", path)
	}
	for _, secret := range e.secrets {
		check(strings.Contains(e.Stdout+e.Stderr+e.records, secret), "the secret %s was shown", secret)
	}
	check(!strings.Contains(e.records, o.Tool) || !strings.Contains(e.records, `"entries"`), "the audit line or the HAR file is missing")
	return problems
}
