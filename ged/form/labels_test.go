package form

import (
	"fmt"
	"strings"
	"testing"
)

func TestLabelsComeFromThePage(t *testing.T) {
	t.Parallel()
	labels, err := parseLabels([]byte(`<form>
	<label for="a">Razão <b>social</b>: *</label><input id="a" name="razao"><input type="hidden" name="oculto">
	<div><label>Cidade</label><div><input name="cidade"><input type="hidden" name="ibge"></div></div>
	<label>UF <select name="uf"><option></option><option value="SP">São Paulo</option></select></label>
	<div><label for="ok">Aprova?</label><label><input type="radio" name="ok" value="s">Sim</label><label><input type="radio" name="ok" value="n">Não</label></div>
	<div><label>Período</label><input name="de"><input name="ate"></div>
	<label>Observa` + "\xe7\xe3" + `o <textarea name="obs"></textarea></label>
	<table tablename="itens"><thead><tr><th>Produto</th><th>Qtd.</th></tr></thead><tr><td><input name="produto"></td><td><input name="qtd"></td></tr></table>
	</form>`))
	var got []string
	for _, l := range labels {
		got = append(got, fmt.Sprint(l.Table, "/", l.Field, "=", l.Text, l.Options))
	}
	const want = "/razao=Razão social[] /oculto=[] /cidade=Cidade[] /ibge=[] /uf=UF[SP] /ok=Aprova?[s n] /de=[] /ate=[] /obs=[] itens/produto=Produto[] itens/qtd=Qtd.[]"
	if strings.Join(got, " ") != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}
