package layout

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
)

// Diagram is what a deploy needs from a .process file, the source that Studio draws.
type Diagram struct {
	ProcessID string
	Form      string // a form's id on the developer's server, or the name of a local form
	States    []int  // sequences, sorted
	Links     []Link // sorted
	Scripts   []ScriptReference
}

// Link is an arrow between two states.
type Link struct{ From, To int }

// Compare orders links by their ends.
func (l Link) Compare(other Link) int {
	return cmp.Or(cmp.Compare(l.From, other.From), cmp.Compare(l.To, other.To))
}

// ScriptReference is a task's mention of a file in workflow/scripts.
type ScriptReference struct {
	File string
	Line int
}

// ParseDiagram reads a .process file. Malformed XML gives an [xml.SyntaxError].
func ParseDiagram(data []byte) (*Diagram, error) {
	d := &Diagram{}
	sequences := map[string]int{}
	var flows [][2]string
	err := walkXML(data, func(e xml.StartElement, depth, line int) {
		if depth != 1 {
			return
		}
		switch id := attribute(e, "id"); {
		case e.Name.Local == "BpmnProcess":
			d.ProcessID, d.Form = id, attribute(e, "cardIndex")
		case e.Name.Local == "SequenceFlow":
			flows = append(flows, [2]string{attribute(e, "sourceRef"), attribute(e, "targetRef")})
		case isState(e):
			sequences[id], _ = strconv.Atoi(id[len(strings.TrimRight(id, "0123456789")):])
			d.States = append(d.States, sequences[id])
		}
		if file := attribute(e, "scriptFileName"); file != "" {
			d.Scripts = append(d.Scripts, ScriptReference{file, line})
		}
	})
	if err != nil {
		return nil, err
	}
	if d.ProcessID == "" {
		return nil, errors.New("not a Studio diagram: it has no BpmnProcess with an id")
	}
	for _, flow := range flows {
		// An arrow from an annotation is not a link.
		if link := (Link{sequences[flow[0]], sequences[flow[1]]}); link.From != 0 && link.To != 0 {
			d.Links = append(d.Links, link)
		}
	}
	slices.Sort(d.States)
	slices.SortFunc(d.Links, Link.Compare)
	return d, nil
}

// isState tells nodes from pools, lanes, annotations and other drawings.
func isState(e xml.StartElement) bool {
	return slices.ContainsFunc([]string{"Event", "Task", "Gateway", "SubProcess"},
		func(kind string) bool {
			return strings.HasPrefix(e.Name.Local, "Bpmn") && strings.Contains(e.Name.Local, kind)
		})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && a.Name.Space == "" {
			return a.Value
		}
	}
	return ""
}

// CheckPicture reports whether data is a well-formed SVG.
func CheckPicture(data []byte) error {
	root := ""
	err := walkXML(data, func(e xml.StartElement, _, _ int) { root = cmp.Or(root, e.Name.Local) })
	if err == nil && root != "svg" {
		return errors.New("not an SVG picture")
	}
	return err
}

func walkXML(data []byte, visit func(e xml.StartElement, depth, line int)) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.CharsetReader = charset.NewReaderLabel // Studio declares ASCII
	for depth := 0; ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		switch e := token.(type) {
		case xml.StartElement:
			line, _ := decoder.InputPos()
			visit(e, depth, line)
			depth++
		case xml.EndElement:
			depth--
		}
	}
}
