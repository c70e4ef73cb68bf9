package check

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/go-fluig/go-fluig/internal/js"
)

// The kinds of thing that a project names, besides artifacts.
const (
	Field   Kind = "field"
	Table   Kind = "table"
	Service Kind = "service"
	Group   Kind = "group"
	Role    Kind = "role"
	User    Kind = "user"
)

// namedByMethod says what the first argument of a method names.
var namedByMethod = map[string]Kind{
	"hAPI.getCardValue": Field, "hAPI.setCardValue": Field, "form.getValue": Field, "form.setValue": Field,
	"hAPI.getChildrenIndexes": Table, "hAPI.getChildrenFromTable": Table, "hAPI.addCardChild": Table, "hAPI.removeCardChild": Table,
	"form.getChildrenIndexes": Table, "form.getChildrenFromTable": Table,
	"DatasetFactory.getDataset": Dataset, "hAPI.startProcess": Process,
	"ServiceManager.getService": Service, "ServiceManager.getServiceInstance": Service,
}

// reference is a place where a script names a field, a dataset or the like to Fluig's API.
type reference struct {
	kind     Kind
	name     string
	method   string
	node     *js.Node
	argument ast.Expression
}

// references lists the names that are written in the script, and not built when it runs.
func (s *script) references() []reference {
	if s.named != nil {
		return s.named
	}
	s.named = []reference{}
	add := func(r reference) {
		if r.name = s.nameIn(r.kind, r.argument); r.name != "" {
			s.named = append(s.named, r)
		}
	}
	for _, c := range s.calls {
		if method := s.method(c); len(c.args) > 0 && namedByMethod[method] != "" {
			add(reference{kind: namedByMethod[method], method: method, node: c.node, argument: c.args[0]})
		} else if len(c.args) > 0 && s.callsGlobal(c.node.Node, "getDatasetValues") {
			add(reference{kind: Dataset, method: c.name, node: c.node, argument: c.args[0]})
		}
	}
	if strings.Contains(s.Text, "serviceCode") {
		for _, n := range s.scopes.Nodes {
			if p, ok := n.Node.(*ast.PropertyKeyed); ok && nameOf(p.Key) == "serviceCode" {
				add(reference{kind: Service, method: "serviceCode", node: n, argument: p.Value})
			}
		}
	}
	return s.named
}

// nameIn reads the name in an argument. A cell of a child table is "field___3", or "field___" + row.
func (s *script) nameIn(kind Kind, argument ast.Expression) string {
	name, whole := s.text(argument)
	if kind != Field {
		return name
	}
	for !whole {
		sum, ok := argument.(*ast.BinaryExpression)
		if !ok || sum.Operator != token.PLUS {
			return ""
		}
		if name, whole = s.text(sum.Left); whole && !strings.Contains(name, "___") {
			return ""
		}
		argument = sum.Left
	}
	if at := strings.LastIndex(name, "___"); at >= 0 {
		return name[:at]
	}
	return name
}

// Need is a dataset or a service that a script names.
type Need struct {
	Kind Kind
	Name string
	File string
	Line int
}

// Needs lists the datasets and services that the scripts name in code that can run.
func (x *Index) Needs() []Need {
	return eachUnit(x, func(u *unit) (needs []Need) {
		for _, s := range u.scripts {
			for _, r := range s.references() {
				if (r.kind == Dataset || r.kind == Service) && s.runs(r.node) {
					at := s.at(r.argument)
					needs = append(needs, Need{r.kind, r.name, at.file, at.line})
				}
			}
		}
		return needs
	})
}
