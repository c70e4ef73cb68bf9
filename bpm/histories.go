package bpm

import (
	"context"
	"errors"
	"net/url"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
)

// Histories returns the steps of many requests by their number. It makes one call for each 100 requests.
// Unlike [Service.History] it has no comments, and leaves out a request that does not exist.
//
// Fluig API: GET /process-management/api/v2/activities
func (s *Service) Histories(ctx context.Context, ids []int) (map[int][]Activity, error) {
	type answer struct {
		Activity
		RequestID int `json:"processInstanceId"`
		Tasks     []struct {
			Assignee User
			Transfer int `json:"transferSequence"`
		}
	}
	histories := make(map[int][]Activity, len(ids))
	for chunk := range slices.Chunk(ids, idsPerQuery) {
		query := url.Values{"expand": {"tasks"}, "order": {"processInstanceId", "movementSequence"}, "pageSize": {"1000"}}
		addNumbers(query, "processInstanceId", chunk...)
		snapshots := map[int]snapshot{}
		for a, err := range fluig.Pages[answer](ctx, s.client, api+"/activities", query) {
			if err != nil {
				return nil, err
			}
			if !slices.Contains(chunk, a.RequestID) {
				return nil, s.client.BadAnswer(fluig.Request{Path: api + "/activities"}, errors.New("it holds steps of other requests"))
			}
			snap := snapshots[a.RequestID]
			// A move between two pages pushes steps already read onto the next.
			if slices.ContainsFunc(snap.activities, func(seen Activity) bool { return seen.Movement == a.Movement }) {
				continue
			}
			snap.activities = append(snap.activities, a.Activity)
			for _, task := range a.Tasks {
				snap.tasks = append(snap.tasks, Task{Movement: a.Movement, Transfer: task.Transfer, Assignee: task.Assignee})
			}
			snapshots[a.RequestID] = snap
		}
		for id, snap := range snapshots {
			histories[id] = snap.history(nil)
		}
	}
	return histories, nil
}
