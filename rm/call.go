package rm

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

//go:embed dataserver.js
var dataServerScript string

const lookFirst = "look at RM before sending it again"

// call is one operation of one of RM's services.
type call struct {
	service, operation string
	writes             bool
	names, values      []string
}

// call builds an operation of wsDataServer, which takes one argument at most between its name and its context.
func (d DataServer) call(operation, name, value string) call {
	if name == "" {
		return call{service: "wsDataServer", operation: operation, names: []string{"DataServerName", "Contexto"}, values: []string{d.Name, d.Context}}
	}
	return call{service: "wsDataServer", operation: operation, names: []string{"DataServerName", name, "Contexto"}, values: []string{d.Name, value, d.Context}}
}

func (c call) writing() call {
	c.writes = true
	return c
}

// link is the way to RM for one operation of this package. It gathers what
// scratch datasets leave behind.
type link struct {
	*Service
	warnings []string
}

// mention adds to an error what was left behind, as a failed call has no result to hold warnings.
func (l *link) mention(err error) error {
	if failed, ok := errors.AsType[*fluig.Error](err); ok {
		for _, warning := range l.warnings {
			if !strings.Contains(failed.Message, warning) {
				failed.Message += "; also, " + warning
			}
		}
	}
	return err
}

func (s *Service) direct() bool { return s.client.RM() != nil }

func (s *Service) requireDirect(what string) error {
	if s.direct() {
		return nil
	}
	return fluig.Errorf(fluig.ErrConfig, "%s needs RM's own services, and this environment names no RM host", what).
		WithHint("set FLUIG_RM_HOST, FLUIG_RM_USER, and FLUIG_RM_PASS or FLUIG_RM_PASS_CMD, with the environment's suffix")
}

// send returns an operation's result, which may still be the text of an error.
func (l *link) send(ctx context.Context, c call) (string, error) {
	if l.direct() {
		return l.sendDirectly(ctx, c)
	}
	return l.sendThroughFluig(ctx, c)
}

func (s *Service) sendDirectly(ctx context.Context, c call) (string, error) {
	const namespace = "http://www.totvs.com/"
	service := soap.Service{Path: "/" + c.service + "/I" + c.service, Namespace: namespace, ActionPrefix: namespace + "I" + c.service + "/"}
	request := soap.Call{Effect: fluig.Run, Operation: c.operation} // each call takes a licence, and may take minutes
	if c.writes {
		request.Effect = fluig.Write
	}
	for i, name := range c.names {
		request.Parts = append(request.Parts, soap.Value(name, c.values[i]))
	}
	var reply node
	err := service.Do(ctx, s.client.RM(), request, &reply)
	if fault, ok := errors.AsType[*soap.Fault](err); ok {
		return "", s.refusal(fault.Error())
	}
	if err != nil {
		return "", err
	}
	result := reply.child(c.operation + "Result")
	if result == nil {
		return "", s.client.BadAnswer(fluig.Request{Effect: request.Effect, Method: "POST", Path: service.Path}, errors.New("it holds no result"))
	}
	return result.Text, nil
}

// sendThroughFluig proposes no change: its caller has proposed the whole operation.
func (l *link) sendThroughFluig(ctx context.Context, c call) (string, error) {
	config := l.client.Config().RM
	site := map[string]any{"service": config.Service, "javaPackage": usualPackage}
	if config.LoginDataset != "" {
		login := strings.Split(config.LoginDataset, ":")
		if len(login) != 3 || slices.Contains(login, "") {
			return "", fluig.Errorf(fluig.ErrConfig, "FLUIG_RM_LOGIN_DATASET must be DATASET:USER_COLUMN:PASSWORD_COLUMN")
		}
		site["login"] = login
	}
	login := fmt.Sprintf("the RM login of Fluig's service %q", config.Service)
	if config.LoginDataset != "" {
		login += " (FLUIG_RM_LOGIN_DATASET is " + config.LoginDataset + ")"
	} else {
		login += " (FLUIG_RM_LOGIN_DATASET is not set)"
	}
	var result string
	err := l.client.GuardLogin(ctx, login, func() (refused bool, err error) {
		result, err = l.runScript(ctx, c, site)
		return errors.Is(err, errLoginRefused), err
	})
	return result, err
}

