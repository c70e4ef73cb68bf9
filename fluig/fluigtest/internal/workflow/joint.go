package workflow

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
)

// vote counts one person's choice in a joint activity, and tells whether enough of them agree to move on.
// When all have chosen and too few agree, everyone gets the task again.
func (r *run) vote(state *procxml.State, a *Activity) (agreed bool, _ error) {
	var voters []string
	votes := 1
	for _, task := range a.Tasks {
		if task.Status == TaskOpen || task.Status == TaskPendingConsensus {
			voters = append(voters, task.Assignee)
		}
		if task.Status == TaskPendingConsensus && task.Target == r.to {
			votes++
		}
	}
	data := map[string]any{"currentPercentage": 100 * votes / len(voters), "currentDestState": r.to, "currentDestUsers": strings.Join(r.move.Assignees, ",")}
	if err := r.event("calculateAgreement", state.Sequence, data); err != nil {
		return false, err
	}
	if percentage := numberOf(data["currentPercentage"]); percentage >= state.Agreement {
		r.to = int(numberOf(data["currentDestState"]))
		users, _ := data["currentDestUsers"].(string)
		r.move.Assignees = strings.FieldsFunc(users, func(c rune) bool { return c == ',' })
		return true, nil
	}
	mine := a.Current()
	mine.Status, mine.Target, mine.End, mine.CompletedBy = TaskPendingConsensus, r.to, r.now, r.move.User
	if len(a.Holders()) == 0 {
		for i := range a.Tasks {
			if a.Tasks[i].Status == TaskPendingConsensus {
				a.Tasks[i].Status = TaskCompleted
			}
		}
		for _, voter := range voters {
			r.assign(a, voter)
		}
	}
	slices.SortStableFunc(a.Tasks, func(x, y Task) int { return min(int(y.Status), 1) - min(int(x.Status), 1) })
	r.outcome.Assignees = a.Holders()
	return false, nil
}

// numberOf reads a number that a script gave in any type. Anything else is 0.
func numberOf(value any) float64 {
	n, _ := strconv.ParseFloat(fmt.Sprint(value), 64)
	return n
}
