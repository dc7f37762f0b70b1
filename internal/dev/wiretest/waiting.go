package wiretest

import (
	"flag"
	"testing"
)

// RunWaiting is the TestMain of a package whose parallel tests mostly wait for real sockets
// and clocks. By default only one test runs for each core, so they would wait in turn.
// The -parallel flag still overrides it.
func RunWaiting(m *testing.M) {
	if err := flag.Set("test.parallel", "16"); err != nil {
		panic(err)
	}
	m.Run()
}
