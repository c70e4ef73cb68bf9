package processxml

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// Assignment says who gets a task. The zero value means no mechanism.
type Assignment struct {
	// Mechanism is Fluig's Portuguese name, such as "Pool Papel", or the id of a custom mechanism.
	Mechanism    string `json:"mechanism,omitempty"`
	Role         string `json:"role,omitempty"`
	Group        string `json:"group,omitempty"`
	User         string `json:"user,omitempty"`         // user code
	FormField    string `json:"formField,omitempty"`    // field that holds the user code
	BaseActivity string `json:"baseActivity,omitempty"` // state whose executor gets the task
	Returns      string `json:"returns,omitempty"`      // which of its executors
	// Parts are the mechanisms that "Associado" combines, with Join: AND or OR.
	Parts []Assignment `json:"parts,omitempty"`
	Join  string       `json:"join,omitempty"`
}

// ParseAssignment reads a mechanism's configuration, which is XML of its own. The REST API gives
// the same text. A configuration that is not XML leaves only the mechanism set.
func ParseAssignment(mechanism, configuration string) Assignment {
	if configuration == "" {
		return Assignment{Mechanism: mechanism}
	}
	root, _ := xmltree.Parse([]byte(configuration))
	return readAssignment(mechanism, root)
}

func rowAssignment(row *element) Assignment {
	return ParseAssignment(row.Value("engineAllocationId"), row.Value("engineAllocationConfiguration"))
}

func readAssignment(mechanism string, config *element) Assignment {
	// A configuration without a mechanism assigns nobody.
	if mechanism == "" {
		return Assignment{}
	}
	a := Assignment{
		Mechanism:    mechanism,
		Role:         config.Value("Role"),
		Group:        config.Value("Group"),
		User:         cmp.Or(config.Value("User"), config.Value("Colleague")),
		FormField:    config.Value("FormField"),
		BaseActivity: config.Value("BaseActivity"),
		Returns:      config.Value("Returns"),
	}
	if config == nil || config.Name != "AssociatedController" {
		return a
	}
	a.Join = config.Attr("ConditionAssociated")
	for _, part := range config.Children {
		inner := cmp.Or(part.Child("AssignmentController"), part.Child("AssociatedController"))
		a.Parts = append(a.Parts, readAssignment(part.Attr("TypeAssociated"), inner))
	}
	return a
}

// Pool reports whether the task waits unclaimed until a member of the role or group takes it.
func (a Assignment) Pool() bool { return a.Mechanism == "Pool Papel" || a.Mechanism == "Pool Grupo" }

// Custom reports whether the mechanism is a script that must exist on the server.
func (a Assignment) Custom() bool {
	switch a.Mechanism {
	case "", "Papel", "Pool Papel", "Grupo", "Pool Grupo", "Grupos Colaborador",
		"Usuário", "Todos os Usuários", "Campo Formulário", "Executor Atividade", "Associado":
		return false
	}
	return true
}

// String gives the mechanism and its target, as in "Pool Papel: buyer".
func (a Assignment) String() string {
	if len(a.Parts) > 0 {
		parts := make([]string, len(a.Parts))
		for i, part := range a.Parts {
			parts[i] = "(" + part.String() + ")"
		}
		return strings.Join(parts, " "+a.Join+" ")
	}
	target := strings.TrimSpace(cmp.Or(a.Role, a.Group, a.User, a.FormField, a.BaseActivity) + " " + a.Returns)
	if target == "" {
		return a.Mechanism
	}
	return a.Mechanism + ": " + target
}

// Requirements is what a definition names and a server must already have. Each list is sorted.
// The form is in [Definition.FormID].
type Requirements struct {
	Groups       []string `json:"groups,omitempty"`
	Roles        []string `json:"roles,omitempty"`
	Users        []string `json:"users,omitempty"`        // user codes
	Mechanisms   []string `json:"mechanisms,omitempty"`   // custom ones only
	Subprocesses []string `json:"subprocesses,omitempty"` // other than the process itself
	Calendars    []string `json:"calendars,omitempty"`
	Volume       string   `json:"volume,omitempty"`
}

// Requirements collects what the manager, states, gateway branches and attachment permissions refer to.
func (d *Definition) Requirements() Requirements {
	r := Requirements{Volume: d.root.Value(rowProcess, "volumeId")}
	r.add(d.Manager)
	for _, row := range d.allRows() {
		r.add(rowAssignment(row))
		r.Calendars = append(r.Calendars, row.Value("periodId"))
	}
	for _, s := range d.States {
		if s.Kind == KindSubprocess && s.Subprocess != d.ID {
			r.Subprocesses = append(r.Subprocesses, s.Subprocess)
		}
	}
	for _, list := range []*[]string{&r.Groups, &r.Roles, &r.Users, &r.Mechanisms, &r.Subprocesses, &r.Calendars} {
		*list = slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(*list, func(s string) bool { return s == "" }))))
	}
	return r
}

func (r *Requirements) add(a Assignment) {
	r.Groups, r.Roles, r.Users = append(r.Groups, a.Group), append(r.Roles, a.Role), append(r.Users, a.User)
	if a.Custom() {
		r.Mechanisms = append(r.Mechanisms, a.Mechanism)
	}
	for _, part := range a.Parts {
		r.add(part)
	}
}
