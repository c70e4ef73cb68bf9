package conf

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type sample struct {
	format Format
	text   string
}

// samples come back byte for byte after an entry is added under "servers" and removed.
func samples() []sample {
	return []sample{
		{JSON, "{}\n"},
		{JSON, `{"theme":"dark"}`},
		{JSON, `{"servers":{"a":{"command":"x"}},"n":12345678901234567890}`},
		{JSON, "{\n\t\"servers\": {}\n}\n"},
		{JSON, "// top\n{\n  \"servers\": {\n    // none yet\n  },\n}\n// end"},
		{JSON, "{\n    \"servers\": {\n        \"a\": {\"url\": \"http://x/#y\"} // mine \n        /* more */\n    }\n}\n"},
		{JSON, "{ \"servers\": { /* c */ } }\n"},
		{JSON, "{\n  \"servers\": {\n    \"a\": 1, // one\n\n  },\n}\n"},
		{TOML, ""},
		{TOML, "# only a comment"},
		{TOML, "model = 'x' # mine\n\n[servers.a] # first\ncommand = \"\"\"\n[servers.new]\n\"\"\"\n\n[[other]]\nk = [\n 1, # one\n]\n# end\n\n"},
		{TOML, "servers.a.command = 'x'\n"},
		{TOML, "[servers]\n# none yet\n"},
		{TOML, "servers = {} # none\n"},
		{YAML, ""},
		{YAML, "# only a comment"},
		{YAML, "---\nmodel: x # mine\nservers:\n    # example:\n    #   command: x\n\n# next\nlist:\n- a\n"},
		{YAML, "servers:\n    a:\n        args:\n        - x\n        note: |\n            servers:\n            # text\n# end\n"},
		{YAML, "servers: {} # none\nother: 1\n"},
		{YAML, "base: &base\n  t: 1\n\"servers\": # mine\n  a:\n    <<: *base\n"},
	}
}

func asSaved(text string) []string {
	return []string{text, strings.ReplaceAll(text, "\n", "\r\n"), bom + text}
}

func mustSet(t rapid.TB, f Format, data []byte, path []string, value any) []byte {
	t.Helper()
	out, err := f.Set(data, path, value)
	if err != nil {
		t.Fatalf("Set(%q, %q, %#v): %v", data, path, value, err)
	}
	return out
}

func roundTrip(t rapid.TB, f Format, text, name string, entries ...Table) {
	t.Helper()
	path, data := []string{"servers", name}, []byte(text)
	root, err := f.Decode(data)
	if err != nil {
		t.Fatalf("Decode(%q): %v", text, err)
	}
	for _, entry := range entries {
		data = mustSet(t, f, data, path, entry)
		if again := mustSet(t, f, data, path, entry); string(again) != string(data) {
			t.Fatalf("the second Set changed\n%s\ninto\n%s", data, again)
		}
	}
	if strings.Contains(text, "\r\n") && strings.Count(string(data), "\n") != strings.Count(string(data), "\r\n") {
		t.Fatalf("mixed line ends in %q", data)
	}
	back := f.Prune(mustSet(t, f, data, path, nil), path[:1], Depth(root, path[:1]))
	if string(back) != text {
		t.Fatalf("started with %q\nwent through %q\nended with %q", text, data, back)
	}
}

func TestAddThenRemoveRestoresEveryByte(t *testing.T) {
	first := Table{"command": `C:\a "b"\c.exe`, "args": []any{"# x", "é\n"}, "env": Table{"A": "1", "ON": "yes"}}
	second := Table{"url": "http://h/#f", "env": Table{"B": "2"}, "enabled": false, "timeout": 30}
	for _, s := range samples() {
		for _, text := range asSaved(s.text) {
			roundTrip(t, s.format, text, "new", first, second, first)
		}
	}
}

func TestAnyTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.SampledFrom(samples()).Draw(t, "sample")
		entry := rapid.Custom(func(t *rapid.T) Table {
			key := rapid.StringMatching(`[A-Za-z0-9_. -]{1,6}`).Draw(t, "key")
			return Table{"args": []any{rapid.String().Draw(t, "arg")}, "env": Table{key: rapid.String().Draw(t, "value")}}
		})
		name := rapid.StringMatching(`[b-z][a-z0-9-]{0,5}`).Draw(t, "name")
		roundTrip(t, s.format, s.text, name, entry.Draw(t, "first"), entry.Draw(t, "second"))
	})
}

