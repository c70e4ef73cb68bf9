package export_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

// bothWays exports many purchases card by card, and then in bulk with each dataset answer passed through distort.
// It wants the same files, and returns how many cards the second export read by themselves.
func (w *world) bothWays(distort func(body string) string) int {
	w.t.Helper()
	w.opts.EachCard, w.opts.History = true, false
	w.requests("each.csv", purchases())
	w.opts.EachCard, w.paths = false, nil
	w.onAnswer = func(r *http.Request, body string) string {
		if strings.Contains(r.URL.Path, "/dataset") {
			return distort(body)
		}
		return body
	}
	report := w.requests("bulk.csv", purchases())
	for _, table := range report.Tables {
		want(w.t, table.File, w.read(table.File), w.read(strings.Replace(table.File, "bulk", "each", 1)))
	}
	return w.calls("/cards/")
}

func TestChildRowsComeInBulk(t *testing.T) {
	w := newWorld(t)
	testkit.NoError(t, w.Server.AddRequests(91)) // their ids pass from two digits to three
	want(t, "cards read by themselves", w.bothWays(func(body string) string { return body }), 16)
}

func TestBulkFallsBackOnAnyDoubt(t *testing.T) {
	childRow := regexp.MustCompile(`,?\{[^{}]*"wdk_sequence_id":2[^{}]*\}`)
	for name, distort := range map[string]func(string) string{
		"no dataset":       func(string) string { return `{"columns":null,"values":null}` },
		"rows are missing": func(body string) string { return childRow.ReplaceAllString(body, "") },
		"other numbers":    strings.NewReplacer(`"wdk_sequence_id":1`, `"wdk_sequence_id":7`).Replace,
		"stale fields":     strings.NewReplacer(`"fornecedor":"`, `"fornecedor":"old `).Replace,
		"cut values":       strings.NewReplacer(`"produto":"`, `"produto":"?`).Replace,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			testkit.NoError(t, w.Server.AddRequests(51))
			want(t, "cards read by themselves", w.bothWays(distort), 60)
		})
	}
}

func TestBulkKeepsTheFieldsOfOlderVersions(t *testing.T) {
	w := newWorld(t)
	testkit.NoError(t, w.Server.AddRequests(51))
	w.savePage(purchaseForm, "compras.html", `<input name="fornecedor"><table tablename="itens"><tr><td><input name="produto"></td></tr></table>`)
	want(t, "cards read by themselves", w.bothWays(func(body string) string { return body }), 60)
}
