package manager

import (
	"os/exec"
	"syscall"
)

// detach makes a child leave its parent's process group, as a daemon does.
func detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
