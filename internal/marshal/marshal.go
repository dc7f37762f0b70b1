// Package marshal turns a declared value into a message without allocating, for the send
// functions of packages stream and peer.
package marshal

import (
	"github.com/gamewire/gamewire/internal/pool"
	"github.com/gamewire/gamewire/message"
)

// Lend encodes v in a scratch buffer, and passes the message to send, which must not keep its content.
func Lend[M message.Declared](v M, send func(message.Message) error) error {
	scratch := pool.GetScratch()
	content, err := v.AppendBinary(*scratch)
	if err == nil {
		route := v.WireRoute()
		err = send(message.Message{Class: route.Class, Flag: route.Flag, Content: content})
	}
	pool.PutScratch(scratch, content)
	return err
}
