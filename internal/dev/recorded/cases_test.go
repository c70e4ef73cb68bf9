package recorded_test

import (
	"context"

	"github.com/go-fluig/go-fluig/bpm"
	"github.com/go-fluig/go-fluig/dataset"
	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/fluig/admin"
	"github.com/go-fluig/go-fluig/ged"
	"github.com/go-fluig/go-fluig/ged/form"
	"github.com/go-fluig/go-fluig/rm"
)

// unused holds the recordings of routes that the library does not call, each with a pattern that a call would match.
var unused = map[string]string{
	"history_226170.json":                `NUM_SEQ_MOVTO_ANT`, // rows of a table, read by SQL
	"rest_central_tasks_filltype.json":   `(?i)centralTasks`,
	"rest_central_tasks_pool.json":       `(?i)centralTasks`,
	"rest_processconvert_instances.json": `getInstancesToConvert`,
	"rest_user_groups.json":              `userPath\(.*"/groups`, // a user is read with its groups and roles expanded
	"rest_user_roles.json":               `userPath\(.*"/roles`,
}

const purchaseCard = 34

func purchase(amount string) bpm.SendOptions {
	return bpm.SendOptions{Fields: map[string]string{"fornecedor": "Papelaria Exemplo", "valor": amount, "centro_custo": "1.01"}}
}

