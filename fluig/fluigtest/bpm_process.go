package fluigtest

import (
	"cmp"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const (
	processPath = "/processes/{processId}"
	versionPath = processPath + "/process-versions/{processVersion}"
)

func (s *Server) installProcesses() {
	s.bpmRead("/processes", (*call).listProcesses)
	s.bpmWrite("POST", "/processes", adminOnly((*call).createProcess))
	s.bpmWrite("POST", "/processes/import/xml", adminOnly((*call).importProcess))
	s.bpmWrite("POST", processPath+"/import/xml", adminOnly((*call).importProcess))
	s.bpmRead(processPath, onVersion(func(c *call, p *workflow.Process, _ *workflow.Version) error {
		c.ok(processView(p, c.expansion()))
		return nil
	}))
	s.bpmWrite("DELETE", processPath, adminOnly(onVersion(func(c *call, p *workflow.Process, v *workflow.Version) error {
		if len(p.Versions) > 1 {
			return errors.New("O processo possui mais de uma versão")
		}
		return c.deleteVersion(p, v)
	})))
}

func (s *Server) installVersions() {
	s.bpmRead(processPath+"/process-versions", onVersion((*call).listVersions))
	s.bpmRead(processPath+"/export/xml", adminOnly(onVersion((*call).exportVersion)))
	s.bpmRead(versionPath+"/export/xml", adminOnly(onVersion((*call).exportVersion)))
	s.bpmRead(versionPath, onVersion(func(c *call, p *workflow.Process, v *workflow.Version) error {
		c.ok(versionView(p, v, c.expansion()))
		return nil
	}))
	s.bpmRead(versionPath+"/states", onVersion((*call).listStates))
	s.bpmRead(versionPath+"/states/{stateSequence}", onVersion((*call).getState))
	s.bpmRead(versionPath+"/diagram", onVersion(func(c *call, _ *workflow.Process, v *workflow.Version) error {
		if c.accepts("application/svg+xml") {
			c.raw(http.StatusOK, "application/svg+xml", []byte(v.Diagram)) // empty when there is none
		}
		return nil
	}))
	s.bpmWrite("PUT", versionPath+"/diagram", adminOnly(onVersion(func(c *call, p *workflow.Process, v *workflow.Version) error {
		if c.consumes("application/svg+xml") && c.accepts("application/json") {
			v.Diagram = string(c.body)
			c.ok(versionView(p, v, c.expansion()))
		}
		return nil
	})))
	s.bpmWrite("DELETE", versionPath, adminOnly(onVersion((*call).deleteVersion)))
	s.bpmWrite("POST", versionPath+"/release", adminOnly(onVersion(func(c *call, p *workflow.Process, v *workflow.Version) error {
		return c.noContent(c.engine().Release(p, v))
	})))
	s.bpmWrite("POST", versionPath+"/withdraw", adminOnly(onVersion(func(c *call, p *workflow.Process, v *workflow.Version) error {
		return c.noContent(p.Withdraw(v))
	})))
}

func adminOnly(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if !c.requireAdmin(http.StatusForbidden) {
			return nil
		}
		return handle(c)
	}
}

// onVersion finds the process and the version in the path. With none, or "latest", that is the newest, even a draft.
func onVersion(handle func(*call, *workflow.Process, *workflow.Version) error) func(*call) error {
	return func(c *call) error {
		p, err := c.state.BPM.Process(c.path("processId"))
		if err != nil {
			return err
		}
		v := p.Latest()
		if number := c.path("processVersion"); number != "" && number != "latest" {
			if v, err = p.Version(atoiOr(number, -1)); err != nil {
				return err
			}
		}
		return handle(c, p, v)
	}
}

func (c *call) noContent(err error) error {
	if err == nil {
		c.status(http.StatusNoContent)
	}
	return err
}

// consumes reports whether the body is of mediaType. If not, it answers 415.
func (c *call) consumes(mediaType string) bool {
	if strings.HasPrefix(c.r.Header.Get("Content-Type"), mediaType) {
		return true
	}
	c.fail(http.StatusUnsupportedMediaType, "NotSupportedException", "RESTEASY003065: Cannot consume content type")
	return false
}

func (s *Server) processes() []*workflow.Process {
	return slices.SortedFunc(maps.Values(s.state.BPM.Processes), orderBy(func(p *workflow.Process) string { return p.ID }))
}

func (c *call) listProcesses() error {
	id := func(p *workflow.Process) string { return p.ID }
	description := func(p *workflow.Process) string { return p.Latest().Model().Description }
	category := func(p *workflow.Process) string { return p.Latest().Model().Category }
	f := &queryFilter[*workflow.Process]{query: c.query}
	f.equal("processId", id)
	f.contains("processDescription", description)
	f.equal("categoryId", category)
	f.contains("likeCategories", category)
	f.flag("active", func(p *workflow.Process) bool { return p.Latest().Model().Active })
	f.flag("public", func(p *workflow.Process) bool { return p.Latest().Model().Public })
	f.flag("released", func(p *workflow.Process) bool { return p.InUse() != nil })
	orders := orderings[*workflow.Process]{"processId": orderBy(id), "processDescription": orderBy(description), "categoryId": orderBy(category)}
	return sendMatches(c, c.processes(), f, orders, func(p *workflow.Process) object {
		if c.query.Has("fields") {
			return object{}
		}
		return processView(p, c.expansion())
	})
}

