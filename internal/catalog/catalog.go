// Package catalog declares every operation once. Commands, MCP tools, the
// console and the reference pages all come from it.
package catalog

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/internal/op"
)

var defined []*op.Op

// define adds an operation to the catalog. See [op.Define].
func define[In, Out any](spec op.Spec, handle func(context.Context, *op.Call, In) (Out, error)) *op.Op {
	o := op.Define(spec, handle)
	o.Siblings = All
	defined = append(defined, o)
	return o
}

var sorted = sync.OnceValue(func() []*op.Op {
	return slices.SortedFunc(slices.Values(defined), func(a, b *op.Op) int { return cmp.Compare(a.Command, b.Command) })
})

// All returns every operation, in the order of their commands.
func All() []*op.Op { return sorted() }

// Tool returns the operation with that tool name, or nil.
func Tool(name string) *op.Op {
	for _, o := range defined {
		if o.Tool == name {
			return o
		}
	}
	return nil
}

// Nouns describes each group of commands.
var Nouns = map[string]string{
	"card":        "Records of a form",
	"dataset":     "Run and edit datasets",
	"db":          "SQL on Fluig's database",
	"demo":        "The stand-in server behind --env demo",
	"env":         "Your servers and their passwords",
	"event":       "Global events",
	"form":        "Forms, their files and events",
	"ged":         "Documents and folders",
	"group":       "Groups and their members",
	"job":         "Scheduled jobs",
	"mcp":         "Serve MCP, and register MCP servers in agents",
	"mechanism":   "Custom assignment mechanisms",
	"widget":      "Widgets and layouts",
	"process":     "Process definitions, versions and scripts",
	"replacement": "Who stands in for whom",
	"request":     "Requests: the running instances of processes",
	"rest":        "Raw REST calls, with their status",
	"rm":          "TOTVS RM",
	"role":        "Roles and their members",
	"server":      "Server status and monitors",
	"service":     "Web services and databases registered in Fluig",
	"session":     "The login",
	"task":        "Tasks of requests",
	"user":        "Users",
}

// noInput is the input of an operation without arguments.
type noInput struct{}
