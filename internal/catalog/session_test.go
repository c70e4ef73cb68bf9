package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_ping":          {},
	"fluig_whoami":        {},
	"fluig_session_reset": {},
	"fluig_version": {Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Mask(`("version": ")[^"]+`, "${1}VERSION")
	}},
})
