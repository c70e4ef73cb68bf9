package admin_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/studio/check"
)

// rhinoLog runs the log's script on the real engine, over real files. The stand-in only stores the dataset.
type rhinoLog struct {
	t          *testing.T
	dir        string
	properties map[string]string
	stdin      io.Writer
	stdout     *bufio.Reader
	source     string
	beforeRun  func(body []byte) []byte
}

func startRhinoLog(t *testing.T) (*rhinoLog, *admin.Service) {
	t.Helper()
	const engine = "/usr/share/java/js.jar"
	java, javaErr := exec.LookPath("java")
	_, engineErr := os.Stat(engine)
	if err := cmp.Or(javaErr, engineErr); err != nil {
		stop := t.Skipf
		if os.Getenv("FLUIG_TEST_RHINO") == "1" {
			stop = t.Fatalf
		}
		stop("this check needs Debian's rhino: %v", err)
	}
	cmd := exec.CommandContext(t.Context(), java, "-XX:TieredStopAtLevel=1", "-Duser.timezone=GMT-04:00", "-cp", engine,
		"org.mozilla.javascript.tools.shell.Main", "-version", "150", "-opt", "-1", "testdata/host.js")
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	testkit.NoError(t, cmp.Or(inErr, outErr, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	r := &rhinoLog{t: t, dir: t.TempDir(), stdin: stdin, stdout: bufio.NewReader(stdout)}
	r.properties = map[string]string{"jboss.server.log.dir": r.dir, "jboss.node.name": "one"}
	return r, admin.New(testkit.Start(t).Intercepted(r.forward))
}

func (r *rhinoLog) forward(req *http.Request, next http.RoundTripper) (*http.Response, error) {
	if req.Method != http.MethodPost || !strings.Contains(req.URL.Path, "/ecm/dataset/") {
		return next.RoundTrip(req)
	}
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	if strings.HasSuffix(req.URL.Path, "/datasets") && r.beforeRun != nil {
		body = r.beforeRun(body)
	}
	var in struct {
		DatasetImpl string
		Constraints json.RawMessage
	}
	testkit.NoError(r.t, json.Unmarshal(body, &in))
	if in.DatasetImpl != "" {
		for _, finding := range check.Script(check.Dataset, "scratch", "", in.DatasetImpl, check.ES5) {
			if finding.IsError() || finding.Rule == "dialect" {
				r.t.Errorf("the script is not plain ES5: %+v", finding)
			}
		}
		r.source = in.DatasetImpl
		return next.RoundTrip(req)
	}
	testkit.NoError(r.t, json.NewEncoder(r.stdin).Encode(map[string]any{"source": r.source, "constraints": in.Constraints, "properties": r.properties}))
	line, err := r.stdout.ReadString('\n')
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(line)), Request: req}, err
}

func (r *rhinoLog) write(name, text string) {
	file, err := os.OpenFile(filepath.Join(r.dir, name), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	testkit.NoError(r.t, err)
	_, err = file.WriteString(text)
	testkit.NoError(r.t, cmp.Or(err, file.Close()))
}

var logStart = time.Date(2026, 7, 25, 0, 0, 0, 0, time.FixedZone("", -4*3600))

// numbered is entry n, written n seconds after logStart. Most have several lines, so that ranges cut through entries.
func numbered(n int) string {
	return fmt.Sprintf("%s INFO  [a.ScriptingLog] (Thread-2 (pool)) entry %d ação%s", logStart.Add(time.Duration(n)*time.Second).Format("2006-01-02 15:04:05,000"),
		n, strings.Repeat("\n\tand "+strings.Repeat("é", 100), n%5))
}

func numberedLines(from, to int) (entries []string) {
	for n := from; n <= to; n++ {
		entries = append(entries, numbered(n))
	}
	return entries
}

func wantEntries(t *testing.T, got []admin.LogEntry, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i].String() != want[i] {
			t.Fatalf("entry %d is %q, want %q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d entries, want %d", len(got), len(want))
	}
}

