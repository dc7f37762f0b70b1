//go:build interop

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// csharpClient returns the command of the client that .ci/csharp has compiled.
func (r rig) csharpClient(secret string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.Context(), time.Minute)
	r.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(os.Getenv("INTEROP_BIN"), "lobby"), append(strings.Split(r.address, ":"), args...)...)
	cmd.Env = append(os.Environ(), "LOBBY_PASSWORD="+secret)
	return cmd
}

func TestInteropCSharpEnters(t *testing.T) {
	r := start(t)
	owner := r.join()
	sits(owner, OpenRoom{"部屋\u202e", 2, sesame, 3})
	const room = `room 1 "部屋\u202e", rule 3, `
	const full = room + "2 of 2 players: [1 4]\n"
	for _, c := range []struct{ secret, args, want string }{
		{"", "list", "rooms: 1\n" + room + "1 of 2 players: [1]\n"},
		{"", "dance", "lobby: usage: lobby HOST PORT list | open TITLE | enter ROOM\n"},
		{"guess", "enter 1", "lobby: refused: wrong password\n"},
		{string(sesame[:]), "enter 1", "entered room 1 as player 4\n" + full + "matched " + full},
	} {
		out, err := r.csharpClient(c.secret, strings.Fields(c.args)...).CombinedOutput()
		wiretest.Equal(t, c.want, string(out))
		wiretest.Equal(t, strings.HasPrefix(c.want, "lobby:"), err != nil)
	}
	owner.hears()
	owner.hears()
	owner.sees(RoomInfo{1, "部屋\u202e", 2, 3, []uint64{1, 4}}, true)
}

func TestInteropCSharpOpens(t *testing.T) {
	r := start(t)
	cmd := r.csharpClient(string(sesame[:]), "open", "部屋")
	cmd.Stderr = t.Output()
	stdout, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	printed := bufio.NewReader(stdout)
	first, _ := printed.ReadString('\n')
	wiretest.Equal(t, "entered room 1 as player 1\n", first)

	sits(r.join(), EnterRoom{1, sesame})
	rest, _ := io.ReadAll(printed)
	const room = `room 1 "部屋", rule 7, `
	const full = room + "2 of 2 players: [1 2]\n"
	wiretest.Equal(t, room+"1 of 2 players: [1]\n"+full+"matched "+full, string(rest))
	wiretest.NoError(t, cmd.Wait())
}
