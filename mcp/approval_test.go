package mcp_test

import (
	"context"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

var yes = &sdk.ElicitResult{Action: "accept", Content: args{"confirm": true}}

func person(answer func(question string) *sdk.ElicitResult) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		return answer(req.Params.Message), nil
	}}
}

func confirmed(call args) args {
	call["confirm"] = true
	return call
}

func TestOnlyThePersonsYesWritesInProduction(t *testing.T) {
	t.Parallel()
	for _, transport := range []string{"stdio", "http"} {
		w := shell.Start(t)
		wantCode(t, connect(w, transport, nil, "--ask-human").Call("fluig_dataset_save", confirmed(save("prod"))), "HUMAN_APPROVAL_REQUIRED")
		if sent := w.Server.Requests(); len(sent) > 0 {
			t.Fatalf("a client that cannot ask sent %v", sent)
		}
		var question string
		var answer *sdk.ElicitResult
		agent := connect(w, transport, person(func(q string) *sdk.ElicitResult { question = q; return answer }), "--ask-human")
		for _, answer = range []*sdk.ElicitResult{{Action: "decline"}, {Action: "cancel"}, {Action: "accept", Content: args{"confirm": false}}} {
			wantCode(t, agent.Call("fluig_dataset_save", confirmed(save("prod"))), "CONFIRMATION_REQUIRED", "did not approve")
		}
		wantText(t, question, "PRODUCTION", "Would create dataset ds_novo", "+"+script)
		if writes := w.Server.Writes(); len(writes) > 0 {
			t.Fatalf("wrote %v without a yes", writes)
		}
		answer = yes
		wantCode(t, agent.Call("fluig_dataset_save", save("prod")), "")
		question = ""
		wantCode(t, agent.Call("fluig_dataset_enable", args{"env": "teste", "datasetId": "ds_novo", "ativo": false}), "")
		if writes := w.Server.Writes(); len(writes) != 2 || question != "" {
			t.Errorf("wrote %v, and asked %q about teste", writes, question)
		}
	}
}

func TestApprovalHoldsForOneCall(t *testing.T) {
	t.Parallel()
	w := shell.Start(t)
	byHand := person(nil)
	byHand.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	first, replica := connect(w, "http", byHand, "--ask-human"), connect(w, "http", byHand, "--ask-human")
	ask := func(call args) string {
		result, err := first.CallTool(t.Context(), &sdk.CallToolParams{Name: "fluig_dataset_save", Arguments: call})
		testkit.NoError(t, err)
		return result.RequestState
	}
	approve := func(call args, ticket string) string {
		result, err := replica.CallTool(t.Context(), &sdk.CallToolParams{Name: "fluig_dataset_save", Arguments: call,
			RequestState: ticket, InputResponses: sdk.InputResponseMap{"approval": yes}})
		testkit.NoError(t, err)
		return result.Content[0].(*sdk.TextContent).Text
	}
	const other = "for other arguments, or the server changed"
	edit := args{"env": "prod", "datasetId": "ds_alvo", "code": script + "//new"}
	w.Server.AddDataset("ds_alvo", script)
	ticket := ask(edit)
	wantText(t, approve(save("prod"), ticket), other)
	wantText(t, approve(edit, ""), other)
	wantText(t, approve(edit, "9"+ticket), other)
	w.Server.AddDataset("ds_alvo", script+"//a colleague's")
	wantText(t, approve(edit, ticket), other)
	if writes := w.Server.Writes(); len(writes) > 0 {
		t.Fatalf("wrote %v", writes)
	}

	ticket = ask(edit)
	wantText(t, approve(edit, ticket), "undoId")
	w.Server.AddDataset("ds_alvo", script+"//a colleague's")
	approve(edit, ticket)
	if writes := w.Server.Writes(); len(writes) != 1 {
		t.Errorf("one yes wrote %v", writes)
	}
}
