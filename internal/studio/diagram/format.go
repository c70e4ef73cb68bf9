package diagram

import (
	"fmt"
	"path"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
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
