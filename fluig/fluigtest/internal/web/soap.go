package web

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

const envelopeNamespace = "http://schemas.xmlsoap.org/soap/envelope/"

// SOAPOp is an operation of one of Fluig's RPC/literal services.
type SOAPOp struct {
	Name   string
	Action string // SOAPAction, when it is not the name
	// Parts names the parts in WSDL order, separated by spaces. As on a real
	// server they are bound by position, whatever the client called them. When
	// username is among them, the credentials are checked and c.user is set.
	Parts string
	Write bool
	// Handle returns the content of the response element, such as
	// el("result", "ok"). An error becomes a fault.
	Handle func(c *Call, in *xmlnode.Node) (xmlnode.Markup, error)
}

// soapService answers every POST to one path.
type soapService struct {
	ops     map[string]SOAPOp
	resolve func(*Call) Route
}

// SOAP adds operations to /webdesk/<service>. Several domains may add to one service.
func (s *Router) SOAP(service, namespace string, ops ...SOAPOp) {
	path := "/webdesk/" + service
	if s.services[path] == nil {
		svc := &soapService{ops: map[string]SOAPOp{}}
		svc.resolve = func(c *Call) Route { return svc.resolveRPC(c, namespace) }
		s.services[path] = svc
	}
	for _, op := range ops {
		s.services[path].ops[op.Name] = op
	}
}

func (svc *soapService) resolveRPC(c *Call, namespace string) Route {
	in, err := c.SOAPBody()
	var op SOAPOp
	if err == nil {
		op, err = svc.bind(c, in, namespace)
	}
	if err != nil {
		return Route{Open: true, Handle: func(c *Call) { c.Fault("Client", err) }}
	}
	return Route{Open: true, Write: op.Write, Handle: func(c *Call) {
		out, err := c.runSOAP(op, in)
		if err != nil {
			c.Fault("Server", err)
			return
		}
		c.Envelope(http.StatusOK, xmlnode.El(fmt.Sprintf("ns1:%sResponse xmlns:ns1=%q", op.Name, namespace), out))
	}}
}

// SOAPBody returns the operation element of the request.
func (c *Call) SOAPBody() (*xmlnode.Node, error) {
	if !strings.HasPrefix(c.Request.Header.Get("Content-Type"), "text/xml") {
		return nil, errors.New("A SOAP 1.1 message must be sent as text/xml.")
	}
	root, err := xmlnode.Parse(c.Body)
	if err != nil {
		return nil, fmt.Errorf("Error reading XMLStreamReader: %w", err)
	}
	body := root.Child("Body")
	if root.XMLName.Space != envelopeNamespace || body == nil || len(body.Children) != 1 {
		return nil, errors.New("The message is not a SOAP 1.1 envelope with one operation.")
	}
	c.Operation = body.Children[0].XMLName.Local
	return body.Children[0], nil
}

func (c *Call) soapAction() string { return strings.Trim(c.Request.Header.Get("SOAPAction"), `"`) }

// bind finds the operation and names the parts of in by their position.
func (svc *soapService) bind(c *Call, in *xmlnode.Node, namespace string) (SOAPOp, error) {
	op, ok := svc.ops[in.XMLName.Local]
	if !ok || in.XMLName.Space != namespace {
		return op, fmt.Errorf("Message part {%s}%s was not recognized. (Does it exist in service WSDL?)", in.XMLName.Space, in.XMLName.Local)
	}
	if action := c.soapAction(); action != op.Action && (op.Action != "" || action != op.Name) {
		return op, fmt.Errorf("The given SOAPAction %s does not match an operation.", action)
	}
	parts := strings.Fields(op.Parts)
	if len(in.Children) != len(parts) {
		return op, fmt.Errorf("%s takes %d parts and received %d.", op.Name, len(parts), len(in.Children))
	}
	for i, part := range in.Children {
		if part.XMLName.Space != "" {
			return op, fmt.Errorf("Found element {%s}%s but could not find matching RPC/Literal part", part.XMLName.Space, part.XMLName.Local)
		}
		part.XMLName.Local = parts[i]
	}
	return op, nil
}

func (c *Call) runSOAP(op SOAPOp, in *xmlnode.Node) (xmlnode.Markup, error) {
	parts := strings.Fields(op.Parts)
	if slices.Contains(parts, "username") {
		if c.User = c.soapUser(in.Str("username"), in.Str("password")); c.User == nil {
			return "", errors.New(company.LoginFailed)
		}
	}
	if slices.Contains(parts, "companyId") && in.Num("companyId") != store.CompanyID {
		return "", fmt.Errorf("Empresa %s não encontrada.", in.Str("companyId"))
	}
	return op.Handle(c, in)
}

// Fault answers with a SOAP fault.
func (c *Call) Fault(code string, err error) {
	c.Envelope(http.StatusInternalServerError, xmlnode.El("soap:Fault", xmlnode.El("faultcode", "soap:"+code), xmlnode.El("faultstring", err.Error())))
}

// Envelope answers with a SOAP message.
func (c *Call) Envelope(status int, body xmlnode.Markup) {
	envelope := xmlnode.El(fmt.Sprintf("soap:Envelope xmlns:soap=%q", envelopeNamespace), xmlnode.El("soap:Body", body))
	c.Raw(status, "text/xml; charset=UTF-8", []byte(envelope))
}

// Service registers a path whose requests find their own route.
func (s *Router) Service(path string, resolve func(*Call) Route) {
	s.services[path] = &soapService{resolve: resolve}
}
