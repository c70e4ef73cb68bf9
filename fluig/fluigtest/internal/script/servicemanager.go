package script

import (
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

func newServiceManager(r *Runtime) any {
	return java.NewObject("ServiceManager", java.Members{"getService": r.getService, "getServiceInstance": r.getService})
}

// soapService is a registered service. Known is nil for one that only a stub can answer.
type soapService struct {
	r     *Runtime
	name  string
	known *Service
}

func (r *Runtime) getService(name string) (*soapService, error) {
	s := &soapService{r, name, r.env.Host.Service(name)}
	if s.known == nil && r.env.Hooks.SOAP == nil {
		return nil, fmt.Errorf("ServiceNotFoundException: Serviço %s não encontrado.", name)
	}
	return s, nil
}

func (*soapService) JavaClass() string       { return "ServiceHelper" }
func (s *soapService) GetBean() *soapService { return s }

func (s *soapService) Instantiate(class string) *generated {
	if s.r.env.Hooks.SOAP == nil && class != s.known.Locator {
		java.Raise("java.lang.ClassNotFoundException", class)
	}
	return s.object(class)
}

func (s *soapService) object(class string) *generated {
	return &generated{service: s, class: class, properties: map[string]any{}}
}

func (s *soapService) GetBasicAuthenticatedClient(_ any, contract, login, password string) *generated {
	return &generated{service: s, class: contract, isPort: true, login: login, password: password}
}

// GetCustomClient takes the properties before or after the name of the interface.
func (s *soapService) GetCustomClient(port any, args ...any) *generated {
	var login, password string
	for _, arg := range args {
		if properties := textEntries(arg); len(properties) > 0 {
			login, password = properties["basic.authorization.username"], properties["basic.authorization.password"]
		}
	}
	return s.GetBasicAuthenticatedClient(port, "Port", login, password)
}

// generated is an instance of a class that Fluig generates from a WSDL. As the WSDL is not here, it serves as any
// of them: a locator, a port, a factory, a bean or a list. The name and the arguments of a call tell which.
type generated struct {
	service    *soapService
	class      string
	properties map[string]any
	items      java.Object // nil unless it was used as a list

	isPort          bool
	login, password string
}

func (g *generated) JavaClass() string                { return g.class }
func (g *generated) SetMember(name string, value any) { g.properties[name] = value }

func (g *generated) AsData() any {
	if g.items != nil {
		return g.items
	}
	return java.NewMap(g.properties)
}

var (
	portGetter   = lazy.Regexp(`^getRMI|(Port|SOAP|Soap)(12)?$|Obj$`)
	locatorClass = lazy.Regexp(`(Service|Locator)$`)
	listMethod   = lazy.Regexp(`^(add|addAll|get|set|size|isEmpty|clear|iterator|toArray)$`)
)

func (g *generated) Member(vm *java.VM, name string) goja.Value {
	if value, ok := g.properties[name]; ok {
		return vm.Primitive(value)
	}
	if listMethod().MatchString(name) && !g.isPort {
		if g.items == nil {
			g.items = java.NewList[any](nil)
		}
		return vm.Wrap(g.items).(*goja.Object).Get(name)
	}
	return vm.Wrap(func(args ...any) (goja.Value, error) {
		result, err := g.call(name, args)
		return vm.Primitive(result), err
	})
}

func (g *generated) call(method string, args []any) (any, error) {
	property := func(prefix string) (string, bool) {
		name, ok := strings.CutPrefix(method, prefix)
		if !ok || name == "" || g.isPort {
			return "", false
		} else if name != strings.ToUpper(name) {
			name = strings.ToLower(name[:1]) + name[1:]
		}
		return name, true
	}
	if name, ok := property("set"); ok && len(args) == 1 {
		g.properties[name] = args[0]
		return goja.Undefined(), nil
	} else if _, ok := property("create"); ok && len(args) == 1 && strings.HasSuffix(g.class, "Factory") {
		return args[0], nil // a JAXBElement
	} else if name, ok := property("create"); ok && len(args) == 0 {
		return g.service.object(name), nil
	} else if name, ok := property("get"); ok && len(args) == 0 {
		if _, isSet := g.properties[name]; !isSet {
			child := g.service.object(name)
			child.isPort = portGetter().MatchString(method) || locatorClass().MatchString(g.class)
			g.properties[name] = child
		}
		return g.properties[name], nil
	}
	return g.send(method, args)
}

func (g *generated) send(operation string, args []any) (any, error) {
	s := g.service
	call := SOAPCall{Service: s.name, Operation: operation, Args: java.ToData(args).([]any), Exists: s.known != nil}
	if answer, answered, err := ask(s.r.env.Hooks.SOAP, call); answered {
		return java.FromData(answer), err
	} else if s.known == nil {
		return nil, missingStub{"the SOAP call " + s.name + "." + operation, call}
	}
	texts := make([]string, len(args))
	for i, arg := range call.Args {
		if arg != nil {
			texts[i] = fmt.Sprint(arg)
		}
	}
	return s.known.Call(operation, g.login, g.password, texts)
}

// Anything is a SOAP answer of no known shape. Each getter returns it again, and it reads as empty text or an empty list.
type Anything struct{}

// JavaClass names it in errors.
func (Anything) JavaClass() string { return "generated.Object" }

func (Anything) String() string { return "" }

// Member has every name.
func (a Anything) Member(vm *java.VM, name string) goja.Value {
	if name == "size" || name == "iterator" || name == "toArray" {
		return vm.Wrap(java.NewList[any](nil)).(*goja.Object).Get(name)
	} else if method := vm.Wrap("").(*goja.Object).Get(name); method != nil && name != "getBytes" {
		return method
	} else if strings.HasPrefix(name, "get") || strings.HasPrefix(name, "is") {
		return vm.Wrap(func(...goja.Value) any { return a })
	}
	return vm.Wrap(a)
}
