package bpm

import (
	"context"
	"slices"
	"strconv"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

// An event has a row for each revision, and the highest is the one that runs.
const (
	eventRowKey    = "COD_EMPRESA = ? AND COD_DEF_PROCES = ? AND NUM_VERS = ? AND COD_EVENT = ?"
	selectEventRow = "SELECT SCRIPT_VERSION, DSL_EVENT FROM event_proces WHERE " + eventRowKey +
		" AND SCRIPT_VERSION = (SELECT MAX(SCRIPT_VERSION) FROM event_proces WHERE " + eventRowKey + ")"
	updateEventRow = "UPDATE event_proces SET DSL_EVENT = ? WHERE " + eventRowKey + " AND SCRIPT_VERSION = ?"
)

// EventOverwrite is the result of [Service.OverwriteEvent].
type EventOverwrite struct {
	EventsPatch
	Previous string `json:"backup"` // the code that was there
}

// OverwriteEvent replaces an existing script of one version straight in Fluig's database, through
// scratch datasets. The proposed change carries the old code. Whether a running server notices the
// edit without a restart is not known, so prefer [Service.SetEvents].
func (s *Service) OverwriteEvent(ctx context.Context, processID string, version int, event processxml.Event) (EventOverwrite, error) {
	unlock, err := s.lockProcess(ctx, processID)
	if err != nil {
		return EventOverwrite{}, err
	}
	defer unlock()
	p, err := s.preparePatch(ctx, processID, version, []processxml.Event{event})
	if err != nil {
		return EventOverwrite{}, err
	}
	old, exists := p.def.Event(event.ID)
	if !exists {
		return EventOverwrite{}, errNoEvent(p.def, event.ID)
	}
	result := EventOverwrite{p.result(), old.Code}
	if len(p.changed) == 0 {
		return result, nil
	}
	if err := s.client.ProposeIfUnchanged(ctx, p.change(), s.stillHolds(p.def)); err != nil {
		return EventOverwrite{}, err
	}
	company, err := s.client.Company(ctx)
	if err != nil {
		return EventOverwrite{}, err
	}
	row := eventRow{
		db:   dataset.New(s.client.OnChange(nil)), // its statements are the change just proposed
		key:  []any{company, p.def.ID, version, event.ID},
		name: event.ID + " of " + versionName(p.def.ID, version),
	}
	if err := row.replace(ctx, old.Code, event.Code); err != nil {
		return EventOverwrite{}, err
	}
	result.Warnings = append(result.Warnings, row.warnings...)
	return result, nil
}

// eventRow is a script as the table event_proces holds it.
type eventRow struct {
	db       *dataset.Service
	key      []any
	name     string
	warnings []string
}

func (r *eventRow) read(ctx context.Context) (revision int, code string, err error) {
	table, err := r.db.QuerySQL(ctx, dataset.SQL{Text: selectEventRow, Args: slices.Concat(r.key, r.key), MaxRows: 2})
	if err != nil {
		return 0, "", err
	}
	r.warnings = append(r.warnings, table.Warnings...)
	if len(table.Rows) != 1 || len(table.Columns) != 2 {
		return 0, "", fluig.Errorf(fluig.ErrConflict, "the database has %d current rows for %s, not one", len(table.Rows), r.name).
			WithHint("check that FLUIG_DATASOURCE names Fluig's own database")
	}
	if revision, err = strconv.Atoi(table.Rows[0].Text(table.Columns[0])); err != nil {
		return 0, "", fluig.Errorf(fluig.ErrBadAnswer, "the revision of %s is not a number: %w", r.name, err)
	}
	return revision, table.Rows[0].Text(table.Columns[1]), nil
}

// replace writes only over the code that was proposed as the backup.
func (r *eventRow) replace(ctx context.Context, old, code string) error {
	revision, stored, err := r.read(ctx)
	if err != nil {
		return err
	}
	if !processxml.SameScript(old, stored) {
		return fluig.Errorf(fluig.ErrConflict, "the database and the export disagree on %s, so it was not changed", r.name).
			WithHint("read it again, or change it through a new version")
	}
	done, sent := r.db.ExecSQL(ctx, dataset.SQL{Text: updateEventRow, Args: slices.Concat([]any{code}, r.key, []any{revision}), MaxRows: 1})
	r.warnings = append(r.warnings, done.Warnings...)
	return fluig.Settle(ctx, "overwriting "+r.name, sent, func(ctx context.Context) (bool, error) {
		_, stored, err := r.read(ctx)
		return err == nil && processxml.SameScript(stored, code), err
	})
}
