package dataset

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// maxQueryString stays under the 8 KiB that proxies commonly allow a request line.
const maxQueryString = 7000

// maxPageSize bounds memory, as two pages are held at a time.
const maxPageSize = 100_000

// ConstraintType says how a [Constraint] combines with the others.
type ConstraintType string

// The types. Should constraints are ORed together; the rest are ANDed.
const (
	Must    ConstraintType = "MUST"
	Should  ConstraintType = "SHOULD"
	MustNot ConstraintType = "MUST_NOT"
)

// Constraint is Fluig's own form of a condition. Custom datasets also use
// constraints as parameters.
type Constraint struct {
	Field   string
	Initial string
	Final   string         // Initial if empty
	Type    ConstraintType // Must if empty
	Like    bool           // % and _ are wildcards
}

// SQLLimit returns the constraint that caps the database query behind a dataset.
// Fluig applies it before permission checks, so fewer rows may come back.
func SQLLimit(rows int) Constraint {
	return Constraint{Field: "sqlLimit", Initial: strconv.Itoa(rows)}
}

// Query narrows [Service.Run]. The zero value asks for every row and column in one request.
//
// A custom dataset applies Filters and Order only if its script does. Fields and
// Limit always apply.
type Query struct {
	Fields      []string // columns to keep, in this order, matched without regard to case
	Filters     []Filter
	Any         bool // a row needs to pass only one of Filters
	Constraints []Constraint
	Order       string // the one column to sort by
	Descending  bool
	Limit       int // most rows to return; 0 for all
	PageSize    int // rows per request, for servers that cannot answer all at once; 0 for one request

	// Post keeps the values out of the URL, and so out of access logs.
	Post bool
	// Writes declares that the script changes data. The run is then posted, is
	// never repeated, and is refused by a read-only client.
	Writes bool
}

// plan is a valid query with its filters turned into constraints and their defaults filled in.
type plan struct {
	Query
	id string
}

// AllConstraints checks q and returns the constraints that a script would get:
// Constraints and then Filters, with their defaults filled in.
func (q Query) AllConstraints() ([]Constraint, error) {
	if err := q.validate(); err != nil {
		return nil, err
	}
	kind := Must
	if q.Any {
		kind = Should
	}
	all := slices.Clone(q.Constraints)
	for _, f := range q.Filters {
		if err := f.validate(); err != nil {
			return nil, fluig.Errorf(fluig.ErrInvalid, "filter on %q: %w", f.Field, err)
		}
		all = append(all, f.constraint(kind))
	}
	for i := range all {
		c := &all[i]
		c.Final, c.Type = cmp.Or(c.Final, c.Initial), cmp.Or(ConstraintType(strings.ToUpper(string(c.Type))), Must)
		if err := c.validate(); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (q Query) plan(id string) (p plan, err error) {
	p = plan{Query: q, id: id}
	p.Constraints, err = q.AllConstraints()
	if err := cmp.Or(checkID(id), err); err != nil {
		return p, err
	}
	crashesSearch := slices.ContainsFunc(p.Constraints, func(c Constraint) bool { return c.Initial == "" })
	p.Post = p.Post || p.Writes || crashesSearch || len(p.searchQuery(0, 0).Encode()) > maxQueryString
	if p.Post && p.PageSize > 0 {
		return p, fluig.Errorf(fluig.ErrInvalid, "this query must be posted (as empty or very long values are), and Fluig does not page posted queries").
			WithHint("leave out the page size")
	}
	return p, nil
}

func (q Query) validate() error {
	switch {
	case slices.ContainsFunc(q.Fields, func(f string) bool { return strings.TrimSpace(f) == "" }):
		return fluig.Errorf(fluig.ErrInvalid, "a field name is empty")
	case q.Limit < 0 || q.Limit > math.MaxInt32 || q.PageSize < 0 || q.PageSize > maxPageSize:
		return fluig.Errorf(fluig.ErrInvalid, "a limit must be from 0 to %d, and a page size from 0 to %d", math.MaxInt32, maxPageSize)
	case strings.ContainsAny(q.Order, ",;"):
		return fluig.Errorf(fluig.ErrInvalid, "cannot order by %q: Fluig sorts by one column", q.Order)
	case q.Descending && strings.TrimSpace(q.Order) == "":
		return fluig.Errorf(fluig.ErrInvalid, "a descending order needs a column")
	}
	return nil
}

func (c Constraint) validate() error {
	if strings.TrimSpace(c.Field) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "a constraint names no field")
	}
	if c.Type.number() == 0 { // Fluig would take it for MUST, and so invert a mistyped MUST_NOT
		return fluig.Errorf(fluig.ErrInvalid, "the constraint on %q has the type %q", c.Field, c.Type).WithHint("use MUST, SHOULD or MUST_NOT")
	}
	return nil
}

