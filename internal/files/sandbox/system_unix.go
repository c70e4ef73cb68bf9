//go:build unix

package sandbox

import (
	"os"
	"syscall"
)

func linkCount(file *os.File) (int, error) {
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	return int(info.Sys().(*syscall.Stat_t).Nlink), nil
}

// isHeld is false, because an open file can be replaced here.
func isHeld(string) bool { return false }
