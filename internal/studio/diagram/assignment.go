package diagram

import (
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// assigner is a built-in assignment mechanism with one target.
type assigner struct {
	mechanism    string
	key, help    string // in YAML
	element      string // in the XML
	class, child string // in a diagram
}

const (
	byExecutor = "Executor Atividade"
	byGroupsOf = "Grupos Colaborador"
	byCombined = "Associado"

	controllerClass = implPackage + "AssignmentController"
)

var assigners = []*assigner{
	{"Papel", "role", "A user with this role, chosen by the sender", "Role", "Role", "roleId"},
	{"Pool Papel", "poolRole", "Whoever with this role takes it", "Role", "PoolRole", "roleId"},
	{"Grupo", "group", "A member of this group, chosen by the sender", "Group", "Group", "groupId"},
	{"Pool Grupo", "poolGroup", "Whoever in this group takes it", "Group", "PoolGroup", "groupId"},
	{"Usuário", "user", "The user with this code", "User", "Colleague", "colleagueId"},
	{"Campo Formulário", "field", "The user whose code is in this form field", "FormField", "FormField", "formField"},
	{byExecutor, "executor", "Whoever did this step", "BaseActivity", "ExecutorMechanism", "idNode"},
	{byGroupsOf, "groupsOf", "A member of this user's groups", "GroupsOf", "ColleagueGroup", "colleagueId"},
}

// executors is which of a step's executors, in the order of a diagram's codes.
var executors = []string{"First", "Last", "All"}

// assignment is a mechanism's configuration, taken apart.
type assignment struct {
	mechanism string
	target    string // for an executor, a state number
	which     string // one of executors

	onlyWorkGroup, communities bool // of byGroupsOf

	join  string // AND or OR
	parts []assignment
}

func assignerOf(mechanism string) *assigner {
	return first(assigners, func(a *assigner) bool { return a.mechanism == mechanism })
}

// configuration is the text that the XML stores. It is empty for a custom mechanism.
func (a assignment) configuration() string {
	if a.mechanism == byCombined {
		var b strings.Builder
		for _, part := range a.parts {
			b.WriteString(`<ControlXML TypeAssociated="` + xmltree.Escape(part.mechanism) + `">` + part.configuration() + "</ControlXML>")
		}
		return `<AssociatedController ConditionAssociated="` + xmltree.Escape(a.join) + `">` + b.String() + "</AssociatedController>"
	}
	kind := assignerOf(a.mechanism)
	if kind == nil {
		return ""
	}
	inner := tag(kind.element, a.target)
	switch a.mechanism {
	case byExecutor:
		inner += tag("Returns", a.which)
	case byGroupsOf:
		onOff := map[bool]string{true: "ON", false: "OFF"}
		inner += tag("OnlyWorkGroup", onOff[a.onlyWorkGroup]) + tag("IncludeCommunityGroups", onOff[a.communities])
	}
	return "<AssignmentController>" + inner + "</AssignmentController>"
}

// parseAssignment reports false when the result would not give the same configuration again.
func parseAssignment(mechanism, configuration string) (assignment, bool) {
	root, _ := xmltree.Parse([]byte(configuration)) // what is not XML fails the comparison
	a := assignmentIn(mechanism, root)
	return a, a.configuration() == configuration
}

func assignmentIn(mechanism string, root *xmltree.Element) assignment {
	a := assignment{
		mechanism: mechanism, which: root.Value("Returns"), join: root.Attr("ConditionAssociated"),
		onlyWorkGroup: root.Value("OnlyWorkGroup") == "ON", communities: root.Value("IncludeCommunityGroups") == "ON",
	}
	if kind := assignerOf(mechanism); kind != nil {
		a.target = root.Value(kind.element)
	}
	if mechanism == byCombined {
		for _, part := range root.Items() {
			var inner *xmltree.Element
			if len(part.Children) > 0 {
				inner = part.Children[0]
			}
			a.parts = append(a.parts, assignmentIn(part.Attr("TypeAssociated"), inner))
		}
	}
	return a
}

func tag(name, text string) string {
	return "<" + name + ">" + xmltree.Escape(text) + "</" + name + ">"
}
