package message

import (
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/internal/inline"
	"github.com/gamewire/gamewire/internal/owned"
)

const (
	// HeaderLen is the size of a message's header: Class, Flag and an int32 Size.
	HeaderLen = 6

	// DefaultMaxSize is the default limit on a message's content, in bytes.
	DefaultMaxSize = 1 << 20
)

// Message is one message of a TCP stream. Its Size on the wire is len(Content).
//
// Its binary methods keep to [DefaultMaxSize]. For larger messages, use package
// stream and raise the limit there.
type Message struct {
	Class, Flag uint8
	Content     []byte
}

// Clone returns a copy of m that shares no memory with it.
func (m Message) Clone() Message { return Message{m.Class, m.Flag, owned.Clone(m.Content)} }

// AppendBinary implements [encoding.BinaryAppender]: it appends the header and
// the content to dst.
func (m Message) AppendBinary(dst []byte) ([]byte, error) {
	return inline.Call2(func() ([]byte, error) {
		size := len(m.Content)
		if size > DefaultMaxSize {
			return dst, overLimit(size)
		}
		at := len(dst)
		if cap(dst)-at < HeaderLen+size {
			dst = slices.Grow(dst, HeaderLen+size)
		}
		header := (*[HeaderLen]byte)(dst[at : at+HeaderLen])
		header[0], header[1] = m.Class, m.Flag
		binary.LittleEndian.PutUint32(header[2:], uint32(size))
		return append(dst[:at+HeaderLen], m.Content...), nil
	})
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (m Message) MarshalBinary() ([]byte, error) {
	b, err := m.AppendBinary(nil)
	return slices.Clip(b), err
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. b must be exactly one
// message; its content is copied. On failure m is unchanged.
func (m *Message) UnmarshalBinary(b []byte) error {
	if len(b) < HeaderLen {
		return messageError(ErrTruncated, fmt.Sprintf("ends after %d of the header's %d bytes", len(b), HeaderLen))
	}
	size, content := int(int32(binary.LittleEndian.Uint32(b[2:]))), b[HeaderLen:]
	switch {
	case size < 0:
		return messageError(ErrMalformed, fmt.Sprintf("size %d is negative", size))
	case size > DefaultMaxSize:
		return overLimit(size)
	case size > len(content):
		return messageError(ErrTruncated, fmt.Sprintf("ends after %d of %d content bytes", len(content), size))
	case size < len(content):
		return messageError(ErrMalformed, fmt.Sprintf("%d more bytes follow its %d content bytes", len(content)-size, size))
	}
	*m = Message{b[0], b[1], owned.Clone(content)}
	return nil
}

func overLimit(size int) error {
	return messageError(ErrTooLarge, fmt.Sprintf("size %d is over the limit of %d", size, DefaultMaxSize))
}

func messageError(cause error, reason string) error {
	return &Error{Subject: "message: message", Reason: reason, Err: cause}
}
