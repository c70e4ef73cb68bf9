package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

var _ = cases(map[string]opCase{
	"fluig_jobs_list":  {Args: op.Args{"datasetId": "ds_fornecedores"}},
	"fluig_job_add":    {Args: op.Args{"description": "Ao meio-dia", "expression": "0 0 12 * * ?", "jobType": 23, "datasetId": "ds_fornecedores"}},
	"fluig_job_delete": {Args: op.Args{"jobId": "job-1", "jobType": 23}},
	"fluig_job_run":    {Args: op.Args{"jobId": "job-1", "jobType": 23}},

	"fluig_globalevent_list":     {},
	"fluig_globalevent_get":      {Args: op.Args{"eventId": "afterCreateUser"}},
	"fluig_globalevent_save":     {Args: op.Args{"eventId": "afterCreateUser", "code": "function afterCreateUser(user) {}\n"}},
	"fluig_globalevent_save/new": {Args: op.Args{"eventId": "afterActivateUser", "code": "function afterActivateUser(login) {}\n"}},
	"fluig_globalevent_delete":   {Args: op.Args{"eventId": "afterDeactivateUser"}},

	"fluig_widget_list": {},

	"fluig_mechanism_list":     {},
	"fluig_mechanism_get":      {Args: op.Args{"mechanismId": "mec_gestor"}},
	"fluig_mechanism_save":     {Args: op.Args{"mechanismId": "mec_gestor", "code": "function resolve(p, c) { return null; }\n"}},
	"fluig_mechanism_save/new": {Args: op.Args{"mechanismId": "mec_novo", "name": "Novo", "code": "function resolve(p, c) { return null; }\n"}},
	"fluig_mechanism_delete":   {Args: op.Args{"mechanismId": "mec_gestor"}},

	"fluig_user_replacements": {Args: op.Args{"limit": 5}},
	"fluig_replacement_set":   {Args: op.Args{"user": "joao.araujo", "substitute": "ana.souza", "from": "2026-07-01", "to": "2026-07-15"}},
	"fluig_replacement_delete": {Args: op.Args{"user": "joao.araujo", "substitute": "ana.souza"}, Setup: func(_ *testing.T, w *shell.World, _ op.Args) {
		w.Want(0, "replacement", "set", "joao.araujo", "ana.souza", "--from", "2026-07-01", "--to", "2026-07-15", "--env", "teste")
	}},

	"fluig_server_status":     {},
	"fluig_server_monitors":   {},
	"fluig_server_statistics": {},

	"fluig_user_list": {Args: op.Args{"role": "gestor"}},
	"fluig_user_get":  {Args: op.Args{"login": "ana.souza"}},
	"fluig_user_create": {
		Args:  op.Args{"login": "bia.lima", "firstName": "Bia", "lastName": "Lima", "email": "bia.lima@ipe.example", "passwordFile": "password.txt"},
		Files: map[string]string{"password.txt": "first-password\r\n"},
	},
	"fluig_user_update":     {Args: op.Args{"login": "ana.souza", "email": "ana@ipe.example"}},
	"fluig_user_activate":   {Args: op.Args{"login": "andre.simoes"}},
	"fluig_user_deactivate": {Args: op.Args{"login": "cecilia.davila"}},

	"fluig_rest_get":  {Args: op.Args{"path": "/admin/api/v1/roles/gestor"}},
	"fluig_rest_post": {Args: op.Args{"path": "/admin/api/v1/roles", "body": `{"code":"auditor"}`}},
	"fluig_api":       {Args: op.Args{"path": "/admin/api/v1/groups/Juridico", "method": "PUT", "body": `{"description":"Legal"}`}},
	"fluig_api/get":   {Args: op.Args{"path": "/admin/api/v1/groups/Juridico"}, ReadsOnly: true},
})

var _, _ = teamCases("fluig_group", "Compras"), teamCases("fluig_role", "comprador")

func teamCases(tool, code string) bool {
	return cases(map[string]opCase{
		tool + "_list":    {},
		tool + "_members": {Args: op.Args{"code": code}},
		tool + "_create":  {Args: op.Args{"code": "auditoria"}},
		tool + "_update":  {Args: op.Args{"code": code, "description": "Suprimentos"}},
		tool + "_delete":  {Args: op.Args{"code": code}, Setup: inAnyOrder},
		tool + "_add":     {Args: op.Args{"code": code, "logins": []string{"ana.souza", "cecilia.davila"}}},
		tool + "_remove":  {Args: op.Args{"code": code, "logins": []string{"ana.souza"}}},
	})
}
