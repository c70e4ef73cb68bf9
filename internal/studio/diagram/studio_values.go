package diagram

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/xmltree"
)

// harmless has the attributes that we can convert only while they have this value.
var harmless = map[string]string{"signalId": "0", "loopType": "0", "keyWord": "", "expression": "", "activeProcess": "true"}

// runTypes is how a diagram spells the unit of a timer.
var runTypes = []string{"MINUTE", "HOUR", "DAY"}

func (t table) hasAttr(name string) bool {
	return slices.ContainsFunc(t, func(f field) bool { return f.attr == name })
}

func (r *studioReader) checkAttrs(e *element, t table, kinds []*listKind, others ...string) {
	for _, a := range e.Attrs {
		name := a.Name.Local
		want, limited := harmless[name]
		switch {
		case name == "id", name == "name", t.hasAttr(name), slices.Contains(others, name), limited && a.Value == want,
			slices.ContainsFunc(kinds, func(k *listKind) bool { return k.attr == name }):
		case name == properties.attr:
			if a.Value != "<list/>" && len(r.nested(e, name).Items()) > 0 {
				r.refuse(e, "extended fields are supported only on the process")
			}
		default:
			r.refuse(e, "%s=%.40q is not supported", name, a.Value)
		}
	}
}

// checkPlain refuses the characters that Studio may or may not escape.
func (r *studioReader) checkPlain(e *element, what, value string) {
	if i := strings.IndexAny(value, `&<>"'`); i >= 0 {
		r.refuse(e, "%s has the character %c, and how Studio writes it there is not known", what, value[i])
	}
}

// nested parses the XML inside an attribute. It is nil when there is none.
func (r *studioReader) nested(e *element, attr string) *element {
	value := e.Attr(attr)
	if strings.TrimSpace(value) == "" {
		return nil
	}
	root, err := xmltree.Parse([]byte(value))
	if err != nil {
		r.refuse(e, "its %s is malformed: %v", attr, err)
	}
	return root
}

func (r *studioReader) items(e, list *element, class string) []*element {
	for _, item := range list.Items() {
		if item.Name != class {
			r.refuse(e, "a %s is not supported", item.Name)
		}
	}
	return list.Items()
}

// item reads the fields of a nested object.
func (r *studioReader) item(e, item *element, t table, others ...string) settings {
	for _, c := range item.Items() {
		if !t.hasAttr(c.Name) && !slices.Contains(others, c.Name) {
			r.refuse(e, "%s in a %s is not supported", c.Name, item.Name)
		}
	}
	return r.settings(e, item, t)
}

// settings reads the attributes of e, or the children of an object that is nested in one of them.
func (r *studioReader) settings(e, from *element, t table) settings {
	s := make(settings, len(t))
	for _, f := range t {
		var value string
		var found bool
		var child *element
		if from == e {
			value, found = e.LookupAttr(f.attr)
		} else if child = from.Child(f.attr); child != nil {
			value, found = child.Text, true
		}
		switch {
		case !found || value == "" && f.zero() != "":
			value = f.studio
		case f.unit == unitController:
			if from == e {
				child = r.nested(e, f.attr)
			}
			value = r.assignment(e, child).configuration()
		default:
			value = r.value(e, f, value)
		}
		if value != absent {
			s[f.xml] = value
		}
	}
	return s
}

func (r *studioReader) value(e *element, f field, value string) string {
	n, err := strconv.ParseFloat(value, 64)
	valid := err == nil && math.Abs(n) <= math.MaxInt32
	switch {
	case f.xml == "runType":
		code := slices.Index(runTypes, value)
		if valid = code >= 0; valid {
			value = strconv.Itoa(code)
		}
	case f.unit == unitFlag:
		valid = value == "true" || value == "false"
	case f.unit == unitDuration && valid:
		value = strconv.Itoa(int(math.Round(n * 60)))
	case f.unit != unitNumber && f.unit != unitDuration:
		valid = true
	}
	if !valid {
		r.refuse(e, "%s=%.40q is not supported", f.attr, value)
	}
	return value
}

func (r *studioReader) assignment(e, c *element) assignment {
	if c == nil {
		return assignment{}
	}
	class := strings.TrimPrefix(cmp.Or(c.Attr("class"), c.Name), controllerClass)
	kind := first(assigners, func(a *assigner) bool { return a.class == class })
	switch {
	case class == "Custom":
		return assignment{mechanism: c.Value("mechanismName")}
	case class == "Associated":
		a := assignment{mechanism: byCombined, join: c.Value("type")}
		for _, part := range c.Child("controllers").Items() {
			a.parts = append(a.parts, r.assignment(e, part))
		}
		return a
	case kind == nil:
		r.refuse(e, "the assignment %s is not supported", class)
		return assignment{}
	}
	a := assignment{
		mechanism: kind.mechanism, target: c.Value(kind.child),
		onlyWorkGroup: c.Value("onlyWorkGroup") == "true", communities: c.Value("includeCommunityGroups") == "true",
	}
	r.checkPlain(e, "its assignment", a.target)
	if a.mechanism == byExecutor {
		a.target = strconv.Itoa(numberOf(r.shape(e, a.target)))
		if which, err := strconv.Atoi(cmp.Or(c.Value("returns"), "0")); err == nil && which >= 0 && which < len(executors) {
			a.which = executors[which]
		} else {
			r.refuse(e, "returns=%.40q is not supported", c.Value("returns"))
		}
	}
	return a
}

func (r *studioReader) lists(e *element, kinds []*listKind) lists {
	all := lists{}
	for _, kind := range kinds {
		add := func(list *element, app string) {
			for _, item := range r.items(e, list, kind.item) {
				s := r.item(e, item, kind.fields, "id", "cardIndex", "companyId", "processId", "version")
				switch kind {
				case appSettings:
					s["appKey"] = app
				case descriptors:
					s["slotId"] = strconv.Itoa(len(all[kind]) + 1)
				case fieldMaps:
					if slices.ContainsFunc(all[kind], func(o settings) bool { return maps.Equal(o, s) }) {
						continue
					}
				}
				all[kind] = append(all[kind], s)
			}
		}
		root := r.nested(e, kind.attr)
		if kind != appSettings {
			add(root, "")
			continue
		}
		for _, entry := range r.items(e, root, "entry") {
			add(entry.Child("list"), entry.Value("string"))
		}
	}
	return all
}
