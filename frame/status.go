package frame

import (
	"fmt"

	"github.com/gamewire/gamewire/message"
)

// Probe asks a silent client whether it is still there. Missed is the number of
// earlier probes that it has not answered.
type Probe struct{ Missed uint8 }

func parseProbe(b []byte) (Probe, error) {
	if err := checkSize(b, 2); err != nil {
		return Probe{}, err
	}
	return Probe{b[1]}, nil
}

// Type returns [TypeStatus].
func (Probe) Type() Type { return TypeStatus }

// String gives the count, as in "probe after 2 missed".
func (f Probe) String() string { return fmt.Sprintf("probe after %d missed", f.Missed) }

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (f Probe) AppendBinary(dst []byte) ([]byte, error) {
	return append(dst, byte(TypeStatus), f.Missed), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Probe) MarshalBinary() ([]byte, error) { return marshal(f, 2) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Probe) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeStatus, parseProbe) }

// Alive is a client's answer to a [Probe]. It is the type byte alone, and the
// one frame that cannot be padded: with a zero after it, it is a Probe.
type Alive struct{}

func parseAlive(b []byte) (Alive, error) {
	if len(b) > 1 {
		return Alive{}, frameError(TypeStatus, 1, message.ErrMalformed, fmt.Sprintf("an answer has 1 byte, not %d", len(b)))
	}
	return Alive{}, nil
}

// Type returns [TypeStatus].
func (Alive) Type() Type { return TypeStatus }

// String returns "alive".
func (Alive) String() string { return "alive" }

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (Alive) AppendBinary(dst []byte) ([]byte, error) { return append(dst, byte(TypeStatus)), nil }

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Alive) MarshalBinary() ([]byte, error) { return marshal(f, 1) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Alive) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeStatus, parseAlive) }
