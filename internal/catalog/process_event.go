package catalog

import (
	"context"
	"io"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

type processEvents struct {
	ProcessID string             `json:"processId"`
	Version   int                `json:"version"`
	Draft     bool               `json:"draft"`
	Total     int                `json:"total"`
	Events    []processxml.Event `json:"events"`
	Omitted   []string           `json:"omitted,omitempty"`
	Notice    string             `json:"notice,omitempty"`
}

// within keeps whole scripts only, since part of one could be saved back by mistake.
func (e processEvents) within(budget int) processEvents {
	all := e.Events
	e.Events = []processxml.Event{}
	for _, event := range all {
		if size := op.Length(event.Code); size <= budget {
			e.Events, budget = append(e.Events, event), budget-size
		} else {
			e.Omitted, e.Notice = append(e.Omitted, event.ID), "get the omitted events one at a time, or all of them with destino"
		}
	}
	return e
}

var _ = define(op.Spec{
	Tool: "fluig_process_events_xml", Command: "process events", Toolset: "bpm", Exposure: op.Core,
	Summary: "Show the scripts of a process version",
	Notes:   "A running request uses the scripts of its own version. validateForm is in the form's events.",
	Example: "fluig process events compras --env demo",
	List:    "events", Columns: []string{"eventId", "code"},
}, func(ctx context.Context, c *op.Call, in processExportInput) (any, error) {
	def, err := bpm.New(c.Client).Export(ctx, in.ProcessID, in.Version)
	if err != nil {
		return nil, err
	}
	events := processEvents{ProcessID: def.ID, Version: def.Version, Draft: def.Draft, Total: len(def.Events), Events: def.Events}
	switch {
	case in.Destino != "":
		return c.Save(in.Destino, func(w io.Writer) error {
			return output.Write(w, events, output.Options{Format: op.FormatOfFile(in.Destino), List: "events"})
		})
	case c.Shell:
		return events, nil
	}
	return events.within(in.Limit()), nil
})

type processEventInput struct {
	Process string `json:"processCode" alias:"processId" arg:"process" help:"Process id, or a part that only one has"`
	Event   string `json:"eventName" alias:"eventId" arg:"event" help:"Event id, such as beforeTaskSave"`
	Version int    `json:"version,omitempty" min:"1" help:"Version; the latest if absent, even a draft"`
	op.TextOptions
}

var _ = define(op.Spec{
	Tool: "fluig_process_event_get", Command: "process event", Toolset: "bpm",
	Summary: "Show one script of a process version",
	Notes:   "validateForm and displayFields belong to the form: see fluig_form_events.",
	Example: "fluig process event compras beforeTaskSave --env demo",
}, func(ctx context.Context, c *op.Call, in processEventInput) (op.Text, error) {
	service := bpm.New(c.Client)
	id, err := service.MatchProcess(ctx, in.Process)
	if err != nil {
		return op.Text{}, err
	}
	event, err := service.Event(ctx, id, in.Version, in.Event)
	if err != nil {
		return op.Text{}, err
	}
	return c.Text(in.TextOptions, event.Code)
})

// widgetEvent is a script as FluiggersWidget spells it.
type widgetEvent struct {
	Name     string `json:"name" help:"Event id"`
	Contents string `json:"contents" help:"The whole script"`
}

type widgetEvents struct {
	ProcessID string        `json:"processId"`
	Version   int           `json:"version"`
	Events    []widgetEvent `json:"events"`
}

var _ = define(op.Spec{
	Tool: "fluig_workflow_events_get", Command: "process widget-events", Toolset: "bpm",
	Summary: "Show a version's scripts in FluiggersWidget's shape",
	Notes:   "They come from the XML, so the widget is not needed.",
	Example: "fluig process widget-events compras --version 2 --env demo",
	List:    "events", Columns: []string{"name", "contents"},
}, func(ctx context.Context, c *op.Call, in oneVersion) (widgetEvents, error) {
	def, err := bpm.New(c.Client).Export(ctx, in.ProcessID, in.Version)
	if err != nil {
		return widgetEvents{}, err
	}
	events := make([]widgetEvent, len(def.Events))
	for i, e := range def.Events {
		events[i] = widgetEvent{e.ID, e.Code}
	}
	return widgetEvents{def.ID, def.Version, events}, nil
})

type widgetStatus struct {
	Installed bool `json:"installed"`
}

var _ = define(op.Spec{
	Tool: "fluig_workflow_check", Command: "process widget", Toolset: "bpm",
	Summary: "Check whether FluiggersWidget is installed",
	Notes:   "It answers only a tenant administrator.",
	Example: "fluig process widget --env demo",
}, func(ctx context.Context, c *op.Call, _ noInput) (widgetStatus, error) {
	installed, err := bpm.New(c.Client).WidgetInstalled(ctx)
	return widgetStatus{installed}, err
})
