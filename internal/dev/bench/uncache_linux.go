package main

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// uncache drops a file from the page cache, as a restart would.
func uncache(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return errors.Join(file.Sync(), unix.Fadvise(int(file.Fd()), 0, 0, unix.FADV_DONTNEED))
}
