package main

import (
	"os"
	"runtime/debug"
)

// saveMemory collects four times as often as Go would. The heap is mostly the index,
// which holds few pointers, so a collection costs little, and a server that a
// host keeps running all day should be small.
func saveMemory() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(25)
	}
}
