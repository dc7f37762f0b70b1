package snapshot_test

import (
	"fmt"
	"log"

	"github.com/gamewire/gamewire/internal/dev/traces"
	"github.com/gamewire/gamewire/message/snapshot"
)

// These stand for your own types. World has a //wire:snapshot directive, and a Walker's
// ID is tagged wire:"key".
type (
	World  = traces.Crowd
	Walker = traces.Walker
)

func Example() {
	source := snapshot.NewSource[World]() // on the server
	var viewer snapshot.Viewer            // there too, one for each receiver

	replica := snapshot.NewReplica[World]() // on the receiver
	var seen World

	world := World{Walkers: make([]Walker, 100)}
	for tick := range 4 {
		for i := range world.Walkers {
			world.Walkers[i] = Walker{ID: uint32(i), X: float32(i * tick), Z: float32(i)}
		}

		if err := source.Publish(&world); err != nil {
			log.Fatal(err)
		}
		packet := source.Append(nil, &viewer)

		if seq, err := replica.Apply(packet, &seen); err == nil {
			viewer.Ack(seq) // after seq has travelled back
		}
		fmt.Println(len(packet), "bytes:", seen.Walkers[2])
	}
	// Output:
	// 120 bytes: {2 0 0 2}
	// 191 bytes: {2 2 0 2}
	// 6 bytes: {2 4 0 2}
	// 6 bytes: {2 6 0 2}
}

// The receiver falls behind after the first tick, and is ready again on the fifth.
func ExampleFeed() {
	source, replica := snapshot.NewSource[World](), snapshot.NewReplica[World]()
	var feed snapshot.Feed
	send := func(packet []byte) {
		if len(packet) == 0 {
			return
		}
		var seen World
		if _, err := replica.Apply(packet, &seen); err != nil {
			log.Fatal(err)
		}
		fmt.Println(seen.Walkers)
	}

	for tick, ready := range []bool{true, false, false, false, true} {
		if err := source.Publish(&World{Walkers: []Walker{{ID: 1, X: float32(tick)}}}); err != nil {
			log.Fatal(err)
		}
		send(source.Offer(nil, &feed))
		if ready {
			send(feed.Append(nil))
		}
	}
	// Output:
	// [{1 0 0 0}]
	// [{1 4 0 0}]
}

// On a transport that has both a reliable channel and datagrams, no player can be locked out.
func ExampleFeed_AppendUnreliable() {
	source, replica := snapshot.NewSource[World](), snapshot.NewReplica[World]()
	var feed snapshot.Feed
	channel := func(name string) func([]byte) {
		return func(packet []byte) {
			if seq, err := replica.Apply(packet, new(World)); err == nil {
				fmt.Println(name, len(packet), "bytes")
				feed.Ack(seq) // after seq has travelled back
			}
		}
	}
	sendReliably, sendDatagram := channel("reliably:"), channel("datagram:")

	world := traces.Walk(400, 1)[0]
	for range 3 {
		if err := source.Publish(&world); err != nil {
			log.Fatal(err)
		}
		if packet := source.Offer(nil, &feed); len(packet) > 0 {
			sendReliably(packet)
		}
		if packet := feed.AppendUnreliable(nil, 1200); len(packet) > 0 {
			sendDatagram(packet)
		} else {
			sendReliably(feed.Append(nil))
		}
	}
	// Output:
	// reliably: 2174 bytes
	// datagram: 3 bytes
	// datagram: 3 bytes
}

func ExampleReplica_Came() {
	source, replica := snapshot.NewSource[World](), snapshot.NewReplica[World]()
	var viewer snapshot.Viewer
	var seen World
	for _, walkers := range [][]Walker{{{ID: 7}, {ID: 3}}, {{ID: 7}, {ID: 8}}} {
		if err := source.Publish(&World{Walkers: walkers}); err != nil {
			log.Fatal(err)
		}
		if _, err := replica.Apply(source.Append(nil, &viewer), &seen); err != nil {
			log.Fatal(err)
		}
		for entity := range replica.Came() {
			fmt.Println("spawn", entity.Key)
		}
		for entity := range replica.Went() {
			fmt.Println("despawn", entity.Key)
		}
	}
	// Output:
	// spawn 3
	// spawn 7
	// spawn 8
	// despawn 3
}

// A recording from commit d6cb0cb may hold plain snapshots, which only Go's replica reads.
// Playing it through a new source gives one that every client reads.
func Example_convertRecording() {
	recording := [][]byte{{0x00, 0x01, 0xc0, 0x00}, {0x80, 0x02, 0x00}}

	replica, source := snapshot.NewReplica[World](), snapshot.NewSource[World]()
	var feed snapshot.Feed
	var world World
	for _, old := range recording {
		if _, err := replica.Apply(old, &world); err != nil {
			log.Fatal(err)
		}
		if err := source.Publish(&world); err != nil {
			log.Fatal(err)
		}
		source.Offer(nil, &feed)
		converted := feed.Append(nil)
		fmt.Printf("% x\n", converted)
	}
	// Output:
	// 00 01 e0
	// 00 02 60
}

// One letter of a long name changes. With Patches, the rest of the name is not sent again.
func ExampleViewer_patches() {
	source := snapshot.NewSource[traces.Battle]()
	plain, patched := &snapshot.Viewer{}, &snapshot.Viewer{Patches: true}
	replicas := map[*snapshot.Viewer]*snapshot.Replica[traces.Battle]{
		plain:   snapshot.NewReplica[traces.Battle](),
		patched: snapshot.NewReplica[traces.Battle](),
	}
	send := func(viewer *snapshot.Viewer) (size int) {
		packet := source.Append(nil, viewer)
		seq, err := replicas[viewer].Apply(packet, new(traces.Battle))
		if err != nil {
			log.Fatal(err)
		}
		viewer.Ack(seq)
		return len(packet)
	}

	for level := range 2 {
		name := fmt.Sprint("Sir Bedevere the Wise, Knight of the Round Table, level ", level)
		if err := source.Publish(&traces.Battle{Fighters: []traces.Fighter{{ID: 1, Name: name}}}); err != nil {
			log.Fatal(err)
		}
		fmt.Println(send(plain), "bytes, or", send(patched), "with patches")
	}
	// Output:
	// 64 bytes, or 64 with patches
	// 64 bytes, or 10 with patches
}
