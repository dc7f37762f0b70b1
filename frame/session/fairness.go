package session

import (
	"cmp"
	"slices"

	"github.com/gamewire/gamewire/frame"
)

const (
	// frameOverhead is added to each frame's size. It covers the frame's entry and its
	// interface value, as the allocator rounds them. So a flood of empty frames is limited
	// too.
	frameOverhead = 256

	// maxSpares is how many entries are kept for reuse.
	maxSpares = 1024
)

// entry is a waiting event.
type entry struct {
	Event
	size int // zero for a join or a leave
	lane *lane
	next *entry
}

// line is a first-in, first-out list of entries.
type line struct {
	first, last *entry
	len, bytes  int
}

func (l *line) push(e *entry) {
	if l.len == 0 {
		l.first = e
	} else {
		l.last.next = e
	}
	l.last, l.len, l.bytes = e, l.len+1, l.bytes+e.size
}

func (l *line) pop() *entry {
	e := l.first
	l.first, e.next, l.len, l.bytes = e.next, nil, l.len-1, l.bytes-e.size
	if l.len == 0 {
		l.last = nil
	}
	return e
}

// lane is one player's part of a fairQueue.
type lane struct {
	readyBytes int  // the size of its frames in the ready line
	deferred   line // its frames that are over its share
	unjoined   bool // its Joined event is still deferred, so its frames must wait too
}

func (l *lane) bytes() int { return l.readyBytes + l.deferred.bytes }

// fairQueue orders events so that one player's flood neither delays nor crowds
// out the others. It has no lock.
//
// The application takes events from the ready line, in order. But a player may have only
// its share of bytes in that line. Its further frames are deferred in its own lane, and
// move to the back of the ready line as its earlier ones are taken. When the queue is
// full, it drops the deferred frames of the player who has the most waiting.
//
// Joins and leaves are never dropped and keep their order. A Left waits for its player's
// deferred frames, and later joins and leaves wait for that Left.
type fairQueue struct {
	maxBytes int
	share    int // if unlimited, all players have the same lane

	ready          line
	deferredRoster line
	lanes          [idCount]*lane // of each ID's latest holder
	crowded        []*lane        // the lanes that have deferred frames
	spares         line

	len    int // all waiting events
	bytes  int // of the waiting frames
	roster int // the number of waiting joins and leaves
}

// frameSize returns what f counts towards the limit in bytes.
func frameSize(f frame.Frame) int {
	switch f := f.(type) {
	case frame.Data:
		return frameOverhead + len(f.Payload)
	case frame.Raw:
		return frameOverhead + len(f.Payload)
	case frame.Text:
		return frameOverhead + len(f.Body)
	default:
		return 0
	}
}

func (q *fairQueue) laneOf(e *Event) *lane {
	id := e.Player.ID
	if q.share == unlimited {
		id = 0
	}
	if q.lanes[id] == nil || e.Kind == Joined {
		q.lanes[id] = new(lane)
	}
	return q.lanes[id]
}

// add queues an event, and returns how many frames were dropped. That counts older
// frames that made room for it, and the event itself if there was still no room.
func (q *fairQueue) add(event *Event) (dropped int) {
	l, size := q.laneOf(event), frameSize(event.Frame)
	for size > 0 && q.bytes > 0 && size > q.maxBytes-q.bytes {
		dropped++
		if !q.evict(l.bytes()) {
			return dropped
		}
	}

	var e *entry
	if q.spares.len > 0 {
		e = q.spares.pop()
	} else {
		e = new(entry)
	}
	e.Event, e.size, e.lane = *event, size, l
	q.len, q.bytes = q.len+1, q.bytes+size
	switch {
	case size == 0:
		q.roster++
		l.unjoined = l.unjoined || e.Kind == Joined
		q.deferredRoster.push(e)
		q.advanceRoster()
	case l.deferred.len == 0 && q.hasTurn(l):
		q.makeReady(e)
	default:
		if l.deferred.len == 0 {
			q.crowded = append(q.crowded, l)
		}
		l.deferred.push(e)
	}
	return dropped
}

// take returns the next event. The queue must not be empty.
func (q *fairQueue) take() Event {
	e := q.ready.pop()
	event, l := e.Event, e.lane
	l.readyBytes -= e.size
	if e.size == 0 {
		q.roster--
	}
	q.discard(e)
	q.advance(l)
	q.advanceRoster()
	return event
}

// evict makes room for a new frame, whose sender has newcomerBytes waiting. It drops the
// oldest deferred frame of the player who has the most waiting, if that player has more
// than the sender. It reports whether it dropped one.
func (q *fairQueue) evict(newcomerBytes int) bool {
	if len(q.crowded) == 0 {
		return false
	}
	l := slices.MaxFunc(q.crowded, func(a, b *lane) int { return cmp.Compare(a.bytes(), b.bytes()) })
	if l.bytes() <= newcomerBytes {
		return false
	}
	q.discard(q.undefer(l))
	q.advanceRoster()
	return true
}

func (q *fairQueue) hasTurn(l *lane) bool { return !l.unjoined && l.readyBytes < q.share }

func (q *fairQueue) makeReady(e *entry) {
	e.lane.readyBytes += e.size
	q.ready.push(e)
}

// advance makes as many of l's deferred frames ready as its share allows.
func (q *fairQueue) advance(l *lane) {
	for l.deferred.len > 0 && q.hasTurn(l) {
		q.makeReady(q.undefer(l))
	}
}

// advanceRoster makes joins and leaves ready, up to the first Left that must wait.
func (q *fairQueue) advanceRoster() {
	for e := q.deferredRoster.first; e != nil; e = q.deferredRoster.first {
		if e.Kind == Left && e.lane.deferred.len > 0 {
			return
		}
		q.makeReady(q.deferredRoster.pop())
		e.lane.unjoined = false
		q.advance(e.lane)
	}
}

// undefer removes the oldest of l's deferred frames.
func (q *fairQueue) undefer(l *lane) *entry {
	if l.deferred.len == 1 {
		q.crowded = slices.DeleteFunc(q.crowded, func(other *lane) bool { return other == l })
	}
	return l.deferred.pop()
}

// discard takes an entry that has left its line out of the totals, and keeps it for
// reuse.
func (q *fairQueue) discard(e *entry) {
	q.len, q.bytes = q.len-1, q.bytes-e.size
	*e = entry{}
	if q.spares.len < maxSpares {
		q.spares.push(e)
	}
}
