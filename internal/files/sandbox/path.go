package sandbox

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
)

// Join returns the absolute form of path, as a program whose working folder is base would open it.
// On Windows, `\x` is at the top of base's drive, and `D:x` names a drive of its own.
func Join(base, path string) string {
	volume := filepath.VolumeName(path)
	switch rest := path[len(volume):]; {
	case filepath.IsAbs(path):
	case volume == "" && rest != "" && os.IsPathSeparator(rest[0]):
		path = filepath.VolumeName(base) + rest
	case volume == "", rest != "" && strings.EqualFold(volume, filepath.VolumeName(base)):
		path = filepath.Join(base, rest)
	default:
		path = volume + string(filepath.Separator) + rest
	}
	return clean(path)
}

// clean ends the top of a share with a separator. [filepath.Rel] never returns when given both spellings.
func clean(path string) string {
	if path = filepath.Clean(path); path == filepath.VolumeName(path) {
		return path + string(filepath.Separator)
	}
	return path
}

// resolve follows the links in the part of path that exists.
func resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return clean(resolved)
	}
	if parent := clean(filepath.Dir(path)); parent != path {
		return filepath.Join(resolve(parent), filepath.Base(path))
	}
	return path
}

// checkNames refuses a path that Windows cannot have, or would take for another one.
func checkNames(path string) error {
	if runtime.GOOS != "windows" {
		return nil
	}
	for name := range strings.SplitSeq(filepath.ToSlash(path[len(filepath.VolumeName(path)):]), "/") {
		var fault string
		switch {
		case name == "" || name == "." || name == "..":
			continue
		case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || strings.ContainsRune(`<>:"|?*`, r) }):
			fault = `a name cannot hold any of < > : " | ? *`
		case strings.TrimRight(name, ". ") != name:
			fault = "a name cannot end in a dot or a space"
		case !filepath.IsLocal(name):
			fault = "it is the name of a device"
		default:
			continue
		}
		return fluig.Errorf(fluig.ErrInvalid, "%q is not a valid name on Windows: %s", name, fault).WithHint("choose another name")
	}
	return nil
}
