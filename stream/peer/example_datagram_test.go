package peer_test

import (
	"context"
	"log"
	"net"
)

// Datagrams may have the stream's port number, since one is UDP and the other TCP.
func ExampleServer_datagrams() {
	server := newEchoServer()
	listener, err := net.Listen("tcp", ":7777")
	if err != nil {
		log.Fatal(err)
	}
	server.Datagrams, err = net.ListenPacket("udp", ":7777")
	if err != nil {
		log.Fatal(err)
	}
	log.Print(server.Serve(context.Background(), listener))
}
