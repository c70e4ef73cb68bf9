package explore

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/projecttest/internal/world"
)

// variant is one attempt at a move: what differs from the usual values and answers.
type variant struct {
	changes map[string]string
	answers
	noFiles bool

	doubts  *crash // these changes may show it to be the fault of an invented value
	refusal string // that these changes try to get past
	depth   int    // how many fields the refusing script had read
}

func (v variant) with(changes map[string]string) variant {
	all := maps.Collect(maps.All(v.changes))
	maps.Copy(all, changes)
	return variant{changes: all, answers: v.answers, noFiles: v.noFiles}
}

// move is the search for values with which one action takes each link that it can.
type move struct {
	*explorer
	from   *situation
	state  int
	action action
	usual  map[string]string
	urgent []variant // those that should take a new link, or get past a refusal
	later  []variant // those that only run other branches of scripts
	tried  map[string]bool
	moved  bool

	refusal      string // the one to report: that of the script that got furthest
	refusalDepth int
}

// search reports whether the action worked with any values.
func (x *explorer) search(s *situation, state int, a action) bool {
	m := &move{explorer: x, from: s, state: state, action: a, usual: x.values.fill(s.card), tried: map[string]bool{}}
	m.urgent = []variant{{answers: a.answers}}
	if earlier, ok := x.passing[state]; ok && !a.isWait {
		m.urgent = []variant{earlier, m.urgent[0]}
	}
	for n := 0; n < attemptsPerMove && x.attempts < attemptsPerProcess && x.ctx.Err() == nil; {
		queue := &m.urgent
		if len(m.urgent) == 0 {
			if queue = &m.later; len(m.later) == 0 || m.moved && x.attempts > attemptsPerProcess/4 {
				break
			}
		}
		v := (*queue)[0]
		if *queue = (*queue)[1:]; m.isNew(fmt.Sprint(v.changes, v.code(), v.noFiles)) {
			n++
			m.try(v)
		}
	}
	if text := world.Label(x.process.Version.Model(), state) + ": " + m.refusal; !m.moved && m.refusal != "" && !slices.Contains(x.Refusals, text) {
		x.Refusals = append(x.Refusals, text)
	}
	return m.moved
}

func (m *move) isNew(key string) bool {
	defer func() { m.tried[key] = true }()
	return !m.tried[key]
}

func (m *move) try(v variant) {
	a, known := m.action, len(m.crashes)
	if a.answers = v.answers; !a.isWait {
		a.Fields, a.Comment, a.Files = maps.Clone(m.usual), sampleText, m.files(v)
		maps.Copy(a.Fields, v.changes)
	}
	card := maps.Collect(maps.All(m.from.card))
	maps.Copy(card, a.Fields)
	if v.doubts != nil {
		v.doubts.seenAgain = false
	}
	next, err := m.play(m.from, a)
	reads, failed := distinct(m.allReads), failure{m.lastFail, m.lastAsked, ""}
	if failures := m.world.Failures; len(failures) > 0 {
		failed.text = failures[len(failures)-1].Message
	}
	if v.doubts != nil && !v.doubts.seenAgain && (err == nil || len(m.crashes) > known) {
		v.doubts.isDoubtful = true
	}
	if next != nil {
		if !m.moved && !v.Outage {
			m.passing[m.state] = v.with(nil)
			m.urgent = slices.DeleteFunc(m.urgent, func(other variant) bool { return other.refusal != "" })
			m.later = slices.DeleteFunc(m.later, func(other variant) bool { return other.refusal != "" })
		}
		m.moved = true
	}
	for _, c := range m.crashes[known:] {
		c.Fields = lastValues(c.reads, card)
		for cell, value := range v.changes {
			isMadeUp := !slices.Contains(m.values.known(cell), value) || value == "" && !m.values.canBeTyped(cell, value)
			c.isDoubtful = c.isDoubtful || isMadeUp && slices.Contains(c.reads, cell)
		}
		if others := m.mutations(v, card, failure{reads: c.reads}, c); !c.isCertain() {
			m.later = slices.Concat(others[:min(len(others), 20)], m.later)
		}
	}
	if next != nil {
		if failed.text != "" && !v.Outage && m.stoppedAtService(next) && m.isNew(failed.text) {
			others := m.mutations(v, card, failed, nil)
			m.urgent = append(m.urgent, others[:min(len(others), 30)]...)
		}
		m.aimAtLinks(v, next)
		m.vary(v, card, reads)
	}
	if err != nil {
		m.answer(v, card, err, failed)
	}
}