func TestEditInsideAnEntry(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, path string
		value      any
		want       string
	}{
		{JSON, "{\"a\": {\n  \"x\": 1, // why\n  \"y\": 2\n}}", "a.x", 3, "{\"a\": {\n  \"x\": 3, // why\n  \"y\": 2\n}}"},
		{JSON, "{\n  // c\n  \"a\": 1, \"b\": 2\n}", "a", nil, "{\n  // c\n   \"b\": 2\n}"},
		{JSON, "{\"a\": null}", "a.b", 1, "{\"a\": {\n  \"b\": 1\n}}"},
		{TOML, "[a]\nx = 1 # why\n[a.env]\nK = 'v'\n", "a.x", 2, "[a]\nx = 2 # why\n[a.env]\nK = 'v'\n"},
		{TOML, "[s.a]\nx = 1\n[s.a.env]\nK = 'v'\n", "s.a.on", true, "[s.a]\nx = 1\non = true\n[s.a.env]\nK = 'v'\n"},
		{TOML, "[s.a]\nx = 1\n# mine\n[s.b]\n[s.a.env]\nK = 'v'\n", "s.a", nil, "# mine\n[s.b]\n"},
		{TOML, "[s]\na.x = 1\n", "s.a.y", 2, "[s]\na.x = 1\na.y = 2\n"},
		{TOML, "[s.a.env]\nK = 'v'\n", "s.a.y", 2, "[s.a.env]\nK = 'v'\n\n[s.a]\ny = 2\n"},
		{TOML, "[s]\nx = 1\n", "v", 1, "v = 1\n[s]\nx = 1\n"},
		{YAML, "a:\n  x: 'p #q' # why\n", "a.x", "r", "a:\n  x: \"r\" # why\n"},
		{YAML, "a:\n  x:\n  - 1\n  - 2\n  y: 1\n", "a.x", []any{3}, "a:\n  x: [3]\n  y: 1\n"},
		{YAML, "a: {b: 1} # why\n", "a.c", 2, "a: { b: 1, c: 2 } # why\n"},
		{YAML, "a: ~\n", "a.c", 2, "a: { c: 2 }\n"},
	} {
		if got := mustSet(t, c.format, []byte(c.text), strings.Split(c.path, "."), c.value); string(got) != c.want {
			t.Errorf("%q with %s = %v\n got %q\nwant %q", c.text, c.path, c.value, got, c.want)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		format     Format
		text, want string
	}{
		{JSON, "{\n\"a\": 1\n\"b\": 2}", "line 3"},
		{JSON, "[]", "not an object"},
		{JSON, `{"servers": []}`, "not a table"},
		{JSON, `{"servers": {}, "servers": {}}`, "twice"},
		{JSON, "\xff\xfe{\x00}\x00", "UTF-8"},
		{TOML, "a = 1\nb = \n", "line 2"},
		{YAML, "a: 1\n b: [\n", "[1:4]"},
		{YAML, "- a\n", "not a mapping"},
		{YAML, "{a: 1}\n", "one key on each line"},
		{YAML, "servers: {\n  a: 1, # why\n  b: 2}\n", "with comments"},
		{YAML, "servers: &s\n  a: 1\nother: *s\n", "cannot be edited safely"},
	} {
		_, err := c.format.Set([]byte(c.text), []string{"servers", "new"}, Table{"k": "v"})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestPruneKeepsComments(t *testing.T) {
	text := "{\"servers\": { /* later */ }}"
	if got := JSON.Prune([]byte(text), []string{"servers"}, 0); string(got) != text {
		t.Errorf("got %q", got)
	}
}

// FuzzEdit checks that an accepted edit can be undone with nothing else changed and no comment lost.
func FuzzEdit(f *testing.F) {
	for _, s := range samples() {
		f.Add(uint8(s.format), s.text, "new", `a "b" \c`)
	}
	f.Fuzz(func(t *testing.T, kind uint8, text, name, value string) {
		format, path := Format(kind%3), []string{"servers", name}
		before, err := format.Decode([]byte(text))
		if err != nil || Depth(before, path) == len(path) {
			return
		}
		added, err := format.Set([]byte(text), path, Table{"command": value})
		if err != nil {
			return
		}
		if root, _ := format.Decode(added); Get(root, "servers", name, "command") != value {
			t.Fatalf("%q does not hold %q", added, value)
		}
		removed, err := format.Set(added, path, nil)
		if err != nil {
			return
		}
		after, err := format.Decode(removed)
		if err != nil || !Equal(without(before, path), without(after, path)) || commentMarks(string(removed)) < commentMarks(text) {
			t.Fatalf("%q became %q (%v)", text, removed, err)
		}
	})
}
