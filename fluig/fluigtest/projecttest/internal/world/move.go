package world

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// Step is what a person does at one state. Everything is optional.
type Step struct {
	Fields   map[string]string              `json:"fields,omitempty"`
	Rows     map[string][]map[string]string `json:"rows,omitempty"` // by child table
	As       string                         `json:"as,omitempty"`
	From     StateName                      `json:"from,omitempty"`
	To       StateName                      `json:"to,omitempty"`
	Assignee []string                       `json:"assignee,omitempty"`
	Comment  string                         `json:"comment,omitempty"`
	Files    []string                       `json:"files,omitempty"`
	Manager  bool                           `json:"manager,omitempty"`
	API      bool                           `json:"api,omitempty"`
	SaveOnly bool                           `json:"saveOnly,omitempty"`
}

// StateName is the number or the name of a state.
type StateName string

// MarshalJSON writes a number as one.
func (n StateName) MarshalJSON() ([]byte, error) {
	if number, err := strconv.Atoi(string(n)); err == nil {
		return json.Marshal(number)
	}
	return json.Marshal(string(n))
}

// Among picks one of some states of a model. With no name, there must be only one.
func (n StateName) Among(model *procxml.Model, states []int, option string) (int, error) {
	states = slices.Compact(slices.Sorted(slices.Values(states)))
	found := slices.DeleteFunc(slices.Clone(states), func(number int) bool {
		state := model.State(number)
		return state == nil || n != "" && string(n) != strconv.Itoa(number) && !strings.EqualFold(string(n), state.Name)
	})
	if len(found) == 1 {
		return found[0], nil
	}
	choices := strings.Join(kit.Map(states, func(number int) string { return Label(model, number) }), ", ")
	if n == "" {
		return 0, Misusef("choose one with {%s: ...}: %s", option, choices)
	}
	return 0, fmt.Errorf("{%s: %s} must be one of: %s", option, n, choices)
}

// Label is a state's number and name.
func Label(model *procxml.Model, number int) string {
	if state := model.State(number); state != nil {
		return strings.TrimSpace(fmt.Sprint(number, " ", strings.Join(strings.Fields(state.Name), " ")))
	}
	return strconv.Itoa(number)
}

// Target picks the state to go to. Only a name chooses a return or a flow for deadlines, unless there is no other way.
func (s Step) Target(model *procxml.Model, from int) (int, error) {
	if s.SaveOnly {
		return 0, nil
	} else if s.To != "" {
		return s.To.Among(model, model.Destinations(from), "to")
	}
	next := model.Next(from)
	if onDeadline := model.Exit(from, func(link procxml.Link) bool { return link.IsAutomatic }); len(next) > 1 {
		next = slices.DeleteFunc(next, func(state int) bool { return state == onDeadline })
	}
	return s.To.Among(model, next, "to")
}

// Cells joins the fields and rows of a step, spelled as the form does. A row that the step drops has no cell in card afterwards.
func (p *Project) Cells(formID int, s Step, card map[string]string) (map[string]string, error) {
	cells, controls := maps.Clone(s.Fields), p.pages[formID]
	if cells == nil {
		cells = map[string]string{}
	}
	for table, rows := range s.Rows {
		inTable := func(name string) bool {
			return slices.ContainsFunc(controls, func(c Control) bool { return c.Name == name && strings.EqualFold(c.Table, table) })
		}
		if len(controls) > 0 && !slices.ContainsFunc(controls, func(c Control) bool { return inTable(c.Name) }) {
			return nil, unknown("the form has no child table", table, kit.Map(controls, func(c Control) string { return c.Table }))
		}
		maps.DeleteFunc(card, func(cell, _ string) bool { name, _ := script.SplitCell(cell); return inTable(name) })
		for i, row := range rows {
			for name, value := range row {
				cells[script.JoinCell(name, i+1)] = value
			}
		}
	}
	spelled := make(map[string]string, len(cells))
	for cell, value := range cells {
		name, err := p.Spell(formID, cell)
		if spelled[name] = value; err != nil {
			return nil, err
		}
	}
	return spelled, nil
}

