package dataset_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const (
	runRoute     = "POST /api/public/ecm/dataset/datasets"
	rmDatasource = "/jdbc/Corpore"
)

func sqlKit(t *testing.T, opts ...fluigtest.Option) (*testkit.Kit, *dataset.Service) {
	t.Helper()
	t.Parallel()
	k := testkit.Start(t, opts...)
	return k, dataset.New(k.Client)
}

func queryJSON(t *testing.T, s *dataset.Service, sql dataset.SQL) string {
	t.Helper()
	table, err := s.QuerySQL(t.Context(), sql)
	testkit.NoError(t, err)
	data, err := json.Marshal(table)
	testkit.NoError(t, err)
	return string(data)
}

// liveScratch returns the scratch datasets that are active or still hold their script.
func liveScratch(t *testing.T, s *dataset.Service) (ids []string) {
	t.Helper()
	for info, err := range s.List(t.Context(), dataset.ListOptions{Search: "ds_mcp_", Sources: true}) {
		testkit.NoError(t, err)
		if info.Active || strings.Contains(info.Source, "NONCE") {
			ids = append(ids, info.ID)
		}
	}
	return ids
}

func TestQuerySQLValues(t *testing.T) {
	_, s := sqlKit(t)
	for _, c := range []struct {
		sql  dataset.SQL
		want string
	}{
		{dataset.SQL{Text: `SELECT NULL a, 'null' a, '' a_2, x'00ff' "", 9007199254740993 n, '007' t, '→😀"' e`},
			`{"columns":["a","a_3","a_2","column_4","n","t","e"],"values":[{"a":null,"a_3":"null","a_2":"","column_4":"0x00ff","n":9007199254740993,"t":"007","e":"→😀\""}]}`},
		{dataset.SQL{Text: "SELECT ? a, ? b, ? c, ? d, ? e, ? f", Args: []any{"select x from y'; --", 42, 1.5, nil, true, int64(9007199254740993)}},
			`{"columns":["a","b","c","d","e","f"],"values":[{"a":"select x from y'; --","b":42,"c":1.5,"d":null,"e":1,"f":"9007199254740993"}]}`},
		{dataset.SQL{Text: "SELECT 1 a WHERE 1 = 0"}, `{"columns":["a"],"values":[]}`},
		{dataset.SQL{Text: "SELECT 1 a UNION SELECT 2", MaxRows: 2}, `{"columns":["a"],"values":[{"a":1},{"a":2}]}`},
		{dataset.SQL{Text: "SELECT 1 a UNION SELECT 2", MaxRows: 1},
			`{"columns":["a"],"values":[{"a":1}],"truncated":true,"warnings":["there are more rows than the limit of 1"]}`},
	} {
		if got := queryJSON(t, s, c.sql); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.sql.Text, got, c.want)
		}
	}
}

func TestBadSQLSendsNothing(t *testing.T) {
	k, s := sqlKit(t)
	for why, sql := range map[string]dataset.SQL{
		"DROP":        {Text: "SELECT 1 DROP TABLE t"},
		"has 1 ?":     {Text: "SELECT ?"},
		"row limit":   {Text: "SELECT 1", MaxRows: 1_000_001},
		"parameter 1": {Text: "SELECT ?", Args: []any{[]int{1}}},
		"2 MiB":       {Text: "SELECT ?", Args: []any{strings.Repeat("x", 2<<20)}},
	} {
		_, err := s.QuerySQL(t.Context(), sql)
		testkit.WantError(t, err, fluig.ErrInvalid, why)
	}
	for text, why := range map[string]string{"DELETE FROM t": "no WHERE", "SELECT 1": "instead of INSERT"} {
		_, err := s.ExecSQL(t.Context(), dataset.SQL{Text: text})
		testkit.WantError(t, err, fluig.ErrInvalid, why)
	}
	_, err := dataset.New(k.Client.ReadOnly()).QuerySQL(t.Context(), dataset.SQL{Text: "SELECT 1"})
	testkit.WantError(t, err, fluig.ErrReadOnly)
	if sent := k.Server.Requests(); len(sent) > 0 {
		t.Errorf("sent %v", sent)
	}
}

