//go:build !unix

package testscripts

import "os/exec"

// killAsGroup leaves cmd.Cancel to kill the one process: there are no process groups here.
func killAsGroup(*exec.Cmd) {}
