//go:build unix

package testscripts

import (
	"os/exec"
	"syscall"
)

// killAsGroup makes cmd.Cancel reach a server behind a launcher, such as npx or go run.
func killAsGroup(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
