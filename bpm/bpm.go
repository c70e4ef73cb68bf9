// Package bpm works with Fluig's workflow engine: process definitions, their versions and scripts,
// and the requests and tasks that run on them.
//
// On the wire, and so here, to import a definition is to upload it and to export one is to download
// it. Fluig Studio's menus use the two words the other way round.
//
// For requests, some calls are alike:
//
//   - [Service.Requests] has a row for each request, and [Service.Tasks] one for each task, as an inbox does.
//   - [Service.Request] has the main fields, and [Service.Card] all of them with the child rows.
//   - [Service.History] gives the steps, [Service.Comments] what people wrote, and [Service.Trail] a picture.
//   - [Service.Why] explains one request, and [Service.Triage] finds all that need someone.
//   - [Service.Move] completes a task. [Service.Take] and [Service.Transfer] only change who holds it.
//   - [Service.Destinations] gives the next states, and [Service.Candidates] who may get the next task.
//     [Service.EligibleUsers] gives only codes, for any state.
//
// And for processes:
//
//   - To publish a definition use [Service.Import]; [Service.Deploy] does it by SOAP, as Studio does.
//     For a whole project use package fluig/project.
//   - To change a script use [Service.SetEvents], which makes a new version. [Service.PatchEvents] and
//     [Service.OverwriteEvent] change a version in place, and so the requests that run on it.
//   - [Service.Processes] lists processes, [Service.SearchProcesses] finds them by text, and
//     [Service.Startable] lists those that the user may start.
package bpm

import (
	"context"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// api is the start of every REST route of the engine.
const api = "/process-management/api/v2"

// Service calls the workflow engine of one server. It is safe for concurrent use.
type Service struct {
	client *fluig.Client
}

// New returns a Service that uses client.
func New(client *fluig.Client) *Service { return &Service{client: client} }

// engine calls an operation of ECMWorkflowEngineService. parts are those after the credentials.
func (s *Service) engine(ctx context.Context, effect fluig.Effect, operation string, out any, parts ...soap.Part) error {
	service := soap.Service{Path: "/webdesk/ECMWorkflowEngineService", Namespace: "http://ws.workflow.ecm.technology.totvs.com/"}
	call := soap.Call{Effect: effect, Operation: operation, Action: soapAction(operation), Parts: soap.Auth(parts...)}
	return service.Do(ctx, s.client, call, out)
}

// soapAction spells an operation's SOAPAction as the vendor does.
func soapAction(operation string) string {
	switch operation {
	case "getAvailableStates":
		return "getAvailbleStates"
	case "releaseProcess":
		return "relaseProcess"
	case "calculateDeadLineHours":
		return "calculeDeadLineHours"
	case "calculateDeadLineTime":
		return "calculeDeadLineTime"
	}
	return operation
}
