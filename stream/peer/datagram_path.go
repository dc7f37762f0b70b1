package peer

import (
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/message"
)

// path is a server's datagrams to and from one player.
//
// A sealed datagram shows who made it, but its source address may be a victim's. So the server
// sends a new address only a challenge, until the answer comes back from there. That also shows
// that datagrams get through both ways, and the path is then up. The server alone decides whether
// it is, and tells the client on the stream.
type path struct {
	conn     *Conn
	endpoint *endpoint
	id       uint32
	up       atomic.Bool
	messages bucket // bytes for the handlers; only the socket's reader uses it

	mu         sync.Mutex
	sealer     datagram.Sealer
	opener     datagram.Opener
	congestion datagram.Congestion
	input      bucket
	deliver    func(message.Message) // nil until the player has joined
	scratch    []byte

	address         datagram.Addr // that has proved itself
	heardAt, sentAt time.Time
	challenge       challenge

	// A path that keeps failing is tried less and less often.
	upSince, retryAt time.Time
	retryPause       time.Duration
}

// challenge is the question that an address must answer.
type challenge struct {
	to            datagram.Addr
	token         [8]byte
	first, latest time.Time // when it was sent; zero if there is none
}

const (
	// heartbeatInterval is the longest that either side stays silent on a path that is up.
	heartbeatInterval = 250 * time.Millisecond
	// pathPatience is how long datagrams may fail before everything goes back to the stream.
	pathPatience = time.Second
	// maxLossRate is where the stream does better. It also catches a path that drops only the
	// large datagrams.
	maxLossRate = 0.35

	challengeInterval = 100 * time.Millisecond
	longestRetryPause = 30 * time.Second
)

// receive handles a datagram that has the path's ID, and reports whether all of it was accepted.
func (p *path) receive(packet []byte, from datagram.Addr) bool {
	order, messages, deliver, ok := p.open(packet, from)
	if !ok {
		return false
	}
	for m := range datagram.Messages(messages) {
		switch {
		case m.Class == control.Class && m.Flag == control.Ack:
			if ack, err := control.Parse(m.Flag, m.Content); err == nil {
				p.conn.outbox.acknowledged(ack.Route, ack.Seq)
			}
		case m.Class != control.Class && deliver != nil:
			ok = p.admit(m)
			if ok {
				withWrapped(order, m, deliver)
			}
			deliver = nil // a datagram has one, and hundreds would cost far more than its rate allows for
		}
	}
	return ok
}

// admit holds a message to the limits that it would meet on the stream. The ration of whole
// datagrams cannot do that: it never goes below its default, so that Acks and heartbeats get through.
func (p *path) admit(m message.Message) bool {
	if len(m.Content) > int(p.conn.host.welcome.SizeLimit) || !p.messages.hasSome(p.endpoint.readRate) {
		return false
	}
	p.messages.spend(int64(message.HeaderLen + len(m.Content)))
	return true
}

// open does the part of receive that needs the path's lock.
func (p *path) open(packet []byte, from datagram.Addr) (order uint32, messages []byte, deliver func(message.Message), ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	rations := &p.conn.host.rations
	if !rations.unlimited && !p.input.hasSome(rations.ownDatagrams) {
		return 0, nil, nil, false
	}
	text, ok := p.opener.Open(packet)
	if !ok {
		return 0, nil, nil, false
	}
	p.input.spend(int64(max(len(packet), minMessageCost))) // only now, or a forger could use it up
	report, messages, ok := datagram.CutReport(text)
	if !ok {
		return 0, nil, nil, false
	}

	now := time.Now()
	if p.up.Load() && from == p.address {
		p.heardAt = now
		p.congestion.Reported(report, now)
		p.conn.rttMicros.Store(uint32(max(p.congestion.RoundTrip().Microseconds(), 1)))
		if now.Sub(p.sentAt) >= heartbeatInterval*3/4 {
			p.sendLocked(nil, now)
		}
	} else if p.isProof(messages, from) {
		p.goUp(from, report, now)
	} else if p.opener.Number() == p.opener.Newest() { // a late one may be from an address that the player has left
		p.sendChallenge(from, now)
	}
	return datagram.OrderOf(p.opener.Number()), messages, p.deliver, true
}

