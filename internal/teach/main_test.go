package teach

import (
	"flag"
	"os"
	"testing"
)

// TestMain gives the property tests the same cases on every run. -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "300", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}
