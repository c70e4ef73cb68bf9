// Package layout knows how a Fluig Studio project lies on disk: its folders, its
// .process and .metadata files, and the fluig.toml that we add. It works offline.
package layout

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/go-fluig/go-fluig/bpm/processxml"
)

// The suffixes of a process's files.
const (
	DiagramSuffix    = ".process"
	TextSuffix       = ".process.yaml"
	DefinitionSuffix = ".ecm30.xml"
	PictureSuffix    = ".processimage.svg"
	// RenamedSuffix is that of a diagram to which a file-sharing service added an ending.
	RenamedSuffix = ".process.xml"
)

// File is a file and the name that a server knows it by.
type File struct{ Name, Path string }

// FormFolder is a folder under forms.
type FormFolder struct {
	Name     string
	Path     string
	Metadata string // empty if there is none
	Files    []File // by base name, since a server keeps no folders
	Events   []File
}

// ProcessFiles is the files whose names share a stem. Any of them may be missing.
type ProcessFiles struct {
	Stem                         string
	Diagram, Definition, Picture string
	Text                         string // the process as YAML
	Scripts                      []File // translations too
}

// Scripts picks the scripts among some files.
func Scripts(files []string) (scripts []File) {
	for _, name := range files {
		if id, ok := cutSuffix(baseName(name), ".js"); ok {
			scripts = append(scripts, File{id, name})
		}
	}
	return scripts
}

// Forms groups the files under forms by their folder.
func Forms(files []string) (found []FormFolder) {
	forms := map[string]*FormFolder{}
	for _, name := range files {
		addFormFile(forms, name)
	}
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		if f := forms[name]; len(f.Files)+len(f.Events) > 0 {
			found = append(found, *f)
		}
	}
	return found
}

// FilesUnder lists the files in some folders of the project at root, with paths from there.
// It leaves out hidden folders, such as .svn.
func FilesUnder(files Tree, root string, dirs ...string) (names []string, _ error) {
	for _, dir := range dirs {
		entries, err := files.ReadDir(path.Join(root, dir))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, e := range entries {
			name := dir + "/" + e.Name()
			if !e.IsDir() {
				names = append(names, name)
			} else if !strings.HasPrefix(e.Name(), ".") && e.Name() != "node_modules" {
				below, err := FilesUnder(files, root, name)
				if err != nil {
					return nil, err
				}
				names = append(names, below...)
			}
		}
	}
	return names, nil
}

// baseName composes accents, which macOS may store apart from their letters.
func baseName(name string) string { return norm.NFC.String(path.Base(name)) }

func cutSuffix(name, suffix string) (string, bool) {
	cut := len(name) - len(suffix)
	if cut <= 0 || !strings.EqualFold(name[cut:], suffix) || name[0] == '.' {
		return name, false
	}
	return name[:cut], true
}

func addFormFile(forms map[string]*FormFolder, name string) {
	folder, inside, ok := strings.Cut(strings.TrimPrefix(name, FormsDir+"/"), "/")
	if !ok {
		return
	}
	f := cmp.Or(forms[folder], &FormFolder{Name: norm.NFC.String(folder), Path: FormsDir + "/" + folder})
	forms[folder] = f
	switch base := baseName(name); {
	case inside == ".metadata" || inside == "_metadata" && f.Metadata == "":
		f.Metadata = name
	case IsStray(base):
	case Within(inside, EventsDir):
		f.Events = append(f.Events, Scripts([]string{name})...)
	default:
		f.Files = append(f.Files, File{base, name})
	}
}

// IsStray reports whether a file in a form's folder was left by a tool and is no part of the form.
// Studio's server lists are among them: they hold passwords.
func IsStray(name string) bool {
	switch name = strings.ToLower(name); name {
	case "_metadata", "_ds_store", "_project.xml", "thumbs.db", "desktop.ini", "servers.json", "com.totvs.tds.ecm.dataservers":
		return true
	}
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

// translations gives the end of a translation's file name, by the id of the event that holds it on a server.
var translations = map[string]string{"POR_LITERALS": "_pt_BR.properties", "ENG_LITERALS": "_en_US.properties", "ESP_LITERALS": "_es.properties"}

// TranslationPath returns the file of a process's event, or "" if the event is a script.
func TranslationPath(stem, event string) string {
	if translations[event] == "" {
		return ""
	}
	return LiteralsDir + "/" + stem + translations[event]
}

// Processes groups the files under workflow by their stem. otherStems are those that no file shows, such as process ids.
// It also returns the scripts whose names do not say what event they are.
func Processes(files []string, otherStems ...string) (found []ProcessFiles, unplaced []string) {
	processes := map[string]*ProcessFiles{}
	group := func(stem string) *ProcessFiles {
		processes[stem] = cmp.Or(processes[stem], &ProcessFiles{Stem: stem})
		return processes[stem]
	}
	var helpers []File
	for _, name := range files {
		dir, base := path.Dir(name), baseName(name)
		if stem, ok := cutSuffix(base, DiagramSuffix); ok && dir == DiagramsDir {
			group(stem).Diagram = name
		} else if stem, ok := cutSuffix(base, TextSuffix); ok && dir == DiagramsDir {
			group(stem).Text = name
		} else if stem, ok := cutSuffix(base, DefinitionSuffix); ok && dir == ResourcesDir {
			group(stem).Definition = name
		} else if stem, ok := cutSuffix(base, PictureSuffix); ok && dir == ResourcesDir {
			group(stem).Picture = name
		} else if script, ok := cutSuffix(base, ".js"); ok && dir == ScriptsDir {
			if stem, event := splitScript(script, nil); processxml.KnownEvent(event) {
				group(stem).Scripts = append(group(stem).Scripts, File{event, name})
			} else {
				helpers = append(helpers, File{script, name})
			}
		}
	}
	stems := slices.AppendSeq(slices.Clone(otherStems), maps.Keys(processes))
	for _, script := range helpers {
		if stem, event := splitScript(script.Name, stems); event != "" {
			group(stem).Scripts = append(group(stem).Scripts, File{event, script.Path})
		} else {
			unplaced = append(unplaced, script.Path)
		}
	}
	for _, name := range files {
		for event, suffix := range translations {
			if stem, ok := cutSuffix(baseName(name), suffix); ok && path.Dir(name) == LiteralsDir {
				// An earlier release pulled translations as scripts.
				others := slices.DeleteFunc(group(stem).Scripts, func(f File) bool { return f.Name == event })
				processes[stem].Scripts = append(others, File{event, name})
			}
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(processes)) {
		found = append(found, *processes[stem])
	}
	return found, unplaced
}

// RenamedStem returns the stem of a diagram that ends in [RenamedSuffix].
func RenamedStem(name string) (string, bool) {
	stem, ok := cutSuffix(baseName(name), RenamedSuffix)
	return stem, ok && path.Dir(name) == DiagramsDir
}

// splitScript cuts a script's name after the longest known stem, or else at its last dot. Both sides may hold dots.
func splitScript(name string, stems []string) (stem, event string) {
	for _, known := range stems {
		if len(known) > len(stem) && strings.HasPrefix(name, known+".") {
			stem = known
		}
	}
	if dot := strings.LastIndexByte(name, '.'); stem == "" && dot > 0 {
		stem = name[:dot]
	} else if stem == "" {
		return "", ""
	}
	return stem, name[len(stem)+1:]
}
