package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

const (
	burst       = 64 // frames in flight: few enough that no socket buffer overflows
	maxDatagram = 1200
	churnEvery  = 100 * time.Millisecond
	patience    = 30 * time.Second // beyond the duration, before anything awaited counts as lost
)

type result struct {
	sent, echoed, lostUp, lostDown int
	busy                           time.Duration // spent on frames, not on logins
	joins                          int
	leaves                         map[session.Reason]int
	stats                          session.Stats
}

// trial is one server and its players.
type trial struct {
	result
	ctx      context.Context
	server   *session.Server
	addr     net.Addr
	roster   roster
	stranger *link

	seats    []*player
	byName   map[string]*player
	inFlight int
	written  atomic.Uint64
	want     session.Stats
}

func listen() (net.PacketConn, error) { return net.ListenPacket("udp", "127.0.0.1:0") }

func soak(players int, duration time.Duration) (result, error) {
	ctx, cancel := context.WithTimeout(context.Background(), duration+patience)
	defer cancel()
	conn, err := listen()
	if err != nil {
		return result{}, err
	}
	server, err := session.NewServer(conn, session.Config{
		ProbeInterval: 25 * time.Millisecond, MaxMissed: 19, MaxPlayers: players, MaxDatagram: maxDatagram,
		// The soak knows which frames to expect, so none may be held for a player
		// who then leaves, and its clients repair their rosters unusually often.
		Allowance: -1, SendRate: -1, LoginRate: -1,
	})
	if err != nil {
		return result{}, err
	}
	defer server.Close()
	stranger, err := listen()
	if err != nil {
		return result{}, err
	}
	defer stranger.Close()

	t := &trial{ctx: ctx, server: server, addr: conn.LocalAddr(), roster: roster{}, seats: make([]*player, players), byName: map[string]*player{}}
	t.stranger, t.leaves = &link{PacketConn: stranger, written: &t.written}, map[session.Reason]int{}
	defer func() {
		for _, p := range t.seats {
			if p != nil && p.client != nil {
				p.client.Close()
			}
		}
	}()
	err = t.play(duration)
	if err == nil {
		err = t.finish()
	}
	return t.result, err
}

func (t *trial) play(duration time.Duration) error {
	if err := t.fill(); err != nil {
		return err
	}
	t.want.Refused++ // the server is full
	if err := t.stranger.inject([]byte("\x0a\x04late"), t.addr); err != nil {
		return err
	}
	end, churnAt := time.Now().Add(duration), time.Now()
	for turn := 0; t.sent == 0 || time.Now().Before(end); {
		if err := t.exchange(); err != nil {
			return err
		}
		if t.sent == 0 || time.Now().Before(churnAt) {
			continue
		}
		if p := t.seats[turn%len(t.seats)]; !p.leaving {
			if err := p.leave(turn%3 == 0); err != nil {
				return err
			}
		}
		if err := t.fill(); err != nil {
			return err
		}
		turn, churnAt = turn+1, time.Now().Add(churnEvery)
	}
	return nil
}

// fill logs a new player in for each free seat, all at once.
func (t *trial) fill() error {
	var joining sync.WaitGroup
	errs := make([]error, len(t.seats))
	for i, old := range t.seats {
		if old != nil && !old.left {
			continue
		}
		p := &player{key: uint32(t.joins), roster: roster{}}
		t.seats[i], t.byName[p.name()] = p, p
		t.joins++
		joining.Go(func() {
			conn, err := listen()
			if err == nil {
				p.link = &link{PacketConn: conn, written: &t.written}
				p.client, err = session.Join(t.ctx, p.link, t.addr, p.name(), session.Config{ProbeInterval: time.Second, MaxMissed: 9})
			}
			errs[i] = err
		})
	}
	joining.Wait()
	return errors.Join(errs...)
}

