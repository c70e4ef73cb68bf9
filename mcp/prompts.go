package mcp

import (
	"context"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

const diagnoseRequest = `Find out why request {request} in the environment {env} is not moving. Change nothing.
1. Call fluig_request_why. Its verdict and next step usually settle it.
2. If it blames a script or a condition, read that script in the request's own version, and the form values that it tests.
3. If it could not read something, say so; do not guess.
Report the cause, who can act, and the exact call that would release the request. Ask before making that call.`

const changeScript = `Change the script {script} in the environment {env}. The change wanted: {change}
1. Read the whole script, into a file with destino if it is long. Never edit text that holds a truncation notice.
2. Call fluig_code_search with its name, to see what else depends on it.
3. Make the smallest edit. The server runs Rhino: keep to ES5 unless it is Fluig 2.0, and compare Java strings through String().
4. Call the saving tool with dryRun: true, and show me the diff and any warning.
5. Save only after I agree, on a test environment first if there is one. A process script affects only requests started after its release.
6. Read it back or run it, and give me the undoId, with which fluig_undo restores the old text.`

func addPrompts(server *sdk.Server) {
	env := &sdk.PromptArgument{Name: "env", Description: "Environment, such as teste or prod", Required: true}
	addPrompt(server, diagnoseRequest, &sdk.Prompt{Name: "diagnose_request", Description: "Find out why a request is stuck", Arguments: []*sdk.PromptArgument{
		env, {Name: "request", Description: "Request number", Required: true}}})
	addPrompt(server, changeScript, &sdk.Prompt{Name: "change_script", Description: "Change a dataset, form or process script safely", Arguments: []*sdk.PromptArgument{
		env, {Name: "script", Description: "The dataset, or the form or process and its event", Required: true},
		{Name: "change", Description: "What it should do differently", Required: true}}})
}

func addPrompt(server *sdk.Server, template string, prompt *sdk.Prompt) {
	server.AddPrompt(prompt, func(_ context.Context, get *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		var values []string
		for _, argument := range prompt.Arguments {
			value := strings.TrimSpace(get.Params.Arguments[argument.Name])
			if value == "" {
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: argument.Name + " is required: " + argument.Description}
			}
			values = append(values, "{"+argument.Name+"}", strconv.Quote(value))
		}
		text := &sdk.TextContent{Text: strings.NewReplacer(values...).Replace(template)}
		return &sdk.GetPromptResult{Description: prompt.Description, Messages: []*sdk.PromptMessage{{Role: "user", Content: text}}}, nil
	})
}
