package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/op"
)

func toolOf(o *op.Op, envs []string) *sdk.Tool {
	annotations := &sdk.ToolAnnotations{ReadOnlyHint: o.Writes == "" && !o.WritesFiles}
	if !annotations.ReadOnlyHint {
		annotations.DestructiveHint = new(!o.Additive)
	}
	notes, _, _ := strings.Cut(o.Notes, "In the shell,") // the rest is about flags
	return &sdk.Tool{Name: o.Tool, Description: strings.TrimSpace(o.Summary + ". " + notes), InputSchema: o.Schema(envs), Annotations: annotations}
}

// offerTools lists the tools itself, and gives the SDK each one only when it is
// first called. Adding them all at once would double the heap of a new server.
func (s *Server) offerTools(server *sdk.Server, a access, envs []string) sdk.Middleware {
	offered := slices.DeleteFunc(slices.Clone(a.tools), func(o *op.Op) bool { return a.readOnly && o.OnlyWrites() })
	slices.SortFunc(offered, func(a, b *op.Op) int { return strings.Compare(a.Tool, b.Tool) })
	// A write that read-only mode hides can still be called, so that the pipeline refuses and audits it.
	add := make(map[string]func(), len(a.tools))
	for _, o := range a.tools {
		add[o.Tool] = sync.OnceFunc(func() { server.AddTool(toolOf(o, envs), s.handler(o, a)) })
	}
	return func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if call, ok := req.(*sdk.CallToolRequest); ok && add[call.Params.Name] != nil {
				add[call.Params.Name]()
			}
			result, err := next(ctx, method, req)
			if list, ok := result.(*sdk.ListToolsResult); ok && err == nil {
				list.Tools = make([]*sdk.Tool, len(offered))
				for i, o := range offered {
					list.Tools[i] = toolOf(o, envs)
				}
			}
			return result, err
		}
	}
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
