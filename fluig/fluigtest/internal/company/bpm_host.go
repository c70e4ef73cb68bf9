package company

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// Engine returns the process engine over the current state.
func (s *Company) Engine() workflow.Engine {
	return workflow.Engine{Store: &s.State.BPM, Host: bpmHost{s, s.Now}, Company: store.CompanyID, Voyager: s.Config.Voyager}
}

// bpmHost lends the directory, the documents and the script runner to the engine.
type bpmHost struct {
	server *Company
	now    func() time.Time
}

func (h bpmHost) Now() time.Time { return h.now().Truncate(time.Millisecond) }

func (h bpmHost) ActiveUsers() []string {
	var codes []string
	for _, u := range h.server.State.Directory.Users {
		if !u.Blocked {
			codes = append(codes, u.Code)
		}
	}
	return codes
}

func (h bpmHost) Members(kind, id string) ([]string, bool) {
	t := h.server.PoolTeam(kind, id)
	if t == nil {
		return nil, false
	}
	return slices.DeleteFunc(h.ActiveUsers(), func(code string) bool { return !slices.Contains(t.Members, code) }), true
}

func (h bpmHost) Card(id int) map[string]string { return h.server.State.GED.CardValues(id) }

func (h bpmHost) CreateCard(formID int, values map[string]string, user string) int {
	if h.server.State.GED.Form(formID) == nil {
		return 0
	}
	return h.server.State.GED.CreateCard(formID, values, user, h.Now())
}

func (h bpmHost) ReplaceCard(id int, values map[string]string) {
	h.server.State.GED.ReplaceCard(id, values, h.Now())
}

func (h bpmHost) AddFile(file workflow.File, user string) int {
	return h.server.State.GED.AddAttachment(file.Name, file.Content, user, h.Now()).ID
}

func (h bpmHost) script(scope workflow.Scope) *script {
	runner := h.server.UserByCode(fmt.Sprint(scope.Values["WKUser"]))
	if runner == nil {
		runner = h.server.UserByCode(store.AdminCode) // the server's own jobs
	}
	sc := h.server.NewScript(runner)
	maps.Copy(sc.values, scope.Values)
	sc.set("hAPI", scope.HAPI)
	return sc
}

// thrownText drops the position from a script's error, as users see only what was thrown.
func thrownText(err error) error {
	if failure, ok := errors.AsType[*ScriptError](err); ok {
		return errors.New(failure.Message)
	}
	return err
}

func (h bpmHost) Event(scope workflow.Scope, scripts []procxml.Script, name string, args []any) error {
	sc := h.script(scope)
	for _, source := range scripts {
		if err := sc.load(source.Event, source.Code); err != nil {
			return thrownText(err)
		}
	}
	if !sc.has(name) {
		return nil
	}
	_, err := sc.call(name, args...)
	return thrownText(err)
}

func (h bpmHost) Holds(scope workflow.Scope, expression string) (bool, error) {
	value, err := h.script(scope).eval("condition", expression)
	return err == nil && value.ToBoolean(), thrownText(err)
}

func (h bpmHost) Resolve(scope workflow.Scope, id string) ([]string, error) {
	m := h.server.MechanismByID(id)
	if m == nil {
		return nil, fmt.Errorf("Mecanismo de atribuição %s não encontrado", id)
	}
	sc := h.script(scope)
	if err := sc.load(id, m.Code); err != nil {
		return nil, thrownText(err)
	}
	codes, err := sc.eval(id, `(function (list) {
  var codes = [];
  for (var i = 0; i < list.size(); i++) codes.push(list.get(i));
  return codes.join(" ");
})(resolve({}, {}))`)
	if err != nil {
		return nil, thrownText(err)
	}
	return strings.Fields(codes.String()), nil
}
