package peer

import (
	"context"
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/datagram"
	"github.com/gamewire/gamewire/message"
)

// clientPath is a client's datagrams. It sends a heartbeat whether or not the path is up, answers
// the server's challenges, and uses the path while the server says that it is up.
type clientPath struct {
	client    *Client
	host      netip.Addr // for run alone
	port      uint16
	sizeLimit int
	up        atomic.Bool
	dropped   atomic.Int64
	running   sync.WaitGroup

	mu        sync.Mutex
	socket    net.Conn // or nil, if none could be made
	sealer    datagram.Sealer
	opener    datagram.Opener
	joiner    datagram.Joiner
	count     uint16 // of the datagrams that have arrived
	scratch   []byte
	arrivedAt time.Time // of the newest
	sentAt    time.Time
}

const (
	// A client probes at heartbeatInterval for eagerTime after its last datagram came, or it began,
	// and then at slowProbeInterval.
	eagerTime         = 3 * time.Second
	slowProbeInterval = time.Second
	// slowReopenInterval is how long a socket may bring nothing while the path is down.
	slowReopenInterval = 5 * time.Second
)

// newClientPath returns the path of an offer, or nil if that is not one for UDP to the stream's host.
func newClientPath(c *Client, offer, welcome control.Message) *clientPath {
	keys := datagram.Keys{ID: offer.ID}
	host, hasHost := hostOf(c.conn.NetConn())
	if len(offer.Keys) != len(keys.Up)+len(keys.Down) || offer.URL != "" || !hasHost {
		return nil
	}
	copy(keys.Up[:], offer.Keys)
	copy(keys.Down[:], offer.Keys[len(keys.Up):])
	p := &clientPath{client: c, host: host, port: uint16(offer.Port), sizeLimit: int(min(welcome.SizeLimit, datagram.MaxSize))}
	p.sealer, p.opener = keys.ForClient()
	return p
}

// UsesDatagrams reports whether snapshots and unreliable messages now travel in datagrams. It is
// false while the client is reconnecting, since only the stream can tell it that they have failed.
func (c *Client) UsesDatagrams() bool { return c.link.UsesDatagrams() && !c.Reconnecting() }

// DroppedDatagrams returns how many datagrams the client has dropped because they were forged,
// altered, replayed, far too late or too large.
func (c *Client) DroppedDatagrams() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.path == nil {
		return 0
	}
	return c.path.dropped.Load()
}

// hostOf returns the IP address of a stream's peer, if it has one.
func hostOf(socket net.Conn) (netip.Addr, bool) {
	if socket.RemoteAddr() == nil {
		return netip.Addr{}, false
	}
	address, err := netip.ParseAddrPort(socket.RemoteAddr().String())
	return address.Addr(), err == nil
}

func dialUDP(to netip.AddrPort) (net.Conn, error) {
	return net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
}

