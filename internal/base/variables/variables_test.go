package variables_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/variables"
)

func TestMistypedReadOnly(t *testing.T) {
	for variable, want := range map[string]bool{
		"FLUIG_READ_ONLY=1": true, "FLUIG_READONY=1": true, "FLUIG_RAEDONLY_PROD=yes": true, "FLUIG_PROD_READONLY=1": true,
		"FLUIG_READONLYPROD=1": true, "FLUIG_READONLY_TEST=1": true, "FLUIG_READONLY_PRD=1": true, "FLUIG_READONLY_PRODUCAO=1": true,
		"FLUIG_READONLY_HOMOLGO=1": true, "FLUIG_READONLY_=1": true,

		"FLUIG_READONLY=1": false, "FLUIG_READONLY_TESTE=1": false, "FLUIG_READONLY_PROD=1": false, "FLUIG_READONLY_HOMOLOG=1": false,
		"FLUIG_READONLY_QA=1": false, "FLUIG_READ_ONLY=0": false, "FLUIG_READ_ONLY=": false, "FLUIG_RM_HOST=x": false, "READONLY=1": false,
	} {
		if got := variables.MistypedReadOnly([]string{"FLUIG_HOST_HOMOLOG=http://f", variable}); (got != "") != want {
			t.Errorf("%s gave %q", variable, got)
		}
	}
}
