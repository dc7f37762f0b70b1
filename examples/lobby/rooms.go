package main

import (
	"cmp"
	"crypto/subtle"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/gamewire/gamewire/stream/peer"
)

type player struct {
	*peer.Conn
	id   uint64
	room *room // guarded by the lobby's mutex
}

type room struct {
	id      uint64
	request OpenRoom
	members []*player
}

// A lobby holds the rooms that wait for players. Sending never blocks, so its
// handlers send with mu locked, and every member sees a room's changes in the same order.
type lobby struct {
	mu     sync.Mutex
	rooms  []*room // by ID
	lastID uint64

	lastPlayerID atomic.Uint64
}

func (l *lobby) join(c *peer.Conn) (*player, error) {
	return &player{Conn: c, id: l.lastPlayerID.Add(1)}, nil
}

// disconnect frees the seat of a player who has gone, if it had one.
func (l *lobby) disconnect(p *player, _ error) { l.leave(p, LeaveRoom{}) }

func (l *lobby) open(p *player, request OpenRoom) (Entered, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case p.room != nil:
		return Entered{}, errAlreadySeated
	case !validTitle(request.Title):
		return Entered{}, errBadTitle
	case request.Size < 1 || request.Size > maxSeats:
		return Entered{}, errBadSize
	case len(l.rooms) == maxRooms:
		return Entered{}, errTooManyRooms
	}
	l.lastID++
	r := &room{id: l.lastID, request: request}
	l.rooms = append(l.rooms, r)
	return l.seat(p, r)
}

// validTitle keeps out what other players' clients could not read or show.
func validTitle(title string) bool {
	return title != "" && len(title) <= maxTitle && utf8.ValidString(title) && !strings.ContainsFunc(title, unicode.IsControl)
}

func (l *lobby) enter(p *player, request EnterRoom) (Entered, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i, found := slices.BinarySearchFunc(l.rooms, request.RoomID, func(r *room, id uint64) int { return cmp.Compare(r.id, id) })
	switch {
	case p.room != nil:
		return Entered{}, errAlreadySeated
	case !found:
		return Entered{}, errNoSuchRoom
	case subtle.ConstantTimeCompare(request.Password[:], l.rooms[i].request.Password[:]) != 1:
		return Entered{}, errWrongPassword
	}
	return l.seat(p, l.rooms[i])
}

func (l *lobby) seat(p *player, r *room) (Entered, error) {
	p.room, r.members = r, append(r.members, p)
	err := peer.Broadcast(r.members, r.info())
	if len(r.members) == int(r.request.Size) {
		// A real game would start its match here.
		err = cmp.Or(err, peer.Broadcast(r.members, Matched{r.info()}))
		l.close(r)
	}
	return Entered{RoomID: r.id, PlayerID: p.id}, err
}

func (l *lobby) leave(p *player, _ LeaveRoom) (Left, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := p.room
	if r == nil {
		return Left{}, errNotSeated
	}
	p.room, r.members = nil, slices.DeleteFunc(r.members, func(m *player) bool { return m == p })
	if len(r.members) == 0 {
		l.close(r)
	}
	return Left{}, peer.Broadcast(r.members, r.info())
}

func (l *lobby) list(*player, ListRooms) (RoomList, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	var list RoomList
	for _, r := range l.rooms {
		list.Rooms = append(list.Rooms, r.info())
	}
	return list, nil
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
