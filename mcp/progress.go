package mcp

import (
	"context"
	"sync"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/go-fluig/go-fluig/internal/op"
)

const (
	progressGap = 250 * time.Millisecond
	// Clients give up on a silent call, and most start their clock anew at each notification.
	heartbeat = 2 * time.Second
)

// progress sends a call's notifications. Their numbers must rise, whatever the work reports.
type progress struct {
	notify func(*sdk.ProgressNotificationParams)

	mu      sync.Mutex
	timer   *time.Timer
	latest  op.Progress
	sent    float64
	sentAt  time.Time
	stopped bool
}

func startProgress(ctx context.Context, session *sdk.ServerSession, token any) *progress {
	p := &progress{latest: op.Progress{Label: "waiting for the server"}, notify: func(params *sdk.ProgressNotificationParams) {
		params.ProgressToken = token
		_ = session.NotifyProgress(ctx, params) // a client that left does not stop the work; its cancellation does
	}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.send()
	})
	return p
}

func (p *progress) update(latest op.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.latest = latest; time.Since(p.sentAt) >= progressGap {
		p.send()
	}
}

func (p *progress) send() {
	if p.stopped {
		return
	}
	const least = 1.0 / 1024
	params := &sdk.ProgressNotificationParams{Message: p.latest.Label, Progress: max(float64(p.latest.Done), p.sent+least)}
	if total := float64(p.latest.Total); total >= params.Progress {
		params.Total = total
	}
	p.notify(params)
	p.sent, p.sentAt = params.Progress, time.Now()
	p.timer.Reset(heartbeat)
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopped = true
	p.timer.Stop()
}
