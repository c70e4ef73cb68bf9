//go:build unix

package probe

import (
	"bytes"
	"crypto/rand"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

// tree is a process group, plus the descendants that left it but still carry its mark.
type tree struct {
	group int
	mark  string
}

func startTree(cmd *exec.Cmd) (*tree, error) {
	mark := "FLUIG_MCP_TEST=" + rand.Text()
	cmd.Env = append(cmd.Env, mark)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &tree{cmd.Process.Pid, mark}, nil
}

func (t *tree) terminate() { t.signal(syscall.SIGTERM) }

func (t *tree) kill() {
	// A process may fork between the scan and its signal.
	for range 10 {
		if t.signal(syscall.SIGKILL) == 0 {
			return
		}
	}
}

func (t *tree) release() {}

// signal returns how many marked processes it found. Without /proc that is none.
func (t *tree) signal(signal syscall.Signal) (marked int) {
	_ = syscall.Kill(-t.group, signal) // the group may be gone already
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if environ, _ := os.ReadFile("/proc/" + entry.Name() + "/environ"); bytes.Contains(environ, []byte(t.mark)) {
			_ = syscall.Kill(pid, signal)
			marked++
		}
	}
	return marked
}
