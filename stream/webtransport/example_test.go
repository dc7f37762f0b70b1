package webtransport_test

import (
	"crypto/tls"
	"fmt"
	"log"

	"github.com/gamewire/gamewire/stream/peer"
	"github.com/gamewire/gamewire/stream/webtransport"
)

// In development, the listener signs its own certificate.
func Example() {
	var server peer.Server[*peer.Conn] // yours is from peer.NewServer
	var err error

	server.WebDatagrams, err = webtransport.Listen("localhost:0", webtransport.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.WebDatagrams.Close() // a server that has served does this itself

	_, hash := server.WebDatagrams.Endpoint()
	fmt.Println("players are told a hash of", len(hash), "bytes")
	// Output: players are told a hash of 32 bytes
}

// A public server gives its URL and its certificate.
func ExampleListen() {
	var server peer.Server[*peer.Conn] // yours is from peer.NewServer
	certificate, err := tls.LoadX509KeyPair("fullchain.pem", "privkey.pem")
	if err != nil {
		log.Fatal(err)
	}

	server.WebDatagrams, err = webtransport.Listen(":4433", webtransport.Config{
		URL: "https://play.example.com:4433",
		TLS: &tls.Config{Certificates: []tls.Certificate{certificate}},
	})
	if err != nil {
		log.Fatal(err)
	}
}
