package layout

import (
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/go-fluig/go-fluig/internal/base/war"
)

// The folders of widgets and layouts, relative to the root.
const (
	PackagesDir = "wcm"
	WidgetsDir  = PackagesDir + "/" + war.Widget
	LayoutsDir  = PackagesDir + "/" + war.Layout
)

// The source folders of a widget or layout.
const (
	classesSource = "src/main/resources/"
	webSource     = "src/main/webapp/"
	javaSource    = "src/main/java/"
)

// WidgetFolder is the folder of a widget or layout.
type WidgetFolder struct {
	Path  string
	Files []File // by their paths in the package
	Java  string // one of its Java sources, if it has any
	// Unpacked means that the folder is laid out as the package itself, with WEB-INF at its top.
	Unpacked bool
}

// Widgets groups the files under wcm by their folder. It leaves out those that are no part of a package.
func Widgets(files []string) (found []WidgetFolder) {
	inside := map[string][]string{}
	for _, name := range files {
		if parts := strings.SplitN(name, "/", 4); len(parts) == 4 && !IsStray(path.Base(name)) {
			dir := path.Join(parts[:3]...)
			inside[dir] = append(inside[dir], parts[3])
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(inside)) {
		f := WidgetFolder{Path: dir, Unpacked: slices.Contains(inside[dir], war.InfoFile)}
		for _, name := range inside[dir] {
			if packed := f.packedAs(name); packed != "" {
				f.Files = append(f.Files, File{norm.NFC.String(packed), dir + "/" + name})
			} else if strings.HasPrefix(name, javaSource) && path.Ext(name) == ".java" {
				f.Java = dir + "/" + name
			}
		}
		found = append(found, f)
	}
	return found
}

// packedAs returns the path in the package of a file of the folder, or "".
func (f WidgetFolder) packedAs(name string) (packed string) {
	if rest, ok := strings.CutPrefix(name, classesSource); ok {
		packed = war.ClassesDir + rest
	} else if rest, ok := strings.CutPrefix(name, webSource); ok {
		packed = rest
	} else if f.Unpacked && !(Selection{"src", "target", "pom.xml"}).Includes(name) {
		packed = name
	}
	if packed == war.DigestFile { // another tool has unpacked it
		return ""
	}
	return packed
}

// PathOf returns where a file of the package belongs in the project.
func (f WidgetFolder) PathOf(packed string) string {
	if f.Unpacked {
		return f.Path + "/" + packed
	}
	if rest, ok := strings.CutPrefix(packed, war.ClassesDir); ok {
		return f.Path + "/" + classesSource + rest
	}
	return f.Path + "/" + webSource + packed
}
