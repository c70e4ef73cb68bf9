package admin

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/base/lazy"
)

// LogEntry is one entry of the server's log, with all its lines.
// A line that belongs to no entry, as under a custom pattern, has only a Message.
type LogEntry struct {
	Time    fluig.Time `json:"time"`
	Level   string     `json:"level"`
	Logger  string     `json:"logger"`
	Thread  string     `json:"thread"`
	Message string     `json:"message"`
}

// IsFromScript reports what a dataset or an event wrote through log.
func (e LogEntry) IsFromScript() bool { return strings.HasSuffix(e.Logger, "ScriptingLog") }

// String gives the entry as the file has it.
func (e LogEntry) String() string {
	if e.Time.IsZero() {
		return e.Message
	}
	return e.Time.Format(logTime) + " " + e.Level + strings.Repeat(" ", max(5-len(e.Level), 0)) + " [" + e.Logger + "] (" + e.Thread + ") " + e.Message
}

const logTime = "2006-01-02 15:04:05,000"

var (
	// A thread's name may hold one more pair of brackets.
	logHeader  = lazy.Regexp(`^(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3}) +([A-Z]+) +\[([^\]]*)\] \(((?:[^()]|\([^()]*\))*)\) ?`)
	stackFrame = lazy.Regexp(`^(\s+(at |\.\.\. \d|Suppressed: )|Caused by: )`)
)

// parseLine returns the entry that a line starts, or else the text that it adds to the one above.
func parseLine(line []byte, zone *time.Location) (entry LogEntry, starts bool) {
	text := strings.ToValidUTF8(string(bytes.TrimRight(line, "\r\n")), "\uFFFD")
	m := logHeader().FindStringSubmatch(text)
	if m == nil {
		return LogEntry{Message: text}, false
	}
	at, _ := time.ParseInLocation(logTime, m[1], zone) // an impossible date leaves it without one
	entry = LogEntry{fluig.Time{Time: at}, m[2], m[3], m[4], text[len(m[0]):]}
	return entry, entry.Logger != "stderr" || !stackFrame().MatchString(entry.Message) // there, each frame has a header of its own
}

// parseEntries reads whole lines. before is the length of those that come before the first entry.
func parseEntries(data []byte, zone *time.Location) (entries []LogEntry, before int, lastStart int) {
	var more []string
	flush := func() {
		if len(more) > 0 {
			entries[len(entries)-1].Message += "\n" + strings.Join(more, "\n")
		}
		more = more[:0]
	}
	offset := 0
	for line := range bytes.Lines(data) {
		switch entry, starts := parseLine(line, zone); {
		case starts:
			flush()
			entries, lastStart = append(entries, entry), offset
		case len(entries) == 0:
			before += len(line)
		default:
			more = append(more, entry.Message)
		}
		offset += len(line)
	}
	flush()
	return entries, before, lastStart
}

// looseLines makes an entry of each line that has none above it.
func looseLines(data []byte, zone *time.Location) (entries []LogEntry) {
	for line := range bytes.Lines(data) {
		if entry, _ := parseLine(line, zone); entry.Message != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// logLevels has Java's and WildFly's names for each rank.
var logLevels = [][]string{{"TRACE", "FINEST", "FINER"}, {"DEBUG", "FINE", "CONFIG"}, {"INFO"}, {"WARN", "WARNING"}, {"ERROR", "SEVERE"}, {"FATAL"}}

func levelRank(level string) int {
	return slices.IndexFunc(logLevels, func(names []string) bool { return slices.Contains(names, strings.ToUpper(level)) })
}

// LogOptions narrows [Service.Log]. The zero value gives the last 100 entries.
type LogOptions struct {
	Since       time.Time
	Level       string         // the lowest to keep: TRACE, DEBUG, INFO, WARN, ERROR or FATAL
	Match       *regexp.Regexp // against the whole entry, header included
	ScriptsOnly bool
	// Limit keeps the newest so many. If zero it is 100, or 10,000 with Since.
	Limit int
}

func (o LogOptions) keeps(e LogEntry) bool {
	return (o.Level == "" || levelRank(e.Level) >= levelRank(o.Level)) && (!o.ScriptsOnly || e.IsFromScript()) &&
		(e.Time.IsZero() || !e.Time.Before(o.Since)) && (o.Match == nil || o.Match.MatchString(e.String()))
}
