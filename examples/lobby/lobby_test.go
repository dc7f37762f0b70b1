package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

var sesame = Password([]byte("open-sesame-01234567"))

// A rig is a server on loopback, started as the command starts it.
type rig struct {
	*testing.T
	address, url string
}

func start(t *testing.T) rig {
	printed, out := io.Pipe()
	stopped := make(chan error, 1)
	go func() {
		defer out.Close()
		stopped <- run(t.Context(), strings.Fields("-addr 127.0.0.1:0 -ws 127.0.0.1:0 serve"), "", out)
	}()
	t.Cleanup(func() { wiretest.NoError(t, <-stopped) })
	r := rig{T: t}
	_, err := fmt.Fscanf(bufio.NewReader(printed), "listening on %s\nlistening on %s\n", &r.address, &r.url)
	wiretest.NoError(t, err)
	return r
}

// A guest is a client that fails the test when anything goes wrong.
type guest struct {
	*peer.Client
	t       *testing.T
	loop    *peer.Loop
	notices []notice
}

// A notice is a RoomInfo or a Matched.
type notice struct {
	Room    RoomInfo
	Matched bool
}

func (r rig) join() *guest { return r.joinAt(r.address) }

func (r rig) joinAt(address string) *guest {
	g := &guest{Client: peer.NewClient(Protocol), t: r.T}
	peer.On(g.Client, func(info RoomInfo) { g.notices = append(g.notices, notice{info, false}) })
	peer.On(g.Client, func(m Matched) { g.notices = append(g.notices, notice{m.Room, true}) })
	var err error
	g.loop, err = connect(r.Context(), g.Client, address)
	wiretest.NoError(r, err)
	r.Cleanup(g.loop.Close)
	return g
}

func gets[Q peer.Request[Q, R], R peer.Response[R]](g *guest, want error, request Q) R {
	g.t.Helper()
	reply, err := peer.Call(g.t.Context(), g.Client, request)
	wiretest.ErrorIs(g.t, err, want)
	return reply
}

func sits[Q peer.Request[Q, Entered]](g *guest, request Q) Entered {
	g.t.Helper()
	return gets(g, nil, request)
}

func (g *guest) rooms() []RoomInfo {
	g.t.Helper()
	return gets(g, nil, ListRooms{}).Rooms
}

// hears waits for the next notice.
func (g *guest) hears() (n notice) {
	g.t.Helper()
	ctx, cancel := context.WithTimeout(g.t.Context(), time.Minute)
	defer cancel()
	for ; len(g.notices) == 0; time.Sleep(time.Millisecond) {
		wiretest.NoError(g.t, errors.Join(g.loop.Drain(), ctx.Err()))
	}
	n, g.notices = g.notices[0], g.notices[1:]
	return n
}

func (g *guest) sees(want RoomInfo, matched bool) {
	g.t.Helper()
	wiretest.Equal(g.t, notice{want, matched}, g.hears())
}

func TestAMatchAcrossTCPAndWebSocket(t *testing.T) {
	r := start(t)
	owner, other := r.join(), r.joinAt(r.url)
	first := sits(owner, OpenRoom{"部屋", 2, sesame, 7})
	info := RoomInfo{first.RoomID, "部屋", 2, 7, []uint64{first.PlayerID}}
	owner.sees(info, false)
	wiretest.Equal(t, []RoomInfo{info}, other.rooms())

	nearly := sesame
	nearly[len(nearly)-1]++
	gets(other, errWrongPassword, EnterRoom{info.ID, nearly})
	gets(other, errNoSuchRoom, EnterRoom{info.ID + 1, sesame})
	gets(other, errNotSeated, LeaveRoom{})
	gets(owner, errAlreadySeated, EnterRoom{info.ID, sesame})
	gets(owner, errAlreadySeated, OpenRoom{"again", 2, sesame, 0})

	second := sits(other, EnterRoom{info.ID, sesame})
	wiretest.Equal(t, info.ID, second.RoomID)
	info.Members = append(info.Members, second.PlayerID)
	for _, g := range []*guest{owner, other} {
		g.sees(info, false)
		g.sees(info, true)
		gets(g, errNotSeated, LeaveRoom{})
		wiretest.Equal(t, nil, g.rooms())
	}
}

func TestTheWebServerHasLimits(t *testing.T) {
	greedy := ws.Dialer{Header: http.Header{"Cookie": {strings.Repeat("c", 20<<10)}}}
	if conn, err := greedy.Dial(t.Context(), start(t).url); err == nil {
		conn.Close()
		t.Error("a header of 20 KiB was taken")
	}
}

func TestARoomOfOneIsMatchedAtOnce(t *testing.T) {
	g := start(t).join()
	seat := sits(g, OpenRoom{"solo", 1, sesame, 0})
	info := RoomInfo{seat.RoomID, "solo", 1, 0, []uint64{seat.PlayerID}}
	g.sees(info, false)
	g.sees(info, true)
	wiretest.Equal(t, nil, g.rooms())
}

