package fluig

import (
	"encoding/json"
	"encoding/xml"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// Masking a shorter secret would also mask ordinary words, which would reveal it.
const minSecretLength = 5

// A long-lived client gets many cookies, and the old ones no longer work.
const maxRememberedCookies = 64

var sessionCookiePair = lazy.Regexp(`(JSESSIONID(?:SSO)?|jwt\.token|j_password)=[^\s;&"'<\\]+`)

// secrets remembers what must never be shown.
type secrets struct {
	mu          sync.RWMutex
	credentials []string
	cookies     []string
}

// add remembers each value in every encoding in which it is sent.
func (s *secrets) add(values ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range values {
		if len(value) < minSecretLength {
			continue
		}
		var inXML strings.Builder
		_ = xml.EscapeText(&inXML, []byte(value))
		inJSON, _ := json.Marshal(value)
		for _, form := range []string{inXML.String(), string(inJSON[1 : len(inJSON)-1]), url.QueryEscape(value), value} {
			if !slices.Contains(s.credentials, form) {
				s.credentials = append(s.credentials, form)
			}
		}
	}
}

func (s *secrets) addCookies(cookies []cookie) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range cookies {
		if c.opensSession() && len(c.Value) >= minSecretLength && !slices.Contains(s.cookies, c.Value) {
			s.cookies = append(s.cookies, c.Value)
		}
	}
	s.cookies = s.cookies[max(0, len(s.cookies)-maxRememberedCookies):]
}

func (s *secrets) mask(text string) string {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, secret := range slices.Concat(s.cookies, s.credentials) {
		text = strings.ReplaceAll(text, secret, "***")
	}
	return sessionCookiePair().ReplaceAllString(text, "$1=***")
}

// Redact masks the client's passwords, keys and cookies in text.
func (c *Client) Redact(text string) string { return c.secrets.mask(text) }

// Conceal adds values to those that [Client.Redact] masks. It skips any that has fewer than five bytes.
func (c *Client) Conceal(values ...string) { c.secrets.add(values...) }
