package stream

import (
	"github.com/gamewire/gamewire/internal/ledger"
	"github.com/gamewire/gamewire/internal/pace"
	"github.com/gamewire/gamewire/message"
)

// paceView is a Conn as package peer sees it. It implements [pace.Queue].
type paceView struct{ c *Conn }

func (v paceView) Activity() *pace.Activity      { return &v.c.in.readActivity }
func (v paceView) Account() *ledger.Account      { return v.c.account() }
func (v paceView) Output() pace.Output           { return v.c.out.Output() }
func (v paceView) Total() int64                  { return v.c.out.Total() }
func (v paceView) SendAnySize(m message.Message) { v.c.out.SendAnySize(m) }

func (v paceView) Release() { go v.c.out.drainFunc() }

func (v paceView) Hold(next pace.Queue) bool {
	if next == nil {
		return v.c.out.hold(nil)
	}
	return v.c.out.hold(&next.(paceView).c.out)
}

func (v paceView) Undelivered() int {
	out := v.c.out.Output()
	if out.Failure != nil {
		return 0
	}
	return out.Queued + v.c.out.transport.status().Unacked
}

func (v paceView) ClosePatiently(patience pace.Patience) error {
	// If acknowledgements show, Close already knows what has arrived. A transport that is not on
	// a socket may have no half-close, and then the peer would never close in turn.
	transport := v.c.out.transport
	if transport.status().Known || !transport.traits().onSocket {
		return v.c.Close()
	}
	return v.c.close(errClosed, patience)
}

// account returns c's share of its server's memory, or nil unless Serve made c.
func (c *Conn) account() *ledger.Account { return c.out.backlog.account }
