package processxml_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

func describe(d processxml.Difference) []string {
	var lines []string
	for _, c := range d.Logic {
		lines = append(lines, fmt.Sprintf("[%s] %s", c.Area, c))
	}
	for _, c := range d.Layout {
		lines = append(lines, fmt.Sprintf("[layout] %s", c))
	}
	if d.Form != nil {
		lines = append(lines, fmt.Sprintf("[form] %s", d.Form))
	}
	return lines
}

func TestDiff(t *testing.T) {
	for _, tt := range []struct {
		old, new string
		want     []string
	}{
		{"<version>3", "<version>1", nil},
		{"<companyId>1", "<companyId>4", nil},
		{"<id>77", "<id>0", nil},
		{"<editionMode>false", "<editionMode>true", nil},
		{"travel</processId>\n      <version>", "Travel</processId><version>", nil},
		{"<formId>", "<authorName>x</authorName><versionDescription/><counterSign>false</counterSign><formId>", nil},
		{"processDiagram>", "rowId>", nil},
		{"&#xd;", " \t", nil},
		{"&lt;Role&gt;", "\n &lt;Role&gt;", nil},
		{"servicetask4", "anotherBlankScript", nil},

		{">travel<", ">trip<", []string{`[process] process: processId "travel" -> "trip"`}},
		{"<active>true", "<active>false", []string{`[process] process: active "true" -> "false"`}},
		{"28800", "60", []string{`[state] state 2 (Approve): deadlineTime "28800" -> "60"`}},
		{"<joint>true</joint>", "", []string{`[state] state 2 (Approve): joint "true" -> ""`}},
		{"approver", "cfo", []string{`[assignment] state 2 (Approve): assignment "Pool Papel: approver" -> "Pool Papel: cfo"`}},
		{"<sequence>8<", "<sequence>9<", []string{"[state] state 9 (End) added", "[state] state 8 (End) removed"}},
		{"<finalStateSequence>8", "<finalStateSequence>7", []string{`[link] link 14 (4 to 7): finalStateSequence "8" -> "7"`}},
		{"<value></value>", "<value>0</value>", []string{`[condition] gateway 3 branch 2 rule 2: value "" -> "0"`}},
		{"<attempts>3", "<attempts>1", []string{`[other] ProcessStateService sequence=4: attempts "3" -> "1"`}},
		{"ação", "acao", []string{"[script] script beforeTaskSave changed"}},
		{">beforeTaskSave<", ">onNotify<", []string{"[script] script beforeTaskSave removed", "[script] script onNotify added"}},

		{"<positionX>200", "<positionX>250", []string{`[layout] state 2 (Approve): positionX "200" -> "250"`}},
		{"Staff", "All", []string{`[layout] SwimLane sequence=1: stateName "Staff" -> "All"`}},
		{"&lt;g ", "&lt;a ", []string{"[layout] diagram changed"}},
		{"<formId>120", "<formId>7", []string{`[form] process: formId "120" -> "7"`}},
	} {
		diff := processxml.Diff(travel(t), travel(t, tt.old, tt.new))
		if got := describe(diff); !slices.Equal(got, tt.want) || diff.Empty() != (tt.want == nil) {
			t.Errorf("%s -> %s:\n got %q\nwant %q", tt.old, tt.new, got, tt.want)
		}
	}
}

func TestDiffIgnoresTheOrderOfRows(t *testing.T) {
	const open, closing = "<ProcessState>", "</ProcessState>"
	src, base := travelXML(t), travel(t)
	from, to := strings.Index(src, open), strings.LastIndex(src, closing)+len(closing)
	rows := strings.SplitAfter(src[from:to], closing)
	rapid.Check(t, func(rt *rapid.T) {
		shuffled := src[:from] + strings.Join(rapid.Permutation(rows).Draw(rt, "rows"), "") + src[to:]
		if diff := processxml.Diff(base, parse(t, shuffled)); !diff.Empty() {
			rt.Fatal(describe(diff))
		}
	})
}

func TestSameScript(t *testing.T) {
	for _, tt := range []struct {
		server, local string
		want          bool
	}{
		{"a\r\nb\r\n", "a \nb", true},
		{"a\nb", "a\rb\r\r", true},
		{"x ? y — z", "x → y — z", true},
		{"??", "😀?", true},
		{"???", "😀?", true},
		{"a??o", "ação", false},
		{"→", "?", false},
		{"a\nb", "a\n b", false},
		{"a\nb", "a\n\nb", false},
		{"a?", "a", false},
	} {
		if got := processxml.SameScript(tt.server, tt.local); got != tt.want {
			t.Errorf("SameScript(%q, %q) = %v", tt.server, tt.local, got)
		}
	}
}

func TestKnownEvent(t *testing.T) {
	for id, want := range map[string]bool{"beforeTaskSave": true, "servicetask24": true, "servicetask": false, "beforeTasksave": false} {
		if processxml.KnownEvent(id) != want {
			t.Errorf("KnownEvent(%q) != %v", id, want)
		}
	}
}