// run keeps a socket open and sends the heartbeats, until ctx ends.
func (p *clientPath) run(ctx context.Context) {
	defer p.replaceSocket(nil)
	ticker := time.NewTicker(heartbeatInterval / 4)
	defer ticker.Stop()
	started := time.Now()
	var openedAt time.Time
	for {
		p.mu.Lock()
		silence := min(time.Since(p.arrivedAt), time.Since(started))
		sinceSent := time.Since(p.sentAt)
		p.mu.Unlock()

		// When a phone changes networks, its old socket is bound to an address that it has lost.
		patience := slowReopenInterval
		if p.isUp() {
			patience = pathPatience
		}
		if openedAt.IsZero() || min(silence, time.Since(openedAt)) >= patience {
			p.open()
			openedAt = time.Now()
		}
		if sinceSent >= slowProbeInterval || sinceSent >= heartbeatInterval*3/4 && silence < eagerTime {
			p.client.acks.sendInDatagram(nil)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

// open replaces the socket with one to the host of the stream. A resumed stream may have none, and
// a zero address would mean this machine, so the last host is kept.
func (p *clientPath) open() {
	if host, ok := hostOf(p.client.conn.NetConn()); ok {
		p.host = host
	}
	socket, err := p.client.dialDatagrams(netip.AddrPortFrom(p.host, p.port))
	if err != nil {
		p.replaceSocket(nil)
		return
	}
	p.replaceSocket(socket)
	p.running.Go(func() { p.read(socket) })
}

func (p *clientPath) replaceSocket(socket net.Conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.socket != nil {
		p.socket.Close()
	}
	p.socket = socket
}

// read runs until socket is closed.
func (p *clientPath) read(socket net.Conn) {
	handlerExited := true
	defer func() {
		if handlerExited {
			p.client.abort(errHandlerExited)
		}
	}()
	p.readDatagrams(socket)
	handlerExited = false
}

func (p *clientPath) readDatagrams(socket net.Conn) {
	packet := make([]byte, datagram.MaxSize+1)
	var event []byte
	for {
		n, err := socket.Read(packet)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil && n == 0 { // most likely an earlier datagram found the port closed
			time.Sleep(10 * time.Millisecond)
			continue
		}
		event = p.appendEvent(event[:0], packet[:n])
		if len(event) > orderSize && !p.answerChallenge(event[orderSize:]) {
			p.client.postDatagram(event)
		}
	}
}

// A datagram waits for the handlers as an event: its order, and then its messages.
const orderSize = 4

// appendEvent opens a datagram. If that completes some messages, it appends their event.
func (p *clientPath) appendEvent(dst, packet []byte) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	text, ok := p.opener.Open(packet)
	if !ok {
		p.dropped.Add(1)
		return dst
	}
	p.count++
	if p.opener.Number() == p.opener.Newest() {
		p.arrivedAt = time.Now()
	}
	messages, complete := p.joiner.Add(p.opener.Number(), text)
	if !complete {
		return dst
	}
	dst = binary.LittleEndian.AppendUint32(dst, datagram.OrderOf(p.opener.Number()))
	return append(dst, messages...)
}

// answerChallenge answers messages that are a Challenge, and reports whether they were.
func (p *clientPath) answerChallenge(messages []byte) bool {
	for m := range datagram.Messages(messages) {
		if m.Class != control.Class || m.Flag != control.Challenge {
			break
		}
		p.send(datagram.AppendMessage(nil, message.Message{Class: control.Class, Flag: control.Proof, Content: m.Content}))
		return true
	}
	return false
}

// send sends one datagram with those messages, which are in the short form.
func (p *clientPath) send(messages []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.socket == nil || len(messages) > datagram.MaxUp {
		return
	}
	p.sentAt = time.Now()
	head := datagram.Report{Newest: uint16(p.opener.Newest()), Count: p.count, Delay: p.sentAt.Sub(p.arrivedAt)}.Head()
	p.scratch = p.sealer.Seal(p.scratch[:0], head[:], messages)
	p.socket.Write(p.scratch) // it may be lost in any case
}

func (p *clientPath) isUp() bool { return p != nil && p.up.Load() }

// trySend implements [datagramPath].
func (p *clientPath) trySend(m message.Message) bool {
	if !p.isUp() || len(m.Content) > min(datagram.MaxUp-datagram.MaxHeaderSize, p.sizeLimit-wrapperSize) {
		return false
	}
	p.client.acks.sendInDatagram(&m)
	return true
}

// nextOrder implements [datagramPath].
func (p *clientPath) nextOrder() uint32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return datagram.OrderAfter(p.sealer.Number())
}

// postDatagram has a datagram's event handled. If too much waits for the game loop, it drops it.
func (c *Client) postDatagram(event []byte) {
	m := message.Message{Content: event}
	if c.inbox != nil {
		c.inbox.offer(c, eventDatagram, &c.quota, m)
		return
	}
	c.turn.lock()
	defer c.turn.unlock()
	if c.ctx.Err() == nil {
		c.deliver(eventDatagram, m)
	}
}

// handleDatagram runs the handlers of a datagram's messages.
func (c *Client) handleDatagram(event []byte) error {
	order := binary.LittleEndian.Uint32(event)
	for m := range datagram.Messages(event[orderSize:]) {
		var err error
		switch {
		case m.Class == control.Class && m.Flag == control.After:
			if !c.hasState(m) {
				c.keepEarly(event)
				return nil
			}
		case m.Class == control.Class || c.orders.admit(c.protocol, routeOf(m), order):
			err = c.handlers.Dispatch(c, m)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// maxEarly is how many datagrams may wait for a snapshot.
const maxEarly = 32

// keepEarly keeps a datagram that is ahead of its snapshot. The least jitter lets a message pass
// the snapshot of its own tick, so dropping it would lose half of them.
func (c *Client) keepEarly(event []byte) {
	if len(c.early) == maxEarly {
		c.early = slices.Delete(c.early, 0, 1)
	}
	c.early = append(c.early, slices.Clone(event))
}

// handleEarly tries those datagrams again, after a snapshot has been handled.
func (c *Client) handleEarly() error {
	early := c.early
	c.early = nil
	for _, event := range early {
		if c.expelled.Load() {
			break
		}
		err := c.handleDatagram(event)
		if err != nil {
			return err
		}
	}
	return nil
}

// hasState reports whether the client has applied the snapshot that an After names, or a later one.
func (c *Client) hasState(m message.Message) bool {
	after, err := control.Parse(m.Flag, m.Content)
	applied, handled := c.applied[after.Route]
	return err == nil && (!handled || applied != nil && (*applied-after.Seq)&sequenceMask <= sequenceMask/2)
}

// handleWrapper handles the control messages that hold a declared one.
func (c *Client) handleWrapper(m message.Message) error {
	wrapper, err := control.Parse(m.Flag, m.Content)
	switch {
	case err != nil:
		return err
	case wrapper.Route.Class == control.Class:
		return nil
	case m.Flag == control.Unreliable && !c.orders.admit(c.protocol, wrapper.Route, wrapper.Order):
		return nil
	case m.Flag == control.AfterInput:
		c.arrivingInput = wrapper.LastInput
		defer func() { c.arrivingInput = c.lastInput.Load() }() // the snapshot may not have been applied
	}
	return c.handlers.Dispatch(c, innerMessage(wrapper))
}
