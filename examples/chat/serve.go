package main

import (
	"context"
	"net"

	"github.com/gamewire/gamewire/frame/session"
)

// serve only has to watch: the session package relays the text.
func serve(ctx context.Context, addr string, cfg session.Config, out screen) error {
	conn, err := net.ListenPacket("udp", addr)
	if err != nil {
		return err
	}
	server, err := session.NewServer(conn, cfg)
	if err != nil {
		return err
	}
	defer server.Close()

	out.printf("listening on %v", conn.LocalAddr())
	for {
		e, err := server.Receive(ctx)
		if err != nil {
			return err
		}
		out.show(e)
	}
}
