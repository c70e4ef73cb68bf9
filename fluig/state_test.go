package fluig_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

func TestWithNoFolderToWriteTo(t *testing.T) {
	t.Parallel()
	kit := testkit.Start(t)
	config := kit.Config
	config.StateDir = filepath.Join(t.TempDir(), "a file")
	testkit.NoError(t, os.WriteFile(config.StateDir, nil, 0o600))
	ping := func(opts ...fluig.Option) error {
		client, err := fluig.New(config, opts...)
		testkit.NoError(t, err)
		return client.Ping(t.Context())
	}
	testkit.WantError(t, ping(), fluig.ErrConfig, "cannot use the state folder")
	testkit.NoError(t, ping(fluig.WithMemoryState()))
	testkit.NoError(t, ping(fluig.WithMemoryState()))
	config.Password = "wrong"
	testkit.WantError(t, ping(fluig.WithMemoryState()), fluig.ErrAuth)
	testkit.WantError(t, ping(fluig.WithMemoryState()), fluig.ErrLoginBlocked)
	if kit.Server.RefusedLogins() != 1 {
		t.Errorf("%d logins were refused", kit.Server.RefusedLogins())
	}
}

func TestAPasswordInTheConsolesCodePage(t *testing.T) {
	t.Parallel()
	kit := testkit.Start(t)
	config := kit.Config
	config.Password, config.PasswordCommand = "", newCommand(t, "a\x87\xc6o\r\n").String()
	err := kit.NewClient(config).Ping(t.Context())
	testkit.WantError(t, err, fluig.ErrAuth, "not UTF-8")
	if refusal, _ := errors.AsType[*fluig.Error](err); !strings.Contains(refusal.Hint, "chcp 65001") || len(kit.Server.Requests()) > 0 {
		t.Error(refusal.Hint, kit.Server.Requests())
	}
}
