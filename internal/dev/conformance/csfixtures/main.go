// Command csfixtures gives the C# tests in internal/clients/csharp what only Go can make.
// Their build runs it.
//
//	csfixtures write DIR   write the test vectors and the snapshot traces there
//	csfixtures tls         serve TLS on loopback, print the port, and stop when the input ends
//	csfixtures ws          the same with a WebSocket
package main

import (
	"log"
	"os"
)

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 2 && args[0] == "write":
		check(os.MkdirAll(args[1], 0o777))
		saveVectors(args[1], "control")
		saveVectors(args[1], "datagrams")
		saveWaves(args[1])
		saveExtremes(args[1])
	case len(args) == 1 && args[0] == "tls":
		serveTLS()
	case len(args) == 1 && args[0] == "ws":
		serveWebSocket()
	default:
		log.Fatal("usage: csfixtures write DIR | tls | ws")
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
