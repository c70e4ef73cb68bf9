package op

import (
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/google/jsonschema-go/jsonschema"
)

// Schema describes the arguments that an agent may give. It keeps to what every
// client accepts: one type a node, items on every array, no references or
// combinators. envs, if any, are the environments to offer.
func (o *Op) Schema(envs []string) *jsonschema.Schema {
	schema := objectSchema(o.toolFields())
	if env := schema.Properties["env"]; env != nil && o.Env != EnvNone && len(envs) > 0 {
		env.Description, env.Enum = "Environment", anyList(envs)
	}
	return schema
}

func (o *Op) toolFields() []Field {
	var fields []Field
	for _, f := range o.Fields() {
		if !f.ShellOnly {
			f.Required = f.Required || f.requiredOfAgents
			fields = append(fields, f)
		}
	}
	return fields
}

func objectSchema(fields []Field) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "object", Properties: map[string]*jsonschema.Schema{}}
	for _, f := range fields {
		schema.Properties[f.Name] = f.schema()
		schema.PropertyOrder = append(schema.PropertyOrder, f.Name)
		if f.Required {
			schema.Required = append(schema.Required, f.Name)
		}
	}
	return schema
}

func (f Field) schema() *jsonschema.Schema {
	types := [...]string{String: "string", Bool: "boolean", Integer: "integer", Identifier: "string", Number: "number",
		List: "array", Struct: "object", TextMap: "object", AnyObject: "object"}
	schema := &jsonschema.Schema{Type: types[f.Kind]}
	switch f.Kind {
	case Struct:
		schema = objectSchema(f.Members)
	case List:
		schema.Items = f.Item.schema()
	}
	schema.Description, schema.Enum = f.Help, anyList(f.Enum)
	if f.Min != "" && f.Max != "" { // some clients strip bounds
		schema.Description += fmt.Sprintf(" (%s to %s)", f.Min, f.Max)
	}
	schema.Minimum, schema.Maximum = bound(f.Min), bound(f.Max)
	if f.Default != "" {
		schema.Default = json.RawMessage(f.Default)
		if schema.Type == "string" {
			schema.Default, _ = marshal(f.Default)
		}
	}
	return schema
}

func bound(text string) *float64 {
	if number, err := strconv.ParseFloat(text, 64); err == nil {
		return &number
	}
	return nil
}

func anyList(texts []string) (list []any) {
	for _, text := range texts {
		list = append(list, text)
	}
	return list
}
