// Package rmapi serves the SOAP services of RM.
package rmapi

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

const rmNamespace = "http://www.totvs.com/"

// Install adds the routes of this package.
func Install(s *web.Router) {
	for _, service := range []string{"wsConsultaSQL", "wsDataServer", "wsProcess"} {
		for _, contract := range []string{"I" + service, "IwsBase", "IRMSServer"} {
			s.Service("/"+service+"/"+contract, func(c *web.Call) web.Route { return resolveRM(c, contract) })
		}
	}
}

func resolveRM(c *web.Call, contract string) web.Route {
	in, err := c.SOAPBody()
	op, known := erp.FindOperation(contract, c.Operation)
	return web.Route{Open: true, Write: op.Write, Handle: func(c *web.Call) {
		login, password, sent := c.Request.BasicAuth()
		switch {
		case !sent || !c.CountLogin(login == store.AdminLogin && password == c.Password):
			c.Writer.Header().Set("WWW-Authenticate", `Basic realm="RM"`)
			c.Status(http.StatusUnauthorized)
		case err != nil:
			c.Fault("Client", err)
		case !known || in.XMLName.Space != rmNamespace:
			c.Fault("Client", errors.New("The message cannot be processed at the receiver, due to a ContractFilter mismatch at the EndpointDispatcher."))
		case c.Request.Header.Get("SOAPAction") != `"`+rmNamespace+contract+"/"+op.Name+`"`:
			c.Status(http.StatusAccepted) // nothing runs, and nothing says so
		default:
			runRM(c, op, in)
		}
	}}
}

// runRM reads arguments as WCF does: one that is unqualified or out of order is empty.
func runRM(c *web.Call, op erp.Operation, in *xmlnode.Node) {
	args, rest := make([]string, len(op.Parts)), in.Children
	for i, name := range op.Parts {
		if len(rest) > 0 && rest[0].XMLName.Local == name && rest[0].XMLName.Space == rmNamespace {
			args[i], rest = rest[0].Text, rest[1:]
		}
	}
	result, err := op.Run(c.ERP(), args)
	if err != nil {
		c.Fault("Server", err)
		return
	}
	c.Envelope(http.StatusOK, xmlnode.El(fmt.Sprintf("%sResponse xmlns=%q", op.Name, rmNamespace), xmlnode.El(op.Name+"Result", result)))
}
