package cli

import (
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/schollz/progressbar/v3"

	"github.com/go-fluig/go-fluig/internal/files/output"
	"github.com/go-fluig/go-fluig/internal/op"
)

// Work that ends sooner than this shows no bar.
const progressDelay = 300 * time.Millisecond

// progressBar shows long work on a terminal, and does nothing elsewhere.
type progressBar struct {
	w io.Writer // nil when there is no terminal

	showAfter time.Time

	mu      sync.Mutex
	stopped bool
	bar     *progressbar.ProgressBar
	shown   op.Progress
}

func (a *app) newProgressBar() *progressBar {
	if !isTerminal(a.Stderr) {
		return &progressBar{}
	}
	return &progressBar{w: a.Stderr, showAfter: time.Now().Add(progressDelay)}
}

func (b *progressBar) update(p op.Progress) {
	if b.w == nil || time.Now().Before(b.showAfter) {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.stopped {
		return
	}
	if b.bar == nil || p.Label != b.shown.Label || p.Total != b.shown.Total {
		total := p.Total
		if total == 0 {
			total = -1
		}
		b.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(b.w), progressbar.OptionSetDescription(output.Clean(p.Label)),
			progressbar.OptionShowBytes(p.Bytes), progressbar.OptionShowCount(), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionClearOnFinish())
	}
	b.shown = p
	_ = b.bar.Set64(p.Done) // a bar that cannot be drawn must not fail the work
}

// stop ends the bar for good, as rows are about to appear on its terminal.
func (b *progressBar) stop() {
	if b != nil {
		b.mu.Lock()
		b.stopped = true
		b.mu.Unlock()
		b.clear()
	}
}

func (b *progressBar) clear() {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.bar != nil {
		_ = b.bar.Clear()
		b.bar = nil
	}
}

// counting returns result, with progress if it is a stream of rows.
func (b *progressBar) counting(result any) any {
	rows, ok := result.(*output.Rows)
	if !ok || b.w == nil {
		return result
	}
	counted := *rows
	counted.All = func(yield func([]jsontext.Value, error) bool) {
		defer b.clear()
		var done int64
		for row, err := range rows.All {
			if done++; done%1000 == 0 {
				b.update(op.Progress{Label: "rows", Done: done})
			}
			if !yield(row, err) {
				return
			}
		}
	}
	return &counted
}
