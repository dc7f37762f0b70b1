package session

import (
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/frame"
)

const (
	// After a read fails for an unknown reason, the reader waits for readPause. After
	// maxReadFailures such failures in a row, the conn counts as broken.
	readPause       = 10 * time.Millisecond
	maxReadFailures = 100

	// An unreachable peer or an oversize datagram does not mean that the conn is broken,
	// and good datagrams may be waiting behind the error. So the reader retries at once,
	// and pauses only after this many in a row, so as not to spin.
	readErrorBurst = 256

	// closeTimeout limits how long Close spends on telling peers, if the conn's writes
	// block.
	closeTimeout = time.Second
)

// node is the part that a Server and a Client share. It connects their rules to a
// socket, a timer and the event queue, and implements effects for them. mu is locked
// whenever the rules run, and so in every method of effects.
type node struct {
	cfg   Config
	sock  *socket
	queue *queue
	inbox *inbox // nil on a client, which sends little in reply

	running   sync.WaitGroup
	closeConn func() error
	done      chan struct{}
	err       error // why done is closed

	mu       sync.Mutex
	rules    rules
	stats    Stats
	scratch  []byte
	writeErr error // of the last frame that the rules sent
}

// newNode closes conn if it fails.
func newNode(conn net.PacketConn, cfg Config) (*node, error) {
	cfg, err := cfg.complete()
	if err != nil {
		conn.Close()
		return nil, err
	}
	return &node{
		cfg:       cfg,
		sock:      newSocket(conn),
		queue:     newQueue(cfg.MaxQueue, cfg.FairShare),
		closeConn: sync.OnceValue(conn.Close),
		done:      make(chan struct{}),
	}, nil
}

// start runs r until the node ends. It fails if r's first tick cannot write.
func (n *node) start(r rules) error {
	n.rules = r
	wait := n.tick()
	if n.writeErr != nil {
		n.closeConn()
		return fmt.Errorf("session: %w", n.writeErr)
	}
	n.running.Go(n.readLoop)
	n.running.Go(func() {
		timer := time.NewTimer(wait)
		defer timer.Stop()
		for {
			select {
			case <-timer.C:
				timer.Reset(n.tick())
			case <-n.done:
				return
			}
		}
	})
	return nil
}

// tick runs the rules' timers, and returns how long to wait before the next tick.
func (n *node) tick() time.Duration {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err != nil {
		return n.cfg.ProbeInterval
	}
	next, err := n.rules.tick(time.Now())
	n.endLocked(err)
	return time.Until(next)
}

func (n *node) readLoop() {
	// This is larger than any UDP datagram. If another kind of conn fills it, the
	// truncated datagram is over MaxDatagram and is dropped.
	buf := make([]byte, 1<<16)
	var peerErrors, failures int // both count errors in a row
	for n.ended() == nil {
		size, from, err := n.sock.read(buf)
		switch {
		case err == nil:
			peerErrors, failures = 0, 0
			n.arrive(buf[:size], from)
		case errors.Is(err, net.ErrClosed) || errors.Is(err, io.EOF) || failures == maxReadFailures:
			n.end(fmt.Errorf("session: %w", err))
		case isUnreachable(err) || isOversize(err):
			n.countReadError(err)
			peerErrors++
			if peerErrors%readErrorBurst == 0 {
				time.Sleep(readPause)
			}
		default:
			n.countReadError(err)
			failures++
			time.Sleep(readPause)
		}
	}
}

func (n *node) countReadError(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if isOversize(err) {
		n.stats.Read++
		n.stats.Oversize++
	} else {
		n.stats.ReadErrors++
	}
}

// arrive parses a datagram, and passes it to the rules now or through the inbox.
func (n *node) arrive(b []byte, from address) {
	a := arrival{at: time.Now(), from: from}
	if len(b) > n.cfg.MaxDatagram {
		a.fault = oversize
	} else if parsed, err := frame.Parse(b); err != nil {
		a.fault = malformed
	} else if from.identity == (identity{}) {
		a.fault = ignored
	} else {
		a.frame = parsed
	}
	if n.inbox != nil {
		if taken, startWorker := n.inbox.put(&a); taken {
			if startWorker {
				n.running.Go(func() { n.inbox.work(n.dispatch) })
			}
			return
		}
	}
	n.dispatch(&a)
}

func (n *node) dispatch(a *arrival) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.err != nil {
		return
	}
	n.stats.Read++
	if a.frame == nil {
		n.count(a.fault)
		return
	}
	v, err := n.rules.receive(a.at, a.from, a.frame)
	n.count(v)
	n.endLocked(err)
}

func (n *node) count(v verdict) {
	switch v {
	case malformed:
		n.stats.Malformed++
	case oversize:
		n.stats.Oversize++
	case ignored:
		n.stats.Ignored++
	case refused:
		n.stats.Refused++
	case throttled:
		n.stats.Throttled++
	case overflow:
		n.stats.Overflow++
	case vetoed:
		n.stats.Vetoed++
	case withheld:
		n.stats.Withheld++
	}
}

func (n *node) send(to address, f frame.Frame) {
	n.scratch, n.writeErr = f.AppendBinary(n.scratch[:0])
	if n.writeErr == nil {
		n.write(to, n.scratch)
	}
}

func (n *node) write(to address, datagram []byte) { n.writeErr = n.sock.write(datagram, &to) }

func (n *node) emit(e Event) { n.stats.Overflow += uint64(n.queue.push(&e)) }

func (n *node) backlogged() bool { return n.queue.backlogged() }

func (n *node) snapshot() Stats {
	n.mu.Lock()
	defer n.mu.Unlock()
	stats := n.stats
	stats.WriteErrors = n.sock.writeErrors.Load()
	return stats
}

// ended returns why the node has ended, or nil.
func (n *node) ended() error {
	select {
	case <-n.done:
		return n.err
	default:
		return nil
	}
}

func (n *node) end(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.endLocked(err)
}

// endLocked ends the node with err, unless err is nil or it has already ended.
func (n *node) endLocked(err error) {
	if err == nil || n.err != nil {
		return
	}
	n.rules.stop(time.Now())
	n.err = err
	close(n.done)
	n.queue.close(err)
	n.closeConn()
}

func (n *node) close() error {
	defer time.AfterFunc(closeTimeout, func() { n.closeConn() }).Stop()
	n.end(fmt.Errorf("session: %w", net.ErrClosed))
	n.running.Wait()
	return n.closeConn()
}
