package studio

import (
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/base/servertext"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

const memoryVersion = 1

// How many earlier contents are remembered. An undo or a rollback puts one of them back on the server.
const (
	rememberedHashes      = 20
	rememberedDefinitions = 5
)

// definitionKey holds the hashes of a process's definitions, among those of its scripts.
const definitionKey = "definition"

// memory is the content that one working copy has pulled from an environment or deployed to it.
// A deploy may overwrite that content.
type memory struct {
	dir         string
	artifacts   map[string]*remembered
	definitions map[Ref][]*processxml.Definition // not saved yet
}

type remembered struct {
	Ref
	Hashes map[string][]string `json:"hashes"` // by part, newest last
	// Paths is where the artifact was when a deploy last wrote it. It is empty if none has.
	Paths []string `json:"paths,omitempty"`
}

func loadMemory(dir string) (*memory, error) {
	m := &memory{dir: dir, definitions: map[Ref][]*processxml.Definition{}}
	var err error
	if m.artifacts, err = state.Load[map[string]*remembered](filepath.Join(dir, "memory.json"), memoryVersion); m.artifacts == nil {
		m.artifacts = map[string]*remembered{}
	}
	return m, err
}

func (m *memory) save() error {
	for ref, added := range m.definitions {
		texts, err := m.definitionsOf(ref)
		if err != nil {
			return err
		}
		for _, definition := range added {
			texts = append(texts, string(definition.Bytes()))
		}
		if err := state.Save(m.definitionsPath(ref), memoryVersion, newest(texts, rememberedDefinitions)); err != nil {
			return err
		}
	}
	clear(m.definitions)
	return state.Save(filepath.Join(m.dir, "memory.json"), memoryVersion, m.artifacts)
}

func newest(all []string, n int) []string { return all[max(0, len(all)-n):] }

// definitionsOf returns whole texts. A hash would not do, because a server rewrites the XML that it imports.
func (m *memory) definitionsOf(ref Ref) ([]string, error) {
	return state.Load[[]string](m.definitionsPath(ref), memoryVersion)
}

func (m *memory) definitionsPath(ref Ref) string {
	return filepath.Join(m.dir, "definitions", shortHash([]byte(ref.ID))+".json")
}

func (m *memory) of(ref Ref) *remembered { return m.artifacts[ref.folded().String()] }

func (m *memory) entry(ref Ref) *remembered {
	if m.of(ref) == nil {
		m.artifacts[ref.folded().String()] = &remembered{Ref: ref, Hashes: map[string][]string{}}
	}
	return m.of(ref)
}

func (m *memory) notePart(ref Ref, area, name string, data []byte) {
	hashes, key, hash := m.entry(ref).Hashes, area+" "+name, storedHash(area, data)
	others := slices.DeleteFunc(hashes[key], func(old string) bool { return old == hash })
	hashes[key] = newest(append(others, hash), rememberedHashes)
}

func (m *memory) noteDefinition(ref Ref, definition *processxml.Definition) {
	hashes, hash := m.entry(ref).Hashes, shortHash(definition.Bytes())
	if !slices.Contains(hashes[definitionKey], hash) {
		hashes[definitionKey] = newest(append(hashes[definitionKey], hash), rememberedDefinitions)
		m.definitions[ref] = append(m.definitions[ref], definition)
	}
}

// note remembers all of a, under the name that the server has for it.
func (m *memory) note(ref Ref, a *artifact) {
	for area, parts := range map[string][]part{areaScript: a.scripts, areaFile: a.files} {
		for _, p := range parts {
			m.notePart(ref, area, p.name, p.data)
		}
	}
	if a.process != nil && a.process.definition != nil {
		m.noteDefinition(ref, a.process.definition)
	}
}

func (m *memory) has(ref Ref, d Detail) bool {
	known := m.of(ref)
	return known != nil && slices.Contains(known.Hashes[d.Area+" "+d.name], storedHash(d.Area, d.before))
}

// storedHash is the same for what was sent and for what a server keeps of it.
func storedHash(area string, data []byte) string {
	if area != areaScript {
		return shortHash(unixText(data))
	}
	text := []rune(strings.Map(func(r rune) rune {
		if r > unicode.MaxLatin1 || !servertext.Storable(r) {
			return '?'
		}
		return r
	}, strings.TrimSpace(processxml.NormalizeScript(string(data)))))
	// An emoji becomes one mark or two.
	return shortHash([]byte(string(slices.CompactFunc(text, func(a, b rune) bool { return a == '?' && b == '?' }))))
}

func shortHash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:12])
}
