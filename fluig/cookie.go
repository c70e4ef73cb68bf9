package fluig

import (
	"regexp"
	"strings"
	"unicode"
)

type cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Path  string `json:"path,omitempty"`
}

func (c cookie) opensSession() bool { return c.Name == "JSESSIONIDSSO" || c.Name == "jwt.token" }

// parseCookies keeps the name=value pieces, so a leading "Cookie:" or progress text is ignored.
func parseCookies(output string) []cookie {
	pair := regexp.MustCompile(`^([A-Za-z0-9_.-]+)=(.+)$`)
	var cookies []cookie
	for _, piece := range strings.FieldsFunc(output, func(r rune) bool {
		return r == ';' || r == '\uFEFF' || unicode.IsSpace(r) || unicode.IsControl(r)
	}) {
		if m := pair.FindStringSubmatch(piece); m != nil {
			cookies = append(cookies, cookie{Name: m[1], Value: m[2]})
		}
	}
	return cookies
}
