package script

import (
	"strings"

	"github.com/dop251/goja"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
)

func newLog(r *Runtime) any     { return r.logger("log", "debug info warn error fatal dir") }
func newConsole(r *Runtime) any { return r.logger("console", "log debug info warn error dir") }

func (r *Runtime) logger(name, methods string) java.Object {
	members := java.Members{}
	for method := range strings.FieldsSeq(methods) {
		members[method] = func(values ...goja.Value) { r.log(method, values) }
	}
	return java.NewObject(name, members)
}

func (r *Runtime) log(method string, values []goja.Value) {
	const maxLength = 64 << 10
	if r.env.Hooks.Log == nil {
		return
	}
	words := make([]string, len(values))
	for i, value := range values {
		if _, isObject := value.(*goja.Object); isObject && method == "dir" {
			words[i] = java.JSON(java.Unwrap(value))
		} else {
			words[i] = value.String()
		}
	}
	text := strings.Join(words, " ")
	if len(text) > maxLength {
		text = strings.ToValidUTF8(text[:maxLength], "") + "…"
	}
	level := strings.ToUpper(strings.Replace(method, "log", "info", 1))
	r.env.Hooks.Log(LogLine{level, text, r.position(r.vm.CaptureCallStack(3, nil))})
}