func TestAFailedOpenLeavesNoRoom(t *testing.T) {
	g := start(t).join()
	for request, want := range map[OpenRoom]error{
		{Size: 2}: errBadTitle,
		{Title: strings.Repeat("x", maxTitle+1), Size: 2}: errBadTitle,
		{Title: "\x1b[2J", Size: 2}:                       errBadTitle,
		{Title: "\xff", Size: 2}:                          errBadTitle,
		{Title: "t"}:                                      errBadSize,
		{Title: "t", Size: maxSeats + 1}:                  errBadSize,
	} {
		gets(g, want, request)
		wiretest.Equal(t, nil, g.rooms())
	}
}

func TestLeavingAndDisconnecting(t *testing.T) {
	r := start(t)
	a, b, c := r.join(), r.join(), r.join()
	seat := sits(a, OpenRoom{"t", 4, sesame, 0})
	enter := EnterRoom{seat.RoomID, sesame}
	ids := []uint64{seat.PlayerID, sits(b, enter).PlayerID, sits(c, enter).PlayerID}
	c.sees(RoomInfo{seat.RoomID, "t", 4, 0, ids}, false)
	gets(a, nil, LeaveRoom{})
	c.sees(RoomInfo{seat.RoomID, "t", 4, 0, ids[1:]}, false)
	b.Close()
	c.sees(RoomInfo{seat.RoomID, "t", 4, 0, ids[2:]}, false)
	gets(c, nil, LeaveRoom{})
	wiretest.Equal(t, nil, c.rooms())
}

func TestRoomsAreBounded(t *testing.T) {
	var l lobby
	var want error
	for i := range maxRooms + 1 {
		if i == maxRooms {
			want = errTooManyRooms
		}
		_, err := l.open(&player{Conn: new(peer.Conn)}, OpenRoom{Title: "t", Size: maxSeats})
		wiretest.ErrorIs(t, err, want)
	}
}

// Each room has more takers than seats, and some takers leave once seated.
func TestManyClientsAtOnce(t *testing.T) {
	const rooms, seats, takers = 20, 4, 6
	r := start(t)
	var owners []*guest
	results := make(chan error)
	for i := range rooms {
		owner := r.join()
		id := sits(owner, OpenRoom{fmt.Sprint("room ", i), seats, sesame, 0}).RoomID
		owners = append(owners, owner)
		for j := range takers {
			taker := r.join()
			go func() {
				_, err := peer.Call(t.Context(), taker.Client, ListRooms{})
				if err == nil {
					_, err = peer.Call(t.Context(), taker.Client, EnterRoom{id, sesame})
				}
				if j < 2 {
					taker.Close()
				}
				results <- err
			}()
		}
	}
	for range rooms * takers {
		if err := <-results; err != nil && !errors.Is(err, errNoSuchRoom) {
			t.Errorf("a taker got %v", err)
		}
	}
	for _, owner := range owners {
		var info RoomInfo
		for len(info.Members) < seats {
			before := len(info.Members)
			info = owner.hears().Room
			if change := len(info.Members) - before; change != 1 && change != -1 {
				t.Fatalf("the members went from %d to %d", before, len(info.Members))
			}
		}
		owner.sees(info, true)
	}
	wiretest.Equal(t, nil, owners[0].rooms())
}

func TestTheCommand(t *testing.T) {
	r := start(t)
	owner := r.join()
	sits(owner, OpenRoom{"a\u202eb", 2, sesame, 7})
	for _, c := range []struct{ args, secret, want string }{
		{"list", "", "rooms: 1\nroom 1 \"a\\u202eb\", rule 7, 1 of 2 players: [1]\n"},
		{"enter 1", "guess", "refused: wrong password"},
		{"enter 1", string(sesame[:]) + "x", "LOBBY_PASSWORD is over 20 bytes long"},
		{"enter 1", string(sesame[:]), "entered room 1 as player 4\n" +
			"room 1 \"a\\u202eb\", rule 7, 2 of 2 players: [1 4]\nmatched room 1 \"a\\u202eb\", rule 7, 2 of 2 players: [1 4]\n"},
		{"-size 1 -rule 255 open solo", "", "entered room 2 as player 5\n" +
			"room 2 \"solo\", rule 255, 1 of 1 players: [5]\nmatched room 2 \"solo\", rule 255, 1 of 1 players: [5]\n"},
		{"-addr " + r.url + " list", "", "rooms: 0\n"},
		{"-rule 256 open t", "", "-size is at most 16, and -rule at most 255"},
		{"enter one", "", usage},
		{"", "", usage},
	} {
		var out strings.Builder
		if err := run(t.Context(), append([]string{"-addr", r.address}, strings.Fields(c.args)...), c.secret, &out); err != nil {
			out.WriteString(err.Error())
		}
		wiretest.Equal(t, c.want, out.String())
	}
}
