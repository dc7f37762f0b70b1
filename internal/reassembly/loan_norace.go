//go:build !race

package reassembly

// SpoilsViews says that borrowed packets are overwritten when they expire, as
// they are under the race detector.
const SpoilsViews = false

type loan struct{}

func (*loan) lend(packet []byte) []byte { return packet }

func (*loan) expire() {}
