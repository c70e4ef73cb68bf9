package rm

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

// ReadView returns the rows that match filter, an SQL condition; empty matches
// all. RM takes no parameters here, so quote any value from elsewhere with
// [Quote]. It needs RM's own services.
//
// RM API: ReadView
func (s *Service) ReadView(ctx context.Context, d DataServer, filter string) ([]Table, error) {
	d, err := s.resolve(d, false)
	if err := cmp.Or(err, s.requireDirect("reading a view")); err != nil {
		return nil, err
	}
	// RM pastes the filter into its own query, where it could do more than filter.
	const start = "SELECT 1 WHERE"
	query, err := dataset.CheckQuery(start + " " + filter)
	if err != nil {
		return nil, err
	}
	filter = cmp.Or(strings.TrimSpace(strings.TrimPrefix(query, start)), "1=1")
	_, root, err := (&link{Service: s}).read(ctx, d.call("ReadView", "Filtro", filter))
	if err != nil {
		return nil, err
	}
	return root.tables(), nil
}

// Quote returns value as an SQL string, for the filter of [Service.ReadView].
func Quote(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

// Record is one record with its child rows.
type Record struct {
	XML    string  `json:"-"` // as RM sent it
	Tables []Table `json:"tables"`
}

// ReadRecord returns the record whose key values, joined by ";", are key. A
// missing one is [fluig.ErrNotFound]. It needs RM's own services.
//
// RM API: ReadRecord
func (s *Service) ReadRecord(ctx context.Context, d DataServer, key string) (Record, error) {
	d, err := s.resolve(d, false)
	if err := cmp.Or(err, s.requireDirect("reading a record")); err != nil {
		return Record{}, err
	}
	return (&link{Service: s}).record(ctx, d, key)
}

// errNoRecord tells a missing record from a missing DataServer or route.
var errNoRecord = errors.New("has no record")

func (l *link) record(ctx context.Context, d DataServer, key string) (Record, error) {
	if strings.TrimSpace(key) == "" {
		return Record{}, fluig.Errorf(fluig.ErrInvalid, "the key is empty")
	}
	text, root, err := l.read(ctx, d.call("ReadRecord", "PrimaryKey", key))
	if err != nil {
		return Record{}, err
	}
	record := Record{XML: text, Tables: root.tables()}
	if len(record.Tables) == 0 {
		return Record{}, fluig.Errorf(fluig.ErrNotFound, "%s %w %q", d.Name, errNoRecord, key).
			WithHint("a key of several fields is their values joined by ;, as in 1;42")
	}
	return record, nil
}

// DeleteRecord deletes a record, reads back to see it gone, and returns what it
// was. It needs RM's own services.
//
// RM API: DeleteRecordByKey
func (s *Service) DeleteRecord(ctx context.Context, d DataServer, key string) (Record, error) {
	d, err := s.resolve(d, true)
	if err := cmp.Or(err, s.requireDirect("deleting a record")); err != nil {
		return Record{}, err
	}
	l := &link{Service: s}
	before, err := l.record(ctx, d, key)
	if err != nil {
		return Record{}, err
	}
	change := fluig.Change{Action: "delete", Kind: fluig.KindRMRecord, ID: d.Name + " " + key, Before: before.XML, Details: map[string]any{"context": d.Context}}
	if err := s.client.Propose(ctx, change); err != nil {
		return Record{}, err
	}
	result, err := l.send(ctx, d.call("DeleteRecordByKey", "PrimaryKey", key).writing())
	if err == nil && isErrorText(result) {
		return Record{}, s.refusal(result)
	}
	err = fluig.Settle(ctx, "deleting "+change.ID, err, func(ctx context.Context) (bool, error) {
		_, err := l.record(ctx, d, key)
		if errors.Is(err, errNoRecord) {
			return true, nil
		}
		return false, err
	})
	if errors.Is(err, fluig.ErrNotDone) && result != "" && !strings.Contains(result, "com sucesso") {
		err = s.refusal(result)
	}
	if err != nil {
		return Record{}, err
	}
	return before, nil
}

// Execute runs one of RM's processes, once. params is that process's own XML,
// as copied from a job in RM, and is sent untouched. The effect may happen after
// the call returns. It needs RM's own services.
//
// RM API: ExecuteWithXmlParams
func (s *Service) Execute(ctx context.Context, process, params string) error {
	if err := s.requireDirect("running a process"); err != nil {
		return err
	}
	if strings.TrimSpace(process) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "the process's name is empty")
	}
	if _, err := parseXML(params); err != nil {
		return fluig.Errorf(fluig.ErrInvalid, "the parameters are not well-formed XML: %w", err)
	}
	if err := s.client.Propose(ctx, fluig.Change{Action: "run", Kind: fluig.KindRMProcess, ID: process, After: params}); err != nil {
		return err
	}
	result, err := s.sendDirectly(ctx, call{service: "wsProcess", operation: "ExecuteWithXmlParams", writes: true,
		names: []string{"ProcessServerName", "strXmlParams"}, values: []string{process, params}})
	switch result = strings.TrimSpace(result); {
	case err != nil || result == "1":
		return err
	case strings.Trim(result, "-0123456789") == "":
		return fluig.Errorf(fluig.ErrUnknownOutcome, "RM answered %q, which is neither success nor an error", result).WithHint(lookFirst)
	}
	return s.refusal(result)
}
