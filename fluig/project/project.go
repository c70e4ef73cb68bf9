// Package project checks, compares, deploys and pulls a Fluig Studio project.
// The commands fluig check, diff, deploy and pull are built on it, and have the same safeguards.
package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/studio"
)

// The results. As JSON, each is what its command prints, and Prose("text") words it for a person.
type (
	// Report lists the Findings of [Project.Check]: each has a File, Line, Severity, Rule and Message.
	// Its method Errors returns those that stop a deploy.
	Report = studio.Report
	// Difference lists the Changes that [Project.Diff] found: each has a Kind, ID, Status and Details.
	Difference = studio.Difference
	// Plan lists the Steps of a deploy, in order: each has a Kind, ID, Action and Details. It also has Warnings.
	Plan = studio.Plan
	// Pulled lists the Files that [Project.Pull] changed or kept: each has a Path and a Status.
	Pulled = studio.Pulled
)

// CheckError is in the chain of an error when the project's own files are the cause. Its field Report lists the faults.
type CheckError = studio.CheckError

// Options says which part of a project to use and how to read it. The zero value is all of it.
type Options struct {
	// Paths narrows the project to some files and folders. A file of a form or process stands for all of it.
	Paths []string
	// Encoding is that of the scripts for which fluig.toml names none. The default is UTF-8.
	Encoding string
	// FluigVersion is "1.6", "1.7", "1.8" or "2.0". It decides which JavaScript is allowed.
	// The default is the version of a deploy's target, or else the one in fluig.toml.
	FluigVersion string
	// Strict makes errors of the warnings that are almost surely bugs.
	Strict bool
	// Baseline is a file of accepted findings, as "fluig check --baseline-out" writes it. They are left out.
	Baseline string
	// ScriptsOnly leaves out the definitions of processes, so that their scripts go onto the server's.
	ScriptsOnly bool
	// Getenv reads the variables that fluig.toml names with from_env. The default is [os.Getenv].
	Getenv func(name string) string
}

// Project is a Studio project. Each method reads its files again, and is safe for concurrent use.
type Project struct {
	files Files
	opts  Options
}

// Open returns the project in a folder. It reads and writes no file outside that folder,
// except for backups and notes in the client's state folder.
func Open(dir string, opts Options) (*Project, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, fluig.Errorf(fluig.ErrNotFound, "there is no folder %q", dir)
	}
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := sandbox.New(root, root)
	if err != nil {
		return nil, err
	}
	return OpenFiles(files, opts), nil
}

// Files is a file system for [OpenFiles]. It has Stat, ReadDir, ReadFile and Remove, as package os does;
// WriteFile(name, data), which also creates folders; and Abs(name), which returns a path on the disk.
type Files = studio.Files

// OpenFiles is [Open] for a program that controls file access itself. The project is the one that holds opts.Paths.
func OpenFiles(files Files, opts Options) *Project {
	if opts.Getenv == nil {
		opts.Getenv = os.Getenv
	}
	return &Project{files, opts}
}

// read lists the project as it is for an environment, which may be blank.
func (p *Project) read(env string) (*studio.Project, error) {
	request := studio.Request{Paths: p.opts.Paths, Encoding: p.opts.Encoding, FluigVersion: p.opts.FluigVersion, Strict: p.opts.Strict, Baseline: p.opts.Baseline}
	request.ScriptsOnly = p.opts.ScriptsOnly
	return request.Open(p.files, env, p.opts.Getenv)
}

// Check finds what a server would refuse or damage. It needs no server. Findings are not an error.
func (p *Project) Check() (Report, error) {
	local, err := p.read("")
	if err != nil {
		return Report{}, err
	}
	return local.Check()
}

// Diff compares the project with a server. With [fluig.ErrPartial] it also returns what could be compared.
func (p *Project) Diff(ctx context.Context, client *fluig.Client) (*Difference, error) {
	server := studio.NewServer(client.ReadOnly())
	local, err := p.read(server.Env())
	if err != nil {
		return nil, err
	}
	difference, err := studio.Diff(ctx, local, server)
	return difference, withCode(err)
}

// PullOptions adjusts [Project.Pull].
type PullOptions struct {
	Force  bool // overwrite local changes, after copying them to the folder that the result names
	DryRun bool // report what would change, and write nothing
	// Processes is the form in which to write processes from now on: "yaml" or "xml". If empty, each keeps its own.
	Processes string
}

// Pull copies a server's code into the project. It writes nothing if a read fails or a local change
// would be lost. With [fluig.ErrPartial] it also returns what was done.
func (p *Project) Pull(ctx context.Context, client *fluig.Client, opts PullOptions) (*Pulled, error) {
	server := studio.NewServer(client.ReadOnly())
	local, err := p.read(server.Env())
	if err != nil {
		return nil, err
	}
	pulled, err := local.Pull(ctx, server, studio.PullOptions(opts))
	return pulled, withCode(err)
}

func withCode(err error) error {
	if _, found := errors.AsType[*CheckError](err); found && fluig.CodeOf(err) == "" {
		return fluig.Errorf(fluig.ErrInvalid, "%w", err)
	}
	return err
}
