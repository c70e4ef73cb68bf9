package catalog_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// blankTrial makes one call in many ways, each as a dry run unless that shows a difference.
type blankTrial struct {
	*trial
	name  string
	agent *shell.Agent
}

// way is one frontend's manner of giving an argument an empty value.
type way struct {
	name string
	// call returns the result, or "" for a refusal. It leaves the argument out unless blank is set.
	call func(x *blankTrial, args op.Args, blank bool) string
}

func blankWays(o *op.Op, c opCase, f op.Field) (ways []way) {
	if f.Flag != "" || f.Arg != "" {
		ways = append(ways, way{"the command line", func(x *blankTrial, args op.Args, blank bool) string {
			var flags []string
			if delete(args, f.Name); blank && f.Flag != "" {
				flags = []string{"--" + f.Flag + "="}
			} else if blank {
				args[f.Name] = ""
			}
			if got := x.Run(x.commandLine(args, flags...)...); got.Status == 0 {
				return got.Stdout
			}
			return ""
		}})
	}
	if o.Exposure == op.ShellOnly || f.ShellOnly || c.Flags != nil {
		return ways
	}
	for _, value := range map[op.Kind][]string{op.List: {`""`, `[]`, `[""]`}, op.TextMap: {`""`, `{}`}, op.AnyObject: {`""`, `{}`}}[f.Kind] {
		ways = append(ways, agentWay(f, value))
	}
	if f.Kind < op.List {
		ways = append(ways, agentWay(f, `""`))
	}
	return ways
}

func agentWay(f op.Field, value string) way {
	return way{"an agent's " + value, func(x *blankTrial, args op.Args, blank bool) string {
		if delete(args, f.Name); blank {
			args[f.Name] = json.RawMessage(value)
		}
		if x.agent == nil {
			x.agent = x.Agent("--toolsets", x.op.Toolset)
		}
		if reply := x.agent.Call(x.op.Tool, x.forAgent(args)); reply.Code == "" {
			return reply.Text
		}
		return ""
	}}
}

// routes runs the call for real on a new server, and returns the writes that it sent.
func (x *blankTrial) routes(call func(*blankTrial, op.Args) string) []string {
	fresh := &blankTrial{trial: start(x.t, x.name)}
	call(fresh, fresh.confirmed())
	return fresh.writes()
}

// TestBlanksNeverGrowAWrite gives each optional argument of each write an empty value.
// The call must be refused, or be the same call as without that argument and write no more than the case does.
func TestBlanksNeverGrowAWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("it is not short")
	}
	// An empty value is a change that these arguments ask for. TestBlanksThatRemove covers the first two.
	meaningful := []string{"fluig_form_save.events", "fluig_form_save.descriptionField", "fluig_db_query.params", "fluig_rm_db_query.params", "fluig_rm_db_exec.params"}
	eachCase(t, writeCase, func(t *testing.T, name string) {
		x := &blankTrial{trial: start(t, name), name: name}
		dryRun := func() op.Args { return x.arguments("teste", "dryRun") }
		absent := map[string]string{} // the plan without an argument, which is the case's own for most
		var usual []string
		for _, f := range x.op.Fields() {
			_, given := x.args[f.Name]
			if f.Required || f.Name == "dryRun" || slices.Contains(meaningful, x.op.Tool+"."+f.Name) {
				continue
			}
			for _, w := range blankWays(x.op, x.opCase, f) {
				plan := w.call(x, dryRun(), true)
				if plan == "" {
					continue
				}
				frontend, _, _ := strings.Cut(w.name, " ")
				key := fmt.Sprint(frontend, given)
				if given || absent[key] == "" {
					absent[key] = w.call(x, dryRun(), false)
				}
				if x.Masked(plan) != x.Masked(absent[key]) {
					t.Errorf("%s for %s plans\n%s\nand without it\n%s", w.name, f.Name, plan, absent[key])
				}
				if !given {
					continue
				}
				if usual == nil {
					usual = x.routes(func(x *blankTrial, args op.Args) string { return x.Run(x.commandLine(args)...).Stdout })
				}
				got := x.routes(func(x *blankTrial, args op.Args) string { return w.call(x, args, true) })
				if len(got) > len(usual) {
					t.Errorf("%s for %s wrote %q instead of %q", w.name, f.Name, got, usual)
				}
			}
		}
		if writes := x.writes(); len(writes) > 0 {
			t.Errorf("a dry run wrote %q", writes)
		}
	})
}

