// Package sandbox confines file access to one folder, and keeps it out of any .git.
package sandbox

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/state"
)

// ErrOutside is the code of every refusal by the sandbox.
const ErrOutside fluig.Code = "SANDBOX"

// Dir is a sandbox. Its methods take paths as users give them: absolute, or
// relative to its base.
type Dir struct{ root, base string }

// New returns the sandbox at root, which is created by the first write. A
// leading ~ is the home folder. Relative paths, root included, start from base;
// with no base they start from root.
func New(root, base string) (*Dir, error) {
	root = strings.TrimSpace(root)
	if rest, ok := strings.CutPrefix(root, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, fluig.Errorf(fluig.ErrConfig, "cannot expand %s: %w", root, err).WithHint("give an absolute path in FLUIG_SAIDA_DIR or --sandbox")
		}
		root = home + rest
	}
	if !filepath.IsAbs(root) && base == "" {
		return nil, fluig.Errorf(fluig.ErrConfig, "the sandbox %q is not an absolute path", root).WithHint("fix FLUIG_SAIDA_DIR or --sandbox")
	}
	root = Join(base, root)
	return &Dir{root, cmp.Or(base, root)}, nil
}

// Root returns the absolute path of the sandbox.
func (d *Dir) Root() string { return d.root }

// Abs returns the absolute form of path, without checking it.
func (d *Dir) Abs(path string) string { return Join(d.base, path) }

// Check refuses a path that leaves the sandbox, also through a link, or enters a .git.
func (d *Dir) Check(path string) error {
	_, err := d.local(path)
	return err
}

// Same reports whether two paths name one file, which need not exist yet.
func (d *Dir) Same(a, b string) bool {
	first, firstErr := os.Stat(d.Abs(a))
	second, secondErr := os.Stat(d.Abs(b))
	if firstErr == nil && secondErr == nil {
		return os.SameFile(first, second)
	}
	a, b = resolve(d.Abs(a)), resolve(d.Abs(b))
	return a == b || state.IgnoresCase && strings.EqualFold(a, b)
}

// local returns path from the root, with links resolved.
func (d *Dir) local(path string) (string, error) {
	if strings.TrimSpace(path) == "" || strings.ContainsRune(path, 0) {
		return "", fluig.Errorf(fluig.ErrInvalid, "a file name is empty or holds a NUL")
	}
	if err := checkNames(path); err != nil {
		return "", err
	}
	resolved := resolve(d.Abs(path))
	rel, err := filepath.Rel(resolve(d.root), resolved)
	if err != nil || !filepath.IsLocal(rel) {
		return "", fluig.Errorf(ErrOutside, "%s is outside the sandbox %s", path, d.root).
			WithHint("use a path inside it, or widen it with --sandbox DIR or FLUIG_SAIDA_DIR")
	}
	for segment := range strings.SplitSeq(filepath.ToSlash(resolved), "/") {
		if strings.EqualFold(strings.TrimRight(segment, ". "), ".git") {
			return "", fluig.Errorf(ErrOutside, "%s is inside a .git folder", path).WithHint("choose another path")
		}
	}
	return rel, nil
}

// within runs use under an [os.Root], which holds even if a link changes after the check.
func within[T any](d *Dir, path string, use func(root *os.Root, rel string) (T, error)) (result T, err error) {
	rel, err := d.local(path)
	if err != nil {
		return result, err
	}
	root, err := os.OpenRoot(d.root)
	if err == nil {
		defer root.Close()
		result, err = use(root, rel)
	}
	return result, fileError(path, err)
}

// fileError words the system's errors, and leaves any other as it is.
func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && fluig.CodeOf(err) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "%s: %w", path, pathErr.Err)
	}
	if renameErr, ok := errors.AsType[*os.LinkError](err); ok && fluig.CodeOf(err) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "%s cannot be replaced: %w", path, renameErr.Err).WithHint("if a program has it open, close it there")
	}
	return err
}
