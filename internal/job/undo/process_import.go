package undo

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-fluig/go-fluig/bpm/processxml"
	"github.com/go-fluig/go-fluig/fluig"
)

// nameVersion gives an item the key "process/version". A new version gets the lowest number that it can have.
func nameVersion(ctx context.Context, s *server, it *item) ([]*item, error) {
	version := number(it.detail("version"))
	if it.New = it.did("create", "import"); it.New {
		all, err := s.processes.Versions(ctx, it.Key)
		if err != nil && fluig.CodeOf(err) != fluig.ErrNotFound {
			return nil, err
		}
		version = all.Latest().Number + 1
	}
	it.Kind, it.Key = fluig.KindProcessVersion, it.Key+"/"+strconv.Itoa(version)
	return nil, nil
}

func findVersion(ctx context.Context, s *server, it *item) (string, error) {
	processID, lowest := it.pair()
	all, err := s.processes.Versions(ctx, processID)
	for _, v := range all {
		if v.Number < number(lowest) {
			continue
		}
		if !s.recording { // time has passed, so it may be someone else's
			it.foreign, err = lacksChanges(ctx, s, it, processID, v.Number)
		}
		return processID + "/" + strconv.Itoa(v.Number), err
	}
	if fluig.CodeOf(err) == fluig.ErrNotFound {
		return "", nil
	}
	return "", err
}

// lacksChanges reports whether a version lacks any of the changes that an import announced.
func lacksChanges(ctx context.Context, s *server, it *item, processID string, version int) (bool, error) {
	announced, _ := it.Writes[0].Details["changes"].([]any)
	if len(announced) == 0 {
		return false, nil
	}
	base, err := s.processes.Export(ctx, processID, number(it.detail("comparedWith")))
	if err != nil {
		return false, err
	}
	def, err := s.processes.Export(ctx, processID, version)
	if err != nil {
		return false, err
	}
	for _, change := range processxml.Diff(base, def).Logic {
		announced = slices.DeleteFunc(slices.Clone(announced), func(text any) bool { return text == change.String() })
	}
	return len(announced) > 0, nil
}

// explainsVersion assumes that the call made a new version, if that is the latest and holds what was sent.
func explainsVersion(it *item, before, now *versionState) bool {
	if before != nil {
		_, diff, err := compareVersions(before, now)
		return err == nil && before.Latest == now.Latest && (diff.Empty() || it.did("update") && announced(it, diff))
	}
	def, err := processxml.Parse([]byte(now.XML))
	return err == nil && !it.foreign && def.Version == now.Latest && holdsScripts(def, it.Writes[0].After)
}

// announced reports that the writes named each difference. One that overwrote a whole draft may have made any.
func announced(it *item, diff processxml.Difference) bool {
	var events []string
	for _, w := range it.Writes {
		if w.Details["changes"] != nil {
			return true
		}
		events = append(events, strings.FieldsFunc(fmt.Sprint(w.Details["events"]), func(r rune) bool { return strings.ContainsRune("[], ", r) })...)
	}
	return !slices.ContainsFunc(diff.Logic, func(c processxml.Change) bool { return !slices.Contains(events, c.Item) })
}

// holdsScripts checks an import's changed scripts, each of which follows a line "// id".
func holdsScripts(def *processxml.Definition, sent string) bool {
	plain := func(code string) string { return strings.TrimSpace(processxml.NormalizeScript(code)) }
	for _, event := range def.Events {
		start, _, _ := strings.Cut(plain(event.Code), "?") // which may stand for a character that was lost
		if _, rest, changed := strings.Cut(sent, "// "+event.ID+"\n"); changed && !strings.HasPrefix(plain(rest), start) {
			return false
		}
	}
	return true
}
