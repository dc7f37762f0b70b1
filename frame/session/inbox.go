package session

import (
	"sync"
	"time"

	"github.com/gamewire/gamewire/frame"
)

// arrival is a datagram that has been read and parsed.
type arrival struct {
	at    time.Time
	from  address
	frame frame.Frame
	fault verdict // why frame is nil, if it is
}

// mayFanOut reports whether a server might send many datagrams because of a.
func (a *arrival) mayFanOut() bool {
	switch a.frame.(type) {
	case frame.Text, frame.Login, frame.Logout, frame.Alive:
		return true
	default:
		return false
	}
}

// inbox lets a server go on reading while it sends.
//
// A burst of chat in a full room takes tens of milliseconds to relay. If the reading
// goroutine did that itself, a receive buffer of the usual size would overflow
// meanwhile, and the system would drop everyone's datagrams. So it passes frames that
// may fan out to a worker goroutine. To keep the order, whatever arrives while the
// worker is busy goes to the worker too. At other times the reader handles game data
// itself.
type inbox struct {
	mu       sync.Mutex
	progress sync.Cond // signals that bytes has fallen; its L is mu
	waiting  []arrival
	bytes    int // of the arrivals that wait or are being handled; zero if there is no worker
}

func newInbox() *inbox {
	in := new(inbox)
	in.progress.L = &in.mu
	return in
}

// put queues a for the worker if it may fan out, or if the worker is busy. It reports
// whether it did, and whether the caller must start a worker. While the inbox is full,
// put blocks, so further datagrams stay in the socket.
func (in *inbox) put(a *arrival) (taken, startWorker bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for in.bytes >= readBuffer {
		in.progress.Wait()
	}
	idle := in.bytes == 0
	if idle && !a.mayFanOut() {
		return false, false
	}
	in.waiting, in.bytes = append(in.waiting, *a), in.bytes+a.size()
	return true, idle
}

func (a *arrival) size() int { return frameOverhead + frameSize(a.frame) }

// work handles arrivals until none is left.
func (in *inbox) work(handle func(*arrival)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for len(in.waiting) > 0 {
		batch, size := in.waiting, 0
		in.waiting = nil
		in.mu.Unlock()
		for i := range batch {
			size += batch[i].size()
			handle(&batch[i])
		}
		in.mu.Lock()
		in.bytes -= size
		in.progress.Signal()
	}
}
