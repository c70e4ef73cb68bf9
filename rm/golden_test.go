package rm_test

import (
	"context"
	"testing"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/internal/dev/testkit"
	"github.com/go-fluig/go-fluig/rm"
)

type goldenCall func(context.Context, *rm.Service) (any, error)

// eitherWay holds the calls that work against RM itself and through Fluig.
var eitherWay = map[string]goldenCall{
	"query": func(ctx context.Context, s *rm.Service) (any, error) {
		return s.Query(ctx, rm.Sentence{Code: "FORNECEDORES", Company: 1, System: "F", Params: map[string]string{"CODCOLIGADA": "1"}, Fields: []string{"NOME", "LIMITECREDITO"}})
	},
	"schema": func(ctx context.Context, s *rm.Service) (any, error) { return s.Schema(ctx, people) },
	"create": func(ctx context.Context, s *rm.Service) (any, error) {
		return s.SaveRecord(ctx, people, newPerson, rm.SaveOptions{})
	},
	"update": func(ctx context.Context, s *rm.Service) (any, error) {
		return s.SaveRecord(ctx, suppliers, supplier("<NOME>Aços &amp; Ligas</NOME>", ""), rm.SaveOptions{})
	},
}

var directOnly = map[string]goldenCall{
	"view": func(ctx context.Context, s *rm.Service) (any, error) {
		return s.ReadView(ctx, people, "NOME = "+rm.Quote("Cecília D'Ávila"))
	},
	"record": func(ctx context.Context, s *rm.Service) (any, error) { return s.ReadRecord(ctx, suppliers, "1;000101") },
	"delete": func(ctx context.Context, s *rm.Service) (any, error) { return s.DeleteRecord(ctx, people, "2") },
	"execute": func(ctx context.Context, s *rm.Service) (any, error) {
		return nil, s.Execute(ctx, "FinCFOInativacaoProc", "<P><CodCfo>000103</CodCfo></P>")
	},
}

var throughFluigOnly = map[string]goldenCall{
	"sql": func(ctx context.Context, s *rm.Service) (any, error) {
		return s.QuerySQL(ctx, dataset.SQL{Text: "SELECT NOME FROM PPESSOA WHERE CODIGO = ?", Args: []any{2}})
	},
}

func TestGolden(t *testing.T) {
	t.Parallel()
	for way, groups := range map[string][]map[string]goldenCall{"direct": {eitherWay, directOnly}, "fluig": {eitherWay, throughFluigOnly}} {
		for _, calls := range groups {
			for name, call := range calls {
				t.Run(name+"_"+way, func(t *testing.T) {
					t.Parallel()
					k := testkit.Start(t)
					s := rm.New(k.Client)
					if way == "direct" {
						s = directTo(k, k.Server.URL)
					}
					result, err := call(t.Context(), s)
					testkit.NoError(t, err)
					k.Golden(t, name+"_"+way, result)
				})
			}
		}
	}
}
