package peer

import (
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/gamewire/gamewire/message"
)

// Every protocol numbers its messages from the same few routes. So a type of another
// protocol would be sent without complaint, and the peer would run the wrong handler.

const includeAdvice = "to make one protocol of several packages, put //wire:include on their imports in one of them, and run go generate there after any of them changes"

// checkProtocol returns an error if v is not of the protocol.
func checkProtocol[V message.Declared](protocol *message.Protocol, v V) error {
	if isOfProtocol(protocol, v) {
		return nil
	}
	own := v.WireProtocol()
	return fmt.Errorf("peer: %w: %s belongs to another protocol than the connection's; %s", message.ErrIncompatible, own.Names[v.WireRoute()], includeAdvice)
}

func isOfProtocol[V message.Declared](protocol *message.Protocol, v V) bool {
	own := v.WireProtocol()
	return own == protocol || own.Fingerprint == protocol.Fingerprint || slices.Contains(protocol.Includes, own.Fingerprint)
}

// checkHandler returns the route and the name of v's type, or panics if it cannot
// be given a handler.
func checkHandler(protocol *message.Protocol, v message.Declared, isNil bool, started *atomic.Bool) (message.Route, string) {
	switch {
	case isNil:
		panic(fmt.Sprintf("peer: nil handler for %T", v))
	case checkProtocol(protocol, v) != nil:
		panic(fmt.Sprintf("peer: %T is not in this protocol; %s", v, includeAdvice))
	case started.Load():
		panic(fmt.Sprintf("peer: the handler for %T comes too late: register it before starting", v))
	}
	return v.WireRoute(), protocol.Names[v.WireRoute()]
}
