package diagram

// icons has the outline of the icon in a task's corner, in a box of 14 by 14.
var icons = map[int]string{
	codeUserTask: "M4.2 4a2.8 2.8 0 1 0 5.6 0a2.8 2.8 0 1 0-5.6 0M1.5 13c0-6 11-6 11 0z",
	codeService: "M5.8.8h2.4l.4 1.9 1.3.7 1.9-.6 1.2 2.1-1.5 1.3v1.6l1.5 1.3-1.2 2.1-1.9-.6-1.3.7-.4 1.9H5.8l-.4-1.9-1.3-.7-1.9.6L1 9.1l1.5-1.3V6.2L1 4.9" +
		"l1.2-2.1 1.9.6 1.3-.7zM5.2 7a1.8 1.8 0 1 0 3.6 0a1.8 1.8 0 1 0-3.6 0",
	codeMail:   "M1 2.5h12v9H1zl6 5 6-5",
	codeManual: "M1 6l3-3h4L6.5 5H13v2H9h3v2H9h2v2H1z",
	codeScript: "M4.5 3L1 7l3.5 4M9.5 3L13 7l-3.5 4M8 2L6 12",
	100:        "M1.5 1.5h11v11h-11zM7 4v6M4 7h6",
	codeAdHoc:  "M1 8c4-7 8 5 12-2",
}

// symbol is the mark inside an event or a gateway, drawn around its centre.
type symbol struct {
	path   string
	filled bool
	width  float64
}

const (
	clockPath  = "M-11 0a11 11 0 1 0 22 0a11 11 0 1 0-22 0M0-7V0l5 3"
	boltPath   = "M-8 9L-3-9 3 1 8-8 3 9-3 0z"
	arrowPath  = "M-9-4h9v-5l10 9-10 9V4h-9z"
	signalPath = "M0-10L9 6H-9z"
	plusPath   = "M0-13v26M-13 0h26"
)

var symbols = map[int]symbol{
	codeTimerStart: {clockPath, false, 1.3},
	codeTimer:      {clockPath, false, 1.3},
	codeCondition:  {"M-7-9h14v18H-7zM-4-4.5h8M-4 0h8M-4 4.5h8", false, 1.2},
	codeGoto:       {arrowPath, true, 1},
	codeLabel:      {arrowPath, false, 1.3},
	codeError:      {boltPath, false, 1.3},
	codeErrorEnd:   {boltPath, true, 1},
	codeCancelEnd:  {"M-7-7L7 7M7-7L-7 7", false, 4},
	codeTerminate:  {"M-10 0a10 10 0 1 0 20 0a10 10 0 1 0-20 0", true, 1},
	14:             {signalPath, false, 1.3},
	37:             {signalPath, true, 1},
	41:             {signalPath, false, 1.3},
	64:             {signalPath, true, 1},
	codeExclusive:  {"M-8-8L8 8M8-8L-8 8", false, 3},
	codeInclusive:  {"M-12 0a12 12 0 1 0 24 0a12 12 0 1 0-24 0", false, 2.5},
	124:            {"M-14 0a14 14 0 1 0 28 0a14 14 0 1 0-28 0M0-8v16M-8 0h16", false, 2},
	codeFork:       {plusPath, false, 3.5},
	codeJoin:       {plusPath, false, 3.5},
}