func TestLogOnRhino(t *testing.T) {
	t.Parallel()
	r, service := startRhinoLog(t)
	fill := func(name string, from, to int, end string) {
		r.write(name, strings.ReplaceAll(strings.Join(numberedLines(from, to), "\n")+"\n", "\n", end))
	}
	_, err := service.Log(t.Context(), admin.LogOptions{})
	testkit.WantError(t, err, fluig.ErrUnsupported, "there is no server.log")

	fill("server.log.2026-07-23", 1, 10, "\n")
	fill("server.log.2026-07-24", 11, 20, "\r\n")
	fill("server.log", 21, 2600, "\n") // over two ranges
	r.write("audit.log", numbered(9999)+"\n")
	read := func(opts admin.LogOptions) admin.Log {
		log, err := service.Log(t.Context(), opts)
		testkit.NoError(t, err)
		return log
	}
	wantEntries(t, read(admin.LogOptions{Since: logStart.Add(5 * time.Second).UTC()}).Entries, numberedLines(5, 2600))
	if log := read(admin.LogOptions{Limit: 3}); !log.Truncated || log.Host != "one" || log.Entries[0].Thread != "Thread-2 (pool)" {
		t.Errorf("got %+v", log)
	}

	const stderr = "2026-07-25 01:00:00,000 ERROR [stderr] (default task-1) "
	r.write("server.log", stderr+"java.io.IOException: no\n"+stderr+"\tat a.B.c(B.java:1)\n"+stderr+"Caused by: x\n2026-07-25 01:00:01,000 SEV")
	wantEntries(t, read(admin.LogOptions{Level: "warn", Match: regexp.MustCompile(`B\.java`), Since: logStart.Add(time.Hour)}).Entries,
		[]string{stderr + "java.io.IOException: no\n\tat a.B.c(B.java:1)\nCaused by: x"})

	// The script opens no name that is not a server.log of its own listing.
	r.beforeRun = func(body []byte) []byte {
		return bytes.ReplaceAll(body, []byte(hex.EncodeToString([]byte("server.log"))), []byte(hex.EncodeToString([]byte("audit.log"))))
	}
	_, err = service.Log(t.Context(), admin.LogOptions{})
	testkit.WantError(t, err, fluig.ErrUnsupported, "there is no server.log")
	r.beforeRun, r.properties["jboss.server.log.dir"] = nil, filepath.Join(r.dir, "absent")
	_, err = service.Log(t.Context(), admin.LogOptions{})
	testkit.WantError(t, err, fluig.ErrUnsupported, "does not let a dataset read its log")

	r.dir = t.TempDir()
	r.properties["jboss.server.log.dir"] = r.dir
	fill("server.log", 1, 2, "\n")
	testFollowing(t, r, service, []func(){
		func() { fill("server.log", 3, 1300, "\n") },
		func() {
			fill("server.log", 1301, 1305, "\n")
			testkit.NoError(t, os.Rename(filepath.Join(r.dir, "server.log"), filepath.Join(r.dir, "server.log.2026-07-25")))
			fill("server.log", 1306, 2700, "\n") // already longer than the old one
		},
		func() { r.properties["jboss.node.name"] = "two" },
	})
}

// testFollowing takes the next step whenever all that was written has been shown.
func testFollowing(t *testing.T, r *rhinoLog, service *admin.Service, steps []func()) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var shown []admin.LogEntry
	looks := 0
	r.beforeRun = func(body []byte) []byte {
		if looks++; looks > 50 {
			stop()
		}
		return body
	}
	var warned []string
	_, err := service.FollowLog(ctx, admin.LogOptions{}, time.Millisecond, func(part admin.Log) error {
		if shown, warned = append(shown, part.Entries...), append(warned, part.Warnings...); len(warned) > 0 {
			stop()
		} else if i := slices.Index([]int{2, 1300, 2700}, len(shown)); i >= 0 {
			steps[i]()
		}
		return nil
	})
	testkit.NoError(t, err)
	wantEntries(t, shown, numberedLines(1, 2700))
	if len(warned) != 1 || !strings.Contains(warned[0], "node two answers now") {
		t.Errorf("the warnings are %q", warned)
	}
}
