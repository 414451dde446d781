// Package cli holds the scenarios that need no real harness.
package cli

import (
	"testing"

	"agentpack/testscripts/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func Test(t *testing.T) { rig.Run(t) }