func (c *call) createProcess() error {
	var in struct {
		ProcessID, ProcessDescription, CategoryID string
		FormID                                    int
	}
	if !c.decode(&in) {
		return nil
	}
	if in.ProcessDescription == "" || len([]rune(in.ProcessDescription)) > 250 {
		return errors.New("A descrição do processo deve ter de 1 a 250 caracteres")
	}
	draft, err := workflow.NewDraft(procxml.Sketch{ProcessID: in.ProcessID, Description: in.ProcessDescription, Category: in.CategoryID}.XML(), storedText)
	if err != nil {
		return err
	}
	draft.FormID = in.FormID
	p, err := c.state.BPM.Create("", draft)
	if err == nil {
		c.json(http.StatusCreated, processView(p, c.expansion()))
	}
	return err
}

// importProcess checks neither the id inside the XML nor that the form exists. A failed release leaves the draft.
func (c *call) importProcess() error {
	if !c.consumes("application/xml") || !c.accepts("application/json") {
		return nil
	}
	draft, err := c.importedDraft(c.body)
	if err != nil {
		return err
	}
	draft.FormID = cmp.Or(c.queryInt("formId", 0), draft.FormID)
	var p *workflow.Process
	if id := c.path("processId"); id == "" {
		p, err = c.state.BPM.Create(c.query.Get("processId"), draft)
	} else if p, err = c.state.BPM.Process(id); err == nil {
		p.Add(draft)
	}
	if err == nil && c.query.Get("release") == "true" {
		err = c.engine().Release(p, draft)
	}
	if err == nil {
		c.ok(processView(p, c.expansion()))
	}
	return err
}

// importedDraft reads an uploaded definition. Fluig 1.8 aborts on a field that it does not know.
func (c *call) importedDraft(source []byte) (*workflow.Version, error) {
	draft, err := workflow.NewDraft(source, storedText)
	if err != nil || c.cfg.voyager {
		return draft, err
	}
	if field := draft.Model().VoyagerField(); field != "" {
		return nil, &workflow.Refusal{Status: http.StatusBadRequest, Code: "BPMProcessImportException", Message: "Arquivo de processo inválido: No such field " + field}
	}
	return draft, nil
}

func (c *call) exportVersion(p *workflow.Process, v *workflow.Version) error {
	if c.accepts("application/xml") {
		c.raw(http.StatusOK, "application/xml", c.engine().Export(p, v))
	}
	return nil
}

func (c *call) deleteVersion(p *workflow.Process, v *workflow.Version) error {
	return c.noContent(c.state.BPM.Delete(p, v))
}

func (c *call) listVersions(p *workflow.Process, _ *workflow.Version) error {
	number := func(v *workflow.Version) int { return v.Number }
	form := func(v *workflow.Version) int { return v.FormID }
	f := &queryFilter[*workflow.Version]{query: c.query}
	f.number("version", number)
	f.number("formId", form)
	f.flag("editing", func(v *workflow.Version) bool { return v.Editing })
	f.flag("active", func(v *workflow.Version) bool { return v.Active })
	orders := orderings[*workflow.Version]{"version": orderBy(number), "formId": orderBy(form)}
	return sendMatches(c, p.Versions, f, orders, func(v *workflow.Version) object { return versionView(p, v, c.expansion()) })
}

func (c *call) stateFilter() *queryFilter[*procxml.State] {
	f := &queryFilter[*procxml.State]{query: c.query}
	f.number("stateSequence", func(s *procxml.State) int { return s.Sequence })
	f.contains("stateName", func(s *procxml.State) string { return s.Name })
	f.contains("stateDescription", func(s *procxml.State) string { return s.Description })
	f.equal("stateType", func(s *procxml.State) string { return s.Kind.StateType() })
	f.equal("bpmnType", func(s *procxml.State) string { return s.Kind.String() })
	f.add("interactives", func(s *procxml.State, only string) bool { return only != "true" || s.Kind.IsInteractive() })
	return f
}

func (c *call) listStates(p *workflow.Process, v *workflow.Version) error {
	orders := orderings[*procxml.State]{
		"sequence":  orderBy(func(s *procxml.State) int { return s.Sequence }),
		"stateName": orderBy(func(s *procxml.State) string { return s.Name }),
	}
	// No order is promised unless one is asked for.
	states := slices.SortedStableFunc(slices.Values(v.Model().States), orders["stateName"])
	return sendMatches(c, states, c.stateFilter(), orders, func(s *procxml.State) object {
		return stateView(p.ID, v.Number, s, c.expansion())
	})
}

func (c *call) getState(p *workflow.Process, v *workflow.Version) error {
	if state := v.Model().State(c.pathInt("stateSequence")); state != nil {
		c.ok(stateView(p.ID, v.Number, state, nil))
	} else {
		c.fail(http.StatusNotFound, "BPMProcessStateNotFoundException", "Atividade não encontrada.")
	}
	return nil
}
