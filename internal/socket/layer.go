package socket

// FramedLayer is implemented by the connections of package ws. Package stream uses these
// methods through this interface, because it must not import ws.
type FramedLayer interface {
	// TryWrite is like [Socket.TryWrite]. The layer may already have sent the header of a
	// frame that includes bytes it did not count as written. So the caller's next write
	// must start with the rest of p.
	TryWrite(p []byte) (int, error)
	// TakeOverhead returns how many bytes the last Read took from the socket for the
	// layer's own headers, in addition to the bytes that it returned.
	TakeOverhead() int
}
