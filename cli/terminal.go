package cli

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func terminalWidth(stream any) (width int) {
	if file, ok := stream.(*os.File); ok {
		width, _, _ = term.GetSize(int(file.Fd()))
	}
	return width
}

// ask puts a question to the person at the terminal. Anything but yes is no.
func (a *app) ask(ctx context.Context, question string) bool {
	fmt.Fprint(a.Stderr, output.Clean(question), " [y/N] ")
	return slices.Contains([]string{"y", "yes", "s", "sim"}, a.readAnswer(ctx))
}

// readAnswer returns a line in lower case, or nothing if ctx ends first.
func (a *app) readAnswer(ctx context.Context) string {
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line
	case <-ctx.Done():
		fmt.Fprintln(a.Stderr)
		return ""
	}
}

func (a *app) approve(ctx context.Context, env string, plan any) error {
	a.notef("%s", op.Describe(plan))
	if !a.ask(ctx, "Go ahead on "+env+"?") {
		return fluig.Errorf(op.ErrUnconfirmed, "not confirmed, so nothing was changed")
	}
	return nil
}