// Spell returns a field or a cell as the form writes it.
func (p *Project) Spell(formID int, cell string) (string, error) {
	controls := p.pages[formID]
	name, row := script.SplitCell(cell)
	i := slices.IndexFunc(controls, func(c Control) bool { return c.Name == name })
	if i < 0 {
		i = slices.IndexFunc(controls, func(c Control) bool { return strings.EqualFold(c.Name, name) })
	}
	switch {
	case len(controls) == 0:
		return cell, nil
	case i < 0:
		return "", unknown("the form has no field", name, kit.Map(controls, func(c Control) string { return c.Name }))
	case row == 0 && controls[i].Table != "":
		return "", Misusef("%s is in the child table %s; use rows, or %s", name, controls[i].Table, script.JoinCell(name, 1))
	}
	return controls[i].Name + cell[len(name):], nil
}

func (w *World) move(formID int, s Step, cardID int) (move workflow.Move, err error) {
	move = workflow.Move{User: s.As, Assignees: s.Assignee, Comment: s.Comment, SaveOnly: s.SaveOnly, AsManager: s.Manager, Merge: true, Portal: !s.API, Guess: true}
	for _, name := range s.Files {
		move.Files = append(move.Files, workflow.File{Name: name, Content: []byte(name)})
	}
	card := w.GED.CardValues(cardID)
	size := len(card)
	if move.Card, err = w.Project.Cells(formID, s, card); err == nil && len(card) < size {
		w.GED.FillCard(w.GED.Card(cardID), card)
	}
	return move, err
}

// Start opens a request, and returns its number.
func (w *World) Start(id string, s Step) (int, error) {
	process, err := w.Project.Process(id)
	if err != nil {
		return 0, Misuse{err}
	}
	version := process.Version
	move, err := w.move(version.FormID, s, 0)
	if err != nil {
		return 0, err
	}
	for _, c := range w.Project.pages[version.FormID] {
		if _, given := move.Card[c.Name]; !given && c.Default != "" && c.Table == "" && move.Portal {
			move.Card[c.Name] = c.Default
		}
	}
	start := version.Model().Start()
	if move.Target, err = s.Target(version.Model(), start.Sequence); err != nil {
		return 0, err
	}
	move.User = w.actor(s.As, start.Assignment, store.AdminCode)
	outcome, err := w.Engine().Start(id, move)
	if err != nil {
		return 0, err
	}
	return outcome.Request.Number, w.Wait(0)
}

// actor returns who acts where a mechanism decides. A user whom the test did not declare joins what is needed.
func (w *World) actor(as string, rule procxml.Assignment, otherwise string) string {
	if parts, _ := rule.Parts(); len(parts) > 0 {
		for _, part := range parts {
			as = w.actor(as, part, "")
		}
		return cmp.Or(as, otherwise)
	}
	for _, kind := range []string{"Group", "Role"} {
		if id := rule.Setting(kind); id != "" {
			return w.member(as, kind, id)
		}
	}
	if code := cmp.Or(as, rule.Setting("User"), otherwise); code != "" {
		return w.EnsureUser(code).Code
	}
	return ""
}

func (w *World) member(as, kind, id string) string {
	if as == "" {
		return staff(w.State, kind, id)
	}
	if w.EnsureUser(as); !w.declared[as] {
		w.Join(kind, id, as)
	}
	return as
}

// task picks the activity that a step means.
func (w *World) task(number int, s Step) (*workflow.Request, *workflow.Activity, error) {
	request, err := w.BPM.Request(number)
	if err != nil {
		return nil, nil, err
	}
	if request.Status != workflow.Open {
		return nil, nil, fmt.Errorf("request %d is %s", number, StatusOf(request))
	}
	open := request.Current()
	for _, keep := range []func(*workflow.Activity) bool{
		func(a *workflow.Activity) bool { return !a.IsWith(workflow.Auto) },
		func(a *workflow.Activity) bool { return a.IsWith(s.As) },
	} {
		if some := slices.DeleteFunc(slices.Clone(open), func(a *workflow.Activity) bool { return !keep(a) }); len(some) > 0 && s.From == "" {
			open = some
		}
	}
	model := w.Model(request)
	state, err := s.From.Among(model, kit.Map(open, func(a *workflow.Activity) int { return a.State }), "from")
	a := kit.FindFirst(open, func(a *workflow.Activity) bool { return a.State == state })
	if err == nil && a.IsWith(workflow.Auto) && !s.Manager {
		err = fmt.Errorf("request %d waits in %s, which the server moves by itself; clock.advance runs timers and retries", number, Label(model, state))
	}
	return request, a, err
}

// Model returns the diagram that a request runs on.
func (w *World) Model(request *workflow.Request) *procxml.Model {
	return w.BPM.VersionOf(request, request.Version).Model()
}

