package op

import (
	"encoding/json"
	"fmt"

	"github.com/go-fluig/go-fluig/internal/files/output"
)

// schema is the part of JSON Schema that every client accepts: one type a node,
// items on every array, no references or combinators. The general library's
// type is too slow to encode for start-up.
type schema struct {
	Type        string          `json:"type"`
	Description string          `json:"description,omitempty"`
	Enum        []string        `json:"enum,omitempty"`
	Minimum     json.Number     `json:"minimum,omitempty"`
	Maximum     json.Number     `json:"maximum,omitempty"`
	Default     any             `json:"default,omitempty"`
	Items       *schema         `json:"items,omitempty"`
	Properties  json.RawMessage `json:"properties,omitempty"` // in the order declared
	Required    []string        `json:"required,omitempty"`
}

// Schema describes the arguments that an agent may give. envs, if any, are the environments to offer.
func (o *Op) Schema(envs []string) json.RawMessage {
	fields := o.ToolFields()
	if o.Env != EnvNone && len(envs) > 0 {
		fields[0].Help, fields[0].Enum = "Environment", envs
	}
	data, _ := output.Marshal(objectSchema(fields)) // tests encode every declaration
	return data
}

// ToolFields are the [Op.Fields] that agents have.
func (o *Op) ToolFields() []Field {
	fields := make([]Field, 0, len(o.Fields()))
	for _, f := range o.Fields() {
		if !f.ShellOnly {
			f.Required = f.Required || f.requiredOfAgents
			fields = append(fields, f)
		}
	}
	return fields
}

func objectSchema(fields []Field) *schema {
	s := &schema{Type: "object", Properties: json.RawMessage("{")}
	for i, f := range fields {
		if i > 0 {
			s.Properties = append(s.Properties, ',')
		}
		property, _ := output.Marshal(f.schema())
		s.Properties = fmt.Appendf(s.Properties, "%q:%s", f.Name, property)
		if f.Required {
			s.Required = append(s.Required, f.Name)
		}
	}
	s.Properties = append(s.Properties, '}')
	return s
}

func (f Field) schema() *schema {
	types := [...]string{String: "string", Bool: "boolean", Integer: "integer", Identifier: "string", Number: "number",
		List: "array", Struct: "object", TextMap: "object", AnyObject: "object"}
	s := &schema{Type: types[f.Kind]}
	switch f.Kind {
	case Struct:
		s = objectSchema(f.Members)
	case List:
		s.Items = f.Item.schema()
	default:
	}
	s.Description, s.Enum, s.Minimum, s.Maximum = f.Help, f.Enum, json.Number(f.Min), json.Number(f.Max)
	if (f.Min == "0" || f.Min == "1") && f.Max == "" { // no model needs to be told, and the tool list must stay short
		s.Minimum = ""
	}
	if f.Min != "" && f.Max != "" { // some clients strip bounds
		s.Description += fmt.Sprintf(" (%s to %s)", f.Min, f.Max)
	}
	if f.Default != "" && s.Type == "string" {
		s.Default = f.Default
	} else if f.Default != "" {
		s.Default = f.defaultValue()
	}
	return s
}
