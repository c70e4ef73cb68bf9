package cli

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"

	urfave "github.com/urfave/cli/v3"

	"github.com/go-fluig/go-fluig/fluig"
	"github.com/go-fluig/go-fluig/mcp"
)

func httpFlags() []urfave.Flag {
	const c = "HTTP"
	return []urfave.Flag{
		textFlag(c, "http", "Serve Streamable HTTP on `ADDR`: HOST:PORT, or a port for loopback. Callers send MCP_AUTH_TOKEN as a bearer"),
		textFlag(c, "token-file", "Named tokens and their limits, in the TOML `FILE`"),
		listFlag(c, "allow-host", "Also answer under the host `NAME`; needed off loopback"),
		listFlag(c, "allow-origin", "Also accept requests whose Origin is `URL`"),
		textFlag(c, "tls-cert", "Serve HTTPS with the PEM certificate in `FILE`"),
		textFlag(c, "tls-key", "Its private key, in `FILE`"),
	}
}

func (a *app) serveHTTP(ctx context.Context, cmd *urfave.Command, server *mcp.Server) error {
	opts := mcp.HTTPOptions{Token: a.getenv("MCP_AUTH_TOKEN"), Getenv: a.getenv, Hosts: cmd.StringSlice("allow-host"), Origins: cmd.StringSlice("allow-origin")}
	var err error
	if cmd.IsSet("token-file") {
		if opts.TokenFile, err = a.readSettingsFile(cmd, "token-file"); err != nil {
			return err
		}
	}
	handler, err := server.HTTPHandler(opts)
	if err != nil {
		return err
	}
	secure, err := a.tlsConfig(cmd)
	if err != nil {
		return err
	}
	listener, err := listen(cmd.String("http"))
	if err != nil {
		return err
	}
	defer listener.Close()
	exposed := !listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	if exposed && len(opts.Hosts) == 0 {
		return usageError("%s is not loopback, so name the host that clients will use", cmd.String("http")).WithHint("add --allow-host NAME")
	}
	scheme := "http"
	if secure != nil {
		scheme, listener = "https", tls.NewListener(listener, secure)
	} else if exposed {
		a.notef("warning: tokens travel in clear; add --tls-cert and --tls-key unless a proxy in front does TLS")
	}
	fmt.Fprintf(a.Stdout, "%s://%s/mcp\n", scheme, listener.Addr())
	return serveUntilDone(ctx, listener, handler)
}

func (a *app) tlsConfig(cmd *urfave.Command) (*tls.Config, error) {
	if !cmd.IsSet("tls-cert") && !cmd.IsSet("tls-key") {
		return nil, nil
	}
	certificate, err := tls.LoadX509KeyPair(a.abs(cmd.String("tls-cert")), a.abs(cmd.String("tls-key")))
	if err != nil {
		return nil, fluig.Errorf(fluig.ErrConfig, "cannot load the certificate: %w", err).WithHint("give both --tls-cert and --tls-key, as PEM files")
	}
	return &tls.Config{Certificates: []tls.Certificate{certificate}}, nil
}
