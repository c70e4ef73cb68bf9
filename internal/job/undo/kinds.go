package undo

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
)

// contentKind is the file of a document, which is stored apart from its name and folder.
const contentKind = "document content"

// rule says what undo does about one kind of change. It has a handler or a reason.
type rule struct {
	handler func() handler
	// reason says why the kind cannot be undone.
	reason string
	// actions overrides both, for the actions that it names.
	actions map[string]string
	// serverChoosesID means that a creation is proposed under a name, and gets its id later.
	serverChoosesID bool
	// prepare may adjust the item, and returns any others that the same change writes to.
	prepare func(context.Context, *server, *item) ([]*item, error)
}

// nothingToUndo is the reason for a change that touches only a temporary dataset. It leaves no entry.
const nothingToUndo = "it changes nobody's data"

// NoKnownWay is the note on a change whose kind is missing from the table.
const NoKnownWay = "no way to undo it is known"

const (
	historyIsFinal = "a request's history cannot be rewritten; move or cancel it instead"
	transferStays  = "a transfer stays in the request's history; transfer the task back instead"
	rawCall        = "what a raw REST call changed is unknown"
)

// kinds has a line for each [fluig.ChangeKind].
var kinds = map[fluig.ChangeKind]rule{
	fluig.KindDataset:         {handler: datasets, actions: map[string]string{"convert": "Fluig cannot turn a custom dataset back into a generated one"}},
	fluig.KindScratchDatasets: {reason: nothingToUndo},
	fluig.KindDatasetCopy:     {reason: "the server does not keep the rows that a synchronisation replaced"},
	fluig.KindServerLog:       {reason: nothingToUndo},
	fluig.KindSQL:             {reason: nothingToUndo, actions: map[string]string{"execute": "what an SQL statement changed is unknown"}},

	fluig.KindDocument: {handler: documents, serverChoosesID: true, prepare: withContent},
	fluig.KindFolder:   {handler: documents, serverChoosesID: true},
	contentKind:        {handler: contents},
	fluig.KindForm:     {handler: forms, serverChoosesID: true},
	fluig.KindCard:     {handler: cards, serverChoosesID: true},

	fluig.KindProcess:        {handler: versions, prepare: nameVersion},
	fluig.KindProcessVersion: {handler: versions, prepare: nameVersion},
	fluig.KindProcessScripts: {handler: versions, prepare: nameVersion},
	fluig.KindProcessDiagram: {handler: versions, prepare: nameVersion},

	fluig.KindRequest: {reason: historyIsFinal, actions: map[string]string{
		"cancel": "Fluig cannot reopen a canceled request", "transfer": transferStays, "comment": "no API edits or removes a comment",
		"reschedule": "the task may have moved on, and no API removes a deadline; set the earlier date, which this entry holds, yourself"}},
	fluig.KindRequests:   {reason: historyIsFinal, actions: map[string]string{"transfer": transferStays}},
	fluig.KindNewRequest: {reason: historyIsFinal},

	fluig.KindGlobalEvent: {handler: globalEvents},
	fluig.KindMechanism:   {handler: mechanisms},
	fluig.KindWidget: {handler: widgets, actions: map[string]string{
		"create":    "Fluig has no way to remove a widget or layout; deactivate it in the component centre",
		"overwrite": "no add-on on the server returned the previous package; deploy its sources again"}},
	fluig.KindJob: {handler: jobs, serverChoosesID: true, actions: map[string]string{
		"delete": "the scheduler does not tell a job's cron expression, so add the job again", "run": "the job has run"}},
	fluig.KindUser:        {handler: users},
	fluig.KindGroup:       {handler: teamsOf((*admin.Service).Groups).teams},
	fluig.KindRole:        {handler: teamsOf((*admin.Service).Roles).teams},
	fluig.KindGroupMember: {handler: teamsOf((*admin.Service).Groups).members},
	fluig.KindRoleMember:  {handler: teamsOf((*admin.Service).Roles).members},
	fluig.KindReplacement: {handler: replacements},

	fluig.KindRMRecord:  {reason: "RM may read back its own numbers as others, so check the stored record and save it yourself"},
	fluig.KindRMProcess: {reason: "RM's business rules may have changed more than one record"},
	fluig.KindRMSchema:  {reason: nothingToUndo},

	fluig.KindPost:   {reason: rawCall},
	fluig.KindPut:    {reason: rawCall},
	fluig.KindPatch:  {reason: rawCall},
	fluig.KindDelete: {reason: rawCall},
}

// whyIrreversible is empty for an action that the handler can undo.
func (r rule) whyIrreversible(action string) string {
	switch {
	case r.actions[action] != "":
		return r.actions[action]
	case r.handler == nil && r.reason == "":
		return NoKnownWay
	}
	return r.reason
}

// lost is all that is kept of an irreversible change.
type lost struct {
	Text string `json:"text,omitempty"`
}

func handlerOf(it *item) handler {
	if r := kinds[it.Kind]; r.handler != nil && it.Irreversible == "" {
		return r.handler()
	}
	unknown := fluig.Errorf(fluig.ErrUnsupported, "this release cannot restore a %s", it.Kind)
	return kind[lost]{
		get:   func(context.Context, *server, *item) (*lost, error) { return nil, unknown },
		split: func(l *lost) []File { return []File{{"before.txt", []byte(l.Text)}} },
	}
}

// itemsOf returns what a change writes to. They are restored last one first.
func itemsOf(ctx context.Context, s *server, c fluig.Change) (items []*item, err error) {
	r, it := kinds[c.Kind], &item{Kind: c.Kind, Key: c.ID, Writes: []write{{c.Action, c.After, c.Details}}}
	switch why := r.whyIrreversible(c.Action); {
	case why == nothingToUndo:
		return nil, nil
	case why != "":
		// What it sends is left out, as that may hold a secret.
		it.Irreversible, it.Writes = why, []write{{Action: c.Action}}
		if c.Before != "" {
			it.Before, err = json.Marshal(lost{c.Before})
		}
	case r.serverChoosesID && c.Action == "create":
		it.New = true
	case r.prepare != nil:
		items, err = r.prepare(ctx, s, it)
	}
	return append(items, it), err
}

// withContent also stores the file of a document that is replaced or deleted.
func withContent(_ context.Context, _ *server, it *item) ([]*item, error) {
	switch w := it.Writes[0]; {
	case w.Action == "update":
		it.Kind = contentKind
	case w.Action == "delete" && fmt.Sprint(w.Details["kind"]) == "file":
		return []*item{{Kind: contentKind, Key: it.Key, Writes: slices.Clone(it.Writes)}}, nil
	}
	return nil, nil
}
