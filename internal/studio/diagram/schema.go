package diagram

import (
	"encoding/json"
	"strings"
)

// schema is the part of JSON Schema that we use.
type schema struct {
	Dialect     string             `json:"$schema,omitempty"`
	Ref         string             `json:"$ref,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        string             `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Required    []string           `json:"required,omitempty"`
	Properties  map[string]*schema `json:"properties,omitempty"`
	Others      json.RawMessage    `json:"additionalProperties,omitempty"`
	Items       *schema            `json:"items,omitempty"`
	AnyOf       []*schema          `json:"anyOf,omitempty"`
	Definitions map[string]*schema `json:"definitions,omitempty"`
}

func ref(name string) *schema          { return &schema{Ref: "#/definitions/" + name} }
func typed(name string) *schema        { return &schema{Type: name} }
func anyOf(options ...*schema) *schema { return &schema{AnyOf: options} }
func listOf(item *schema) *schema      { return &schema{Type: "array", Items: item} }
func oneOrMany(item *schema) *schema   { return anyOf(item, listOf(item)) }
func object(required ...string) *schema {
	return &schema{Type: "object", Required: required, Others: json.RawMessage("false")}
}

func mapOf(value *schema) *schema {
	others, _ := json.Marshal(value) // a schema always marshals
	return &schema{Type: "object", Others: others}
}

// with adds a property. Dots in path nest it.
func (s *schema) with(path, help string, value *schema) *schema {
	if s.Properties == nil {
		s.Properties = map[string]*schema{}
	}
	key, rest, nested := strings.Cut(path, ".")
	if !nested {
		value.Description, s.Properties[key] = help, value
		return s
	}
	if s.Properties[key] == nil {
		s.Properties[key] = object()
	}
	s.Properties[key].with(rest, help, value)
	return s
}

func (s *schema) withFields(t table, kinds ...*listKind) *schema {
	for _, f := range filter(t, func(f field) bool { return f.key != "" }) {
		value := map[unit]*schema{
			unitText: ref("text"), unitFlag: typed("boolean"), unitNumber: typed("number"), unitDuration: ref("time"), unitMechanism: ref("assignment"), unitController: nil,
		}[f.unit]
		if f.names != nil {
			value = anyOf(&schema{Enum: f.names}, typed("integer"))
		}
		s.with(f.key, f.help, value)
	}
	for _, kind := range kinds {
		s.with(kind.key, kind.help, oneOrMany(object().withFields(kind.fields)))
	}
	return s
}

func (s *schema) withXML() *schema {
	return s.with("xml", "Fields of Fluig's XML that have no key of their own", mapOf(ref("text")))
}

// Schema returns the JSON Schema of a .process.yaml file, for editors.
func Schema() []byte {
	text, integer := func() *schema { return ref("text") }, func() *schema { return typed("integer") }
	numbers := listOf(integer())
	root := object("id", "steps").withFields(processFields, processLists...).withXML().
		with("id", "Id of the process on a server", text()).
		with("name", "Name that users see", text()).
		with("form", "Dataset name or folder of a form of the project, or a form id", text()).
		with("steps", "The steps, by a key of your choice", mapOf(ref("step"))).
		with("lanes", "The lanes from top to bottom, by key", mapOf(anyOf(text(), object().
			with("name", "Its name", text()).
			with("pool", "A pool holds the lanes that follow it", typed("boolean")).
			with("color", "Six hexadecimal digits", text()).
			with("number", "Its number, if not the next one", integer()).
			with("parent", "Number of its pool, if not the one around it", integer())))).
		with("notes", "Annotations, by key", mapOf(anyOf(text(), object("text").
			with("text", "Its text", text()).
			with("about", "The steps that it points to", oneOrMany(text())).
			with("number", "Its number", integer())))).
		with("looseLinks", "Links without a source, which Studio can leave behind", ref("links")).
		with("scripts", "Code by event id. A file in workflow/scripts wins over it", mapOf(text())).
		with("layout.lanes", "[x, y, width, height] by lane", mapOf(numbers)).
		with("layout.steps", "[x, y] or [x, y, width, height] by step or note", mapOf(numbers)).
		with("layout.links", "By 'FROM -> TO'", mapOf(object().with("number", "Its number", integer()).with("via", "Its bends, each [x, y]", listOf(numbers))))
	root.Dialect, root.Title = "http://json-schema.org/draft-07/schema#", "A Fluig process"
	root.Definitions = map[string]*schema{
		"text":       anyOf(typed("string"), typed("number"), typed("boolean")),
		"time":       {Type: "string", Pattern: durationText().String()},
		"links":      oneOrMany(anyOf(text(), object("to").with("to", "Key of the target", text()).withFields(linkFields).withXML())),
		"assignment": assignmentSchema(),
		"step":       {},
	}
	for _, key := range kindKeys() {
		root.Definitions[key+"Step"] = stepSchema(key)
		root.Definitions["step"].AnyOf = append(root.Definitions["step"].AnyOf, ref(key+"Step"))
	}
	out, _ := json.MarshalIndent(root, "", " ") // a schema always marshals
	return append(out, '\n')
}

func stepSchema(key string) *schema {
	s := object(key).withXML().
		with(key, "Name of the step", ref("text")).
		with("number", "State number, which scripts and open requests depend on", typed("integer")).
		with("lane", "Its lane", ref("text")).
		with("next", "Where it leads", ref("links"))
	for _, t := range filter(stepTypes, func(t *stepType) bool { return t.key == key }) {
		s.withFields(t.fields(), t.lists()...)
		switch {
		case t.decides():
			s.with("when", "The branches, in order of evaluation", oneOrMany(object().withFields(branchFields).withFields(linkFields).withXML().
				with("next", "Key of the target", ref("text")).
				with("rules", "Tests of form fields, instead of if", oneOrMany(object("field").withFields(ruleFields)))))
		case t.class == classTask:
			s.with("onError", "Where a request goes when the last attempt fails", ref("links"))
		case t.code == codeError:
			s.with("attachedTo", "The service whose failure it catches", ref("text"))
		}
	}
	if variants := variantsOf(key); variants != nil {
		s.with("type", "Its variant", &schema{Enum: variants})
	}
	return s
}

func assignmentSchema() *schema {
	s := object().
		with("which", "Which executor, if not the last", &schema{Enum: []string{"first", "last", "all"}}).
		with("onlyWorkGroups", "With groupsOf: only work groups", typed("boolean")).
		with("communities", "With groupsOf: communities too", typed("boolean")).
		with("anyOf", "Users that any of these gives", listOf(ref("assignment"))).
		with("allOf", "Users that all of these give", listOf(ref("assignment"))).
		with("mechanism", "Id of a custom mechanism", ref("text")).
		with("configuration", "With mechanism: its XML as Fluig stores it", ref("text"))
	for _, a := range assigners {
		s.with(a.key, a.help, ref("text"))
	}
	return s
}
