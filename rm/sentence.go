package rm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

// Sentence names SQL that is stored in RM.
type Sentence struct {
	Code    string
	Company int    // the coligada that it is stored under; 0 for global
	System  string // the module's letter; G if empty
	Params  map[string]string
	// Fields are the columns to return. The bridge dataset needs them; RM itself returns all without.
	Fields []string
}

// Result is the rows of a sentence.
type Result struct {
	Table
	Warnings []string `json:"warnings,omitempty"`
}

func (q Sentence) validate() error {
	if strings.TrimSpace(q.Code) == "" || q.Company < 0 {
		return fluig.Errorf(fluig.ErrInvalid, "a sentence needs a code, and a company of 0 or more")
	}
	if slices.ContainsFunc(q.Fields, func(f string) bool { return strings.TrimSpace(f) == "" }) {
		return fluig.Errorf(fluig.ErrInvalid, "a field name is empty")
	}
	for name, value := range q.Params {
		switch {
		case name == "" || strings.ContainsAny(name, "=; "):
			return fluig.Errorf(fluig.ErrInvalid, "%q cannot be the name of a parameter", name)
		case value == "":
			return fluig.Errorf(fluig.ErrInvalid, "parameter %s is empty", name)
		case strings.Contains(value, ";"):
			return fluig.Errorf(fluig.ErrInvalid, "parameter %s holds a ;, which RM would read as the start of another parameter", name)
		}
	}
	return nil
}

// Query runs a stored sentence and returns all its rows. It writes nothing.
// The bridge dataset hides RM's errors, so there an empty result has a warning.
//
// RM API: RealizarConsultaSQL
func (s *Service) Query(ctx context.Context, q Sentence) (Result, error) {
	if err := q.validate(); err != nil {
		return Result{}, err
	}
	q.System = cmp.Or(q.System, "G")
	run := s.queryBridge
	if s.direct() {
		run = s.queryDirectly
	}
	result, err := run(ctx, q)
	if err != nil {
		return Result{}, err
	}
	result.Name = q.Code
	if len(q.Fields) > 0 {
		result.keep(q.Fields)
	}
	return result, nil
}

func (s *Service) queryDirectly(ctx context.Context, q Sentence) (Result, error) {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(q.Params)) {
		pairs = append(pairs, name+"="+q.Params[name])
	}
	_, root, err := (&link{Service: s}).read(ctx, call{
		service: "wsConsultaSQL", operation: "RealizarConsultaSQL",
		names:  []string{"codSentenca", "codColigada", "codSistema", "parameters"},
		values: []string{q.Code, strconv.Itoa(q.Company), q.System, strings.Join(pairs, ";")},
	})
	if err != nil {
		return Result{}, err
	}
	tables := append(root.tables(), Table{Columns: []string{}, Rows: []Row{}})
	result := Result{Table: tables[0]}
	if len(tables) > 2 {
		result.Warnings = []string{fmt.Sprintf("the sentence gave %d tables, and this is only the first", len(tables)-1)}
	}
	return result, nil
}

func (q Sentence) constraints() ([]dataset.Constraint, error) {
	constraints := []dataset.Constraint{
		{Field: "CODSENTENCA", Initial: q.Code}, {Field: "CODCOLIGADA", Initial: strconv.Itoa(q.Company)}, {Field: "CODAPLICACAO", Initial: q.System},
	}
	for _, name := range slices.Sorted(maps.Keys(q.Params)) {
		field := name
		switch strings.ToUpper(name) {
		case "CODSENTENCA", "CODAPLICACAO", "SQLLIMIT":
			return nil, fluig.Errorf(fluig.ErrInvalid, "the bridge dataset reserves the name %s, so it cannot be a parameter", name)
		case "CODCOLIGADA": // under its own name it would select another sentence
			field = "COLIGADA"
		}
		constraints = append(constraints, dataset.Constraint{Field: field, Initial: q.Params[name]})
	}
	return constraints, nil
}

func (s *Service) queryBridge(ctx context.Context, q Sentence) (Result, error) {
	if len(q.Fields) == 0 {
		return Result{}, fluig.Errorf(fluig.ErrInvalid, "the bridge dataset returns only the fields that are asked for, and no field was given").
			WithHint("name the sentence's columns, or set FLUIG_RM_HOST to reach RM directly")
	}
	constraints, err := q.constraints()
	if err != nil {
		return Result{}, err
	}
	bridge := s.client.Config().RM.BridgeDataset
	run := dataset.New(s.client).Run(ctx, bridge, dataset.Query{Fields: q.Fields, Constraints: constraints})
	// The bridge cuts cells out of XML without decoding them.
	entities := strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&#xD;", "\r")
	var result Result
	for cells, err := range run.Rows() {
		if errors.Is(err, fluig.ErrNotFound) {
			return Result{}, fluig.Errorf(fluig.ErrConfig, "the bridge to RM is not installed: %s", err.Error()).
				WithHint("set FLUIG_RM_BRIDGE_DATASET to this server's bridge, or FLUIG_RM_HOST to reach RM directly")
		} else if err != nil {
			return Result{}, err
		}
		row := Row{}
		for _, column := range cells.Columns() {
			if text := cells.Text(column); text != "" {
				row[column] = entities.Replace(text)
			}
		}
		result.Rows = append(result.Rows, row)
	}
	if result.Columns = run.Columns(); len(result.Rows) == 0 || run.Phantom() {
		result.Rows = []Row{}
		result.Warnings = []string{"no rows, or RM failed: " + bridge + " gives the same answer for both, and only Fluig's log shows which"}
	}
	return result, nil
}

// keep narrows the result to fields. In RM's answer, a misspelled field looks like one that is always NULL.
func (r *Result) keep(fields []string) {
	var columns []string
	for _, field := range fields {
		if i := slices.IndexFunc(r.Columns, func(c string) bool { return strings.EqualFold(c, field) }); i >= 0 {
			field = r.Columns[i]
		}
		if slices.Contains(columns, field) {
			continue
		}
		columns = append(columns, field)
		if len(r.Rows) > 0 && !slices.ContainsFunc(r.Rows, func(row Row) bool { _, ok := row[field]; return ok }) {
			r.Warnings = append(r.Warnings, fmt.Sprintf("no row has a value under %s; check its spelling", field))
		}
	}
	r.Columns = columns
	for _, row := range r.Rows {
		maps.DeleteFunc(row, func(name, _ string) bool { return !slices.Contains(columns, name) })
	}
}
