package textfile_test

import (
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

func TestDecode(t *testing.T) {
	for _, c := range []struct{ data, encoding, want string }{
		{"ação\r\n", "", "ação\r\n"},
		{"\xef\xbb\xbfação", "", "ação"},
		{"\xef\xbb\xbfação", "windows-1252", "ação"},
		{"\xff\xfea\x00\xe7\x00", "", "aç"},
		{"a\xe7\xe3o", "Windows-1252", "ação"},
		{"one\ntwo\na\xe7\xe3o", "", "f.js, line 3: not valid UTF-8"},
		{"\xef\xbb\xbfone\na\xe7\xe3o", "", "f.js, line 2: not valid UTF-8"},
		{"a\x00b\x00", "", "f.js, line 1: not valid UTF-8"},
		{"a", "ansi", `unknown encoding "ansi"`},
	} {
		got, err := textfile.Decode("f.js", []byte(c.data), c.encoding)
		if (err == nil && got != c.want) || (err != nil && !strings.HasPrefix(err.Error(), c.want)) {
			t.Errorf("%q: got %q, %v; want %q", c.data, got, err, c.want)
		}
	}
}
