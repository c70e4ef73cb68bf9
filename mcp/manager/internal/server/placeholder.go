package server

import "github.com/go-fluig/go-fluig/internal/base/lazy"

// Placeholder matches a value that only the client knows, such as its ${workspaceFolder}, and captures its name.
// A definition spells it ${client:workspaceFolder}, to tell it from a variable.
var Placeholder = lazy.Regexp(`\$\{client:([^}]+)\}`)

// ClientRef writes a [Placeholder].
func ClientRef(name string) string { return "${client:" + name + "}" }

// MapPlaceholders replaces each placeholder of d by what value returns for its name.
func MapPlaceholders(d Definition, value func(name string) string) Definition {
	return Map(d, func(text string) string {
		return Placeholder().ReplaceAllStringFunc(text, func(found string) string { return value(Placeholder().FindStringSubmatch(found)[1]) })
	})
}
