package main

import (
	"bytes"
	"encoding"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

var sesame = Password([]byte("open-sesame-01234567"))

// A rig is a server on loopback.
type rig struct {
	*testing.T
	address string
}

func start(t *testing.T) rig {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	wiretest.NoError(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- newServer().serve(t.Context(), listener) }()
	t.Cleanup(func() { wiretest.NoError(t, <-stopped) })
	return rig{t, listener.Addr().String()}
}

// A guest is a client that fails the test when anything goes wrong.
type guest struct {
	*client
	t *testing.T
}

func (r rig) join() guest {
	c, err := dial(r.address)
	wiretest.NoError(r, err)
	r.Cleanup(c.Abort)
	wiretest.NoError(r, c.NetConn().SetReadDeadline(time.Now().Add(time.Minute)))
	return guest{c, r.T}
}

func (g guest) gets(want Result, flag uint8, request encoding.BinaryMarshaler) {
	g.t.Helper()
	got, err := g.call(flag, request)
	wiretest.NoError(g.t, err)
	wiretest.Equal(g.t, want.String(), got.String())
}

func (g guest) hears(flag uint8, body encoding.BinaryUnmarshaler) {
	g.t.Helper()
	m, err := g.notice()
	wiretest.NoError(g.t, err)
	wiretest.Equal(g.t, [2]uint8{classNotice, flag}, [2]uint8{m.Class, m.Flag})
	wiretest.NoError(g.t, body.UnmarshalBinary(m.Content))
	if bytes.Contains(m.Content, sesame[:8]) {
		g.t.Fatal("a notice holds the password")
	}
}

func (g guest) sees(flag uint8, want RoomInfo) {
	g.t.Helper()
	var got RoomInfo
	g.hears(flag, &got)
	wiretest.Equal(g.t, want, got)
}

func (g guest) sits(flag uint8, request encoding.BinaryMarshaler) (seat Entered) {
	g.t.Helper()
	g.gets(OK, flag, request)
	g.hears(flagEntered, &seat)
	return seat
}

func (g guest) rooms() []RoomInfo {
	g.t.Helper()
	g.gets(OK, flagList, ListRooms{})
	var list RoomList
	g.hears(flagRoomList, &list)
	return list.Rooms
}

// raw is content that no generated message would give.
type raw []byte

func (r raw) MarshalBinary() ([]byte, error) { return r, nil }

func TestAMatch(t *testing.T) {
	r := start(t)
	owner, other := r.join(), r.join()
	first := owner.sits(flagOpen, OpenRoom{"部屋", 2, sesame, 7})
	info := RoomInfo{first.RoomID, "部屋", 2, 7, []uint64{first.PlayerID}}
	owner.sees(flagRoomInfo, info)
	wiretest.Equal(t, []RoomInfo{info}, other.rooms())

	nearly := sesame
	nearly[len(nearly)-1]++
	other.gets(WrongPassword, flagEnter, EnterRoom{info.ID, nearly})
	other.gets(NoSuchRoom, flagEnter, EnterRoom{info.ID + 1, sesame})
	other.gets(NotSeated, flagLeave, LeaveRoom{})
	owner.gets(AlreadySeated, flagEnter, EnterRoom{info.ID, sesame})
	owner.gets(AlreadySeated, flagOpen, OpenRoom{"again", 2, sesame, 0})

	second := other.sits(flagEnter, EnterRoom{info.ID, sesame})
	wiretest.Equal(t, info.ID, second.RoomID)
	info.Members = append(info.Members, second.PlayerID)
	for _, g := range []guest{owner, other} {
		g.sees(flagRoomInfo, info)
		g.sees(flagMatched, info)
		g.gets(NotSeated, flagLeave, LeaveRoom{})
		wiretest.Equal(t, nil, g.rooms())
	}
}

func TestARoomOfOneIsMatchedAtOnce(t *testing.T) {
	g := start(t).join()
	seat := g.sits(flagOpen, OpenRoom{"solo", 1, sesame, 0})
	info := RoomInfo{seat.RoomID, "solo", 1, 0, []uint64{seat.PlayerID}}
	g.sees(flagRoomInfo, info)
	g.sees(flagMatched, info)
	wiretest.Equal(t, nil, g.rooms())
}

func TestAFailedOpenLeavesNoRoom(t *testing.T) {
	g := start(t).join()
	good := wiretest.Encode(t, OpenRoom{"t", 2, sesame, 7})
	const fixed, rule = 3, 4 // the sizes of good's start and end
	for _, c := range []struct {
		want    Result
		request encoding.BinaryMarshaler
	}{
		{BadTitle, OpenRoom{Size: 2}},
		{BadTitle, OpenRoom{Title: strings.Repeat("x", maxTitle+1), Size: 2}},
		{BadTitle, OpenRoom{Title: "\x1b[2J", Size: 2}},
		{BadTitle, OpenRoom{Title: "\xff", Size: 2}},
		{BadSize, OpenRoom{Title: "t"}},
		{BadSize, OpenRoom{Title: "t", Size: maxSeats + 1}},
		{MissingField, raw(good[:len(good)-rule])},
		{MissingField, append(raw(good[:fixed:fixed]), good[len(good)-rule:]...)},
		{BadRequest, append(raw(good[:fixed:fixed]), 1, byte(message.KindBytes), 1, 'x')},
		{BadRequest, raw(good[:len(good)-1])},
		{BadRequest, raw{}},
	} {
		g.gets(c.want, flagOpen, c.request)
		wiretest.Equal(t, nil, g.rooms())
	}
	g.gets(UnknownRequest, 99, raw{})
	// A newer client's extension is no obstacle.
	g.gets(OK, flagOpen, append(raw(good), 9, byte(message.KindUint8), 1, 0))
}

func TestLeavingAndDisconnecting(t *testing.T) {
	r := start(t)
	a, b, c := r.join(), r.join(), r.join()
	seat := a.sits(flagOpen, OpenRoom{"t", 4, sesame, 0})
	enter := EnterRoom{seat.RoomID, sesame}
	ids := []uint64{seat.PlayerID, b.sits(flagEnter, enter).PlayerID, c.sits(flagEnter, enter).PlayerID}
	c.sees(flagRoomInfo, RoomInfo{seat.RoomID, "t", 4, 0, ids})
	a.gets(OK, flagLeave, LeaveRoom{})
	c.sees(flagRoomInfo, RoomInfo{seat.RoomID, "t", 4, 0, ids[1:]})
	b.Abort()
	c.sees(flagRoomInfo, RoomInfo{seat.RoomID, "t", 4, 0, ids[2:]})
	c.gets(OK, flagLeave, LeaveRoom{})
	wiretest.Equal(t, nil, c.rooms())
}

func TestRoomsAreBounded(t *testing.T) {
	// Pipes spare the test hundreds of descriptors.
	var l lobby
	request := OpenRoom{Title: strings.Repeat("x", maxTitle), Size: maxSeats}
	longest := RoomList{}
	for range maxRooms {
		wiretest.Equal(t, OK, l.open(pipedPlayer(t), request))
		longest.Rooms = append(longest.Rooms, RoomInfo{Title: request.Title, Members: make([]uint64, maxSeats)})
	}
	wiretest.Equal(t, TooManyRooms, l.open(pipedPlayer(t), request))
	if n := len(wiretest.Encode(t, longest)); n > maxMessage {
		t.Errorf("the longest list has %d bytes", n)
	}
}

func pipedPlayer(t *testing.T) *player {
	conn, _ := net.Pipe()
	p := &player{conn: stream.NewConn(conn)}
	t.Cleanup(p.conn.Abort)
	return p
}

// Each room has more takers than seats, and some takers vanish once seated.
func TestManyClientsAtOnce(t *testing.T) {
	const rooms, seats, takers = 20, 4, 6
	r := start(t)
	var owners []guest
	results := make(chan Result)
	for i := range rooms {
		owner := r.join()
		id := owner.sits(flagOpen, OpenRoom{fmt.Sprint("room ", i), seats, sesame, 0}).RoomID
		owners = append(owners, owner)
		for j := range takers {
			taker := r.join()
			go func() {
				_, listErr := taker.call(flagList, ListRooms{})
				result, err := taker.call(flagEnter, EnterRoom{id, sesame})
				if err != nil || listErr != nil {
					result = BadRequest
				}
				if j < 2 {
					taker.Abort()
				}
				results <- result
			}()
		}
	}
	for range rooms * takers {
		if result := <-results; result != OK && result != NoSuchRoom {
			t.Errorf("a taker got %v", result)
		}
	}
	for _, owner := range owners {
		var info RoomInfo
		for len(info.Members) < seats {
			before := len(info.Members)
			owner.hears(flagRoomInfo, &info)
			if change := len(info.Members) - before; change != 1 && change != -1 {
				t.Fatalf("the members went from %d to %d", before, len(info.Members))
			}
		}
		owner.sees(flagMatched, info)
	}
	wiretest.Equal(t, nil, owners[0].rooms())
}

func TestTheCommand(t *testing.T) {
	r := start(t)
	owner := r.join()
	owner.sits(flagOpen, OpenRoom{"a\u202eb", 2, sesame, 7})
	for _, c := range []struct{ args, secret, want string }{
		{"list", "", "rooms: 1\nroom 1 \"a\\u202eb\", rule 7, 1 of 2 players: [1]\n"},
		{"enter 1", "guess", "refused: wrong password"},
		{"enter 1", string(sesame[:]) + "x", "LOBBY_PASSWORD is over 20 bytes long"},
		{"enter 1", string(sesame[:]), "entered room 1 as player 4\n" +
			"room 1 \"a\\u202eb\", rule 7, 2 of 2 players: [1 4]\nmatched room 1 \"a\\u202eb\", rule 7, 2 of 2 players: [1 4]\n"},
		{"-size 1 -rule 255 open solo", "", "entered room 2 as player 5\n" +
			"room 2 \"solo\", rule 255, 1 of 1 players: [5]\nmatched room 2 \"solo\", rule 255, 1 of 1 players: [5]\n"},
		{"-rule 256 open t", "", "-size is at most 16, and -rule at most 255"},
		{"enter one", "", usage},
		{"", "", usage},
	} {
		var out strings.Builder
		if err := run(append([]string{"-addr", r.address}, strings.Fields(c.args)...), c.secret, &out); err != nil {
			out.WriteString(err.Error())
		}
		wiretest.Equal(t, c.want, out.String())
	}
}