func TestSQLProposesOnceAndStoresNoValue(t *testing.T) {
	k, s := sqlKit(t)
	var changes []string
	hooked := dataset.New(k.Client.OnChange(func(_ context.Context, c fluig.Change) error {
		changes = append(changes, c.String())
		return nil
	}))
	queryJSON(t, hooked, dataset.SQL{Text: "SELECT ?", Args: []any{"123.456.789-00"}})
	if strings.Join(changes, "|") != "query sql /jdbc/AppDS" {
		t.Errorf("proposed %q", changes)
	}
	history, err := k.Client.Bytes(t.Context(), fluig.Request{Effect: fluig.Read, Path: "/dataset/api/v2/dataset-history?pageSize=100"})
	testkit.NoError(t, err)
	if !strings.Contains(string(history), "SELECT ?") || strings.Contains(string(history), "123.456") || liveScratch(t, s) != nil {
		t.Errorf("the history is %s", history)
	}
}

func TestExecSQL(t *testing.T) {
	k, s := sqlKit(t)
	move := dataset.SQL{Text: "UPDATE PPESSOA SET ESTADO = 'RJ' WHERE ESTADO = ?", Args: []any{"SP"}, Datasource: rmDatasource}
	wantMoved := func(n string) {
		t.Helper()
		got := queryJSON(t, s, dataset.SQL{Text: "SELECT COUNT(*) n FROM PPESSOA WHERE ESTADO = 'RJ'", Datasource: rmDatasource})
		if !strings.Contains(got, `{"n":`+n+`}`) {
			t.Fatalf("got %s, want %s", got, n)
		}
	}
	_, err := s.ExecSQL(t.Context(), move)
	testkit.WantError(t, err, fluig.ErrRefused, "rolled back", "2 rows")
	wantMoved("0")

	move.MaxRows = 2
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: runRoute})
	k.Forget()
	_, err = s.ExecSQL(t.Context(), move)
	testkit.WantError(t, err, fluig.ErrUnknownOutcome)
	if runs := strings.Count(k.Transcript(), runRoute); runs != 1 {
		t.Errorf("it ran %d times", runs)
	}
	wantMoved("2")

	if done, err := s.ExecSQL(t.Context(), move); err != nil || done.Affected != 0 {
		t.Errorf("got %+v, %v", done, err)
	}
}

func TestEveryFailureCleansUp(t *testing.T) {
	for name, c := range map[string]struct {
		fault fluigtest.Fault
		sql   dataset.SQL
		code  fluig.Code
		says  string
	}{
		"sql error":      {sql: dataset.SQL{Text: "DELETE FROM nowhere WHERE 1=1"}, code: fluig.ErrRefused, says: "no such table"},
		"no permission":  {sql: dataset.SQL{Text: "DELETE FROM SERV_DADOS WHERE 1=1"}, code: fluig.ErrRefused, says: "permission denied"},
		"no datasource":  {sql: dataset.SQL{Text: "DELETE FROM t WHERE 1=1", Datasource: "/jdbc/Nada"}, code: fluig.ErrConfig, says: "/jdbc/Nada"},
		"save crashes":   {fault: fluigtest.Fault{Kind: fluigtest.ServerError, Route: "createDataset"}, code: fluig.ErrServer, says: "nothing was run"},
		"save is lost":   {fault: fluigtest.Fault{Kind: fluigtest.LostAnswer, Route: "createDataset"}, code: fluig.ErrNotDone, says: "nothing was run"},
		"run gets a 503": {fault: fluigtest.Fault{Kind: fluigtest.Unavailable, Route: runRoute}, code: fluig.ErrUnknownOutcome},
		"run crashes":    {fault: fluigtest.Fault{Kind: fluigtest.ServerError, Route: runRoute}, code: fluig.ErrUnknownOutcome},
		"run is garbled": {fault: fluigtest.Fault{Kind: fluigtest.Malformed, Route: runRoute}, code: fluig.ErrUnknownOutcome},
	} {
		t.Run(name, func(t *testing.T) {
			k, s := sqlKit(t)
			if c.fault.Kind != "" {
				k.Server.Inject(c.fault)
				c.sql = dataset.SQL{Text: "DELETE FROM PPESSOA WHERE CODIGO = 1", Datasource: rmDatasource}
			}
			_, err := s.ExecSQL(t.Context(), c.sql)
			testkit.WantError(t, err, c.code, c.says)
			if left := liveScratch(t, s); left != nil {
				t.Errorf("left %v", left)
			}
			if c.says == "nothing was run" && strings.Contains(k.Transcript(), runRoute) {
				t.Error("it ran after a failed save")
			}
		})
	}
}

func TestCancelledSQLCleansUp(t *testing.T) {
	k, s := sqlKit(t)
	ctx, cancel := context.WithCancel(t.Context())
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.Hang, Route: runRoute, Match: func(fluigtest.Request) bool { cancel(); return true }})
	_, err := s.QuerySQL(ctx, dataset.SQL{Text: "SELECT 1"})
	testkit.WantError(t, err, fluig.ErrCanceled)
	if left := liveScratch(t, s); left != nil {
		t.Errorf("left %v", left)
	}
}

