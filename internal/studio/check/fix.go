package check

import (
	"bytes"
	"slices"
)

// Correction is the new content of a file.
type Correction struct {
	File    string
	Content []byte
	Count   int // findings that it corrects
}

// Corrections applies the fixes that findings carry. It changes no other byte, so it leaves alone
// a file whose bytes are not its text: one in another encoding, or with values put in.
func Corrections(findings []Finding) (corrections []Correction) {
	byScript := map[*Source][]correction{}
	var scripts []*Source
	for _, f := range findings {
		if script := f.fix.script; script != nil && script.Raw != nil {
			if byScript[script] == nil {
				scripts = append(scripts, script)
			}
			byScript[script] = append(byScript[script], f.fix)
		}
	}
	for _, script := range scripts {
		mark, same := bytes.CutSuffix(script.Raw(), []byte(script.Text))
		if !same || len(mark) > 0 && string(mark) != "\ufeff" {
			continue
		}
		fixes := byScript[script]
		slices.SortFunc(fixes, func(a, b correction) int { return a.Start - b.Start })
		c, copied := Correction{File: script.File, Content: bytes.Clone(mark)}, 0
		for _, fix := range fixes {
			if fix.Start >= copied {
				c.Content = append(append(c.Content, script.Text[copied:fix.Start]...), fix.text...)
				copied, c.Count = fix.End, c.Count+1
			}
		}
		c.Content = append(c.Content, script.Text[copied:]...)
		corrections = append(corrections, c)
	}
	return corrections
}
