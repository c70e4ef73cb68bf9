package fluigtest_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
)

// returning makes a dataset whose one cell is what body returns.
func returning(body string) string {
	return "function value() {\n" + body + "\n}\n" +
		`function createDataset() { var d = DatasetBuilder.newDataset(); d.addColumn("v"); d.addRow([value()]); return d; }`
}

const connect = `var c = new javax.naming.InitialContext().lookup("/jdbc/Corpore").getConnection(); var s = c.createStatement(); `

func TestRunawayScriptsAreStopped(t *testing.T) {
	t.Parallel()
	const stopped = "stopped after 100ms"
	s := fluigtest.New(fluigtest.WithScriptLimit(100 * time.Millisecond))
	s.AddDataset("ds_loop", returning("while (true) {}"))
	for body, says := range map[string]string{
		"while (true) {}": stopped,
		"while (true) { try { while (true) {} } catch (e) {} finally { continue; } }":                                                                           stopped,
		`while (true) { try { DatasetFactory.getDataset("ds_loop", null, null, null); } catch (e) {} }`:                                                         stopped,
		"throw { toString: function () { while (true) {} } };":                                                                                                  stopped,
		connect + `while (true) { try { s.executeQuery("WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i+1 FROM n) SELECT MAX(i) FROM n"); } catch (e) {} }`: stopped,
		"return value();":            "too much recursion",
		"throw Object.create(null);": "has no text",
	} {
		_, err := s.TryDataset(returning(body), nil, nil)
		if failed, ok := errors.AsType[*fluigtest.ScriptError](err); !ok || !strings.Contains(failed.Message, says) {
			t.Errorf("%s gave %v", body, err)
		}
	}
	b := asAdmin(t, s)
	b.want(runDataset+"ds_loop", "", http.StatusInternalServerError, stopped)
	b.want(runDataset+"colleague", "", http.StatusOK, "ana.souza")
}

func TestScriptErrorsNameTheLine(t *testing.T) {
	t.Parallel()
	s := fluigtest.New()
	s.AddDataset("ds_self", returning(`return DatasetFactory.getDataset("ds_self", null, null, null);`))
	for body, want := range map[string]string{
		`throw "não";`: "script:2: não", "\nvar = 1;": "script:3: ", "nada();": "script:2: ReferenceError",
		`DatasetFactory.getDataset("ds_self", null, null, null);`: "too deeply",
	} {
		if _, err := s.TryDataset(returning(body), nil, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %s", body, err, want)
		}
	}
}

func TestScriptsSeeFluigsGlobals(t *testing.T) {
	t.Parallel()
	s := fluigtest.New()
	for body, want := range map[string]string{
		`JSON.stringify = null; return "own JSON";`:                                                                               "own JSON",
		`return getValue("WKUser") + "/" + getValue("WKCompany");`:                                                                "00001/1",
		`var list = new java.util.ArrayList(), sum = 0; list.add(1); list.add(2); for each (var n in list) sum += n; return sum;`: "3",
		`var like = DatasetFactory.createConstraint("login", "a%", "a%", ConstraintType.MUST); like.setLikeSearch(true);
		 return DatasetFactory.getDataset("colleague", ["login"], [like], ["login;desc"]).getValue(0, "login");`: "andre.simoes",
		connect + `var r = s.executeQuery("SELECT * FROM PPESSOA WHERE CODIGO = 3"); r.next(); return r.getString("nome") + r.getInt(1) + r.getString("EMAIL");`: "Cecília D'Ávila3null",
	} {
		if trial, err := s.TryDataset(returning(body), nil, nil); err != nil || fmt.Sprint(trial.Rows[0][0]) != want {
			t.Errorf("%s gave %v, %v", body, trial.Rows, err)
		}
	}
}

func TestTransactions(t *testing.T) {
	t.Parallel()
	const update = `s.executeUpdate("UPDATE PPESSOA SET NOME = 'x'"); `
	for body, kept := range map[string]bool{
		update: true,
		"c.setAutoCommit(false); " + update + "c.commit();":                                                true,
		"c.setAutoCommit(false); " + update + "c.close();":                                                 true, // as on Oracle
		"c.setAutoCommit(false); " + update + "c.rollback(); c.close();":                                   false,
		"c.setAutoCommit(false); " + update + "try { c.close(); c.close(); } catch (e) { throw 'twice'; }": true,
	} {
		s := fluigtest.New()
		s.AddDataset("ds_sql", returning(connect+body))
		before := s.Snapshot()
		if _, err := s.TryDataset(returning(connect+body), nil, nil); err != nil || s.Snapshot() != before {
			t.Errorf("trying %s: %v, or it was kept", body, err)
		}
		asAdmin(t, s).want(runDataset+"ds_sql", "", http.StatusOK)
		if (s.Snapshot() != before) != kept || (len(s.Writes()) == 1) != kept {
			t.Errorf("%s: want kept = %v, got writes %v", body, kept, s.Writes())
		}
	}
}

func TestSQLReachesNoLocalFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for _, statement := range []string{"ATTACH '%s/a.db' AS a", "VACUUM INTO '%s/b.db'"} {
		source := returning(connect + fmt.Sprintf("s.executeUpdate(%q);", fmt.Sprintf(statement, dir)))
		if _, err := fluigtest.New().TryDataset(source, nil, nil); err == nil || !strings.Contains(err.Error(), "too many attached") {
			t.Errorf("%s gave %v", statement, err)
		}
	}
}