// usualPackage holds the classes that Fluig generates for RM's services, unless the registry names another.
const usualPackage = "com.totvs"

var errLoginRefused = errors.New("RM refused the login")

func (l *link) runScript(ctx context.Context, c call, site map[string]any) (string, error) {
	config := l.client.Config().RM
	var reply struct{ Stage, Error, Result string }
	warnings, err := dataset.New(l.client.OnChange(nil)).RunScript(ctx, dataset.Script{
		Source: dataServerScript, Constants: site, Writes: c.writes,
		Input: map[string]any{"method": strings.ToLower(c.operation[:1]) + c.operation[1:], "args": c.values},
	}, &reply)
	l.warnings = append(l.warnings, warnings...)
	if err == nil && reply.Stage == "connect" && site["javaPackage"] == usualPackage { // nothing has reached RM yet
		if other := l.packageOf(ctx, config.Service); other != "" && other != usualPackage {
			site["javaPackage"] = other
			return l.runScript(ctx, c, site)
		}
	}
	message := l.firstLine(reply.Error)
	_, fault, faulted := strings.Cut(message, "SOAPFaultException: ")
	switch {
	case err != nil || reply.Error == "":
		return reply.Result, err
	case reply.Stage == "connect":
		return "", fluig.Errorf(fluig.ErrConfig, "Fluig cannot use its service %q: %s", config.Service, message).
			WithHint("check FLUIG_RM_SERVICE against the list of services, and FLUIG_RM_LOGIN_DATASET; or set FLUIG_RM_HOST to reach RM directly")
	case faulted:
		return "", l.refusal(fault)
	case strings.Contains(reply.Error, "'401:") || strings.Contains(reply.Error, "'403:"):
		return "", errLoginRefused
	case c.writes:
		return "", fluig.Errorf(fluig.ErrUnknownOutcome, "Fluig got no answer from RM, so the write may have happened: %s", message).WithHint(lookFirst)
	}
	return "", fluig.Errorf(fluig.ErrServer, "Fluig got no answer from RM: %s", message)
}

// read returns a result that must be an XML document, as text and parsed.
func (l *link) read(ctx context.Context, c call) (string, *node, error) {
	text, err := l.send(ctx, c)
	if err != nil {
		return "", nil, err
	}
	switch root, err := parseXML(text); {
	case err == nil:
		return text, root, nil
	case strings.TrimSpace(text) == "" || startsLikeXML(text):
		return "", nil, fluig.Errorf(fluig.ErrBadAnswer, "RM's answer to %s is not well-formed XML: %w", c.operation, err)
	}
	return "", nil, l.refusal(text)
}

func (s *Service) refusal(text string) error {
	code := fluig.ErrRefused
	if strings.Contains(text, "Classe não encontrada") {
		code = fluig.ErrNotFound
	}
	return fluig.Errorf(code, "RM: %s", s.firstLine(text))
}

// firstLine drops the rest of an error, which holds a .NET stack, SQL and data.
func (s *Service) firstLine(text string) string {
	text = strings.TrimLeft(text, "= \t\r\n")
	for _, end := range []string{"\n", "====", " at RM."} {
		text, _, _ = strings.Cut(text, end)
	}
	return servertext.Clean(s.client.Redact(text))
}

// isErrorText reports a result that can only be the text of an error.
func isErrorText(result string) bool {
	return slices.ContainsFunc([]string{"\n", "\r", "====", "at RM.", "Exception"}, func(sign string) bool {
		return strings.Contains(strings.TrimSpace(result), sign)
	})
}
