// Package cli is the fluig command.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/files/sandbox"
	"github.com/go-fluig/go-fluig/internal/op"
)

// System is what the command sees of the machine.
type System struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string // as [os.Environ] gives it
	Dir            string   // working directory
	// Setenv, if set, gets the variables of --env-file, so that proxies and
	// credential commands see them.
	Setenv        func(name, value string) error
	ClientOptions []fluig.Option
}

// Main runs the process's command line and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second interrupt kills at once
	dir, err := os.Getwd()
	if err != nil {
		fmt.Fprintln(os.Stderr, "fluig:", err)
		return exitUsage
	}
	return Run(ctx, os.Args[1:], System{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Dir: dir, Setenv: os.Setenv})
}

// Run runs the words after "fluig" and returns the exit status.
func Run(ctx context.Context, args []string, sys System) int {
	a := &app{System: sys}
	if asksForEnvironments(args) {
		a.offerEnvironments(op.Demo)
		return 0
	}
	args = withoutHelpWords(args)
	root := a.root(args)
	err := checkWords(root, args)
	if err == nil {
		err = root.Run(ctx, append([]string{"fluig"}, args...))
	}
	if err == nil {
		return 0
	}
	if _, fromParser := err.(urfave.ExitCoder); fromParser { //nolint:errorlint // a wrapped *exec.ExitError has that method too
		err = usageError("%v", err)
	}
	failure := op.FailureOf(err)
	a.notef("fluig: %s (%s)", failure.Message, string(failure.Code))
	if failure.Hint != "" {
		a.notef("hint: %s", failure.Hint)
	}
	return exitStatus(failure.Code)
}

type app struct {
	System
	// runner is set once a command has read its flags.
	runner *op.Runner
}

// notef writes a line to standard error. It may hold a server's text.
func (a *app) notef(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if a.runner != nil {
		text = a.runner.Redact(text)
	}
	fmt.Fprintln(a.Stderr, output.Clean(strings.TrimRight(text, "\n")))
}

func usageError(format string, args ...any) *fluig.Error {
	return fluig.Errorf(fluig.ErrInvalid, format, args...)
}

const (
	exitFailure = iota + 1
	exitUsage
	exitAuth
	exitNotFound
	exitRefused
	exitUnsettled
	exitFindings
)

func exitStatus(code fluig.Code) int {
	switch code {
	case fluig.ErrInvalid, fluig.ErrConfig:
		return exitUsage
	case fluig.ErrAuth, fluig.ErrLoginBlocked:
		return exitAuth
	case fluig.ErrNotFound:
		return exitNotFound
	case fluig.ErrReadOnly, op.ErrUnconfirmed, op.ErrTruncated, op.ErrNotAllowed, sandbox.ErrOutside:
		return exitRefused
	case fluig.ErrPartial, fluig.ErrUnknownOutcome:
		return exitUnsettled
	case op.ErrFindings:
		return exitFindings
	}
	return exitFailure
}
