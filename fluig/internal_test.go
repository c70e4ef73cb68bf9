package fluig

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func quoted(args []string) string {
	var words []string
	for _, arg := range args {
		words = append(words, `"`+strings.ReplaceAll(arg, `"`, `"'"'"`)+`"`)
	}
	return strings.Join(words, " ")
}

func TestSplitCommand(t *testing.T) {
	got, err := splitCommand(`"C:\Program Files\op.exe"  read 'a "b"' $HOME;x ""`)
	if want := []string{`C:\Program Files\op.exe`, "read", `a "b"`, "$HOME;x", ""}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v", got, err)
	}
	rapid.Check(t, func(t *rapid.T) {
		args := append([]string{"program"}, rapid.SliceOf(rapid.String()).Draw(t, "args")...)
		if got, err := splitCommand(quoted(args)); err != nil || !slices.Equal(got, args) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func FuzzSplitCommand(f *testing.F) {
	f.Add(`"C:\a b" 'c"' d`)
	f.Add(`a "open`)
	f.Fuzz(func(t *testing.T, command string) {
		args, err := splitCommand(command)
		if err != nil {
			return
		}
		if again, err := splitCommand(quoted(args)); err != nil || args[0] == "" || !slices.Equal(again, args) {
			t.Fatalf("%q became %q, then %q, %v", command, args, again, err)
		}
	})
}

// The example of OAuth Core 1.0, appendix A.5.
func TestOAuthSignature(t *testing.T) {
	keys := OAuthKeys{"dpf43f3p2l4k3l03", "kd94hf93k423kf44", "nnch734d00sl2jdk", "pfkkdhi9sl3r4s00"}
	u, _ := url.Parse("http://photos.example.net:80/photos?file=vacation.jpg&size=original")
	if header := keys.authorization("GET", u, nil, "1191242096", "kllo9940pd9333jh"); !strings.Contains(header, `oauth_signature="tR3%2BTy81lMeYAr%2FFid0kMTYa%2FWM%3D"`) {
		t.Error(header)
	}
}
