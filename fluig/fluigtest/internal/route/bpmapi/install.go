// Package bpmapi serves processes, requests and tasks.
package bpmapi

import (
	"errors"
	"net/http"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

const bpmAPI = "/process-management/api/v2"

// Install adds the routes of this package.
func Install(s *web.Router) {
	installProcesses(s)
	installVersions(s)
	installDeploy(s)
	installWidget(s)
	installRequestLists(s)
	installMoves(s)
	installRequestFiles(s)
	installTaskCentre(s)
	installDateCalculator(s)
	installWorkflowReads(s)
	installWorkflowWrites(s)
	installOperations(s)
}

// Read registers a GET route of the process module whose handler returns its refusal.
func Read(s *web.Router, path string, handle func(*web.Call) error) {
	s.Read("GET "+bpmAPI+path, bpmHandler(handle))
}

func bpmWrite(s *web.Router, method, path string, handle func(*web.Call) error) {
	s.Write(method+" "+bpmAPI+path, bpmHandler(handle))
}

func bpmHandler(handle func(*web.Call) error) func(*web.Call) {
	return func(c *web.Call) {
		// No job runs in the background, so each call catches up. If a read's work is not stored, the next call repeats it.
		c.Engine().RunJobs()
		if err := handle(c); err != nil {
			bpmFail(c, err)
		}
	}
}

func bpmFail(c *web.Call, err error) {
	refusal, ok := errors.AsType[*workflow.Refusal](err)
	switch {
	case !ok:
		c.Fail(http.StatusBadRequest, "BPMValidationException", err.Error())
	case refusal.Code == "" && !strings.HasPrefix(refusal.Message, workflow.FormRefused):
		c.FailInBraces("Erro ao executar evento: <b>" + refusal.Message + "</b>")
	case refusal.Code == "":
		c.FailInBraces(refusal.Message)
	default:
		c.Fail(refusal.Status, refusal.Code, refusal.Message)
	}
}

func javaException(class string) error {
	return &workflow.Refusal{Status: http.StatusInternalServerError, Code: class}
}
