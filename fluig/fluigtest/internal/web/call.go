// Package web is what every route shares: routing, authentication, SOAP, paging and answers.
package web

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/company"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/kit"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// Consumes reports whether the body is of mediaType. If not, it answers 415.
func (c *Call) Consumes(mediaType string) bool {
	if strings.HasPrefix(c.Request.Header.Get("Content-Type"), mediaType) {
		return true
	}
	c.Fail(http.StatusUnsupportedMediaType, "NotSupportedException", "RESTEASY003065: Cannot consume content type")
	return false
}

// Call is one request and its answer, which is buffered so that a slow client
// never holds the state lock.
type Call struct {
	*company.Company
	Request *http.Request // its Body can still be read, for multipart forms
	Writer  *httptest.ResponseRecorder
	Body    []byte
	Query   url.Values
	User    *store.User // who is calling; nil on open routes

	Operation string // of a SOAP call
}

// NewCall starts the answer to a request whose body was read.
func NewCall(s *company.Company, r *http.Request, body []byte) *Call {
	r = r.WithContext(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	return &Call{Company: s, Request: r, Writer: httptest.NewRecorder(), Body: body, Query: r.URL.Query()}
}

// Path returns a wildcard of the route's pattern.
func (c *Call) Path(name string) string { return c.Request.PathValue(name) }

// PathInt returns a numeric wildcard, or -1, which is the id of nothing.
func (c *Call) PathInt(name string) int { return kit.AtoiOr(c.Path(name), -1) }

// QueryInt returns a numeric query parameter, or fallback.
func (c *Call) QueryInt(name string, fallback int) int {
	return kit.AtoiOr(c.Query.Get(name), fallback)
}

// Decode reads the JSON body into v. When it cannot, it answers and returns false.
func (c *Call) Decode(v any) bool {
	if !strings.HasPrefix(c.Request.Header.Get("Content-Type"), "application/json") {
		c.Fail(http.StatusUnsupportedMediaType, "NotSupportedException", "RESTEASY003065: Cannot consume content type")
		return false
	}
	if err := json.Unmarshal(c.Body, v); err != nil {
		c.Fail(http.StatusBadRequest, "JsonParseException", err.Error())
		return false
	}
	return true
}

// Accepts reports whether the client takes mediaType. If not, it answers 406.
func (c *Call) Accepts(mediaType string) bool {
	accept := c.Request.Header.Get("Accept")
	if accept == "" || strings.Contains(accept, mediaType) || strings.Contains(accept, "*/*") {
		return true
	}
	c.Fail(http.StatusNotAcceptable, "NotAcceptableException", "RESTEASY003635: No match for accept header")
	return false
}

// RequireAdmin reports whether an administrator is calling. If not, it answers
// with status, which differs from one module to another.
func (c *Call) RequireAdmin(status int) bool {
	if c.IsAdmin(c.User) {
		return true
	}
	c.Fail(status, "FDNAccessDeniedException", "Usuário sem permissão para acessar este recurso.")
	return false
}

// Status answers with no body.
func (c *Call) Status(code int) { c.Writer.Code = code }

// Raw answers with the bytes given.
func (c *Call) Raw(status int, contentType string, data []byte) {
	c.Writer.Header().Set("Content-Type", contentType)
	c.Writer.Code = status
	c.Writer.Body.Write(data)
}

// JSON answers with v.
func (c *Call) JSON(status int, v any) {
	c.Raw(status, "application/json", nil)
	enc := json.NewEncoder(c.Writer.Body)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
}

// OK answers 200 with v.
func (c *Call) OK(v any) { c.JSON(http.StatusOK, v) }

// Content answers as the legacy and public routes do. Their writes answer "OK".
func (c *Call) Content(v any) {
	var message any
	if strings.HasPrefix(c.Request.URL.Path, "/api/public/") { // these routes also put a message in a success
		message = kit.Object{"message": "OK", "detail": "OK", "type": "INFO", "errorCode": nil}
	}
	c.OK(kit.Object{"content": v, "message": message})
}

// Fail answers with the error body of the v1 and v2 modules.
func (c *Call) Fail(status int, code, message string) {
	c.JSON(status, kit.Object{"code": code, "message": message, "detailedMessage": message, "helpUrl": nil, "details": nil})
}

// NotFound answers as the v1 and v2 modules do for a missing entity.
func (c *Call) NotFound(message string) {
	c.Fail(http.StatusNotFound, "FDNEntityNotFoundException", message)
}

// LegacyFail answers with the error body of the legacy and public routes. The
// status is usually 500, and sometimes 200.
func (c *Call) LegacyFail(status int, message string) {
	c.JSON(status, kit.Object{"content": "ERROR", "message": kit.Object{"message": message, "detail": message, "type": "ERROR"}})
}

// PageOf cuts out the page that the page and pageSize parameters ask for.
func PageOf[T any](c *Call, items []T, defaultSize int) (page []T, hasNext bool) {
	size := c.QueryInt("pageSize", defaultSize)
	if size <= 0 {
		size = defaultSize
	}
	size = min(size, len(items))
	start := min(min(max(c.QueryInt("page", 1)-1, 0), len(items))*size, len(items))
	end := min(start+size, len(items))
	return append([]T{}, items[start:end]...), end < len(items)
}

// SendPage answers with one page of a v2 collection.
func SendPage[T any](c *Call, items []T) {
	page, hasNext := PageOf(c, items, 1000)
	c.OK(kit.Object{"items": page, "hasNext": hasNext})
}

// FailInBraces answers as Fluig does when a script refuses: text in braces, which is labelled as JSON and is not.
func (c *Call) FailInBraces(text string) {
	c.Raw(http.StatusInternalServerError, "application/json", []byte("{"+text+"}"))
}
