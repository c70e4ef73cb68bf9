package catalog

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/internal/op"
)

const restNotes = "The path cannot leave the server, the routes of logins, licences and keys are refused, and secrets in the answer are masked. " +
	"A status other than 2xx is an error."

type restRoute struct {
	Path string `json:"path" arg:"path" help:"Route from the first /, with its query"`
}

type restBody struct {
	Body string `json:"body,omitempty" blank:"ok" file:"file" help:"Request body, sent as it is"`
	Form bool   `json:"form,omitempty" flag:"urlencoded" help:"Label the body as a URL-encoded form instead of JSON"`
}

type restAnswer struct {
	Status      int             `json:"status"`
	ContentType string          `json:"contentType,omitempty"`
	Body        json.RawMessage `json:"body,omitempty"`
	Text        string          `json:"text,omitempty"` // an answer that is not JSON
	*op.Saved
}

func restAnswerOf(answer admin.Answer, err error) (restAnswer, error) {
	result := restAnswer{Status: answer.Status, ContentType: answer.ContentType, Text: answer.Body}
	if json.Valid([]byte(answer.Body)) {
		result.Body, result.Text = json.RawMessage(answer.Body), ""
	}
	return result, err
}

type restGetInput struct {
	restRoute
	Destino string `json:"destino,omitempty" flag:"-" path:"write" help:"File that receives the whole answer instead of the reply"`
}

var _ = define(op.Spec{
	Tool: "fluig_rest_get", Command: "rest get", Toolset: "rest",
	Summary: "GET a REST route that no other operation covers",
	Notes:   restNotes,
	Example: "fluig rest get /environment/api/v2/monitors --env demo",
}, func(ctx context.Context, c *op.Call, in restGetInput) (restAnswer, error) {
	answer, err := admin.New(c.Client).Call(ctx, admin.Call{Path: in.Path})
	if err != nil || in.Destino == "" {
		return restAnswerOf(answer, err)
	}
	saved, err := c.Save(in.Destino, func(w io.Writer) error {
		_, err := io.WriteString(w, answer.Body)
		return err
	})
	return restAnswer{Status: answer.Status, ContentType: answer.ContentType, Saved: &saved}, err
})

type restPostInput struct {
	restRoute
	restBody
}

var _ = define(op.Spec{
	Tool: "fluig_rest_post", Command: "rest post", Toolset: "rest", Writes: op.ConfirmInProduction,
	Summary: "POST to a REST route that no other operation covers",
	Notes:   "Sent once, with no backup and no reading back. " + restNotes,
	Example: `fluig rest post /admin/api/v1/roles --body '{"code":"auditor"}' --env demo`,
}, func(ctx context.Context, c *op.Call, in restPostInput) (restAnswer, error) {
	return restAnswerOf(admin.New(c.Client).Call(ctx, admin.Call{Method: http.MethodPost, Path: in.Path, Body: []byte(in.Body), Form: in.Form}))
})

type apiInput struct {
	restRoute
	Method string `json:"method,omitempty" help:"GET (default), POST, PUT, PATCH or DELETE"`
	Accept string `json:"accept,omitempty" blank:"ok" help:"Media type to ask for instead of JSON"`
	restBody
}

func (in apiInput) ReadsOnly() bool {
	return in.Method == "" || strings.EqualFold(in.Method, http.MethodGet)
}

var _ = define(op.Spec{
	Tool: "fluig_api", Command: "api", Toolset: "rest", Exposure: op.ShellOnly, Writes: op.ConfirmInProduction,
	Summary: "Call any REST route, and print the answer's body",
	Notes:   "Any method but GET is a write: sent once, with no backup and no reading back. " + restNotes,
	Example: "fluig api /process-management/api/v2/processes --env demo --jq '.items[].processId'\n" +
		`fluig api /admin/api/v1/groups/Juridico --method PUT --body '{"description":"Legal"}' --env demo`,
}, func(ctx context.Context, c *op.Call, in apiInput) (any, error) {
	answer, err := admin.New(c.Client).Call(ctx, admin.Call{Method: in.Method, Path: in.Path, Accept: in.Accept, Body: []byte(in.Body), Form: in.Form})
	if json.Valid([]byte(answer.Body)) {
		return json.RawMessage(answer.Body), err
	}
	return op.Text{Text: answer.Body, Characters: op.Length(answer.Body)}, err
})
