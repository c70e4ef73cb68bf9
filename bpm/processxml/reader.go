package processxml

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// reader builds the model and keeps the first error.
type reader struct {
	def *Definition
	err error
}

func (r *reader) int(row *element, path ...string) int {
	return number(r, row.Child(path...), strconv.Atoi)
}

func (r *reader) float(row *element, name string) float64 {
	return number(r, row.Child(name), func(s string) (float64, error) { return strconv.ParseFloat(s, 64) })
}

func number[T int | float64](r *reader, e *element, parse func(string) (T, error)) T {
	text := strings.TrimSpace(e.Value())
	if text == "" {
		return 0
	}
	n, err := parse(text)
	if err != nil && r.err == nil {
		r.err = fmt.Errorf("the process XML has %.40q in <%s> on line %d, where a number belongs", text, e.Name, e.Line)
	}
	return n
}

func flag(row *element, name string) bool { return strings.TrimSpace(row.Value(name)) == "true" }

func (r *reader) states() []State {
	attempts := map[int]int{}
	for _, row := range r.def.rows(rowService) {
		attempts[r.int(row, "sequence")] = r.int(row, "attempts")
	}
	states := []State{}
	for _, row := range r.def.rows(rowState) {
		s := r.state(row)
		s.Attempts = attempts[s.Sequence]
		states = append(states, s)
	}
	slices.SortStableFunc(states, func(a, b State) int { return cmp.Compare(a.Sequence, b.Sequence) })
	return states
}

func (r *reader) state(row *element) State {
	s := State{
		Sequence:    r.int(row, "processStatePK", "sequence"),
		Name:        row.Value("stateName"),
		Description: row.Value("stateDescription"),
		Instruction: row.Value("instruction"),
		Assignment:  rowAssignment(row),
		Deadline:    Deadline{Seconds: r.int(row, "deadlineTime"), Field: row.Value("deadlineFieldName"), Calendar: row.Value("periodId")},
		Subprocess:  row.Value("subProcessId"),
		AttachedTo:  r.int(row, "parentSequence"),
		X:           r.int(row, "positionX"),
		Y:           r.int(row, "positionY"),
	}
	s.Kind, s.BPMNType = classify(r.int(row, "bpmnType"), r.int(row, "stateType"), flag(row, "initialState"))
	s.Deferred = s.Kind == KindService && r.int(row, "executionType") == 1
	if flag(row, "joint") {
		s.Agreement = r.float(row, "agreementPercentage")
	}
	return s
}

func (r *reader) links() []Link {
	links := []Link{}
	for _, row := range r.def.rows(rowLink) {
		links = append(links, Link{
			Sequence:    r.int(row, "processLinkPK", "linkSequence"),
			From:        r.int(row, "initialStateSequence"),
			To:          r.int(row, "finalStateSequence"),
			Name:        row.Value("name"),
			Label:       row.Value("actionLabel"),
			CanReturn:   flag(row, "returnPermited"),
			ReturnLabel: row.Value("returnLabel"),
			Automatic:   flag(row, "automaticLink"),
			Default:     flag(row, "defaultLink"),
		})
	}
	slices.SortStableFunc(links, func(a, b Link) int { return cmp.Compare(a.Sequence, b.Sequence) })
	return links
}

func (r *reader) conditions() []Condition {
	const byRules = 1 // the condition element then holds filler
	rules := r.rules()
	conditions := []Condition{}
	for _, row := range r.def.rows(rowCondition) {
		c := Condition{
			Gateway:    r.int(row, "conditionProcessStatePK", "sequence"),
			Order:      r.int(row, "conditionProcessStatePK", "expressionOrder"),
			To:         r.int(row, "destinationSequenceId"),
			Assignment: rowAssignment(row),
		}
		if r.int(row, "conditionType") == byRules {
			c.Rules = rules[[2]int{c.Gateway, c.Order}]
		} else {
			c.Expression = row.Value("condition")
		}
		conditions = append(conditions, c)
	}
	slices.SortStableFunc(conditions, func(a, b Condition) int {
		return cmp.Or(cmp.Compare(a.Gateway, b.Gateway), cmp.Compare(a.Order, b.Order))
	})
	return conditions
}

// rules groups the rules by gateway and branch.
func (r *reader) rules() map[[2]int][]Rule {
	rules := map[[2]int][]Rule{}
	for _, row := range r.def.rows(rowRule) {
		branch := [2]int{r.int(row, "sequence"), r.int(row, "expressionOrder")}
		rules[branch] = append(rules[branch], Rule{
			Order:     r.int(row, "ruleOrder"),
			Field:     row.Value("field"),
			Operator:  Operator(r.int(row, "operator")),
			Value:     row.Value("value"),
			ValueType: r.int(row, "valueType"),
		})
	}
	for _, list := range rules {
		slices.SortStableFunc(list, func(a, b Rule) int { return cmp.Compare(a.Order, b.Order) })
	}
	return rules
}

func (r *reader) events() []Event {
	events := []Event{}
	for id, row := range r.def.currentEvents() {
		events = append(events, Event{ID: id, Code: row.Value("eventDescription")})
	}
	slices.SortFunc(events, func(a, b Event) int { return strings.Compare(a.ID, b.ID) })
	return events
}
