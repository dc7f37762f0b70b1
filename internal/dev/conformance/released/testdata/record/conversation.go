package main

import (
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"iter"
	"log"
	"math/rand/v2"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/conformance/released"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/newer"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

var controlNames = map[byte]string{
	1: "Hello", 2: "Query", 3: "Fingerprint", 4: "Welcome", 5: "Goodbye", 6: "Ping", 7: "Pong", 10: "Failure", 11: "Cancel", 16: "Ack",
}

// tap records the messages between a client and a server.
type tap struct {
	mu      sync.Mutex
	records []released.Record
	pending []released.Record // the declared values that were sent, and have not passed yet
}

// noted tells the tap that v is the next declared value to be sent, and returns v.
func noted[T any](t *tap, name string, v T) T {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pending = append(t.pending, released.Record{Name: name, Value: released.Describe(v)})
	return v
}

func (t *tap) forward(sender string, from, to net.Conn) {
	defer to.Close()
	for {
		m := make([]byte, 6)
		if _, err := io.ReadFull(from, m); err != nil {
			return
		}
		m = append(m, make([]byte, binary.LittleEndian.Uint32(m[2:]))...)
		_, err := io.ReadFull(from, m[6:])
		check(err)
		t.record(sender, m)
		to.Write(m)
	}
}

func (t *tap) record(sender string, m []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var record released.Record
	if name, ok := controlNames[m[1]]; ok && m[0] == 255 {
		record.Name = "peer." + name
	} else {
		record = t.pending[0]
		t.pending = t.pending[1:]
	}
	if record.Name == "Realm" {
		record.Form = form(m[6:])
		record.Seq = uint32(binary.BigEndian.Uint16(m[6:]) & 0x7fff)
	}
	record.Sender = sender
	record.Hex = hex.EncodeToString(m)
	t.records = append(t.records, record)
}

// settle lets what was sent arrive and be answered, so that the recording has a clear order.
func settle() { time.Sleep(200 * time.Millisecond) }

// conversation has every control message. The client is newer than the server, since only
// then does the server ask for its fingerprint.
func conversation() []released.Record {
	var t tap
	server := peer.NewServer(realm.Protocol, func(c *peer.Conn) (*peer.Conn, error) { return c, nil }, nil)
	peer.Handle(server, func(c *peer.Conn, _ realm.Say) error {
		return peer.Send(c, noted(&t, "Say", realm.Say{Text: "well met, Zoë", Shout: true}))
	})
	peer.HandleCallLater(server, func(_ *peer.Conn, buy realm.Buy, reply *peer.Reply[realm.Receipt]) {
		switch buy.Ware {
		case "sword":
			reply.Send(noted(&t, "Receipt", realm.Receipt{Price: -450, Gift: realm.Sword{Damage: 12, Rune: 3}, Note: "thanks"}))
		case "moon":
			reply.Fail(peer.Refusal("not for sale"))
		}
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(err)
	ctx := context.Background()
	go server.Serve(ctx, listener)
	far, err := net.Dial("tcp", listener.Addr().String())
	check(err)
	near, conn := net.Pipe()
	go t.forward("client", near, far)
	go t.forward("server", far, near)

	client := peer.NewClient(newer.Protocol)
	peer.OnSnapshot(client, func(*newer.Realm, iter.Seq[snapshot.Entity], iter.Seq[snapshot.Entity]) {})
	check(client.Connect(ctx, conn))
	settle()
	check(peer.Send(client, noted(&t, "Say", newer.Say{Text: "hail", Shout: true})))
	settle()
	for _, ware := range []string{"sword", "moon", "patience"} {
		ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
		_, err := peer.Call(ctx, client, noted(&t, "Buy", newer.Buy{Ware: ware, Count: 300}))
		cancel()
		log.Printf("buying %s: %v", ware, err)
	}
	settle()

	source := snapshot.NewSource[realm.Realm]()
	r := rand.New(rand.NewPCG(3, 4))
	var w *realm.Realm
	for turn := range 4 {
		if turn < 2 {
			w = noisy(r)
		} else {
			advance(w, turn)
		}
		check(peer.BroadcastSnapshot(source, server.Conns(), noted(&t, "Realm", w)))
		settle()
	}
	server.Conns()[0].Kick("closing time")
	log.Print(client.Wait())
	return t.records
}
