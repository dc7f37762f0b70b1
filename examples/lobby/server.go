package main

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"log"
	"net"
	"sync/atomic"
	"time"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

type server struct {
	lobby
	mux          message.Mux[*player]
	lastPlayerID atomic.Uint64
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

// serve takes players until ctx ends.
func (s *server) serve(ctx context.Context, listener net.Listener) error {
	// A player says nothing while it waits for its room to fill, which takes time.
	config := stream.Config{MaxReadSize: maxMessage, IdleTimeout: time.Hour}
	return stream.Serve(ctx, listener, config, s.attend)
}

func (s *server) attend(conn *stream.Conn) error {
	p := &player{id: s.lastPlayerID.Add(1), conn: conn}
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.leave(p, LeaveRoom{})
	}()
	for {
		m, err := conn.ReadMessage()
		if err == nil {
			err = s.mux.Dispatch(p, m)
		}
		if err != nil {
			return fmt.Errorf("player %d: %w", p.id, err)
		}
	}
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
	if err := stream.Broadcast(conns, m); err != nil {
		log.Print(err)
	}
}
