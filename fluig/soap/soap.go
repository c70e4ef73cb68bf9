// Package soap calls Fluig's RPC/literal services and RM's document/literal
// ones through a [fluig.Client], under its session, retry and lockout rules.
package soap

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/fluig"
)

// Service is one SOAP endpoint.
type Service struct {
	Path      string // such as "/webdesk/ECMDatasetService"
	Namespace string
	// ActionPrefix is set for RM's services, whose parts are qualified and whose
	// SOAPAction is this prefix and the operation.
	ActionPrefix string
}

// Call is one operation with every part, in the order of the WSDL.
type Call struct {
	Effect    fluig.Effect
	Operation string
	Action    string // SOAPAction, when it is not the operation's name
	Parts     []Part
}

// Do sends call and decodes the answer's <operationResponse> element into out
// with encoding/xml, matching local names. out may be nil. A fault is a
// [*fluig.Error] whose cause is a [*Fault]. A crash during a write is
// [fluig.ErrUnknownOutcome], as it can come after the commit.
func (s Service) Do(ctx context.Context, c *fluig.Client, call Call, out any) error {
	req, err := s.request(ctx, c, call)
	if err != nil {
		return err
	}
	body, err := c.Bytes(ctx, req)
	if err != nil {
		return faultIn(c, call, err)
	}
	return decodeAnswer(c, call, req, body, out)
}

// faultIn returns the fault in the answer of a failed request, or else the failure itself.
func faultIn(c *fluig.Client, call Call, err error) error {
	if failed, ok := errors.AsType[*fluig.Error](err); ok && failed.Status != 0 {
		if fault, ok := errors.AsType[*Fault](decode(failed.Body(), call.Operation, nil)); ok {
			return fault.asError(c, call, failed.Status)
		}
	}
	return err
}

func decodeAnswer(c *fluig.Client, call Call, req fluig.Request, body []byte, out any) error {
	err := decode(body, call.Operation, out)
	if fault, ok := errors.AsType[*Fault](err); ok {
		return fault.asError(c, call, http.StatusOK)
	}
	if err != nil {
		return c.BadAnswer(req, err)
	}
	return nil
}

func (s Service) request(ctx context.Context, c *fluig.Client, call Call) (fluig.Request, error) {
	req := fluig.Request{Effect: call.Effect, Method: http.MethodPost, Path: s.Path, Accept: "text/xml", ContentType: "text/xml; charset=utf-8",
		Header: http.Header{"Soapaction": {`"` + s.ActionPrefix + cmp.Or(call.Action, call.Operation) + `"`}}}
	if err := checkParts(Group(call.Operation, call.Parts...)); err != nil {
		return req, err
	}
	if s.ActionPrefix != "" {
		req.Body = s.envelope(call, nil).whole()
		return req, nil
	}
	known, err := sessionValues(ctx, c, call.Parts)
	streams := canStream(call.Parts)
	if streams {
		files := s.envelope(call, known)
		_, req.StreamSize = files.rest()
		req.Stream = func() (io.Reader, error) {
			rest, _ := files.rest()
			return rest, nil
		}
	}
	req.PasswordBody = func(login, password string) []byte {
		known[Password] = password
		known[Login] = cmp.Or(login, known[Login])
		if streams {
			return s.envelope(call, known).head()
		}
		return s.envelope(call, known).whole()
	}
	return req, err
}

// sessionValues looks up only what the parts ask for.
func sessionValues(ctx context.Context, c *fluig.Client, parts []Part) (map[SessionValue]string, error) {
	if c.Config().User == "" || uses(parts, UserCode) {
		id, err := c.Identity(ctx)
		return map[SessionValue]string{Login: id.Login, UserCode: id.Code, Company: strconv.Itoa(id.Company)}, err
	}
	company, err := c.Company(ctx)
	return map[SessionValue]string{Company: strconv.Itoa(company)}, err
}

func uses(parts []Part, value SessionValue) bool {
	return slices.ContainsFunc(parts, func(p Part) bool {
		return p.session == value || uses(p.children, value)
	})
}