func TestSlipsSendNothing(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	const broken = "function validateForm(form){ if ( }"
	w.WriteFile("validateForm.js", broken)
	w.WriteFile("in.csv", "valor\n1,00\n")
	w.WriteFile("broken.xml", strings.Replace(w.Want(0, "process", "export", "compras", "--env", "teste").Stdout, "function ", "function ( ", 1))
	w.WriteFile("broken.zip", zipOf(t, map[string]string{"f.html": "<form></form>", "events/validateForm.js": broken}))
	sent := len(w.Server.Requests())
	for line, want := range map[string]string{
		"request cancel --process compras --until= --reason x":                 "--until has an empty value",
		"request cancel --process= --version 1 --reason x":                     "--process has an empty value",
		"request cancel --process compras --where valor= --reason x":           "--where has an empty value",
		"request cancel --process compras --sheet A --reason x":                "come from filters",
		"request cancel 109 --reason x --dry-run=":                             "--dry-run= has an empty value",
		"request move 108 --comment --dry-run":                                 "write --comment=--dry-run",
		"request move 108 --comment --dryrun":                                  "--comment has no value",
		"request move 108 --from-state=":                                       "--from-state has an empty value",
		"deploy --plan-out=":                                                   "--plan-out has an empty value",
		"request start compras --input in.csv --out in.csv":                    "in.csv would be overwritten",
		"request start compras --input in.csv --har ./in.csv":                  "in.csv would be overwritten",
		"request start compras --input in.csv --out o.csv --failed o.csv":      "o.csv would be overwritten",
		"event save x --file validateForm.js --out validateForm.js":            "validateForm.js would be overwritten",
		"form save 21 --event validateForm.js":                                 "validateForm, line 1",
		"form create broken.zip 27 --title x":                                  "validateForm, line 1",
		"dataset save ds_x --file validateForm.js":                             "ds_x, line 1",
		"event save afterCreateUser --file validateForm.js":                    "afterCreateUser, line 1",
		"mechanism save mec_x --file validateForm.js":                          "mec_x, line 1",
		"process set-event compras onNotify --file validateForm.js":            "onNotify, line 1",
		"process patch-events compras --version 1 --file validateForm.js":      "validateForm, line 1",
		"process patch-event-sql compras a --version 1 --file validateForm.js": "a, line 1",
		"process import --file broken.xml":                                     ", line ",
		"process deploy --file broken.xml":                                     ", line ",
	} {
		got := w.Run(append(strings.Fields(line), "--env", "teste", "--yes")...)
		if got.Status != exitUsage || !strings.Contains(got.Stderr, want) {
			t.Errorf("fluig %s: exit %d, %s", line, got.Status, got.Stderr)
		}
	}
	if requests := w.Server.Requests()[sent:]; len(requests) > 0 || w.ReadFile("in.csv") != "valor\n1,00\n" {
		t.Errorf("they sent %v, and left in.csv as %q", requests, w.ReadFile("in.csv"))
	}
	w.Want(0, "request", "move", "108", "--comment=--dry-run", "--dry-run", "--env", "teste")
}

func TestBlanksThatRemove(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	agent := w.Agent()
	save := func(more op.Args) shell.Reply {
		args := op.Args{"env": "teste", "documentId": 21, "datasetName": "", "files": []any{}, "versionOption": ""}
		maps.Copy(args, more)
		return agent.Call("fluig_form_save", args)
	}
	before := w.Server.Snapshot()
	for want, more := range map[string]op.Args{
		"event validateForm removed": {"cardDescription": "Novo", "events": []any{}},
		"descriptor changed":         {"cardDescription": "Novo", "descriptionField": ""},
		"removed":                    {"events": "[]", "descriptionField": ""},
		"file logo.png changed":      {"cardDescription": "Novo", "files": op.Args{"fileName": "logo.png", "content": ""}},
	} {
		if reply := save(more); reply.Code != "CONFIRMATION_REQUIRED" || !strings.Contains(reply.Text, want) || w.Server.Snapshot() != before {
			t.Fatalf("%v gave %s", more, reply.Text)
		}
	}
	for _, step := range []struct {
		more op.Args
		want string
	}{
		{op.Args{"cardDescription": "Novo", "events": []op.Args{{"eventId": "", "eventDescription": ""}}}, `"changes":["title changed from \"Solicitação de compra\" to \"Novo\""]`},
		{op.Args{"cardDescription": "Novo", "events": []any{}}, "event validateForm removed"},
		{op.Args{"cardDescription": "Outro", "events": []any{}}, "title changed"},
		{op.Args{"cardDescription": "Mais um", "descriptionField": "", "confirm": true}, "descriptor changed"},
	} {
		if reply := save(step.more); reply.Code != "" || !strings.Contains(reply.Text, step.want) {
			t.Errorf("%v gave %s", step.more, reply.Text)
		}
	}
}

func TestReadOnlyUnderOtherNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"FLUIG_READONLY_TESTE", "FLUIG_READ_ONLY", "FLUIG_READONLY_TEST"} {
		w := shell.Start(t)
		w.Setenv(name, "1")
		w.Want(exitRefused, "request", "take", "109", "--env", "teste")
		if reply := w.Agent().Call("fluig_process_take", op.Args{"env": "teste", "processInstanceId": 109}); reply.Code != "READ_ONLY" || len(w.Server.Requests()) > 0 {
			t.Errorf("%s: %s", name, reply.Text)
		}
		w.Want(0, "ping", "--env", "teste")
	}
}

func TestAnAgentCannotResetInALoop(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	w.Setenv("FLUIG_PASS", "wrong-password")
	agent := w.Agent()
	for range 6 {
		agent.Call("fluig_session_reset", op.Args{"env": "teste"})
	}
	w.Run("session", "reset", "--env", "teste")
	if refused := w.Server.RefusedLogins(); refused != 3 {
		t.Errorf("%d logins were refused, want the first, one retry, and the command's", refused)
	}
}