func TestSQLWithOtherCredentials(t *testing.T) {
	k, s := sqlKit(t)
	config := k.Config
	config.Password, config.OAuth = "", fluig.OAuthKeys{
		ConsumerKey: fluigtest.OAuthConsumerKey, ConsumerSecret: fluigtest.OAuthConsumerSecret, Token: fluigtest.OAuthToken, TokenSecret: fluigtest.OAuthTokenSecret,
	}
	if got := queryJSON(t, dataset.New(k.NewClient(config)), dataset.SQL{Text: "SELECT 1 a"}); strings.Contains(got, "warnings") || liveScratch(t, s) != nil {
		t.Errorf("OAuth keys, which cannot delete, gave %s and left %v", got, liveScratch(t, s))
	}
	config = k.Config
	config.User = "ana.souza"
	_, err := dataset.New(k.NewClient(config)).QuerySQL(t.Context(), dataset.SQL{Text: "SELECT 1"})
	testkit.WantError(t, err, fluig.ErrRefused, "nothing was run", "sem permissão")
}

func TestRunScript(t *testing.T) {
	_, s := sqlKit(t)
	var sum int
	_, err := s.RunScript(t.Context(), dataset.Script{Source: "function run(a, b) { return a + b; }", Input: 40, Constants: 2}, &sum)
	if err != nil || sum != 42 {
		t.Errorf("got %d, %v", sum, err)
	}
	_, err = s.RunScript(t.Context(), dataset.Script{Source: `function run() { throw "não"; }`}, nil)
	testkit.WantError(t, err, fluig.ErrRefused, "the script failed: não")
	_, err = s.RunScript(t.Context(), dataset.Script{Source: `function run() {`}, nil)
	testkit.WantError(t, err, fluig.ErrRefused, "nothing was run", "compilar")
	_, err = s.RunScript(t.Context(), dataset.Script{Source: `function createDataset() {
		var d = DatasetBuilder.newDataset(); d.addColumn("answer"); d.addRow(['{"nonce":"another","value":1}']); return d; }`}, &sum)
	testkit.WantError(t, err, fluig.ErrBadAnswer, "another call")
}

func TestSweep(t *testing.T) {
	k, s := sqlKit(t)
	failWrites := func(routes ...string) {
		for _, route := range routes {
			k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: route, Times: fluigtest.Always, Match: func(r fluigtest.Request) bool { return r.Method == http.MethodPost }})
		}
	}
	failWrites("deleteDataset", "editDataset", "/disable/")
	table, err := s.QuerySQL(t.Context(), dataset.SQL{Text: "SELECT 1"})
	testkit.NoError(t, err)
	left := liveScratch(t, s)
	wantWarning(t, table.Warnings, left[0]+" may be left")
	if rows, err := fluig.Collect(s.Run(t.Context(), left[0], dataset.Query{Post: true}).Rows()); err != nil || len(rows) > 0 {
		t.Errorf("without its nonce, the leftover gave %v, %v", rows, err)
	}
	_, err = s.Sweep(t.Context(), dataset.SweepOptions{})
	testkit.WantError(t, err, fluig.ErrPartial, "cleared 0 of 1")

	k.Server.ClearFaults()
	const lookalike = "ds_mcp_abcdef_0123456789"
	k.Server.AddDataset(lookalike, "function createDataset() {}")
	k.Server.AddDataset("ds_claude_rmexec", "function createDataset() {}")
	for _, step := range []struct {
		opts dataset.SweepOptions
		want string
	}{
		{dataset.SweepOptions{OlderThan: time.Hour}, `{"cleared":[],"recent":["ds_mcp_SCRATCH"],"inert":0}`},
		{dataset.SweepOptions{}, `{"cleared":["ds_mcp_SCRATCH"],"recent":[],"inert":0}`},
		{dataset.SweepOptions{Legacy: true}, `{"cleared":["ds_claude_rmexec"],"recent":[],"inert":1}`},
	} {
		swept, err := s.Sweep(t.Context(), step.opts)
		if got, _ := json.Marshal(swept); err != nil || k.Masked(string(got)) != step.want {
			t.Errorf("%+v gave %s, %v", step.opts, got, err)
		}
	}
	if left := liveScratch(t, s); len(left) != 1 || left[0] != lookalike {
		t.Errorf("left %v", left)
	}
}
