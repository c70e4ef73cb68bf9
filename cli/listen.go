package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/go-fluig/go-fluig/fluig"
)

// listen takes HOST:PORT. Without a host it listens on loopback only.
func listen(address string) (net.Listener, error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, usageError("%w", err).WithHint("give HOST:PORT, or only a port for loopback")
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port))
	if err != nil {
		return nil, usageError("cannot listen: %w", err).WithHint("choose another port; 0 takes a free one")
	}
	return listener, nil
}

// serveUntilDone serves until ctx ends, and then lets the calls in flight finish.
func serveUntilDone(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const grace = 30 * time.Second
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: log.New(io.Discard, "", 0)} // a scanner's failed handshakes would bury the audit lines
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), grace)
	defer cancel()
	err := server.Shutdown(ctx)
	if errors.Is(err, context.DeadlineExceeded) {
		return fluig.Errorf(fluig.ErrUnknownOutcome, "stopped with calls still running after %s", grace)
	}
	return err
}
