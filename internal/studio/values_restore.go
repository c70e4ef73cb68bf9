package studio

import (
	"bytes"
	"slices"
	"strings"
)

// markedLine is a line with markers: texts[0], names[0], texts[1] and so on.
type markedLine struct{ texts, names []string }

// match returns what a line has in place of each marker.
func (m markedLine) match(line string) (found []string, _ bool) {
	last := m.texts[len(m.names)]
	rest, starts := strings.CutPrefix(line, m.texts[0])
	rest, ends := strings.CutSuffix(rest, last)
	if !starts || !ends {
		return nil, false
	}
	for _, between := range m.texts[1:len(m.names)] {
		value, after, ok := strings.Cut(rest, between)
		if !ok {
			return nil, false
		}
		found, rest = append(found, value), after
	}
	return append(found, rest), true
}

// rewrite finds the lines of text that are lines of template with values, and lets change replace each value.
func (v *values) rewrite(text string, template []byte, change func(name, found string) string) string {
	var marked []markedLine
	plain := map[string]bool{}
	for line := range strings.Lines(string(unixText(template))) {
		line = strings.TrimSpace(line)
		m := markedLine{texts: v.markers.Split(line, -1)}
		for _, name := range v.markers.FindAllString(line, -1) {
			m.names = append(m.names, strings.Trim(name, "@"))
		}
		if plain[line] = true; len(m.names) > 0 {
			marked = append(marked, m)
		}
	}
	var out strings.Builder
	for line := range strings.Lines(text) {
		old := strings.TrimSpace(line)
		for _, m := range marked {
			found, ok := m.match(old)
			if !ok || plain[old] || old == "" {
				continue
			}
			changed := m.texts[0]
			for i, name := range m.names {
				changed += change(name, found[i]) + m.texts[i+1]
			}
			if changed != old {
				line = strings.Replace(line, old, changed, 1)
				break
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

// restore turns the values of the chosen names in a server's text back into the markers of template.
// The server may hold an earlier secret, which nobody knows any more: that becomes oldSecret(name).
func (v *values) restore(data, template []byte, chosen func(name string) bool, oldSecret func(name string) string) []byte {
	if v == nil || v.markers == nil || isBinary(data) {
		return data
	}
	text := v.rewrite(string(data), template, func(name, found string) string {
		if chosen(name) && slices.Contains(v.spellings(name, 0), found) {
			return marker(name)
		}
		return found
	})
	missing := map[string]int{}
	for _, name := range v.names {
		count := func() int { return bytes.Count(template, []byte(marker(name))) - strings.Count(text, marker(name)) }
		var loose []string // on a line that the template lacks
		if v.isSecret(name) {
			loose = v.spellings(name, minSecretLength)
		} else if chosen(name) && bytes.Contains(template, []byte(marker(name))) && count() > 0 {
			loose = v.spellings(name, minValueLength)
		}
		for _, spelling := range loose {
			text = strings.ReplaceAll(text, spelling, marker(name))
		}
		missing[name] = count()
	}
	return []byte(v.rewrite(text, template, func(name, found string) string {
		if !v.isSecret(name) || missing[name] <= 0 || v.markers.MatchString(found) {
			return found
		}
		missing[name]--
		return oldSecret(name)
	}))
}

// withMarkers returns a server's text as the project would hold it.
func (v *values) withMarkers(data, template []byte) []byte {
	return v.restore(data, template, func(string) bool { return true }, marker)
}

// masked returns a text fit to show: it has the other values, but no secret.
func (v *values) masked(data, template []byte) []byte {
	if v == nil {
		return data
	}
	return v.restore(data, template, v.isSecret, func(name string) string { return "(another value of " + name + ")" })
}

// rendered is the reverse of withMarkers. A marker with no value stays.
func (v *values) rendered(file string, template []byte) []byte {
	if !v.hasMarkers(template) {
		return template
	}
	return v.replace(file, template, func(name string, _ int) string {
		text, _ := v.needed(file, name)
		return text
	})
}

// namesIn returns the names whose markers a text has.
func (v *values) namesIn(template []byte) []string {
	return slices.DeleteFunc(slices.Clone(v.names), func(name string) bool { return !bytes.Contains(template, []byte(marker(name))) })
}
