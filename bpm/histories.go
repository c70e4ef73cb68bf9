package bpm

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// listedActivity is an item of /activities, with its tasks expanded.
type listedActivity struct {
	Activity
	RequestID int `json:"processInstanceId"`
	Tasks     []listedTask
}

type listedTask struct {
	Assignee User
	Status   TaskStatus
	Transfer int        `json:"transferSequence"`
	Assigned fluig.Time `json:"assignStartDate"`
}

// Histories returns the steps of many requests by their number. It makes one call for each 100 requests.
// Unlike [Service.History] it has no comments, and leaves out a request that does not exist.
//
// Fluig API: GET /process-management/api/v2/activities
func (s *Service) Histories(ctx context.Context, ids []int) (map[int][]Activity, error) {
	histories := make(map[int][]Activity, len(ids))
	for chunk := range slices.Chunk(ids, idsPerQuery) {
		listed, err := s.activitiesOf(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for id, activities := range listed {
			var snap snapshot
			for _, a := range activities {
				snap.activities = append(snap.activities, a.Activity)
				for _, task := range a.Tasks {
					snap.tasks = append(snap.tasks, Task{Movement: a.Movement, Transfer: task.Transfer, Assignee: task.Assignee, Status: task.Status})
				}
			}
			histories[id] = snap.history(nil)
		}
	}
	return histories, nil
}

// activitiesOf reads the steps of up to [idsPerQuery] requests.
func (s *Service) activitiesOf(ctx context.Context, ids []int) (map[int][]listedActivity, error) {
	query := url.Values{"expand": {"tasks"}, "order": {"processInstanceId", "movementSequence"}, "pageSize": {"1000"}}
	addNumbers(query, "processInstanceId", ids...)
	listed := make(map[int][]listedActivity, len(ids))
	for a, err := range fluig.Pages[listedActivity](ctx, s.client, api+"/activities", query) {
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids, a.RequestID) {
			return nil, s.client.BadAnswer(fluig.Request{Path: api + "/activities"}, errors.New("it holds steps of other requests"))
		}
		// A move between two pages pushes steps already read onto the next.
		if !slices.ContainsFunc(listed[a.RequestID], func(seen listedActivity) bool { return seen.Movement == a.Movement }) {
			listed[a.RequestID] = append(listed[a.RequestID], a)
		}
	}
	return listed, nil
}
