package main

import (
	"encoding"
	"errors"
	"log"
	"net"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type server struct {
	lobby
	mux message.Mux[*player]
}

func newServer() *server {
	s := new(server)
	handle(s, flagOpen, s.open)
	handle(s, flagEnter, s.enter)
	handle(s, flagLeave, s.leave)
	handle(s, flagList, s.list)
	s.mux.HandleFallback(func(p *player, m message.Message) error {
		send(classResponse, m.Flag, Response{UnknownRequest}, p)
		return nil
	})
	return s
}

// handle routes the requests with that flag to serve, and answers each of them.
func handle[T any, P interface {
	*T
	encoding.BinaryUnmarshaler
}](s *server, flag uint8, serve func(*player, T) Result) {
	s.mux.Handle(classRequest, flag, func(p *player, m message.Message) error {
		var request T
		result := BadRequest
		if err := P(&request).UnmarshalBinary(m.Content); errors.Is(err, message.ErrMissing) {
			result = MissingField
		} else if err == nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			result = serve(p, request)
		}
		send(classResponse, flag, Response{result}, p)
		return nil
	})
}

// serve accepts players until the listener is closed.
func (s *server) serve(listener net.Listener) {
	for id := uint64(1); ; id++ {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, most likely, until someone leaves
			log.Print(err)
			time.Sleep(100 * time.Millisecond)
			continue
		}
		go s.attend(&player{id: id, conn: stream.NewConn(conn)})
	}
}

func (s *server) attend(p *player) {
	defer p.conn.Close()
	p.conn.SetMaxSize(maxMessage)
	for m, err := range p.conn.Views() {
		if err == nil {
			err = s.mux.Dispatch(p, m)
		}
		if err != nil {
			log.Printf("player %d: %v", p.id, err)
			break
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leave(p, LeaveRoom{})
}

// send encodes a message once for any number of players.
func send(class, flag uint8, body encoding.BinaryMarshaler, to ...*player) {
	m, err := encode(class, flag, body)
	if err != nil {
		log.Print(err)
		return
	}
	conns := make([]*stream.Conn, len(to))
	for i, p := range to {
		conns[i] = p.conn
	}
	// A player that cannot be sent to is dropped, and then leaves in attend.
	stream.Broadcast(conns, m)
}
