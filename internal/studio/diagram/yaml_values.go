package diagram

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// entries is a mapping by key. The keys of nested settings are joined by dots.
type entries map[string]*node

func (t table) keys() []string {
	var keys []string
	for _, f := range t {
		if f.key != "" {
			keys = append(keys, f.key)
		}
	}
	return keys
}

func listKeys(kinds []*listKind) []string {
	var keys []string
	for _, kind := range kinds {
		keys = append(keys, kind.key)
	}
	return keys
}

// suggest ends a message about an unknown name.
func suggest(name string, known []string) string {
	if nearest := spelling.Nearest(name, known); nearest != "" {
		return "; did you mean " + nearest + "?"
	}
	const shown = 30
	if len(known) == 0 {
		return ""
	}
	if len(known) > shown {
		known = append(known[:shown:shown], "...")
	}
	return "; use one of " + strings.Join(known, ", ")
}

func (r *yamlReader) mapping(n *node, what string) []*node {
	if !n.isEmpty() && n.kind != mapNode {
		r.fail(n.line, "%s must be a mapping, such as {key: value}", what)
		return nil
	}
	return n.children()
}

// list takes a single value for a list of one.
func (r *yamlReader) list(n *node) []*node {
	switch {
	case n.isEmpty():
		return nil
	case n.kind == listNode:
		return n.items
	}
	return []*node{n}
}

func (r *yamlReader) entries(n *node, what string, known ...[]string) entries {
	found := entries{}
	r.collect(found, n, what, "", slices.Concat(known...))
	return found
}

func (r *yamlReader) collect(found entries, n *node, what, prefix string, known []string) {
	for _, item := range r.mapping(n, cmp.Or(strings.TrimSuffix(prefix, "."), what)) {
		path := prefix + item.key
		switch {
		case slices.Contains(known, path):
			found[path] = item
		case slices.ContainsFunc(known, func(key string) bool { return strings.HasPrefix(key, path+".") }):
			r.collect(found, item, what, path+".", known)
		default:
			var siblings []string
			for _, key := range known {
				rest, ok := strings.CutPrefix(key, prefix)
				if name, _, _ := strings.Cut(rest, "."); ok && !slices.Contains(siblings, name) {
					siblings = append(siblings, name)
				}
			}
			r.fail(item.line, "%s has no key %.60q%s", what, path, suggest(item.key, siblings))
		}
	}
}

func (r *yamlReader) text(n *node) string {
	if n == nil {
		return ""
	}
	if n.kind != scalarNode {
		r.fail(n.line, "%s must be text; put it in quotes if it starts with [ or {", cmp.Or(n.key, "this item"))
	}
	return n.text
}

func (r *yamlReader) int(n *node, least, most int) int {
	value, err := strconv.Atoi(r.text(n))
	if err != nil || value < least || value > most {
		r.fail(n.line, "%s must be a whole number from %d to %d, not %.40q", cmp.Or(n.key, "this item"), least, most, n.text)
		return least
	}
	return value
}

func (r *yamlReader) flag(n *node) bool {
	value := strings.ToLower(r.text(n))
	if n != nil && value != "true" && value != "false" {
		r.fail(n.line, "%s must be true or false, not %.40q", n.key, n.text)
	}
	return value == "true"
}

func (r *yamlReader) choice(n *node, names []string) int {
	i := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, r.text(n)) })
	if i < 0 {
		r.fail(n.line, "%s cannot be %.40q%s", n.key, n.text, suggest(n.text, names))
	}
	return max(i, 0)
}

