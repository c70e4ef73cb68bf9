package probe

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"

	"golang.org/x/sys/windows"
)

// quoteForBatchFile makes a batch file, such as npx.cmd, get the arguments that the user agreed to.
// Windows runs it through cmd.exe, where ^ and & are syntax unless they are in quotes.
func quoteForBatchFile(cmd *exec.Cmd) error {
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension != ".cmd" && extension != ".bat" {
		return nil
	}
	words := append([]string{cmd.Path}, cmd.Args[1:]...)
	for i, word := range words {
		if strings.ContainsAny(word, "\"\r\n") || strings.Count(strings.Join(words, ""), "%") > 1 {
			return errors.New("cmd.exe would change an argument of this batch file that has a quote, a line break or %NAME%; name the .exe that it runs instead")
		}
		// Backslashes before the closing quote are doubled, for the program that the batch file starts.
		words[i] = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
	}
	system, err := windows.GetSystemDirectory()
	cmd.Path = filepath.Join(system, "cmd.exe")
	cmd.SysProcAttr.CmdLine = `cmd.exe /d /v:off /s /c "` + strings.Join(words, " ") + `"`
	return err
}
