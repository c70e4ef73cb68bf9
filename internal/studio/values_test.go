package studio

import (
	"encoding/json"
	"html"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/go-fluig/go-fluig/internal/studio/layout"
)

func valuesWith(text string) *values {
	manifest := layout.NewManifest()
	manifest.Vars = layout.Vars{"V": text}
	return newValues(manifest, "prod", nil)
}

func TestAValueIsEscapedForItsPlace(t *testing.T) {
	v := valuesWith(`a'<é*/`)
	for file, want := range map[string][2]string{
		"a.js":         {"'@@V@@' @@OTHER@@", `'a\u0027\u003c\u00e9*\u002f' @@OTHER@@`},
		"a.html":       {"<SCRIPT>'@@V@@'</script>@@V@@", `<SCRIPT>'a\u0027\u003c\u00e9*\u002f'</script>a&#39;&#60;&#233;*&#47;`},
		"b.html":       {`<script src="@@V@@">`, `<script src="a&#39;&#60;&#233;*&#47;">`},
		"c.html":       {`<a onClick="go('@@V@@')">`, `<a onClick="go('a\u0027\u003c\u00e9*\u002f')">`},
		"a.css":        {"url('@@V@@')", `url('a\27 \3c \e9 *\2f ')`},
		"a.properties": {"k=@@V@@", `k=a'<\u00e9*\u002f`},
	} {
		if got := string(v.rendered(file, []byte(want[0]))); got != want[1] {
			t.Errorf("%s: got %s, want %s", file, got, want[1])
		}
	}
}

func TestAValueStaysTextAndItsMarkerComesBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("ab \n\\\"'`<>&{$*/ç😀"))).Draw(t, "value")
		v := valuesWith(text)
		var read string
		if script := v.rendered("a.js", []byte(`"@@V@@"`)); json.Unmarshal(script, &read) != nil || read != text {
			t.Fatalf("the script has %s", script)
		}
		if page := string(v.rendered("a.html", []byte("@@V@@"))); html.UnescapeString(page) != text || strings.ContainsAny(page, `<>"'`) {
			t.Fatalf("the page has %s", strconv.Quote(page))
		}
		template := []byte("var a = 'ab';\n\tvar v = '@@V@@';\n")
		if back := v.withMarkers(v.rendered("a.js", template), template); string(back) != string(template) {
			t.Fatalf("a pull gives %s", back)
		}
	})
}
