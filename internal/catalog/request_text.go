package catalog

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/period"
)

// alignedText builds lines whose cells line up until the next heading.
type alignedText struct{ lines strings.Builder }

// row keeps each cell to one line, so that a user's text cannot pass for ours.
func (a *alignedText) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.Join(strings.Fields(strings.ToValidUTF8(cell, "?")), " ")
	}
	a.lines.WriteString(strings.Join(cells, "\t") + "\n")
}

func (a *alignedText) heading(text string) {
	a.row()
	a.row(text)
}

// fact adds an indented name and value, unless there is no value.
func (a *alignedText) fact(name, value string) {
	if value != "" {
		a.row("", name, value)
	}
}

func (a *alignedText) String() string {
	var aligned, trimmed strings.Builder
	w := tabwriter.NewWriter(&aligned, 0, 0, 2, ' ', 0)
	_, _ = w.Write([]byte(a.lines.String())) // a Builder cannot fail
	_ = w.Flush()
	for line := range strings.Lines(aligned.String()) {
		trimmed.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return trimmed.String()
}

func workflowClock(t fluig.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.In(period.Zone()).Format("2006-01-02 15:04")
}

func (a *alignedText) step(s bpm.Step) {
	title := "State " + s.State.String()
	if s.Thread != 0 {
		title += fmt.Sprint(", thread ", s.Thread)
	}
	a.heading(title)
	a.fact("With", s.Assignee.String())
	a.fact("Since", workflowClock(s.Since))
}

func (a *alignedText) history(history []bpm.Activity) {
	for _, step := range history {
		var holders []string
		for _, user := range step.Assignees {
			holders = append(holders, user.String())
		}
		a.row("", workflowClock(step.Start), step.State.String(), strings.Join(holders, " > "), step.Comment)
	}
}

type historyReport struct {
	Items []bpm.Activity `json:"items"`
}

func (h historyReport) Prose(string) string {
	var a alignedText
	a.row("Since", "State", "With")
	for _, step := range h.Items {
		holders := []bpm.User{{}}
		if len(step.Assignees) > 0 {
			holders = step.Assignees
		}
		a.row(workflowClock(step.Start), step.State.String(), holders[0].String())
		for _, next := range holders[1:] {
			a.row("", "", "> "+next.String())
		}
		if step.Comment != "" {
			a.row("", "", `"`+step.Comment+`"`)
		}
	}
	return a.String()
}

type requestReport struct{ bpm.Request }

func (r requestReport) Prose(string) string {
	var a alignedText
	a.row(fmt.Sprintf("Request %d: %s", r.ID, cmp.Or(r.Description, r.ProcessID)))
	a.fact("Process", fmt.Sprintf("%s, version %d", r.ProcessID, r.Version))
	a.fact("Status", string(r.Status))
	a.fact("Requester", r.Requester.String())
	a.fact("Started", workflowClock(r.Start))
	a.fact("Due", workflowClock(r.Deadline))
	a.fact("Ended", workflowClock(r.End))
	for _, step := range r.Steps {
		a.step(step)
		a.fact("Due", workflowClock(step.Deadline))
	}
	if r.CardID != 0 {
		a.heading(fmt.Sprintf("Card %d of form %d", r.CardID, r.FormID))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Fields)) {
		a.row("", name, r.Fields[name])
	}
	return a.String()
}

type outcomeReport struct {
	OK bool `json:"ok"`
	bpm.Outcome
}

func reportOutcome(outcome bpm.Outcome, err error) (outcomeReport, error) {
	return outcomeReport{err == nil, outcome}, err
}

func (o outcomeReport) Prose(string) string {
	var a alignedText
	a.row(fmt.Sprintf("Request %d is %s.", o.ID, strings.ToLower(cmp.Or(string(o.Status), "created"))))
	for _, step := range o.Steps {
		a.row("It waits in " + step.String() + ".")
	}
	if o.Recovered {
		a.row("The server's answer was lost; reading back showed this.")
	}
	return a.String()
}

func (d whyReport) Prose(string) string {
	var a alignedText
	a.row(d.Verdict)
	for line := range strings.Lines(d.NextStep) {
		a.row(line)
	}
	a.heading("Request")
	a.fact("Process", fmt.Sprintf("%s, version %d", d.ProcessID, d.Version))
	a.fact("Requester", d.Requester.String())
	a.fact("Scripts", strings.Join(d.Scripts, ", "))
	if failure := d.ServiceError; failure != nil {
		a.fact("Last error", fmt.Sprintf("in state %s: %s", failure.State, failure.Message))
	}
	for _, step := range d.Steps {
		a.step(step.Step)
		a.fact("Due", workflowClock(step.Deadline)+lateText(step.LateMinutes))
		if step.People != nil && step.Assignee.IsPool() {
			a.fact("Members", membersText(*step.People))
		}
		for _, way := range step.Next {
			a.fact("Can go to", wayText(way))
		}
	}
	a.heading("Recent history")
	a.history(d.History)
	if len(d.Unread) > 0 {
		a.heading("Could not be read")
	}
	for _, what := range d.Unread {
		a.row("", what)
	}
	return a.String()
}

func lateText(minutes int) string {
	const hour, day = 60, 24 * 60
	switch {
	case minutes >= 2*day:
		return fmt.Sprintf(", %d days late", minutes/day)
	case minutes >= 2*hour:
		return fmt.Sprintf(", %d hours late", minutes/hour)
	case minutes > 0:
		return fmt.Sprintf(", %d min late", minutes)
	}
	return ""
}

func membersText(people bpm.People) string {
	var names []string
	for _, person := range people.List {
		name := bpm.User{Code: person.Code, Name: person.Name}.String()
		if !person.Active {
			name += ", inactive"
		}
		names = append(names, name)
	}
	if more := people.Active + people.Inactive - len(names); more > 0 {
		names = append(names, fmt.Sprintf("%d more", more))
	}
	return cmp.Or(strings.Join(names, "; "), "none")
}

func wayText(way bpm.Way) string {
	text := way.State.String()
	if way.Return {
		text += ", back"
	}
	if way.Via != 0 {
		text += fmt.Sprintf(", through gateway %d, if %s", way.Via, way.Condition)
	}
	return text
}
