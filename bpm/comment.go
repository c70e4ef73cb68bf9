package bpm

import (
	"cmp"
	"context"
	"errors"
	"html"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const workflowsAPI = "/api/public/2.0/workflows"

// Comment is something that was written on a request.
type Comment struct {
	Date       fluig.Time `json:"date"`
	Author     string     `json:"author"` // user code
	AuthorName string     `json:"authorName"`
	State      int        `json:"stateSequence"`
	StateName  string     `json:"stateName"`
	Thread     int        `json:"threadSequence"`
	// Kind is "remark" for one that was added to a step, and "move" for what was written on sending it.
	Kind string `json:"kind"`
	Text string `json:"text"` // without HTML
}

// observation is a remark on the wire.
type observation struct {
	ID              fluig.Int
	ColleagueID     fluig.Text
	ObservationDate fluig.Text
	Observation     string
}

// comment reads the date in the server's zone, which only its other dates tell.
func (o observation) comment(state StateRef, thread int, zone *time.Location) Comment {
	c := Comment{Author: string(o.ColleagueID), State: state.Sequence, StateName: state.Name, Thread: thread, Kind: "remark", Text: plainText(o.Observation)}
	if c.Date.UnmarshalText([]byte(o.ObservationDate)) != nil {
		c.Date.Time, _ = time.ParseInLocation(time.DateTime, string(o.ObservationDate), zone) // an unknown format leaves it without a date
	}
	return c
}

var (
	lineEnd = lazy.Regexp(`(?i)<br\s*/?>|</(p|div|li|tr)>`)
	htmlTag = lazy.Regexp(`(?is)<(script|style)\b.*?</(script|style)>|</?[a-z][^<>]*>`)
)

func plainText(markup string) string {
	return strings.TrimSpace(html.UnescapeString(htmlTag().ReplaceAllString(lineEnd().ReplaceAllString(markup, "\n"), "")))
}

func (s *Service) observations(ctx context.Context, id, state, thread int) ([]observation, error) {
	req := fluig.Request{Effect: fluig.Read, Path: fluig.Path(workflowsAPI+"/findObservations/%v/%v/%v", id, state, thread)}
	var answer struct{ Content *[]observation }
	if err := s.client.JSON(ctx, req, &answer); err != nil {
		return nil, err
	}
	if answer.Content == nil {
		return nil, s.client.BadAnswer(req, errors.New("it has no list of observations"))
	}
	return slices.SortedFunc(slices.Values(*answer.Content), func(a, b observation) int { return int(a.ID - b.ID) }), nil
}

// Comments returns all that was written on a request, oldest first: remarks, and the comments of its moves.
//
// Fluig API: GET /api/public/2.0/workflows/findObservations/{id}/{state}/{thread}; SOAP getHistories
func (s *Service) Comments(ctx context.Context, id int) ([]Comment, error) {
	snap, err := s.snapshot(ctx, id)
	if err != nil {
		return nil, err
	}
	written, err := s.comments(ctx, id)
	if err != nil {
		return nil, err
	}
	comments, steps := []Comment{}, []Activity{}
	for _, a := range snap.history(written) {
		if a.Comment != "" {
			c := Comment{Date: cmp.Or(a.End, a.Start), State: a.State.Sequence, StateName: a.State.Name, Thread: a.Thread, Kind: "move", Text: plainText(a.Comment)}
			if len(a.Assignees) > 0 {
				c.Author = a.Assignees[len(a.Assignees)-1].Code
			}
			comments = append(comments, c)
		}
		if !a.isRouting() && !slices.ContainsFunc(steps, func(b Activity) bool { return b.State.Sequence == a.State.Sequence && b.Thread == a.Thread }) {
			steps = append(steps, a)
		}
	}
	remarks, errs := make([][]observation, len(steps)), make([]error, len(steps))
	parallel.Each(parallelQueries, len(steps), func(i int) {
		remarks[i], errs[i] = s.observations(ctx, id, steps[i].State.Sequence, steps[i].Thread)
	})
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	for i, step := range steps {
		for _, o := range remarks[i] {
			comments = append(comments, o.comment(step.State, step.Thread, snap.Start.Location()))
		}
	}
	slices.SortStableFunc(comments, func(a, b Comment) int { return a.Date.Compare(b.Date.Time) })
	return comments, s.nameAuthors(ctx, snap, comments)
}

// isRouting reports a gateway or an end, where nobody acts and no time passes.
func (a Activity) isRouting() bool {
	return strings.HasPrefix(a.State.BPMNType, "GATEWAY_") || strings.HasPrefix(a.State.BPMNType, "END_EVENT")
}

// nameAuthors asks the directory only for those who never held the request. Without access to it they have no name.
func (s *Service) nameAuthors(ctx context.Context, snap snapshot, comments []Comment) error {
	names := map[string]string{snap.Requester.Code: snap.Requester.Name}
	for _, t := range snap.tasks {
		names[t.Assignee.Code] = t.Assignee.Name
	}
	var others []string
	for _, c := range comments {
		if _, known := names[c.Author]; !known && c.Author != "" {
			names[c.Author], others = "", append(others, c.Author)
		}
	}
	people, err := s.persons(ctx, others)
	if isOutage(err) {
		return err
	}
	for _, p := range people {
		names[p.Code] = p.Name
	}
	for i := range comments {
		comments[i].AuthorName = names[comments[i].Author]
	}
	return nil
}

// AddComment adds a remark to the current step of an open request, and does not move it.
// The text is plain: Fluig shows HTML, so it is escaped. No API edits or removes a remark.
//
// Fluig API: POST /api/public/2.0/workflows/createProcessObservation
func (s *Service) AddComment(ctx context.Context, id int, text string, branch Branch) (Comment, error) {
	if text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n")); text == "" {
		return Comment{}, fluig.Errorf(fluig.ErrInvalid, "the comment is empty")
	}
	if bad := servertext.NotXML(text); bad != "" {
		return Comment{}, fluig.Errorf(fluig.ErrInvalid, "the comment holds %s; Fluig cannot take that", bad).WithHint("remove that character")
	}
	snap, err := s.openSnapshot(ctx, id, "comment on")
	if err != nil {
		return Comment{}, err
	}
	if branch == (Branch{}) && len(snap.Steps) > 0 { // the portal shows a remark with the whole request, so any branch will do
		branch.Movement = snap.Steps[0].Movement
	}
	step, err := branch.pickThread(snap.Request)
	if err != nil {
		return Comment{}, err
	}
	before, err := s.observations(ctx, id, step.State.Sequence, step.Thread)
	if err != nil {
		return Comment{}, err
	}
	change := fluig.Change{Action: "comment", Kind: fluig.KindRequest, ID: strconv.Itoa(id), Details: map[string]any{"process": snap.ProcessID, "at": step.String(), "text": text}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Comment{}, err
	}
	sendErr := s.client.JSON(ctx, fluig.Request{Effect: fluig.Write, Method: http.MethodPost, Path: workflowsAPI + "/createProcessObservation", JSON: map[string]any{
		"processInstanceId": id, "stateSequence": step.State.Sequence, "threadSequence": step.Thread, "observation": markupOf(text),
	}}, nil)
	var added Comment
	err = fluig.Settle(ctx, "commenting on request "+change.ID, sendErr, func(ctx context.Context) (bool, error) {
		after, err := s.observations(ctx, id, step.State.Sequence, step.Thread)
		for _, o := range after {
			if !slices.Contains(before, o) && slices.Equal(strings.Fields(plainText(o.Observation)), strings.Fields(text)) {
				added = o.comment(step.State, step.Thread, snap.Start.Location())
			}
		}
		return added.Kind != "", err
	})
	if errors.Is(err, fluig.ErrNotDone) { // it may be there, cut short or rewritten
		return Comment{}, fluig.Errorf(fluig.ErrUnknownOutcome, "the server accepted the comment on request %d, but does not show that text", id).
			WithHint("look at %s before sending it again", hint.Command("request comments", id).InGo("Service.Comments"))
	}
	return added, err
}

// markupOf writes what a database in Windows-1252 would turn into "?" as character references.
func markupOf(text string) string {
	var markup strings.Builder
	for _, r := range html.EscapeString(text) {
		switch {
		case r == '\n':
			markup.WriteString("<br>")
		case r > 0xff:
			markup.WriteString("&#" + strconv.Itoa(int(r)) + ";")
		default:
			markup.WriteRune(r)
		}
	}
	return markup.String()
}