func (p *path) isProof(messages []byte, from datagram.Addr) bool {
	if p.challenge.first.IsZero() || from != p.challenge.to {
		return false
	}
	for m := range datagram.Messages(messages) {
		if m.Class == control.Class && m.Flag == control.Proof {
			proof, err := control.Parse(m.Flag, m.Content)
			return err == nil && proof.Token == p.challenge.token
		}
	}
	return false
}

func (p *path) sendChallenge(to datagram.Addr, now time.Time) {
	c := &p.challenge
	if now.Before(p.retryAt) || now.Sub(c.latest) < challengeInterval {
		return
	}
	if c.first.IsZero() || to != c.to {
		*c = challenge{to: to, first: now}
		rand.Read(c.token[:])
	}
	c.latest = now
	question := appendShort(nil, control.Message{Flag: control.Challenge, Token: c.token})
	if packet := p.sealer.Seal(nil, []byte{0}, question); len(packet) > 0 {
		p.endpoint.socket.Send(packet, to)
	}
}

func (p *path) goUp(address datagram.Addr, report datagram.Report, now time.Time) {
	p.congestion.Reset(report, min(now.Sub(p.challenge.first), pathPatience/2), now)
	p.challenge = challenge{latest: p.challenge.latest}
	p.address = address
	p.heardAt = now
	wasUp := p.up.Swap(true)
	if !wasUp {
		p.upSince = now
		p.conn.queueControl(control.Message{Flag: control.DatagramState, Up: 1})
	}
}

// check takes the path down if it has failed. It returns how long a snapshot may go unacknowledged
// before it is taken for lost.
func (p *path) check(now time.Time) (timeout time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.up.Load() {
		return 0
	}
	roundTrip := p.congestion.RoundTrip()
	unreported := p.congestion.Unreported(now) - min(roundTrip, pathPatience/2)
	if max(now.Sub(p.heardAt), unreported) < pathPatience && p.congestion.LossRate() < maxLossRate {
		return roundTrip + 2*ackInterval
	}
	if now.Sub(p.upSince) > longestRetryPause {
		p.retryPause = 0
	}
	p.retryAt = now.Add(p.retryPause)
	p.retryPause = min(max(2*p.retryPause, 2*time.Second), longestRetryPause)
	p.up.Store(false)
	p.conn.queueControl(control.Message{Flag: control.DatagramState})
	return 0
}

// hasRoomForSnapshot reports whether congestion control allows a snapshot now.
func (p *path) hasRoomForSnapshot(now time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.congestion.Allows(now)
}

// send sends messages in the short form, in as few datagrams as they fit. If the path is congested
// far beyond its window, it drops them.
func (p *path) send(messages []byte, now time.Time) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !p.congestion.IsOverrun() {
		p.sendLocked(messages, now)
	}
}

func (p *path) sendLocked(messages []byte, now time.Time) {
	for head, piece := range datagram.Pieces(messages) {
		p.scratch = p.sealer.Seal(p.scratch[:0], []byte{head}, piece)
		if len(p.scratch) == 0 {
			return // the numbers have run out, so the client falls silent and the path goes down
		}
		p.endpoint.socket.Send(p.scratch, p.address)
		p.congestion.Sent(p.sealer.Number(), len(p.scratch), now)
	}
	p.sentAt = now
}

// nextOrder returns the order of an unreliable message that goes on the stream now.
func (p *path) nextOrder() uint32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return datagram.OrderAfter(p.sealer.Number())
}

// deliverTo passes each of the player's later unreliable messages to deliver, which must not block.
func (p *path) deliverTo(deliver func(message.Message)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.deliver = deliver
}

func (p *path) close() {
	p.endpoint.remove(p)
	p.up.Store(false)
}

// isUp reports whether there is a path, and it is up.
func (p *path) isUp() bool { return p != nil && p.up.Load() }
