// Package rm works with TOTVS RM, the ERP that is often used with Fluig.
//
// When the client's settings name an RM host, calls go to RM's own SOAP
// services and write nothing to Fluig. Otherwise stored sentences run through a
// bridge dataset, and [Service.Schema] and [Service.SaveRecord] through a
// scratch dataset. SQL always goes through a scratch dataset.
//
// To read, prefer [Service.Query] for a stored sentence, [Service.ReadView] for a list of records and
// [Service.ReadRecord] for one with its child rows. To write, prefer [Service.SaveRecord].
// [Service.QuerySQL] and [Service.ExecSQL] bypass RM's rules and permissions.
//
// RM reports many errors as text inside a successful answer. They are errors here.
package rm

import (
	"cmp"
	"context"
	"strings"

	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
)

// Service reaches the RM of one environment. It is safe for concurrent use.
type Service struct {
	client *fluig.Client
}

// New returns a service that sends its requests through client.
func New(client *fluig.Client) *Service { return &Service{client: client} }

// QuerySQL is [dataset.Service.QuerySQL] on RM's database. It bypasses RM's permissions.
func (s *Service) QuerySQL(ctx context.Context, sql dataset.SQL) (dataset.Table, error) {
	return dataset.New(s.client).QuerySQL(ctx, s.onRM(sql))
}

// ExecSQL is [dataset.Service.ExecSQL] on RM's database. It bypasses RM's
// business rules, so prefer [Service.SaveRecord].
func (s *Service) ExecSQL(ctx context.Context, sql dataset.SQL) (dataset.Executed, error) {
	return dataset.New(s.client).ExecSQL(ctx, s.onRM(sql))
}

func (s *Service) onRM(sql dataset.SQL) dataset.SQL {
	sql.Datasource = cmp.Or(sql.Datasource, s.client.Config().RM.Datasource)
	return sql
}

// DataServer names one of RM's business objects, and the company and user to call it with.
type DataServer struct {
	Name string // such as RhuPessoaData
	// Context is such as CODCOLIGADA=1;CODSISTEMA=G;CODUSUARIO=jdoe. A write
	// requires it. A read defaults to company 1, and to the RM user or else mestre.
	Context string
}

func (s *Service) resolve(d DataServer, writes bool) (DataServer, error) {
	const example = "as in CODCOLIGADA=1;CODSISTEMA=G;CODUSUARIO=jdoe"
	d.Name, d.Context = strings.TrimSpace(d.Name), strings.Trim(d.Context, "; \t\r\n")
	switch {
	case d.Name == "":
		return d, fluig.Errorf(fluig.ErrInvalid, "the DataServer's name is empty")
	case d.Context == "" && writes:
		return d, fluig.Errorf(fluig.ErrInvalid, "a write to RM needs a context, so that it does not go to the wrong company").
			WithHint("name the company, the module and the user, %s", example)
	case d.Context == "":
		d.Context = "CODCOLIGADA=1;CODSISTEMA=G;CODUSUARIO=" + cmp.Or(s.client.Config().RM.User, "mestre")
		return d, nil
	}
	pairs := strings.Split(d.Context, ";")
	for i, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		key, value = strings.TrimSpace(key), strings.TrimSpace(value)
		if key == "" || value == "" || strings.ContainsAny(key+value, " \t\r\n'\",=") {
			return d, fluig.Errorf(fluig.ErrInvalid, "%q in the context is not KEY=value, without spaces, quotes or commas", pair).WithHint("write it %s", example)
		}
		pairs[i] = key + "=" + value
	}
	d.Context = strings.Join(pairs, ";")
	return d, nil
}
