package fluig

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// failure turns an answer that is not data into an error.
func (a *account) failure(req Request, ans *answer) error {
	status := ans.StatusCode
	body := []byte(a.secrets.mask(string(ans.head)))
	e := &Error{Status: status, body: body}
	said := parseComplaint(body)
	switch {
	case ans.isBlockPage():
		e.Code, e.Message = ErrBlocked, "a web filter answered "+req.String()+" instead of the server"
		e.Hint = "try again; if it persists, ask for the host to be allowed, or set FLUIG_IPS"
	case ans.isRedirect():
		e.Code, e.Message = ErrBadAnswer, fmt.Sprintf("%s was redirected to %s, which was not followed", req, cmp.Or(a.redirectElsewhere(ans), "another page"))
		e.Hint = "set the host to the server's final address"
	case status == http.StatusTooManyRequests, status >= http.StatusBadGateway && status <= http.StatusGatewayTimeout:
		e.Code, e.Message = ErrUnavailable, fmt.Sprintf("the server is unavailable (HTTP %d on %s)", status, req)
		e.Hint = "try again later"
	case ans.isHTML() && status != http.StatusUnauthorized:
		e.Code, e.Message = ErrWebPage, fmt.Sprintf("%s gave a web page%s instead of data (HTTP %d)", req, pageTitle(body), status)
		e.Hint = "check that the host is the server's base URL, and that no proxy is in the way"
	default:
		e.describe(req, said)
	}
	switch {
	case status == http.StatusForbidden && e.Code != ErrBlocked && !ans.startsLikeJSON() && !ans.isSOAP() && !a.basic:
		e.Hint = a.userName() + " may lack the permission, or " + a.firewallHint()
	case e.Code == ErrForbidden:
		e.Hint = "the login is valid, but " + a.userName() + " lacks the permission"
	}
	if req.Effect != Write || e.provesNotRun(said) {
		return e
	}
	if status >= http.StatusInternalServerError && !said.fromFluig {
		e.Code = ErrUnavailable // a gateway's error, while Fluig may still be working
	}
	return req.doubt(e)
}

// provesNotRun reports a refusal by Fluig. A gateway, a filter or a rate limiter
// can send its own answer after it has passed the request on.
func (e *Error) provesNotRun(said complaint) bool {
	switch {
	case e.Code == ErrBlocked, e.Code == ErrUnavailable, e.Code == ErrServer, e.Status < http.StatusBadRequest, e.Status == http.StatusRequestTimeout:
		return false
	case e.Code == ErrWebPage: // the application server has pages for a route that is missing, and for a body that is too large
		return e.Status == http.StatusNotFound || e.Status == http.StatusMethodNotAllowed || e.Status == http.StatusRequestEntityTooLarge
	}
	return e.Status < http.StatusInternalServerError || said.fromFluig
}

// userName names the user behind the calls. It sends no request.
func (a *account) userName() string {
	name := a.config.User
	if s, _ := a.sessions.get(); s != nil && (name == "" || a.config.usesOAuth()) { // OAuth keys act as their application user
		s.mu.Lock()
		defer s.mu.Unlock()
		if name = ""; s.Identity != nil {
			name = s.Identity.Code
		}
	}
	if name == "" {
		return "the user behind the " + a.config.Credential() + " credential"
	}
	return "user " + name
}

func (e *Error) describe(req Request, c complaint) {
	e.ServerCode = c.code
	e.Message = cmp.Or(c.text, fmt.Sprintf("%s (HTTP %d on %s)", cmp.Or(c.code, http.StatusText(e.Status)), e.Status, req))
	switch {
	case e.Status == http.StatusUnauthorized, e.Status == http.StatusForbidden, strings.Contains(c.code, "AccessDenied"):
		e.Code = ErrForbidden
	case e.Status == http.StatusNotFound:
		e.Code = ErrNotFound
	case e.Status < http.StatusInternalServerError, c.deliberate:
		e.Code = ErrRefused
	default:
		e.Code = ErrServer
	}
}

// complaint is what an error body says.
type complaint struct {
	code, text string
	deliberate bool // a rule or a script refused, and nothing crashed
	fromFluig  bool // it has the shape of Fluig's errors, or names a Java exception
}

