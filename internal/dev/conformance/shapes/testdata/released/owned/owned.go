// Package owned makes the copies that callers get to keep.
package owned

// Clone is bytes.Clone with the capacity clipped. It is also faster, since it
// does not go through append.
func Clone(b []byte) []byte {
	if b == nil {
		return nil
	}
	own := make([]byte, len(b))
	copy(own, b)
	return own
}
