package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/internal/control"
)

// kind is one way to be hostile.
type kind struct {
	name string
	// play uses one connection. When it returns, the player connects again.
	play func(*attacker, *line)
	// window is the server's ResumeWindow.
	window time.Duration
}

var kinds = []kind{
	{"none", nil, 0},
	{"unread", (*attacker).leaveRepliesUnread, 0},
	{"hang-up", (*attacker).callAndHangUp, 0},
	{"churn", (*attacker).abandonSlowCalls, 0},
	{"ack-high", (*attacker).acknowledgeWithHighBit, 0},
	{"ack-stale", (*attacker).acknowledgeLate, 0},
	{"inflate", (*attacker).keepInflating, 0},
	{"inflate-reconnect", (*attacker).inflateAndLeave, 0},
	{"hello-unfinished", (*attacker).leaveHandshakeUnfinished, 0},
	{"hello-large", (*attacker).sendLargeHandshake, 0},
	{"absent", (*attacker).leaveQueueToFill, resumeWindow},
	{"unconfirmed", (*attacker).confirmNothing, resumeWindow},
	{"resume-again", (*attacker).resumeOverAndOver, resumeWindow},
	{"resume-guess", (*attacker).guessSecret, resumeWindow},
}

const (
	// pause is the least time between one attacker's connections, and between its
	// bursts. It bounds the load, which the players' own process must carry too.
	pause = 250 * time.Millisecond
	// highBit makes a sequence number one that was never sent, but leaves its low bits right.
	highBit = 1 << 20
)

var (
	listCalls = encodeCalls(ListRooms{}, 1, 300)
	slowCalls = encodeCalls(Save{Millis: 3000}, 1, 256)
	// Each of these has 3.5 KB, and decodes to 3.5 MB. Sixteen in each pause are just
	// under the default read rate.
	inventories = bytes.Repeat(encodeBareInventory(3500), 16)
	// This has 258 KB of the smallest parts, each with one tag and no link.
	largeFingerprint = encodeFingerprint(Protocol.Fingerprint + strings.Repeat("\x01tag!\x00", 43_000))
)

// encodeBareInventory returns an Inventory as a client sends it whose Items have no Picture.
func encodeBareInventory(items int) []byte {
	count := binary.AppendUvarint(nil, uint64(items))
	return encode(Inventory{}.WireRoute(), append(count, make([]byte, items)...))
}

// attacker is one hostile player. It ignores errors, because the server is free to
// refuse or drop it.
type attacker struct {
	ctx     context.Context
	address string
	index   int
	attacks *atomic.Int64 // of all attackers
}

// run connects again and again, until the context ends.
func (a *attacker) run(k kind) {
	for a.ctx.Err() == nil {
		next := time.Now().Add(pause)
		if l, err := dial(a.ctx, a.address); err == nil {
			k.play(a, l)
			l.close()
		}
		sleep(a.ctx, time.Until(next))
	}
}

// attack sends messages, and reports whether it could.
func (a *attacker) attack(l *line, messages []byte) bool {
	if l.send(messages) != nil {
		return false
	}
	a.attacks.Add(1)
	return true
}

func (a *attacker) leaveRepliesUnread(l *line) {
	l.socket.SetReadBuffer(4 << 10) // so that the replies stay with the server
	if l.join() != nil {
		return
	}
	for a.attack(l, listCalls) {
		sleep(a.ctx, 3*time.Second) // which stays under the default MaxQueue for a while
	}
}

// callAndHangUp asks for 2 MB of replies, and is gone before the server has made them.
func (a *attacker) callAndHangUp(l *line) {
	if l.join() == nil {
		a.attack(l, listCalls)
	}
}

func (a *attacker) abandonSlowCalls(l *line) {
	if l.join() == nil && a.attack(l, slowCalls) {
		sleep(a.ctx, pause)
	}
}

// acknowledgeWithHighBit seems to keep up, but never gives the server a baseline.
func (a *attacker) acknowledgeWithHighBit(l *line) {
	if l.join() != nil {
		return
	}
	l.listen(func(seq uint32) {
		l.acknowledge(seq | highBit)
		a.attacks.Add(1)
	}, func() {})
}

// acknowledgeLate picks a pair of baselines that no other attacker has, so that the
// server cannot share an encoding. The delay sets the age of the first, and the
// stride sets the gap to the second.
func (a *attacker) acknowledgeLate(l *line) {
	if l.join() != nil {
		return
	}
	const ages = 48
	delay := time.Duration(1+a.index%ages) * tick
	stride := uint32(1 + a.index/ages)
	l.listen(func(seq uint32) {
		if seq%stride != 0 {
			seq |= highBit // to seem to keep up between the true ones
		}
		time.AfterFunc(delay, func() {
			l.acknowledge(seq)
			a.attacks.Add(1)
		})
	}, func() {})
}

func (a *attacker) keepInflating(l *line) {
	if l.join() != nil {
		return
	}
	go l.listen(l.acknowledge, func() {})
	for a.attack(l, inventories) {
		sleep(a.ctx, pause)
	}
}

// inflateAndLeave tries for a fresh allowance with each connection.
func (a *attacker) inflateAndLeave(l *line) {
	if l.join() == nil && a.attack(l, inventories) {
		sleep(a.ctx, pause)
	}
}

// leaveHandshakeUnfinished holds back a large fingerprint's last byte until it is dropped.
func (a *attacker) leaveHandshakeUnfinished(l *line) {
	if l.claimAnotherVersion() == nil && a.attack(l, largeFingerprint[:len(largeFingerprint)-1]) {
		l.expect(control.Goodbye)
	}
}

// sendLargeHandshake has the server compare a large fingerprint.
func (a *attacker) sendLargeHandshake(l *line) {
	if l.claimAnotherVersion() == nil && a.attack(l, largeFingerprint) {
		l.expect(control.Goodbye)
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
