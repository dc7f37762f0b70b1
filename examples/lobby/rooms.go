package main

import (
	"cmp"
	"crypto/subtle"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gamewire/gamewire/stream"
)

type player struct {
	id   uint64
	conn *stream.Conn
	room *room // guarded by the lobby's mutex
}

type room struct {
	id      uint64
	request OpenRoom
	members []*player
}

// A lobby holds the rooms that wait for players. Its methods need mu locked.
// Sending never blocks, so they send as they go, and every member sees a room's
// changes in the same order.
type lobby struct {
	mu     sync.Mutex
	rooms  []*room // by ID
	lastID uint64
}

func (l *lobby) open(p *player, request OpenRoom) Result {
	switch {
	case p.room != nil:
		return AlreadySeated
	case !validTitle(request.Title):
		return BadTitle
	case request.Size < 1 || request.Size > maxSeats:
		return BadSize
	case len(l.rooms) == maxRooms:
		return TooManyRooms
	}
	l.lastID++
	r := &room{id: l.lastID, request: request}
	l.rooms = append(l.rooms, r)
	l.seat(p, r)
	return OK
}

// validTitle keeps out what other players' clients could not read or show.
func validTitle(title string) bool {
	return title != "" && len(title) <= maxTitle && utf8.ValidString(title) && !strings.ContainsFunc(title, unicode.IsControl)
}

func (l *lobby) enter(p *player, request EnterRoom) Result {
	i, found := slices.BinarySearchFunc(l.rooms, request.RoomID, func(r *room, id uint64) int { return cmp.Compare(r.id, id) })
	switch {
	case p.room != nil:
		return AlreadySeated
	case !found:
		return NoSuchRoom
	case subtle.ConstantTimeCompare(request.Password[:], l.rooms[i].request.Password[:]) != 1:
		return WrongPassword
	}
	l.seat(p, l.rooms[i])
	return OK
}

func (l *lobby) seat(p *player, r *room) {
	p.room, r.members = r, append(r.members, p)
	send(classNotice, flagEntered, Entered{RoomID: r.id, PlayerID: p.id}, p)
	send(classNotice, flagRoomInfo, r.info(), r.members...)
	if len(r.members) == int(r.request.Size) {
		// A real game would start its match here.
		send(classNotice, flagMatched, r.info(), r.members...)
		l.close(r)
	}
}

func (l *lobby) leave(p *player, _ LeaveRoom) Result {
	r := p.room
	if r == nil {
		return NotSeated
	}
	p.room, r.members = nil, slices.DeleteFunc(r.members, func(m *player) bool { return m == p })
	send(classNotice, flagRoomInfo, r.info(), r.members...)
	if len(r.members) == 0 {
		l.close(r)
	}
	return OK
}

func (l *lobby) list(p *player, _ ListRooms) Result {
	var list RoomList
	for _, r := range l.rooms {
		list.Rooms = append(list.Rooms, r.info())
	}
	send(classNotice, flagRoomList, list, p)
	return OK
}

func (l *lobby) close(r *room) {
	for _, p := range r.members {
		p.room = nil
	}
	l.rooms = slices.DeleteFunc(l.rooms, func(other *room) bool { return other == r })
}

func (r *room) info() RoomInfo {
	info := RoomInfo{ID: r.id, Title: r.request.Title, Size: r.request.Size, Rule: r.request.Rule}
	for _, p := range r.members {
		info.Members = append(info.Members, p.id)
	}
	return info
}
