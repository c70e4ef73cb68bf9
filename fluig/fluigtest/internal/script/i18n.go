package script

import (
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"golang.org/x/text/encoding/charmap"
)

// translationSuffix ends the name of an event in which a process keeps its texts, as Java properties.
const translationSuffix = "_LITERALS"

// properties returns the Portuguese texts of the form or the process.
func (r *Runtime) properties() string {
	if r.form != nil {
		text, _ := charmap.ISO8859_1.NewDecoder().Bytes(r.form.definition.Texts) // every byte is valid
		return string(text)
	}
	for _, source := range r.sources {
		if strings.HasSuffix(source.File, ".POR"+translationSuffix) {
			return source.Code
		}
	}
	return ""
}

var propertyEscapes = strings.NewReplacer(`"`, `\"`, `\:`, ":", `\=`, "=", `\!`, "!")

// newI18n returns a key that has no text as it is.
func newI18n(r *Runtime) any {
	texts := map[string]string{}
	for line := range strings.Lines(r.properties()) {
		key, text, _ := strings.Cut(line, "=")
		text = strings.TrimSpace(text)
		if plain, err := strconv.Unquote(`"` + propertyEscapes.Replace(text) + `"`); err == nil {
			text = plain
		}
		texts[strings.TrimSpace(key)] = text
	}
	translate := func(key string, _ ...any) string {
		if text, ok := texts[key]; ok {
			return text
		}
		return key
	}
	return java.NewObject("i18n", java.Members{"translate": translate, "getTranslation": translate})
}
