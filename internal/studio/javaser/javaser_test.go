package javaser

import (
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// The files in testdata were written by OpenJDK's ObjectOutputStream.
func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestDecode(t *testing.T) {
	list, err := Decode(fixture(t, "mixed.ser"))
	if err != nil {
		t.Fatal(err)
	}
	items := list.Items()
	if len(items) != 5 {
		t.Fatalf("got %d items", len(items))
	}
	if got := items[0].Text(); got != "a\x00€😀" {
		t.Errorf("string = %q", got)
	}
	if got := items[1].Int(); got != -5 {
		t.Errorf("boxed long = %d", got)
	}
	if ints := items[2].Items(); ints[0].Int() != -1 || ints[1].Int() != 2 {
		t.Errorf("int array = %d, %d", ints[0].Int(), ints[1].Int())
	}
	if null := items[3].Items()[1]; null != nil || null.Field("a").Text() != "" || null.Int() != 0 || null.Items() != nil {
		t.Errorf("null = %v", null)
	}
	if items[4] != list {
		t.Error("the list's reference to itself was lost")
	}
}

func TestRefusals(t *testing.T) {
	const magic, uid = "\xac\xed\x00\x05", "\x00\x00\x00\x00\x00\x00\x00\x01"
	const objects = "\x75\x72\x00\x02[L" + uid + "\x02\x00\x00\x78\x70"
	for stream, want := range map[string]string{
		"<xml/>":                       "not a Java serialization stream",
		magic + "\x71\x00\x7e\x00\x09": "a reference to nothing",
		magic + "\x7b":                 "unsupported type code",
		magic + "\x74\x00\x01\xff":     "damaged text",
		magic + "\x73\x74\x00\x00":     "where a class should be",
		magic + "\x72\x00\x01A" + uid + "\x02\x00\x00\x78\x71\x00\x7e\x00\x00":           "where a class should be",
		magic + "\x72\x00\x01A" + uid + "\x04":                                           "a format of its own",
		magic + objects + "\x7f\xff\xff\xff":                                             "ends early",
		magic + objects + strings.Repeat("\x00\x00\x00\x01\x75\x71\x00\x7e\x00\x00", 99): "nest too deeply",
		magic + strings.Repeat("x", MaxSize):                                             "larger than",
	} {
		if _, err := Decode([]byte(stream)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", stream, err, want)
		}
	}
}

func TestACutStreamIsAnError(t *testing.T) {
	data := fixture(t, "two-servers.metadata")
	rapid.Check(t, func(t *rapid.T) {
		if _, err := Decode(data[:rapid.IntRange(0, len(data)-1).Draw(t, "length")]); err == nil {
			t.Fatal("no error")
		}
	})
}

func FuzzDecode(f *testing.F) {
	f.Add(fixture(f, "mixed.ser"))
	f.Add(fixture(f, "two-servers.metadata"))
	f.Fuzz(func(t *testing.T, data []byte) {
		if value, err := Decode(data); len(value.Items()) > len(data) || err != nil && value != nil {
			t.Fatalf("got %d items and %v from %d bytes", len(value.Items()), err, len(data))
		}
	})
}
