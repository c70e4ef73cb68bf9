package console

import (
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/internal/catalog"
	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	maxMessageSize = 16 << 20
	maxKeptCalls   = 1000
	maxKeptSize    = 256 << 20
)

// message is what the page sends. Each route reads the members that it needs.
type message struct {
	ID     string // of a call; the page makes it up
	Tool   string
	Args   op.Args
	Words  map[string][]string // by argument, as a command gives them
	Folder string              // holds the call's uploads
	// Keep lets the call go on when the page is reloaded or left. A write always does.
	Keep bool

	Offset int    // of the first row wanted
	Find   string // text that each row must have
	Format string // of a download
}

// call is one run of an operation. It runs once, and the page asks for its outcome as often as it likes.
type call struct {
	id   string
	stop context.CancelFunc
	done chan struct{}

	// The members below are valid once done is closed.
	op      *op.Op
	command string
	result  *result
	failure *op.Failure
	files   downloads
}

func (k *call) isDone() bool {
	select {
	case <-k.done:
		return true
	default:
		return false
	}
}

// calls are the running calls and the latest finished ones, oldest first.
type calls struct {
	mu      sync.Mutex
	list    []*call
	running sync.WaitGroup
}

// findOrAdd returns the call of that id. It adds fresh if there is none.
func (cs *calls) findOrAdd(fresh *call) *call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	if i := slices.IndexFunc(cs.list, func(k *call) bool { return k.id == fresh.id }); i >= 0 {
		return cs.list[i]
	}
	cs.forgetOldest()
	cs.list = append(cs.list, fresh)
	return fresh
}

// find leaves a finished call under an unknown id, so that a run that arrives after its own stop does not start.
func (cs *calls) find(id string) *call {
	gone := &call{id: id, stop: func() {}, done: make(chan struct{}),
		failure: &op.Failure{Code: errNotKept, Message: "the console does not have this result"}}
	close(gone.done)
	return cs.findOrAdd(gone)
}

const errNotKept fluig.Code = "NOT_KEPT"

func (cs *calls) forgetOldest() {
	size := 0
	for i := len(cs.list) - 1; i >= 0; i-- {
		if k := cs.list[i]; k.isDone() {
			if size += k.result.size(); size > maxKeptSize || len(cs.list)-i >= maxKeptCalls {
				k.files.remove()
				cs.list = slices.Delete(cs.list, i, i+1)
			}
		}
	}
}

func withMessage(handle func(http.ResponseWriter, *http.Request, message)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var m message
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxMessageSize))
		decoder.UseNumber()
		if err := decoder.Decode(&m); err != nil {
			http.Error(w, "send at most 16 MiB of JSON", http.StatusBadRequest)
			return
		}
		handle(w, r, m)
	}
}

// operation returns what m names, or nil after it has answered that the page offers no such call.
func (m message) operation(w http.ResponseWriter) *op.Op {
	o := catalog.Tool(m.Tool)
	if o == nil || o.Exposure == op.ShellOnly || m.Args == nil {
		http.Error(w, "send a tool and its args", http.StatusBadRequest)
		return nil
	}
	offered := formFields(o)
	for name := range m.Args {
		if !isSetByPage(o, name) && !slices.ContainsFunc(offered, func(f op.Field) bool { return f.Name == name }) {
			http.Error(w, o.Command+" has no argument "+name+" in the console", http.StatusBadRequest)
			return nil
		}
	}
	return o
}

func (c *Console) run(w http.ResponseWriter, r *http.Request, m message) {
	o := m.operation(w)
	if o == nil {
		return
	}
	applies := o.Writes != "" && m.Args["dryRun"] != true
	if m.ID == "" || (applies && (m.Args["confirm"] != true || m.Args[op.PlanToken] == nil)) {
		http.Error(w, "a call needs an id, and a write needs confirm and the planToken of its dry run", http.StatusBadRequest)
		return
	}
	parent := c.lifetime
	if applies { // only Stop may interrupt it
		parent = context.WithoutCancel(parent)
	}
	ctx, stop := context.WithCancel(parent)
	fresh := &call{id: m.ID, stop: stop, done: make(chan struct{}), op: o}
	if c.calls.findOrAdd(fresh) != fresh {
		stop()
	} else {
		if !applies && !m.Keep {
			context.AfterFunc(r.Context(), stop)
		}
		c.calls.running.Go(func() { c.perform(ctx, fresh, m) })
	}
	c.outcome(w, r, m)
}

func (c *Console) perform(ctx context.Context, k *call, m message) {
	defer close(k.done)
	defer k.stop()
	k.command = commandOf(k.op, m.Args)
	req := &op.Request{Op: k.op, Args: m.Args, Channel: op.Console, Caller: c.Caller}
	req.Deliver = func(value any) (err error) {
		k.result, err = keep(k.op, value, req.Files)
		return err
	}
	var err error
	if usesProject(k.op) {
		err = c.Runner.Run(ctx, req)
	} else {
		k.files, err = c.inBrowserFolder(req, m.Folder, func() error { return c.Runner.Run(ctx, req) })
	}
	if err != nil {
		k.failure = new(op.FailureOf(err))
		k.failure.Message = c.Runner.Redact(k.failure.Message)
	}
}

func (c *Console) stop(w http.ResponseWriter, _ *http.Request, m message) {
	c.calls.find(m.ID).stop()
	reply(w, true)
}

// finished waits for a call. It returns nil if the page stops waiting first.
func (c *Console) finished(r *http.Request, id string) *call {
	k := c.calls.find(id)
	select {
	case <-k.done:
		return k
	case <-r.Context().Done():
		return nil
	}
}

func (c *Console) outcome(w http.ResponseWriter, r *http.Request, m message) {
	k := c.finished(r, m.ID)
	if k == nil {
		return
	}
	reply(w, struct {
		ID      string      `json:"id"`
		Command string      `json:"command,omitempty"`
		Error   *op.Failure `json:"error,omitempty"`
		File    string      `json:"file,omitempty"`
		*resultPage
	}{k.id, k.command, k.failure, k.files.name(), k.result.page(m.Offset, m.Find)})
}