// hold gets a task into the hands of who acts, and returns that user.
func (w *World) hold(request *workflow.Request, a *workflow.Activity, as string) (string, error) {
	holder := a.Holders()[0]
	kind, id, isPool := workflow.SplitPool(holder)
	switch rule := w.BPM.StateOf(request, a).Assignment; {
	case isPool && len(a.Holders()) == 1:
		as = w.member(as, kind, id)
		return as, w.Engine().Take(request, a.Thread, as)
	case as == "" || a.IsWith(as):
		return cmp.Or(as, holder), nil
	case a.Current().IsGuess && w.Engine().Allows(rule, request, w.actor(as, rule, "")):
		request = request.Clone()
		request.Activities[a.Movement-1].Current().Assignee = as
		w.BPM.Put(request)
		return as, nil
	}
	return "", fmt.Errorf("the task in %s is with %s, not with %s", Label(w.Model(request), a.State), strings.Join(a.Holders(), ", "), as)
}

// Move completes or saves a task. If that is refused, a task that it took goes back to its pool.
func (w *World) Move(number int, s Step) (err error) {
	request, a, err := w.task(number, s)
	if err != nil {
		return err
	}
	end := w.Engine().Begin()
	err = w.send(request, a, s)
	if end(err == nil); err != nil {
		return err
	}
	return w.Wait(0)
}

func (w *World) send(request *workflow.Request, a *workflow.Activity, s Step) error {
	move, err := w.move(request.FormID, s, request.CardID)
	if err != nil {
		return err
	}
	if move.Target, err = s.Target(w.Model(request), a.State); err != nil {
		return err
	}
	if s.Manager {
		move.User = w.actor(s.As, w.Model(request).Manager, store.AdminCode)
	} else if move.User, err = w.hold(request, a, s.As); err != nil {
		return err
	}
	request, _ = w.BPM.Request(request.Number)
	_, err = w.Engine().Send(request, request.Activities[a.Movement-1], move)
	return err
}

// Transfer hands a task to the step's assignee.
func (w *World) Transfer(number int, s Step) error {
	request, a, err := w.task(number, s)
	if err != nil {
		return err
	}
	from, err := w.hold(request, a, s.As)
	if err != nil {
		return err
	}
	request, _ = w.BPM.Request(number)
	return w.Engine().Transfer(request, request.Activities[a.Movement-1], from, w.EnsureUser(s.Assignee[0]).Code)
}

// Cancel cancels a request, as its requester unless the step names someone.
func (w *World) Cancel(number int, s Step) error {
	request, err := w.BPM.Request(number)
	if err != nil {
		return err
	}
	if s.Manager {
		s.As = w.actor(s.As, w.Model(request).Manager, store.AdminCode)
	}
	if err := w.Engine().Cancel(request, cmp.Or(s.As, request.Requester), s.Comment); err != nil {
		return err
	}
	return w.Wait(0)
}

// StatusOf is "open", "cancelled" or "finished".
func StatusOf(request *workflow.Request) string {
	return [...]string{"open", "cancelled", "finished"}[request.Status]
}

// View is a request as a test sees it.
type View struct {
	Process     string            `json:"process"`
	Status      string            `json:"status"`
	States      []int             `json:"states"`
	Path        []int             `json:"path"`
	Assignees   []string          `json:"assignees"`
	Fields      map[string]string `json:"fields"`
	Deadline    time.Time         `json:"deadline,omitzero"`
	Comments    []string          `json:"comments"`
	Attachments []string          `json:"attachments"`
	Children    []int             `json:"children"`
}

// View describes a request.
func (w *World) View(number int) (View, error) {
	request, err := w.BPM.Request(number)
	if err != nil {
		return View{}, err
	}
	v := View{Process: request.ProcessID, Status: StatusOf(request), Fields: w.GED.CardValues(request.CardID)}
	for _, a := range request.Activities {
		if v.Path = append(v.Path, a.State); a.Active() {
			v.States, v.Assignees, v.Deadline = append(v.States, a.State), append(v.Assignees, a.Holders()...), cmp.Or(v.Deadline, a.Deadline)
		}
		if a.Child != 0 {
			v.Children = append(v.Children, a.Child)
		}
		for _, task := range a.Tasks {
			v.Comments = append(v.Comments, strings.FieldsFunc(task.Observation, func(r rune) bool { return r == '\n' })...)
		}
	}
	for _, file := range request.Attachments {
		if doc := w.GED.Document(file.DocumentID); doc != nil && !file.MainForm {
			v.Attachments = append(v.Attachments, doc.Name)
		}
	}
	return v, nil
}
