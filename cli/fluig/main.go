// Command fluig works with TOTVS Fluig and RM from the shell, and serves MCP.
package main

import (
	"os"

	"github.com/go-fluig/go-fluig/cli"
)

func main() { os.Exit(cli.Main()) }
