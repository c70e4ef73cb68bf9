package company

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/erp"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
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

// registeredService describes a service to the prelude's ServiceManager.
func (s *Company) registeredService(name string) (kit.Object, error) {
	r, err := findRegistration(name)
	if err != nil {
		return nil, err
	}
	var operations []string
	for _, op := range erp.Operations() {
		if op.Contract == "I"+r.endpoint {
			operations = append(operations, op.Name)
		}
	}
	return kit.Object{"name": name, "endpoint": r.endpoint, "operations": operations}, nil
}

// callRM is a script's call to an operation of a registered service.
func (sc *script) callRM(service, operation, login, password string, args []string) (string, error) {
	r, err := findRegistration(service)
	if err != nil {
		return "", err
	}
	if login == "" && r.basic {
		login, password = store.AdminLogin, store.AdminPassword
	}
	if login != store.AdminLogin || password != store.AdminPassword {
		return "", errors.New("javax.xml.ws.WebServiceException: HTTP response '401: Unauthorized'")
	}
	op, ok := erp.FindOperation("I"+r.endpoint, operation)
	if !ok || len(args) != len(op.Parts) {
		return "", fmt.Errorf("Can't find method %s with %d arguments.", operation, len(args))
	}
	if op.Write {
		sc.server.noteSideEffect()
	}
	result, err := op.Run(sc.server.ERP(), args)
	if err != nil {
		return "", fmt.Errorf("javax.xml.ws.soap.SOAPFaultException: %w", err)
	}
	return result, nil
}
