package peer

import (
	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
)

// Traffic is one thing that a player has sent or is sent, as [Server.Watch] sees it.
type Traffic struct {
	// Incoming is true for what the player has sent.
	Incoming bool
	// Kind is "message", "call", "reply" or "snapshot". A call's failure counts as a reply of size 0.
	Kind string
	// Name is the name of the type, and for a reply that of its call. It is empty for a message
	// or a call that the server's protocol lacks, so a player cannot make up names.
	Name string
	// Size is the bytes of the content, without a header.
	Size int
}

// noteSent tells the watcher, if there is one, of a message or a snapshot.
func (l *link) noteSent(kind string, m message.Message) {
	if l.watch != nil {
		name := l.protocol.Names[routeOf(m)]
		l.watch(Traffic{Kind: kind, Name: name, Size: len(m.Content)})
	}
}

// noteReply tells the watcher, if there is one, of a reply to the call of that name.
func (l *link) noteReply(name string, size int) {
	if l.watch != nil {
		l.watch(Traffic{Kind: "reply", Name: name, Size: size})
	}
}

// watcherAllows shows the watcher an incoming message, and deals with one that it refuses.
func (c *Conn) watcherAllows(m message.Message) bool {
	if m.Class != control.Class {
		name := c.protocol.Names[routeOf(m)]
		refused := c.watch(Traffic{Incoming: true, Kind: "message", Name: name, Size: len(m.Content)}) != nil
		if refused {
			c.skipped.Add(1)
		}
		return !refused
	}
	call, err := control.Parse(m.Flag, m.Content)
	if err != nil || m.Flag != control.Call {
		return true
	}
	name := c.protocol.Names[call.Route]
	err = c.watch(Traffic{Incoming: true, Kind: "call", Name: name, Size: len(call.Content)})
	if err != nil {
		c.failCall(call.ID, name, err)
	}
	return err == nil
}
