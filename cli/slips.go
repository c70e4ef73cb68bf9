package cli

import (
	"slices"
	"strings"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

// checkWords refuses what an unset shell variable leaves on a command line, and the parser would accept:
// it reads "--yes=" as yes, and "--comment --dry-run" as a comment and no dry run.
func checkWords(cmd *urfave.Command, words []string) error {
	for len(words) > 0 && cmd.Command(words[0]) != nil {
		cmd, words = cmd.Command(words[0]), words[1:]
	}
	flags, names := map[string]urfave.Flag{}, []string{"help"}
	for _, flag := range cmd.Flags {
		flags[flag.Names()[0]], names = flag, append(names, flag.Names()[0])
	}
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		name, value, joined := flagIn(words[i])
		flag, known := flags[name]
		_, isSwitch := flag.(*urfave.BoolFlag)
		switch {
		case !known:
		case isSwitch && joined && strings.TrimSpace(value) == "":
			return usageError("--%s= has an empty value", name).WithHint("is a shell variable unset? Write --%s, or --%s=false", name, name)
		case !isSwitch && !joined && i+1 < len(words):
			i++
			next, _, _ := flagIn(words[i])
			if slices.Contains(names, next) || (strings.HasPrefix(words[i], "--") && len(next) > 3 && spelling.Nearest(next, names) != "") {
				return usageError("--%s has no value: it is followed by the flag %s", name, words[i]).
					WithHint("is a shell variable unset? If that is the value, write --%s=%s", name, words[i])
			}
		}
	}
	return nil
}

// flagIn splits a word such as --name=value. The parser takes one dash too.
func flagIn(word string) (name, value string, joined bool) {
	if rest, isFlag := strings.CutPrefix(word, "-"); isFlag && !strings.HasPrefix(strings.TrimPrefix(rest, "-"), " ") {
		return strings.Cut(strings.TrimPrefix(rest, "-"), "=")
	}
	return "", "", false
}
