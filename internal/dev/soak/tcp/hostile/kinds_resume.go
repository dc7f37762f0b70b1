package main

import (
	"crypto/rand"
	"io"
	"time"

	"github.com/gamewire/gamewire/internal/control"
)

const resumeWindow = 30 * time.Second

// leaveQueueToFill asks for 2 MB of replies, and goes absent. It does not come back.
func (a *attacker) leaveQueueToFill(l *line) {
	l.socket.SetReadBuffer(4 << 10) // so that the replies stay with the server
	if l.joinSession() == nil && a.attack(l, listCalls) {
		sleep(a.ctx, pause)
	}
}

// confirmNothing reads every reply, but leaves the server to keep them all.
func (a *attacker) confirmNothing(l *line) {
	if l.joinSession() != nil {
		return
	}
	go io.Copy(io.Discard, l.socket)
	for a.attack(l, listCalls) {
		sleep(a.ctx, 3*time.Second)
	}
}

// resumeOverAndOver claims each time to have had nothing since its Welcome, so that the server
// starts to send 2 MB of replies again.
func (a *attacker) resumeOverAndOver(l *line) {
	if l.joinSession() != nil || l.send(listCalls) != nil {
		return
	}
	request := control.Message{Flag: control.Resume, Secret: l.welcome.Secret, Received: l.received}.Append(nil)
	for sleep(a.ctx, pause) {
		next, err := dial(a.ctx, a.address)
		l.close()
		if err != nil {
			return
		}
		l = next
		l.socket.SetReadBuffer(4 << 10)
		if l.send(request) != nil || l.expect(control.Resumed) != nil {
			l.close()
			return
		}
		a.attacks.Add(1)
	}
}

// guessSecret stops the soak if a guess is ever taken.
func (a *attacker) guessSecret(l *line) {
	guess := control.Message{Flag: control.Resume}
	rand.Read(guess.Secret[:])
	if a.attack(l, guess.Append(nil)) && l.expect(control.Resumed) == nil {
		panic("a random secret has resumed a session")
	}
}
