package dataset

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/go-fluig/go-fluig/dataset/internal/answer"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// defaultCap is where Fluig's search route cuts an answer unless told otherwise.
const defaultCap = 300

// Result is a run of a dataset. Each loop over it sends the query again, and
// its other methods describe the latest loop. It is not safe for concurrent use.
type Result struct {
	run  func(*stream) error
	last *stream
}

// Run prepares a query, which is sent when the result is looped over. Rows are
// decoded as they arrive, so memory does not grow with their number.
//
// A missing dataset is [fluig.ErrNotFound], and an answer cut short is an error
// after the rows that did arrive.
//
// Fluig API: GET /dataset/api/v2/dataset-handle/search, or POST /api/public/ecm/dataset/datasets
func (s *Service) Run(ctx context.Context, id string, q Query) *Result {
	p, invalid := q.plan(id)
	return &Result{last: &stream{}, run: func(out *stream) error {
		out.plan = p
		switch {
		case invalid != nil:
			return invalid
		case p.PageSize > 0:
			return s.fetchPages(ctx, p, out)
		}
		strays, err := s.fetch(ctx, p, p.request(0, p.Limit), out)
		out.warnOfStrays(strays)
		return err
	}}
}

// Raw yields each row's cells as JSON, in the order of [Result.Columns], with
// nil for null. It allocates nothing for a row: the slice and its bytes are
// valid only until the next one. An error ends the sequence.
func (r *Result) Raw() iter.Seq2[[]jsontext.Value, error] {
	return func(yield func([]jsontext.Value, error) bool) {
		r.last = &stream{yield: yield}
		switch err := r.run(r.last); {
		case err == nil || errors.Is(err, errLimit):
			r.last.finish()
		case !errors.Is(err, errStopped):
			yield(nil, err)
		}
	}
}

// Rows yields rows that the caller may keep. An error ends the sequence.
func (r *Result) Rows() iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for cells, err := range r.Raw() {
			if !yield(Row{columns: r.Columns(), cells: cloneCells(cells)}, err) {
				return
			}
		}
	}
}

// Columns is known once a loop has reached its first row or its end.
func (r *Result) Columns() []string { return r.last.columns }

// Warnings lists, after a loop, the signs that the rows may not be what was asked for.
func (r *Result) Warnings() []string { return r.last.warnings }

// Phantom reports, after a loop, that the only row was all empty strings, which
// is how custom datasets and "document" say that nothing matched.
func (r *Result) Phantom() bool { return r.last.phantom }

// fetch sends one request and streams its answer into sink. It returns the
// members of rows that no column named.
func (s *Service) fetch(ctx context.Context, p plan, req fluig.Request, sink answer.Sink) (strays []string, err error) {
	resp, err := s.client.Do(ctx, req)
	if err != nil {
		return nil, p.explainCrash(err)
	}
	defer resp.Body.Close()

	summary, err := answer.Decode(resp.Body, sink)
	refusal := s.messageText(summary.Message)
	switch {
	case err != nil && fluig.CodeOf(err) == "" && errors.Is(err, io.ErrUnexpectedEOF):
		err = s.client.BadAnswer(req, errors.New("it was cut short, so rows are missing"))
	case errors.Is(err, answer.ErrMalformed):
		err = s.client.BadAnswer(req, err)
	case err != nil:
	case refusal != "":
		err = fluig.Errorf(fluig.ErrRefused, "dataset %q: %s", p.id, refusal)
	case summary.Null:
		err = s.explainNull(ctx, p)
	case !summary.Found:
		err = s.client.BadAnswer(req, errors.New("it holds no table"))
	}
	return summary.Strays, err
}

// explainCrash names a likely cause: many scripts paste a constraint's value into their SQL.
func (p plan) explainCrash(err error) error {
	quoted := slices.IndexFunc(p.Constraints, func(c Constraint) bool { return strings.Contains(c.Initial+c.Final, "'") })
	if failed, ok := errors.AsType[*fluig.Error](err); ok && quoted >= 0 && failed.Status == http.StatusInternalServerError {
		return failed.WithHint("the value for %q holds a ', which breaks a script that pastes values into SQL", p.Constraints[quoted].Field)
	}
	return err
}

func (s *Service) messageText(message jsontext.Value) string {
	var text string
	var nested struct{ Message, Type string }
	if json.Unmarshal(message, &text) != nil {
		if text = string(message); json.Unmarshal(message, &nested) == nil && nested.Message != "" {
			text = nested.Message
		}
	}
	if nested.Type == "INFO" { // how the public API reports a success
		return ""
	}
	return servertext.Clean(s.client.Redact(text))
}

// explainNull finds out which of its several causes is behind an answer of nulls.
func (s *Service) explainNull(ctx context.Context, p plan) error {
	info, err := s.find(ctx, p.id, false)
	switch {
	case errors.Is(err, fluig.ErrForbidden) || errors.Is(err, fluig.ErrUnsupported):
		return fluig.Errorf(fluig.ErrNotFound, "there is no active dataset %q, or it does not accept a field, filter or order of the query", p.id).
			WithHint("the list of datasets would show which, but reading it failed: %v", err)
	case err != nil:
		return fluig.Errorf(fluig.CodeOf(err), "dataset %q gave no table, and checking whether it exists failed: %w", p.id, err)
	case info.ID != p.id:
		return notFound(p.id, info.ID)
	case !info.Active:
		return fluig.Errorf(fluig.ErrRefused, "dataset %q is disabled", p.id).WithHint("enable it to run it")
	}
	names := slices.Clone(p.Fields)
	for _, c := range p.Constraints {
		names = append(names, c.Field)
	}
	if p.Order != "" {
		names = append(names, p.Order)
	}
	if len(names) == 0 {
		return fluig.Errorf(fluig.ErrServer, "dataset %q exists but gave no table", p.id).
			WithHint("its script may have failed or returned null; the server's log says which")
	}
	code, otherCause := fluig.ErrInvalid, ""
	if info.Type == Custom {
		code, otherCause = fluig.ErrServer, "its script failed, or "
	}
	return fluig.Errorf(code, "dataset %q gave no table: %sit does not accept one of %s", p.id, otherCause, quoteAll(names)).
		WithHint("run it with only a limit of 1 to see its columns; their case matters")
}

func quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = fmt.Sprintf("%q", name)
	}
	return strings.Join(quoted, ", ")
}
