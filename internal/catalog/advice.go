package catalog

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

// action is a piece of advice, as a command and as a tool call.
type action struct {
	Text      string  `json:"text"`
	Command   string  `json:"command"`
	Tool      string  `json:"tool"`
	Arguments op.Args `json:"arguments"`

	call string // what the caller would type or send
}

// actionsFor spells advice for the caller. An agent first gets the tools that it has by default.
func actionsFor(c *op.Call, advice []bpm.Advice) []action {
	actions, extra := []action{}, []action{}
	for _, a := range advice {
		a.Command = slices.Concat(a.Command, []string{"--env", c.Env})
		command := strings.Join(a.Command[:2], " ")
		o := All()[slices.IndexFunc(All(), func(o *op.Op) bool { return o.Command == command })]
		next := action{Text: a.Text, Command: a.CommandLine(), Tool: o.Tool, Arguments: toolArguments(o, a.Command[2:]), call: a.CommandLine()}
		if c.ByAgent() {
			arguments, _ := output.Marshal(next.Arguments) // it holds only text, numbers and booleans
			next.call = o.Tool + " " + string(arguments)
		}
		if c.ByAgent() && o.Exposure == op.Extra {
			next.Text += " (toolset " + o.Toolset + ")"
			extra = append(extra, next)
		} else {
			actions = append(actions, next)
		}
	}
	return append(actions, extra...)
}

// toolArguments reads the operands and flags of a command that we wrote ourselves.
func toolArguments(o *op.Op, words []string) op.Args {
	args, fields := op.Args{}, o.ToolFields()
	operands := slices.DeleteFunc(slices.Clone(fields), func(f op.Field) bool { return f.Arg == "" })
	for i := 0; i < len(words); i++ {
		var f op.Field
		if len(operands) > 0 {
			f, operands = operands[0], operands[1:]
		} else if f = fields[slices.IndexFunc(fields, func(f op.Field) bool { return "--"+f.Flag == words[i] })]; f.Kind != op.Bool {
			i++
		}
		_, notNumber := strconv.Atoi(words[i])
		switch {
		case f.Kind == op.Bool:
			args[f.Name] = true
		case f.Kind == op.List:
			args[f.Name] = []string{words[i]}
		case f.Kind == op.Integer && notNumber == nil:
			args[f.Name] = json.Number(words[i])
		default:
			args[f.Name] = words[i]
		}
	}
	return args
}

func adviceText(actions []action, separator string) string {
	lines := make([]string, len(actions))
	for i, a := range actions {
		lines[i] = a.Text + ": " + a.call
	}
	return strings.Join(lines, separator)
}
