package cli

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/files/textfile"
)

func (a *app) getenv(name string) string {
	for _, variable := range slices.Backward(a.Environ) {
		key, value, _ := strings.Cut(variable, "=")
		if key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name)) {
			return value
		}
	}
	return ""
}

// loadEnvFile adds a file's variables. They win over the process's, since the
// user named the file, except that it cannot lift read-only mode.
func (a *app) loadEnvFile(cmd *urfave.Command) error {
	path := cmd.String("env-file")
	text, err := a.readSettingsFile(cmd, "env-file")
	if err != nil {
		return err
	}
	a.Environ = slices.Clone(a.Environ)
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		name, value, ok := parseEnvLine(line)
		if !ok { // the line is not shown: it may hold a password
			return usageError("%s, line %d: expected NAME=value", path, i+1).WithHint("put a value with spaces, quotes or # in single quotes, on one line")
		}
		if on, _ := fluig.ParseSwitch(name, a.getenv(name)); name == "" || (on && strings.HasPrefix(name, "FLUIG_READONLY")) {
			continue
		}
		a.Environ = append(a.Environ, name+"="+value)
		if a.Setenv != nil {
			if err := a.Setenv(name, value); err != nil {
				return usageError("%s, line %d: %w", path, i+1, err)
			}
		}
	}
	return nil
}

// parseEnvLine keeps $ and \ literal. The parser would expand them, which
// changes passwords, and so costs login attempts, and breaks Windows paths.
func parseEnvLine(line string) (name, value string, ok bool) {
	const dollar, backslash = "\uFDD0", "\uFDD1" // noncharacters, which no text holds
	variables, err := godotenv.Unmarshal(strings.NewReplacer("$", dollar, `\`, backslash).Replace(line))
	if err != nil || len(variables) > 1 {
		return "", "", false
	}
	for name, value := range variables {
		return name, strings.NewReplacer(dollar, "$", backslash, `\`).Replace(value), name != "" && !strings.ContainsAny(name, " \t")
	}
	return "", "", true
}

// readSettingsFile reads the file that a flag names. It is the operator's, so the sandbox does not apply.
func (a *app) readSettingsFile(cmd *urfave.Command, flag string) (string, error) {
	data, err := os.ReadFile(a.abs(cmd.String(flag)))
	if err != nil {
		return "", usageError("cannot read --%s: %w", flag, err)
	}
	return textfile.Decode(cmd.String(flag), data, cmd.String("encoding"))
}
