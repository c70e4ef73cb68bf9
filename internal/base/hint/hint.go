// Package hint lets the hint of an error name an argument or a command without
// knowing who will read it:
//
//	err.WithHint("set %s to take the task first", hint.Arg("take").InGo("MoveOptions.Take"))
//
// A Go program reads MoveOptions.Take, the shell --take, and an agent take: true.
// Only hints work this way, so a message names no argument.
package hint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Name is an argument or a command. The command line's word for it is its identity.
type Name struct {
	Flag    string // such as "take"; empty for a command
	Command string // such as "request why"
	Rest    string // what follows it: a placeholder such as FILE, or a command's operands
	goName  string
}

// Arg names the argument that has this flag. A placeholder may follow, as in "out FILE".
func Arg(flag string) Name {
	flag, rest, _ := strings.Cut(flag, " ")
	return Name{Flag: flag, Rest: rest}
}

// Command names an operation, such as "request why", and what to run it on.
func Command(command string, operands ...any) Name {
	return Name{Command: command, Rest: strings.TrimSpace(fmt.Sprintln(operands...))}
}

// InGo adds the field or method that a Go program uses. Every hint of a public package needs it.
func (n Name) InGo(name string) Name {
	n.goName = name
	return n
}

// Shell returns what a person types.
func (n Name) Shell() string {
	if n.Flag != "" {
		return strings.TrimSpace("--" + n.Flag + " " + n.Rest)
	}
	return strings.TrimSpace("fluig " + n.Command + " " + n.Rest)
}

// String returns the name for a Go program.
func (n Name) String() string { return cmp.Or(n.goName, n.Shell()) }

// Text is a hint whose names have not been spelled yet. It can be an operand of another hint.
type Text struct {
	format   string
	operands []any
}

// Format is like [fmt.Sprintf]. An operand may be a [Name] or a [Text], printed with %s.
func Format(format string, operands ...any) Text {
	if false {
		_ = fmt.Sprintf(format, operands...) // makes go vet check the callers
	}
	return Text{format, operands}
}

// Of returns the outermost hint in the chain of err, or an empty text.
func Of(err error) Text {
	text, _ := errors.AsType[Text](err)
	return text
}

// Spell returns the text with each name as spell writes it.
func (t Text) Spell(spell func(Name) string) string {
	operands := slices.Clone(t.operands)
	for i, operand := range operands {
		switch operand := operand.(type) {
		case Name:
			operands[i] = spell(operand)
		case Text:
			operands[i] = operand.Spell(spell)
		}
	}
	return fmt.Sprintf(t.format, operands...)
}

// Shell returns the text for the command line.
func (t Text) Shell() string { return t.Spell(Name.Shell) }

// Error returns the text for a Go program. Text is an error so that [errors.As] can find it.
func (t Text) Error() string { return t.Spell(Name.String) }
