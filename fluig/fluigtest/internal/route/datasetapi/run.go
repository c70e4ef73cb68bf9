package datasetapi

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/tabular"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/web"
)

// defaultRowLimit cuts a search that names no limit, with no sign of the cut.
const defaultRowLimit = 300

func installDatasetRuns(s *web.Router) {
	s.Read("GET /dataset/api/v2/dataset-handle/search", searchDataset)
	s.Read("POST /api/public/ecm/dataset/datasets", postDataset)
	s.Read("GET /api/public/ecm/dataset/datasetStructure/{id}", datasetStructure)
}

var sqlInConstraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)\bselect\b.+\bfrom\b`) })

// runForClient is runDataset behind the filter that keeps SQL out of constraints.
func runForClient(c *web.Call, id string, q tabular.Query) (*tabular.Result, error) {
	if slices.ContainsFunc(q.Constraints, func(k tabular.Constraint) bool { return sqlInConstraint().MatchString(k.Initial) }) {
		return nil, nil
	}
	return c.Scripts.RunDataset(id, q)
}

func searchDataset(c *web.Call) {
	if !c.Accepts("application/json") {
		return
	}
	q, ok := searchQuery(c)
	if !ok {
		c.Fail(http.StatusInternalServerError, "IndexOutOfBoundsException", "")
		return
	}
	id := c.Query.Get("datasetId")
	result, err := runForClient(c, id, q)
	if err != nil {
		c.Fail(http.StatusInternalServerError, "DatasetException", err.Error())
		return
	}
	if result == nil || len(q.Order) > 1 {
		c.OK(kit.Object{"columns": nil, "values": nil})
		return
	}
	result.Window(c.QueryInt("offset", 0), c.QueryInt("limit", defaultRowLimit))
	if d, _ := c.FindDataset(id); len(result.Rows) == 0 && (d.Custom != nil || d.Native.Phantom) {
		result.Rows = [][]any{slices.Repeat([]any{""}, len(result.Columns))}
	}
	c.OK(asJSON(result))
}

// searchQuery reads the five parallel lists. It fails on a field without a value.
func searchQuery(c *web.Call) (tabular.Query, bool) {
	q := tabular.Query{User: c.User.Code, Fields: c.Query["field"]}
	for i, field := range c.Query["constraintsField"] {
		at := func(name string) string {
			if values := c.Query["constraints"+name]; i < len(values) {
				return values[i]
			}
			return ""
		}
		if at("InitialValue") == "" {
			return q, false
		}
		q.Constraints = append(q.Constraints, tabular.Constraint{
			Field: field, Initial: at("InitialValue"), Final: at("FinalValue"), Type: at("Type"), Like: at("LikeSearch") == "true",
		})
	}
	for _, order := range c.Query["orderby"] {
		if field, descending := strings.CutSuffix(order, "_DESC"); descending {
			order = field + ";desc"
		}
		q.Order = append(q.Order, strings.TrimSuffix(order, "_ASC"))
	}
	return q, true
}

func postDataset(c *web.Call) {
	var in struct {
		Name          string
		Fields, Order []string
		Constraints   []struct {
			Field   string `json:"_field"`
			Initial string `json:"_initialValue"`
			Final   string `json:"_finalValue"`
			Type    int    `json:"_type"`
			Like    bool   `json:"_likeSearch"`
		}
	}
	if !c.Decode(&in) {
		return
	}
	q := tabular.Query{User: c.User.Code, Fields: in.Fields, Order: in.Order}
	types := map[int]string{1: tabular.ConstraintMust, 2: tabular.ConstraintShould, 3: tabular.ConstraintMustNot}
	for _, k := range in.Constraints {
		q.Constraints = append(q.Constraints, tabular.Constraint{Field: k.Field, Initial: k.Initial, Final: k.Final, Type: types[k.Type], Like: k.Like})
	}
	switch result, err := runForClient(c, in.Name, q); {
	case err != nil:
		c.LegacyFail(http.StatusOK, err.Error())
	case result == nil:
		c.Content(kit.Object{})
	default:
		c.Content(asJSON(result))
	}
}

// datasetStructure runs a script that has no defineStructure, side effects and all.
func datasetStructure(c *web.Call) {
	d, ok := c.FindDataset(c.Path("id"))
	if !ok {
		c.Content(nil)
		return
	}
	var fields []kit.Object
	var err error
	if d.Custom != nil {
		var declared []script.Column
		if declared, err = c.Scripts.Structure(script.Source{File: d.ID, Code: d.Source()}, c.User.Code); declared != nil {
			fields = kit.Map(declared, func(column script.Column) kit.Object {
				return kit.Object{"fieldName": column.Name, "dataType": column.Type}
			})
		}
	}
	if err == nil && fields == nil {
		var result *tabular.Result
		if result, err = c.Scripts.RunDataset(d.ID, tabular.Query{User: c.User.Code}); result != nil {
			for _, column := range result.Columns {
				fields = append(fields, kit.Object{"fieldName": column, "dataType": "STRING"})
			}
		}
	}
	if err != nil {
		c.LegacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	c.Content(kit.Object{"datasetId": d.ID, "fields": fields})
}

// asJSON keys each row by column, in an order that is not that of the columns.
func asJSON(r *tabular.Result) kit.Object {
	values := make([]kit.Object, len(r.Rows))
	for i, row := range r.Rows {
		values[i] = kit.Object{}
		for j, cell := range row[:min(len(row), len(r.Columns))] {
			values[i][r.Columns[j]] = cell
		}
	}
	return kit.Object{"columns": append([]string{}, r.Columns...), "values": values}
}
