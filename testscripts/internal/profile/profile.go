// Package profile records where a measuring program spends its time.
package profile

import (
	"os"
	"runtime/pprof"
)

// Run runs job, and writes its CPU profile to the named file, if one is named.
func Run(name string, job func() error) error {
	if name != "" {
		file, err := os.Create(name)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	return job()
}
