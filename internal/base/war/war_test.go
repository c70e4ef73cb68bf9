package war

import (
	"archive/zip"
	"bytes"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		files := rapid.MapOfN(rapid.StringMatching(`[a-zç ]{1,5}(/[a-zã]{1,5}){0,2}`), rapid.SliceOf(rapid.Byte()), 0, 3).Draw(t, "files")
		archive, err := Pack(files)
		again, _ := Pack(maps.Clone(files))
		if err != nil || !bytes.Equal(archive, again) {
			t.Fatalf("packing twice gave different bytes; %v", err)
		}
		if got, err := Unpack(archive); err != nil || !maps.EqualFunc(got, files, bytes.Equal) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestDigest(t *testing.T) {
	digest := func(info, script string) string {
		return Digest(Files{InfoFile: []byte(info), "resources/a.js": []byte(script)})
	}
	want := digest("application.code=a", "x\ny\n")
	if digest("application.code=a\r\napplication.tenant.code=01\r\n", "x\r\ny\r\n") != want {
		t.Error("line ends or the server's own line changed the digest")
	}
	if digest("application.code=b", "x\ny\n") == want || digest("application.code=a", "x\ny") == want {
		t.Error("a real change kept the digest")
	}
}

func TestUnpackRefuses(t *testing.T) {
	for name, want := range map[string]string{"../a": "cannot be a path", "/a": "cannot be a path", `a\b`: "cannot be a path", "big": "128 MiB"} {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		if _, err := w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: MaxSize + 1}); err != nil || w.Close() != nil {
			t.Fatal(err)
		}
		if _, err := Unpack(archive.Bytes()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestParseInfo(t *testing.T) {
	want := Info{"application.type": "Widget", "application.code": "avisos", "application.title": "Férias e ação: já", "url": `http://a\`, "empty": ""}
	for _, text := range []string{
		"application.type=Widget\napplication.code=avisos\napplication.title=Férias e ação: já\nurl=http://a\\\\\nempty=",
		"\ufeffapplication.type : Widget \r\n\r\n#application.code=old\\\r\n  application.code avisos\r\n! note\r\n" +
			"application.title=F\\u00e9rias \\\r\n  e \\\r\n\tação\\: já\r\nurl=http\\://a\\\\\r\nempty\r\n",
	} {
		if got := ParseInfo([]byte(text)); !maps.Equal(got, want) || got.Check() != nil {
			t.Errorf("got %q, %v", got, got.Check())
		}
	}
	for text, want := range map[string]string{
		"application.type=widget": "code is missing", "application.code=../a": "without accents", "application.code=a\napplication.type=theme": "widget or layout",
	} {
		if err := ParseInfo([]byte(text)).Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestContextRoot(t *testing.T) {
	for text, want := range map[string]string{
		"<!-- <context-root>/old</context-root> --><context-root>\n avisos/ </context-root>": "/avisos",
		"<context-root>/a/b</context-root>":                                                  "/a/b", "<context-root>/</context-root>": "", "<context-root>/../portal</context-root>": "", "<jboss-web/>": "",
	} {
		if got, err := ContextRoot([]byte(text)); got != want || (err == nil) != (want != "") {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}
