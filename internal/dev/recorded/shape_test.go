package recorded_test

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
)

// shape counts the types found at each path of some answers. A path is like .items.[].state.sequence.
type shape map[string]map[string]int

func (s shape) note(path, kind string) {
	if s[path] == nil {
		s[path] = map[string]int{}
	}
	s[path][kind]++
}

func (s shape) add(answer []byte) {
	var value any
	switch {
	case json.Unmarshal(answer, &value) == nil:
		s.addJSON("", value)
	case bytes.HasPrefix(answer, []byte("<")):
		s.addXML(answer)
	default:
		s.note("", fmt.Sprintf("text that starts with %.1s", answer))
	}
}

func (s shape) addJSON(path string, value any) {
	s.note(path, fmt.Sprintf("%T", value))
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			s.addJSON(path+".[]", item)
		}
	case map[string]any:
		for key, member := range value {
			s.addJSON(path+"."+key, member)
		}
	}
}

func (s shape) addXML(answer []byte) {
	s.note("", "XML")
	for decoder, path := xml.NewDecoder(bytes.NewReader(answer)), ""; ; {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		switch token := token.(type) {
		case xml.StartElement:
			path += "." + token.Name.Local
			s.note(path, "element")
		case xml.EndElement:
			path, _ = splitPath(path)
		}
	}
}

func splitPath(path string) (parent, key string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// types leaves out null, which any key may hold.
func (s shape) types(path string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s[path])), func(kind string) bool { return kind == "<nil>" })
}

// contradictions lists the keys of s that have another type in the recording, or that it does not have.
func (s shape) contradictions(recorded shape, sometimes []string) (found []string) {
	for _, path := range slices.Sorted(maps.Keys(s)) {
		parent, key := splitPath(path)
		ours, theirs := s.types(path), recorded.types(path)
		switch {
		case slices.Contains(sometimes, key):
		case recorded[path] == nil && len(ours) > 0 && key != "[]" && len(recorded.types(parent)) > 0:
			found = append(found, "invents "+path)
		case len(theirs) > 0 && slices.ContainsFunc(ours, func(kind string) bool { return !slices.Contains(theirs, kind) }):
			found = append(found, fmt.Sprintf("has %s at %q, where a real server has %s", ours, path, theirs))
		}
	}
	return found
}

// lacks lists the JSON keys that the recording has in every object of their kind, and s in none.
func (s shape) lacks(recorded shape) (paths []string) {
	const object = "map[string]interface {}"
	for _, path := range slices.Sorted(maps.Keys(recorded)) {
		parent, _ := splitPath(path)
		times := 0
		for _, n := range recorded[path] {
			times += n
		}
		if s[path] == nil && s[parent][object] > 0 && times == recorded[parent][object] && len(recorded.types(path)) > 0 {
			paths = append(paths, path)
		}
	}
	return paths
}

// without removes a key from a JSON answer.
func without(answer []byte, path string) []byte {
	var remove func(value any, keys []string)
	remove = func(value any, keys []string) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				remove(item, keys[1:])
			}
		case map[string]any:
			if len(keys) == 1 {
				delete(value, keys[0])
			} else {
				remove(value[keys[0]], keys[1:])
			}
		}
	}
	var value any
	_ = json.Unmarshal(answer, &value) // only JSON lacks keys
	remove(value, strings.Split(path, ".")[1:])
	answer, _ = json.Marshal(value)
	return answer
}

func TestShapes(t *testing.T) {
	recorded, ours := shape{}, shape{}
	answer := []byte(`{"items":[{"id":1,"name":"a","end":"x","form":null},{"id":2,"name":"b","form":null}]}`)
	recorded.add(answer)
	ours.add([]byte(`{"items":[{"id":"1","title":"a","deadline":"x","form":{"id":3}}]}`))
	got := fmt.Sprintf("%q %q %s", ours.contradictions(recorded, []string{"deadline"}), ours.lacks(recorded), without(answer, ".items.[].name"))
	const want = `["has [string] at \".items.[].id\", where a real server has [float64]" "invents .items.[].title"] [".items.[].name"] ` +
		`{"items":[{"end":"x","form":null,"id":1},{"form":null,"id":2}]}`
	if got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
