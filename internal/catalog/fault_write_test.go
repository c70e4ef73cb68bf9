package catalog_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

// script prepares a world, and returns the command to run in it.
type script func(*testing.T) (*shell.World, []string)

func caseScript(name string) script {
	return func(t *testing.T) (*shell.World, []string) {
		x := start(t, name)
		return x.World, x.commandLine(x.confirmed())
	}
}

func batchScript(command, rows string) script {
	return func(t *testing.T) (*shell.World, []string) {
		w := shell.Start(t)
		w.WriteFile("in.csv", rows)
		return w, strings.Fields(command + " --input in.csv --concurrency 1 --env teste --yes")
	}
}

// undoScript undoes what another script did. It skips the test if that cannot be undone.
func undoScript(first script) script {
	return func(t *testing.T) (*shell.World, []string) {
		w, args := first(t)
		var result struct {
			UndoID     string
			Reversible *bool
		}
		if json.Unmarshal([]byte(w.Want(0, args...).Stdout), &result) != nil || result.UndoID == "" || result.Reversible != nil {
			t.Skip("there is nothing to undo")
		}
		return w, []string{"undo", result.UndoID, "--env", "teste", "--yes"}
	}
}

// eachWrite runs test on every operation that writes, on batches, and on undoing them.
// thorough is true for the scripts that get every fault even in a quick run.
func eachWrite(t *testing.T, test func(t *testing.T, s script, thorough bool)) {
	if testing.Short() {
		t.Skip("it is not short")
	}
	t.Parallel()
	scripts := map[string]script{
		"batch/start":  batchScript("request start compras", "valor\n1\n1\n"),
		"batch/move":   batchScript("request move", "request;aprovado\n108;sim\n"),
		"batch/cancel": batchScript("request cancel", "request;reason\n109;x\n"),
		"batch/create": batchScript("card create 22", "nome\nAço\nAço\n"),
		"batch/update": batchScript("card update 21", "card;valor\n26;3\n"),
	}
	for name, c := range allCases {
		if o := opOf(name); o != nil && c.Endless == "" && writeCase(o, c) && o.Fields()[0].Name == "env" && !cannotGoBack[name] || name == "fluig_project_deploy" {
			scripts[strings.TrimPrefix(name, "fluig_")] = caseScript(name)
		}
	}
	for name, s := range maps.Clone(scripts) {
		if name != "project_deploy" { // its new process cannot be withdrawn
			scripts["undo of "+name] = undoScript(s)
		}
	}
	quick := []string{"project_deploy/update", "undo of project_deploy/update", "undo of card_save/delete", "undo of process_version_delete", "undo of batch/create"}
	for _, name := range slices.Sorted(maps.Keys(scripts)) {
		isBatch, isMain := strings.HasPrefix(name, "batch/"), !strings.Contains(name, "/") && !strings.HasPrefix(name, "undo of")
		if *exhaustive || isBatch || isMain || slices.Contains(quick, name) {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, scripts[name], *exhaustive || isBatch)
			})
		}
	}
}

// writeRun is what a command did to a server.
type writeRun struct {
	shell.Outcome
	requests []fluigtest.Request // without those of logging in
	server   string
}

func runScript(w *shell.World, args []string) writeRun {
	sent := len(w.Server.Requests())
	got := w.Run(args...)
	return writeRun{got, withoutLogins(w.Server.Requests()[sent:]), w.Server.Snapshot()}
}

func withoutLogins(requests []fluigtest.Request) []fluigtest.Request {
	return slices.DeleteFunc(requests, func(r fluigtest.Request) bool { return r.Session })
}

var scratchName = regexp.MustCompile(`ds_mcp_\w+`)

func routeOf(r fluigtest.Request) string { return scratchName.ReplaceAllString(r.String(), "SCRATCH") }

