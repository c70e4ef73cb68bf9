package fluig

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var (
	headerName = lazy.Regexp(`^[A-Za-z0-9_-]+$`)
	// The client sets these itself. They say who is calling, or how to read the message.
	reservedHeader = lazy.Regexp(`(?i)^(Host|Cookie|Authorization|X-Personification-UserCode|Accept|Accept-Encoding|SOAPAction|Connection|Transfer-Encoding|Content-.*)$`)
	secretHeader   = lazy.Regexp(`(?i)secret|token|key|auth|pass`)
)

// headers reads "Name: value" pairs, separated by | or by line breaks. A User-Agent holds commas and semicolons.
func (e *envReader) headers(name string) http.Header {
	var header http.Header
	for pair := range strings.FieldsFuncSeq(e.text(name), func(r rune) bool { return r == '|' || r == '\n' }) {
		key, value, found := strings.Cut(pair, ":")
		switch {
		case strings.TrimSpace(pair) == "":
			continue
		case !found: // the text is not repeated, because it may be a secret
			e.problems = append(e.problems, e.own(name)+` must be written as "Name: value | Other-Name: value"`)
			return nil
		case header == nil:
			header = http.Header{}
		}
		header.Add(strings.TrimSpace(key), strings.TrimSpace(value))
	}
	return header
}

func (c Config) headerProblems() (problems []string) {
	variable := c.variable("FLUIG_HEADERS")
	for _, name := range slices.Sorted(maps.Keys(c.Header)) {
		switch {
		case !headerName().MatchString(name):
			problems = append(problems, variable+" has a header name with something other than letters, digits, - and _")
		case reservedHeader().MatchString(name):
			problems = append(problems, fmt.Sprintf("%s cannot set %s, because the client sets that header itself", variable, name))
		case strings.ContainsFunc(strings.Join(c.Header[name], ""), unicode.IsControl):
			problems = append(problems, fmt.Sprintf("%s has a control character in the value of %s", variable, name))
		}
	}
	return problems
}

// headerSecrets returns the values of the headers whose names suggest a credential.
func (c Config) headerSecrets() (values []string) {
	for name, list := range c.Header {
		if secretHeader().MatchString(name) {
			values = append(values, list...)
		}
	}
	return values
}

func (a *account) firewallHint() string {
	return "a firewall may have answered instead of Fluig; if it wants a browser's headers, set " + a.config.variable("FLUIG_HEADERS") +
		"='User-Agent: Mozilla/5.0 | Referer: " + a.config.Host + "/portal/home'"
}