var (
	durationText = lazy.Regexp(`^(?:(\d{1,6})h ?)?(?:(\d{1,8})m ?)?(?:(\d{1,10})s)?$`)
	numberText   = lazy.Regexp(`^-?\d{1,9}(\.\d+)?$`)
	xmlName      = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9]*$`)
)

func (r *yamlReader) duration(n *node) string {
	parts, seconds := durationText().FindStringSubmatch(strings.ToLower(r.text(n))), 0
	for _, part := range parts[min(1, len(parts)):] {
		count, _ := strconv.Atoi(part)
		seconds = seconds*60 + count
	}
	if parts == nil && n.text != "0" || seconds > math.MaxInt32 {
		r.fail(n.line, "%s must be a time such as 16h, 90m or 1h30m, not %.40q; count days in working hours", n.key, n.text)
	}
	return strconv.Itoa(seconds)
}

func durationNode(value string) *node {
	seconds, _ := strconv.Atoi(value)
	text := ""
	for i, count := range []int{seconds / 3600, seconds / 60 % 60, seconds % 60} {
		if count != 0 {
			text += strconv.Itoa(count) + "hms"[i:i+1]
		}
	}
	return bareNode(cmp.Or(text, "0m"))
}

// settings lays what YAML says over the usual values.
func (r *yamlReader) settings(found entries, t table, s settings) settings {
	for _, f := range t {
		n := found[f.key]
		switch {
		case n == nil:
		case f.unit == unitMechanism:
			mechanism, configuration := r.assignment(n)
			if s[f.xml] = mechanism; mechanism+configuration != "" {
				s[f.controllerName()] = configuration
			}
		case f.unit == unitFlag:
			s[f.xml] = strconv.FormatBool(r.flag(n))
		case f.unit == unitDuration:
			s[f.xml] = r.duration(n)
		case f.unit == unitText, numberText().MatchString(r.text(n)):
			s[f.xml] = r.text(n)
		case f.names != nil:
			s[f.xml] = strconv.Itoa(r.choice(n, f.names))
		default:
			r.fail(n.line, "%s must be a number, not %.40q", n.key, n.text)
		}
	}
	for _, item := range r.mapping(found["xml"], "xml") {
		if f, _ := t.field(item.key); f.key != "" {
			r.fail(item.line, "write %s instead of %s under xml", f.key, item.key)
		} else if !xmlName().MatchString(item.key) || slices.Contains(notSettings, item.key) || strings.HasSuffix(item.key, "PK") {
			r.fail(item.line, "%.60q cannot be set under xml", item.key)
		}
		s[item.key] = r.text(item)
	}
	return s
}

// setAll writes the settings that differ from the usual ones.
func (w *yamlWriter) setAll(n *node, t table, s, usual settings) {
	rest := &node{kind: mapNode}
	for _, f := range t {
		value := s[f.xml]
		code, err := strconv.Atoi(value)
		switch {
		case f.unit == unitMechanism:
			n.set(f.key, w.assignment(value, s[f.controllerName()]))
		case f.unit == unitController, value == usual[f.xml]:
		case f.key == "":
			rest.add(f.xml, textNode(value))
		case f.unit == unitText:
			n.set(f.key, textNode(value))
		case f.unit == unitDuration:
			n.set(f.key, durationNode(value))
		case err == nil && code >= 0 && code < len(f.names):
			n.set(f.key, textNode(f.names[code]))
		case value == "true", value == "false", numberText().MatchString(value):
			n.set(f.key, bareNode(value))
		default:
			n.set(f.key, textNode(value))
		}
	}
	for _, name := range unknownNames(t, s) {
		rest.add(name, textNode(s[name]))
	}
	n.set("xml", rest)
}

func (r *yamlReader) items(n *node, t table, what string) []settings {
	var items []settings
	for i, item := range r.list(n) {
		items = append(items, r.settings(r.entries(item, "an item of "+what, t.keys()), t, t.usual(i)))
	}
	return items
}

func (w *yamlWriter) items(t table, items []settings) *node {
	list := &node{kind: listNode}
	for i, item := range items {
		n := &node{kind: mapNode}
		w.setAll(n, t, item, t.usual(i))
		list.items = append(list.items, n)
	}
	return list
}

func (r *yamlReader) lists(found entries, kinds []*listKind) lists {
	all := lists{}
	for _, kind := range kinds {
		all[kind] = r.items(found[kind.key], kind.fields, kind.key)
	}
	return all
}

// combinations maps the YAML keys of a combined assignment to Fluig's words.
var combinations = map[string]string{"anyOf": "OR", "allOf": "AND"}

// assignmentOptions has the keys that go with each main key of an assignment.
var assignmentOptions = map[string][]string{
	"executor": {"which"}, "groupsOf": {"onlyWorkGroups", "communities"}, "mechanism": {"configuration"},
}

func assignmentKeys() []string {
	var keys []string
	for _, a := range assigners {
		keys = append(keys, a.key)
	}
	return append(keys, "anyOf", "allOf", "mechanism")
}

func (r *yamlReader) assignment(n *node) (mechanism, configuration string) {
	if n.isEmpty() {
		return "", ""
	}
	a := r.assignmentParts(n)
	if n.get("mechanism") != nil {
		return a.mechanism, r.text(n.get("configuration"))
	}
	return a.mechanism, a.configuration()
}

func (r *yamlReader) assignmentParts(n *node) assignment {
	what, keys := cmp.Or(n.key, "an assignment"), assignmentKeys()
	main := filter(n.items, func(item *node) bool { return slices.Contains(keys, item.key) })
	if len(main) != 1 {
		if n.kind == mapNode {
			r.entries(n, what, keys, slices.Concat(slices.Collect(maps.Values(assignmentOptions))...))
		}
		r.fail(n.line, "%s needs exactly one of %s, as in {poolRole: managers}", what, strings.Join(keys, ", "))
		return assignment{}
	}
	key, value := main[0].key, main[0]
	found := r.entries(n, what, []string{key}, assignmentOptions[key])
	if value.isEmpty() && key != "mechanism" {
		r.fail(value.line, "%s is empty", key)
	}
	if join, ok := combinations[key]; ok {
		a := assignment{mechanism: byCombined, join: join}
		for _, part := range r.list(value) {
			if part.get("configuration") != nil {
				r.fail(part.line, "a part of %s cannot have a configuration", key)
			}
			a.parts = append(a.parts, r.assignmentParts(part))
		}
		return a
	}
	kind := first(assigners, func(a *assigner) bool { return a.key == key })
	if kind == nil {
		return assignment{mechanism: r.text(value)}
	}
	a := assignment{mechanism: kind.mechanism, target: r.text(value), onlyWorkGroup: r.flag(found["onlyWorkGroups"]), communities: r.flag(found["communities"])}
	if a.mechanism == byExecutor {
		a.target, a.which = strconv.Itoa(numberOf(r.step(value))), "Last"
		if which := found["which"]; which != nil {
			a.which = executors[r.choice(which, executors)]
		}
	}
	return a
}

func (w *yamlWriter) assignment(mechanism, configuration string) *node {
	if mechanism+configuration == "" {
		return nil
	}
	if a, exact := parseAssignment(mechanism, configuration); exact {
		if n := w.assignmentParts(a); n != nil {
			return n
		}
	}
	n := &node{kind: mapNode}
	n.add("mechanism", textNode(mechanism))
	if configuration != "" {
		n.add("configuration", textNode(configuration))
	}
	return n
}

// assignmentParts returns nil for what only the raw configuration can say.
func (w *yamlWriter) assignmentParts(a assignment) *node {
	n, kind := &node{kind: mapNode}, assignerOf(a.mechanism)
	switch {
	case a.mechanism == byCombined:
		parts := &node{kind: listNode}
		for _, part := range a.parts {
			parts.items = append(parts.items, w.assignmentParts(part))
		}
		for key, join := range combinations {
			if join == a.join && len(parts.items) > 0 && !slices.Contains(parts.items, nil) {
				n.add(key, parts)
				return n
			}
		}
		return nil
	case kind == nil:
		n.add("mechanism", textNode(a.mechanism))
	case a.target == "":
		return nil
	case a.mechanism == byExecutor:
		step := w.stepNamedBy(a)
		if step == nil || !slices.Contains(executors, a.which) {
			return nil
		}
		if n.add(kind.key, textNode(step.Key)); a.which != "Last" {
			n.add("which", textNode(strings.ToLower(a.which)))
		}
	default:
		n.add(kind.key, textNode(a.target))
		if a.onlyWorkGroup {
			n.add("onlyWorkGroups", bareNode("true"))
		}
		if a.communities {
			n.add("communities", bareNode("true"))
		}
	}
	return n
}

// stepNamedBy returns the step whose executor an assignment asks for, or nil.
func (p *Process) stepNamedBy(a assignment) *Step {
	return first(p.Steps, func(s *Step) bool { return a.mechanism == byExecutor && strconv.Itoa(s.Number) == a.target })
}
