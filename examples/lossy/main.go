// Lossy shows what datagrams are for. Two players watch one world over links that lose packets. The
// one on the stream sees it freeze and jump, and the one on datagrams does not.
//
//	go run ./examples/lossy -loss 0.05
//
// To do the same in your game, copy the line that sets Server.Datagrams. link.go only makes the
// links bad.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"log"
	"net"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

const (
	tickTime = time.Second / 30
	width    = 40
	// A player is late if its world is this many ticks old. With no loss, it is two or three.
	lateTicks = 6
)

func main() {
	loss := flag.Float64("loss", 0.05, "the `share` of the server's packets that are lost")
	length := flag.Duration("time", 30*time.Second, "how long to play")
	flag.Parse()
	if *loss < 0 || *loss > 0.3 {
		log.Fatal("-loss must be from 0 to 0.3")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if _, _, err := play(ctx, os.Stdout, link{loss: *loss}, int(*length/tickTime)); err != nil {
		log.Fatal(err)
	}
}

// play runs the game for that many ticks, and returns in how many each player was late.
func play(ctx context.Context, screen io.Writer, bad link, ticks int) (lateOnStream, lateOnDatagrams int, err error) {
	streamOnly := newServer()
	onStream, err := connect(ctx, streamOnly, bad)
	if err != nil {
		return 0, 0, err
	}
	defer onStream.close()

	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		return 0, 0, err
	}
	withDatagrams := newServer()
	withDatagrams.Datagrams = bad.wrapSocket(socket) // this is the only difference
	onDatagrams, err := connect(ctx, withDatagrams, bad)
	if err != nil {
		return 0, 0, err
	}
	defer onDatagrams.close()

	source := snapshot.NewSource[World]()
	ticker := time.NewTicker(tickTime)
	defer ticker.Stop()
	for tick := 1; tick <= ticks; tick++ {
		<-ticker.C
		world := worldAt(tick)
		err := errors.Join(onStream.update(world.Tick), onDatagrams.update(world.Tick))
		if ctx.Err() != nil {
			break
		}
		audience := append(streamOnly.Conns(), withDatagrams.Conns()...)
		if err := errors.Join(err, peer.BroadcastSnapshot(source, audience, &world)); err != nil {
			return 0, 0, err
		}

		if tick > 1 {
			fmt.Fprint(screen, "\x1b[3A") // moves up three lines, to draw over the last frame
		}
		fmt.Fprintf(screen, "server    %s\n%v\n%v\n", draw(world), onStream, onDatagrams)
	}
	return onStream.late, onDatagrams.late, nil
}

func worldAt(tick int) World {
	column := tick % (2 * width)
	return World{Tick: uint32(tick), Ball: uint8(min(column, 2*width-column))}
}

func draw(world World) string {
	return "|" + strings.Repeat(" ", int(world.Ball)) + "O" + strings.Repeat(" ", width-int(world.Ball)) + "|"
}

func newServer() *peer.Server[*peer.Conn] {
	return peer.NewServer(Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
}

// player is a client, with the server that it is connected to.
type player struct {
	client                 *peer.Client
	clientLoop, serverLoop *peer.Loop
	world                  World // the newest that it has
	late                   int   // ticks
}

// connect starts a server behind a bad link, and a client of it.
func connect(ctx context.Context, server *peer.Server[*peer.Conn], bad link) (*player, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &player{client: peer.NewClient(Protocol), serverLoop: server.Start(ctx, bad.wrapListener(listener))}
	peer.OnSnapshot(p.client, func(world *World, _, _ iter.Seq[snapshot.Entity]) { p.world = *world })
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err == nil {
		p.clientLoop, err = p.client.Start(ctx, conn)
	}
	if err != nil {
		p.serverLoop.Close()
		return nil, err
	}
	return p, nil
}

// update runs the handlers of both ends.
func (p *player) update(tick uint32) error {
	err := errors.Join(p.serverLoop.Drain(), p.clientLoop.Drain())
	if p.world.Tick > 0 && tick-p.world.Tick >= lateTicks {
		p.late++
	}
	return err
}

func (p *player) String() string {
	way := "stream"
	if p.client.UsesDatagrams() {
		way = "datagrams"
	}
	return fmt.Sprintf("%-9s %s late in %d ticks", way, draw(p.world), p.late)
}

func (p *player) close() {
	p.clientLoop.Close()
	p.serverLoop.Close()
}
