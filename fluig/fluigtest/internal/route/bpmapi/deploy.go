package bpmapi

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/xmlnode"
)

const workflowNamespace = "http://ws.workflow.ecm.technology.totvs.com/"

// workflowOps adds operations whose parts follow the credentials.
func workflowOps(s *web.Router, ops ...web.SOAPOp) {
	for _, op := range ops {
		op.Parts = "username password companyId " + op.Parts
		s.SOAP("ECMWorkflowEngineService", workflowNamespace, op)
	}
}

// ErrNullPart is the fault for a Java method that returned null.
func ErrNullPart() error {
	return errors.New("Cannot write part result. RPC/Literal parts cannot be null. (WS-I BP R2211)")
}

func installDeploy(s *web.Router) {
	workflowOps(s,
		web.SOAPOp{Name: "createWorkFlowProcessVersion", Parts: "processId", Write: true, Handle: soapCreateVersion},
		web.SOAPOp{Name: "importProcess", Parts: "processId attachments newProcess overWrite colleagueId", Write: true, Handle: soapImport},
		web.SOAPOp{Name: "releaseProcess", Action: "relaseProcess", Parts: "processId", Write: true, Handle: soapRelease},
		web.SOAPOp{Name: "exportProcessInZipFormat", Action: "exportProcess", Parts: "processId", Handle: soapExportZip},
		web.SOAPOp{Name: "getAllProcessAvailableToExport", Handle: func(c *web.Call, _ *xmlnode.Node) (xmlnode.Markup, error) {
			return xmlnode.El("result", kit.Map(c.Processes(), func(p *workflow.Process) xmlnode.Markup {
				model := p.Latest().Model()
				return xmlnode.El("item", xmlnode.El("active", model.Active), xmlnode.El("companyId", store.CompanyID), xmlnode.El("processDescription", model.Description), xmlnode.El("processId", p.ID))
			})), nil
		}},
		web.SOAPOp{Name: "getWorkFlowProcessVersion", Parts: "processId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			return xmlnode.El("result", latestVersion(c, in).Number), nil
		}},
		web.SOAPOp{Name: "getProcessFormId", Parts: "processId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			return xmlnode.El("result", latestVersion(c, in).FormID), nil
		}},
		web.SOAPOp{Name: "getProcessImage", Parts: "userId processId", Handle: func(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
			return xmlnode.El("Image", latestVersion(c, in).Diagram), nil
		}},
	)
}

// latestVersion gives the newest version even when it is a draft, and an empty one for an unknown process.
func latestVersion(c *web.Call, in *xmlnode.Node) *workflow.Version {
	if p := c.BPM.Processes[in.Str("processId")]; p != nil {
		return p.Latest()
	}
	return &workflow.Version{}
}

func deployTarget(c *web.Call, in *xmlnode.Node) (*workflow.Process, error) {
	if !c.IsAdmin(c.User) {
		return nil, errors.New("Usuário sem permissão para configurar processos")
	}
	return c.BPM.Process(in.Str("processId"))
}

// soapCreateVersion keeps a draft that is already there, which the import then overwrites.
func soapCreateVersion(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	p, err := deployTarget(c, in)
	if err != nil {
		return xmlnode.El("result", fmt.Sprintf("{error=%v}", err)), nil
	}
	if !p.Latest().Editing {
		p.Branch()
	}
	return xmlnode.El("result", "{ok=true}"), nil
}

func soapImport(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	draft, err := draftFromAttachments(c, in.Items("attachments"))
	if err != nil {
		return "", err
	}
	if err := storeDraft(c, in, draft); err != nil {
		return xmlnode.El("result", "Erro ao importar o processo: ", err), nil
	}
	return xmlnode.El("result", "Processo importado com sucesso."), nil
}

func draftFromAttachments(c *web.Call, files []*xmlnode.Node) (*workflow.Version, error) {
	var definition, diagram []byte
	for _, file := range files {
		content, err := file.Binary("filecontent")
		if err != nil {
			return nil, err
		}
		if file.Flag("principal") {
			definition = content
		} else if strings.HasSuffix(file.Str("fileName"), ".svg") {
			diagram = content
		}
	}
	draft, err := importedDraft(c, definition)
	if err != nil {
		return nil, err
	}
	if draft.Model().HasRowIDs {
		return nil, errors.New("org.hibernate.PersistentObjectException: detached entity passed to persist")
	}
	draft.Diagram = string(diagram)
	return draft, nil
}

func storeDraft(c *web.Call, in *xmlnode.Node, draft *workflow.Version) error {
	p, err := deployTarget(c, in)
	switch {
	case in.Flag("newProcess") && c.IsAdmin(c.User):
		_, err = c.BPM.Create(in.Str("processId"), draft)
	case err != nil:
	case in.Flag("overWrite"):
		err = p.Overwrite(draft)
	default:
		p.Add(draft)
	}
	return err
}

// soapRelease answers with a Java map printed as text, or with a bare sentence.
func soapRelease(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	p, err := deployTarget(c, in)
	if err == nil {
		err = c.Engine().Release(p, p.Latest())
	}
	invalid := &workflow.Invalid{}
	if err != nil && !errors.As(err, &invalid) {
		return xmlnode.El("result", err), nil
	}
	return xmlnode.El("result", fmt.Sprintf("{begin=%[1]d, activityError=[%s], flowError=[%s], subProcessError=[], attachmentSecurityError=[], ok=%t, end=%[1]d}",
		c.Now().UnixMilli(), strings.Join(invalid.Activities, ", "), strings.Join(invalid.Flows, ", "), err == nil)), nil
}

// soapExportZip writes ISO-8859-1, which loses characters that the server holds.
func soapExportZip(c *web.Call, in *xmlnode.Node) (xmlnode.Markup, error) {
	p, err := deployTarget(c, in)
	if err != nil {
		return "", ErrNullPart()
	}
	var latin1 []byte
	for _, r := range string(c.Engine().Export(p, p.Latest())) {
		if r > 0xff {
			r = '?'
		}
		latin1 = append(latin1, byte(r))
	}
	archive, err := zipFiles([]workflow.File{{Name: p.ID + ".xml", Content: latin1}})
	return xmlnode.El("result", archive), err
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
func installWidget(s *web.Router) {
	const base = "/fluiggersWidget/api"
	s.Read("GET "+base+"/ping", bpmHandler(adminOnly(func(c *web.Call) error {
		if c.Accepts("text/plain") {
			c.Raw(http.StatusOK, "text/plain", []byte("pong"))
		}
		return nil
	})))
	s.Read("GET "+base+"/workflows/{processId}/version", bpmHandler(adminOnly(onVersion(func(c *web.Call, _ *workflow.Process, v *workflow.Version) error {
		c.OK(v.Number)
		return nil
	}))))
	s.Write("PUT "+base+"/workflows/{processId}/{version}/events", bpmHandler(adminOnly(onVersion(widgetUpdateEvents))))
}

// widgetUpdateEvents reports failure inside a 200, after saving the events that it could.
func widgetUpdateEvents(c *web.Call, p *workflow.Process, latest *workflow.Version) error {
	const maxEventID = 50
	type event struct{ Name, Contents string }
	var events []event
	if !c.Decode(&events) {
		return nil
	}
	number := c.PathInt("version")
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
		v.SetScript(e.Name, store.StoredText(e.Contents))
		successes = append(successes, e.Name)
	}
	c.OK(kit.Object{"processId": p.ID, "version": number, "hasError": len(failures) > 0, "totalProcessed": len(successes), "errors": failures, "successes": successes})
	return nil
}
