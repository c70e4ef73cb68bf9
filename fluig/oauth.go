package fluig

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// authorization signs a request as RFC 5849 says. The usual library signs only
// the first value of a repeated key, and Fluig repeats keys for every list.
func (k OAuthKeys) authorization(method string, u *url.URL, form url.Values, timestamp, nonce string) string {
	oauth := map[string]string{
		"oauth_consumer_key": k.ConsumerKey, "oauth_token": k.Token, "oauth_signature_method": "HMAC-SHA1",
		"oauth_timestamp": timestamp, "oauth_nonce": nonce, "oauth_version": "1.0",
	}
	var pairs []string
	add := func(name, value string) { pairs = append(pairs, oauthEscape(name)+"\x00"+oauthEscape(value)) }
	for name, value := range oauth {
		add(name, value)
	}
	for _, values := range []url.Values{u.Query(), form} {
		for name, list := range values {
			for _, value := range list {
				add(name, value)
			}
		}
	}
	slices.Sort(pairs) // NUL sorts a name before any longer name that starts with it
	parameters := strings.ReplaceAll(strings.Join(pairs, "&"), "\x00", "=")

	mac := hmac.New(sha1.New, []byte(oauthEscape(k.ConsumerSecret)+"&"+oauthEscape(k.TokenSecret)))
	mac.Write([]byte(method + "&" + oauthEscape(origin(u)+u.EscapedPath()) + "&" + oauthEscape(parameters)))
	oauth["oauth_signature"] = base64.StdEncoding.EncodeToString(mac.Sum(nil))

	var fields []string
	for _, name := range slices.Sorted(maps.Keys(oauth)) {
		fields = append(fields, name+`="`+oauthEscape(oauth[name])+`"`)
	}
	return "OAuth " + strings.Join(fields, ", ")
}

func oauthEscape(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }

// origin is the scheme and host in lower case, without a default port.
func origin(u *url.URL) string {
	defaultPort := ":80"
	if u.Scheme == "https" {
		defaultPort = ":443"
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
}
