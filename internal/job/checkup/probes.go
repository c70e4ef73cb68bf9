package checkup

// probe says how the sweep calls a read, where its required arguments are not
// enough. args and learn are jq programs: args maps the values learnt so far to
// arguments, and learn maps the result to more such values.
type probe struct{ tool, args, learn string }

const smallestFile = `{fileId: (.items | map(select(.kind == "file")) | min_by(.size).documentId)}`

// probes run first, in this order. Any other read then gets its required
// arguments from the values of the same name.
var probes = []probe{
	{tool: "fluig_ping"},
	{"fluig_whoami", "", `{login}`},
	{"fluig_dataset_list", `{type: "CUSTOM"}`, `{datasetId: .datasets[0].id}`},
	// Running or describing a custom dataset executes its script, which may write.
	{tool: "fluig_dataset_run", args: `{name: "colleague", serverLimit: 3}`},
	{tool: "fluig_dataset_structure", args: `{datasetId: "colleague"}`},
	{tool: "fluig_dataset_admin", args: `{pageSize: 5}`},
	{tool: "fluig_dataset_history", args: `{datasetId, pageSize: 2}`},

	{"fluig_process_search", "", `{processId: .items[0].processId}`},
	{"fluig_request_list", `{status: ["OPEN"], pageSize: 20}`, `.items | sort_by(.formId == 0) | .[0] // {} |
		{processInstanceId, processId, processVersion, state: .currentSteps[0].state.sequence, threadSequence: .currentSteps[0].threadSequence}`},
	{"fluig_process_events_xml", "", `{eventName: .events[0].eventId}`},
	{"fluig_process_card_get", "", `{cardFieldName: (keys | .[0])}`},
	{"fluig_process_attachments", "", `{attachmentSequence: (.items | map(select(.mainForm | not)) | .[0].attachmentSequence)}`},
	{"fluig_process_states_detail", `{processInstanceId, threadSequence}`, `{nextState: .items[0].sequence}`},
	{tool: "fluig_process_event_get", args: `{processCode: .processId, eventName}`},
	{tool: "fluig_process_states", args: `{processInstanceId, threadSequence}`},
	{tool: "fluig_process_actual_thread", args: `{processInstanceId, stateSequence: .state}`},
	{tool: "fluig_process_possible_assignees", args: `{processInstanceId, threadSequence, targetState: .nextState, pageSize: 5}`},
	{tool: "fluig_process_attachment_download", args: `{processInstanceId, attachmentSequence, destino: "attachment"}`},
	{tool: "fluig_task_list", args: `{pageSize: 5}`},
	{tool: "fluig_task_count", args: `{limit: 100}`},
	{tool: "fluig_deadline_calc", args: `{startDate: "2026-03-02 09:00", duration: 3600}`},

	{"fluig_form_list", "", `{documentId: .items[0].documentId}`},
	{"fluig_form_files", "", `{fileName: .files[0]}`},
	{"fluig_card_list", `{documentId, pageSize: 3}`, `{cardId: .items[0].cardId, cardVersion: .items[0].version}`},
	{tool: "fluig_card_html_url", args: `{documentId: .cardId, documentVersionId: .cardVersion}`},

	{"fluig_ged_list", `{pageSize: 20}`, `.items | map(select(.kind == "folder").documentId) | {folderId: .[0], secondFolderId: .[1]}`},
	{"fluig_ged_list", `{parentId: .folderId, pageSize: 50}`, smallestFile},
	{"fluig_ged_list", `{parentId: .secondFolderId, pageSize: 50}`, smallestFile},
	{tool: "fluig_ged_get", args: `{documentId: .folderId}`},
	{tool: "fluig_ged_path", args: `{documentId: .folderId}`},
	{tool: "fluig_ged_download", args: `{documentId: .fileId, destino: "document"}`},

	{"fluig_globalevent_list", "", `{eventId: .items[0].eventId}`},
	{"fluig_mechanism_list", "", `{mechanismId: .items[0].mechanismId}`},
	{"fluig_group_list", "", `{group: .items[0].code}`},
	{tool: "fluig_group_members", args: `{code: .group}`},
	{tool: "fluig_role_members", args: `{code: "admin"}`},
	{tool: "fluig_user_list", args: `{limit: 5}`},
	{tool: "fluig_rest_get", args: `{path: "/api/public/wcm/version"}`},
}

// leftOut has the reads that the sweep never makes, besides those of the command line alone.
var leftOut = map[string]string{
	"fluig_session_reset": "it spends a login attempt",
	"fluig_rm_query":      "it may run a custom dataset",
	"fluig_project_diff":  "it needs a project",
	"fluig_project_pull":  "it copies the whole server",
	"fluig_project_check": "it reads the whole server",
	"fluig_uses":          "it reads the whole server",
	"fluig_project_init":  "it needs a project",
	"fluig_code_search":   "it reads the whole server",
	"fluig_ged_pull":      "it copies a whole folder",
	"fluig_triage":        "it reads every open request",
	"fluig_process_stats": "it reads every request of a process",
	"fluig_service_test":  "it calls another system",
	"fluig_request_wait":  "it waits",
	"fluig_smoke":         "it is this sweep",
}
