package fluigtest

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

const envelopeNamespace = "http://schemas.xmlsoap.org/soap/envelope/"

// soapOp is an operation of one of Fluig's RPC/literal services.
type soapOp struct {
	name   string
	action string // SOAPAction, when it is not the name
	// parts names the parts in WSDL order, separated by spaces. As on a real
	// server they are bound by position, whatever the client called them. When
	// username is among them, the credentials are checked and c.user is set.
	parts string
	write bool
	// handle returns the content of the response element, such as
	// el("result", "ok"). An error becomes a fault.
	handle func(c *call, in *xmlNode) (markup, error)
}

// soapService answers every POST to one path.
type soapService struct {
	ops     map[string]soapOp
	resolve func(*call) route
}

// soap adds operations to /webdesk/<service>. Several domains may add to one service.
func (s *Server) soap(service, namespace string, ops ...soapOp) {
	path := "/webdesk/" + service
	if s.services[path] == nil {
		svc := &soapService{ops: map[string]soapOp{}}
		svc.resolve = func(c *call) route { return svc.resolveRPC(c, namespace) }
		s.services[path] = svc
	}
	for _, op := range ops {
		s.services[path].ops[op.name] = op
	}
}

func (svc *soapService) resolveRPC(c *call, namespace string) route {
	in, err := c.soapBody()
	var op soapOp
	if err == nil {
		op, err = svc.bind(c, in, namespace)
	}
	if err != nil {
		return route{open: true, handle: func(c *call) { c.fault("Client", err) }}
	}
	return route{open: true, write: op.write, handle: func(c *call) {
		out, err := c.runSOAP(op, in)
		if err != nil {
			c.fault("Server", err)
			return
		}
		c.envelope(http.StatusOK, el(fmt.Sprintf("ns1:%sResponse xmlns:ns1=%q", op.name, namespace), out))
	}}
}

// soapBody returns the operation element of the request.
func (c *call) soapBody() (*xmlNode, error) {
	if !strings.HasPrefix(c.r.Header.Get("Content-Type"), "text/xml") {
		return nil, errors.New("A SOAP 1.1 message must be sent as text/xml.")
	}
	root, err := parseXMLNode(c.body)
	if err != nil {
		return nil, fmt.Errorf("Error reading XMLStreamReader: %w", err)
	}
	body := root.child("Body")
	if root.XMLName.Space != envelopeNamespace || body == nil || len(body.Children) != 1 {
		return nil, errors.New("The message is not a SOAP 1.1 envelope with one operation.")
	}
	c.operation = body.Children[0].XMLName.Local
	return body.Children[0], nil
}

func (c *call) soapAction() string { return strings.Trim(c.r.Header.Get("SOAPAction"), `"`) }

// bind finds the operation and names the parts of in by their position.
func (svc *soapService) bind(c *call, in *xmlNode, namespace string) (soapOp, error) {
	op, ok := svc.ops[in.XMLName.Local]
	if !ok || in.XMLName.Space != namespace {
		return op, fmt.Errorf("Message part {%s}%s was not recognized. (Does it exist in service WSDL?)", in.XMLName.Space, in.XMLName.Local)
	}
	if action := c.soapAction(); action != op.action && (op.action != "" || action != op.name) {
		return op, fmt.Errorf("The given SOAPAction %s does not match an operation.", action)
	}
	parts := strings.Fields(op.parts)
	if len(in.Children) != len(parts) {
		return op, fmt.Errorf("%s takes %d parts and received %d.", op.name, len(parts), len(in.Children))
	}
	for i, part := range in.Children {
		if part.XMLName.Space != "" {
			return op, fmt.Errorf("Found element {%s}%s but could not find matching RPC/Literal part", part.XMLName.Space, part.XMLName.Local)
		}
		part.XMLName.Local = parts[i]
	}
	return op, nil
}

func (c *call) runSOAP(op soapOp, in *xmlNode) (markup, error) {
	parts := strings.Fields(op.parts)
	if slices.Contains(parts, "username") {
		if c.user = c.soapUser(in.str("username"), in.str("password")); c.user == nil {
			return "", errors.New(loginFailed)
		}
	}
	if slices.Contains(parts, "companyId") && in.num("companyId") != companyID {
		return "", fmt.Errorf("Empresa %s não encontrada.", in.str("companyId"))
	}
	return op.handle(c, in)
}

func (c *call) fault(code string, err error) {
	c.envelope(http.StatusInternalServerError, el("soap:Fault", el("faultcode", "soap:"+code), el("faultstring", err.Error())))
}

func (c *call) envelope(status int, body markup) {
	envelope := el(fmt.Sprintf("soap:Envelope xmlns:soap=%q", envelopeNamespace), el("soap:Body", body))
	c.raw(status, "text/xml; charset=UTF-8", []byte(envelope))
}
