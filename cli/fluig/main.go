// Command fluig works with TOTVS Fluig and RM from the shell, and serves MCP.
package main

import (
	"os"

	"github.com/go-fluig/go-fluig/cli"
)

func main() {
	if os.Getenv("GOGC") == "" {
		paceCollector()
	}
	os.Exit(cli.Main())
}
