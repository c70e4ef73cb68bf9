package admin

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/fluig"
)

const maxPathLength = 8 << 10

// checkPath returns target ready for the wire. It checks the path as a proxy
// and a Java server may read it: decoded, in any case, without ;parameters.
func checkPath(target string) (string, error) {
	refuse := func(reason string) (string, error) {
		return "", fluig.Errorf(fluig.ErrInvalid, "the path is refused: %s", reason).
			WithHint("give a route of the server, such as /process-management/api/v2/processes?pageSize=10")
	}
	if len(target) > maxPathLength {
		return refuse(fmt.Sprintf("it is over %d bytes", maxPathLength))
	}
	path, query, _ := strings.Cut(target, "?")
	decoded := strings.ToLower(unescapeFully(path))
	switch _, malformed := url.PathUnescape(target); {
	case !strings.HasPrefix(path, "/"):
		return refuse("it must start with /, without scheme or host")
	case malformed != nil:
		return refuse("a % must be followed by two hexadecimal digits; write a literal one as %25")
	case strings.ContainsFunc(decoded+query, unicode.IsControl), strings.ContainsAny(decoded, `\#`), strings.ContainsAny(query, `\#`):
		return refuse("it holds a backslash, a # or a control character")
	}
	segments := strings.Split(decoded[1:], "/")
	for i, segment := range segments {
		segment, _, _ = strings.Cut(segment, ";")
		segments[i] = strings.TrimSpace(segment)
		if segments[i] == "." || segments[i] == ".." || segments[i] == "" && i < len(segments)-1 {
			return refuse(`it holds //, or a "." or ".." segment`)
		}
	}
	if reason := forbiddenRoute("/" + strings.Join(segments, "/") + "/"); reason != "" {
		return refuse(reason)
	}
	return escapeUnsafe(target), nil
}

func forbiddenRoute(path string) string {
	const guessesPassword = "it checks a password, and would bypass the protection against account lockout"
	for _, rule := range [...]struct{ part, reason string }{
		{"/login.do/", guessesPassword},
		{"/j_security_check/", guessesPassword},
		{"/license.do/", "it changes the server's licence"},
		{"/api/public/2.0/users/getcurrent/", "it returns the user's password and tokens"},
		{"/ecmservices/downloadlog/", "it returns the headers sent to every registered service, with their secrets"},
		{"/api/public/wcm/oauth/", "it generates OAuth keys"},
	} {
		if strings.Contains(path, rule.part) {
			return rule.reason
		}
	}
	return ""
}

// unescapeFully decodes %XX until nothing is left to decode, and leaves a stray % as it is.
func unescapeFully(text string) string {
	out := make([]byte, 0, len(text))
	for i := range len(text) {
		out = append(out, text[i])
		for len(out) >= 3 && out[len(out)-3] == '%' {
			decoded, err := url.PathUnescape(string(out[len(out)-3:]))
			if err != nil {
				break
			}
			out = append(out[:len(out)-3], decoded...)
		}
	}
	return string(out)
}

// escapeUnsafe escapes what people type as it is, such as spaces and accents, and keeps existing escapes.
func escapeUnsafe(target string) string {
	var out strings.Builder
	for _, b := range []byte(target) {
		if b <= ' ' || b > '~' || strings.IndexByte("\"<>^`{|}", b) >= 0 {
			fmt.Fprintf(&out, "%%%02X", b)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}
