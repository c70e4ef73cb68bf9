package fluigtest

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const workflowNamespace = "http://ws.workflow.ecm.technology.totvs.com/"

// workflowOps adds operations whose parts follow the credentials.
func (s *Server) workflowOps(ops ...soapOp) {
	for _, op := range ops {
		op.parts = "username password companyId " + op.parts
		s.soap("ECMWorkflowEngineService", workflowNamespace, op)
	}
}

// errNullPart is the fault for a Java method that returned null.
func errNullPart() error {
	return errors.New("Cannot write part result. RPC/Literal parts cannot be null. (WS-I BP R2211)")
}

func (s *Server) installDeploy() {
	s.workflowOps(
		soapOp{name: "createWorkFlowProcessVersion", parts: "processId", write: true, handle: (*call).soapCreateVersion},
		soapOp{name: "importProcess", parts: "processId attachments newProcess overWrite colleagueId", write: true, handle: (*call).soapImport},
		soapOp{name: "releaseProcess", action: "relaseProcess", parts: "processId", write: true, handle: (*call).soapRelease},
		soapOp{name: "exportProcessInZipFormat", action: "exportProcess", parts: "processId", handle: (*call).soapExportZip},
		soapOp{name: "getAllProcessAvailableToExport", handle: func(c *call, _ *xmlNode) (markup, error) {
			return el("result", viewAll(c.processes(), func(p *workflow.Process) markup {
				model := p.Latest().Model()
				return el("item", el("active", model.Active), el("companyId", companyID), el("processDescription", model.Description), el("processId", p.ID))
			})), nil
		}},
		soapOp{name: "getWorkFlowProcessVersion", parts: "processId", handle: func(c *call, in *xmlNode) (markup, error) {
			return el("result", c.latestVersion(in).Number), nil
		}},
		soapOp{name: "getProcessFormId", parts: "processId", handle: func(c *call, in *xmlNode) (markup, error) {
			return el("result", c.latestVersion(in).FormID), nil
		}},
		soapOp{name: "getProcessImage", parts: "userId processId", handle: func(c *call, in *xmlNode) (markup, error) {
			return el("Image", c.latestVersion(in).Diagram), nil
		}},
	)
}

// latestVersion gives the newest version even when it is a draft, and an empty one for an unknown process.
func (c *call) latestVersion(in *xmlNode) *workflow.Version {
	if p := c.state.BPM.Processes[in.str("processId")]; p != nil {
		return p.Latest()
	}
	return &workflow.Version{}
}

func (c *call) deployTarget(in *xmlNode) (*workflow.Process, error) {
	if !c.isAdmin(c.user) {
		return nil, errors.New("Usuário sem permissão para configurar processos")
	}
	return c.state.BPM.Process(in.str("processId"))
}

// soapCreateVersion keeps a draft that is already there, which the import then overwrites.
func (c *call) soapCreateVersion(in *xmlNode) (markup, error) {
	p, err := c.deployTarget(in)
	if err != nil {
		return el("result", fmt.Sprintf("{error=%v}", err)), nil
	}
	if !p.Latest().Editing {
		p.Branch()
	}
	return el("result", "{ok=true}"), nil
}

func (c *call) soapImport(in *xmlNode) (markup, error) {
	draft, err := c.draftFromAttachments(in.items("attachments"))
	if err != nil {
		return "", err
	}
	if err := c.storeDraft(in, draft); err != nil {
		return el("result", "Erro ao importar o processo: ", err), nil
	}
	return el("result", "Processo importado com sucesso."), nil
}

func (c *call) draftFromAttachments(files []*xmlNode) (*workflow.Version, error) {
	var definition, diagram []byte
	for _, file := range files {
		content, err := file.binary("filecontent")
		if err != nil {
			return nil, err
		}
		if file.flag("principal") {
			definition = content
		} else if strings.HasSuffix(file.str("fileName"), ".svg") {
			diagram = content
		}
	}
	draft, err := c.importedDraft(definition)
	if err != nil {
		return nil, err
	}
	if draft.Model().HasRowIDs {
		return nil, errors.New("org.hibernate.PersistentObjectException: detached entity passed to persist")
	}
	draft.Diagram = string(diagram)
	return draft, nil
}

