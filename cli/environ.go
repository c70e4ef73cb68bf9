package cli

import (
	"io"
	"os"
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/variables"
	"github.com/go-fluig/go-fluig/internal/files/envfile"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

func (a *app) getenv(name string) string { return variables.Getenv(a.Environ)(name) }

// loadEnvFile adds a file's variables. They win over the process's, since the
// user named the file, except that it cannot lift read-only mode.
func (a *app) loadEnvFile(cmd *urfave.Command) error {
	path := cmd.String("env-file")
	text, err := a.readSettingsFile(cmd, "env-file")
	if err != nil {
		return err
	}
	loaded, err := envfile.Parse(text)
	if err != nil {
		return usageError("%s, %w", path, err).WithHint("put a value with spaces, quotes or # in single quotes, on one line")
	}
	a.Environ = slices.Clone(a.Environ)
	for _, v := range loaded {
		if on, _ := fluig.ParseSwitch(v.Name, a.getenv(v.Name)); on && strings.HasPrefix(strings.ToUpper(v.Name), "FLUIG_READONLY") {
			continue
		}
		a.Environ = append(a.Environ, v.Name+"="+v.Value)
		if a.Setenv != nil {
			if err := a.Setenv(v.Name, v.Value); err != nil {
				return usageError("%s, %s: %w", path, v.Name, err)
			}
		}
	}
	return nil
}

// readSettingsFile reads the file that a flag names. It is the operator's, so the sandbox does not apply.
func (a *app) readSettingsFile(cmd *urfave.Command, flag string) (string, error) {
	const maxSize = 1 << 20
	file, err := os.Open(a.abs(cmd.String(flag)))
	if err != nil {
		return "", usageError("cannot read --%s: %w", flag, err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxSize+1))
	if err != nil {
		return "", usageError("cannot read --%s: %w", flag, err)
	}
	if len(data) > maxSize {
		return "", usageError("the file of --%s is over %d MiB", flag, maxSize>>20).WithHint("check that it is the file that you meant")
	}
	return textfile.Decode(cmd.String(flag), data, cmd.String("encoding"))
}
