package socket

// FramedLayer is what a connection of package ws tells package stream, which must
// not import it.
type FramedLayer interface {
	// TryWrite is like [Socket.TryWrite]. The layer may have begun a frame with
	// the bytes that it did not count as written, so the caller's next write must
	// start with those.
	TryWrite(p []byte) (int, error)
	// TakeOverhead returns how many bytes the last Read took from the socket for
	// the layer's own use, beside those that it returned.
	TakeOverhead() int
}
