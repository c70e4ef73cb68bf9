package cli

import urfave "github.com/urfave/cli/v3"

// Tree returns every command with its flags.
func Tree() *urfave.Command { return (&app{}).root([]string{"completion"}) }
