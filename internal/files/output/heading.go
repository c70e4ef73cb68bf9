package output

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Heading is the title that people see for a column of one of our own lists.
func Heading(path string) string {
	if i := slices.IndexFunc(headings, func(h [2]string) bool { return h[0] == path }); i >= 0 {
		return headings[i][1]
	}
	names := words(strings.TrimSuffix(path, ".name"))
	for i, word := range names {
		if slices.Contains([]string{"id", "url", "sla", "bpmn"}, word) {
			names[i] = strings.ToUpper(word)
		}
	}
	title := []rune(strings.Join(names, " "))
	if len(title) == 0 {
		return path
	}
	title[0] = unicode.ToUpper(title[0])
	return string(title)
}

// headings are those that the words of the path do not give well.
var headings = [][2]string{
	{"processInstanceId", "Request"}, {"processId", "Process"}, {"processDescription", "Description"}, {"processVersion", "Version"},
	{"state.sequence", "No."}, {"state.stateName", "Step"}, {"sequence", "No."}, {"stateName", "Step"}, {"movementSequence", "Move"},
	{"startDate", "Started"}, {"endDate", "Ended"}, {"deadlineDate", "Deadline"}, {"stepDeadline", "Deadline"}, {"slaStatus", "SLA"},
	{"deadline.seconds", "Deadline (s)"}, {"bpmnType", "Type"}, {"categoryId", "Category"}, {"formId", "Form"},
	{"datasetId", "Dataset"}, {"datasetDescription", "Description"}, {"serverOffline", "Synced"}, {"updateTime", "Updated"}, {"userName", "User"}, {"authorName", "Author"},
	{"jobLastExecution", "Last run"}, {"jobNextExecution", "Next run"}, {"lastExecution", "Last run"}, {"nextExecution", "Next run"},
	{"documentId", "Document"}, {"documentName", "Name"}, {"attachmentSequence", "No."}, {"mainForm", "Is form"},
	{"eventId", "Event"}, {"mechanismId", "Mechanism"}, {"jobId", "Job"}, {"jobType", "Type"}, {"jobTypeInt", "Type no."}, {"undoId", "Entry"},
	{"fullName", "Name"}, {"mail", "E-mail"}, {"email", "E-mail"}, {"applicationContext", "Context"},
}

// words splits a name at capitals and punctuation, and returns them in lower case.
func words(name string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// isIdentifier reports a column whose values name things. They are never cut, and never become numbers.
func isIdentifier(column string) bool {
	names := words(column)
	if len(names) == 0 {
		return false
	}
	marks := []string{"id", "code", "login", "cod", "codigo", "código", "cpf", "cnpj", "cep", "matricula", "matrícula", "chapa"}
	return slices.Contains(marks, names[len(names)-1]) || slices.Contains(marks, names[0]) || column == "dataset"
}

// shortTime writes an instant on the local clock. One of another year shows the year in place of the time.
func shortTime(cell string, now time.Time) string {
	if len(cell) < len("2006-01-02T15:04:05Z") || cell[10] != 'T' {
		return cell
	}
	t, err := time.Parse(time.RFC3339, cell)
	if err != nil {
		return cell
	}
	if t = t.In(now.Location()); t.Year() != now.Year() {
		return t.Format("02 Jan 2006")
	}
	return t.Format("02 Jan 15:04")
}