// exchange sends a burst of frames and some garbage, and awaits the echoes.
func (t *trial) exchange() error {
	var talkers []*player
	for i, p := range t.seats {
		if !p.leaving && i%4 != 3 { // a quarter live on probes alone
			talkers = append(talkers, p)
		}
	}
	if len(talkers) == 0 {
		return cmp.Or(t.serveWhile(func() bool { return !t.seats[0].left }), t.fill())
	}
	defer func(start time.Time) { t.busy += time.Since(start) }(time.Now())
	for i := range burst {
		p := talkers[t.sent%len(talkers)]
		b := payload(p.key, p.sent)
		t.sent, p.sent = t.sent+1, p.sent+1
		if up.loses(b) {
			t.lostUp++
		} else {
			p.expected[up] = append(p.expected[up], b)
			t.inFlight++
		}
		if err := cmp.Or(p.client.Send(frame.Data{Payload: b}), t.garble(p, i, b)); err != nil {
			return fmt.Errorf("%s: %w", p.name(), err)
		}
	}
	err := t.serveWhile(func() bool { return t.inFlight > 0 })
	for _, p := range talkers {
		if err == nil {
			err = p.awaitEchoes(t.ctx)
		}
	}
	return err
}

// garble sends a bad datagram for some values of i, and notes how it must count.
func (t *trial) garble(p *player, i int, payload []byte) error {
	other := byte(p.client.Self().ID+1) & 127
	var b []byte
	from, count := p.link, &t.want.Ignored
	switch i {
	case 0:
		b, count = append([]byte{0x80 | payload[0]}, payload...), &t.want.Malformed
	case 10:
		b, count = []byte{byte(frame.TypeText), other, other, 9}, &t.want.Malformed
	case 20:
		b, count = make([]byte, maxDatagram+1), &t.want.Oversize
	case 30:
		b = []byte{byte(frame.TypeLogout), other}
	case 40:
		b = []byte{byte(frame.TypeText), other, 0xff, 1, '!'}
	case 50:
		b, from = append([]byte{byte(frame.TypeData)}, payload...), t.stranger
	default:
		return nil
	}
	*count++
	return from.inject(b, t.addr)
}

// serveWhile is the server's application: it checks each event and echoes data.
func (t *trial) serveWhile(more func() bool) error {
	for more() {
		e, err := t.server.Receive(t.ctx)
		if err != nil {
			return fmt.Errorf("server awaiting %d frames from %d players: %w", t.inFlight, len(t.roster), err)
		}
		if err := cmp.Or(t.roster.follow(e), t.serve(e)); err != nil {
			return fmt.Errorf("server, %v: %w", e.Player, err)
		}
	}
	return nil
}

func (t *trial) serve(e session.Event) error {
	p := t.byName[e.Player.Name]
	switch {
	case p != nil && e.Kind == session.Left && !p.leaving:
		return fmt.Errorf("a live player left: %v", e.Reason)
	case p == nil || p.client.Self().ID != e.Player.ID:
		return errors.New("no client has this name and ID")
	case e.Kind == session.Left:
		p.left = true
		t.leaves[e.Reason]++
		delete(t.byName, p.name())
	case e.Kind == session.Received:
		if err := p.expected[up].arrived(e.Frame); err != nil {
			return err
		}
		t.inFlight--
		if b := e.Frame.(frame.Data).Payload; down.loses(b) {
			t.lostDown++
		} else {
			p.expected[down] = append(p.expected[down], b)
			t.echoed++
		}
		return t.server.Send(e.Player, e.Frame)
	}
	return nil
}

// finish lets everyone leave, and checks that every datagram was counted.
func (t *trial) finish() error {
	for _, p := range t.seats {
		if !p.leaving {
			if err := p.leave(false); err != nil {
				return err
			}
		}
	}
	if err := t.serveWhile(func() bool { return len(t.byName) > 0 }); err != nil {
		return err
	}
	t.want.Read = t.written.Load()
	for t.server.Stats().Read < t.want.Read && t.ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	t.server.Close()
	if e, err := t.server.Receive(t.ctx); err == nil {
		return fmt.Errorf("%v: %v after everyone had left", e.Player, e.Kind)
	}
	t.stats = t.server.Stats()
	t.want.ReadErrors = t.stats.ReadErrors // vanished players draw ICMP errors on some systems
	if t.stats != t.want {
		return fmt.Errorf("the server counted %+v, want %+v", t.stats, t.want)
	}
	return nil
}
