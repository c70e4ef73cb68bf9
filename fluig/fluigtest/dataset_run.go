package fluigtest

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// defaultRowLimit cuts a search that names no limit, with no sign of the cut.
const defaultRowLimit = 300

func (s *Server) installDatasetRuns() {
	s.read("GET /dataset/api/v2/dataset-handle/search", (*call).searchDataset)
	s.read("POST /api/public/ecm/dataset/datasets", (*call).postDataset)
	s.read("GET /api/public/ecm/dataset/datasetStructure/{id}", (*call).datasetStructure)
}

// runDataset returns nil for a dataset that is missing or inactive, and for a
// query that it cannot take. The caller is the script that asked, if any.
func (s *Server) runDataset(id string, q datasetQuery, caller *script) (*resultSet, error) {
	d, ok := s.findDataset(id)
	if !ok || s.state.Datasets.Disabled[id] {
		return nil, nil
	}
	if d.native != nil {
		return d.native.query(q), nil
	}
	sc := s.newScript(q.user)
	if caller != nil {
		sc.deadline, sc.logs, sc.depth = caller.deadline, caller.logs, caller.depth+1
	}
	return sc.runDataset(id, d.source(), q)
}

var sqlInConstraint = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?is)\bselect\b.+\bfrom\b`) })

// runForClient is runDataset behind the filter that keeps SQL out of constraints.
func (c *call) runForClient(id string, q datasetQuery) (*resultSet, error) {
	if slices.ContainsFunc(q.constraints, func(k Constraint) bool { return sqlInConstraint().MatchString(k.Initial) }) {
		return nil, nil
	}
	return c.runDataset(id, q, nil)
}

func (c *call) searchDataset() {
	if !c.accepts("application/json") {
		return
	}
	q, ok := c.searchQuery()
	if !ok {
		c.fail(http.StatusInternalServerError, "IndexOutOfBoundsException", "")
		return
	}
	id := c.query.Get("datasetId")
	result, err := c.runForClient(id, q)
	if err != nil {
		c.fail(http.StatusInternalServerError, "DatasetException", err.Error())
		return
	}
	if result == nil || len(q.order) > 1 {
		c.ok(object{"columns": nil, "values": nil})
		return
	}
	result.window(c.queryInt("offset", 0), c.queryInt("limit", defaultRowLimit))
	if d, _ := c.findDataset(id); len(result.rows) == 0 && (d.custom != nil || d.native.phantom) {
		result.rows = [][]any{slices.Repeat([]any{""}, len(result.columns))}
	}
	c.ok(result.asJSON())
}

// searchQuery reads the five parallel lists. It fails on a field without a value.
func (c *call) searchQuery() (datasetQuery, bool) {
	q := datasetQuery{user: c.user, fields: c.query["field"]}
	for i, field := range c.query["constraintsField"] {
		at := func(name string) string {
			if values := c.query["constraints"+name]; i < len(values) {
				return values[i]
			}
			return ""
		}
		if at("InitialValue") == "" {
			return q, false
		}
		q.constraints = append(q.constraints, Constraint{
			Field: field, Initial: at("InitialValue"), Final: at("FinalValue"), Type: at("Type"), Like: at("LikeSearch") == "true",
		})
	}
	for _, order := range c.query["orderby"] {
		if field, descending := strings.CutSuffix(order, "_DESC"); descending {
			order = field + ";desc"
		}
		q.order = append(q.order, strings.TrimSuffix(order, "_ASC"))
	}
	return q, true
}

func (c *call) postDataset() {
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
	if !c.decode(&in) {
		return
	}
	q := datasetQuery{user: c.user, fields: in.Fields, order: in.Order}
	types := map[int]string{1: constraintMust, 2: constraintShould, 3: constraintMustNot}
	for _, k := range in.Constraints {
		q.constraints = append(q.constraints, Constraint{k.Field, k.Initial, k.Final, types[k.Type], k.Like})
	}
	switch result, err := c.runForClient(in.Name, q); {
	case err != nil:
		c.legacyFail(http.StatusOK, err.Error())
	case result == nil:
		c.content(object{})
	default:
		c.content(result.asJSON())
	}
}

// datasetStructure runs a script that has no defineStructure, side effects and all.
func (c *call) datasetStructure() {
	d, ok := c.findDataset(c.path("id"))
	if !ok {
		c.content(nil)
		return
	}
	var fields []object
	var err error
	if d.custom != nil {
		fields, err = c.newScript(c.user).declaredStructure(d.id, d.source())
	}
	if err == nil && fields == nil {
		var result *resultSet
		if result, err = c.runDataset(d.id, datasetQuery{user: c.user}, nil); result != nil {
			for _, column := range result.columns {
				fields = append(fields, object{"fieldName": column, "dataType": "STRING"})
			}
		}
	}
	if err != nil {
		c.legacyFail(http.StatusInternalServerError, err.Error())
		return
	}
	c.content(object{"datasetId": d.id, "fields": fields})
}

// asJSON keys each row by column, in an order that is not that of the columns.
func (r *resultSet) asJSON() object {
	values := make([]object, len(r.rows))
	for i, row := range r.rows {
		values[i] = object{}
		for j, cell := range row[:min(len(row), len(r.columns))] {
			values[i][r.columns[j]] = cell
		}
	}
	return object{"columns": append([]string{}, r.columns...), "values": values}
}

// window keeps limit rows from offset on. A limit of 0 keeps them all.
func (r *resultSet) window(offset, limit int) {
	r.rows = r.rows[min(max(offset, 0), len(r.rows)):]
	if limit > 0 && limit < len(r.rows) {
		r.rows = r.rows[:limit]
	}
}