func parseComplaint(body []byte) complaint {
	var fields struct {
		Code, Message, DetailedMessage, Content any
	}
	body = bytes.TrimSpace(body)
	if json.Unmarshal(body, &fields) != nil {
		// A script's throw arrives as plain text inside braces.
		text, thrown := strings.CutPrefix(string(body), "{")
		if thrown {
			text = strings.TrimSuffix(text, "}")
		}
		text = servertext.Clean(text)
		thrown = thrown && !strings.HasPrefix(text, `"`)
		return complaint{text: text, deliberate: thrown, fromFluig: thrown || javaException().Match(body) && !bytes.HasPrefix(body, []byte("<"))}
	}
	asText := func(v any) string { s, _ := v.(string); return servertext.Clean(s) }
	nested, _ := fields.Message.(map[string]any)
	c := complaint{code: cmp.Or(asText(fields.Code), asText(nested["errorCode"]))}
	c.text = cmp.Or(asText(nested["message"]), asText(fields.Message), asText(fields.DetailedMessage))
	if c.code == "" {
		c.text = cmp.Or(c.text, asText(fields.Content))
	}
	c.deliberate = strings.HasPrefix(c.code, "BPM") || strings.HasPrefix(c.code, "FDN") ||
		(c.code == "" && c.text != "" && !strings.Contains(c.text, "Exception"))
	c.fromFluig = nested != nil || fields.Content != nil || strings.HasPrefix(c.code, "BPM") || strings.HasPrefix(c.code, "FDN") || javaException().Match(body)
	return c
}

var javaException = lazy.Regexp(`\wException\b`)

// refusalInside finds the failure that the older route families report inside a 200.
func (a *account) refusalInside(req Request, body []byte) error {
	if !strings.HasPrefix(req.Path, "/ecm/api/rest/") && !strings.HasPrefix(req.Path, "/api/public/") && !strings.HasPrefix(req.Path, "/portal/api/rest/") {
		return nil
	}
	var envelope struct{ Message any }
	_ = json.Unmarshal(body, &envelope) // an array has no message, and bad JSON is reported by the caller
	text, _ := envelope.Message.(string)
	if nested, ok := envelope.Message.(map[string]any); ok {
		if text, _ = nested["message"].(string); nested["type"] == "INFO" {
			text = ""
		}
	}
	if text = servertext.Clean(a.secrets.mask(text)); text == "" {
		return a.failedItems(body)
	}
	return &Error{Code: ErrRefused, Message: text, Status: http.StatusOK}
}

// failedItems reads the answer to a bulk action, whose message is OK even when every item failed.
func (a *account) failedItems(body []byte) error {
	if !bytes.Contains(body, []byte(`"failCount"`)) {
		return nil
	}
	var answer struct{ Content map[string]json.RawMessage }
	var failed, succeeded Int
	if json.Unmarshal(body, &answer) != nil || json.Unmarshal(answer.Content["failCount"], &failed) != nil || failed == 0 {
		return nil //nolint:nilerr // it is not a bulk action
	}
	_ = json.Unmarshal(answer.Content["successCount"], &succeeded) // without it, the items are counted
	var failures []string
	listed := 0
	for _, name := range slices.Sorted(maps.Keys(answer.Content)) {
		var items []map[string]any
		_ = json.Unmarshal(answer.Content[name], &items) // each action has its own name for the list
		for _, item := range items {
			if status, isResult := item["status"]; isResult {
				if listed++; status != "SUCCESS" {
					text, _ := json.Marshal(item)
					failures = append(failures, string(text))
				}
			}
		}
	}
	code, message := ErrPartial, fmt.Sprintf("%d of the items failed, and the others may have been done", failed)
	if succeeded == 0 && listed == len(failures) && (listed > 0 || answer.Content["successCount"] != nil) {
		code, message = ErrRefused, fmt.Sprintf("every item failed (%d)", failed)
	}
	if len(failures) > 0 {
		message += ": " + servertext.Clean(a.secrets.mask(strings.Join(failures, "; ")))
	}
	return &Error{Code: code, Message: message, Status: http.StatusOK}
}

var titleTag = lazy.Regexp(`(?is)<title[^>]*>(.*?)</title>`)

func pageTitle(page []byte) string {
	if m := titleTag().FindSubmatch(page); m != nil {
		return fmt.Sprintf(" titled %q", servertext.Shorten(servertext.Clean(string(m[1])), 80))
	}
	return ""
}
