package bpm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/parallel"
)

// HandoverOptions narrows [Service.Handover]. The zero value hands over every open task.
type HandoverOptions struct {
	ProcessIDs []string
	// WithRequester also makes the receiver the requester of those requests, where the leaver is that now.
	WithRequester bool
	Progress      func(done, total int)
}

// Handover says what became of each request of a user who leaves.
type Handover struct {
	From  User           `json:"from"`
	To    User           `json:"to"`
	Items []HandoverItem `json:"items"`
	// NamedIn are the processes in use that still name the user, and so may send them new tasks.
	NamedIn  []Mention `json:"namedIn"`
	Warnings []string  `json:"warnings,omitempty"`
}

// HandoverItem is one request of a [Handover].
type HandoverItem struct {
	RequestID int    `json:"processInstanceId"`
	ProcessID string `json:"processId"`
	State     int    `json:"stateSequence"`
	StateName string `json:"stateName"`
	// Status is transferred, stayed, partial, unknown or not_sent.
	Status string `json:"status"`
	Reason string `json:"reason"`
	Err    error  `json:"-"`
}

// Mention is a place where a process names a user.
type Mention struct {
	ProcessID string `json:"processId"`
	Version   int    `json:"processVersion"`
	Where     string `json:"where"` // such as "state 9 (Issue order)" or "script afterTaskSave"
}

func (m Mention) String() string { return versionName(m.ProcessID, m.Version) + ": " + m.Where }

// Handover transfers all the open tasks of one user to another, a request at a time. Both are codes or logins.
// It starts from what the server lists, so calling it again goes on with what is left.
// If some tasks stayed, the result is complete and the error is [fluig.ErrPartial], or the cause if none moved.
func (s *Service) Handover(ctx context.Context, from, to string, opts HandoverOptions) (Handover, error) {
	h, err := s.planHandover(ctx, from, to, opts.ProcessIDs)
	if err != nil || len(h.Items) == 0 {
		return h, err
	}
	if err := s.client.Propose(ctx, h.change(opts.WithRequester)); err != nil {
		return Handover{}, err
	}
	approved := New(s.client.OnChange(nil))
	for i := range h.Items {
		item := &h.Items[i]
		outcome, err := approved.transfer(ctx, item.RequestID, h.To, TransferOptions{Branch{Holder: h.From.Code}, opts.WithRequester})
		item.Reason = strings.Join(outcome.Warnings, "; ")
		goOn := item.record(err)
		if opts.Progress != nil {
			opts.Progress(i+1, len(h.Items))
		}
		if !goOn {
			break
		}
	}
	return h, h.failure()
}

// record reports whether the next request is worth trying.
func (item *HandoverItem) record(err error) bool {
	if item.Status, item.Err = "transferred", err; err == nil {
		return true
	}
	item.Reason = err.Error()
	switch fluig.CodeOf(err) {
	case fluig.ErrPartial:
		item.Status = "partial"
	case fluig.ErrRefused, fluig.ErrConflict, fluig.ErrNotFound, fluig.ErrServer:
		item.Status = "stayed"
	case fluig.ErrUnknownOutcome:
		item.Status = "unknown"
		return false
	default:
		item.Status = "not_sent"
		return false
	}
	return true
}

func (s *Service) planHandover(ctx context.Context, from, to string, processIDs []string) (Handover, error) {
	leaver, err := s.FindUser(ctx, from)
	if err != nil {
		return Handover{}, err
	}
	h := Handover{From: leaver.user(), Items: []HandoverItem{}}
	if h.To, err = s.receiver(ctx, to); err != nil {
		return Handover{}, err
	}
	if h.From.Code == h.To.Code {
		return Handover{}, fluig.Errorf(fluig.ErrInvalid, "%s cannot hand tasks over to the same user", h.From)
	}
	byRequest := map[int]HandoverItem{}
	for t, err := range s.Tasks(ctx, TaskListOptions{Filter: Filter{Assignee: leaver.Code, ProcessIDs: processIDs}, Status: []TaskStatus{TaskOpen}}) {
		if err != nil {
			return Handover{}, err
		}
		byRequest[t.RequestID] = HandoverItem{RequestID: t.RequestID, ProcessID: t.ProcessID, State: t.State.Sequence, StateName: t.State.Name, Status: "not_sent"}
	}
	for _, id := range slices.Sorted(maps.Keys(byRequest)) {
		h.Items = append(h.Items, byRequest[id])
	}
	h.NamedIn, h.Warnings = s.mentions(ctx, leaver, processIDs)
	return h, nil
}

