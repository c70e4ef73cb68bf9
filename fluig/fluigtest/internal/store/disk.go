package store

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// storeVersion changes when a file written earlier can no longer be read.
const storeVersion = 1

// Disk is the state on disk: a header line, then the content. The header lets
// a process see that nothing changed without reading the rest.
type Disk struct {
	Dir    string
	digest string // of the content in memory; empty when it must be loaded
}

type storeHeader struct {
	Version int    `json:"version"`
	Digest  string `json:"digest"`
}

// Content is what the file holds after its header.
type Content struct {
	State    *State
	Sessions Sessions
	Log      []byte `json:",omitempty"`
}

func (st *Disk) path() string { return filepath.Join(st.Dir, "state.jsonl") }

// Locked runs f while no other process can use the folder.
func (st *Disk) Locked(f func() error) error {
	if err := os.MkdirAll(st.Dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(st.Dir, "state.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking the demo state: %w", err)
	}
	return errors.Join(f(), lock.Unlock())
}

func (st *Disk) unusable(why string) error {
	return fmt.Errorf("the demo state in %s %s: run `fluig demo reset`", st.path(), why)
}

// Save writes the content, unless it is unchanged.
func (st *Disk) Save(content Content) error {
	before := st.digest
	st.digest = "" // if the save fails, memory is ahead of the disk
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	digest := DigestOf(data)
	if digest != before {
		if err := st.replace(storeHeader{storeVersion, digest}, data); err != nil {
			return fmt.Errorf("saving the demo state: %w", err)
		}
	}
	st.digest = digest
	return nil
}

// replace writes by rename. The lock makes one temporary name enough, so a
// killed process leaves no pile of files.
func (st *Disk) replace(header storeHeader, content []byte) error {
	file, err := os.OpenFile(st.path()+".tmp", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	headerErr := json.NewEncoder(file).Encode(header)
	_, err = file.Write(content)
	if err := errors.Join(headerErr, err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), st.path())
}

// Remove deletes the stored state.
func (st *Disk) Remove() error {
	return st.Locked(func() error {
		if err := os.Remove(st.path()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// Load returns what other processes wrote, or nil when nothing changed.
func (st *Disk) Load() (*Content, error) {
	file, err := os.Open(st.path())
	if err != nil {
		st.digest = ""
		return nil, err
	}
	defer file.Close()

	dec := json.NewDecoder(bufio.NewReader(file))
	var header storeHeader
	if err := dec.Decode(&header); err != nil || header.Digest == "" {
		return nil, st.unusable("is damaged")
	}
	if header.Version != storeVersion {
		return nil, st.unusable(fmt.Sprintf("has format %d, and this program reads format %d", header.Version, storeVersion))
	}
	if header.Digest == st.digest {
		return nil, nil
	}
	var content Content
	if err := dec.Decode(&content); err != nil || content.State == nil || content.Sessions == nil {
		return nil, st.unusable("is damaged")
	}
	st.digest = header.Digest
	return &content, nil
}
