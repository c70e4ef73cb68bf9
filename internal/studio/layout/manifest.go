package layout

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// ManifestFile is the name of the manifest, at the root of a project.
const ManifestFile = "fluig.toml"

const manifestVersion = 1

// Manifest is fluig.toml: what the folders of a project cannot say. Every setting is optional.
type Manifest struct {
	Version      int    `toml:"version"`
	FluigVersion string `toml:"fluig_version,omitempty"` // decides the script dialect when no server is asked
	Strict       bool   `toml:"strict,omitempty"`        // every check is strict
	Baseline     string `toml:"baseline,omitempty"`      // file of accepted findings, from the project's root
	Inherited    string `toml:"inherited,omitempty"`     // such a file, whose errors check reports and a deploy lets pass
	Widgets      bool   `toml:"widgets,omitempty"`       // a deploy of the whole project includes widgets and layouts

	Ignore    Patterns               `toml:"ignore,omitempty"`
	Encodings map[string]string      `toml:"encodings,omitempty"` // of scripts, by path pattern
	Rules     map[string]string      `toml:"rules,omitempty"`     // the level of a check rule, by its name
	Vars      Vars                   `toml:"vars,omitempty"`
	Env       map[string]EnvSettings `toml:"env,omitempty"`

	Groups map[string]string `toml:"groups,omitempty"` // the description, by code, of those that a deploy creates
	Roles  map[string]string `toml:"roles,omitempty"`

	Datasets   map[string]ScriptSettings  `toml:"datasets,omitempty"`
	Mechanisms map[string]ScriptSettings  `toml:"mechanisms,omitempty"`
	Forms      map[string]FormSettings    `toml:"forms,omitempty"`     // by folder
	Processes  map[string]ProcessSettings `toml:"processes,omitempty"` // by id

	source string // the text that was parsed, for its comments
}

// ScriptSettings describes a dataset or a mechanism.
type ScriptSettings struct {
	Name        string `toml:"name,omitempty"` // mechanisms only
	Description string `toml:"description,omitempty"`
	Disabled    bool   `toml:"disabled,omitempty"` // datasets only
}

// FormSettings identifies and describes a form.
type FormSettings struct {
	Title      string `toml:"title,omitempty"`
	Dataset    string `toml:"dataset,omitempty"`    // the same on every server, so it identifies the form
	Descriptor string `toml:"descriptor,omitempty"` // the field that labels each record
	Main       string `toml:"main,omitempty"`
	Folder     string `toml:"folder,omitempty"`  // path of the document folder in which to create it
	Storage    string `toml:"storage,omitempty"` // of a new form: StorageTables or StorageShared
	// Unconfirmed marks a dataset name that was chosen with no server to ask. A deploy is then more careful with it.
	Unconfirmed bool `toml:"unconfirmed,omitempty"`

	Env map[string]FormPlace `toml:"env,omitempty"`
}

// FormPlace is where a form is in one environment.
type FormPlace struct {
	ID     int `toml:"id,omitempty"`
	Parent int `toml:"parent,omitempty"`
}

// ProcessSettings ties a process to its files and its form.
type ProcessSettings struct {
	Files string `toml:"files,omitempty"` // the name its files start with, where that is not its id
	Form  string `toml:"form,omitempty"`  // the form's dataset name, or its folder if it has none
	// Source is the file that the definition comes from: SourceXML, SourceDiagram or SourceYAML.
	Source string `toml:"source,omitempty"`
}

// The values of [ProcessSettings.Source].
const (
	SourceXML     = "xml"
	SourceDiagram = "diagram"
	SourceYAML    = "yaml"
)

// The values of [FormSettings.Storage].
const (
	StorageTables = "tables" // the form's records get tables of their own
	StorageShared = "shared" // they go in the one table that such forms share
)

// EnvSettings is what differs in one environment.
type EnvSettings struct {
	Ignore Patterns `toml:"ignore,omitempty"` // added to the project's
	Vars   Vars     `toml:"vars,omitempty"`   // used instead of the project's
}

// ManifestError is a fault in fluig.toml.
type ManifestError struct {
	Line    int
	Message string
}

func (e *ManifestError) Error() string { return e.Message }

