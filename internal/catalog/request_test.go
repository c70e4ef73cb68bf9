package catalog_test

import (
	"testing"

	"github.com/go-fluig/go-fluig/fluig/fluigtest"
	"github.com/go-fluig/go-fluig/internal/dev/testkit/shell"
	"github.com/go-fluig/go-fluig/internal/op"
)

// onRequest is a case on one request, which is read by several calls at once.
func onRequest(id int, more op.Args, masks ...[2]string) opCase {
	return opCase{Args: more, Setup: func(_ *testing.T, w *shell.World, args op.Args) {
		args["processInstanceId"], w.AnyOrder = id, true
		for _, mask := range masks {
			w.Mask(mask[0], mask[1])
		}
	}}
}

func asText(c opCase) opCase {
	c.Flags = []string{"--format", "text"}
	return c
}

func withAttachment(c opCase) opCase {
	c.Files = map[string]string{"docs/nota fiscal.txt": "NF 123"}
	return c
}

var _ = cases(map[string]opCase{
	"fluig_task_list":                 {Args: op.Args{"assignee": "me", "processId": []string{"compras"}}},
	"fluig_task_list/table":           {Args: op.Args{"status": []string{"ANY"}, "processInstanceId": []int{108}}, Flags: []string{"--format", "table"}},
	"fluig_task_count":                {Args: op.Args{"processId": []string{"compras"}}},
	"fluig_process_activities_resume": {Args: op.Args{"processId": "compras", "processVersion": 1}},
	"fluig_deadline_calc":             {Args: op.Args{"modo": "fim", "startDate": "2026-03-06T19:00:00Z", "duracaoEmMinutos": 480}},
	"fluig_deadline_calc/start":       {Args: op.Args{"endDate": "2026-03-09 16:00", "duration": 28800}},
	"fluig_deadline_calc/length":      {Args: op.Args{"startDate": "2026-03-06", "endDate": "2026-03-09T00:00:00.000-0300"}},

	"fluig_request_list":       {Args: op.Args{"processId": []string{"compras"}, "status": []string{"OPEN"}, "from": "2026-03-08", "to": "2026-03-09"}},
	"fluig_request_list/table": {Flags: []string{"--format", "table", "--limit", "4"}},
	"fluig_request_get":        onRequest(107, nil),
	"fluig_request_get/text":   asText(onRequest(107, nil)),
	"fluig_request_why":        onRequest(105, nil, [2]string{`("lateMinutes": )\d+`, "${1}1"}),
	"fluig_request_why/pool":   asText(onRequest(109, nil)),
	"fluig_request_why/failed": asText(onRequest(106, nil)),
	"fluig_request_why/late":   asText(onRequest(104, nil, [2]string{`\d+ days late`, "N days late"})),
	"fluig_request_diagram":    onRequest(110, nil),

	"fluig_process_history":               onRequest(110, nil),
	"fluig_process_history/text":          asText(onRequest(103, nil)),
	"fluig_process_card_get":              onRequest(108, nil),
	"fluig_process_card_value":            onRequest(108, op.Args{"cardFieldName": "produto___2"}),
	"fluig_process_attachments":           onRequest(108, nil),
	"fluig_process_attachment_download":   onRequest(108, op.Args{"attachmentSequence": 2, "destino": "quote.txt"}),
	"fluig_process_states":                onRequest(110, op.Args{"processId": "Pedido de férias"}),
	"fluig_process_states_detail":         onRequest(107, op.Args{"processId": "compras", "threadSequence": 2}),
	"fluig_process_active_states":         onRequest(107, nil),
	"fluig_process_actual_thread":         onRequest(107, op.Args{"stateSequence": 10}),
	"fluig_process_available_users":       onRequest(110, op.Args{"state": 2}),
	"fluig_process_available_users_start": {Args: op.Args{"processId": "compras", "state": 5}},
	"fluig_process_possible_assignees":    onRequest(110, op.Args{"targetState": 1}),

	"fluig_process_start": {Setup: inAnyOrder, Args: op.Args{"processId": "compras", "choosedState": 5, "cardData": op.Args{"valor": "120,00", "produto___1": "Caneta"}}},
	"fluig_process_start/attachment": withAttachment(opCase{Setup: inAnyOrder,
		Args: op.Args{"processId": "Pedido de férias", "colleagueIds": []string{"00107"}, "attachments": []string{"docs/nota fiscal.txt"}}}),
	"fluig_process_move":            onRequest(108, op.Args{"choosedState": 6, "cardData": op.Args{"aprovado": "nao"}, "comments": "Sem verba"}),
	"fluig_process_move/take":       onRequest(107, op.Args{"fromState": 10, "take": true}),
	"fluig_process_move/attachment": withAttachment(onRequest(104, op.Args{"managerMode": true, "attachments": []string{"docs/nota fiscal.txt"}})),
	"fluig_process_move_rest":       onRequest(110, op.Args{"corpo": op.Args{"movementSequence": 2, "assignee": fluigtest.UserCode, "targetState": 3}}),
	"fluig_process_take":            onRequest(109, nil),
	"fluig_process_cancel":          onRequest(109, op.Args{"cancelText": "Em duplicidade"}),
	"fluig_process_convert_instances": {Setup: inAnyOrder,
		Args: op.Args{"processInstanceId": []int{102}, "newVersion": 2, "actualStates": []int{5}, "newStates": []int{5}}},
	"fluig_process_error_log": onRequest(106, nil),
})
