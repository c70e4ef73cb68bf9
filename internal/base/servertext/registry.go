package servertext

import (
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

var (
	secretProperty = lazy.Regexp(`(?i)((?:pass|pwd|senha|secret|token|key|auth|sig|credential)[\w.-]*\s*=\s*)(?:\{(?:[^}]|\}\})*\}|[^;]*)`)
	userInfo       = lazy.Regexp(`(?i)(:thin:|:oci8?:|//)[^@].*@`)

	registrySecret = lazy.Regexp(`("(?:userPass|password|passwordConfirmation|custom|consumerSecret|clientSecret|tokenAccess|tokenSecret|refreshToken` +
		`|extraParameters|wssXmlConfig)"\s*:\s*")(?:[^"\\]|\\.)+`)
	registryAddress = lazy.Regexp(`("(?:dataServiceURL|domain|url|serviceTestUrl|\w+TokenURL|authorizationURL)"\s*:\s*")((?:[^"\\]|\\.)+)`)
)

// MaskURL hides the credentials in an address. It may hide too much, because JDBC URLs have no single grammar.
func MaskURL(url string) string {
	return userInfo().ReplaceAllString(secretProperty().ReplaceAllString(url, "${1}***"), "${1}***@")
}

// MaskRegistry hides the secrets of registered services, which Fluig returns in clear. Other text is left as it is.
func MaskRegistry(text string) string {
	if !strings.Contains(text, `"dataService`) && !strings.Contains(text, `"oAuthVO"`) {
		return text
	}
	text = registrySecret().ReplaceAllString(text, "${1}***")
	return registryAddress().ReplaceAllStringFunc(text, func(member string) string {
		parts := registryAddress().FindStringSubmatch(member)
		return parts[1] + MaskURL(strings.ReplaceAll(parts[2], `\/`, "/"))
	})
}
