package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zalando/go-keyring"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
)

func wantPhrases(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Fatalf("%q is not in %s", phrase, text)
		}
	}
}

// It is not parallel, because the mock keyring is one for the process.
func TestSavedEnvironments(t *testing.T) {
	w, other, config := shell.Start(t), testkit.Start(t).Server, t.TempDir()
	w.Setenv("XDG_CONFIG_HOME", config)
	add := func(status int, stdin string, args ...string) string {
		t.Helper()
		got := w.RunWith(t.Context(), stdin, append([]string{"env", "add"}, args...)...)
		if got.Status != status {
			t.Fatalf("exit %d, want %d: %s", got.Status, status, got.Stderr)
		}
		return got.Stdout + got.Stderr
	}
	qa := []string{"qa", "--host", w.Server.URL + "/portal/p/1/pageworkflowview?processID=x", "--user", fluigtest.Login}

	keyring.MockInitWithError(keyring.ErrUnsupportedPlatform)
	wantPhrases(t, add(2, "typed\n", qa...), "no keyring", "--password-command")
	keyring.MockInit()
	wantPhrases(t, add(3, "wrong\n", qa...), "qa was not saved")
	wantPhrases(t, add(3, "wrong\n", qa...), "LOGIN_BLOCKED")
	if w.Server.RefusedLogins() != 1 {
		t.Fatalf("%d logins were refused", w.Server.RefusedLogins())
	}
	wantPhrases(t, w.Want(2, "ping", "--env", "qa").Stderr, `no environment "qa"`, "demo, prod, teste")

	wantPhrases(t, add(0, fluigtest.Password+"\r\n", qa...), `"host": "`+w.Server.URL+`"`, `"production": true`)
	wantPhrases(t, w.Want(0, "ping", "--env", "qa").Stdout, `"isProd": true`)
	wantPhrases(t, add(0, fluigtest.Password, "qa", "--production=false"), `"production": false`)
	wantPhrases(t, add(1, fluigtest.Password, "qa", "--host", other.URL), "--force")
	wantPhrases(t, w.Agent().Call("fluig_ping", map[string]any{"env": "qa"}).Text, `"ok":true`, `"isProd":false`)
	wantPhrases(t, w.Want(0, "task", "list", "--env", "--generate-shell-completion").Stdout, "prod\nqa\nteste\ndemo\n")

	keys := strings.Join([]string{fluigtest.OAuthConsumerKey, fluigtest.OAuthConsumerSecret, fluigtest.OAuthToken, fluigtest.OAuthTokenSecret}, "\n")
	add(0, keys, "robot", "--host", w.Server.URL, "--oauth")
	w.Want(0, "ping", "--env", "robot")
	wantPhrases(t, w.Want(0, "env", "list", "--format", "csv").Stdout, "qa,"+w.Server.URL+",demo,false,saved password,saved", ",true,OAuth,saved", "password,variables")
	file, err := os.ReadFile(filepath.Join(config, "fluig", "environments.json"))
	if err != nil || strings.Contains(string(file), fluigtest.OAuthTokenSecret) {
		t.Fatalf("the file holds %s, %v", file, err)
	}

	// The saved password goes neither to another host nor with another user.
	saved := w.Environ
	w.Setenv("FLUIG_USER_QA", "ana")
	wantPhrases(t, w.Want(2, "ping", "--env", "qa").Stderr, "no credential")
	w.Setenv("FLUIG_USER_QA", fluigtest.Login)
	w.Setenv("FLUIG_HOST_QA", other.URL)
	wantPhrases(t, w.Want(2, "ping", "--env", "qa").Stderr, "no credential")
	if len(other.Requests()) > 0 {
		t.Fatal(other.Requests())
	}
	w.Environ = saved

	w.Want(0, "env", "remove", "qa")
	w.Want(4, "env", "remove", "qa")
	if left, _ := keyring.ListUsers("go-fluig"); len(left) != 1 || !strings.HasPrefix(left[0], "robot ") {
		t.Errorf("the keyring holds %q", left)
	}
}
