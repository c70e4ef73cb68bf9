// Package sqlguard checks that SQL is one statement of the expected sort. It
// catches mistakes: the real boundary is the database user's permissions.
package sqlguard

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxSize is the longest statement, in bytes.
const MaxSize = 256 << 10

// refused holds the words that start another statement or change something.
// They count anywhere, since SQL Server needs no separator between statements.
const refused = " INSERT UPDATE DELETE MERGE INTO CREATE ALTER DROP TRUNCATE GRANT REVOKE DENY EXEC EXECUTE CALL COMMIT" +
	" ROLLBACK BACKUP RESTORE DBCC KILL SHUTDOWN WAITFOR USE OPENROWSET OPENQUERY OPENDATASOURCE" +
	" SET DECLARE BEGIN RECONFIGURE SETUSER WRITETEXT UPDATETEXT "

// Statement is SQL that passed.
type Statement struct {
	Text       string // what to send: no line comments, whose end databases disagree on, and no final ;
	Verb       string // the first word, in upper case
	Parameters int    // how many ? it has
	Where      bool   // it has a WHERE outside any parentheses
}

// Query accepts one SELECT or WITH that changes nothing.
func Query(sql string) (Statement, error) { return check(sql, "SELECT", "WITH") }

// Change accepts one INSERT, UPDATE or DELETE.
func Change(sql string) (Statement, error) { return check(sql, "INSERT", "UPDATE", "DELETE") }

func check(sql string, verbs ...string) (Statement, error) {
	if len(sql) > MaxSize {
		return Statement{}, fmt.Errorf("it is over %d KiB", MaxSize>>10)
	}
	if !utf8.ValidString(sql) {
		return Statement{}, errors.New("it is not UTF-8")
	}
	all, err := tokenise(sql)
	if err != nil {
		return Statement{}, err
	}
	tokens := slices.DeleteFunc(slices.Clone(all), func(t token) bool { return t.kind == blank || t.kind == lineComment })
	end := len(sql)
	if last := len(tokens) - 1; last >= 0 && tokens[last].is(";") {
		tokens, end = tokens[:last], tokens[last].offset
	}
	first := slices.IndexFunc(tokens, func(t token) bool { return !t.is("(") })
	if first < 0 {
		return Statement{}, errors.New("it is empty")
	}
	w := walker{Statement: Statement{Text: join(all, end), Verb: strings.ToUpper(tokens[first].text)}, depth: first, previous: tokens[first]}
	if !slices.Contains(verbs, w.Verb) {
		return Statement{}, fmt.Errorf("it starts with %.20q instead of %s", tokens[first].text, strings.Join(verbs, " or "))
	}
	w.spare = map[string]string{"INSERT": "INTO", "UPDATE": "SET"}[w.Verb]
	for _, t := range tokens[first+1:] {
		if err := w.step(t); err != nil {
			return Statement{}, errorAt(sql, t.offset, err)
		}
		w.previous = t
	}
	if w.depth > 0 {
		return Statement{}, errors.New("a parenthesis is never closed")
	}
	return w.Statement, nil
}

func join(tokens []token, end int) string {
	var text strings.Builder
	for _, t := range tokens {
		if t.kind != lineComment && t.offset < end {
			text.WriteString(t.text)
		}
	}
	return strings.TrimSpace(text.String())
}

type walker struct {
	Statement
	depth    int
	previous token
	spare    string // the refused word that this verb needs once
}

func (w *walker) step(t token) error {
	switch {
	case t.kind == word:
		return w.word(strings.ToUpper(t.text))
	case t.is(";"):
		return errors.New("there is more after the ;, and only one statement can be sent")
	case t.is("?"):
		w.Parameters++
	case t.is("("):
		w.depth++
	case t.is(")"):
		if w.depth--; w.depth < 0 {
			return errors.New("a parenthesis closes that was never opened")
		}
	}
	return nil
}

func (w *walker) word(upper string) error {
	switch {
	case upper == w.spare:
		w.spare = ""
	case upper == "SET" && w.previous.is("CHARACTER"):
	case strings.Contains(refused, " "+upper+" "):
		return fmt.Errorf("%s is not allowed in this statement; if it is a name, quote it", upper)
	case upper == "SELECT" && w.depth == 0 && (w.Verb == "UPDATE" || w.Verb == "DELETE"):
		return errors.New("this SELECT starts a second statement")
	case upper == "WHERE" && w.depth == 0:
		w.Where = true
	}
	return nil
}
