package server

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func command(line string) Definition {
	words := strings.Split(line, "|")
	return Definition{Command: words[0], Args: words[1:]}
}

func variable(name, value string) Definition {
	return Definition{Command: "x", Env: map[string]string{name: value}}
}

func header(name, value string) Definition {
	return Definition{URL: "https://h.example", Headers: map[string]string{name: value}}
}

func TestLiteralSecretsAreFoundAndMasked(t *testing.T) {
	const secret = "s3cr3tvalue"
	for _, d := range []Definition{
		variable("FLUIG_PASS", secret), variable("FLUIG_PASS_PROD", secret), variable("apiKey", secret),
		variable("FLUIG_PASS", "$"+secret), variable("FLUIG_PASS_CMD", "cmd /c echo "+secret),
		variable("DATABASE_URL", "postgres://me:"+secret+"@db/x"), variable("DSN", "Server=db;Password="+secret+";"),
		variable("ANY", "ghp_"+secret+"0123456789abcdef"), variable("OPTIONS", `{"token":"`+secret+`"}`),
		header("Authorization", "Bearer "+secret), header("X-Api-Key", secret), header("Cookie", "id="+secret),
		{URL: "https://h.example/mcp?a=1&access_token=" + secret},
		command("x|--token|" + secret), command("x|--api-key=" + secret), command("docker|run|--env=TOKEN=" + secret),
		command("x|--header|Authorization: Bearer " + secret), command("x|--header|Authorization:Bearer " + secret),
		command("sh|-c|x --password " + secret),
	} {
		if len(Secrets(d)) == 0 || strings.Contains(fmt.Sprint(Masked(d)), secret) {
			t.Errorf("missed in %+v", d)
		}
	}
}

func TestReferencesAndPointersAreNotSecrets(t *testing.T) {
	for _, d := range []Definition{
		variable("FLUIG_PASS", "${FLUIG_PASS}"), variable("FLUIG_PASS", "{env:P}"), variable("FLUIG_PASS_CMD_PROD", "pass show fluig"),
		variable("FLUIG_COOKIE_TIMEOUT_MS", "120000"), variable("MAX_TOKENS", "4096"), variable("AUTHOR", "me"), variable("USE_AUTH", "true"),
		header("Authorization", "Bearer ${T}"), header("Cookie", "id=${C}"),
		command("x|--token-file|/run/t"), command("x|--no-auth|--port|1"), command("x|--token|${T}"),
		command("x|--header|Authorization: Bearer ${T}"), {URL: "https://auth:8443/mcp?token=${T}"},
	} {
		if found := Secrets(d); found != nil {
			t.Errorf("%+v: %v", d, found)
		}
	}
}

func TestRedactLeavesNoKnownSecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`Z[a-z"\\<& ]{3,12}`).Draw(t, "secret")
		text := Redact(fmt.Sprintf("got %s and %q\nsenha=other", secret, secret), []Secret{{Value: secret}})
		if text != "got *** and \"***\"\nsenha=***" {
			t.Fatal(text)
		}
	})
}

func TestDownloads(t *testing.T) {
	for line, want := range map[string]string{
		"npx|-y|@scope/pkg":                         "[{@scope/pkg the npm registry false}]",
		`C:\node\NPX.cmd|pkg@1.2.3|--flag`:          "[{pkg@1.2.3 the npm registry true}]",
		"cmd|/c|npx|pkg@latest":                     "[{pkg@latest the npm registry false}]",
		"sh|-c|cd x && npx pkg@^1.2.3":              "[{pkg@^1.2.3 the npm registry false}]",
		"npx|--registry=https://r.example|-p|a|bin": "[{a https://r.example false}]",
		"uvx|--python|3.12|--from|a==1.0|tool":      "[{a==1.0 PyPI true}]",
		"uvx|--with|extra|a@1.0.0":                  "[{extra PyPI false} {a@1.0.0 PyPI true}]",
		"uvx|--from|git+https://g.example/a|a":      "[{git+https://g.example/a that address false}]",
		"docker|run|-i|-e|A|img:1":                  "[{img:1 a container registry false}]",
		"npx":                                       "[{a package the npm registry false}]",
		"node|server.js":                            "[]",
	} {
		if got := fmt.Sprint(Downloads(command(line))); got != want {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	}
}

func TestHosts(t *testing.T) {
	d := command("x|https://u:p@A.example:8443/x|--db=pg://[::1]:5/x|https://b.example?x=@c.example|file:///tmp")
	if got, want := Hosts(d), []string{"::1", "a.example", "b.example"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSensitivePaths(t *testing.T) {
	for _, arg := range []string{"/", "~", "/home", "/home/me/", "${HOME}/.ssh", "--root=/home/me/work/..", `C:\`, `C:\Users\me\.aws\config`, "/etc/passwd", "prod.env", "/:/host"} {
		if got := SensitivePaths(command("x|"+arg), "/home/me"); len(got) != 1 {
			t.Errorf("%s: got %q", arg, got)
		}
	}
	if got := SensitivePaths(command("/etc/x|/home/me/work|serve|https://h.example/|/etcetera|."), "/home/me"); got != nil {
		t.Errorf("got %q", got)
	}
}

func TestValidate(t *testing.T) {
	for want, d := range map[string]Definition{
		"either":          {},
		"not to a URL":    {URL: "https://h.example", Dir: "/"},
		"not to a comman": {Command: "x", Headers: map[string]string{"A": "b"}},
		"hides":           {Command: "${X}"},
		"only letters":    variable("A B", "c"),
		"UTF-8":           variable("A", "\xff"),
		"plain reference": variable("A", "${B:-c}"),
		"line break":      header("A", "b\r\nC: d"),
		"its host":        {URL: "https://${HOST}/mcp"},
	} {
		if err := Validate(d); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", d, err, want)
		}
	}
}
