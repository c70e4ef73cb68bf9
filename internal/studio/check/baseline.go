package check

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const baselineVersion = 1

// Baseline is the findings that a project has accepted. It holds no line numbers, so code can move.
type Baseline struct {
	Version  int     `json:"version"`
	Findings []known `json:"findings"`
}

type known struct {
	File string `json:"file"`
	Rule string `json:"rule"`
	Hash string `json:"hash"` // of the line's text, without white space
}

func (f Finding) identity() known {
	sum := sha256.Sum256([]byte(strings.Join(strings.Fields(f.anchor), "")))
	return known{f.File, f.Rule, hex.EncodeToString(sum[:8])}
}

// MarshalBaseline records findings, one on each line. It leaves out those that no baseline can hide.
func MarshalBaseline(findings []Finding) ([]byte, error) {
	var all []known
	for _, f := range findings {
		if !f.Required() {
			all = append(all, f.identity())
		}
	}
	slices.SortFunc(all, func(a, b known) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Hash, b.Hash))
	})
	lines := make([]string, len(all))
	for i, k := range all {
		line, err := json.Marshal(k)
		if err != nil {
			return nil, err
		}
		lines[i] = "\n  " + string(line)
	}
	return fmt.Appendf(nil, "{\"version\": %d, \"findings\": [%s\n]}\n", baselineVersion, strings.Join(lines, ",")), nil
}

// ParseBaseline reads what [MarshalBaseline] wrote.
func ParseBaseline(text string) (*Baseline, error) {
	b := &Baseline{}
	switch err := json.Unmarshal([]byte(text), b); {
	case b.Version > baselineVersion:
		return nil, fmt.Errorf("it is of version %d, newer than this program reads; update fluig", b.Version)
	case err != nil:
		return nil, fmt.Errorf("it is not a baseline: %w", err)
	case b.Version < 1:
		return nil, errors.New("it is not a baseline: it has no version")
	}
	return b, nil
}

// New returns the findings that the baseline lacks. Each entry hides one, so a copied line is new.
func (b *Baseline) New(findings []Finding) []Finding {
	if b == nil {
		return findings
	}
	left := map[known]int{}
	for _, k := range b.Findings {
		left[k]++
	}
	return slices.DeleteFunc(slices.Clone(findings), func(f Finding) bool {
		k := f.identity()
		left[k]--
		return left[k] >= 0 && !f.Required()
	})
}
