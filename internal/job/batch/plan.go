package batch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/internal/base/hint"
	"github.com/go-fluig/go-fluig/internal/base/state"
	"github.com/go-fluig/go-fluig/internal/files/table"
	"github.com/go-fluig/go-fluig/internal/job/undo"
)

const maxNameLength = 80

// plan finds the items and where each stands. It writes nothing.
func (b *batch) plan(ctx context.Context) error {
	if err := b.checkOptions(); err != nil {
		return err
	}
	steps := []func(context.Context) error{b.readFile, b.makeItems, b.openJournal}
	if b.Select != nil {
		steps = []func(context.Context) error{b.openJournal, b.readSelection, b.makeItems}
	}
	for _, step := range append(steps, b.recognise, b.lookUp, b.applyMarks, b.refuseOverlap, b.begin) {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func isNameRune(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '-' || r == '_' || r == '.'
}

func (b *batch) checkOptions() error {
	b.name = strings.ToLower(b.opts.Name)
	if len(b.name) > maxNameLength || strings.ContainsFunc(b.name, func(r rune) bool { return !isNameRune(r) }) {
		return invalid("%q cannot name a batch", b.opts.Name).WithHint("give %s up to %d letters, digits, dots, hyphens and underscores", hint.Arg("batch"), maxNameLength)
	}
	return b.checkFailedFile()
}

func (b *batch) readFile(ctx context.Context) error {
	formID, err := b.Kind.form(ctx)
	if err != nil {
		return err
	}
	fields, err := b.layout(ctx, formID)
	if err != nil {
		return err
	}
	b.table, err = b.opts.read(b.host, func(name string) bool {
		field, _ := fields.spell(b.meaning(name))
		return b.option(name) != "" || b.isID(name) || (fields != nil && field != "") || b.opts.GroupBy != "" && fields.childTable(b.meaning(name)) != ""
	})
	switch {
	case err != nil:
		return err
	case len(b.table.Rows) == 0 && b.table.HeaderRow > 0:
		return invalid("%s has a header and no rows", b.opts.source())
	case len(b.table.Rows) == 0:
		return invalid("%s has no rows", b.opts.source())
	}
	b.warnings = append(b.warnings, b.table.Warnings...)
	if err := b.refuseTotals(); err != nil {
		return err
	}
	return b.mergeChildRows(fields)
}

// readSelection asks the server only once for a batch, because its moves change what the filter matches.
func (b *batch) readSelection(ctx context.Context) (err error) {
	rows := b.journal.selection
	if rows == nil {
		if rows, err = b.Select(ctx); err != nil {
			return err
		}
	}
	b.table.Columns = []string{b.IDColumns[0]}
	for i, cells := range rows {
		b.table.Rows = append(b.table.Rows, table.Row{Number: i + 1, Cells: cells})
		for column := range cells {
			if !slices.Contains(b.table.Columns, column) {
				b.table.Columns = append(b.table.Columns, column)
			}
		}
	}
	if b.journal.selection != nil || len(rows) == 0 {
		return nil
	}
	return b.journal.add(line{Selection: rows})
}

// defaultName is the same for the same file, the same filter, or the same rows on standard input.
func (b *batch) defaultName(dir string) string {
	switch b.opts.Input {
	case "":
		return "selection-" + digest(b.Filter)[:12]
	case "-":
		keys := make([]string, len(b.items))
		for i, item := range b.items {
			keys[i] = item.key
		}
		return "stdin-" + digest(keys)[:12]
	}
	nameOf := func(path string) string { return "file-" + digest(path, strings.ToLower(b.opts.Sheet))[:12] }
	path := b.host.Files.Abs(b.opts.Input)
	if _, err := os.Stat(journalPath(dir, nameOf(path))); err != nil { // an older journal may be named after a path with links
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = state.Spelling(resolved)
		}
	}
	return nameOf(path)
}

// arguments are those whose change gives a failed row another try.
func (b *batch) arguments() string {
	if len(b.opts.Map) == 0 {
		return digest(b.Arguments)
	}
	return digest(b.Arguments, b.opts.Map)
}

func journalPath(dir, name string) string { return filepath.Join(dir, "batch-"+name+journalSuffix) }

func (b *batch) openJournal(ctx context.Context) error {
	client := b.host.Client
	me, err := client.Identity(ctx)
	if err != nil {
		return err
	}
	company, err := client.Company(ctx)
	if err != nil {
		return err
	}
	b.run = runRecord{Time: time.Now().UTC(), Command: strings.TrimSpace(b.Command + " " + b.Subject), Source: b.opts.source(), Arguments: b.arguments(), User: me.Code, Unsent: b.opts.MarkUnsent}
	scope := digest(strings.ToLower(strings.TrimRight(client.Config().Host, "/")), company, b.Command, b.Subject)
	dir := filepath.Join(b.host.Journals, scope)
	if b.name == "" {
		b.name = b.defaultName(dir)
	}
	path := journalPath(dir, b.name)
	if b.host.DryRun {
		b.journal, err = readJournal(path)
	} else {
		b.journal, err = lockJournal(path)
	}
	if err == nil && b.Kind.undoKey(1) != "" { // read under the lock, so that it is as new as the journal
		b.undone, err = undo.Open(client.Config().StateDir).Undone(client.Config().Host, company)
	}
	return err
}

// forgetUndone makes pending the rows whose write has been undone, and returns how many they are.
func (b *batch) forgetUndone(j *journal) (count int) {
	for _, e := range j.entries {
		if (e.Status == Done || e.Status == Partial) && b.undone.Covers(b.Kind.undoKey(e.ID), e.Time) {
			e.Status, count = Pending, count+1
		}
	}
	return count
}

// recognise finds the items in the journal. It refuses if a row that looks new may be an edited old one.
func (b *batch) recognise(context.Context) error {
	if count := b.forgetUndone(b.journal); count > 0 {
		b.warnf("an undo took back %s of this batch, which no longer count as done", plural(count, "row"))
	}
	gone, reformatted := match(b.items, b.journal.entries)
	var fresh []int
	for _, item := range b.items {
		switch e := item.entry; {
		case e == nil:
			fresh = append(fresh, item.Row)
		case e.Status == Failed && (b.opts.RetryFailed || e.Arguments != b.run.Arguments):
			item.entry = &entry{Number: e.Number, Status: Pending}
		case e.Status == Pending:
			item.entry = &entry{Number: e.Number, Status: Pending}
		default:
			item.earlier = true
		}
	}
	if reformatted > 0 {
		b.warnf("a value is now formatted differently in %s sent earlier, as Excel does to 007 or 120,00; check that the other rows were not changed too", plural(reformatted, "row"))
	}
	var goneRows []int
	for _, e := range gone {
		goneRows = append(goneRows, e.Row)
		if e.Status != Done {
			b.warnf("what was row %d is no longer in %s, and its outcome is still %s", e.Row, b.opts.source(), e.Status)
		}
	}
	if len(gone) > 0 && len(fresh) > 0 && !b.opts.AcceptEdits {
		return invalid("%s has lost rows that were sent (then %s) and has rows that were not (%s), which may be the same ones edited",
			b.opts.source(), listed(goneRows), listed(fresh)).
			WithHint("undo the edit; or add %s if the new rows are really new; or, for a new job, start anew with %s", hint.Arg("accept-edits"), hint.Arg("batch NAME"))
	}
	return nil
}

// applyMarks records what the user says about the items that the lookup could not decide.
func (b *batch) applyMarks(context.Context) error {
	for _, row := range slices.Concat(b.opts.MarkDone, b.opts.MarkUnsent) {
		i := slices.IndexFunc(b.items, func(item *Item) bool { return item.Row == row })
		done := slices.Contains(b.opts.MarkDone, row)
		switch {
		case i < 0 || done && slices.Contains(b.opts.MarkUnsent, row):
			return invalid("row %d cannot be marked: it is not in %s, or is marked both ways", row, b.opts.source())
		case b.items[i].status() != Unknown && b.items[i].status() != Partial:
			b.warnf("row %d is %s, so its mark was ignored", row, b.items[i].status())
			continue
		case !done && b.journal.lastRun != nil && slices.Contains(b.journal.lastRun.Unsent, row): // the same command, resumed
			b.warnf("row %d was sent again since it was marked; to mark it anew, first run once without %s", row, hint.Arg("mark-unsent"))
			continue
		}
		e := entry{Status: Pending}
		if done {
			e = entry{Status: Done, ID: b.items[i].entry.ID, Message: "marked as done by the user"}
		}
		if err := b.record(b.items[i], e); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) begin(context.Context) error {
	last, todo := b.journal.lastRun, len(b.pending())
	if last != nil && last.Arguments != b.run.Arguments && slices.ContainsFunc(b.items, func(item *Item) bool { return item.status().mayExist() }) {
		if todo == 0 {
			return invalid("every row of %s has been sent, but with other arguments", b.opts.source()).WithHint("to send them again with these, add %s with a new name", hint.Arg("batch"))
		}
		b.warnf("the arguments differ from the last run's, and apply only to the rows not yet sent")
	}
	if todo == 0 && (last == nil || len(last.Unsent) == 0) {
		return nil
	}
	return b.journal.add(line{Run: &b.run})
}

func (item *Item) status() Status {
	if item.entry == nil {
		return Pending
	}
	return item.entry.Status
}

func (b *batch) pending() []*Item {
	return slices.DeleteFunc(slices.Clone(b.items), func(item *Item) bool { return item.status() != Pending })
}

// record makes e the item's state.
func (b *batch) record(item *Item, e entry) error {
	if item.entry != nil {
		e.Number = item.entry.Number
	}
	e.Row, e.Key, e.Loose, e.Time, e.Arguments, e.User = item.Row, item.key, item.loose, time.Now().UTC(), b.run.Arguments, b.run.User
	e.Message = b.host.Client.Redact(e.Message)
	item.entry, item.earlier = &e, false
	return b.journal.add(line{Item: &e})
}

func (b *batch) warnf(format string, args ...any) {
	b.warnings = append(b.warnings, fmt.Sprintf(format, args...))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// listed names the first few numbers.
func listed(numbers []int) string {
	const most = 8
	numbers = slices.Compact(slices.Sorted(slices.Values(numbers)))
	var texts []string
	for _, n := range numbers[:min(len(numbers), most)] {
		texts = append(texts, strconv.Itoa(n))
	}
	if len(numbers) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(texts, ", "), len(numbers)-most)
	}
	return strings.Join(texts, ", ")
}
