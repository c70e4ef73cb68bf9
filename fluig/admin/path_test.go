package admin

import (
	"net/url"
	"path"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// checkStaysPut only parses: nothing is sent.
func checkStaysPut(t interface{ Fatalf(string, ...any) }, target string) {
	wire, err := checkPath(target)
	if err != nil {
		return
	}
	u, err := url.Parse("https://fluig.test" + wire)
	if err != nil || u.Host != "fluig.test" || u.User != nil || u.Fragment != "" {
		t.Fatalf("%q became %v, %v", target, u, err)
		return
	}
	if clean := path.Clean(u.Path); strings.TrimSuffix(u.Path, "/") != strings.TrimSuffix(clean, "/") || strings.HasSuffix(strings.ToLower(clean), "/login.do") {
		t.Fatalf("%q was let through as %q", target, u.Path)
	}
}

func TestAnAcceptedPathStaysPut(t *testing.T) {
	t.Parallel()
	pieces := rapid.SampledFrom([]string{"/", "/", "/", "a", ".", "..", "%2e", "%2F", "%25", "%", "@", ":", ";", "?", "#", `\`, " ", "é", "login.do", "\n"})
	rapid.Check(t, func(t *rapid.T) { checkStaysPut(t, "/"+strings.Join(rapid.SliceOfN(pieces, 0, 6).Draw(t, "path"), "")) })
}

func FuzzPath(f *testing.F) {
	for _, seed := range []string{"/a/b?c=d", "/a/%2e%2e", "/a b/é;x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, target string) { checkStaysPut(t, target) })
}
