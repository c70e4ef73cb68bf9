package rm

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/hint"
)

// SaveOptions allows what [Service.SaveRecord] refuses by default.
type SaveOptions struct {
	// DeleteChildren allows an empty table element, which deletes all of that table's rows in the record.
	DeleteChildren bool
	// DecimalPoint says that this RM host reads 1.5 as one and a half. One with
	// Brazilian settings writes 1.5 too, but reads it as fifteen.
	DecimalPoint bool
}

// Saved reports a record that RM stored.
type Saved struct {
	Key      string   `json:"key"`
	Warnings []string `json:"warnings,omitempty"`
}

// SaveRecord inserts or updates one record, sends it once, and reads it back.
// xml is <Root><Table><FIELD>value</FIELD></Table></Root>. A key of -1 asks for
// a new one, an empty field is cleared, and what is left out is kept.
//
// If RM stored a different number than the one sent, the error is [fluig.ErrPartial].
//
// RM API: SaveRecord
func (s *Service) SaveRecord(ctx context.Context, d DataServer, xml string, opts SaveOptions) (Saved, error) {
	d, err := s.resolve(d, true)
	if err != nil {
		return Saved{}, err
	}
	root, err := parseXML(xml)
	if err != nil {
		return Saved{}, fluig.Errorf(fluig.ErrInvalid, "the record is not well-formed XML: %w", err)
	}
	w := &save{link: link{Service: s}, server: d, sent: root.tables(), opts: opts}
	change := fluig.Change{Action: "save", Kind: fluig.KindRMRecord, ID: d.Name, After: xml, Details: map[string]any{"context": d.Context}}
	if change.Warnings, err = w.losses(); err != nil {
		return Saved{}, err
	}
	if s.client.Config().ReadOnly && !s.direct() { // there, even reading the schema writes a dataset
		return Saved{}, s.client.Propose(ctx, change)
	}
	if err := w.check(ctx); err != nil {
		return Saved{}, w.mention(err)
	}
	if err := w.addPrevious(ctx, &change); err != nil {
		return Saved{}, w.mention(err)
	}
	if err := s.client.Propose(ctx, change); err != nil {
		return Saved{}, err
	}
	key, err := w.store(ctx, xml)
	if err != nil {
		return Saved{}, w.mention(err)
	}
	return Saved{Key: key, Warnings: slices.Concat(change.Warnings, w.warnings)}, nil
}

type save struct {
	link
	server DataServer
	opts   SaveOptions
	sent   []Table
	schema Schema
	main   Row
}

// losses lists what the record clears.
func (w *save) losses() (warnings []string, err error) {
	if !slices.ContainsFunc(w.sent, func(t Table) bool { return len(t.Columns) > 0 }) {
		return nil, fluig.Errorf(fluig.ErrInvalid, "the record has no fields").WithHint("write it as <Root><Table><FIELD>value</FIELD></Table></Root>")
	}
	for _, t := range w.sent {
		if slices.ContainsFunc(t.Rows, func(r Row) bool { return len(r) == 0 }) {
			if !w.opts.DeleteChildren {
				return nil, fluig.Errorf(fluig.ErrConflict, "the empty <%s> would delete all of the record's rows in that table", t.Name).
					WithHint("leave it out to keep them, or allow it with %s", hint.Arg("delete-children").InGo("SaveOptions.DeleteChildren"))
			}
			warnings = append(warnings, "every row of "+t.Name+" in this record is deleted")
		}
		for _, column := range t.Columns {
			if slices.ContainsFunc(t.Rows, func(r Row) bool { value, ok := r[column]; return ok && strings.TrimSpace(value) == "" }) {
				warnings = append(warnings, t.Name+"."+column+" is empty, which clears it")
			}
		}
	}
	return warnings, nil
}

func (w *save) check(ctx context.Context) (err error) {
	if w.schema, err = w.link.schema(ctx, w.server); err != nil {
		return err
	}
	table := w.schema.Fields[0].Table
	rows := rowsOf(w.sent, table)
	if len(rows) != 1 {
		return fluig.Errorf(fluig.ErrInvalid, "a record of %s has one <%s>, and this has %d", w.server.Name, table, len(rows))
	}
	w.main = rows[0]
	for _, t := range w.sent {
		for _, column := range t.Columns {
			i := slices.IndexFunc(t.Rows, func(r Row) bool { return strings.Contains(r[column], ".") })
			if i >= 0 && !w.opts.DecimalPoint && w.schema.field(t.Name, column).fractional() {
				return fluig.Errorf(fluig.ErrInvalid, "%s.%s is %s, and RM with Brazilian settings would drop the point", t.Name, column, t.Rows[i][column]).
					WithHint("write a decimal comma and no thousands separator; if this host reads points, say so with %s", hint.Arg("decimal-point").InGo("SaveOptions.DecimalPoint"))
			}
		}
	}
	return nil
}

