package procxml

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// AttachmentRule is a state's demand for a number of attachments.
type AttachmentRule struct {
	Operator, Amount int
	Name, Message    string
}

// Holds counts the files whose name has the rule's text.
func (r AttachmentRule) Holds(files []string) bool {
	count := 0
	for _, name := range files {
		if strings.Contains(strings.ToLower(name), strings.ToLower(strings.Trim(r.Name, "*%"))) {
			count++
		}
	}
	byOperator := [...]bool{count == 0, count == r.Amount, count > r.Amount, count >= r.Amount, count < r.Amount, count <= r.Amount, count > 0}
	return r.Operator < 0 || r.Operator >= len(byOperator) || byOperator[r.Operator]
}

// FieldMap ties a field of a request to a field of its subprocess.
type FieldMap struct {
	Parent, Child     string
	ToChild, ToParent bool
}

// Mail is what a mail task sends.
type Mail struct{ Receiver, Subject, Content string }

// Schedule says when a timer fires or a condition is tried. Its counters restart each hour, day or month.
type Schedule struct {
	Unit  time.Duration // a minute, an hour or a day
	Every int
	At    time.Duration // since midnight, for a daily one
}

const day = 24 * time.Hour

// After returns the first moment of the schedule that is later than t, in t's zone.
func (s Schedule) After(t time.Time) time.Time {
	every := max(s.Every, 1)
	if s.Unit == day {
		for date := time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location()); ; date = date.AddDate(0, 0, 1) {
			if (date.Day()-1)%every == 0 && date.Add(s.At).After(t) {
				return date.Add(s.At)
			}
		}
	}
	unit, counter := time.Minute, time.Time.Minute
	if s.Unit == time.Hour {
		unit, counter = time.Hour, time.Time.Hour
	}
	next := t.Truncate(unit).Add(unit)
	for counter(next)%every != 0 {
		next = next.Add(unit)
	}
	return next
}

func unitOf(code int) time.Duration {
	return cmp.Or(map[int]time.Duration{1: time.Hour, 2: day}[code], time.Minute)
}

func clockTime(text string) (since time.Duration) {
	parts := append(strings.Split(text, ":"), "", "")
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		n, _ := strconv.Atoi(parts[i]) // absent means zero
		since += time.Duration(n) * unit
	}
	return since
}

// readSettings adds to the states what the definition keeps in lists of its own.
func (m *Model) readSettings() {
	each := func(name string, sequence []string, read func(*State, *node)) {
		for _, row := range m.root.rows(name) {
			if state := m.State(row.num(sequence...)); state != nil {
				read(state, row)
			}
		}
	}
	each("ProcessStateService", []string{"sequence"}, func(state *State, row *node) {
		state.Attempts = row.num("attempts")
		state.RetryEvery = time.Duration(max(row.num("frequency"), 1)) * unitOf(row.num("frequencyType"))
	})
	m.HasRowIDs = slices.ContainsFunc(m.root.rows("ProcessStateService"), func(row *node) bool { return row.num("id") != 0 })
	each("ProcessAttachmentRules", []string{"stateSequence"}, func(state *State, row *node) {
		state.AttachmentRules = append(state.AttachmentRules, AttachmentRule{row.num("operator"), row.num("amount"), row.str("name"), row.str("message")})
	})
	each("SubProcessFieldRelationship", []string{"stateSequence"}, func(state *State, row *node) {
		flow := row.num("mapFlow")
		state.FieldMaps = append(state.FieldMaps, FieldMap{row.str("processField"), row.str("subProcessField"), flow != 0, flow != 2})
	})
	each("ProcessStateTrigger", []string{"processStateTriggerPK", "stateSequence"}, func(state *State, row *node) {
		state.Schedule = Schedule{unitOf(row.num("runType")), row.num("frequencia"), clockTime(row.str("timeTrigger"))}
		if message, err := parseTree([]byte(row.str("value"))); err == nil {
			state.Mail = Mail{message.str("Receiver"), message.str("Subject"), message.str("Content")}
		}
	})
}

// Setting returns the first of these values that the mechanism's configuration holds.
func (a Assignment) Setting(names ...string) string {
	root, err := parseTree([]byte(a.Configuration))
	if err != nil {
		return ""
	}
	for _, name := range names {
		if value := root.str(name); value != "" {
			return value
		}
	}
	return ""
}

// Parts returns the mechanisms that "Associado" combines, and whether a user must satisfy all of them.
func (a Assignment) Parts() (parts []Assignment, all bool) {
	root, err := parseTree([]byte(a.Configuration))
	if err != nil || a.Mechanism != "Associado" {
		return nil, false
	}
	for _, control := range root.children {
		if len(control.children) == 0 {
			parts = append(parts, Assignment{Mechanism: control.attribute("TypeAssociated")})
		}
		for _, inner := range control.children {
			parts = append(parts, Assignment{control.attribute("TypeAssociated"), a.Configuration[inner.start:inner.end]})
		}
	}
	return parts, root.attribute("ConditionAssociated") == "AND"
}
