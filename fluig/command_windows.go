package fluig

import (
	"os/exec"
	"syscall"
)

// hideWindow stops a console from flashing up under a desktop agent.
func hideWindow(cmd *exec.Cmd) {
	const createNoWindow = 0x08000000
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: createNoWindow}
}
