package session

import (
	"context"
	"fmt"
	"iter"
	"net"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/message"
)

// Server admits players, probes the silent ones and relays their text.
//
// Its events must be taken: while 1,024 joins and leaves are waiting, it refuses
// new logins.
type Server struct {
	node  *node
	rules *serverRules
}

// NewServer starts to serve on conn. It owns conn from then on, and closes it
// even if it fails.
func NewServer(conn net.PacketConn, cfg Config) (*Server, error) {
	n, err := newNode(conn, cfg)
	if err != nil {
		return nil, err
	}
	n.inbox = newInbox()
	s := &Server{n, newServerRules(&n.cfg, n)}
	if cfg.Hooks != nil {
		cfg.Hooks.install(s)
	}
	return s, n.start(s.rules)
}

// Receive waits for the next event. Text has already been relayed when it comes.
// Once the server has stopped and its last event is taken, Receive returns why:
// [net.ErrClosed], or the error of a broken conn.
func (s *Server) Receive(ctx context.Context) (Event, error) { return s.node.queue.receive(ctx) }

// Drain yields as many events as are waiting when the loop starts, and never waits for
// more. If the loop breaks, the rest stay queued. Once the server has stopped, Drain
// yields the error of [Server.Receive] after the last event.
func (s *Server) Drain() iter.Seq2[Event, error] { return s.node.queue.drain }

// Send writes a [frame.Data], [frame.Raw] or [frame.Text] to one player, and
// keeps no reference to it. It returns [ErrGone] if that player has left.
//
// Text must be from [frame.System], to that player or to [frame.Everyone], and
// not worded as a departure ("player 3 left (kicked): tank"); else it is
// [message.ErrMalformed]. A frame over [Config.MaxDatagram], or too large for the
// system, is [message.ErrTooLarge].
//
// Send normally writes before it returns. But if a new player has used up
// [Config.Allowance], a copy of the frame is held until that player answers its first
// probe, which takes one round trip.
func (s *Server) Send(to Player, f frame.Frame) error {
	if err := checkSystemText(f, to.ID); err != nil {
		return err
	}
	return s.node.encode(f, func(b []byte) error {
		s.node.mu.Lock()
		seat := s.rules.find(to)
		held := seat != nil && s.holds(seat, b)
		s.node.mu.Unlock()
		if seat == nil {
			return ErrGone
		}
		if held {
			return nil
		}
		return s.node.sock.write(b, &seat.addr)
	})
}

// Broadcast is [Server.Send] to every player. A write that fails for one of them
// is only counted, in [Stats.WriteErrors], and does not stop the rest.
func (s *Server) Broadcast(f frame.Frame) error {
	if err := checkSystemText(f, frame.Everyone); err != nil {
		return err
	}
	return s.node.encode(f, func(b []byte) (tooLarge error) {
		s.node.mu.Lock()
		seats := s.rules.byID
		for seat := range present(&seats) {
			if s.holds(seat, b) {
				seats[seat.ID] = nil
			}
		}
		s.node.mu.Unlock()
		for seat := range present(&seats) {
			if err := s.node.sock.write(b, &seat.addr); isOversize(err) {
				tooLarge = err // the frame's fault, not the player's
			}
		}
		return tooLarge
	})
}

// holds reports whether seat's address is unconfirmed and its allowance has no room for
// b. The rules have then held or dropped b, and the caller must not write it. The node's
// mutex must be locked.
func (s *Server) holds(seat *seat, b []byte) bool {
	return seat.probation != nil && !s.rules.clear(time.Now(), seat, b)
}

func checkSystemText(f frame.Frame, receiver frame.ID) error {
	text, ok := f.(frame.Text)
	if !ok {
		return nil
	}
	if text.From != frame.System {
		return unsendable(message.ErrMalformed, fmt.Sprintf("a server's text must be from frame.System, not %d", text.From))
	}
	if text.To != receiver && text.To != frame.Everyone {
		return unsendable(message.ErrMalformed, fmt.Sprintf("text to %d is being sent to %d", text.To, receiver))
	}
	if _, _, ok := parseDeparture(text); ok {
		return unsendable(message.ErrMalformed, "text is worded as a departure, which clients would act on")
	}
	return nil
}

// Kick ends p's session and tells everyone, p too. To keep p from logging in
// again, use [Hooks]. Kick returns [ErrGone] if p has already left.
func (s *Server) Kick(p Player) error {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	if s.node.err != nil {
		return s.node.err
	}
	seat := s.rules.find(p)
	if seat == nil {
		return ErrGone
	}
	s.rules.leave(time.Now(), seat, Kicked)
	return nil
}

// Players returns who is logged in, in order of ID. It may be ahead of the
// events taken so far.
func (s *Server) Players() []Player {
	s.node.mu.Lock()
	defer s.node.mu.Unlock()
	var players []Player
	for seat := range present(&s.rules.byID) {
		players = append(players, seat.Player)
	}
	return players
}

// Stats returns the counts so far.
func (s *Server) Stats() Stats { return s.node.snapshot() }

// Close tells each player that its session has ended, closes the conn and waits
// for the server's goroutines. Queued events can still be taken, and end with a
// [Left] for each player. Close may be called again.
func (s *Server) Close() error { return s.node.close() }
