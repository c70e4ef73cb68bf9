package undo

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

const (
	versionKind = "process version"
	contentKind = "document content"
)

func handlerFor(kind string) handler {
	switch kind {
	case "dataset":
		return datasets()
	case "form":
		return forms()
	case "card":
		return cards()
	case "document", "folder":
		return documents()
	case contentKind:
		return contents()
	case "process", versionKind, "process scripts", "process diagram":
		return versions()
	case "global event":
		return globalEvents()
	case "mechanism":
		return mechanisms()
	case "job":
		return jobs()
	case "user":
		return users()
	case "group":
		return teams((*admin.Service).Groups)
	case "role":
		return teams((*admin.Service).Roles)
	case "group member":
		return members((*admin.Service).Groups)
	case "role member":
		return members((*admin.Service).Roles)
	case "replacement":
		return replacements()
	}
	return nil
}

// whyIrreversible is empty for a change that is not known to be so.
func whyIrreversible(action, kind string) string {
	switch action + " " + kind {
	case "convert dataset":
		return "Fluig cannot turn a custom dataset back into a generated one"
	case "cancel request":
		return "Fluig cannot reopen a canceled request"
	case "delete job":
		return "the scheduler does not tell a job's cron expression, so add the job again"
	case "run job":
		return "the job has run"
	}
	switch kind {
	case "request", "requests", "request of":
		return "a request's history cannot be rewritten; move or cancel it instead"
	case "sql":
		return "what an SQL statement changed is unknown"
	case "rm record":
		return "RM may read back its own numbers as others, so check the stored record and save it yourself"
	case "rm process":
		return "RM's business rules may have changed more than one record"
	case "POST", "PUT", "PATCH", "DELETE":
		return "what a raw REST call changed is unknown"
	}
	return ""
}

// NoKnownWay is the note on a change that is neither restorable nor listed as irreversible.
const NoKnownWay = "no way to undo it is known"

// lost is all that is kept of an irreversible change.
type lost struct {
	Text string `json:"text,omitempty"`
}

func handlerOf(it *item) handler {
	if h := handlerFor(it.Kind); h != nil && it.Irreversible == "" {
		return h
	}
	unknown := fluig.Errorf(fluig.ErrUnsupported, "this release cannot restore a %s", it.Kind)
	return kind[lost]{
		get:   func(context.Context, *server, *item) (*lost, error) { return nil, unknown },
		split: func(l *lost) []File { return []File{{"before.txt", []byte(l.Text)}} },
	}
}

// itemsOf returns what a change writes to, in the reverse of the order in which to restore it.
func itemsOf(ctx context.Context, s *server, c fluig.Change) (items []*item, err error) {
	it := &item{Kind: c.Kind, Key: c.ID, Writes: []write{{c.Action, c.After, c.Details}}}
	switch why := whyIrreversible(c.Action, c.Kind); {
	case c.Kind == "scratch datasets", c.Kind == "rm schema", c.Kind == "sql" && c.Action != "execute": // nothing of anyone's changes
		return nil, nil
	case why != "" || handlerFor(c.Kind) == nil:
		// What it sends is left out, as that may hold a secret.
		it.Irreversible, it.Writes = cmp.Or(why, NoKnownWay), []write{{Action: c.Action}}
		if c.Before != "" {
			it.Before, err = json.Marshal(lost{c.Before})
		}
	case strings.HasPrefix(c.Kind, "process"):
		err = nameVersion(ctx, s, it)
	case c.Action == "create":
		it.New = slices.Contains([]string{"form", "card", "document", "folder", "job"}, c.Kind)
	case c.Kind == "document" && c.Action == "update":
		it.Kind = contentKind
	case c.Kind == "document" && c.Action == "delete" && fmt.Sprint(c.Details["kind"]) == "file":
		items = append(items, &item{Kind: contentKind, Key: c.ID, Writes: slices.Clone(it.Writes)})
	}
	return append(items, it), err
}
