package fluig

// ChangeKind says what a [Change] acts on. Values are stable. It is an alias,
// so that [Change.Kind] works wherever a string does.
type ChangeKind = string

// Kinds of change to datasets and databases.
const (
	KindDataset         ChangeKind = "dataset"
	KindScratchDatasets ChangeKind = "scratch datasets" // temporary ones that earlier calls left
	KindDatasetCopy     ChangeKind = "dataset copy"     // the rows that the server keeps of a synchronised one
	KindSQL             ChangeKind = "sql"              // ID is the data source
)

// Kinds of change to documents and forms. The ID of a new one is its name.
const (
	KindDocument ChangeKind = "document"
	KindFolder   ChangeKind = "folder"
	KindForm     ChangeKind = "form"
	KindCard     ChangeKind = "card" // ID is "form/card"
)

// Kinds of change to processes. ID is the process, and Details holds the version.
const (
	KindProcess        ChangeKind = "process"
	KindProcessVersion ChangeKind = "process version"
	KindProcessScripts ChangeKind = "process scripts"
	KindProcessDiagram ChangeKind = "process diagram"
)

// Kinds of change to requests.
const (
	KindRequest    ChangeKind = "request"
	KindRequests   ChangeKind = "requests"   // ID lists their numbers
	KindNewRequest ChangeKind = "request of" // ID is the process
)

// Kinds of change in administration.
const (
	KindGlobalEvent ChangeKind = "global event"
	KindMechanism   ChangeKind = "mechanism"
	KindWidget      ChangeKind = "widget" // or layout
	KindJob         ChangeKind = "job"
	KindServerLog   ChangeKind = "server log" // a read that needs a temporary dataset
	KindUser        ChangeKind = "user"
	KindGroup       ChangeKind = "group"
	KindRole        ChangeKind = "role"
	KindGroupMember ChangeKind = "group member" // ID is "group/login"
	KindRoleMember  ChangeKind = "role member"  // ID is "role/login"
	KindReplacement ChangeKind = "replacement"  // ID is "user/substitute"
)

// Kinds of change in RM.
const (
	KindRMRecord  ChangeKind = "rm record"
	KindRMProcess ChangeKind = "rm process"
	KindRMSchema  ChangeKind = "rm schema" // a read that needs a temporary dataset
)

// Kinds of raw REST call. ID is the path.
const (
	KindPost   ChangeKind = "POST"
	KindPut    ChangeKind = "PUT"
	KindPatch  ChangeKind = "PATCH"
	KindDelete ChangeKind = "DELETE"
)
