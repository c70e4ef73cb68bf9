package web

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// The OAuth 1.0a application of every stand-in. It acts as the administrator.
const (
	ConsumerKey    = "demo-consumer"
	ConsumerSecret = "demo-consumer-secret"
	AccessToken    = "demo-token"
	AccessSecret   = "demo-token-secret"
)

const oauthWindow = 5 * time.Minute

// oauthUser verifies a signature as RFC 5849 describes. A nonce works once.
func (c *Call) oauthUser(header string) *store.User {
	params := url.Values{}
	for pair := range strings.SplitSeq(header, ",") {
		name, quoted, _ := strings.Cut(strings.TrimSpace(pair), "=")
		value, err := url.PathUnescape(strings.Trim(quoted, `"`))
		if err != nil {
			return nil
		}
		params.Set(name, value)
	}
	signature, nonce := params.Get("oauth_signature"), params.Get("oauth_nonce")
	params.Del("oauth_signature")
	params.Del("realm")
	signedAt := time.Unix(int64(kit.AtoiOr(params.Get("oauth_timestamp"), 0)), 0)
	if params.Get("oauth_consumer_key") != ConsumerKey || params.Get("oauth_token") != AccessToken ||
		params.Get("oauth_signature_method") != "HMAC-SHA1" || time.Since(signedAt).Abs() > oauthWindow ||
		nonce == "" || c.Holder("nonce", nonce) != nil || signature != c.oauthSignature(params) {
		return nil
	}
	c.Grant("nonce", nonce, store.AdminLogin, 2*oauthWindow)
	return c.UserByLogin(store.AdminLogin)
}

func (c *Call) oauthSignature(params url.Values) string {
	sources := []url.Values{params, c.Query}
	if strings.HasPrefix(c.Request.Header.Get("Content-Type"), "application/x-www-form-urlencoded") {
		form, _ := url.ParseQuery(string(c.Body)) // what cannot be parsed fails the signature
		sources = append(sources, form)
	}
	var pairs []string
	for _, source := range sources {
		for name, values := range source {
			for _, value := range values {
				// NUL sorts first, so pairs order by name and then by value.
				pairs = append(pairs, percentEncode(name)+"\x00"+percentEncode(value))
			}
		}
	}
	slices.Sort(pairs)
	scheme := "http"
	if c.Request.TLS != nil || c.Request.URL.Scheme == "https" {
		scheme = "https"
	}
	base := c.Request.Method + "&" + percentEncode(scheme+"://"+strings.ToLower(c.Request.Host)+c.Request.URL.EscapedPath()) +
		"&" + percentEncode(strings.ReplaceAll(strings.Join(pairs, "&"), "\x00", "="))
	mac := hmac.New(sha1.New, []byte(ConsumerSecret+"&"+AccessSecret))
	mac.Write([]byte(base))
	return base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func percentEncode(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
