package procxml

import "sync"

// Every new stand-in reads the same few definitions, which was half of its start-up.
var memo struct {
	sync.Mutex
	models map[string]*Model
}

// Parse reads a definition. The model may be shared, so it must not be changed.
func Parse(source string) (*Model, error) {
	const maxModels = 32
	memo.Lock()
	defer memo.Unlock()
	if m := memo.models[source]; m != nil {
		return m, nil
	}
	if memo.models == nil || len(memo.models) == maxModels {
		memo.models = map[string]*Model{}
	}
	m, err := parse([]byte(source))
	memo.models[source] = m
	return m, err
}
