package suite

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// server is what a test can do on the stand-in and on a real server alike.
type server interface {
	Start(process string, step world.Step) (int, error)
	Move(number int, step world.Step) error
	Cancel(number int, step world.Step) error
	View(number int) (world.View, error)
	Query(dataset string, where map[string]string, fields []string) ([]map[string]any, error)
	Opened() []int
}

var errNeedsStandIn = errors.New("it uses something that only the stand-in has, such as a stub, the clock or another user")

// arguments holds those of every call from api.js.
type arguments struct {
	Number                  int
	Name, Function, Message string
	Step                    world.Step
	Scene                   world.Scene
	Where                   map[string]string
	Fields                  []string
	Datasets                map[string]*string
	Args                    []any
	Outage                  bool

	Code, Email   string
	Groups, Roles []string
	Active        *bool
}

// host serves api.js. A refusal is thrown, and any other failure ends the test.
func (f *file) host(name, input string) string {
	var in arguments
	decoder := json.NewDecoder(strings.NewReader(input))
	decoder.DisallowUnknownFields()
	var result any
	err := decoder.Decode(&in)
	switch {
	case err != nil:
		err = world.Misusef("wrong option for %s: %s", name, strings.TrimPrefix(err.Error(), "json: "))
	case name == "misuse":
		err = world.Misusef("%s", in.Message)
	case f.world == nil:
		err = world.Misusef("call this inside test or beforeEach, as each test gets a fresh stand-in")
	default:
		result, err = f.serve(name, in)
	}
	if err != nil {
		f.raise(err)
	}
	data, err := json.Marshal(result)
	if err != nil {
		f.raise(err)
	}
	return string(data)
}

func (f *file) raise(err error) {
	_, isMisuse := errors.AsType[world.Misuse](err)
	code := fluig.CodeOf(err)
	if isMisuse || script.IsFatal(err) || errors.Is(err, errNeedsStandIn) || code != "" && code != fluig.ErrRefused {
		f.stop = cmp.Or(f.stop, err)
		f.vm.Interrupt(err)
	}
	thrown, _ := f.vm.New(f.vm.Get("Error"), f.vm.ToValue(f.explain(err)))
	if failure, ok := errors.AsType[*script.Error](err); ok { // setting a property of a new object cannot fail
		_ = thrown.Set("said", failure.Message)
		_ = thrown.Set("isCrash", failure.Kind != script.Thrown)
	}
	panic(thrown)
}

func (f *file) explain(err error) string {
	if rule, ok := errors.AsType[workflow.BrokenRule](err); ok {
		return rule.Error()
	}
	failure, ok := errors.AsType[*script.Error](err)
	switch {
	case ok && failure.Kind == script.NoStub:
		return f.Project.Describe(failure) + "\nAdd this to the test:\n  " + stubFor(failure.Call)
	case ok:
		return f.Project.Describe(failure)
	}
	if refusal, ok := errors.AsType[*workflow.Refusal](err); ok && refusal.Message == "" {
		return refusal.Code
	}
	return err.Error()
}

func (f *file) serve(name string, in arguments) (any, error) {
	f.needsStandIn = f.needsStandIn || in.Step.As != ""
	switch name {
	case "start":
		return f.server.Start(in.Name, in.Step)
	case "move":
		return nil, f.server.Move(in.Number, in.Step)
	case "cancel":
		return nil, f.server.Cancel(in.Number, in.Step)
	case "view":
		return f.server.View(in.Number)
	case "field", "rows":
		return f.readCard(name, in)
	case "dataset":
		return f.server.Query(in.Name, in.Where, in.Fields)
	case "log":
		f.world.Log = append(f.world.Log, "TEST "+in.Name)
		return nil, nil
	}
	if f.needsStandIn = true; f.Remote != nil {
		return nil, errNeedsStandIn
	}
	return f.serveLocally(name, in)
}

func (f *file) serveLocally(name string, in arguments) (any, error) {
	switch w := f.world; name {
	case "details":
		return w.View(in.Number)
	case "transfer":
		return nil, w.Transfer(in.Number, in.Step)
	case "requests":
		return slices.DeleteFunc(w.Opened(), func(number int) bool {
			request, _ := w.BPM.Request(number)
			return in.Name != "" && request.ProcessID != in.Name
		}), nil
	case "anything":
		w.Lenient, w.Outage, w.Cells = true, in.Outage, in.Datasets
	case "setClock":
		for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
			if moment, err := time.ParseInLocation(layout, in.Name, workflow.Zone()); err == nil {
				return nil, w.SetClock(moment)
			}
		}
		return nil, world.Misusef("clock.set takes a moment such as 2026-05-04T10:00:00-03:00, not %q", in.Name)
	case "advance":
		length, err := parseLength(in.Name)
		if err != nil {
			return nil, world.Misusef("clock.advance takes a length such as 90m, 8h or 2d4h, not %q", in.Name)
		}
		return nil, w.Wait(length)
	case "mail":
		return kit.Map(w.Mail, func(m script.Mail) kit.Object {
			return kit.Object{"from": m.From, "to": m.To, "subject": m.Subject, "body": m.Body, "template": m.Template, "params": m.Params}
		}), nil
	case "logs":
		return w.Log, nil
	case "user":
		w.Declare(world.User{Code: in.Code, Name: in.Name, Email: in.Email, Groups: in.Groups, Roles: in.Roles, Active: in.Active})
	case "saveForm":
		return w.SaveForm(in.Name, in.Scene)
	case "showForm":
		return w.ShowForm(in.Name, in.Scene)
	case "call":
		return w.Call(in.Name, in.Scene, in.Function, in.Args)
	}
	return nil, nil
}

// parseLength is [time.ParseDuration] with days.
func parseLength(text string) (time.Duration, error) {
	before, rest, hasDays := strings.Cut(strings.ReplaceAll(text, " ", ""), "d")
	if !hasDays {
		return time.ParseDuration(before)
	}
	days, dayErr := strconv.Atoi(before)
	length, err := time.ParseDuration(cmp.Or(rest, "0"))
	return time.Duration(days)*24*time.Hour + length, cmp.Or(dayErr, err)
}

// readCard returns one field, or the rows of a child table.
func (f *file) readCard(what string, in arguments) (any, error) {
	view, err := f.server.View(in.Number)
	if err != nil {
		return nil, err
	}
	process, err := f.Project.Process(view.Process)
	if err != nil {
		return nil, err
	}
	formID := process.Version.FormID
	if what == "field" {
		name, err := f.Project.Spell(formID, in.Name)
		return view.Fields[name], err
	}
	inOthers := maps.Clone(view.Fields)
	if _, err := f.Project.Cells(formID, world.Step{Rows: map[string][]map[string]string{in.Name: nil}}, inOthers); err != nil {
		return nil, err
	}
	rows := map[int]map[string]string{}
	for cell, value := range view.Fields {
		if _, other := inOthers[cell]; !other {
			name, row := script.SplitCell(cell)
			if rows[row] == nil {
				rows[row] = map[string]string{}
			}
			rows[row][name] = value
		}
	}
	return kit.Map(slices.Sorted(maps.Keys(rows)), func(row int) map[string]string { return rows[row] }), nil
}
