package message

import (
	"encoding"
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/internal/fingerprint"
)

// Route is a message's Class and Flag.
type Route struct{ Class, Flag uint8 }

// Declared is a struct that has a //wire:message, //wire:call or //wire:snapshot
// directive. wiregen writes these methods for it, so you never implement them yourself.
type Declared interface {
	encoding.BinaryAppender
	// WireRoute returns the Class and Flag of the directive.
	WireRoute() Route
}

// Decodable is a [Declared] type T that can make a new T from a message's content. It is
// only a constraint, which lets [Handle] infer the type from a handler.
type Decodable[T any] interface {
	Declared
	// WireDecode ignores its receiver, and returns a value that shares no memory
	// with content.
	WireDecode(content []byte) (T, error)
}

// Handle routes the messages of the declared type M to h, by the Class and Flag of
// M's directive. h gets a decoded value that is its own to keep, even if the
// message was borrowed. If the content cannot be decoded, h is not called and
// [Mux.Dispatch] returns the [*Error].
//
// Handle panics if h is nil or the route is taken.
func Handle[T any, M Decodable[M]](mux *Mux[T], h func(T, M) error) {
	var zero M
	var decoding Handler[T]
	if h != nil {
		decoding = func(v T, m Message) error {
			value, err := zero.WireDecode(m.Content)
			if err != nil {
				return err
			}
			return h(v, value)
		}
	}
	route := zero.WireRoute()
	mux.Handle(route.Class, route.Flag, decoding)
}

// ErrIncompatible means that two versions of a protocol would misread each other.
var ErrIncompatible = errors.New("incompatible protocol")

// Protocol describes one version of a package's declared messages. wiregen writes
// it to the package's variable Protocol.
type Protocol struct {
	// Fingerprint is a compact description of every message's fields, for a peer to pass
	// to [Protocol.Check]. It is binary, and holds hashes in place of names.
	Fingerprint string
	// Names gives the name of each message's type.
	Names map[Route]string
}

// Check compares p with a peer's fingerprint, in the parts that both know. If the
// two would misread a message, the error matches [ErrIncompatible] and names it. A
// fingerprint that cannot be read is an [*Error].
//
// Versions that wiregen -against calls compatible always pass.
func (p *Protocol) Check(peerFingerprint string) error {
	key, differs, fault := fingerprint.Compare(p.Fingerprint, peerFingerprint)
	if fault != nil {
		return &Error{Subject: "message: fingerprint", Offset: int64(fault.Offset), Reason: fault.Reason, Err: fault.Cause}
	}
	if !differs {
		return nil
	}
	for route, name := range p.Names {
		switch key {
		case fingerprint.RouteKey(route.Class, route.Flag):
			return fmt.Errorf("message: %w: the two sides declare %s differently", ErrIncompatible, name)
		case fingerprint.NameKey(name):
			return fmt.Errorf("message: %w: the two sides give %s different Classes or Flags", ErrIncompatible, name)
		}
	}
	return fmt.Errorf("message: %w", ErrIncompatible)
}
