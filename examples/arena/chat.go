package main

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gamewire/gamewire/stream/peer"
)

const (
	maxLineLength = 120 // characters

	// A player may say chatBurst lines at once, and then one in each chatInterval.
	chatBurst    = 8
	chatInterval = time.Second
)

// A call's handler that returns a Refusal fails only that call, and its player is shown the text.
const errTooFast = peer.Refusal("Slow down a little.")

// say passes a line on to everyone. Players who are reconnecting get it when they are back.
func (a *arena) say(p *player, s Say) (Accepted, error) {
	text := strings.TrimSpace(strings.Map(flatten, s.Text))
	if text == "" {
		return Accepted{}, nil
	}
	if length := utf8.RuneCountInString(text); length > maxLineLength {
		return Accepted{}, peer.Refusal(fmt.Sprintf("Shorten it from %d characters to %d.", length, maxLineLength))
	}
	backlog := max(time.Until(p.chatPaidAt), 0) + chatInterval
	if backlog > chatBurst*chatInterval {
		return Accepted{}, errTooFast
	}
	p.chatPaidAt = time.Now().Add(backlog)
	return Accepted{}, peer.Broadcast(a.players, Said{From: p.body.ID, Text: text})
}

// flatten turns line breaks and their like into spaces, so that nobody can forge another's line.
func flatten(r rune) rune {
	if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
		return ' '
	}
	return r
}
