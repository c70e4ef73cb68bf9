package catalog_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func TestFlagsMeanTheSameEverywhere(t *testing.T) {
	reserved := strings.Fields("format jq jq-each columns typed decimal-comma keep-text bom env-file read-only sandbox audit-log encoding timeout har page all")
	first := map[string]*op.Op{}
	switches := map[string]bool{}
	for _, o := range catalog.All() {
		for _, f := range o.Fields() {
			if slices.Contains(reserved, f.Flag) || f.Flag == "out" && f.Path != "write" && f.Path != "dir" {
				t.Errorf("%s takes --%s for itself", o.Command, f.Flag)
			}
			isSwitch := f.Kind == op.Bool || f.On != ""
			if other := first[f.Flag]; other == nil {
				first[f.Flag], switches[f.Flag] = o, isSwitch
			} else if f.Flag != "" && switches[f.Flag] != isSwitch {
				t.Errorf("--%s is a switch in only one of %s and %s", f.Flag, other.Command, o.Command)
			}
		}
	}
}

func TestListsKeepTheirRowsUnderItems(t *testing.T) {
	inherited := map[string]string{"dataset list": "datasets", "replacement list": "replacements", "service list": "values"}
	for _, o := range catalog.All() {
		if strings.HasSuffix(o.Command, " list") && o.List != "items" && o.List != inherited[o.Command] {
			t.Errorf("%s has its rows under %q", o.Command, o.List)
		}
	}
}

func TestCommandLineSpellsValuesInEnglish(t *testing.T) {
	for _, c := range []struct {
		tool string
		args op.Args
		want string
	}{
		{"fluig_card_save", op.Args{"documentId": "21", "acao": "criarLinha"}, "card save 21 --action add-row"},
		{"fluig_form_save", op.Args{"versionOption": "0"}, "form save --keep-version"},
		{"fluig_form_save", op.Args{"versionOption": "2"}, "form save"},
		{"fluig_dataset_run", op.Args{"name": "x", "match": "any"}, "dataset run x --any"},
	} {
		if got := strings.Join(catalog.Tool(c.tool).CommandLine(c.args), " "); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func wantPrinted(t *testing.T, w *shell.World, command, filter, want string) {
	t.Helper()
	if got := w.Want(0, append(strings.Fields(command), "--env", "teste", "--jq", filter)...).Stdout; got != want+"\n" {
		t.Errorf("%s printed %q, want %s", command, got, want)
	}
}

func TestListsAreWholeInTheShell(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	cards := "codigo\n"
	for i := range 105 {
		cards += fmt.Sprintf("c%d\n", i)
		w.WriteFile(fmt.Sprintf("many/%03d.txt", i), "x")
	}
	w.WriteFile("cards.csv", cards)
	w.Want(0, "card", "create", "22", "--input", "cards.csv", "--env", "teste", "--yes")
	w.Want(0, "ged", "push", "many", "/Financeiro/Contratos", "--env", "teste", "--yes")

	const size = "[(.items | length), .hasNext]"
	wantPrinted(t, w, "card list 22", size, "[108,false]")
	wantPrinted(t, w, "card list 22 --limit 101", size, "[101,true]")
	wantPrinted(t, w, "ged list /Financeiro/Contratos", `[([.items[].name | select(test("^[0-9]{3}"))] | length), .hasNext]`, "[105,false]")
	wantPrinted(t, w, "ged list /Financeiro/Contratos --limit 2", "[.items[].name, .hasNext]", `["000.txt","001.txt",true]`)
	wantPrinted(t, w, "request list --request 101,102 --request 103", size, "[3,false]")

	for tool, args := range map[string]op.Args{"fluig_card_list": {"documentId": "22"}, "fluig_ged_list": {"parentId": "/Financeiro/Contratos"}} {
		var page struct {
			Items   []any
			HasNext bool
		}
		args["env"] = "teste"
		if w.Agent().JSON(&page, tool, args); len(page.Items) != 100 || !page.HasNext {
			t.Errorf("%s gave an agent %d items, and hasNext %v", tool, len(page.Items), page.HasNext)
		}
	}

	sent := len(w.Server.Requests())
	w.Want(0, "smoke", "--env", "teste")
	for _, r := range w.Server.Requests()[sent:] {
		if strings.Contains(r.String(), "page=2") {
			t.Errorf("the smoke test read a whole list: %s", r)
		}
	}
}

func TestReportsMakeRows(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.WriteFile("datasets/ds_new.js", "function createDataset() {}")
	w.Want(0, "dataset", "disable", "ds_produtos", "--env", "teste")
	for command, want := range map[string]string{
		"check":                     "file,line,severity,rule,message\n",
		"diff datasets --env teste": "\ndataset,ds_new,added,",
		"undo --list":               "undoId,time,env,",
	} {
		if got := w.Want(0, append(strings.Fields(command), "--format", "csv")...).Stdout; !strings.Contains(got, want) {
			t.Errorf("%s printed %q, want %q in it", command, got, want)
		}
	}
}

func TestAgentsGetInteractiveStatesByDefault(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	wantPrinted(t, w, "process states compras", `any(.items[]; .bpmnType == "GATEWAY_JOIN")`, "true")
	args := op.Args{"env": "teste", "processId": "compras"}
	if text := w.Agent().Call("fluig_process_def_states", args).Text; strings.Contains(text, "GATEWAY_JOIN") || !strings.Contains(text, "TASK_NORMAL") {
		t.Errorf("the default gave %s", text)
	}
}

func TestHintsSpeakToTheirReader(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	for _, c := range []struct{ command, tool, input, person, agent string }{
		{"request move 109", "fluig_process_move", `{"processInstanceId":109}`, "add --take to take", "add take: true to take"},
		{"request candidates 110", "fluig_process_possible_assignees", `{"processInstanceId":110}`, "fluig request next 110", "fluig_process_states_detail 110"},
		{"grep (", "fluig_code_search", `{"pattern":"("}`, "pass --literal", "pass literal"},
	} {
		if got := w.Run(append(strings.Fields(c.command), "--env", "teste")...).Stderr; !strings.Contains(got, c.person) {
			t.Errorf("%s said %q, want %q", c.command, got, c.person)
		}
		if got := w.Run("call", c.tool, "--input", c.input, "--env", "teste").Stdout; !strings.Contains(got, c.agent) {
			t.Errorf("%s said %q, want %q", c.tool, got, c.agent)
		}
	}
}

func TestListsHaveTheSameColumnsWhateverTheirRows(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	for _, list := range [][2]string{
		{"task list", "--request 101"}, {"task list", "--assignee Pool:Group:Compras"}, {"request list", "--from 2001-01-01 --to 2001-01-02"},
		{"user list", "--search nobody"}, {"process states compras", "--state 4"}, {"dataset status", "--search nothing"},
	} {
		csv := func(command string) string {
			return w.Want(0, append(strings.Fields(command), "--env", "teste", "--format", "csv")...).Stdout
		}
		all := csv(list[0])
		header, _, _ := strings.Cut(all, "\n")
		if few := csv(list[0] + " " + list[1]); !strings.HasPrefix(few, header+"\n") || strings.Contains(all, `"[`) {
			t.Errorf("%s printed\n%s\nand with %s\n%s", list[0], all, list[1], few)
		}
	}
}
