package bpmapi

import (
	"bytes"
	"cmp"
	"errors"
	"net/http"
	"slices"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const (
	processPath = "/processes/{processId}"
	versionPath = processPath + "/process-versions/{processVersion}"
)

func installProcesses(s *web.Router) {
	Read(s, "/processes", listProcesses)
	bpmWrite(s, "POST", "/processes", adminOnly(createProcess))
	bpmWrite(s, "POST", "/processes/import/xml", adminOnly(importProcess))
	bpmWrite(s, "POST", processPath+"/import/xml", adminOnly(importProcess))
	Read(s, processPath, onVersion(func(c *web.Call, p *workflow.Process, _ *workflow.Version) error {
		c.OK(processView(p, c.Expansion()))
		return nil
	}))
	bpmWrite(s, "DELETE", processPath, adminOnly(onVersion(func(c *web.Call, p *workflow.Process, v *workflow.Version) error {
		if len(p.Versions) > 1 {
			return errors.New("O processo possui mais de uma versão")
		}
		return deleteVersion(c, p, v)
	})))
}

func installVersions(s *web.Router) {
	Read(s, processPath+"/process-versions", onVersion(listVersions))
	Read(s, processPath+"/export/xml", adminOnly(onVersion(exportVersion)))
	Read(s, versionPath+"/export/xml", adminOnly(onVersion(exportVersion)))
	Read(s, versionPath, onVersion(func(c *web.Call, p *workflow.Process, v *workflow.Version) error {
		c.OK(versionView(p, v, c.Expansion()))
		return nil
	}))
	Read(s, versionPath+"/states", onVersion(listStates))
	Read(s, versionPath+"/states/{stateSequence}", onVersion(getState))
	Read(s, versionPath+"/diagram", onVersion(func(c *web.Call, _ *workflow.Process, v *workflow.Version) error {
		if c.Accepts("application/svg+xml") {
			c.Raw(http.StatusOK, "application/svg+xml", []byte(v.Diagram)) // empty when there is none
		}
		return nil
	}))
	bpmWrite(s, "PUT", versionPath+"/diagram", adminOnly(onVersion(func(c *web.Call, p *workflow.Process, v *workflow.Version) error {
		if c.Consumes("application/svg+xml") && c.Accepts("application/json") {
			v.Diagram = string(c.Body)
			c.OK(versionView(p, v, c.Expansion()))
		}
		return nil
	})))
	bpmWrite(s, "DELETE", versionPath, adminOnly(onVersion(deleteVersion)))
	bpmWrite(s, "POST", versionPath+"/release", adminOnly(onVersion(func(c *web.Call, p *workflow.Process, v *workflow.Version) error {
		return noContent(c, c.Engine().Release(p, v))
	})))
	bpmWrite(s, "POST", versionPath+"/withdraw", adminOnly(onVersion(func(c *web.Call, p *workflow.Process, v *workflow.Version) error {
		return noContent(c, p.Withdraw(v))
	})))
}

func adminOnly(handle func(*web.Call) error) func(*web.Call) error {
	return func(c *web.Call) error {
		if !c.RequireAdmin(http.StatusForbidden) {
			return nil
		}
		return handle(c)
	}
}

// onVersion finds the process and the version in the path. With none, or "latest", that is the newest, even a draft.
func onVersion(handle func(*web.Call, *workflow.Process, *workflow.Version) error) func(*web.Call) error {
	return func(c *web.Call) error {
		p, err := c.BPM.Process(c.Path("processId"))
		if err != nil {
			return err
		}
		v := p.Latest()
		if number := c.Path("processVersion"); number != "" && number != "latest" {
			if v, err = p.Version(kit.AtoiOr(number, -1)); err != nil {
				return err
			}
		}
		return handle(c, p, v)
	}
}

func noContent(c *web.Call, err error) error {
	if err == nil {
		c.Status(http.StatusNoContent)
	}
	return err
}

func listProcesses(c *web.Call) error {
	id := func(p *workflow.Process) string { return p.ID }
	description := func(p *workflow.Process) string { return p.Latest().Model().Description }
	category := func(p *workflow.Process) string { return p.Latest().Model().Category }
	f := &web.QueryFilter[*workflow.Process]{Query: c.Query}
	f.Equal("processId", id)
	f.Contains("processDescription", description)
	f.Equal("categoryId", category)
	f.Contains("likeCategories", category)
	f.Flag("active", func(p *workflow.Process) bool { return p.Latest().Model().Active })
	f.Flag("public", func(p *workflow.Process) bool { return p.Latest().Model().Public })
	f.Flag("released", func(p *workflow.Process) bool { return p.InUse() != nil })
	orders := web.Orderings[*workflow.Process]{"processId": kit.OrderBy(id), "processDescription": kit.OrderBy(description), "categoryId": kit.OrderBy(category)}
	return web.SendMatches(c, c.Processes(), f, orders, func(p *workflow.Process) kit.Object {
		if c.Query.Has("fields") {
			return kit.Object{}
		}
		return processView(p, c.Expansion())
	})
}

func createProcess(c *web.Call) error {
	var in struct {
		ProcessID, ProcessDescription, CategoryID string
		FormID                                    int
	}
	if !c.Decode(&in) {
		return nil
	}
	if in.ProcessDescription == "" || len([]rune(in.ProcessDescription)) > 250 {
		return errors.New("A descrição do processo deve ter de 1 a 250 caracteres")
	}
	draft, err := workflow.NewDraft(procxml.Sketch{ProcessID: in.ProcessID, Description: in.ProcessDescription, Category: in.CategoryID}.XML(), store.StoredText)
	if err != nil {
		return err
	}
	draft.FormID = in.FormID
	p, err := c.BPM.Create("", draft)
	if err == nil {
		c.JSON(http.StatusCreated, processView(p, c.Expansion()))
	}
	return err
}

// importProcess checks neither the id inside the XML nor that the form exists. A failed release leaves the draft.
func importProcess(c *web.Call) error {
	if !c.Consumes("application/xml") || !c.Accepts("application/json") {
		return nil
	}
	source := c.Body
	if c.Path("processId") == "" { // only the route that creates a process loses these
		source = bytes.ReplaceAll(source, []byte("<condition>false</condition>"), nil)
	}
	draft, err := importedDraft(c, source)
	if err != nil {
		return err
	}
	draft.FormID = cmp.Or(c.QueryInt("formId", 0), draft.FormID)
	var p *workflow.Process
	if id := c.Path("processId"); id == "" {
		p, err = c.BPM.Create(c.Query.Get("processId"), draft)
	} else if p, err = c.BPM.Process(id); err == nil {
		p.Add(draft)
	}
	if err == nil && c.Query.Get("release") == "true" {
		err = c.Engine().Release(p, draft)
	}
	if err == nil {
		c.OK(processView(p, c.Expansion()))
	}
	return err
}

// importedDraft reads an uploaded definition. Fluig 1.8 aborts on a field that it does not know.
func importedDraft(c *web.Call, source []byte) (*workflow.Version, error) {
	draft, err := workflow.NewDraft(source, store.StoredText)
	if err != nil || c.Config.Voyager {
		return draft, err
	}
	if field := draft.Model().VoyagerField(); field != "" {
		return nil, &workflow.Refusal{Status: http.StatusBadRequest, Code: "BPMProcessImportException", Message: "Arquivo de processo inválido: No such field " + field}
	}
	return draft, nil
}

func exportVersion(c *web.Call, p *workflow.Process, v *workflow.Version) error {
	if c.Accepts("application/xml") {
		c.Raw(http.StatusOK, "application/xml", c.Engine().Export(p, v))
	}
	return nil
}

func deleteVersion(c *web.Call, p *workflow.Process, v *workflow.Version) error {
	return noContent(c, c.BPM.Delete(p, v))
}

func listVersions(c *web.Call, p *workflow.Process, _ *workflow.Version) error {
	number := func(v *workflow.Version) int { return v.Number }
	form := func(v *workflow.Version) int { return v.FormID }
	f := &web.QueryFilter[*workflow.Version]{Query: c.Query}
	f.Number("version", number)
	f.Number("formId", form)
	f.Flag("editing", func(v *workflow.Version) bool { return v.Editing })
	f.Flag("active", func(v *workflow.Version) bool { return v.Active })
	orders := web.Orderings[*workflow.Version]{"version": kit.OrderBy(number), "formId": kit.OrderBy(form)}
	return web.SendMatches(c, p.Versions, f, orders, func(v *workflow.Version) kit.Object { return versionView(p, v, c.Expansion()) })
}

func stateFilter(c *web.Call) *web.QueryFilter[*procxml.State] {
	f := &web.QueryFilter[*procxml.State]{Query: c.Query}
	f.Number("stateSequence", func(s *procxml.State) int { return s.Sequence })
	f.Contains("stateName", func(s *procxml.State) string { return s.Name })
	f.Contains("stateDescription", func(s *procxml.State) string { return s.Description })
	f.Equal("stateType", func(s *procxml.State) string { return s.Kind.StateType() })
	f.Equal("bpmnType", func(s *procxml.State) string { return s.Kind.String() })
	f.Add("interactives", func(s *procxml.State, only string) bool { return only != "true" || s.Kind.IsInteractive() })
	return f
}

func listStates(c *web.Call, p *workflow.Process, v *workflow.Version) error {
	orders := web.Orderings[*procxml.State]{
		"sequence":  kit.OrderBy(func(s *procxml.State) int { return s.Sequence }),
		"stateName": kit.OrderBy(func(s *procxml.State) string { return s.Name }),
	}
	// No order is promised unless one is asked for.
	states := slices.SortedStableFunc(slices.Values(v.Model().States), orders["stateName"])
	return web.SendMatches(c, states, stateFilter(c), orders, func(s *procxml.State) kit.Object {
		return stateView(p.ID, v.Number, s, c.Expansion())
	})
}

func getState(c *web.Call, p *workflow.Process, v *workflow.Version) error {
	if state := v.Model().State(c.PathInt("stateSequence")); state != nil {
		c.OK(stateView(p.ID, v.Number, state, nil))
	} else {
		c.Fail(http.StatusNotFound, "BPMProcessStateNotFoundException", "Atividade não encontrada.")
	}
	return nil
}
