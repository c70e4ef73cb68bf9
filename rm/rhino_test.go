package rm_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/studio/check"
	"github.com/go-fluig/go-fluig/rm"
)

// rhino stands between a client and the stand-in, and runs saved scripts on the real engine.
type rhino struct {
	t       *testing.T
	next    http.RoundTripper
	stdin   io.Writer
	stdout  *bufio.Reader
	source  string // of the latest save
	tamper  func(body []byte) []byte
	answers int
}

func startRhino(t *testing.T) *rhino {
	t.Helper()
	const engine, database = "/usr/share/java/js.jar", "/usr/share/java/h2.jar"
	java, javaErr := exec.LookPath("java")
	_, engineErr := os.Stat(engine)
	_, databaseErr := os.Stat(database)
	if err := cmp.Or(javaErr, engineErr, databaseErr); err != nil {
		stop := t.Skipf
		if os.Getenv("FLUIG_TEST_RHINO") == "1" {
			stop = t.Fatalf
		}
		stop("this check needs Debian's rhino and libh2-java: %v", err)
	}
	// Language version 150 has no let, as on Fluig 1.8.
	cmd := exec.CommandContext(t.Context(), java, "-XX:TieredStopAtLevel=1", "-cp", engine+":"+database,
		"org.mozilla.javascript.tools.shell.Main", "-version", "150", "-opt", "-1", "testdata/host.js")
	cmd.Stderr = os.Stderr
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	testkit.NoError(t, cmp.Or(inErr, outErr, cmd.Start()))
	t.Cleanup(func() { _ = cmd.Wait() }) // the context has killed it
	return &rhino{t: t, stdin: stdin, stdout: bufio.NewReader(stdout)}
}

func (r *rhino) RoundTrip(req *http.Request) (*http.Response, error) {
	if strings.Contains(req.URL.Path, "/ecmservices/") { // so that the services are read by SQL
		return &http.Response{StatusCode: http.StatusNotFound, Header: http.Header{}, Body: http.NoBody, Request: req}, nil
	}
	if !strings.Contains(req.URL.Path, "/ecm/dataset/") {
		return r.next.RoundTrip(req)
	}
	body, _ := io.ReadAll(req.Body)
	req.Body = io.NopCloser(bytes.NewReader(body))
	if r.tamper != nil {
		body = r.tamper(body)
	}
	var in struct {
		DatasetImpl string
		Constraints json.RawMessage
	}
	testkit.NoError(r.t, json.Unmarshal(body, &in))
	if in.DatasetImpl == "" {
		r.answers++
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(r.run(in.Constraints))), Request: req}, nil
	}
	// Rhino takes some later syntax in every mode, so the syntax is checked apart.
	if problems := check.Script(check.Dataset, "scratch", "", in.DatasetImpl, check.ES5); slices.ContainsFunc(problems, refused) || servertext.StorageWarning(in.DatasetImpl) != "" {
		r.t.Errorf("a script is not plain ES5: %+v", problems)
	}
	r.source = in.DatasetImpl
	if preview := r.run(nil); !strings.Contains(preview, `"values":[]`) {
		r.t.Errorf("without constraints, a script gave %s", preview)
	}
	return r.next.RoundTrip(req)
}

func (r *rhino) run(constraints json.RawMessage) string {
	testkit.NoError(r.t, json.NewEncoder(r.stdin).Encode(map[string]any{"source": r.source, "constraints": constraints}))
	line, err := r.stdout.ReadString('\n')
	testkit.NoError(r.t, err)
	return line
}

