package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"

	"github.com/gamewire/gamewire/stream/ws"
)

// serveTLS has a certificate that no system trusts.
func serveTLS() {
	web := httptest.NewTLSServer(nil) // only for its certificate
	web.Close()
	listener, err := tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: web.TLS.Certificates})
	check(err)
	serve(listener, listener.Addr())
}

func serveWebSocket() {
	listener := ws.NewListener()
	serve(listener, httptest.NewServer(listener).Listener.Addr())
}

func serve(listener net.Listener, address net.Addr) {
	fmt.Println(address.(*net.TCPAddr).Port)
	go func() {
		for {
			conn, err := listener.Accept()
			check(err)
			go welcomeAndEcho(conn)
		}
	}()
	io.Copy(io.Discard, os.Stdin)
}

// welcomeAndEcho sends a Welcome, and then whatever it receives. A client skips its own Hello.
func welcomeAndEcho(conn net.Conn) {
	defer conn.Close()
	const welcome = "\xff\x04\x0d\x00\x00\x00" + "\x01" + "\x00\x00\x01\x00" + "\x88\x13\x00\x00" + "\x0c\x00\x00\x00"
	io.WriteString(conn, welcome)
	io.Copy(conn, conn)
}
