package spelling_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/base/spelling"
)

func TestNearest(t *testing.T) {
	fields := []string{"aprovador", "aprovado", "descrição", "id"}
	for typed, want := range map[string]string{
		"aprovada": "aprovado", "APROVADOR": "aprovador", "aprvoado": "aprovado", "descricao": "descrição", "valor": "", "x": "", "": "",
	} {
		if got := spelling.Nearest(typed, fields); got != want {
			t.Errorf("%q gave %q, want %q", typed, got, want)
		}
	}
}
