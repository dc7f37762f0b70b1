//go:build interop

package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// typeScript runs the TypeScript client, and returns all that it printed and its exit
// status. .ci/typescript sets TYPESCRIPT_LOBBY to an executable that starts it.
func (r rig) typeScript(secret, args string) string {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, os.Getenv("TYPESCRIPT_LOBBY"), append([]string{"-addr", r.url}, strings.Fields(args)...)...)
	cmd.Env = append(os.Environ(), "LOBBY_PASSWORD="+secret)
	out, err := cmd.CombinedOutput()
	if err != nil {
		return fmt.Sprintf("%s%v", out, err)
	}
	return string(out)
}

func TestTypeScriptCommands(t *testing.T) {
	r := start(t)
	owner := r.join()
	sits(owner, OpenRoom{"<b>\"部屋\u202e", 2, sesame, 7})
	const room = `room 1 "<b>\"部屋\u{202e}", rule 7, `
	for _, c := range []struct{ args, secret, want string }{
		{"list", "", "rooms: 1\n" + room + "1 of 2 players: [1]\n"},
		{"enter 1", "guess", "lobby: refused: wrong password\nexit status 1"},
		{"enter 1", strings.Repeat("é", 11), "lobby: LOBBY_PASSWORD is over 20 bytes long\nexit status 1"},
		{"enter 1", string(sesame[:]), room + "2 of 2 players: [1 4]\nentered room 1 as player 4\nmatched " + room + "2 of 2 players: [1 4]\n"},
		{"-rule 256 open t", "", "lobby: OpenRoom.Rule at byte 26: needs an integer from 0 to 255\nexit status 1"},
		{"enter one", "", "lobby: usage: lobby [-addr URL] list | [-size N] [-rule N] open TITLE | enter ROOM\nexit status 1"},
	} {
		wiretest.Equal(t, c.want, r.typeScript(c.secret, c.args))
	}
}

func TestTypeScriptWaitsForAMatch(t *testing.T) {
	r := start(t)
	other := r.join()
	printed := make(chan string, 1)
	go func() { printed <- r.typeScript(string(sesame[:]), "-size 2 -rule 255 open duel") }()
	for len(other.rooms()) == 0 {
		select {
		case out := <-printed:
			t.Fatalf("the client ended before it had a room: %s", out)
		case <-time.After(10 * time.Millisecond):
		}
	}
	sits(other, EnterRoom{1, sesame})
	const room = `room 1 "duel", rule 255, `
	// The second player may come just before the owner's reply is written.
	out := strings.Replace(<-printed, "entered room 1 as player 2\n", "", 1)
	wiretest.Equal(t, room+"1 of 2 players: [2]\n"+room+"2 of 2 players: [2 1]\nmatched "+room+"2 of 2 players: [2 1]\n", out)
}
