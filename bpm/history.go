package bpm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/soap"
)

// Activity is one visit of a request to a state.
type Activity struct {
	Movement int        `json:"movementSequence"`
	Thread   int        `json:"threadSequence"`
	State    StateRef   `json:"state"`
	Active   bool       `json:"active"`
	SLA      SLA        `json:"slaStatus"`
	Start    fluig.Time `json:"startDate"`
	End      fluig.Time `json:"endDate"`
	Deadline fluig.Time `json:"deadlineDate"`
	// Assignees are those who held it, in order, such as a pool and then the member who took it.
	Assignees []User `json:"assignees,omitempty"`
	// Comment is what was written on sending it, or the message of a service task.
	Comment string `json:"comment,omitempty"`
}

// History returns every step of a request, oldest first. Remarks added to a step afterwards are
// not among the comments.
//
// Fluig API: GET /process-management/api/v2/requests/{id} and .../tasks; SOAP getHistories
func (s *Service) History(ctx context.Context, id int) ([]Activity, error) {
	snap, err := s.snapshot(ctx, id)
	if err != nil {
		return nil, err
	}
	comments, err := s.comments(ctx, id)
	if err != nil {
		return nil, err
	}
	return snap.history(comments), nil
}

// history takes states from the activities, because a completed task names the state it went to.
func (snap snapshot) history(comments map[int]string) []Activity {
	history := append([]Activity{}, snap.activities...)
	slices.SortStableFunc(history, func(a, b Activity) int { return a.Movement - b.Movement })
	history = slices.CompactFunc(history, func(a, b Activity) bool { return a.Movement == b.Movement })
	assignees := map[int][]User{}
	for _, task := range slices.SortedStableFunc(slices.Values(snap.tasks), inOrderOfHolding) {
		assignees[task.Movement] = append(assignees[task.Movement], task.Assignee)
	}
	for i := range history {
		history[i].Assignees, history[i].Comment = assignees[history[i].Movement], comments[history[i].Movement]
	}
	return history
}

// inOrderOfHolding puts a pool before the member who took its task. Fluig gives both the same transfer number.
func inOrderOfHolding(a, b Task) int {
	if a.Transfer != b.Transfer || (a.Status == TaskTransferred) == (b.Status == TaskTransferred) {
		return a.Transfer - b.Transfer
	}
	if a.Status == TaskTransferred {
		return -1
	}
	return 1
}

// comments returns the observations of each movement, a line for each task that has one.
func (s *Service) comments(ctx context.Context, id int) (map[int]string, error) {
	var answer struct {
		Items []struct {
			Movement     int      `xml:"movementSequence"`
			Observations []string `xml:"tasks>taskObservation"`
		} `xml:"Histories>item"`
	}
	switch err := s.engine(ctx, fluig.Read, "getHistories", &answer, asCaller(), soap.Value("processInstanceId", id)); {
	case errors.Is(err, fluig.ErrUnsupported):
		return s.commentsFromDataset(ctx, id)
	case err != nil:
		return nil, err
	}
	comments := map[int]string{}
	for _, item := range answer.Items {
		written := slices.DeleteFunc(item.Observations, func(text string) bool { return text == "" })
		comments[item.Movement] = cmp.Or(joinText(written, "\n"), comments[item.Movement])
	}
	return comments, nil
}

// commentsFromDataset is for OAuth keys, which SOAP does not accept.
func (s *Service) commentsFromDataset(ctx context.Context, id int) (map[int]string, error) {
	const movement, observation = "processTaskPK.movementSequence", "taskObservation"
	query := dataset.Query{Fields: []string{movement, observation}, Constraints: []dataset.Constraint{{Field: "processTaskPK.processInstanceId", Initial: strconv.Itoa(id)}}}
	comments := map[int]string{}
	for row, err := range dataset.New(s.client).Run(ctx, "processTask", query).Rows() {
		if err != nil {
			return nil, err
		}
		number, _ := strconv.Atoi(row.Text(movement)) // 0 is no movement
		comments[number] = strings.Trim(comments[number]+"\n"+row.Text(observation), "\n")
	}
	return comments, nil
}

// asCaller is the userId part. Any other code would be impersonation.
func asCaller() soap.Part { return soap.Value("userId", soap.UserCode) }
