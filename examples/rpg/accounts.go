package main

import (
	"context"
	"sync"
	"time"

	"github.com/gamewire/gamewire/stream/peer"
)

// character is what the game stores of a player.
type character struct {
	hero  Hero
	purse Purse
}

// accounts stands for a database. A real game's web site would hand out the tokens.
type accounts struct {
	mu      sync.Mutex
	byToken map[string]*character
	delay   time.Duration // of each look-up
}

// add makes an account with a new hero.
func (a *accounts) add(token, name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byToken == nil {
		a.byToken = map[string]*character{}
	}
	a.byToken[token] = &character{hero: Hero{ID: uint32(len(a.byToken) + 1), Name: name}, purse: Purse{Gold: 50}}
}

// load returns the character of a token, slowly.
func (a *accounts) load(ctx context.Context, token []byte) (*character, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(a.delay):
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	found := a.byToken[string(token)]
	if found == nil {
		return nil, peer.Refusal("please log in again")
	}
	return found, nil
}
