package manager

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/agent"
	"github.com/go-fluig/go-fluig/mcp/manager/internal/conf"
)

const registryVersion = 1

// record is an entry that is ours to change.
type record struct {
	Name      string      `toml:"name"`
	Client    string      `toml:"client"`
	Scope     agent.Scope `toml:"scope"`
	Project   string      `toml:"project,omitempty"`
	File      string      `toml:"file"`
	Origin    string      `toml:"origin"` // the command that made it: install, add or import
	Transport string      `toml:"transport"`
	Definition
	Disabled bool `toml:"disabled,omitempty"`
	// Extras holds, as JSON, the client's other settings while the entry is out of its file.
	Extras string `toml:"extras,omitempty"`
	// Created counts the tables around the entry that we made, plus one if we made the file.
	Created int `toml:"created,omitempty"`
}

func (r *record) key() string {
	if r.Scope == agent.Local {
		return r.Name + " in " + r.File + " for " + r.Project
	}
	return r.Name + " in " + r.File
}

func (r *record) extras() conf.Table {
	if r == nil || r.Extras == "" {
		return nil
	}
	extras, _ := conf.JSON.Decode([]byte(r.Extras)) // checked when the registry was read
	return extras
}

func (r *record) validate(key string) error {
	switch {
	case agent.ByID(r.Client) == nil || !slices.Contains(agent.Scopes(), r.Scope) || !filepath.IsAbs(r.File):
		return fmt.Errorf("%q needs a known client and scope, and an absolute file", key)
	case key != r.key():
		return fmt.Errorf("%q should be called %q", key, r.key())
	case r.Extras != "" && !json.Valid([]byte(r.Extras)):
		return fmt.Errorf("the extras of %q are not JSON", key)
	}
	return nil
}

// registry is registry.toml. People edit its allowlist, so it is changed in place like a client's file.
type registry struct {
	Version int                `toml:"version"`
	Allow   allowlist          `toml:"allow"`
	Servers map[string]*record `toml:"servers"`

	file *conf.File
}

func openRegistry(path string) (*registry, error) {
	file, err := conf.Open(path, conf.TOML)
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "%w", err)
	}
	if version, _ := file.Root()["version"].(int64); version > registryVersion {
		return nil, fluig.Errorf(fluig.ErrConfig, "%s has format %d, from a newer release; this one reads format %d", path, version, registryVersion)
	}
	r := &registry{file: file, Servers: map[string]*record{}}
	if err := r.decode(); err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "%s: %w", path, err).WithHint("correct the file; nothing was changed")
	}
	return r, nil
}

// decode refuses an unknown key, since a misspelt allowlist would allow everything.
func (r *registry) decode() error {
	err := toml.NewDecoder(bytes.NewReader(bytes.TrimPrefix(r.file.Before, []byte("\ufeff")))).DisallowUnknownFields().Decode(r)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		line, _ := unknown.Errors[0].Position()
		return fmt.Errorf("line %d: unknown key %q", line, strings.Join(unknown.Errors[0].Key(), "."))
	}
	if wrong, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := wrong.Position()
		return fmt.Errorf("line %d: the value has the wrong type", line)
	}
	if err != nil {
		return err
	}
	for key, rec := range r.Servers {
		if err := rec.validate(key); err != nil {
			return err
		}
	}
	return nil
}

func (r *registry) records() (all []*record) {
	for _, key := range slices.Sorted(maps.Keys(r.Servers)) {
		all = append(all, r.Servers[key])
	}
	return all
}

func (r *registry) put(rec *record) error {
	rec.Transport = rec.Definition.Transport()
	data, err := toml.Marshal(rec)
	if err != nil {
		return err
	}
	table, err := conf.TOML.Decode(data)
	if err != nil {
		return err
	}
	r.Servers[rec.key()] = rec
	return errors.Join(r.file.Set([]string{"version"}, registryVersion), r.file.Set([]string{"servers", rec.key()}, table))
}

func (r *registry) forget(rec *record) error {
	delete(r.Servers, rec.key())
	return r.file.Set([]string{"servers", rec.key()}, nil)
}
