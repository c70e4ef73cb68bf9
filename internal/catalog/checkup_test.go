package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_smoke": {Flags: []string{"--jq", `.reads[] | .tool + " " + .status`}, Setup: inAnyOrder},
	"fluig_doctor": {Args: op.Args{"env": "teste"}, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Mask(`127\.0\.0\.1:\d+`, "ADDRESS")
	}},
})
