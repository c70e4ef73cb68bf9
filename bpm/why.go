package bpm

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

const recentActivities = 8

// Diagnosis says why a request is where it is.
type Diagnosis struct {
	Verdict  string   `json:"verdict"`
	NextStep string   `json:"nextStep,omitempty"` // Advice as text, a line for each
	Advice   []Advice `json:"-"`
	Cause    Cause    `json:"cause"` // the most serious among the steps

	ID        int           `json:"processInstanceId"`
	ProcessID string        `json:"processId"`
	Version   int           `json:"processVersion"`
	Status    RequestStatus `json:"status"`
	Requester User          `json:"requester"`

	Steps []StepDiagnosis `json:"currentSteps"`
	// ServiceError is the latest failure of a service task, even if the request has moved on since.
	ServiceError *ServiceError `json:"serviceError,omitempty"`
	History      []Activity    `json:"recentHistory"`
	// Scripts are the events of the request's own version that run at its steps or on the next move.
	Scripts []string `json:"scripts"`
	// Unread says what could not be read, and so was left out.
	Unread []string `json:"unread,omitempty"`
}

// StepDiagnosis is one current step, with its cause.
type StepDiagnosis struct {
	Step
	Cause Cause `json:"cause"`
	// LateMinutes is the clock time since the deadline.
	LateMinutes int `json:"lateMinutes,omitempty"`
	// People are the pool's members, or the assignee. Nil when they could not be read.
	People *People `json:"people,omitempty"`
	Next   []Way   `json:"next"`
}

// Way is a state that a request can go to.
type Way struct {
	State      StateRef `json:"state"`
	Via        int      `json:"via,omitempty"` // gateway to send it to, which then decides
	Condition  string   `json:"condition,omitempty"`
	Assignment string   `json:"assignment,omitempty"`
	Return     bool     `json:"return,omitempty"`
}

// Why explains where a request is, and only reads. Only the request itself
// must be readable. Anything else that cannot be read is listed in Unread. Delays are measured at now.
func (s *Service) Why(ctx context.Context, id int, now time.Time) (Diagnosis, error) {
	snap, err := s.snapshot(ctx, id)
	if err != nil {
		return Diagnosis{}, err
	}
	q := inquiry{Service: s, snap: snap}
	q.gather(ctx)
	if ctx.Err() != nil {
		return Diagnosis{}, fluig.Errorf(fluig.ErrCanceled, "stopped the diagnosis of request %d: %w", id, ctx.Err())
	}
	history := snap.history(q.observations)
	failures := snap.serviceErrors(history, q.def)
	d := Diagnosis{
		ID: id, ProcessID: snap.ProcessID, Version: snap.Version, Status: snap.Status, Requester: snap.Requester,
		Steps: q.steps, ServiceError: failures.latest(), History: recent(history),
		Scripts: q.scripts(), Unread: slices.Compact(slices.Sorted(slices.Values(q.unread))),
	}
	for i := range d.Steps {
		d.Steps[i].judge(failures.holding(d.Steps[i].Movement), now)
	}
	d.writeVerdict(snap.Request, failures, q.def)
	return d, nil
}

// recent leaves out the gateways passed, so that the list has room for what people did.
func recent(history []Activity) []Activity {
	history = slices.DeleteFunc(slices.Clone(history), func(a Activity) bool { return !a.Active && strings.HasPrefix(a.State.BPMNType, "GATEWAY_") })
	return history[max(0, len(history)-recentActivities):]
}

// inquiry holds the concurrent reads that a [Diagnosis] needs.
type inquiry struct {
	*Service
	snap         snapshot
	steps        []StepDiagnosis
	observations map[int]string
	def          *processxml.Definition

	mu     sync.Mutex
	unread []string
}

func (q *inquiry) noteUnread(what string, err error) {
	if err != nil {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.unread = append(q.unread, what+": "+err.Error())
	}
}

func (q *inquiry) gather(ctx context.Context) {
	reads := parallel.NewGroup()
	reads.Go(func() error {
		var err error
		q.observations, err = q.comments(ctx, q.snap.ID)
		q.noteUnread("comments and service task errors", err)
		return nil
	})
	q.steps = make([]StepDiagnosis, len(q.snap.Steps))
	for i, step := range q.snap.Steps {
		q.steps[i] = StepDiagnosis{Step: step, Next: []Way{}}
		if step.Assignee.Code != "" && !step.Assignee.IsSystem() {
			reads.Go(func() error {
				var err error
				q.steps[i].People, err = q.people(ctx, step.Assignee)
				q.noteUnread("the people of "+step.Assignee.Code, err)
				return nil
			})
		}
	}
	if len(q.steps) > 0 || slices.ContainsFunc(q.snap.activities, Activity.mayBeServiceTask) {
		q.readWays(ctx)
	}
	_ = reads.Wait() // each failure is already in unread
}

// readWays prefers the definition, because it has the conditions. Not every user may export it.
func (q *inquiry) readWays(ctx context.Context) {
	var err error
	if q.def, err = q.Export(ctx, q.snap.ProcessID, q.snap.Version); err == nil {
		for i := range q.steps {
			q.steps[i].Next = waysFrom(q.def, q.steps[i].State.Sequence)
		}
		return
	}
	q.def = nil
	q.noteUnread(fmt.Sprintf("error events, conditions and scripts of version %d", q.snap.Version), err)
	for i := range q.steps {
		states, err := q.destinations(ctx, q.snap.Request, q.steps[i].Thread)
		q.noteUnread("where it can go next", err)
		for _, state := range states {
			q.steps[i].Next = append(q.steps[i].Next, Way{State: state})
		}
	}
}

// waysFrom follows the links of a state, and looks through a gateway to its branches.
func waysFrom(def *processxml.Definition, from int) []Way {
	ways := []Way{}
	for _, link := range def.Links {
		if link.To == from && link.CanReturn {
			back := wayTo(def, link.From)
			back.Return = true
			ways = append(ways, back)
		}
		if link.From != from {
			continue
		}
		before := len(ways)
		for _, c := range def.Conditions {
			if c.Gateway == link.To {
				branch := wayTo(def, c.To)
				branch.Via, branch.Condition = c.Gateway, c.String()
				ways = append(ways, branch)
			}
		}
		if len(ways) == before {
			ways = append(ways, wayTo(def, link.To))
		}
	}
	return ways
}

func wayTo(def *processxml.Definition, sequence int) Way {
	state, _ := def.State(sequence)
	return Way{State: StateRef{sequence, state.Name, state.BPMNType}, Assignment: state.Assignment.String()}
}

func (q *inquiry) scripts() []string {
	ids := []string{}
	if q.def == nil || len(q.steps) == 0 {
		return ids
	}
	var states []int
	for _, step := range q.steps {
		states = append(states, step.State.Sequence)
		for _, way := range step.Next {
			states = append(states, way.State.Sequence)
		}
	}
	for _, event := range q.def.Events {
		ofState := slices.ContainsFunc(states, func(n int) bool { return event.ID == fmt.Sprint("servicetask", n) })
		if strings.TrimSpace(event.Code) != "" && (ofState || runsOnMove(event.ID)) {
			ids = append(ids, event.ID)
		}
	}
	return ids
}

func runsOnMove(event string) bool {
	moment := strings.TrimPrefix(strings.TrimPrefix(event, "before"), "after")
	return processxml.KnownEvent(event) &&
		(strings.HasPrefix(moment, "Task") || strings.HasPrefix(moment, "State") || event == "validateAvailableStates" || event == "calculateAgreement")
}
