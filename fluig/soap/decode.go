package soap

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

// Fault is a SOAP fault.
type Fault struct {
	Code   string `xml:"faultcode"`
	Text   string `xml:"faultstring"`
	Detail string `xml:"detail>Exception>message"`
}

func (f *Fault) Error() string { return cmp.Or(f.Text, f.Detail, f.Code) }

// IsNullResult reports the fault that Fluig sends when an operation returns
// null, which means "no rows" or "no such thing", depending on the operation.
func IsNullResult(err error) bool {
	fault, ok := errors.AsType[*Fault](err)
	return ok && strings.Contains(fault.Text, "RPC/Literal parts cannot be null")
}

func (f *Fault) asError(c *fluig.Client, call Call, status int) error {
	clean := &Fault{f.Code, servertext.Clean(c.Redact(f.Text)), servertext.Clean(c.Redact(f.Detail))}
	code := fluig.ErrRefused
	if strings.Contains(clean.Text, "java.") || strings.Contains(clean.Text, "NullPointer") {
		code = fluig.ErrServer
	}
	failure := &fluig.Error{Code: code, Env: c.Config().Name, Message: clean.Error(), Status: status, ServerCode: f.Code, Err: clean}
	ranToItsEnd := IsNullResult(clean) || strings.Contains(clean.Text, "Marshalling Error") // only its result could not be written
	if call.Effect != fluig.Write || code == fluig.ErrRefused && !ranToItsEnd {
		return failure
	}
	failure.Code = fluig.ErrServer
	unknown := fluig.Errorf(fluig.ErrUnknownOutcome, "the write was sent, but its outcome is unknown: %w", failure).WithHint("look at the server before sending it again")
	unknown.Env = failure.Env
	return unknown
}

func newDecoder(envelope []byte) *xml.Decoder {
	decoder := xml.NewDecoder(bytes.NewReader(envelope))
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		encoding, err := htmlindex.Get(label)
		if err != nil {
			return nil, err
		}
		return encoding.NewDecoder().Reader(input), nil
	}
	return decoder
}

// decode reads the whole envelope, so that a cut one is never taken for an answer.
func decode(envelope []byte, operation string, out any) error {
	var document struct {
		Body body `xml:"Body"`
	}
	document.Body = body{want: operation + "Response", out: out}
	if err := newDecoder(envelope).Decode(&document); err != nil {
		return cmp.Or(servertext.UnreadableXML(newDecoder(envelope)), fmt.Errorf("malformed XML: %w", err))
	}
	if document.Body.fault != nil {
		return document.Body.fault
	}
	if !document.Body.found {
		return fmt.Errorf("no %s element", document.Body.want)
	}
	return nil
}

type body struct {
	want  string
	out   any
	found bool
	fault *Fault
}

func (b *body) UnmarshalXML(decoder *xml.Decoder, _ xml.StartElement) error {
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.StartElement:
			err = b.decodeChild(decoder, token)
		}
		if err != nil {
			return err
		}
	}
}

func (b *body) decodeChild(decoder *xml.Decoder, child xml.StartElement) error {
	b.found = b.found || child.Name.Local == b.want
	switch {
	case child.Name.Local == "Fault":
		return decoder.DecodeElement(&b.fault, &child)
	case child.Name.Local == b.want && b.out != nil:
		return decoder.DecodeElement(b.out, &child)
	}
	return decoder.Skip()
}
