package soap

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// However the base64 is wrapped, what is streamed and what is left in the envelope make the file.
func TestStreamedContentIsWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Byte(), 0, 300).Draw(t, "file")
		text := base64.StdEncoding.EncodeToString(want)
		cut := rapid.IntRange(0, len(text)).Draw(t, "cut")
		text = text[:cut] + rapid.SampledFrom([]string{"", "\n", "&#xd;\n", "<![CDATA[]]>"}).Draw(t, "break") + text[cut:]
		body := strings.NewReader("<E><Body><a:getResponse><folder>" + text + "</folder></a:getResponse></Body></E>")

		var got bytes.Buffer
		envelope, err := copyContent(&got, bufio.NewReaderSize(body, rapid.IntRange(16, 90).Draw(t, "buffer")), "get", "folder")
		var answer struct {
			Rest string `xml:"folder"`
		}
		if err != nil || decode(envelope, "get", &answer) != nil {
			t.Fatalf("%v: %s", err, envelope)
		}
		if rest, err := base64.StdEncoding.DecodeString(answer.Rest); err != nil || !bytes.Equal(append(got.Bytes(), rest...), want) {
			t.Fatalf("got %x and %x, %v", &got, rest, err)
		}
	})
}

func TestFilesAreEncodedAsTheyAreRead(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := rapid.SliceOfN(rapid.Byte(), 1, 40).Draw(t, "file")
		rest, size := Service{}.envelope(Call{Operation: "put", Parts: []Part{Value("a", file), Value("b", file)}}, nil).rest()
		text := base64.StdEncoding.EncodeToString(file)
		want := text + "</a><b>" + text + "</b></ws:put></soapenv:Body></soapenv:Envelope>"
		if err := iotest.TestReader(rest, []byte(want)); err != nil || size != int64(len(want)) {
			t.Fatal(size, err)
		}
	})
}
