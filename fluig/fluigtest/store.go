package fluigtest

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

// store is the state on disk: a header line, then the content. The header lets
// a process see that nothing changed without reading the rest.
type store struct {
	dir    string
	digest string // of the content in memory; empty when it must be loaded
}

type storeHeader struct {
	Version int    `json:"version"`
	Digest  string `json:"digest"`
}

type storeContent struct {
	State    *state
	Sessions sessions
}

// Open returns a stand-in that keeps its state, sessions included, in dir.
// Several processes may use one dir at once, and any of them may be killed.
func Open(dir string, opts ...Option) (*Server, error) {
	s := unseeded(opts)
	s.store = &store{dir: dir}
	if err := s.transact(func() {}); err != nil {
		return nil, err
	}
	return s, nil
}

// Reset discards the state in dir. Servers that have it open start afresh on
// their next request.
func Reset(dir string) error {
	st := &store{dir: dir}
	return st.locked(func() error {
		if err := os.Remove(st.path()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

// transact runs f with the current state to itself, and stores what f changed.
func (s *Server) transact(f func()) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.dirty = false
	if s.store == nil {
		f()
		return nil
	}
	return s.store.locked(func() error {
		if err := s.load(); err != nil {
			return err
		}
		f()
		if !s.dirty {
			return nil
		}
		return s.store.save(storeContent{s.state, s.sessions})
	})
}

// control is transact for test controls, which have no error to return.
func (s *Server) control(f func()) {
	if err := s.transact(func() { f(); s.dirty = true }); err != nil {
		panic(err)
	}
}

func (st *store) path() string { return filepath.Join(st.dir, "state.jsonl") }

func (st *store) locked(f func() error) error {
	if err := os.MkdirAll(st.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(st.dir, "state.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("locking the demo state: %w", err)
	}
	return errors.Join(f(), lock.Unlock())
}

// load brings in what other processes wrote.
func (s *Server) load() error {
	st := s.store
	file, err := os.Open(st.path())
	if errors.Is(err, fs.ErrNotExist) {
		s.seed()
		st.digest, s.dirty = "", true
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()

	dec := json.NewDecoder(bufio.NewReader(file))
	var header storeHeader
	if err := dec.Decode(&header); err != nil || header.Digest == "" {
		return st.unusable("is damaged")
	}
	if header.Version != storeVersion {
		return st.unusable(fmt.Sprintf("has format %d, and this program reads format %d", header.Version, storeVersion))
	}
	if header.Digest == st.digest {
		return nil
	}
	var content storeContent
	if err := dec.Decode(&content); err != nil || content.State == nil || content.Sessions == nil {
		return st.unusable("is damaged")
	}
	s.state, s.sessions, st.digest = content.State, content.Sessions, header.Digest
	return nil
}

func (st *store) unusable(why string) error {
	return fmt.Errorf("the demo state in %s %s: run `fluig demo reset`", st.path(), why)
}

func (st *store) save(content storeContent) error {
	before := st.digest
	st.digest = "" // if the save fails, memory is ahead of the disk
	data, err := json.Marshal(content)
	if err != nil {
		return err
	}
	digest := digestOf(data)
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
func (st *store) replace(header storeHeader, content []byte) error {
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
