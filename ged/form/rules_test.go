package form_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
)

const pageWithOptions = `<form>
<input name="centro_custo">
<select name="aprovado"><option value="">Escolha</option><optgroup><option value="S">Sim<option value="N"> N&atilde;o </optgroup></select>
<select name="uf"><option>São Paulo</option><option>PE</option></select>
<select name="filial" dataset="ds_filiais"><option value="0">Matriz</option></select>
<input type="radio" name="prazo" id="p1" value="1"><label for="p1">Urgente</label>
<label><input type="RADIO" name="prazo" value="2"> Normal</label>
<input type="radio" name="prazo" value="3"> Sem pressa<br>
<table tablename="itens"><tr><td><select name="unidade"><option value="cx">Caixa</option></select></td></tr></table>
</form>`

func TestCheckCells(t *testing.T) {
	t.Parallel()
	k := testkit.Start(t)
	forms := form.New(k.Client)
	saved, err := forms.Create(t.Context(), form.Form{Info: form.Info{Title: "Opções", Dataset: "ds_opcoes", ParentID: 20},
		Files: []form.File{{Name: "a.html", Content: []byte(pageWithOptions)}}})
	testkit.NoError(t, err)
	stored := map[string]string{"antigo": "1", "uf": "pe", "CENTRO_CUSTO": ""}
	for cells, want := range map[string]string{
		"Aprovado=S":            "map[aprovado:S] []",
		"Centro Custo=1":        "map[CENTRO_CUSTO:1] []",
		"ANTIGO=2":              "map[antigo:2] []",
		"uf=pe":                 "map[uf:pe] []",
		"aprovado=":             "map[aprovado:] []",
		"filial=7":              "map[filial:7] []",
		"UNIDADE___2=cx":        "map[unidade___2:cx] []",
		"aprovado=talvez":       `[aprovado is "talvez", which is not one of its options: "S", "N"]`,
		"aprovada=N":            `"aprovada" is not a field of form ` + fmt.Sprint(saved.ID) + "; did you mean aprovado?",
		"aprovado=nao":          `stores that option as "N"`,
		"aprovado=s":            `stores that option as "S"`,
		"uf=sao paulo":          `stores that option as "São Paulo"`,
		"filial=Matriz":         `stores that option as "0"`,
		"prazo=urgente":         `stores that option as "1"`,
		"prazo=Normal":          `stores that option as "2"`,
		"prazo=Sem pressa":      `stores that option as "3"`,
		"unidade___1=Caixa":     `stores that option as "cx"`,
		"unidade=cx":            "needs a row number",
		"aprovado=S,APROVADO=N": "given twice",
	} {
		given := map[string]string{}
		for cell := range strings.SplitSeq(cells, ",") {
			name, value, _ := strings.Cut(cell, "=")
			given[name] = value
		}
		checked, warnings, err := forms.CheckCells(t.Context(), saved.ID, given, stored)
		if got := fmt.Sprint(checked, warnings, err); !strings.Contains(got, want) || (err == nil) != strings.HasSuffix(want, "]") {
			t.Errorf("%s gave %s, want %s", cells, got, want)
		}
	}

	wrong := map[string]string{"aprovada": "N"}
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.LostRequest, Route: "ECMCardIndexService"})
	_, _, err = forms.CheckCells(t.Context(), saved.ID, wrong, nil)
	testkit.WantError(t, err, fluig.ErrNetwork)
	k.Server.Inject(fluigtest.Fault{Kind: fluigtest.ServerError, Route: "ECMCardIndexService", Times: fluigtest.Always})
	if _, warnings, err := forms.CheckCells(t.Context(), saved.ID, wrong, nil); err != nil || !strings.Contains(fmt.Sprint(warnings), "were not checked") {
		t.Errorf("a form that cannot be read gave %q, %v", warnings, err)
	}
}
