//go:build !race

package wiretest

// RaceEnabled reports whether the race detector is on.
const RaceEnabled = false