func (c *call) storeDraft(in *xmlNode, draft *workflow.Version) error {
	p, err := c.deployTarget(in)
	switch {
	case in.flag("newProcess") && c.isAdmin(c.user):
		_, err = c.state.BPM.Create(in.str("processId"), draft)
	case err != nil:
	case in.flag("overWrite"):
		err = p.Overwrite(draft)
	default:
		p.Add(draft)
	}
	return err
}

// soapRelease answers with a Java map printed as text, or with a bare sentence.
func (c *call) soapRelease(in *xmlNode) (markup, error) {
	p, err := c.deployTarget(in)
	if err == nil {
		err = c.engine().Release(p, p.Latest())
	}
	invalid := &workflow.Invalid{}
	if err != nil && !errors.As(err, &invalid) {
		return el("result", err), nil
	}
	return el("result", fmt.Sprintf("{begin=%[1]d, activityError=[%s], flowError=[%s], subProcessError=[], attachmentSecurityError=[], ok=%t, end=%[1]d}",
		c.now().UnixMilli(), strings.Join(invalid.Activities, ", "), strings.Join(invalid.Flows, ", "), err == nil)), nil
}

// soapExportZip writes ISO-8859-1, which loses characters that the server holds.
func (c *call) soapExportZip(in *xmlNode) (markup, error) {
	p, err := c.deployTarget(in)
	if err != nil {
		return "", errNullPart()
	}
	var latin1 []byte
	for _, r := range string(c.engine().Export(p, p.Latest())) {
		if r > 0xff {
			r = '?'
		}
		latin1 = append(latin1, byte(r))
	}
	archive, err := zipFiles([]workflow.File{{Name: p.ID + ".xml", Content: latin1}})
	return el("result", archive), err
}

func zipFiles(files []workflow.File) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, file := range files {
		w, err := archive.Create(file.Name)
		if err == nil {
			_, err = w.Write(file.Content)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// installWidget serves FluiggersWidget, a third-party application that edits scripts in place.
func (s *Server) installWidget() {
	const base = "/fluiggersWidget/api"
	s.read("GET "+base+"/ping", bpmHandler(adminOnly(func(c *call) error {
		if c.accepts("text/plain") {
			c.raw(http.StatusOK, "text/plain", []byte("pong"))
		}
		return nil
	})))
	s.read("GET "+base+"/workflows/{processId}/version", bpmHandler(adminOnly(onVersion(func(c *call, _ *workflow.Process, v *workflow.Version) error {
		c.ok(v.Number)
		return nil
	}))))
	s.write("PUT "+base+"/workflows/{processId}/{version}/events", bpmHandler(adminOnly(onVersion((*call).widgetUpdateEvents))))
}

// widgetUpdateEvents reports failure inside a 200, after saving the events that it could.
func (c *call) widgetUpdateEvents(p *workflow.Process, latest *workflow.Version) error {
	const maxEventID = 50
	type event struct{ Name, Contents string }
	var events []event
	if !c.decode(&events) {
		return nil
	}
	number := c.pathInt("version")
	if number > latest.Number || slices.ContainsFunc(events, func(e event) bool {
		return strings.TrimSpace(e.Name) == "" || strings.TrimSpace(e.Contents) == ""
	}) {
		return errors.New("Versão, nome ou conteúdo inválido")
	}
	v, missing := p.Version(number)
	failures, successes := []string{}, []string{}
	for _, e := range events {
		if missing != nil || len(e.Name) > maxEventID {
			failures = append(failures, "Erro ao gravar "+e.Name+" na versão "+strconv.Itoa(number))
			continue
		}
		v.SetScript(e.Name, storedText(e.Contents))
		successes = append(successes, e.Name)
	}
	c.ok(object{"processId": p.ID, "version": number, "hasError": len(failures) > 0, "totalProcessed": len(successes), "errors": failures, "successes": successes})
	return nil
}
