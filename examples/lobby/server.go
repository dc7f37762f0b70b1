package main

import (
	"context"
	"net"

	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/ws"
)

// serve takes TCP players until ctx ends, and WebSocket players too unless web is nil.
func serve(ctx context.Context, tcp, web net.Listener) error {
	l := new(lobby)
	server := peer.NewServer(Protocol, l.join, l.disconnect)
	peer.HandleCall(server, l.open)
	peer.HandleCall(server, l.enter)
	peer.HandleCall(server, l.leave)
	peer.HandleCall(server, l.list)
	if web == nil {
		return server.Serve(ctx, tcp)
	}

	sockets := ws.NewListener()
	site := ws.NewHTTPServer("", sockets)
	go site.Serve(web)
	defer site.Close()
	return server.Serve(ctx, tcp, sockets)
}
