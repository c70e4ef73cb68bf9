package catalog_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

func TestWritesAreCheckedAgainstTheFormAndTheProcess(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.WriteFile("rows.csv", "valor,aprovado\n1,sim\n2,Não\n")
	run := func(line string) shell.Outcome {
		return w.Run(append(strings.Fields(line), "--env", "teste", "--yes")...)
	}
	before := w.Server.Snapshot()
	for line, want := range map[string]string{
		"request move 109 --take --field aprovada=nao":                   "did you mean aprovado?",
		"request move 109 --take --field aprovado=Não":                   `stores that option as "nao"`,
		`request move-rest 108 --body {"formFields":{"aprovada":"nao"}}`: "did you mean aprovado?",
		"request start compras --field valr=1":                           "did you mean valor?",
		"request start compras --input rows.csv":                         `row 3: aprovado cannot be "Não"`,
		"card create 21 --field aprovada=nao":                            "skip this check with --unchecked",
		"card update 21 26 --field aprovado=SIM":                         `stores that option as "sim"`,
		"card save 21 26 --action add-row --field produtos=x":            "did you mean produto?",
		"card save 21 26 --action update-row --row 1 --field produtos=x": "did you mean produto?",
		"request move 104 --as-manager --assignee 00042":                 "14 (Concluída), an end",
		"request move 108 --save-only --assignee 00042":                  "takes no assignee",
		"request move 108 --save-only --to 6":                            "takes no --to",
	} {
		if got := run(line); got.Status != exitUsage || !strings.Contains(got.Stderr, want) || w.Server.Snapshot() != before {
			t.Errorf("fluig %s: exit %d, %s", line, got.Status, got.Stderr)
		}
	}
	for _, step := range [][2]string{
		{"request move 104 --as-manager --dry-run", `"endsRequest": true`},
		{"request move 108 --dry-run", "may end the request, at state 15 (Recusada)"},
		{"request start compras --dry-run", `"target": "state 5 (Aprovar compra)"`},
		{"request start compras --field valor=1 --field aprovado=talvez", "not one of its options"},
		{"request start compras --field valor=1 --field aprovada=nao --unchecked", "field aprovada was sent"},
		{"request start compras --input rows.csv --unchecked", `"done": 2`},
		{"request move 109 --take --field APROVADO=nao", "FINALIZED"},
	} {
		if got := run(step[0]); got.Status != 0 || !strings.Contains(got.Stdout, step[1]) {
			t.Errorf("fluig %s: exit %d, %s%s", step[0], got.Status, got.Stdout, got.Stderr)
		}
	}
}