func (h Handover) change(withRequester bool) fluig.Change {
	var ids, tasks []string
	for _, item := range h.Items {
		ids = append(ids, fmt.Sprint(item.RequestID))
		tasks = append(tasks, fmt.Sprintf("%d: %s, state %s", item.RequestID, item.ProcessID, StateRef{Sequence: item.State, Name: item.StateName}))
	}
	change := fluig.Change{Action: "transfer", Kind: fluig.KindRequests, ID: firstFew(ids), Warnings: slices.Clone(h.Warnings),
		Details: map[string]any{"from": h.From.String(), "to": h.To.String(), "tasks": tasks, "withRequester": withRequester}}
	for _, mention := range h.NamedIn {
		change.Warnings = append(change.Warnings, "the user is still named in "+mention.String())
	}
	return change
}

func (h Handover) failure() error {
	var first error
	counts := map[string]int{}
	for _, item := range h.Items {
		counts[item.Status]++
		first = cmp.Or(first, item.Err)
	}
	if first == nil {
		return nil
	}
	code := fluig.CodeOf(first)
	if counts["transferred"]+counts["partial"]+counts["unknown"] > 0 {
		code = fluig.ErrPartial
	}
	failure := fluig.Errorf(code, "%d of %d requests went to %s; %s", counts["transferred"], len(h.Items), h.To, first.Error())
	if next := hint.Of(first); next.Error() != "" && counts["unknown"] == 0 {
		return failure.WithHint("%s; the same command goes on with those that are left", next)
	}
	return failure.WithHint("the same command goes on with those that are left")
}

// mentions looks through the version in use of each process. What it cannot read is a warning.
func (s *Service) mentions(ctx context.Context, user Person, processIDs []string) (found []Mention, warnings []string) {
	if len(processIDs) == 0 {
		for p, err := range s.Processes(ctx, ProcessListOptions{Active: new(true)}) {
			if err != nil {
				return []Mention{}, []string{"could not look for the processes that name the user: " + err.Error()}
			}
			processIDs = append(processIDs, p.ID)
		}
	}
	each, errs := make([][]Mention, len(processIDs)), make([]error, len(processIDs))
	parallel.Each(parallelQueries, len(processIDs), func(i int) {
		versions, err := s.Versions(ctx, processIDs[i])
		var def *processxml.Definition
		if number := versions.InUse().Number; number != 0 {
			if def, err = s.Export(ctx, processIDs[i], number); err == nil {
				for _, where := range placesNaming(def, user) {
					each[i] = append(each[i], Mention{processIDs[i], number, where})
				}
			}
		}
		errs[i] = err
	})
	if unread := slices.DeleteFunc(errs, func(err error) bool { return err == nil }); len(unread) > 0 {
		warnings = []string{fmt.Sprintf("could not look for the user in %d of %d processes: %v", len(unread), len(processIDs), unread[0])}
	}
	return append([]Mention{}, slices.Concat(each...)...), warnings
}

func placesNaming(def *processxml.Definition, user Person) (places []string) {
	var names func(processxml.Assignment) bool
	names = func(a processxml.Assignment) bool { return a.User == user.Code || slices.ContainsFunc(a.Parts, names) }
	if names(def.Manager) {
		places = append(places, "its manager")
	}
	for _, state := range def.States {
		if names(state.Assignment) || slices.ContainsFunc(def.Conditions, func(c processxml.Condition) bool { return c.Gateway == state.Sequence && names(c.Assignment) }) {
			places = append(places, "state "+StateRef{Sequence: state.Sequence, Name: state.Name}.String())
		}
	}
	if len(places) == 0 && slices.Contains(def.Requirements().Users, user.Code) {
		places = append(places, "its permissions")
	}
	for _, event := range def.Events {
		code := strings.ReplaceAll(event.Code, "'", `"`)
		if strings.Contains(code, `"`+user.Code+`"`) || (user.Login != "" && strings.Contains(code, `"`+user.Login+`"`)) {
			places = append(places, "script "+event.ID)
		}
	}
	return places
}

// Stranded lists the open tasks that nobody could act on without this user: their own,
// and those of the pools in which they are the only active member.
func (s *Service) Stranded(ctx context.Context, user string) ([]Task, error) {
	person, err := s.FindUser(ctx, user)
	if err != nil {
		return nil, err
	}
	people, err := s.readDirectory(ctx)
	if err != nil {
		return nil, err
	}
	assignees := []string{person.Code}
	for _, pool := range slices.Sorted(maps.Keys(people.members)) {
		if person.Active && slices.Contains(people.members[pool], person.Code) && people.count(User{Code: pool}).Active == 1 {
			assignees = append(assignees, pool)
		}
	}
	tasks := []Task{}
	for _, assignee := range assignees {
		held, err := fluig.Collect(s.Tasks(ctx, TaskListOptions{Filter: Filter{Assignee: assignee}, Status: []TaskStatus{TaskOpen}}))
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, held...)
	}
	return tasks, nil
}
