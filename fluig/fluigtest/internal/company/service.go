package company

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// registration is a service registered in Fluig's control panel.
type registration struct {
	name, description string
	endpoint          string // RM's service
	basic             bool   // the record holds RM's credentials
}

func registrations() []registration {
	return []registration{
		{"wsConsultaSQL", "Sentenças do RM", "wsConsultaSQL", true},
		{"wsDataServer", "DataServers do RM", "wsDataServer", true},
		{"RM_DataServer", "DataServers do RM, sem credenciais", "wsDataServer", false},
		{"wsProcess", "Processos do RM", "wsProcess", true},
	}
}

func findRegistration(name string) (registration, error) {
	all := registrations()
	if i := slices.IndexFunc(all, func(r registration) bool { return r.name == name }); i >= 0 {
		return all[i], nil
	}
	return registration{}, fmt.Errorf("ServiceNotFoundException: Serviço %s não encontrado.", name)
}

// Service gives scripts the services of RM.
func (h scriptHost) Service(name string) *script.Service {
	r, err := findRegistration(name)
	if err != nil {
		return nil
	}
	return &script.Service{Locator: "com.totvs.W" + r.endpoint[1:], Call: func(operation, login, password string, args []string) (string, error) {
		return h.server.callRM(r, operation, login, password, args)
	}}
}

// callRM is a script's call to an operation of a registered service.
func (s *Company) callRM(r registration, operation, login, password string, args []string) (string, error) {
	if login == "" && r.basic {
		login, password = store.AdminLogin, store.AdminPassword
	}
	if login != store.AdminLogin || password != store.AdminPassword {
		return "", errors.New("javax.xml.ws.WebServiceException: HTTP response '401: Unauthorized'")
	}
	op, ok := erp.FindOperation("I"+r.endpoint, strings.ToUpper(operation[:1])+operation[1:])
	if !ok || len(args) != len(op.Parts) {
		return "", fmt.Errorf("Can't find method %s with %d arguments.", operation, len(args))
	}
	if op.Write {
		s.noteSideEffect()
	}
	result, err := op.Run(s.ERP(), args)
	if err != nil {
		return "", fmt.Errorf("javax.xml.ws.soap.SOAPFaultException: %w", err)
	}
	return result, nil
}
