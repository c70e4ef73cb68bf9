package console

import (
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/op"
)

var plainWord = lazy.Regexp(`^[\pL\d_/][\pL\d_.,:/=@-]*$|^--[a-z=-]*$`)

// commandOf spells a call for a POSIX shell. It leaves out what confirms a write.
func commandOf(o *op.Op, args op.Args) string {
	shown := op.Args{}
	for name, value := range args {
		if name == "env" || !isSetByPage(o, name) {
			shown[name] = value
		}
	}
	words := append([]string{"fluig"}, o.CommandLine(shown)...)
	for _, f := range o.Fields() {
		if f.File != "" && f.Flag == "" && f.Arg == "" && args[f.Name] != nil { // the command takes this text only from a file
			words = slices.Insert(words, 1+len(strings.Fields(o.Command)), "--"+f.File, "FILE")
		}
	}
	for i, word := range words {
		if !plainWord().MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}

func (c *Console) command(w http.ResponseWriter, _ *http.Request, m message) {
	if o := m.operation(w); o != nil {
		reply(w, commandOf(o, m.Args))
	}
}

// arguments turns the words that a command gives for each argument into the values of a form.
func (c *Console) arguments(w http.ResponseWriter, _ *http.Request, m message) {
	m.Args = op.Args{}
	o := m.operation(w)
	if o == nil {
		return
	}
	for _, f := range slices.DeleteFunc(formFields(o), func(f op.Field) bool { return len(m.Words[f.Name]) == 0 }) {
		value, err := f.FromWords(m.Words[f.Name])
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		m.Args[f.Name] = value
	}
	reply(w, m.Args)
}