func countWrites(requests []fluigtest.Request) map[string]int {
	counts := map[string]int{}
	for _, r := range requests {
		if r.Write {
			counts[routeOf(r)]++
		}
	}
	return counts
}

// doubt is a way to hide that a write was applied.
type doubt struct {
	name   string
	status int // of the answer that replaces Fluig's
	body   string
	// Without a status, the connection closes, and the write lands after this many further requests or after the command.
	landsAfter int
}

const afterTheCommand = 1 << 30

var doubts = []doubt{
	{name: "applied then 500", status: 500, body: `{"message":"Internal server error"}`},
	{name: "applied then 503", status: 503, body: "<html><body>Service Unavailable</body></html>"},
	{name: "applied late", landsAfter: 1},
	{name: "applied after the command", landsAfter: afterTheCommand},
	{name: "applied then a crash", status: 500, body: "java.lang.NullPointerException"},
}

// gateway strikes one request: the one after skip others of the same route.
type gateway struct {
	doubt
	target fluigtest.Request
	skip   int

	mu     sync.Mutex
	struck bool
	held   func()
}

func (g *gateway) forward(req *http.Request, next http.RoundTripper) (*http.Response, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	seen := fluigtest.Request{Method: req.Method, Path: req.URL.Path}
	var body []byte
	if req.Body != nil && req.Body != http.NoBody {
		body, _ = io.ReadAll(req.Body) // it comes from memory or from a test's file
		req = req.Clone(req.Context())
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	if bytes.Contains(body, []byte(g.target.Operation+">")) || bytes.Contains(body, []byte(g.target.Operation+" xmlns")) {
		seen.Operation = g.target.Operation
	}
	if routeOf(seen) == routeOf(g.target) {
		g.skip--
	}
	if g.struck || g.skip >= 0 {
		resp, err := next.RoundTrip(req)
		if g.held != nil {
			if g.landsAfter--; g.landsAfter == 0 {
				g.land()
			}
		}
		return resp, err
	}
	g.struck = true
	late := req.Clone(context.Background())
	g.held = func() {
		if resp, err := next.RoundTrip(late); err == nil {
			_ = resp.Body.Close()
		}
	}
	if g.status == 0 {
		return nil, io.EOF
	}
	g.land()
	return &http.Response{StatusCode: g.status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(g.body)), Request: req}, nil
}

func (g *gateway) land() {
	if g.held != nil {
		g.held()
	}
	g.held = nil
}

// TestFaultsAfterAWrite applies each write and hides that from the command. Then it does what the message suggests.
func TestFaultsAfterAWrite(t *testing.T) {
	eachWrite(t, func(t *testing.T, s script, thorough bool) {
		w, args := s(t)
		usual := runScript(w, args)
		if usual.Status != 0 {
			t.Fatalf("exit %d without a fault: %s", usual.Status, usual.Stderr)
		}
		repeatable := sync.OnceValue(func() bool { return runScript(s(t)).server == usual.server }) // or else the data holds a nonce
		all := doubts
		if args[0] == "deploy" && *exhaustive { // at each point of the rollback
			for n := 2; n < 30; n++ {
				all = append(slices.Clip(all), doubt{name: fmt.Sprint("applied after ", n, " requests"), landsAfter: n})
			}
		}
		for at, request := range usual.requests {
			for i, d := range all {
				if !request.Write || !thorough && i != (at+len(t.Name()))%len(all) {
					continue
				}
				earlier := slices.DeleteFunc(slices.Clone(usual.requests[:at]), func(r fluigtest.Request) bool { return routeOf(r) != routeOf(request) })
				t.Run(fmt.Sprint(d.name, "@", at), func(t *testing.T) {
					checkDoubt(t, s, &gateway{doubt: d, target: request, skip: len(earlier)}, usual, repeatable)
				})
			}
		}
	})
}

var (
	invitesRerun = regexp.MustCompile(`the same (command|undo)|safe to try again|try again later`)
	deniesWrite  = regexp.MustCompile(`NOT_DONE|nothing was|"status": "(pending|failed)"`)
)

