package manager

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/server"
)

const (
	storeVersion = 1
	maxBackups   = 100 // for each server
)

// store is the private folder of logs, test results, backups and the audit trail.
type store struct{ dir string }

func (s store) path(names ...string) string { return filepath.Join(s.dir, filepath.Join(names...)) }

// serverDir is safe for any name, since clients' files hold names that we would not give.
func (s store) serverDir(name string) string {
	if validateName(name) != nil {
		return s.path("server_" + digest([]byte(name)))
	}
	return s.path("server-" + name)
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data))[:16] }

func now() time.Time { return time.Now().UTC().Truncate(time.Second) }

func (s store) backUp(name string, file *conf.File) (string, error) {
	dir := filepath.Join(s.serverDir(name), "backups")
	stamp := time.Now().UTC().Format("20060102-150405.000000")
	path := filepath.Join(dir, stamp+"-"+digest([]byte(file.Path))[:6]+"-"+filepath.Base(file.Path))
	if err := state.WriteFile(path, file.Before); err != nil {
		return "", err
	}
	all, _ := os.ReadDir(dir) // oldest first; a backup too many does no harm
	for _, old := range all[:max(0, len(all)-maxBackups)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	return path, nil
}

type testResult struct {
	State   State     `json:"state"`
	Detail  string    `json:"detail,omitempty"`
	At      time.Time `json:"at"`
	Expires time.Time `json:"expires,omitzero"` // of a running test, whose process may be killed
}

// testPath is particular to the definition, so that an edit outdates a result.
func (s store) testPath(name string, def Definition) string {
	data, _ := json.Marshal(server.Masked(def)) // it holds only text
	return filepath.Join(s.serverDir(name), "test-"+digest(data)+".json")
}

func (s store) saveTest(name string, def Definition, result testResult) error {
	return state.Save(s.testPath(name, def), storeVersion, result)
}

// lastTest returns the zero value when nothing is known.
func (s store) lastTest(name string, def Definition) testResult {
	result, err := state.Load[testResult](s.testPath(name, def), storeVersion)
	if err != nil || !result.Expires.IsZero() && result.Expires.Before(now()) {
		return testResult{}
	}
	return result
}

func (s store) logPath(name string) string { return filepath.Join(s.serverDir(name), "stderr.log") }

func (s store) saveLog(name, text string) error {
	return state.WriteFile(s.logPath(name), []byte(text))
}

// Logs returns the end of what a server wrote to standard error in its last test, redacted.
func (m *Manager) Logs(name string) (string, error) {
	data, err := os.ReadFile(m.store.logPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", fluig.Errorf(fluig.ErrNotFound, "%q has no log", name).WithHint("`fluig mcp test %s` makes one", name)
	}
	if err != nil {
		return "", localError(err)
	}
	return string(data), nil
}
