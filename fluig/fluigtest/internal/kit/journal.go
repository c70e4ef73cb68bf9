package kit

import "slices"

// Journal remembers how to take back the changes of a transaction. Transactions may nest.
type Journal struct {
	undo  []func()
	depth int
}

// Note does nothing outside a transaction.
func (j *Journal) Note(undo func()) {
	if j.depth > 0 {
		j.undo = append(j.undo, undo)
	}
}

// Begin opens a transaction. The caller ends it, and says whether its changes stay.
func (j *Journal) Begin() (end func(keep bool)) {
	mark := len(j.undo)
	j.depth++
	return func(keep bool) {
		if !keep {
			for _, undo := range slices.Backward(j.undo[mark:]) {
				undo()
			}
			j.undo = j.undo[:mark]
		}
		if j.depth--; j.depth == 0 {
			j.undo = nil
		}
	}
}
