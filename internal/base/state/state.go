// Package state keeps small private files that several processes share:
// sessions, refused logins, backups and journals.
package state

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"
)

// Dir returns the user's state directory for this program, from the variables that getenv gives.
func Dir(getenv func(string) string) (string, error) {
	if dir := getenv("XDG_STATE_HOME"); filepath.IsAbs(dir) {
		return filepath.Join(dir, "fluig"), nil
	}
	variable, below := "HOME", ".local/state/fluig"
	if runtime.GOOS == "windows" {
		variable, below = "LOCALAPPDATA", "fluig"
	}
	if getenv(variable) == "" {
		return "", fmt.Errorf("%s is not set", variable)
	}
	return filepath.Join(getenv(variable), below), nil
}

type versioned[T any] struct {
	Version int `json:"version"`
	Data    T   `json:"data"`
}

// Load reads a file written by [Save] with the same format version.
// A missing file gives the zero value.
func Load[T any](path string, version int) (T, error) {
	var file versioned[T]
	var content []byte
	err := retryWhileShared(func() (err error) {
		content, err = readFile(path)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return file.Data, nil
	}
	if err != nil {
		return file.Data, err
	}
	err = json.Unmarshal(content, &file)
	switch {
	case file.Version > version:
		return file.Data, fmt.Errorf("%s has format %d, from a newer release; this one reads format %d", path, file.Version, version)
	case err != nil:
		return file.Data, fmt.Errorf("%s is damaged: %w", path, err)
	case file.Version != version:
		return file.Data, fmt.Errorf("%s has format %d; this release reads format %d", path, file.Version, version)
	}
	return file.Data, nil
}

func readFile(path string) ([]byte, error) {
	if !inMemory(path) {
		return os.ReadFile(path)
	}
	if content, ok := memoryFiles.Load(path); ok {
		return content.([]byte), nil
	}
	return nil, fs.ErrNotExist
}

// Remove deletes a file.
func Remove(path string) error {
	if !inMemory(path) {
		return os.Remove(path)
	}
	memoryFiles.Delete(path)
	return nil
}

// Save stores value as JSON under a format version, as [WriteFile] does.
func Save[T any](path string, version int, value T) error {
	content, err := json.Marshal(versioned[T]{version, value})
	if err != nil {
		return err
	}
	return WriteFile(path, content)
}

// WriteFile replaces the file in one step, with mode 0600, creating its folders.
func WriteFile(path string, content []byte) error {
	if inMemory(path) {
		memoryFiles.Store(path, content)
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	staged, err := Stage(path, content, 0o600)
	if err != nil {
		return err
	}
	if err = retryWhileShared(func() error { return os.Rename(staged, path) }); err != nil {
		_ = os.Remove(staged)
	}
	return err
}

// Stage writes content to a new file beside path, where a rename stays on one
// file system, and returns its name.
func Stage(path string, content []byte, mode fs.FileMode) (string, error) {
	file, err := os.CreateTemp(filepath.Dir(path), ".tmp-*")
	if err != nil {
		return "", err
	}
	_, err = file.Write(content)
	if mode != 0o600 { // which it has already; some file systems refuse any chmod
		err = errors.Join(err, file.Chmod(mode))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// Lock waits until no other goroutine or process holds the lock of path.
// The system releases it if the holder dies.
func Lock(ctx context.Context, path string) (unlock func(), err error) {
	if inMemory(path) {
		return lockInMemory(ctx, path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(path+".lock", flock.SetPermissions(0o600))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = lock.Unlock() }, nil
}

// retryWhileShared waits out Windows' refusal to open or replace a file that
// a reader or a virus scanner holds.
func retryWhileShared(try func() error) error {
	err := try()
	for i := 0; i < 20 && runtime.GOOS == "windows" && err != nil && !errors.Is(err, fs.ErrNotExist); i++ {
		time.Sleep(25 * time.Millisecond)
		err = try()
	}
	return err
}
