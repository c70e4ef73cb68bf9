package state

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// IgnoresCase is true where the usual file system takes "A" and "a" for one name.
const IgnoresCase = runtime.GOOS == "windows" || runtime.GOOS == "darwin"

// About returns the file or folder that keeps the state of an absolute path, however the user spelled it.
// nameOf gives that name for one spelling. State that an older release stored under the user's spelling stays in use.
func About(path string, nameOf func(spelling string) string) string {
	name, older := nameOf(Spelling(path)), nameOf(path)
	if name != older && !exists(name) && exists(older) {
		return older
	}
	return name
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Spelling returns an absolute path in the letter case that the disk has. It follows no link.
func Spelling(path string) string {
	dir, base := filepath.Dir(path), filepath.Base(path)
	switch {
	case !IgnoresCase:
		return path
	case len(dir) >= len(path) && strings.HasPrefix(path, `\\`):
		return strings.ToLower(path)
	case len(dir) >= len(path):
		return strings.ToUpper(path)
	}
	if exists(path) {
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed keeps the user's spelling
		for _, entry := range entries {
			if entry.Name() == filepath.Base(path) {
				base = entry.Name()
				break
			}
			if strings.EqualFold(entry.Name(), base) {
				base = entry.Name()
			}
		}
	}
	return filepath.Join(Spelling(dir), base)
}
