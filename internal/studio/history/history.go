// Package history reads the earlier versions of a project's files, with the user's git.
package history

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// maxSize is the largest version that is read. No file of a project may be larger.
const maxSize = 32 << 20

// Version is one content that a file has had.
type Version struct {
	Path string // from the project's root
	blob string
}

// History is what HEAD and the commits before it held under one folder.
type History struct {
	// Versions starts with the newest.
	Versions []Version
	// Gap says why some versions may be missing. It is blank if the history is complete.
	Gap string

	dir string
}

// Read lists the versions under dir. A folder that git cannot read has an empty history with a Gap.
func Read(ctx context.Context, dir string) *History {
	h := &History{dir: dir}
	shallow, err := h.output(ctx, nil, "rev-parse", "--is-shallow-repository")
	var commits, changes []byte
	if err == nil {
		commits, err = h.output(ctx, nil, "rev-list", "--full-history", "HEAD", "--", ".")
	}
	if err == nil {
		changes, err = h.output(ctx, commits, "diff-tree", "--stdin", "--no-commit-id", "-r", "-m", "--root", "--no-renames", "--relative", "-z")
	}
	seen := map[Version]bool{}
	// Each change is ":mode mode blob blob status", then a path.
	for fields := strings.Split(string(changes), "\x00"); len(fields) > 1; fields = fields[2:] {
		words := strings.Fields(fields[0])
		if len(words) != 5 || !strings.HasPrefix(words[1], "100") { // a deletion, a link or a submodule
			continue
		}
		if v := (Version{norm.NFC.String(fields[1]), words[3]}); !seen[v] {
			h.Versions, seen[v] = append(h.Versions, v), true
		}
	}
	switch {
	case err != nil:
		h.Gap = "git gave no history (" + err.Error() + ")"
	case bytes.HasPrefix(shallow, []byte("true")):
		h.Gap = "the git clone is shallow (in CI, set fetch-depth or GIT_DEPTH to 0)"
	}
	return h
}

func (h *History) command(ctx context.Context, stdin []byte, args ...string) *exec.Cmd {
	// Files in the project must not be taken for a repository, whose settings can name programs to run.
	cmd := exec.CommandContext(ctx, "git", append([]string{"-c", "safe.bareRepository=explicit", "-C", h.dir}, args...)...)
	// Git sets these for a hook, and they would hide where dir is in the repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_DIR=") || strings.HasPrefix(v, "GIT_WORK_TREE=") })
	cmd.Stdin = bytes.NewReader(stdin)
	return cmd
}

func (h *History) output(ctx context.Context, stdin []byte, args ...string) ([]byte, error) {
	out, err := h.command(ctx, stdin, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(string(exit.Stderr), "\n")
		return nil, errors.New(cmp.Or(strings.TrimPrefix(first, "fatal: "), err.Error()))
	}
	return out, err
}

// Find reads the versions whose path is chosen, newest first, until one matches.
func (h *History) Find(ctx context.Context, chosen func(path string) bool, match func(path string, content []byte) bool) (bool, error) {
	versions := slices.DeleteFunc(slices.Clone(h.Versions), func(v Version) bool { return !chosen(v.Path) })
	if len(versions) == 0 {
		return false, nil
	}
	var blobs []byte
	for _, v := range versions {
		blobs = append(blobs, v.blob+"\n"...)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	cmd := h.command(ctx, blobs, "cat-file", "--batch")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return false, err
	}
	defer func() { stop(); _ = out.Close(); _ = cmd.Wait() }()
	r := bufio.NewReader(out)
	for _, v := range versions {
		content, err := readBlob(r)
		if err != nil {
			return false, fmt.Errorf("git could not read an earlier version of %s: %w", v.Path, err)
		}
		if content != nil && match(v.Path, content) {
			return true, nil
		}
	}
	return false, nil
}

// readBlob returns nil for a blob that is too large.
func readBlob(r *bufio.Reader) ([]byte, error) {
	header, err := r.ReadString('\n')
	if err != nil {
		return nil, err
	}
	_, number, _ := strings.Cut(strings.TrimSpace(header), " blob ")
	size, err := strconv.Atoi(number)
	if err != nil {
		return nil, errors.New(strings.TrimSpace(header))
	}
	if size > maxSize {
		_, err = r.Discard(size + 1)
		return nil, err
	}
	content := make([]byte, size+1) // a line end follows it
	_, err = io.ReadFull(r, content)
	return content[:size], err
}
