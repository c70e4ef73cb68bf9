package fluigtest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
)

// object is a JSON object in an answer.
type object = map[string]any

// call is one request and its answer, which is buffered so that a slow client
// never holds the state lock.
type call struct {
	*Server
	r     *http.Request // its Body can still be read, for multipart forms
	w     *httptest.ResponseRecorder
	body  []byte
	query url.Values
	user  *user // who is calling; nil on open routes

	operation string // of a SOAP call
}

func (s *Server) newCall(r *http.Request, body []byte) *call {
	r = r.WithContext(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	return &call{Server: s, r: r, w: httptest.NewRecorder(), body: body, query: r.URL.Query()}
}

// path returns a wildcard of the route's pattern.
func (c *call) path(name string) string { return c.r.PathValue(name) }

// pathInt returns a numeric wildcard, or -1, which is the id of nothing.
func (c *call) pathInt(name string) int { return atoiOr(c.path(name), -1) }

// queryInt returns a numeric query parameter, or fallback.
func (c *call) queryInt(name string, fallback int) int { return atoiOr(c.query.Get(name), fallback) }

func atoiOr(text string, fallback int) int {
	n, err := strconv.Atoi(text)
	if err != nil {
		return fallback
	}
	return n
}

// decode reads the JSON body into v. When it cannot, it answers and returns false.
func (c *call) decode(v any) bool {
	if !strings.HasPrefix(c.r.Header.Get("Content-Type"), "application/json") {
		c.fail(http.StatusUnsupportedMediaType, "NotSupportedException", "RESTEASY003065: Cannot consume content type")
		return false
	}
	if err := json.Unmarshal(c.body, v); err != nil {
		c.fail(http.StatusBadRequest, "JsonParseException", err.Error())
		return false
	}
	return true
}

// accepts reports whether the client takes mediaType. If not, it answers 406.
func (c *call) accepts(mediaType string) bool {
	accept := c.r.Header.Get("Accept")
	if accept == "" || strings.Contains(accept, mediaType) || strings.Contains(accept, "*/*") {
		return true
	}
	c.fail(http.StatusNotAcceptable, "NotAcceptableException", "RESTEASY003635: No match for accept header")
	return false
}

// requireAdmin reports whether an administrator is calling. If not, it answers
// with status, which differs from one module to another.
func (c *call) requireAdmin(status int) bool {
	if c.isAdmin(c.user) {
		return true
	}
	c.fail(status, "FDNAccessDeniedException", "Usuário sem permissão para acessar este recurso.")
	return false
}

// status answers with no body.
func (c *call) status(code int) { c.w.Code = code }

// raw answers with the bytes given.
func (c *call) raw(status int, contentType string, data []byte) {
	c.w.Header().Set("Content-Type", contentType)
	c.w.Code = status
	c.w.Body.Write(data)
}

// json answers with v.
func (c *call) json(status int, v any) {
	c.raw(status, "application/json", nil)
	enc := json.NewEncoder(c.w.Body)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
}

// ok answers 200 with v.
func (c *call) ok(v any) { c.json(http.StatusOK, v) }

// content answers as the legacy and public routes do. Their writes answer "OK".
func (c *call) content(v any) { c.ok(object{"content": v, "message": nil}) }

// fail answers with the error body of the v1 and v2 modules.
func (c *call) fail(status int, code, message string) {
	c.json(status, object{"code": code, "message": message, "detailedMessage": message, "helpUrl": nil, "details": nil})
}

// notFound answers as the v1 and v2 modules do for a missing entity.
func (c *call) notFound(message string) {
	c.fail(http.StatusNotFound, "FDNEntityNotFoundException", message)
}

// legacyFail answers with the error body of the legacy and public routes. The
// status is usually 500, and sometimes 200.
func (c *call) legacyFail(status int, message string) {
	c.json(status, object{"content": "ERROR", "message": object{"message": message, "detail": message, "type": "ERROR"}})
}

// pageOf cuts out the page that the page and pageSize parameters ask for.
func pageOf[T any](c *call, items []T, defaultSize int) (page []T, hasNext bool) {
	size := c.queryInt("pageSize", defaultSize)
	if size <= 0 {
		size = defaultSize
	}
	size = min(size, len(items))
	start := min(min(max(c.queryInt("page", 1)-1, 0), len(items))*size, len(items))
	end := min(start+size, len(items))
	return append([]T{}, items[start:end]...), end < len(items)
}

// sendPage answers with one page of a v2 collection.
func sendPage[T any](c *call, items []T) {
	page, hasNext := pageOf(c, items, 1000)
	c.ok(object{"items": page, "hasNext": hasNext})
}
