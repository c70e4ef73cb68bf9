package catalog_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

func zipOf(t *testing.T, files map[string]string) string {
	var data bytes.Buffer
	archive := zip.NewWriter(&data)
	for name, content := range files {
		entry, err := archive.Create(name)
		testkit.NoError(t, err)
		_, err = entry.Write([]byte(content))
		testkit.NoError(t, err)
	}
	testkit.NoError(t, archive.Close())
	return data.String()
}

func TestEveryWriteTakesItsPlanToken(t *testing.T) {
	if testing.Short() {
		t.Skip("it is not short")
	}
	eachCase(t, writeCase, func(t *testing.T, name string) {
		if strings.Contains(name, "/") {
			return
		}
		x := start(t, name)
		var plan struct{ PlanToken string }
		testkit.NoError(t, json.Unmarshal([]byte(x.Want(0, x.commandLine(x.arguments("teste", "dryRun"))...).Stdout), &plan))
		if got := x.Want(1, x.commandLine(x.confirmed(), "--plan-token", "another")...); !strings.Contains(got.Stderr, "CONFLICT") || len(x.writes()) > 0 {
			t.Fatalf("with another token it wrote %q, and said %s", x.writes(), got.Stderr)
		}
		if x.Want(0, x.commandLine(x.confirmed(), "--plan-token", plan.PlanToken)...); len(x.writes()) == 0 {
			t.Error("with its own token it wrote nothing")
		}
	})
}

func TestAPlanTokenHoldsOnlyForWhatWasShown(t *testing.T) {
	t.Parallel()
	for _, meanwhile := range []string{"request move 108 --field aprovado=sim", "request cancel 108 --reason x --yes", "request move 108 --field aprovado=sim --save-only"} {
		w := shell.Start(t)
		agent := w.Agent()
		args := op.Args{"env": "prod", "processInstanceId": 108, "cardData": op.Args{"aprovado": "nao"}, "dryRun": true}
		var plan struct{ PlanToken string }
		agent.JSON(&plan, "fluig_process_move", args)
		w.Want(0, append(strings.Fields(meanwhile), "--env", "teste")...)
		before := w.Server.Snapshot()
		args["dryRun"], args["confirm"], args["planToken"] = false, true, plan.PlanToken
		if reply := agent.Call("fluig_process_move", args); reply.Code != "CONFLICT" || w.Server.Snapshot() != before {
			t.Errorf("after %s: %s", meanwhile, reply.Text)
		}
	}
}
