// Package seeded makes property tests draw the same cases on every run. A test
// package that uses rapid imports it for that effect. -rapid.seed=0 draws others.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // declares the flag
)

func init() {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
}
