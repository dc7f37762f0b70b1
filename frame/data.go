package frame

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/owned"
	"github.com/gamewire/gamewire/message"
)

// Data is game data, sent in either direction. Its payload is opaque and runs to
// the datagram's end, trailing zeros included.
type Data struct{ Payload []byte }

// ViewData returns the payload of the datagram b, if b is a [Data] frame. The
// payload is borrowed: it is part of b. ViewData never allocates.
func ViewData(b []byte) (payload []byte, ok bool) {
	if len(b) == 0 || Type(b[0]) != TypeData {
		return nil, false
	}
	return b[1:len(b):len(b)], true
}

func parseData(b []byte) (Data, error) { return Data{owned.Clone(b[1:])}, nil }

// Type returns [TypeData].
func (Data) Type() Type { return TypeData }

// String gives the payload's size, as in "data of 12 bytes".
func (f Data) String() string { return fmt.Sprintf("data of %d bytes", len(f.Payload)) }

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (f Data) AppendBinary(dst []byte) ([]byte, error) {
	return append(append(dst, byte(TypeData)), f.Payload...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Data) MarshalBinary() ([]byte, error) { return marshal(f, 1+len(f.Payload)) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It copies the payload.
func (f *Data) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeData, parseData) }

// Raw is a frame of one of the application's own types: any code up to 127 that
// is not built in. Its payload is opaque and runs to the datagram's end.
type Raw struct {
	Code    Type
	Payload []byte
}

func parseRaw(b []byte) (Raw, error) {
	if code := Type(b[0]); code.builtIn() {
		return Raw{}, notRaw(code, 0)
	}
	return Raw{Type(b[0]), owned.Clone(b[1:])}, nil
}

func notRaw(code Type, _ int) error {
	reason := fmt.Sprintf("code %d is outside 0 to %d", code, maxType)
	if code.builtIn() {
		reason = fmt.Sprintf("code %d belongs to the built-in %v frame", code, code)
	}
	return &message.Error{Subject: "frame: raw", Reason: reason, Err: message.ErrMalformed}
}

// Type returns f.Code.
func (f Raw) Type() Type { return f.Code }

// String gives the code and the payload's size, as in "raw type 40 of 12 bytes".
func (f Raw) String() string { return fmt.Sprintf("raw type %d of %d bytes", f.Code, len(f.Payload)) }

// AppendBinary implements [encoding.BinaryAppender]. A code that is built in or
// over 127 is [message.ErrMalformed].
func (f Raw) AppendBinary(dst []byte) ([]byte, error) {
	if f.Code > maxType || f.Code.builtIn() {
		return dst, refuse(notRaw, f.Code, 0)
	}
	return append(append(dst, byte(f.Code)), f.Payload...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Raw) MarshalBinary() ([]byte, error) { return marshal(f, 1+len(f.Payload)) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It takes any
// application type, and copies the payload.
func (f *Raw) UnmarshalBinary(b []byte) error {
	code, err := TypeOf(b)
	if err != nil {
		return err
	}
	return unmarshal(f, b, code, parseRaw)
}