// ParseManifest reads fluig.toml. It refuses unknown keys, which are mostly typing mistakes.
func ParseManifest(text string) (*Manifest, error) {
	m := &Manifest{source: text}
	err := toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(m)
	var unknown *toml.StrictMissingError
	var invalid *toml.DecodeError
	switch {
	case m.Version > manifestVersion:
		return nil, &ManifestError{1, fmt.Sprintf("version %d is newer than this program reads (%d); update fluig", m.Version, manifestVersion)}
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return nil, &ManifestError{line, fmt.Sprintf("unknown setting %q", strings.Join(unknown.Errors[0].Key(), "."))}
	case errors.As(err, &invalid):
		line, _ := invalid.Position()
		return nil, &ManifestError{line, strings.TrimPrefix(invalid.Error(), "toml: ")}
	case err != nil:
		return nil, &ManifestError{1, strings.TrimPrefix(err.Error(), "toml: ")}
	}
	m.makeMaps()
	if err := m.validate(); err != nil {
		return nil, err
	}
	return m, nil
}

// NewManifest returns the manifest of a project that has none.
func NewManifest() *Manifest {
	m := &Manifest{}
	m.makeMaps()
	return m
}

func (m *Manifest) makeMaps() {
	m.Version = manifestVersion
	m.Datasets, m.Mechanisms = orEmpty(m.Datasets), orEmpty(m.Mechanisms)
	m.Forms, m.Processes = orEmpty(m.Forms), orEmpty(m.Processes)
	m.Groups, m.Roles = orEmpty(m.Groups), orEmpty(m.Roles)
}

func orEmpty[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return m
}

// Place records where a form is in an environment.
func (s *FormSettings) Place(env string, place FormPlace) {
	s.Env = orEmpty(s.Env)
	s.Env[env] = place
}

// Marshal returns the text of the manifest, with each comment above the setting it was written for.
func (m *Manifest) Marshal() ([]byte, error) {
	plain, err := toml.Marshal(m)
	if err != nil || !strings.Contains(m.source, "#") {
		return plain, err
	}
	comments := map[string]string{}
	var order []string
	loose := ""
	eachExpression([]byte(m.source), func(key string, _ int, comment []byte) {
		if comment != nil {
			loose += strings.TrimRight(string(comment), "\r") + "\n"
		}
		if key != "" && loose != "" {
			comments[key], order, loose = loose, append(order, key), ""
		}
	})
	var out []byte
	done := 0
	eachExpression(plain, func(key string, offset int, _ []byte) {
		start := bytes.LastIndexByte(plain[:offset], '\n') + 1
		out, done = append(append(out, plain[done:start]...), comments[key]...), start
		delete(comments, key)
	})
	out = append(out, plain[done:]...)
	for _, key := range order { // those whose setting is gone
		out = append(out, comments[key]...)
	}
	return append(out, loose...), nil
}

// Line returns the line of a setting, such as Line("rules", "syntax"), or else of the nearest table that holds it.
func (m *Manifest) Line(keys ...string) int {
	wanted, line, longest := strings.Join(keys, "\x00")+"\x00", 1, 0
	eachExpression([]byte(m.source), func(key string, offset int, _ []byte) {
		if len(key) > longest && strings.HasPrefix(wanted, key+"\x00") {
			line, longest = 1+strings.Count(m.source[:offset], "\n"), len(key)
		}
	})
	return line
}

// eachExpression visits the tables, settings and comments of valid TOML. A comment on a line of its own has no key.
func eachExpression(text []byte, visit func(key string, offset int, comment []byte)) {
	p := unstable.Parser{KeepComments: true}
	var table []string
	for p.Reset(text); p.NextExpression(); {
		e := p.Expression()
		if e.Kind == unstable.Comment {
			visit("", 0, e.Data)
			continue
		}
		path, offset := slices.Clone(table), 0
		if e.Kind != unstable.KeyValue {
			path = nil
		}
		for parts := e.Key(); parts.Next(); {
			path, offset = append(path, string(parts.Node().Data)), int(parts.Node().Raw.Offset)
		}
		if e.Kind != unstable.KeyValue {
			table = path
		}
		var comment []byte
		if next := e.Next(); next != nil && next.Kind == unstable.Comment {
			comment = next.Data
		}
		visit(strings.Join(path, "\x00"), offset, comment)
	}
}
