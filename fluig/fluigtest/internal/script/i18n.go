package script

import (
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/java"
	"golang.org/x/text/encoding/charmap"
)

// newI18n translates from the form's pt_BR properties. Any other key is returned as it is.
func newI18n(r *Runtime) any {
	texts := map[string]string{}
	if r.form != nil {
		properties, _ := charmap.ISO8859_1.NewDecoder().Bytes(r.form.definition.Texts) // every byte is valid
		for line := range strings.Lines(string(properties)) {
			key, text, _ := strings.Cut(line, "=")
			text = strings.TrimSpace(text)
			if plain, err := strconv.Unquote(`"` + strings.NewReplacer(`"`, `\"`, `\:`, ":", `\=`, "=", `\!`, "!").Replace(text) + `"`); err == nil {
				text = plain
			}
			texts[strings.TrimSpace(key)] = text
		}
	}
	translate := func(key string, _ ...any) string {
		if text, ok := texts[key]; ok {
			return text
		}
		return key
	}
	return java.NewObject("i18n", java.Members{"translate": translate, "getTranslation": translate})
}
