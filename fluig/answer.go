package fluig

import (
	"bytes"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

const (
	sniffSize = 512     // enough to tell a web page from data
	pageSize  = 1 << 20 // how much of a web page or an error is read
	soapSize  = 8 << 10 // enough to find a refused password
)

// answer is a response whose start has been read. Its Body still yields all of it.
type answer struct {
	*http.Response
	head []byte
}

func readHead(resp *http.Response, req Request) (*answer, error) {
	ans, body := &answer{Response: resp}, resp.Body
	err := ans.readUpTo(sniffSize)
	if charset := ans.otherCharset(req); err == nil && charset != nil {
		body = readCloser{charset.NewDecoder().Reader(io.MultiReader(bytes.NewReader(ans.head), body)), body}
		resp.Body, resp.ContentLength, ans.head = body, -1, nil
		err = ans.readUpTo(sniffSize)
	}
	if err == nil && (!ans.succeeded() || ans.isHTML()) {
		err = ans.readUpTo(pageSize)
	} else if err == nil && req.PasswordBody != nil {
		err = ans.readUpTo(soapSize)
	}
	if err != nil {
		_ = body.Close()
		return nil, err
	}
	resp.Body = readCloser{io.MultiReader(bytes.NewReader(ans.head), body), body}
	return ans, nil
}

type readCloser struct {
	io.Reader
	io.Closer
}

// otherCharset returns the charset that the answer declares, or nil if it needs no decoding here.
// A download stays as bytes, and XML that names its own encoding is decoded by its parser.
func (a *answer) otherCharset(req Request) encoding.Encoding {
	mediaType, parameters, _ := mime.ParseMediaType(a.Header.Get("Content-Type"))
	charset, err := htmlindex.Get(parameters["charset"])
	if err != nil || charset == unicode.UTF8 {
		return nil
	}
	isText := strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "json") || strings.HasSuffix(mediaType, "xml")
	isFile := a.succeeded() && (req.FileName != "" || a.Header.Get("Content-Disposition") != "")
	if !isText || isFile || xmlEncoding().Match(a.start()) {
		return nil
	}
	return charset
}

func (a *answer) readUpTo(size int) error {
	more, err := io.ReadAll(io.LimitReader(a.Body, int64(size-len(a.head))))
	a.head = append(a.head, more...)
	return err
}

var (
	xmlEncoding = lazy.Regexp(`^<\?xml[^>]*encoding`)
	htmlStart   = lazy.Regexp(`(?i)^<(!doctype html|html|head|body|form)[\s>]`)
	loginPage   = lazy.Regexp(`(?i)<form[^>]*(SAMLRequest|receiveSSORequest|fluigidentity\.com|j_security_check)` +
		`|name\s*=\s*["']?(SAMLRequest|j_username)\b|<title[^>]*>\s*Login`)
	blockPage       = lazy.Regexp(`(?i)FortiGuard|Web Filter Violation|Web Page Blocked`)
	refusedPassword = lazy.Regexp(`(<faultstring[^>]*>|<result>|<webServiceMessage>|<item>ERROR:?</item>\s*<item>)[^<]*(UT010031|Login e senha inv)`)
)

func (a *answer) succeeded() bool  { return a.StatusCode/100 == 2 }
func (a *answer) isRedirect() bool { return a.StatusCode/100 == 3 }

func (a *answer) start() []byte { return bytes.TrimLeft(a.head, "\uFEFF \t\r\n") }

func (a *answer) startsLikeJSON() bool { return bytes.IndexAny(a.start(), `{["`) == 0 }

func (a *answer) labelledHTML() bool {
	return strings.HasPrefix(strings.ToLower(a.Header.Get("Content-Type")), "text/html")
}

func (a *answer) isHTML() bool {
	if a.startsLikeJSON() || !bytes.Contains(a.head, []byte("<")) {
		return false
	}
	return htmlStart().Match(a.start()) || (a.labelledHTML() && !a.isSOAP())
}

func (a *answer) isSOAP() bool {
	return bytes.Contains(a.head[:min(len(a.head), sniffSize)], []byte("schemas.xmlsoap.org/soap/envelope"))
}

func (a *answer) isBlockPage() bool {
	return (a.isHTML() || (!a.succeeded() && !a.startsLikeJSON() && !a.isSOAP())) && blockPage().Match(a.head)
}

// showsExpiry looks for UT010031 only in an error: in a 200 it may be data.
func (a *answer) showsExpiry() bool {
	switch {
	case a.isBlockPage():
		return false
	case a.StatusCode == http.StatusUnauthorized:
		return true
	case a.StatusCode >= http.StatusBadRequest && bytes.Contains(a.head, []byte("UT010031")):
		return true
	}
	return a.isHTML() && loginPage().Match(a.head)
}

func (a *answer) refusesPassword(basic bool) bool {
	if basic {
		return (a.StatusCode == http.StatusUnauthorized || a.StatusCode == http.StatusForbidden) && !a.isBlockPage()
	}
	return a.isSOAP() && refusedPassword().Match(a.head)
}

// isAttachment reports a download that the server itself labels as a file.
func (a *answer) isAttachment(req Request) bool {
	return req.FileName != "" && a.succeeded() && a.Header.Get("Content-Disposition") != ""
}

// isStoredPage reports HTML that may be the file asked for.
func (a *answer) isStoredPage(req Request) bool {
	if req.FileName == "" || !a.succeeded() {
		return false
	}
	name := strings.ToLower(req.FileName)
	named := strings.HasSuffix(name, ".html") || strings.HasSuffix(name, ".htm")
	return a.isAttachment(req) || (!a.isBlockPage() && (named || !a.labelledHTML()))
}