func TestScriptsOnRhinoAndH2(t *testing.T) {
	t.Parallel()
	engine := startRhino(t)
	config := testkit.Start(t).Config
	config.Datasource, config.RM.LoginDataset = "/jdbc/Corpore", "ds_login:u:p"
	client, err := fluig.New(config, fluig.WithMiddleware(func(next http.RoundTripper) http.RoundTripper {
		engine.next = next
		return engine
	}))
	testkit.NoError(t, err)
	s, ctx := rm.New(client), t.Context()
	wantRows := func(sql dataset.SQL, want string) {
		t.Helper()
		table, err := s.QuerySQL(ctx, sql)
		testkit.NoError(t, err)
		wantJSON(t, table.Rows, want)
	}
	const hard = "D'Ávila \"ç\" \\ → 😀 \u2028\n select x from y"

	// NULLs, exact numbers, binary, large text and dates.
	wantRows(dataset.SQL{Text: "SELECT * FROM PESSOA ORDER BY ID"},
		`[{"ID":1,"NOME":"Ana","SALDO":12345678901234567890.10,"FOTO":"0x00ff80","NOTA":"longa","NASCIMENTO":"1988-03-14"},`+
			`{"ID":2,"NOME":null,"SALDO":null,"FOTO":null,"NOTA":null,"NASCIMENTO":null}]`)
	// Accents, emoji and quotes, in the source and as a parameter.
	quoted, _ := json.Marshal(hard)
	wantRows(dataset.SQL{Text: "SELECT " + rm.Quote(hard) + ` "ação", CAST(? AS VARCHAR) B`, Args: []any{hard}}, `[{"ação":`+string(quoted)+`,"B":`+string(quoted)+`}]`)
	// Each type of parameter.
	wantRows(dataset.SQL{Text: "SELECT ID FROM PESSOA WHERE ID = ? AND ID < ? AND ? AND CAST(? AS INT) IS NULL AND SALDO = ?",
		Args: []any{1, 1.5, true, nil, json.Number("12345678901234567890.10")}}, `[{"ID":1}]`)
	// Duplicate labels, zero rows and the row limit.
	wantRows(dataset.SQL{Text: "SELECT ID, NOME AS ID FROM PESSOA ORDER BY 1", MaxRows: 1}, `[{"ID":1,"ID_2":"Ana"}]`)
	wantRows(dataset.SQL{Text: "SELECT ID FROM PESSOA WHERE ID = 0"}, `[]`)

	_, err = s.QuerySQL(ctx, dataset.SQL{Text: "SELECT * FROM NADA"})
	testkit.WantError(t, err, fluig.ErrRefused, `Table "NADA" not found`)
	_, err = s.QuerySQL(ctx, dataset.SQL{Text: "SELECT 1", Datasource: "/jdbc/Nada"})
	testkit.WantError(t, err, fluig.ErrConfig, "/jdbc/Nada")

	// None of these may change a row.
	rename := dataset.SQL{Text: "UPDATE PESSOA SET NOME = ? WHERE ID > 0", Args: []any{hard}}
	count := dataset.SQL{Text: "SELECT COUNT(*) N FROM PESSOA WHERE NOME = ?", Args: []any{hard}, Datasource: "/jdbc/Managed"}
	_, err = s.ExecSQL(ctx, rename)
	testkit.WantError(t, err, fluig.ErrRefused, "rolled back", "2 rows")
	rename.MaxRows = 2
	_, err = s.ExecSQL(ctx, dataset.SQL{Text: rename.Text, Args: rename.Args, MaxRows: 2, Datasource: "/jdbc/Managed"})
	testkit.WantError(t, err, fluig.ErrUnsupported, "nothing was run")
	engine.tamper = func(body []byte) []byte {
		return bytes.Replace(body, []byte(`"nonce","_initialValue":"`), []byte(`"nonce","_initialValue":"wrong`), 1)
	}
	_, err = s.ExecSQL(ctx, rename)
	testkit.WantError(t, err, fluig.ErrUnknownOutcome, "0 rows")
	engine.tamper = nil
	wantRows(count, `[{"N":0}]`)

	done, err := s.ExecSQL(ctx, rename)
	testkit.NoError(t, err)
	wantJSON(t, done, `{"affected":2}`)
	wantRows(count, `[{"N":2}]`)

	services, _, err := s.Registrations(ctx)
	testkit.NoError(t, err)
	wantJSON(t, services, `[{"name":"wsDataServer","description":"RM","type":"SOAP","url":"http://rm.example","engine":"CXF","authentication":"basic"}]`)

	before := engine.answers
	saved, err := s.SaveRecord(ctx, people, "<P><T><ID>-1</ID><NOME>"+hard+"</NOME></T></P>", rm.SaveOptions{})
	testkit.NoError(t, err)
	wantJSON(t, saved, `{"key":"7"}`)
	if runs := engine.answers - before; runs != 3 {
		t.Errorf("Rhino ran %d scripts for the schema, the save and the read", runs)
	}
}

func refused(f check.Finding) bool { return f.IsError() || f.Rule == "dialect" }
