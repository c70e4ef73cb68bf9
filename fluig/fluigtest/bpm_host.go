package fluigtest

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const bpmAPI = "/process-management/api/v2"

func (s *Server) installBPM() {
	s.installProcesses()
	s.installVersions()
	s.installDeploy()
	s.installWidget()
	s.installRequestLists()
	s.installMoves()
	s.installRequestFiles()
	s.installTaskCentre()
	s.installDateCalculator()
	s.installWorkflowReads()
	s.installWorkflowWrites()
	s.installBPMTables()
}

// bpmRead registers a GET route of the process module whose handler returns its refusal.
func (s *Server) bpmRead(path string, handle func(*call) error) {
	s.read("GET "+bpmAPI+path, bpmHandler(handle))
}

func (s *Server) bpmWrite(method, path string, handle func(*call) error) {
	s.write(method+" "+bpmAPI+path, bpmHandler(handle))
}

func bpmHandler(handle func(*call) error) func(*call) {
	return func(c *call) {
		// No job runs in the background, so each call catches up. If a read's work is not stored, the next call repeats it.
		c.engine().RunDeferred()
		if err := handle(c); err != nil {
			c.bpmFail(err)
		}
	}
}

func (c *call) bpmFail(err error) {
	refusal, ok := errors.AsType[*workflow.Refusal](err)
	switch {
	case !ok:
		c.fail(http.StatusBadRequest, "BPMValidationException", err.Error())
	case refusal.Code == "":
		c.raw(refusal.Status, "application/json", []byte("{Erro ao executar evento: <b>"+refusal.Message+"</b>}"))
	default:
		c.fail(refusal.Status, refusal.Code, refusal.Message)
	}
}

func javaException(class string) error {
	return &workflow.Refusal{Status: http.StatusInternalServerError, Code: class}
}

func (s *Server) engine() workflow.Engine {
	return workflow.Engine{Store: &s.state.BPM, Host: bpmHost{s, s.now}, Company: companyID, Voyager: s.cfg.voyager}
}

// bpmHost lends the directory, the documents and the script runner to the engine.
type bpmHost struct {
	server *Server
	now    func() time.Time
}

func (h bpmHost) Now() time.Time { return h.now().Truncate(time.Millisecond) }

func (h bpmHost) ActiveUsers() []string {
	var codes []string
	for _, u := range h.server.state.Directory.Users {
		if !u.Blocked {
			codes = append(codes, u.Code)
		}
	}
	return codes
}

func (h bpmHost) Members(kind, id string) ([]string, bool) {
	t := h.server.poolTeam(kind, id)
	if t == nil {
		return nil, false
	}
	return slices.DeleteFunc(h.ActiveUsers(), func(code string) bool { return !slices.Contains(t.Members, code) }), true
}

func (s *Server) poolTeam(kind, id string) *team {
	if kind == "Role" {
		return s.roleByCode(id)
	}
	return s.groupByCode(id)
}

func (h bpmHost) Card(id int) map[string]string { return h.server.state.GED.cardValues(id) }

func (h bpmHost) CreateCard(formID int, values map[string]string, user string) int {
	if h.server.state.GED.form(formID) == nil {
		return 0
	}
	return h.server.state.GED.createCard(formID, values, user, h.Now())
}

func (h bpmHost) ReplaceCard(id int, values map[string]string) {
	h.server.state.GED.replaceCard(id, values, h.Now())
}

func (h bpmHost) AddFile(file workflow.File, user string) int {
	return h.server.state.GED.addAttachment(file.Name, file.Content, user, h.Now()).ID
}

func (h bpmHost) script(scope workflow.Scope) *script {
	runner := h.server.userByCode(fmt.Sprint(scope.Values["WKUser"]))
	if runner == nil {
		runner = h.server.userByCode(UserCode) // the server's own jobs
	}
	sc := h.server.newScript(runner)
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
	m := h.server.mechanismByID(id)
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
