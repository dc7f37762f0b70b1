// Command rpg is the server of a tiny role-playing game, run as a live one: players log in with
// a token, survive a broken connection, and are given notice of a deploy. live.go has all of that,
// and unity and web have the clients' share. docs/sessions.md explains it.
package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/gamewire/gamewire/stream/ws"
)

func main() {
	db := &accounts{delay: 200 * time.Millisecond}
	for _, name := range []string{"Knight", "Wizard"} {
		token := rand.Text()
		db.add(token, name)
		fmt.Printf("The %s has the token %s\n", name, token)
	}

	tcp, err := net.Listen("tcp", "localhost:7777")
	if err != nil {
		log.Fatal(err)
	}
	browsers := ws.NewListener("localhost:*", "127.0.0.1:*", "[::1]:*")
	go func() { log.Fatal(ws.NewHTTPServer("localhost:8000", browsers).ListenAndServe()) }()

	deploy, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(deploy, stop) // so that a second signal ends the process at once
	log.Print(run(deploy, db, tcp, browsers))
}
