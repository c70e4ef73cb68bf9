package sqlguard

import (
	"cmp"
	"database/sql"
	"strings"
	"testing"

	_ "modernc.org/sqlite"
	"pgregory.net/rapid"
)

func TestQueryAccepts(t *testing.T) {
	for _, c := range []struct {
		sql, sent  string
		parameters int
	}{
		{sql: "select 1"},
		{sql: "WITH a AS (SELECT 1 x) SELECT * FROM a"},
		{sql: "(SELECT 1) UNION (SELECT 2)"},
		{sql: "SELECT TOP 5 [delete], \"update\", `into` FROM t WITH(NOLOCK)"},
		{sql: "SELECT 'it''s; DROP -- ?', N'ação 😀', 'C:\\x' FROM t WHERE a = ? AND b = ?", parameters: 2},
		{sql: "SELECT created_at, update_date, descrição, v$session, 1.5e-3, 0xFF, 5-3, @@VERSION FROM t"},
		{sql: "SELECT /*+ FULL(t) */ CAST(a AS CHAR CHARACTER SET utf8) FROM t"},
		{sql: "--don't delete\r\nSELECT 1 -- why?\r\n; -- done\n", sent: "SELECT 1"},
		{sql: "SELECT 1 -- a\r, 2", sent: "SELECT 1 \r, 2"},
	} {
		got, err := Query(c.sql)
		if err != nil || got.Text != cmp.Or(c.sent, c.sql) || got.Parameters != c.parameters {
			t.Errorf("%q gave %+v, %v", c.sql, got, err)
		}
	}
}

func TestQueryRefuses(t *testing.T) {
	for text, why := range map[string]string{
		"":                                       "empty",
		"-- nothing\n;":                          "empty",
		"DELETE FROM t":                          "instead of SELECT",
		"selection":                              "instead of SELECT",
		"SELECT * INTO u FROM t":                 "INTO",
		"WITH a AS (SELECT 1)\ndelete FROM t":    "line 2: DELETE",
		"SELECT 1 DROP TABLE t":                  "DROP",
		"SELECT * FROM t FOR UPDATE":             "UPDATE",
		"SELECT 1 SET ROWCOUNT 1":                "SET",
		"SELECT 1; SELECT 2":                     "only one statement",
		"SELECT 1;;":                             "only one statement",
		"SELECT 1DELETE FROM t":                  "run into a word",
		"SELECT 1.eDELETE FROM t":                "run into a word",
		"SELECT $1DELETE FROM t":                 "run into a word",
		"SELECT 'a'DELETE FROM t":                "DELETE",
		"SELECT 1/**/DELETE FROM t":              "DELETE",
		"SELECT 1 -- a\rDELETE FROM t":           "DELETE",
		"SELECT 1\u00a0DELETE FROM t":            "U+00A0",
		"SELECT 1\x00":                           "U+0000",
		"SELECT \xff":                            "UTF-8",
		"SELECT 'a":                              "never closed",
		"SELECT [a":                              "never closed",
		"SELECT (1":                              "never closed",
		"SELECT 1)":                              "never opened",
		"SELECT 1 /*/":                           "never ends",
		"SELECT 1 /* /* */ */":                   "inside the comment",
		"SELECT 1 /* /*/":                        "inside the comment",
		"SELECT 1 /*! , 2 */":                    "MySQL runs",
		`SELECT 'a\' , 'b'`:                      "backslash",
		"SELECT 1--1":                            "two minus signs",
		"SELECT 1 # it's":                        "differently",
		"SELECT $$a$$":                           "differently",
		"SELECT q'[it's]' FROM dual":             "Oracle",
		"SELECT [a'b]":                           "double quotes",
		"SELECT " + strings.Repeat("1", MaxSize): "256 KiB",
	} {
		if _, err := Query(text); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%.60q gave %v, want %q", text, err, why)
		}
	}
}

func TestChange(t *testing.T) {
	for text, where := range map[string]bool{
		"INSERT INTO t (a) SELECT a FROM u":            false,
		"update t set a = ? where b = 1":               true,
		"UPDATE t SET a = (SELECT 1 FROM u WHERE 1=1)": false,
		"DELETE FROM t -- WHERE a = 1":                 false,
		"DELETE FROM t WHERE a IN (SELECT a FROM u);":  true,
	} {
		if got, err := Change(text); err != nil || got.Where != where {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"SELECT 1", "DROP TABLE t", "TRUNCATE TABLE t", "WITH a AS (SELECT 1) DELETE FROM t",
		"DELETE FROM t WHERE 1=0 DELETE FROM u", "DELETE FROM t WHERE 1=1 COMMIT", "DELETE FROM t SELECT 1 WHERE 1=1",
		"INSERT INTO t VALUES (1) SELECT * INTO u FROM t", "UPDATE t SET a=1 WHERE 1=1 SET NOCOUNT ON",
	} {
		if _, err := Change(text); err == nil {
			t.Errorf("%q passed", text)
		}
	}
}

func TestAWordCountsOnlyOutsideQuotes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := rapid.SampledFrom(strings.Fields(refused)).Draw(t, "word")
		text := rapid.StringMatching(`[a-z'";?é😀 \n/*-]{0,20}`).Draw(t, "text")
		start := "SELECT '" + strings.ReplaceAll(text+word, "'", "''") + "'"
		if got, err := Query(start); err != nil || got.Text != start || got.Parameters != 0 {
			t.Fatalf("%q gave %+v, %v", start, got, err)
		}
		gap := rapid.SampledFrom([]string{"", " ", "\n", "/**/", "-- x\n", "-- x\r", ",", " 1 ", ";"}).Draw(t, "gap")
		if _, err := Query(start + gap + strings.ToLower(word) + " t"); err == nil {
			t.Fatalf("%s passed after %q", word, start+gap)
		}
	})
}

// harmless asks a real database, which runs stacked statements, whether what passed changes anything.
func harmless(t interface{ Fatalf(string, ...any) }, text string) {
	got, err := Query(text)
	if err != nil {
		return
	}
	if again, err := Query(got.Text); err != nil || again != got {
		t.Fatalf("%q is sent as %q, which reads as %+v, %v", text, got.Text, again, err)
	}
	if strings.Contains(strings.ToUpper(text), "RECURSIVE") || got.Verb == "WITH" && len(text) > 60 { // it may never end
		return
	}
	db, _ := sql.Open("sqlite", ":memory:")
	defer func() { _ = db.Close() }()
	db.SetMaxOpenConns(1)
	_, _ = db.Exec("CREATE TABLE t (a); INSERT INTO t VALUES (7)")
	_, _ = db.Exec(got.Text)
	var sum int
	if err := db.QueryRow("SELECT SUM(a) FROM t").Scan(&sum); err != nil || sum != 7 {
		t.Fatalf("%q changed the table: %d, %v", got.Text, sum, err)
	}
}

func TestWhatPassesChangesNothing(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"'", "''", `"`, "`", "[", "]", "--", "/*", "*/", "\n", "\r", " ", `\`, ";", "1", "a", ";DELETE FROM t;", "';DELETE FROM t;--'", "/*;DROP TABLE t*/",
	}), 0, 6)
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			harmless(t, "SELECT 1 "+strings.Join(pieces.Draw(t, "pieces"), ""))
		}
	})
}

func FuzzQuery(f *testing.F) {
	for _, seed := range []string{"SELECT 'a''b', [c] FROM t -- x\n;", "SELECT 1 /* ; */; DELETE FROM t", "WITH u AS (SELECT 1) DELETE FROM t", "SELECT 1 -/**/- 2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		harmless(t, text)
		_, _ = Change(text)
	})
}
