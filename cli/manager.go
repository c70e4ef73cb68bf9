package cli

import urfave "github.com/urfave/cli/v3"

// managerCommands are the verbs of `fluig mcp` besides serve.
func (a *app) managerCommands() []*urfave.Command { return nil }
