package catalog

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/op"
	"github.com/go-fluig/go-fluig/internal/studio"
)

func adviseEvents(ctx context.Context, c *op.Call, process string, version int, events ...processxml.Event) {
	c.Advise(func() []string { return studio.NewServer(c.Client).AdviseProcess(ctx, process, version, events) })
}

type setProcessEventInput struct {
	oneProcess
	Event   string `json:"eventId" arg:"event" help:"Event to replace or add, such as beforeTaskSave"`
	Code    string `json:"code" file:"file" help:"The whole script"`
	Base    int    `json:"version,omitempty" min:"1" help:"Version to start from; the latest if absent"`
	Release bool   `json:"release,omitempty" help:"Also release the new version"`
	syntaxGuard
}

type processEventSet struct {
	bpm.Publication
	bpm.EventChange
	Base int `json:"baseVersion"`
}

var _ = define(op.Spec{
	Tool: "fluig_process_event_set_xml", Command: "process set-event", Toolset: "bpm", Exposure: op.Core, Writes: op.ConfirmAlways,
	Summary: "Change a process script, in a new version",
	Notes:   "The safe way: nothing else changes, and a withdrawal undoes it. Only requests started after the release get the script.",
	Example: `fluig process set-event compras afterProcessFinish --code 'function afterProcessFinish(id) { log.info("done " + id); }' --release --env demo --yes`,
}, func(ctx context.Context, c *op.Call, in setProcessEventInput) (processEventSet, error) {
	events := []processxml.Event{{ID: in.Event, Code: in.Code}}
	if err := in.check(events...); err != nil {
		return processEventSet{}, err
	}
	adviseEvents(ctx, c, in.ProcessID, in.Base, events...)
	done, err := bpm.New(c.Client).SetEvents(ctx, in.ProcessID, events, bpm.SetEventsOptions{Base: in.Base, Release: in.Release})
	if done.Version == 0 {
		return processEventSet{}, err
	}
	return processEventSet{done.Publication, done.Events[0], done.Base}, op.WithResult(err)
})

type patchEventsInput struct {
	oneProcess
	Version int           `json:"version" min:"1" help:"Version to change in place"`
	Events  []widgetEvent `json:"events,omitempty" flag:"event" help:"Scripts to overwrite or add"`
	Files   []string      `json:"files,omitempty" flag:"file" path:"read" help:"Scripts as files named EVENT.js or NAME.EVENT.js"`
	syntaxGuard
}

func (in patchEventsInput) Validate() error {
	if len(in.Events)+len(in.Files) == 0 {
		return fluig.Errorf(fluig.ErrInvalid, "no script was given").WithHint("give %s or %s", hint.Arg("file"), hint.Arg("event"))
	}
	for _, path := range in.Files {
		if eventOfFile(path) == "" {
			return fluig.Errorf(fluig.ErrInvalid, "the name of %s does not say which event it holds", path).WithHint("name it EVENT.js or NAME.EVENT.js")
		}
	}
	return nil
}

func eventOfFile(path string) string {
	name := filepath.Base(path)
	if !strings.EqualFold(filepath.Ext(name), ".js") {
		return ""
	}
	stem := name[:len(name)-len(".js")]
	return stem[strings.LastIndexByte(stem, '.')+1:]
}

var _ = define(op.Spec{
	Tool: "fluig_workflow_events_update", Command: "process patch-events", Toolset: "bpm", Writes: op.ConfirmInProduction,
	Summary: "Overwrite a version's scripts in place, by FluiggersWidget",
	Notes:   "Running requests get them at once, and no version is left to go back to. A mistyped name adds an event.",
	Example: "fluig process event compras beforeTaskSave --out beforeTaskSave.js --env demo\n" +
		"fluig process patch-events compras --version 1 --file beforeTaskSave.js --env demo",
}, func(ctx context.Context, c *op.Call, in patchEventsInput) (bpm.EventsPatch, error) {
	var events []processxml.Event
	for _, e := range in.Events {
		events = append(events, processxml.Event{ID: e.Name, Code: e.Contents})
	}
	for _, path := range in.Files {
		code, err := c.ReadText(path)
		if err != nil {
			return bpm.EventsPatch{}, err
		}
		events = append(events, processxml.Event{ID: eventOfFile(path), Code: code})
	}
	if err := in.check(events...); err != nil {
		return bpm.EventsPatch{}, err
	}
	adviseEvents(ctx, c, in.ProcessID, in.Version, events...)
	return bpm.New(c.Client).PatchEvents(ctx, in.ProcessID, in.Version, events)
})

type overwriteEventInput struct {
	Process string `json:"processCode" alias:"processId" arg:"process" help:"Exact process id"`
	Event   string `json:"eventName" alias:"eventId" arg:"event" help:"Existing event"`
	Version int    `json:"version" min:"1" help:"Version to change in place"`
	Code    string `json:"code" file:"file" help:"The whole script"`
	syntaxGuard
}

var _ = define(op.Spec{
	Tool: "fluig_process_event_set", Command: "process patch-event-sql", Toolset: "bpm", Writes: op.ConfirmAlways,
	Summary: "Overwrite one script in place, in Fluig's database",
	Notes:   "A last resort for running requests when FluiggersWidget is missing. It uses scratch datasets, and returns the old code as backup.",
	Example: `fluig process patch-event-sql compras servicetask12 --version 2 --code 'function servicetask12(attempt, message) {}' --env demo --yes`,
}, func(ctx context.Context, c *op.Call, in overwriteEventInput) (bpm.EventOverwrite, error) {
	event := processxml.Event{ID: in.Event, Code: in.Code}
	if err := in.check(event); err != nil {
		return bpm.EventOverwrite{}, err
	}
	adviseEvents(ctx, c, in.Process, in.Version, event)
	return bpm.New(c.Client).OverwriteEvent(ctx, in.Process, in.Version, event)
})