func (m *move) stoppedAtService(s *situation) bool {
	return slices.ContainsFunc(s.request.Activities, func(a *workflow.Activity) bool {
		return a.Attempts > 0 && !m.isTaken(a.State, nowhere)
	})
}

// files returns what the attachment rules of the state ask for. Else a request gets one file, as many scripts demand one.
func (m *move) files(v variant) (names []string) {
	rules := m.process.Version.Model().State(m.state).AttachmentRules
	for _, rule := range rules {
		for n := 0; n <= rule.Amount && !rule.Holds(names); n++ {
			names = append(names, fmt.Sprint(rule.Name, len(names)+1, ".pdf"))
		}
	}
	if len(rules) == 0 {
		names = []string{"document.pdf"}
	}
	if v.noFiles {
		return nil
	}
	return names
}

// failure is what the last script that failed had read, asked for and said.
type failure struct {
	reads, datasets []string
	text            string
}

// mutations returns what to try after a failure: other values where its text points, other answers, then the other fields that it read.
func (m *move) mutations(v variant, card map[string]string, failed failure, doubts *crash) (all []variant) {
	const lastFields = 2
	change := func(cell string, candidates []string) {
		for _, value := range candidates {
			if other := v.with(map[string]string{cell: value}); value != card[cell] && !m.action.isWait {
				if !slices.Contains(m.values.known(cell), card[cell]) {
					other.doubts = doubts
				}
				all = append(all, other)
			}
		}
	}
	reads := slices.Clone(failed.reads)
	slices.Reverse(reads)
	reads = distinct(reads)
	var suspects []string
	for _, group := range m.values.groupsNear(failed.text, reads) {
		suspects = append(suspects, group[:min(len(group), 3)]...)
	}
	suspects = distinct(suspects, reads[:min(len(reads), lastFields)])
	for _, cell := range suspects {
		change(cell, m.values.known(cell))
	}
	for _, id := range distinct(failed.datasets) {
		for _, cell := range m.values.cellsToAnswer() {
			if other := v.with(nil); id != "" {
				other.Datasets = maps.Collect(maps.All(v.Datasets))
				other.Datasets[id] = cell
				all = append(all, other)
			}
		}
	}
	if !m.action.isWait && doubts == nil { // some scripts want several fields left blank together
		for _, group := range m.values.groupsNear(failed.text, reads) {
			blank := map[string]string{}
			for _, cell := range group {
				blank[cell] = ""
			}
			all = append(all, v.with(blank))
		}
	}
	for _, cell := range suspects {
		change(cell, m.values.others(cell))
	}
	if other := v.with(nil); doubts == nil {
		other.noFiles = !v.noFiles
		all = append(all, other)
	}
	for _, cell := range reads {
		change(cell, m.values.known(cell))
	}
	return all
}

// getPast queues the mutations for a new refusal. They come first if the script got further, or complains of less, than before.
func (m *move) getPast(v variant, card map[string]string, failed failure) {
	if !m.isNew("refusal " + failed.text) {
		return
	}
	others := m.mutations(v, card, failed, nil)
	for i := range others {
		others[i].depth = len(m.allReads)
		if !m.moved {
			others[i].refusal = failed.text
		}
	}
	switch isLess := len(failed.text) < len(v.refusal); {
	case m.moved:
		m.urgent = append(m.urgent, others[:min(len(others), 15)]...)
	case v.refusal == "" || len(m.allReads) > v.depth && !strings.Contains(failed.text, v.refusal) || len(m.allReads) == v.depth && isLess:
		m.urgent = slices.Concat(others, m.urgent)
		if len(m.allReads) >= m.refusalDepth {
			m.refusal, m.refusalDepth = shorten(failed.text), len(m.allReads)
		}
	default:
		m.later = append(m.later, others...)
	}
}

func shorten(text string) string {
	if runes := []rune(strings.Join(strings.Fields(text), " ")); len(runes) > 200 {
		return string(runes[:200]) + "..."
	}
	return strings.Join(strings.Fields(text), " ")
}

// vary tries once each value that the scripts of this state give a meaning to.
func (m *move) vary(v variant, card map[string]string, reads []string) {
	for _, cell := range reads {
		for _, value := range m.values.known(cell) {
			if key := fmt.Sprint(m.state, m.action.To, cell, "=", value); value != card[cell] && !m.varied[key] && !v.Outage && !m.action.isWait {
				m.varied[key], m.later = true, append(m.later, v.with(map[string]string{cell: value}))
			}
		}
	}
}
