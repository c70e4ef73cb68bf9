package studio

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"path/filepath"

	"github.com/go-fluig/go-fluig/internal/base/state"
)

const baselineVersion = 1

// agreed holds a file's local hash and its hash on the server, from the last time that a pull or a deploy left them equal.
type agreed struct {
	Local  string `json:"local"`
	Server string `json:"server"`
}

// baseline is how a pull tells a local change from a change on the server. It belongs to one
// working copy and one environment, so it is kept with the user's state and not in the project.
type baseline struct {
	dir   string
	files map[string]agreed

	memory *memory
}

func (p *Project) baseline(s *Server) (*baseline, error) {
	b := &baseline{dir: state.About(p.files.Abs(p.root), func(root string) string {
		key := sha256.Sum256([]byte(root + "\x00" + s.env))
		return filepath.Join(s.client.Config().StateDir, "projects", hex.EncodeToString(key[:12]))
	})}
	var err error
	if b.files, err = state.Load[map[string]agreed](b.path(), baselineVersion); b.files == nil {
		b.files = map[string]agreed{}
	}
	if err == nil {
		b.memory, err = loadMemory(b.dir)
	}
	return b, err
}

func (b *baseline) path() string { return filepath.Join(b.dir, "baseline.json") }

func (b *baseline) save() error {
	return errors.Join(state.Save(b.path(), baselineVersion, b.files), b.memory.save())
}

// decide says what a pull does about something that differs between here and the server.
func (b *baseline) decide(key string, now agreed, force bool) FileStatus {
	switch last, known := b.files[key]; {
	case known && last.Local == now.Local:
		return Updated
	case force:
		return Overwritten
	case known && last.Server == now.Server:
		return Kept
	}
	return conflicting
}

// deployed records that the server now has what the project had when it was read.
func (b *baseline) deployed(a *artifact) {
	for _, parts := range [][]part{a.scripts, a.files} {
		for _, p := range parts {
			if hash := contentHash(p.data); p.path != "" {
				b.files[p.path] = agreed{hash, hash}
			}
		}
	}
	if a.process != nil {
		for name, hash := range a.process.hashes {
			b.files[name] = agreed{Local: hash}
		}
	}
	for name, value := range a.kind().settings(a) {
		b.files[settingKey(a.Ref, name)] = agreed{value, value}
	}
}

func settingKey(ref Ref, name string) string {
	return "fluig.toml (" + name + " of " + ref.String() + ")"
}
