// Package ledger bounds the memory that a server holds for all its connections together.
//
// A limit for each connection, times the number of connections, is far more than a machine
// has. So each connection reports what it holds, and when the total passes the limit, the
// worst are dropped. The worst is not simply the largest, since that may be an honest player
// who is reading a large message. It is the one that has held the most for the longest
// without progress.
package ledger

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// Kind is a use of memory. Progress with one kind does not excuse a stall with another.
type Kind int

const (
	// Output is the send queue.
	Output Kind = iota
	// Input is the buffer of a message that is still arriving.
	Input
	// Parked is whole messages that may not be handled yet.
	Parked
	// Unconfirmed is sent bytes that a session keeps in case its socket breaks.
	Unconfirmed
	kinds
)

// Small is the most memory of one kind that is not counted. It is two of the smallest
// pooled buffers, so that ordinary play never takes the ledger's lock.
const Small = 2 * (4<<10 + 64)

// Ledger is the accounts of one server.
type Ledger struct {
	limit   int64
	over    atomic.Bool
	crowded atomic.Bool // over half

	mu       sync.Mutex
	total    int64
	progress map[holding]time.Time // when each holding that is not zero last made progress
}

type holding struct {
	account *Account
	kind    Kind
}

// New returns a ledger that allows limit bytes.
func New(limit int) *Ledger {
	return &Ledger{limit: int64(limit), progress: map[holding]time.Time{}}
}

// Account is what one connection holds. A nil Account counts nothing.
type Account struct {
	ledger *Ledger
	drop   func()
	held   [kinds]atomic.Int64
	closed bool // the ledger's lock guards it
}

// Open returns a new account. drop must end the connection and free its memory, without
// blocking.
func (l *Ledger) Open(drop func()) *Account { return &Account{ledger: l, drop: drop} }

// Set records how much of a kind is held. If that has grown, call [Account.Settle] next.
func (a *Account) Set(kind Kind, bytes int) {
	if bytes <= Small {
		bytes = 0
	}
	if a == nil || a.held[kind].Load() == int64(bytes) {
		return
	}
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	if !a.closed {
		a.ledger.set(holding{a, kind}, int64(bytes))
	}
}

// Held returns how much of a kind is counted.
func (a *Account) Held(kind Kind) int64 { return a.held[kind].Load() }

// IsCrowded reports whether all accounts together hold over half of the limit.
func (a *Account) IsCrowded() bool { return a.ledger.crowded.Load() }

// Progress records that the peer has just done its part to free memory of a kind.
func (a *Account) Progress(kind Kind) {
	if a == nil || a.Held(kind) == 0 {
		return
	}
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	if a.Held(kind) != 0 {
		a.ledger.progress[holding{a, kind}] = time.Now()
	}
}

// Settle drops connections if the ledger is over its limit. It is apart from Set because
// the caller must hold no lock that a drop function takes.
func (a *Account) Settle() {
	if a != nil && a.ledger.over.Load() {
		a.ledger.dropWorst()
	}
}

// Close stops counting the account.
func (a *Account) Close() {
	a.ledger.mu.Lock()
	defer a.ledger.mu.Unlock()
	a.ledger.close(a)
}

func (l *Ledger) set(h holding, bytes int64) {
	before := h.account.held[h.kind].Swap(bytes)
	l.total += bytes - before
	l.over.Store(l.total > l.limit)
	l.crowded.Store(l.total > l.limit/2)
	if bytes == 0 {
		delete(l.progress, h)
	} else if before == 0 {
		l.progress[h] = time.Now()
	}
}

func (l *Ledger) close(a *Account) {
	a.closed = true
	for kind := range kinds {
		l.set(holding{a, kind}, 0)
	}
}

func (l *Ledger) dropWorst() {
	for _, a := range l.closeWorst() {
		a.drop()
	}
}

// closeWorst closes accounts until the total is a little under the limit, so that one sort
// serves for many sends.
func (l *Ledger) closeWorst() (closed []*Account) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.total <= l.limit {
		return nil
	}
	type ranked struct {
		account     *Account
		byteSeconds float64
	}
	ranking := make([]ranked, 0, len(l.progress))
	now := time.Now()
	for h, since := range l.progress {
		stalled := max(now.Sub(since), time.Millisecond)
		ranking = append(ranking, ranked{h.account, float64(h.account.Held(h.kind)) * stalled.Seconds()})
	}
	slices.SortFunc(ranking, func(a, b ranked) int { return cmp.Compare(b.byteSeconds, a.byteSeconds) })
	for _, worst := range ranking {
		if l.total <= l.limit-l.limit/16 {
			break
		}
		if !worst.account.closed {
			l.close(worst.account)
			closed = append(closed, worst.account)
		}
	}
	return closed
}
