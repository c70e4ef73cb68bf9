package soap

import (
	"bytes"
	"encoding/base64"
	"encoding/xml"
	"fmt"
	"io"
	"slices"
)

// streamedSize is how much file content a call must have for it to be encoded only as it is sent.
const streamedSize = 1 << 20

// envelope is the body of a call: XML, with the files that go between its pieces as base64.
type envelope struct {
	pieces []*bytes.Buffer // one more than files
	files  [][]byte
}

func (s Service) envelope(call Call, known map[SessionValue]string) *envelope {
	// A default namespace would qualify the parts: RM needs that, and Fluig must not have it.
	operation, declaration := "ws:"+call.Operation, "xmlns:ws"
	if s.ActionPrefix != "" {
		operation, declaration = call.Operation, "xmlns"
	}
	e := &envelope{pieces: []*bytes.Buffer{{}}}
	fmt.Fprintf(e.end(), `<soapenv:Envelope xmlns:soapenv="http://schemas.xmlsoap.org/soap/envelope/"><soapenv:Body><%s %s="%s">`, operation, declaration, s.Namespace)
	e.add(call.Parts, known)
	fmt.Fprintf(e.end(), `</%s></soapenv:Body></soapenv:Envelope>`, operation)
	return e
}

func (e *envelope) end() *bytes.Buffer { return e.pieces[len(e.pieces)-1] }

func (e *envelope) add(parts []Part, known map[SessionValue]string) {
	for _, p := range parts {
		e.end().WriteString("<" + p.name + ">")
		_ = xml.EscapeText(e.end(), []byte(p.text+known[p.session])) // a Buffer does not fail
		if len(p.data) > 0 {
			e.files, e.pieces = append(e.files, p.data), append(e.pieces, new(bytes.Buffer))
		}
		e.add(p.children, known)
		e.end().WriteString("</" + p.name + ">")
	}
}

// head is all that comes before the first file.
func (e *envelope) head() []byte { return e.pieces[0].Bytes() }

// rest opens all that follows the head, and returns its length.
func (e *envelope) rest() (_ io.Reader, size int64) {
	var readers []io.Reader
	for i, file := range e.files {
		readers = append(readers, &base64Reader{data: file}, bytes.NewReader(e.pieces[i+1].Bytes()))
		size += int64(base64.StdEncoding.EncodedLen(len(file)) + e.pieces[i+1].Len())
	}
	return io.MultiReader(readers...), size
}

func (e *envelope) whole() []byte {
	rest, _ := e.rest()
	_, _ = e.pieces[0].ReadFrom(rest) // it is all in memory
	return e.head()
}

// canStream reports large files that come after the credentials, which are known only when the head is made.
func canStream(parts []Part) bool {
	first := slices.IndexFunc(parts, func(p Part) bool { return p.dataSize() > 0 })
	return first >= 0 && Group("", parts...).dataSize() >= streamedSize && !uses(parts[first:], Login) && !uses(parts[first:], Password)
}

func (p Part) dataSize() int {
	size := len(p.data)
	for _, child := range p.children {
		size += child.dataSize()
	}
	return size
}

// base64Reader encodes data as it is read.
type base64Reader struct{ data, encoded []byte }

func (r *base64Reader) Read(p []byte) (int, error) {
	if len(r.encoded) == 0 {
		n := min(len(r.data), max(len(p)/4, 1)*3)
		if n == 0 {
			return 0, io.EOF
		}
		chunk := r.data[:n]
		if r.data = r.data[n:]; len(p) >= 4 {
			return len(base64.StdEncoding.AppendEncode(p[:0], chunk)), nil
		}
		r.encoded = base64.StdEncoding.AppendEncode(nil, chunk)
	}
	n := copy(p, r.encoded)
	r.encoded = r.encoded[n:]
	return n, nil
}
