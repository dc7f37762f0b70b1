// Player is the released Go client's side of interop_test.go, which describes what it does and
// prints. It is built in a checkout of the release, and so uses only what that had.
package main

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"iter"
	"log"
	"net"
	"os"

	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/message/snapshot"
	"github.com/gamewire/gamewire/stream/peer"
)

func main() {
	ctx := context.Background()
	client := peer.NewClient(realm.Protocol)
	peer.On(client, func(say realm.Say) { show("Say", say) })
	peer.OnSnapshot(client, func(terrain *realm.Terrain, _, _ iter.Seq[snapshot.Entity]) { show("Terrain", terrain) })
	peer.OnSnapshot(client, func(world *realm.Realm, came, went iter.Seq[snapshot.Entity]) {
		show("Realm", world)
		fmt.Println("units", countUnits(came), countUnits(went))
	})
	conn, err := net.Dial("tcp", net.JoinHostPort(os.Args[1], os.Args[2]))
	check(err)
	check(client.Connect(ctx, conn))

	receipt, err := peer.Call(ctx, client, realm.Buy{Ware: "sword", Count: 300})
	check(err)
	show("Receipt", receipt)
	_, err = peer.Call(ctx, client, realm.Buy{Ware: "moon"})
	var refusal peer.Refusal
	if errors.As(err, &refusal) {
		fmt.Println("refused", string(refusal))
	}
	check(peer.Send(client, realm.Say{Text: "hail, 勇者", Shout: true}))

	err = client.Wait()
	var end *peer.RemoteError
	if !errors.Is(err, peer.ErrKicked) || !errors.As(err, &end) {
		log.Fatal(err)
	}
	fmt.Println("kicked", end.Text)
	if client.RTT() > 0 {
		fmt.Println("pinged")
	}
}

func show(name string, v encoding.BinaryMarshaler) {
	content, err := v.MarshalBinary()
	check(err)
	fmt.Printf("%s %x\n", name, content)
}

func countUnits(entities iter.Seq[snapshot.Entity]) (count int) {
	for entity := range entities {
		if entity.List == "Realm.Units" {
			count++
		}
	}
	return count
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
