package main

import (
	"bytes"
	"context"
	"fmt"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

// player is one client, and what the soak expects to see of it.
type player struct {
	key    uint32
	link   *link
	client *session.Client
	roster roster

	sent     uint32
	expected [2]expected // by direction
	leaving  bool
	left     bool // as the server has it
}

func (p *player) name() string { return fmt.Sprint("p", p.key) }

// expected holds the payloads that are on their way, oldest first.
type expected [][]byte

func (x *expected) arrived(f frame.Frame) error {
	if data, ok := f.(frame.Data); !ok || len(*x) == 0 || !bytes.Equal(data.Payload, (*x)[0]) {
		return fmt.Errorf("%v is corrupt, misattributed, repeated or out of order", f)
	}
	*x = (*x)[1:]
	return nil
}

// roster checks that joins and leaves pair up.
type roster map[frame.ID]session.Player

func (r roster) follow(e session.Event) error {
	holder, held := r[e.Player.ID]
	switch {
	case e.Kind == session.Joined && !held:
		r[e.Player.ID] = e.Player
	case e.Kind == session.Left && holder == e.Player:
		delete(r, e.Player.ID)
	case e.Kind != session.Received || holder != e.Player:
		return fmt.Errorf("%v: %v while its ID is held by %v", e.Player, e.Kind, holder)
	}
	return nil
}

func (p *player) observe(e session.Event) error {
	if e.Kind == session.Received {
		return p.expected[down].arrived(e.Frame)
	}
	return p.roster.follow(e)
}

func (p *player) awaitEchoes(ctx context.Context) error {
	for len(p.expected[down]) > 0 {
		e, err := p.client.Receive(ctx)
		if err == nil {
			err = p.observe(e)
		}
		if err != nil {
			return fmt.Errorf("%s awaiting an echo: %w", p.name(), err)
		}
	}
	return nil
}

// leave logs out, or vanishes, and checks the client's last events.
func (p *player) leave(vanish bool) error {
	if len(p.client.Players()) == 0 {
		return fmt.Errorf("%s lost its session while both sides were alive", p.name())
	}
	p.leaving = true
	p.link.cut.Store(vanish)
	p.client.Close()
	for e, ended := range p.client.Drain() {
		if ended != nil {
			break
		}
		if err := p.observe(e); err != nil {
			return fmt.Errorf("%s: %w", p.name(), err)
		}
	}
	if len(p.roster) > 0 {
		return fmt.Errorf("%s saw %d players join and never leave", p.name(), len(p.roster))
	}
	return nil
}
