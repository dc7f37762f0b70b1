//go:build interop

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// csharp returns the command of a program that .ci/csharp has compiled.
func csharp(t *testing.T, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), filepath.Join(os.Getenv("INTEROP_BIN"), program), args...)
}

func (r rig) csharpClient(secret string, args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd := csharp(r.T, "lobby", append(strings.Split(r.address, ":"), args...)...)
	out := new(bytes.Buffer)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "LOBBY_PASSWORD="+secret), out, out
	wiretest.NoError(r, cmd.Start())
	return cmd, out
}

func TestInteropCSharpEnters(t *testing.T) {
	r := start(t)
	owner := r.join()
	owner.sits(flagOpen, OpenRoom{"部屋\u202e", 2, sesame, 3})
	const room = `room 1 "部屋\u202e", rule 3, `
	for _, c := range []struct{ secret, args, want string }{
		{"", "list", "rooms: 1\n" + room + "1 of 2 players: [1]\n"},
		{"guess", "enter 1", fmt.Sprintf("lobby: refused: result %d\n", WrongPassword)},
		{string(sesame[:]), "enter 1", "entered room 1 as player 4\n" + room + "2 of 2 players: [1 4]\nmatched " + room + "2 of 2 players: [1 4]\n"},
	} {
		cmd, out := r.csharpClient(c.secret, strings.Fields(c.args)...)
		err := cmd.Wait()
		wiretest.Equal(t, c.want, out.String())
		wiretest.Equal(t, c.secret == "guess", err != nil)
	}
	owner.hears(flagRoomInfo, new(RoomInfo))
	owner.hears(flagRoomInfo, new(RoomInfo))
	owner.sees(flagMatched, RoomInfo{1, "部屋\u202e", 2, 3, []uint64{1, 4}})
}

func TestInteropCSharpOpens(t *testing.T) {
	r := start(t)
	g := r.join()
	cmd, out := r.csharpClient(string(sesame[:]), "open", "部屋")
	for len(g.rooms()) == 0 { // until g's read deadline, at worst
		time.Sleep(10 * time.Millisecond)
	}
	g.sits(flagEnter, EnterRoom{1, sesame})
	g.hears(flagRoomInfo, new(RoomInfo))
	g.sees(flagMatched, RoomInfo{1, "部屋", 2, 7, []uint64{2, 1}})
	wiretest.NoError(t, cmd.Wait())
	if want := "matched room 1 \"部屋\", rule 7, 2 of 2 players: [2 1]\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("the client printed:\n%s", out)
	}
}

// The C# program echoes each message, and so must give what Go's reader takes.
func TestInteropFraming(t *testing.T) {
	t.Chdir("..") // to where Seeds looks from
	largest := wiretest.Encode(t, message.Message{Content: wiretest.Noise(1, message.DefaultMaxSize)})
	for _, input := range append(wiretest.Seeds(t, "stream"), slices.Concat(largest, make([]byte, message.HeaderLen))) {
		var want []byte
		var wantErr string
		for m, err := range stream.NewReader(bytes.NewReader(input)).Views() {
			if err != nil {
				wantErr = map[error]string{message.ErrTruncated: "ends inside", message.ErrMalformed: "negative", message.ErrTooLarge: "over the limit"}[wiretest.Cause(t, err)]
				break
			}
			want = append(want, wiretest.Encode(t, m)...)
		}
		cmd := csharp(t, "echo")
		var stderr strings.Builder
		cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
		got, err := cmd.Output()
		wiretest.Equal(t, want, got)
		if (err == nil) != (wantErr == "") || !strings.Contains(stderr.String(), wantErr) {
			t.Errorf("% .16x: want %q, got %v: %s", input, wantErr, err, &stderr)
		}
	}
}

func TestInteropEmptyMessageIsNotHeldBack(t *testing.T) {
	cmd := csharp(t, "echo")
	in, err := cmd.StdinPipe()
	wiretest.NoError(t, err)
	out, err := cmd.StdoutPipe()
	wiretest.NoError(t, err)
	wiretest.NoError(t, cmd.Start())
	empty, got := []byte{1, 0, 0, 0, 0, 0}, make([]byte, message.HeaderLen)
	_, err = in.Write(empty)
	wiretest.NoError(t, err)
	_, err = io.ReadFull(out, got)
	wiretest.NoError(t, err)
	wiretest.Equal(t, empty, got)
	in.Close()
	wiretest.NoError(t, cmd.Wait())
}