// store must decide what the result is: RM puts a key and an error in the same place.
func (w *save) store(ctx context.Context, xml string) (string, error) {
	result, err := w.send(ctx, w.server.call("SaveRecord", "XML", xml).writing())
	if err != nil {
		return w.settle(ctx, err)
	}
	key := strings.TrimSpace(result)
	agrees := w.agrees(key)
	if isErrorText(key) || !agrees && strings.Contains(key, " ") {
		return "", w.refusal(result)
	}
	stored, err := w.record(ctx, w.server, key)
	switch {
	case err != nil && !agrees:
		return "", fluig.Errorf(fluig.ErrUnknownOutcome, "RM answered %q, which is not the key of a record", w.firstLine(result)).WithHint(lookFirst)
	case errors.Is(err, errNoRecord):
		return "", fluig.Errorf(fluig.ErrUnknownOutcome, "RM answered with the key %q, but shows no such record in this context", key).WithHint(lookFirst)
	case err != nil:
		w.warnings = append(w.warnings, "the record was saved, but not checked: "+err.Error())
		return key, nil //nolint:nilerr // the key that RM answered proves the save
	}
	for _, d := range w.differences(stored) {
		if d.magnitude {
			return "", fluig.Errorf(fluig.ErrPartial, "record %s was saved, but %s", key, d.text).
				WithHint("this host reads the other decimal separator: save that field again with it")
		}
		w.warnings = append(w.warnings, d.text)
	}
	return key, nil
}

// sentKey is empty when RM is to choose it.
func (w *save) sentKey() string {
	var values []string
	for _, f := range w.schema.key() {
		value, _ := w.main.get(f.Name)
		if generated(value) {
			return ""
		}
		values = append(values, strings.TrimSpace(value))
	}
	return strings.Join(values, ";")
}

// addPrevious puts the record that the save overwrites in change, for a backup.
func (w *save) addPrevious(ctx context.Context, change *fluig.Change) error {
	key := w.sentKey()
	if key == "" {
		return nil
	}
	previous, err := w.record(ctx, w.server, key)
	change.ID, change.Before = change.ID+" "+key, previous.XML
	switch {
	case errors.Is(err, errNoRecord):
	case fluig.CodeOf(err) == fluig.ErrRefused:
		change.Warnings = append(change.Warnings, "the record could not be read before the save, so there is no copy of it: "+err.Error())
	default:
		return err
	}
	return nil
}

// settle reads back after a lost answer. That works only if the caller gave the key.
func (w *save) settle(ctx context.Context, sendErr error) (string, error) {
	key := w.sentKey()
	if key == "" {
		return "", sendErr
	}
	return key, fluig.Settle(ctx, "saving "+w.server.Name+" "+key, sendErr, func(ctx context.Context) (bool, error) {
		stored, err := w.record(ctx, w.server, key)
		if errors.Is(err, errNoRecord) {
			return false, nil
		} else if err != nil {
			return false, err
		}
		if found := w.differences(stored); len(found) > 0 { // RM's rules may have changed it, so this proves nothing
			return false, fmt.Errorf("the record differs: %s", found[0].text)
		}
		return true, nil
	})
}

// agrees reports that result is the key that was sent, with numbers where RM was to choose.
func (w *save) agrees(result string) bool {
	fields, parts := w.schema.key(), strings.Split(result, ";")
	return slices.EqualFunc(fields, parts, func(f Field, part string) bool {
		sent, _ := w.main.get(f.Name)
		if generated(sent) {
			return part != "" && strings.Trim(part, "0123456789") == ""
		}
		return strings.EqualFold(strings.TrimSpace(sent), part)
	})
}

func generated(keyValue string) bool {
	keyValue = strings.TrimSpace(keyValue)
	return keyValue == "" || keyValue == "0" || strings.HasPrefix(keyValue, "-")
}
