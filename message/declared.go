package message

import (
	"encoding"
	"errors"
	"fmt"
	"slices"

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
	// WireProtocol returns the protocol of the struct's package.
	WireProtocol() *Protocol
}

// Decodable is a [Declared] type T that can make a new T from a message's content. It is
// only a constraint, which lets [Handle] infer the type from a handler.
type Decodable[T any] interface {
	Declared
	// WireDecode ignores its receiver, and returns a value that shares no memory
	// with content.
	WireDecode(content []byte) (T, error)
	// WireDecodeWithin is like WireDecode, but fails with [ErrTooLarge] before it allocates
	// over maxMemory bytes. It returns how many it did allocate, even if it fails.
	WireDecodeWithin(content []byte, maxMemory int64) (v T, memory int64, err error)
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

// Protocol describes one version of a package's declared messages, and those that it includes. wiregen writes
// it to the package's variable Protocol.
type Protocol struct {
	// Fingerprint is a compact description of every message's fields, for a peer to pass
	// to [Protocol.Check]. It is binary, and holds hashes in place of names.
	Fingerprint string
	// Names gives the name of each message's type.
	Names map[Route]string
	// Unreliable is true for each message whose directive ends in "unreliable".
	Unreliable map[Route]bool
	// Includes has the Fingerprint of each other package's protocol that is a part of this
	// one, through a //wire:include directive.
	Includes []string
}

// Check compares p with a peer's fingerprint, in the parts that both know. If the
// two would misread a message, the error matches [ErrIncompatible] and names it. A
// fingerprint that cannot be read is an [*Error].
//
// Versions that wiregen -against calls compatible always pass.
func (p *Protocol) Check(peerFingerprint string) error {
	path, differs, fault := fingerprint.Compare(p.Fingerprint, peerFingerprint)
	if fault != nil {
		return &Error{Subject: "message: fingerprint", Offset: int64(fault.Offset), Reason: fault.Reason, Err: fault.Cause}
	}
	if !differs {
		return nil
	}
	if len(path) == 0 {
		return fmt.Errorf("message: %w", ErrIncompatible)
	}
	return fmt.Errorf("message: %w: %s", ErrIncompatible, p.explain(path))
}

// explain says what differs at the end of a path of fingerprint keys, and how to fix it.
func (p *Protocol) explain(path []uint64) string {
	for route, name := range p.Names {
		number := fingerprint.RouteKey(route.Class, route.Flag)
		switch path[0] {
		case number:
			return explainMessage(name, path)
		case fingerprint.NamesOfKey(number):
			return fmt.Sprintf("%s has Class %d and Flag %d on one side, and another message has them on the other; give a new message an unused Flag, %s",
				name, route.Class, route.Flag, orWas)
		case fingerprint.NameKey(name), fingerprint.AnyNameKey(name):
			return fmt.Sprintf("the two sides give %s different Classes or Flags", name)
		}
	}
	if fingerprint.IsAnyNameKey(path[0]) {
		return "the two sides give a renamed message different Classes or Flags"
	}
	return "the two sides declare a message differently"
}

const orWas = "or put //wire:was OldName above one that was only renamed"

// explainMessage is explain for a path that leads into the message with that name.
func explainMessage(name string, path []uint64) string {
	last := path[len(path)-1]
	variant, isVariant := fingerprint.NumberIn(last)
	switch {
	case last == fingerprint.ReplyNamesKey:
		return fmt.Sprintf("the two sides have different types as the reply of %s; give a new reply a new call, %s", name, orWas)
	case isVariant:
		return fmt.Sprintf("the two sides have different types as variant %d of a union in %s; give a new variant an unused number, %s", variant, name, orWas)
	case slices.Contains(path, fingerprint.ConstantsKey):
		return fmt.Sprintf("the two sides disagree on a constant in %s; keep each constant's value, %s", name, orWas)
	}
	return fmt.Sprintf("the two sides declare %s differently", name)
}
