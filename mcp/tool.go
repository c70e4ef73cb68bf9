package mcp

import (
	"cmp"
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
		req := &op.Request{Op: o, Channel: a.channel, Caller: cmp.Or(a.caller, clientName(call)), ReadOnly: a.readOnly, Envs: a.envs}
		reply, err := s.opts.Runner.Answer(ctx, req, call.Params.Arguments)
		return toolResult(reply, err != nil), nil
	}
}

func clientName(call *sdk.CallToolRequest) string {
	if params := call.Session.InitializeParams(); params != nil && params.ClientInfo != nil {
		return params.ClientInfo.Name
	}
	return ""
}

// toolResult carries the same facts as text and as structure, as clients read only one of them.
func toolResult(reply json.RawMessage, failed bool) *sdk.CallToolResult {
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(reply)}}, StructuredContent: reply, IsError: failed}
}
