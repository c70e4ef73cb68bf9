package op

import (
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// A hint names an option as "--flag (argument)", as the library cannot know who will read it.
var (
	optionInHint  = lazy.Regexp(`--([a-z-]+)( [A-Z]+)?( \([a-z][A-Za-z]*(?:: true)?\))?`)
	commandInHint = lazy.Regexp(`\bfluig [a-z-]+( [a-z-]+)?`)
)

// ForShell words a failure for the command line, which has no use for the names of arguments.
func (f Failure) ForShell() Failure {
	f.Hint = optionInHint().ReplaceAllString(f.Hint, "--$1$2")
	return f
}

// forAgent words a failure of o with the arguments and tools that an agent has.
func (f Failure) forAgent(o *Op) Failure {
	fields := o.ToolFields()
	f.Hint = optionInHint().ReplaceAllStringFunc(f.Hint, func(option string) string {
		parts := optionInHint().FindStringSubmatch(option)
		if parts[3] != "" {
			return strings.Trim(parts[3], " ()")
		}
		if i := slices.IndexFunc(fields, func(own Field) bool { return own.Flag == parts[1] }); i >= 0 {
			return fields[i].Name
		}
		return option // a setting of whoever runs the server
	})
	f.Hint = commandInHint().ReplaceAllStringFunc(f.Hint, func(words string) string { return o.withToolName(words, f.Hint) })
	return f
}

// withToolName replaces the command that words start with. One in backquotes is meant for the user.
func (o *Op) withToolName(words, hint string) string {
	if o.Siblings == nil || strings.Contains(hint, "`"+words) {
		return words
	}
	for _, other := range o.Siblings() {
		if rest, found := strings.CutPrefix(words+" ", "fluig "+other.Command+" "); found && other.Exposure != ShellOnly {
			return strings.TrimSpace(other.Tool + " " + rest)
		}
	}
	return words
}