func (t ConstraintType) number() int {
	return slices.Index([]ConstraintType{Must, Should, MustNot}, t) + 1
}

// request asks for limit rows from offset on. A limit of 0 means all of them.
func (p plan) request(offset, limit int) fluig.Request {
	if !p.Post {
		return fluig.Request{Effect: fluig.Run, Path: "/dataset/api/v2/dataset-handle/search", Query: p.searchQuery(offset, limit)}
	}
	req := fluig.Request{Effect: fluig.Run, Method: http.MethodPost, Path: "/api/public/ecm/dataset/datasets", JSON: p.postBody(limit)}
	if p.Writes {
		req.Effect = fluig.Write
	}
	return req
}

func (p plan) searchQuery(offset, limit int) url.Values {
	// Without a limit Fluig returns 300 rows and no sign of the cut.
	q := url.Values{"datasetId": {p.id}, "field": p.Fields, "limit": {strconv.Itoa(limit)}}
	if p.PageSize > 0 {
		q.Set("offset", strconv.Itoa(offset))
	}
	if p.Descending {
		q.Set("orderby", p.Order+"_DESC")
	} else if p.Order != "" {
		q.Set("orderby", p.Order+"_ASC") // always sent, because a column's own name may end in _DESC
	}
	for _, c := range p.Constraints {
		q.Add("constraintsField", c.Field)
		q.Add("constraintsInitialValue", c.Initial)
		q.Add("constraintsFinalValue", c.Final)
		q.Add("constraintsType", string(c.Type))
		q.Add("constraintsLikeSearch", strconv.FormatBool(c.Like))
	}
	return q
}

type postedQuery struct {
	Name        string             `json:"name"`
	Fields      []string           `json:"fields"`
	Constraints []postedConstraint `json:"constraints"`
	Order       []string           `json:"order"`
}

type postedConstraint struct {
	Field   string `json:"_field"`
	Initial string `json:"_initialValue"`
	Final   string `json:"_finalValue"`
	Type    int    `json:"_type"`
	Like    bool   `json:"_likeSearch"`
}

// postBody leaves unused lists null, as Fluig's own browser library does.
func (p plan) postBody(limit int) postedQuery {
	body := postedQuery{Name: p.id, Fields: append([]string(nil), p.Fields...)}
	for _, c := range p.Constraints {
		body.Constraints = append(body.Constraints, postedConstraint{c.Field, c.Initial, c.Final, c.Type.number(), c.Like})
	}
	if rows := strconv.Itoa(limit); limit > 0 && !p.hasSQLLimit() {
		body.Constraints = append(body.Constraints, postedConstraint{"sqlLimit", rows, rows, Must.number(), false})
	}
	if p.Descending {
		body.Order = []string{p.Order + ";desc"}
	} else if p.Order != "" {
		body.Order = []string{p.Order}
	}
	return body
}

func (p plan) hasSQLLimit() bool {
	return slices.ContainsFunc(p.Constraints, func(c Constraint) bool { return c.Field == "sqlLimit" })
}
