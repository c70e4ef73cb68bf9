package layout

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// The folders of a project, relative to its root.
const (
	DatasetsDir   = "datasets"
	EventsDir     = "events"
	MechanismsDir = "mechanisms"
	FormsDir      = "forms"
	workflowDir   = "workflow"
	DiagramsDir   = workflowDir + "/diagrams"
	ScriptsDir    = workflowDir + "/scripts"
	ResourcesDir  = workflowDir + "/.resources"
	LiteralsDir   = workflowDir + "/literals"
)

// Tree is the part of a file system that finding and listing a project needs.
type Tree interface {
	Stat(name string) (fs.FileInfo, error)
	ReadDir(name string) ([]fs.DirEntry, error)
}

// startsAny reports whether name is the first part of one of the folders.
func startsAny(folders []string, name string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return Within(folder, name) })
}

// Selection is the paths, relative to the root, that a command was narrowed to. Empty means everything.
type Selection []string

// Includes reports whether any of the files or folders is selected, or holds something that is.
func (s Selection) Includes(names ...string) bool {
	return len(s) == 0 || slices.ContainsFunc(s, func(selected string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return Within(name, selected) || Within(selected, name) })
	})
}

// Within reports whether name is dir or lies under it.
func Within(name, dir string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// Locate finds the root of the project that the paths are in. They need not exist yet. folders are those that a project may have.
func Locate(files Tree, folders, paths []string) (root string, selection Selection, err error) {
	whole := false
	for i, name := range paths {
		dir, rest := split(files, folders, asOnDisk(files, slashed(name)))
		if i > 0 && dir != root {
			return "", nil, fmt.Errorf("%s and %s are in different projects", paths[0], name)
		}
		root, whole, selection = dir, whole || rest == "", append(selection, rest)
	}
	if whole {
		selection = nil
	}
	return path.Clean(root), selection, nil
}

// slashed cleans a path and gives it forward slashes. A Windows share keeps its own, as package path would drop one of the first two.
func slashed(name string) string {
	volume := filepath.VolumeName(name)
	return path.Clean(filepath.FromSlash(volume) + filepath.ToSlash(name[len(volume):]))
}

// asOnDisk spells a path as its folders list it. Windows and macOS open "datasets/HR" when the folder is "datasets/hr".
func asOnDisk(files Tree, name string) string {
	cut := strings.LastIndexByte(name, '/')
	dir, base := name[:cut+1], name[cut+1:]
	if cut > 0 {
		dir = asOnDisk(files, name[:cut]) + "/"
	}
	if _, err := files.Stat(dir + base); err != nil {
		return dir + base
	}
	entries, _ := files.ReadDir(path.Clean(dir)) // a folder above the sandbox keeps its spelling
	spelled := base
	for _, e := range entries {
		if e.Name() == base {
			return dir + base
		}
		if strings.EqualFold(baseName(e.Name()), baseName(base)) {
			spelled = e.Name()
		}
	}
	return dir + spelled
}

// split cuts name before a layout folder. A form has an events folder of its own and datasets are
// grouped in folders of any name, so the outermost one counts, unless an inner one is plainly in a root.
func split(files Tree, folders []string, name string) (root, rest string) {
	if path.Base(name) == ManifestFile {
		return path.Dir(name), ""
	}
	root = name
	if isRoot(files, name) {
		return root, ""
	}
	parts := strings.Split(name, "/")
	for i, part := range slices.Backward(parts) {
		if startsAny(folders, part) {
			root, rest = path.Clean(strings.Join(parts[:i], "/")), path.Join(parts[i:]...)
			if isRoot(files, root) {
				break
			}
		}
	}
	return root, rest
}

func isRoot(files Tree, dir string) bool {
	return slices.ContainsFunc([]string{ManifestFile, DiagramsDir, ScriptsDir}, func(marker string) bool {
		_, err := files.Stat(path.Join(dir, marker))
		return err == nil
	})
}

// RootsBelow lists the projects up to three folders below dir, for a command that was run above them.
func RootsBelow(files Tree, folders []string, dir string) []string {
	var roots []string
	level := []string{dir}
	for range 4 {
		var next []string
		for _, candidate := range level {
			entries, _ := files.ReadDir(candidate) // only a hint depends on it
			if candidate != dir && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.IsDir() && startsAny(folders, e.Name()) }) {
				roots = append(roots, candidate)
				continue
			}
			for _, e := range entries {
				if e.IsDir() && !strings.HasPrefix(e.Name(), ".") && e.Name() != "node_modules" {
					next = append(next, path.Join(candidate, e.Name()))
				}
			}
		}
		level = next
	}
	return roots
}