func checkDoubt(t *testing.T, s script, g *gateway, usual writeRun, repeatable func() bool) {
	w, args := s(t)
	if args[0] == "deploy" {
		checkDoubtfulDeploy(t, w, args, g)
		return
	}
	sent := len(w.Server.Requests())
	got := runThrough(t, w, args, g)
	said := got.Stdout + got.Stderr
	fail := func(problem string) {
		t.Helper()
		t.Errorf("%s, after a fault at %s\nexit %d\n%.1500s%s", problem, g.target, got.Status, got.Stdout, got.Stderr)
	}
	// The upkeep of a scratch dataset is not the user's write, which then really is not done.
	scratchOnly := strings.Contains(said, "nothing was run")
	switch {
	case got.Status == 0 && got.server != usual.server && !admission.MatchString(said) && repeatable():
		fail("success was reported, and the server holds something else")
	case got.Status != 0 && got.Status != exitUnsettled && !scratchOnly:
		fail("a plain failure was reported, and the write was applied")
	case got.Status != 0 && deniesWrite.MatchString(said) && !scratchOnly:
		fail("the message denies a write that was applied")
	}
	if got.Status != 0 && !scratchOnly && invitesRerun.MatchString(got.Stderr) {
		if got = runScript(w, args); got.Status != 0 || got.server != usual.server && repeatable() {
			fail("the suggested rerun did not finish the work")
		}
	}
	allowed := countWrites(usual.requests)
	for route, times := range countWrites(w.Server.Requests()[sent:]) {
		if times > max(allowed[route], 1) {
			fail(fmt.Sprintf("%s arrived %d times", route, times))
		}
	}
}

func runThrough(t *testing.T, w *shell.World, args []string, g *gateway) writeRun {
	w.Proxy = g.forward
	got := runScript(w, args)
	if w.Proxy = nil; !g.struck {
		t.Fatalf("%s was never sent", g.target)
	}
	g.land()
	got.server = w.Server.Snapshot()
	return got
}

// checkDoubtfulDeploy judges by what differs from the project, because a rollback writes too.
func checkDoubtfulDeploy(t *testing.T, w *shell.World, args []string, g *gateway) {
	diff := func() shell.Outcome { return w.Run("diff", "--env", "teste", "--exit-code", "--format", "text") }
	inUse := func() (versions struct{ Items []struct{ Version int } }) {
		w.JSON(&versions, "process", "versions", "compras", "--env", "teste", "--jq", "{items: [.. | objects | select(.inUse == true)]}")
		return versions
	}
	before, wasInUse := diff(), inUse()
	got := runThrough(t, w, args, g)
	said := fmt.Sprintf("after a fault at %s\nexit %d\n%s", g.target, got.Status, got.Stderr)
	isLive := !slices.Equal(inUse().Items, wasInUse.Items)
	switch after := diff(); {
	case got.Status == 0 && after.Status != 0:
		t.Errorf("success was reported, and the server differs, %s%s", said, after.Stdout)
	case got.Status != 0 && got.Status != exitUnsettled && (isLive || differing(after.Stdout) != differing(before.Stdout)):
		t.Errorf("a rollback was reported, and the server has changed, %s%s", said, after.Stdout)
	case isLive && strings.Contains(got.Stderr, "stays as a draft"):
		t.Errorf("a released version was reported as a draft, %s", said)
	}
	if got.Status != 0 {
		again := w.Run(args...)
		if after := diff(); again.Status != 0 || after.Status != 0 {
			t.Errorf("deploying again did not finish the work, %s%s%s", said, again.Stderr, after.Stdout)
		}
	}
}

// differing keeps the lines of a diff that show content.
func differing(diff string) string {
	return strings.Join(regexp.MustCompile(`(?m)^\s*[-+][^-+].*`).FindAllString(diff, -1), "\n")
}