var replays = []replay{
	{
		files: []string{"findUserByLogin.json"}, route: `/findUserByLogin`, absent: "/user-info",
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return c.Identity(ctx)
		},
		jq:   `[.code, .company, .admin]`,
		want: `["uqzevbfj42c1yul51556120291152",1,true]`,
	},
	{
		files: []string{"ecmservices_findByType_soapjdbc.json"}, route: `/findByType`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			list, _, err := rm.New(c).Registrations(ctx)
			return list, err
		},
		jq:   `[.[].name, .[].type, .[0].driver]`,
		want: `["AppDS","wsDataServer","JDBC","SOAP","sqlserverDriver"]`,
	},
	{
		files: []string{"getEventList.json"}, route: `/getEventList`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return admin.New(c).GlobalEvents(ctx)
		},
		jq:   `[.[].eventId, .[0].code]`,
		want: `["beforeConvertViewToPDF","displayCustomThemes","function beforeConvertViewToPDF(){ /* codigo A */ }"]`,
	},
	{
		files: []string{"getMechanismList.json"}, route: `/getCustomAttributionMechanismList`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return admin.New(c).Mechanisms(ctx)
		},
		jq:   `.[0] | [.mechanismId, .name, .description, .code[:17]]`,
		want: `["mec_gestor_area","Gestor da Área","Atribui ao gestor da área do solicitante","function getUsers"]`,
	},
	{
		files: []string{"rest_admin_groups.json"}, route: `/v1/groups`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(admin.New(c).Groups().List(ctx))
		},
		jq:   `[length, .[0].type, .[1].code, .[1].description]`,
		want: `[3,"community","TotvsRM","Usuários existentes no Sistema TOTVS RM"]`,
	},
	{
		files: []string{"rest_admin_roles.json"}, route: `/v1/roles`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(admin.New(c).Roles().List(ctx))
		},
		jq:   `[.[].code, .[1].description]`,
		want: `["admin","diretor","aprovadores","Diretor"]`,
	},
	{
		files: []string{"rest_admin_users.json"}, route: `/v1/users`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(admin.New(c).Users(ctx, admin.UserListOptions{}))
		},
		jq:   `.[1] | [.login, .code, .fullName, .email, .state, .lastUpdateDate[:19]]`,
		want: `["user2","user2","Bruno Barros","user2@exemplo.com","BLOCKED","2026-02-18T12:54:46"]`,
	},
	{
		files: []string{"rest_group_users.json"}, route: `/groups/Compras/users`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return admin.New(c).Groups().Members(ctx, "Compras")
		},
		jq:   `map([.login, .firstName, .lastName, .state])`,
		want: `[["user1","Ana","Andrade","ACTIVE"]]`,
	},
	{
		files: []string{"rest_user_replacements.json"}, route: `/user-replacements`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(admin.New(c).Replacements(ctx, admin.ReplacementListOptions{}))
		},
		jq:   `[length, (.[0] | .user.login, .replacedByUser.name, .startAt[:10], .endAt[:10], .replacementJustify)]`,
		want: `[2,"aandrade","Bruno Barros","2025-01-15","2050-12-31","Férias"]`,
	},
	{
		files: []string{"rest_monitors.json"}, route: `/monitors`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return admin.New(c).Monitors(ctx)
		},
		jq:   `[length, .[1].successRate, .[5].name, .[5].status]`,
		want: `[8,100,"OPEN_OFFICE_AVAILABILITY","FAILURE"]`,
	},
	{
		files: []string{"rest_statistics.json"}, route: `/statistics`, sometimes: []string{"server-memory-free"},
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return admin.New(c).Status(ctx)
		},
		jq:   `[.database, .databaseVersion, .databaseBytes, .connectedUsers, .uptimeMillis, .heapBytes, .freeMemoryBytes, .threads]`,
		want: `["Microsoft SQL Server","14.00.1000",8878620672,35,7096892,2215970816,5950627840,385]`,
	},
	{
		files: []string{"rest_datasets_page1.json", "rest_datasets_page2.json"}, route: `/v2/datasets`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(dataset.New(c).List(ctx, dataset.ListOptions{}))
		},
		jq:   `map([.datasetId, .type, .active, .draft])`,
		want: `[["colleague","BUILTIN",true,false],["ds_exemplo","CUSTOM",true,false],["ds_inativo","CUSTOM",false,false],["frm_cadastro","GENERATED",true,true]]`,
	},
	{
		files: []string{"rest_dataset_handle.json"}, route: `/dataset-handle/search`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(dataset.New(c).Run(ctx, "colleague", dataset.Query{Fields: []string{"colleagueName", "login", "active"}}).Rows())
		},
		jq:   `[length, .[2]]`,
		want: `[3,{"active":"true","colleagueName":"Célia Camargo","login":"celia.camargo"}]`,
	},
	{
		files: []string{"rest_dataset_history.json"}, route: `/dataset-history`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return fluig.Collect(dataset.New(c).History(ctx, choose(p, "zz_fluigcli_test_hist", "ds_produtos"), dataset.HistoryOptions{}))
		},
		jq:   `sort_by(.version) | [.[].version, (.[1] | .status, .userName, .updateTime[:10], .datasetImpl[:22])]`,
		want: `[1,2,"PUBLISHED","Ana Andrade","2026-07-13","function createDataset"]`,
	},
	{
		files: []string{"loadDataset.json"}, route: `/loadDataset`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return dataset.New(c).Save(ctx, "ds_produtos", "function createDataset() {}", dataset.SaveOptions{})
		},
		jq:   `$sent | [.datasetPK.datasetId, .datasetImpl, .type, .updateIntervalTimestamp]`,
		want: `["ds_exemplo","function createDataset() {}","CUSTOM",0]`,
	},
	{
		files: []string{"rest_ged_documents.json"}, route: `/folders/\d+/documents`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return fluig.Collect(ged.New(c).List(ctx, choose(p, 44, 27)))
		},
		jq:   `sort_by(.documentId) | [map([.documentId, .kind]), (.[2] | .mediaType, .version, .parentId, (.size / 1024 | floor))]`,
		want: `[[[45,"article"],[147,"article"],[926468,"file"],[1111277,"folder"]],"application/pdf",1000,962589,196]`,
	},
	{
		files: []string{"rest_form_cards.json"}, route: `/cards`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return fluig.Collect(form.New(c).Cards(ctx, choose(p, 1111281, 22), form.CardListOptions{}))
		},
		jq:   `.[0] | [.cardId, .documentId, .version, .values]`,
		want: `[1111282,1111281,2000,{"nome":"Registro de Teste","observacao":"criado pelo E2E do fluigcli","quantidade":"99"}]`,
	},
	{
		files: []string{"rest_form_card_children.json"}, route: `/cards/\d+`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return form.New(c).Card(ctx, choose(p, 8000001, 21), choose(p, 900001, purchaseCard))
		},
		jq:   `[.values.valorTotal, (.rows | map([.rowId, .tableId]), .[1].values.itemCodigoPrd, .[3].values.trbAliquota)]`,
		want: `["1500,00",[[1,"tabelaItens"],[2,"tabelaItens"],[88,"tabelaTributos"],[89,"tabelaTributos"]],"PRD-0002","1.65"]`,
	},
	{
		files: []string{"form_record_children.json"}, route: `/cards/\d+`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return form.New(c).Card(ctx, choose(p, 157153, 21), choose(p, 1247334, purchaseCard))
		},
		jq:   `[.version, .values.aprDiretoria, (.values | has("ANONYMIZATION_DATE")), .rows[0].values.parcelaPlano]`,
		want: `[3000,"aprovado",false,"001/001"]`,
	},
	{
		files: []string{"rest_processes_page1.json", "rest_processes_page2.json"}, route: `/v2/processes`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(bpm.New(c).Processes(ctx, bpm.ProcessListOptions{}))
		},
		jq:   `[length, (.[1] | .processDescription, .categoryId, .active), .[2].public, .[3].processId]`,
		want: `[4,"Aprovação de Contrato","Jurídico",false,true,"zz_fluigcli_test_proc"]`,
	},
	{
		files: []string{"rest_processes_expand.json"}, route: `/v2/processes`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(bpm.New(c).Processes(ctx, bpm.ProcessListOptions{}))
		},
		jq:   `.[:2] | map([.processId, .categoryId])`,
		want: `[["rh_justificativa_ponto","RH"],["Adiantamento ao Fornecedor","Financeiro"]]`,
	},
	{
		files: []string{"rest_process_states.json", "rest_process_states_page2.json"}, route: `/states`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).States(ctx, "compras", 2, bpm.StateListOptions{})
		},
		jq:   `[.[].sequence, .[0].stateName, .[0].bpmnType]`,
		want: `[6,7,9,11,13,"Início","START_EVENT_NORMAL"]`,
	},
	{
		files: []string{"rest_process_states_config.json"}, route: `/states`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).States(ctx, "compras", 2, bpm.StateListOptions{})
		},
		jq:   `[length, (.[1].assignment | tostring | contains("diretorAprovador")), (.[3].assignment | tostring | contains("faturista")), .[4].attempts]`,
		want: `[21,true,true,2]`,
	},
	{
		files: []string{"rest_process_export.xml"}, route: `/export/xml`, sometimes: []string{ // the recorded process has no states, form or category
			"categoryId", "bpmnVersion", "formId", "processDiagram", "ProcessState", "ProcessLink", "ProcessStateService", "ConditionProcessState", "ConditionProcessAutomaticRules",
		},
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Export(ctx, "compras", 0)
		},
		jq:   `[.processId, .version, .events[0].eventId, .events[0].code[:23]]`,
		want: `["zz_fluigcli_test_pub",1,"beforeTaskSave","function beforeTaskSave"]`,
	},
	{
		files: []string{"rest_request_show.json"}, route: `/requests/\d+`, others: map[string]string{"/tasks": "rest_request_tasks.json"},
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return bpm.New(c).Request(ctx, choose(p, 196526, 108))
		},
		jq:   `[.processId, .processVersion, .status, .requester.login, .formId, .formRecordId, .startDate[:19]]`,
		want: `["contratos_taxa_limpeza",18,"OPEN","user1",197295,1111258,"2026-07-08T16:02:06"]`,
	},
	{
		files: []string{"rest_request_tasks.json"}, route: `/requests/\d+/tasks`, others: map[string]string{`/requests/\d+`: "rest_request_show.json"},
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return bpm.New(c).Request(ctx, choose(p, 196526, 108))
		},
		jq:   `.currentSteps | map([.state.sequence, .state.stateName, .movementSequence, .assignee.code[-3:]])`,
		want: `[[14,"Aguardar Assinatura",4,"003"]]`,
	},
	{
		files: []string{"request_show_pool.json"}, route: `/requests/\d+`, others: map[string]string{"/tasks": ""},
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return bpm.New(c).Request(ctx, choose(p, 230849, 103))
		},
		jq:   `[.status, .endDate[:19], .currentSteps]`,
		want: `["CANCELED","2026-10-31T13:03:48",[]]`,
	},
	{
		files: []string{"rest_request_show_legacy.json"}, route: `/requests/\d+`, others: map[string]string{"/tasks": ""},
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return bpm.New(c).Request(ctx, choose(p, 229993, 108))
		},
		jq:   `.currentSteps | map([.state.sequence, .state.stateName, .movementSequence])`,
		want: `[[5,"Aprovar Requisição",2]]`,
	},
	{
		files: []string{"rest_requests_expand.json"}, route: `/v2/requests`, others: map[string]string{"/tasks": "rest_request_tasks.json"},
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(bpm.New(c).Requests(ctx, bpm.RequestListOptions{}))
		},
		jq:   `map([.processInstanceId, .status]) + [.[1].requester.name]`,
		want: `[[196526,"OPEN"],[196525,"FINALIZED"],[196511,"CANCELED"],"Bruno Barros"]`,
	},
	{
		files: []string{"request_tasks_gateways.json"}, route: `/v2/tasks`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(bpm.New(c).Tasks(ctx, bpm.TaskListOptions{}))
		},
		jq:   `[length, .[1].assignee.code, (.[2] | .movementSequence, .assignee.code, .status)]`,
		want: `[13,"System:Auto",3,"Pool:Role:revisor_despesas","TRANSFERRED"]`,
	},
	{
		files: []string{"rest_tasks.json"}, route: `/v2/tasks`, sometimes: []string{"deadlineDate", "warningDate"},
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return fluig.Collect(bpm.New(c).Tasks(ctx, bpm.TaskListOptions{}))
		},
		jq:   `.[1] | [.processInstanceId, .status, .state.stateName, .assignee.login, .requester.login, .startDate[:19]]`,
		want: `[196542,"NOT_COMPLETED","Aprovar Requisição","user2","user1","2026-07-14T08:21:34"]`,
	},
	{
		files: []string{"rest_request_attachments.json"}, route: `/attachments`,
		call: func(ctx context.Context, c *fluig.Client, p pick) (any, error) {
			return bpm.New(c).Attachments(ctx, choose(p, 196540, 108))
		},
		jq:   `last | [.attachmentSequence, .documentName, .documentId, .documentVersion, .mainForm, .user.login]`,
		want: `[2,"hodometro_teste.png",1111272,1000,false,"user1"]`,
	},
	{
		files: []string{"start_ok.json"}, route: `/start`, lands: true,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Start(ctx, "compras", purchase("10,00"))
		},
		jq:   `.processInstanceId`,
		want: `230841`,
	},
	{
		files: []string{"start_error_validateform.txt"}, route: `/start`, status: 500,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Start(ctx, "compras", bpm.SendOptions{Fields: map[string]string{"valor": ""}})
		},
		jq:   `[.code, (.message | contains("Diretor para aprovação"), test("[<{}]"))]`,
		want: `["REFUSED",true,false]`,
	},
	{
		files: []string{"move_error_beforetasksave.json"}, route: `/move`, status: 400,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Move(ctx, 108, bpm.MoveOptions{SendOptions: purchase("-1")})
		},
		jq:   `[.code, (.message | contains("Decisão da aprovação é incompatível"), contains("<"))]`,
		want: `["REFUSED",true,false]`,
	},
	{
		files: []string{"soap_saveAndSendTask_manager.xml"}, route: `saveAndSendTask`, lands: true,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Move(ctx, 109, bpm.MoveOptions{SendOptions: bpm.SendOptions{SOAP: true}, AsManager: true})
		},
		jq:   `[.processInstanceId, .status, .recovered]`,
		want: `[109,"OPEN",null]`,
	},
	{
		files: []string{"rest_processconvert_convert_ok.json"}, route: `/convertProcess`, lands: true,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Convert(ctx, []int{102}, 2, map[int]int{5: 5})
		},
		jq:   `.converted`,
		want: `[102]`,
	},
	{
		files: []string{"rest_processconvert_convert_error.json"}, route: `/convertProcess`,
		call: func(ctx context.Context, c *fluig.Client, _ pick) (any, error) {
			return bpm.New(c).Convert(ctx, []int{102}, 2, map[int]int{5: 5})
		},
		jq:   `.message | contains("Não foi encontrada a atividade destino")`,
		want: `true`,
	},
}
