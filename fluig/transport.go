package fluig

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"os"
	"sync"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	// A move was seen to take 80 s, and RM's queries take minutes.
	silenceLimit = 5 * time.Minute
)

func newTransport(config Config, d *dialer) (*http.Transport, error) {
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           d.dial,
		TLSHandshakeTimeout:   dialTimeout,
		ResponseHeaderTimeout: silenceLimit,
		MaxIdleConnsPerHost:   32,
		// A write on a connection that the server is just closing has an unknown outcome.
		IdleConnTimeout: 4 * time.Second,
	}
	if config.CAFile == "" {
		return transport, nil
	}
	pem, err := os.ReadFile(config.CAFile)
	if err != nil {
		return nil, Errorf(ErrConfig, "cannot read FLUIG_CA_FILE: %w", err)
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, Errorf(ErrConfig, "FLUIG_CA_FILE %s holds no PEM certificate", config.CAFile).
			WithHint("export it as Base-64 (it starts with -----BEGIN CERTIFICATE-----)")
	}
	transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	return transport, nil
}

// dialer tries the host's name and its configured addresses at once. Only the
// dialled address changes: the URL, Host header and TLS name keep the name.
type dialer struct {
	host string
	ips  []string

	mu        sync.Mutex
	good      string
	goodUntil time.Time
}

func (d *dialer) dial(ctx context.Context, network, address string) (net.Conn, error) {
	plain := net.Dialer{Timeout: dialTimeout}
	host, port, _ := net.SplitHostPort(address)
	if host != d.host || len(d.ips) == 0 || net.ParseIP(host) != nil {
		return plain.DialContext(ctx, network, address)
	}
	if good := d.lastGood(); good != "" {
		if conn, err := plain.DialContext(ctx, network, net.JoinHostPort(good, port)); err == nil {
			return conn, nil
		}
	}
	return d.race(ctx, network, port)
}

func (d *dialer) race(ctx context.Context, network, port string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	type result struct {
		conn net.Conn
		host string
		err  error
	}
	candidates := append([]string{d.host}, d.ips...)
	results := make(chan result, len(candidates))
	for _, host := range candidates {
		go func() {
			conn, err := new(net.Dialer).DialContext(ctx, network, net.JoinHostPort(host, port))
			results <- result{conn, host, err}
		}()
	}
	var winner net.Conn
	var failures []error
	for range candidates {
		switch r := <-results; {
		case r.err != nil:
			failures = append(failures, r.err)
		case winner == nil:
			winner = r.conn
			d.remember(r.host)
			cancel()
		default:
			_ = r.conn.Close()
		}
	}
	if winner == nil {
		return nil, errors.Join(failures...)
	}
	return winner, nil
}

func (d *dialer) lastGood() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Now().After(d.goodUntil) {
		return ""
	}
	return d.good
}

func (d *dialer) remember(host string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.good, d.goodUntil = host, time.Now().Add(time.Minute)
}
