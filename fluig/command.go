package fluig

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/go-fluig/go-fluig/internal/base/servertext"
)

const passwordCommandTimeout = 15 * time.Second

// splitCommand splits on white space. Quotes group; a backslash is literal,
// so that Windows paths work; nothing is expanded.
func splitCommand(command string) ([]string, error) {
	var args []string
	var word strings.Builder
	var quote rune
	inWord := false
	for _, r := range command {
		switch {
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote, inWord = r, true
		case quote == 0 && unicode.IsSpace(r):
			if inWord {
				args = append(args, word.String())
			}
			word.Reset()
			inWord = false
		default:
			word.WriteRune(r)
			inWord = true
		}
	}
	if inWord {
		args = append(args, word.String())
	}
	if quote != 0 {
		return nil, errors.New("has an unclosed quote")
	}
	if len(args) == 0 || args[0] == "" {
		return nil, errors.New("names no program")
	}
	return args, nil
}

// runCommand returns the command's output. Errors never hold that output.
func runCommand(ctx context.Context, what, command string, limit time.Duration) (string, error) {
	args, err := splitCommand(command)
	if err != nil {
		return "", Errorf(ErrConfig, "the %s %w", what, err)
	}
	if len(args) > 1 && filepath.IsAbs(command) {
		if _, err := exec.LookPath(command); err == nil { // a path with spaces, whose quotes a shell or a file of variables took
			args = []string{command}
		}
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(limited, args[0], args[1:]...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	cmd.WaitDelay = time.Second // a child, such as a browser, may keep the pipes open
	hideWindow(cmd)

	switch err := cmd.Run(); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", Errorf(CodeOf(ctx.Err()), "the %s was interrupted: %w", what, ctx.Err())
	case limited.Err() != nil:
		return "", Errorf(ErrAuth, "the %s did not finish in %s", what, limit)
	default:
		return "", Errorf(ErrAuth, "the %s failed: %w%s", what, err, commandComplaint(stderr.String(), stdout.String())).
			WithHint("it runs without a shell and without input; try it by hand")
	}
}

func commandComplaint(stderr, stdout string) string {
	var printed secrets
	for line := range strings.Lines(stdout) {
		printed.add(strings.TrimSpace(line))
	}
	if text := servertext.Shorten(printed.mask(stderr), 200); text != "" {
		return fmt.Sprintf(" (%s)", text)
	}
	return ""
}

func passwordFromCommand(ctx context.Context, command string) (string, error) {
	output, err := runCommand(ctx, "password command", command, passwordCommandTimeout)
	if err != nil {
		return "", err
	}
	line, _, _ := strings.Cut(strings.TrimPrefix(output, "\uFEFF"), "\n")
	line = strings.TrimSuffix(line, "\r")
	if line == "" {
		return "", Errorf(ErrAuth, "the first line that the password command printed is empty")
	}
	if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
		return "", Errorf(ErrAuth, "the first line that the password command printed is not UTF-8, so it was not sent").
			WithHint("Windows programs print accents in the console's code page; start a PowerShell command with [Console]::OutputEncoding = [Text.Encoding]::UTF8, or a batch file with chcp 65001 >nul")
	}
	return line, nil
}
