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
	if r.env.Host.Log(level, text); r.env.Hooks.Log != nil {
		r.env.Hooks.Log(LogLine{level, text, r.position(r.vm.CaptureCallStack(3, nil))})
	}
}

// randomAccessFileClass reads server.log, the only file that the stand-in has.
func randomAccessFileClass(r *Runtime) *java.Class {
	return &java.Class{New: func(path any, _ string) java.Object {
		if java.Text(path) != java.LogFolder+"/"+java.LogName {
			java.Raise("java.io.FileNotFoundException", java.Text(path)+" (No such file or directory)")
		}
		return java.NewRandomAccessFile(r.env.Host.LogFile())
	}}
}
