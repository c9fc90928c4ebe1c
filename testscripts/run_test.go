package testscripts

import "testing"

func TestCommands(t *testing.T) { Run(t, "testdata/commands/*.txtar", Config{}) }
