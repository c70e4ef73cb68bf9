package variables

import (
	"context"
	"errors"
	"path/filepath"
	"runtime"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

const savedFormat = 1

// The credentials that a saved environment keeps in the keyring.
const (
	KeyringPassword = "password"
	KeyringOAuth    = "oauth" // the four keys, one a line
)

// Saved is an environment that `fluig env add` stored. It holds no secret.
type Saved struct {
	Host            string `json:"host"`
	User            string `json:"user,omitempty"`
	Production      bool   `json:"production"`
	PasswordCommand string `json:"passwordCommand,omitempty"`
	Keyring         string `json:"keyring,omitempty"` // which credential is there
}

// savedPath is empty for a user with no home folder. It is under .config on every system, as the MCP registry is.
func savedPath(getenv func(string) string) string {
	home := getenv("HOME")
	if runtime.GOOS == "windows" {
		home = getenv("USERPROFILE")
	}
	for _, dir := range []string{getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")} {
		if filepath.IsAbs(dir) {
			return filepath.Join(dir, "fluig", "environments.json")
		}
	}
	return ""
}

// LoadSaved returns the saved environments by name.
func LoadSaved(getenv func(string) string) (map[string]Saved, error) {
	return state.Load[map[string]Saved](savedPath(getenv), savedFormat)
}

// EditSaved stores what edit makes of the saved environments, unless it fails.
func EditSaved(ctx context.Context, getenv func(string) string, edit func(map[string]Saved) error) error {
	path := savedPath(getenv)
	if path == "" {
		return errors.New("there is no home folder to save environments in; set XDG_CONFIG_HOME")
	}
	unlock, err := state.Lock(ctx, path)
	if err != nil {
		return err
	}
	defer unlock()
	all, err := LoadSaved(getenv)
	if err != nil {
		return err
	}
	if all == nil {
		all = map[string]Saved{}
	}
	if err := edit(all); err != nil {
		return err
	}
	return state.Save(path, savedFormat, all)
}
