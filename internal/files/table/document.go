package table

import (
	"encoding/json"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// listAsLines turns a list as the commands print it in JSON, {"items": [...]}, into JSON Lines.
func listAsLines(text string) (lines string, isList bool) {
	var list struct{ Items []jsontext.Value }
	if !strings.HasPrefix(text, "{") || json.Unmarshal([]byte(text), &list) != nil || list.Items == nil {
		return "", false
	}
	var out strings.Builder
	for _, item := range list.Items {
		_ = item.Compact() // it was just parsed
		out.Write(append(item, '\n'))
	}
	return out.String(), true
}
