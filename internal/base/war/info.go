package war

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Info is the content of application.info.
type Info map[string]string

// The values of application.type that can be deployed.
const (
	Widget = "widget"
	Layout = "layout"
)

var (
	continuation = lazy.Regexp(`(?m)^([ \t]*[^#!\s].*[^\\\n](?:\\\\)*)\\\n[ \t]*`)
	property     = lazy.Regexp(`(?m)^[ \t]*([^#!\s=:][^\s=:]*)[ \t]*[=:]?[ \t]*(.*)$`)
	escape       = lazy.Regexp(`\\(u[0-9a-fA-F]{4}|.)`)
	validCode    = lazy.Regexp(`^\w[\w.-]{0,99}$`)
	xmlComment   = lazy.Regexp(`(?s)<!--.*?-->`)
	contextRoot  = lazy.Regexp(`<context-root>\s*/?([^<\s]*?)/?\s*</context-root>`)
	validRoot    = lazy.Regexp(`^\w[\w.-]*(/\w[\w.-]*)*$`)
)

// ParseInfo reads Java's properties syntax.
func ParseInfo(data []byte) Info {
	text := strings.NewReplacer("\ufeff", "", "\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(string(data), "\ufffd"))
	for continuation().MatchString(text) {
		text = continuation().ReplaceAllString(text, "$1")
	}
	info := Info{}
	for _, match := range property().FindAllStringSubmatch(text, -1) {
		info[match[1]] = strings.TrimSpace(escape().ReplaceAllStringFunc(match[2], unescape))
	}
	return info
}

func unescape(sequence string) string {
	if text, err := strconv.Unquote(`"` + sequence + `"`); err == nil {
		return text
	}
	return sequence[1:]
}

// Code identifies the package on a server.
func (i Info) Code() string { return i["application.code"] }

// Type is [Widget] or [Layout] in a valid package.
func (i Info) Type() string { return strings.ToLower(i["application.type"]) }

// Check reports what keeps a package with this information from being deployed.
func (i Info) Check() error {
	switch {
	case i.Code() == "":
		return errors.New("application.code is missing")
	case !IsCode(i.Code()):
		return fmt.Errorf("application.code is %q; use up to 100 letters, digits and _, without accents", i.Code())
	case i.Type() != Widget && i.Type() != Layout:
		return fmt.Errorf("application.type is %q, and must be widget or layout", i["application.type"])
	}
	return nil
}

// IsCode reports whether text can be the code of a package, and so part of a file name and a URL.
func IsCode(text string) bool { return validCode().MatchString(text) }

// ContextRoot returns the path, such as /news, under which jboss-web.xml has a package served.
func ContextRoot(jbossWeb []byte) (string, error) {
	match := contextRoot().FindSubmatch(xmlComment().ReplaceAll(jbossWeb, nil))
	if match == nil || !validRoot().Match(match[1]) {
		return "", errors.New("jboss-web.xml must give a path for the package, as in <context-root>/CODE</context-root>")
	}
	return "/" + string(match[1]), nil
}
