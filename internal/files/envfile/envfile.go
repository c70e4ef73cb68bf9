// Package envfile reads files of NAME=value lines.
package envfile

import (
	"fmt"
	"strings"

	"github.com/joho/godotenv"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Variable is one line of a file.
type Variable struct{ Name, Value string }

// Parse returns the variables in order. An error does not show its line, which may hold a password.
func Parse(text string) (variables []Variable, err error) {
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		variable, ok := parseLine(line)
		if !ok {
			return nil, fmt.Errorf("line %d: expected NAME=value", i+1)
		}
		if variable.Name != "" {
			variables = append(variables, variable)
		}
	}
	return variables, nil
}

// quotedProgram matches a command whose quotes are around its program only: NAME_CMD="C:\a b\get.exe" fluig.
var quotedProgram = lazy.Regexp(`^\s*(?:export\s+)?(\w+_CMD(?:_\w+)?)\s*=\s*((?:"[^"]+"|'[^']+')\s+[^#\s].*?)(?:\s+#[^"']*)?\s*$`)

// parseLine keeps $ and \ literal. The parser would expand them, which
// changes passwords, and so costs login attempts, and breaks Windows paths.
func parseLine(line string) (Variable, bool) {
	if match := quotedProgram().FindStringSubmatch(line); match != nil {
		return Variable{match[1], match[2]}, true
	}
	const dollar, backslash = "\uFDD0", "\uFDD1" // noncharacters, which no text holds
	variables, err := godotenv.Unmarshal(strings.NewReplacer("$", dollar, `\`, backslash).Replace(line))
	if err != nil || len(variables) > 1 {
		return Variable{}, false
	}
	for name, value := range variables {
		return Variable{name, strings.NewReplacer(dollar, "$", backslash, `\`).Replace(value)}, name != "" && !strings.ContainsAny(name, " \t")
	}
	return Variable{}, true
}
