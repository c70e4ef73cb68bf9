//go:build !linux

package manager

import "os/exec"

// detach does nothing: a Windows job cannot be left, and elsewhere a daemon cannot be traced.
func detach(*exec.Cmd) {}
