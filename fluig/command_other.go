//go:build !windows

package fluig

import "os/exec"

func hideWindow(*exec.Cmd) {}
