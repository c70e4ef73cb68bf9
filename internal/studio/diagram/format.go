package diagram

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

// Format is a way to store a process. Its value is the ending of the file name.
type Format string

// The formats.
const (
	Studio Format = ".process"
	XML    Format = ".ecm30.xml"
	YAML   Format = ".process.yaml"
	SVG    Format = ".svg" // can only be written
)

// MaxSize is the largest diagram or XML that [Read] takes, in bytes.
const MaxSize = processxml.MaxSize

// FormatOf splits a file name into its stem and its format, which is empty if the ending is unknown.
func FormatOf(name string) (stem string, format Format) {
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	for _, known := range []struct {
		ending string
		format Format
	}{
		{".process", Studio}, {".process.xml", Studio}, {".ecm30.xml", XML}, {".xml", XML},
		{".process.yaml", YAML}, {".process.yml", YAML}, {".yaml", YAML}, {".yml", YAML}, {".processimage.svg", SVG}, {".svg", SVG},
	} {
		if at := len(name) - len(known.ending); at >= 0 && strings.EqualFold(name[at:], known.ending) {
			return name[:at], known.format
		}
	}
	return name, ""
}

// Read reads a process in the format that the file's name says. An error about the content is
// a [*Problem], or wraps an [encoding/xml.SyntaxError].
func Read(name string, data []byte) (*Process, error) {
	if len(data) > MaxSize {
		return nil, fmt.Errorf("the file is larger than %d MiB", MaxSize>>20)
	}
	switch stem, format := FormatOf(name); format {
	case Studio:
		return readStudio(stem, data)
	case YAML:
		text, err := textfile.Decode(name, data, "")
		if err != nil {
			return nil, err
		}
		return readYAML(stem, text, nil)
	case XML:
		def, err := processxml.Parse(data)
		if err != nil {
			return nil, err
		}
		p, err := FromDefinition(def)
		if err == nil {
			p.Stem = stem
		}
		return p, err
	default:
		return nil, fmt.Errorf("a process is read from a file that ends in %s, %s or %s", Studio, XML, YAML)
	}
}

// Encode writes the process in a format. It reads the result back, and refuses if anything was lost.
// A diagram holds no scripts, so the caller must store p.Scripts beside it.
func (p *Process) Encode(format Format) ([]byte, error) {
	if format == SVG {
		return p.SVG(Marks{}), nil
	}
	if p.lost != nil {
		return nil, p.lost
	}
	def, err := p.Definition()
	if err != nil {
		return nil, err
	}
	var data []byte
	switch format {
	case XML:
		return def.Bytes(), nil
	case YAML:
		data = p.yamlTree().document()
	case Studio:
		if data, err = p.studio(); err != nil {
			return nil, err
		}
	default:
		return nil, fmt.Errorf("a process is written to a file that ends in %s, %s, %s or %s", Studio, XML, YAML, SVG)
	}
	back, err := Read(string(format), data)
	if problem, ok := errors.AsType[*Problem](err); ok {
		return nil, &Problem{Message: problem.Message} // the line is of a file that nobody has
	}
	if err != nil {
		return nil, err
	}
	if format == Studio {
		back.Scripts, back.settings["bpmnVersion"] = p.Scripts, p.settings["bpmnVersion"]
	}
	// A conditional event names its script after the file, and files may be renamed.
	for _, s := range filter(back.Steps, func(s *Step) bool { return s.typ.code == codeCondition }) {
		if s.settings[conditionScript.xml] == back.scriptFile(s) {
			s.settings[conditionScript.xml] = p.Step(s.Number).settings[conditionScript.xml]
		}
	}
	if err := back.differenceFrom(def, "a "+string(format)+" file"); err != nil {
		return nil, err
	}
	return data, nil
}

// differenceFrom names the first thing in which the process differs from a definition.
func (p *Process) differenceFrom(def *processxml.Definition, holder string) error {
	built, err := p.Definition()
	if err != nil {
		return err
	}
	d := processxml.Diff(def, built)
	changes := slices.DeleteFunc(slices.Concat(d.Logic, d.Layout), func(c processxml.Change) bool {
		return c.Action == processxml.Added && strings.HasPrefix(c.Item, inService) // old releases of Studio wrote no such rows
	})
	if len(changes) == 0 {
		return nil
	}
	c := changes[0]
	if c.Field == "" {
		return &Problem{Message: fmt.Sprintf("cannot convert %s: it would be %s", c.Item, c.Action)}
	}
	return &Problem{Message: fmt.Sprintf("cannot convert %s: %s cannot hold %s %.80q", c.Item, holder, c.Field, c.Old)}
}
