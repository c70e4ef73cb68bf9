package envfile_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/files/envfile"
)

func TestValues(t *testing.T) {
	for line, want := range map[string]string{
		`FLUIG_PASS_CMD="C:\Program Files\op.exe" read "a #b" # mine`: `"C:\Program Files\op.exe" read "a #b"`,
		`export FLUIG_PASS_CMD_QA='/my tools/get' qa`:                 `'/my tools/get' qa`,
		`FLUIG_PASS_CMD='"C:\a b\op.exe" read' # mine`:                `"C:\a b\op.exe" read`,
		`FLUIG_PASS_CMD="pass show fluig"`:                            `pass show fluig`,
		`FLUIG_PASS="a $b \n"`:                                        `a $b \n`,
	} {
		if got, err := envfile.Parse("# note\r\n\r\n" + line); err != nil || len(got) != 1 || got[0].Value != want {
			t.Errorf("%s gave %v, %v; want %s", line, got, err, want)
		}
	}
}
