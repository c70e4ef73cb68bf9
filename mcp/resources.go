package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/yosida95/uritemplate/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

// A resource is attached by a person and not cut by clients, so it may be longer than a tool's reply.
const maxResourceLength = 2_000_000

// resource is a read operation under a URI, whose variables are its arguments.
type resource struct{ name, uri, tool, mimeType, description string }

const jsonType = "application/json"

var resources = []resource{
	{"datasets", "fluig://{env}/datasets", "fluig_dataset_list", jsonType, "The datasets"},
	{"forms", "fluig://{env}/forms", "fluig_form_list", jsonType, "The forms"},
	{"processes", "fluig://{env}/processes", "fluig_deploy_list", jsonType, "The processes"},
	{"dataset", "fluig://{env}/datasets/{datasetId}", "fluig_dataset_get", "text/javascript", "Source of a custom dataset"},
	{"form", "fluig://{env}/forms/{documentId}", "fluig_form_full", jsonType, "Version, file names and event names of a form"},
	{"form-scripts", "fluig://{env}/forms/{documentId}/scripts", "fluig_form_events", jsonType, "Event scripts of a form"},
	{"form-file", "fluig://{env}/forms/{documentId}/files/{fileName}", "fluig_form_file", jsonType, "One file of a form"},
	{"process", "fluig://{env}/processes/{processId}", "fluig_process_export_xml", "application/xml", "Definition of a process"},
	{"process-scripts", "fluig://{env}/processes/{processId}/scripts", "fluig_process_events_xml", jsonType, "Event scripts of a process"},
}

// addResources offers a resource only to a caller that has its tool.
func (s *Server) addResources(server *sdk.Server, a access, envs []string) {
	for _, r := range resources {
		o := catalog.Tool(r.tool)
		switch {
		case !slices.Contains(a.tools, o):
		case strings.Count(r.uri, "{") > 1:
			server.AddResourceTemplate(&sdk.ResourceTemplate{Name: r.name, URITemplate: r.uri, MIMEType: r.mimeType, Description: r.description}, s.reader(r, o, a))
		default:
			for _, env := range envs {
				server.AddResource(&sdk.Resource{Name: env + "-" + r.name, URI: strings.Replace(r.uri, "{env}", env, 1), MIMEType: r.mimeType,
					Description: r.description + " of " + env}, s.reader(r, o, a))
			}
		}
	}
}

func (s *Server) reader(r resource, o *op.Op, a access) sdk.ResourceHandler {
	return func(ctx context.Context, read *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
		req, contents := a.request(o, read.ClientInfo()), &sdk.ResourceContents{URI: read.Params.URI, MIMEType: r.mimeType}
		req.Args = op.Args{}
		for name, value := range uritemplate.MustNew(r.uri).Match(read.Params.URI) {
			req.Args[name] = value.String()
		}
		o.AllowText(req.Args, maxResourceLength)
		req.Deliver = func(result any) (err error) {
			contents.Text, err = resourceText(result, req.Args["env"] == op.Demo)
			return err
		}
		if err := s.Runner.Run(ctx, req); err != nil {
			return nil, s.resourceError(read.Params.URI, err)
		}
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{contents}}, nil
	}
}

func resourceText(result any, standIn bool) (string, error) {
	if text, ok := result.(op.Text); ok {
		return text.Text, nil
	}
	extended := op.Extended{Result: result}
	if standIn {
		extended.Members = map[string]any{"standIn": true}
	}
	data, err := extended.MarshalJSON()
	text, _ := op.Cut(string(data), maxResourceLength)
	return text, err
}

func (s *Server) resourceError(uri string, err error) error {
	failure := op.FailureOf(err)
	if failure.Code == fluig.ErrNotFound {
		return sdk.ResourceNotFoundError(uri)
	}
	failure.Message = s.Runner.Redact(failure.Message)
	data, _ := json.Marshal(failure)
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: failure.Message, Data: data}
}
