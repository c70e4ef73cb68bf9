package mcp

import (
	"context"
	"encoding/json"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/op"
)

func toolOf(o *op.Op, envs []string) *sdk.Tool {
	annotations := &sdk.ToolAnnotations{ReadOnlyHint: o.Writes == ""}
	if o.Writes != "" {
		annotations.DestructiveHint = new(!o.Additive)
	}
	return &sdk.Tool{Name: o.Tool, Description: strings.TrimSpace(o.Summary + ". " + o.Notes), InputSchema: o.Schema(envs), Annotations: annotations}
}

func (s *Server) handler(o *op.Op, a access) sdk.ToolHandler {
	return func(ctx context.Context, call *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		req := a.request(o, call.ClientInfo())
		gate := approval{call: call, key: a.key, spent: &s.spent}
		if req.AlwaysAsk = s.AskHuman; s.AskHuman && canAsk(call) {
			req.Approve = gate.decide
		}
		if token := call.Params.GetProgressToken(); token != nil {
			progress := startProgress(ctx, call.Session, token)
			defer progress.stop()
			req.Progress = progress.update
		}
		reply, err := s.Runner.Answer(ctx, req, call.Params.Arguments)
		if gate.question != nil {
			return gate.question, nil
		}
		return toolResult(reply, err != nil), nil
	}
}

// toolResult carries the same facts as text and as structure, as clients read only one of them.
func toolResult(reply json.RawMessage, failed bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(reply)}}, StructuredContent: reply, IsError: failed}
}
