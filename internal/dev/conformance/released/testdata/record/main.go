// Record writes the vectors of testdata/d6cb0cb into the current folder. It must be built in
// a checkout of that commit, as the README beside the vectors shows.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"math/rand/v2"
	"os"

	"github.com/gamewire/gamewire/internal/dev/conformance/released"
	"github.com/gamewire/gamewire/internal/dev/conformance/released/realm"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

func main() {
	check(os.WriteFile("fingerprint.hex", fmt.Appendf(nil, "%x\n", realm.Protocol.Fingerprint), 0o644))
	save("changes.jsonl", changes())
	save("plain.jsonl", plain())
	save("padded.jsonl", padded())
	save("conversation.jsonl", conversation())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func save(name string, records []released.Record) {
	var out bytes.Buffer
	for _, record := range records {
		check(json.NewEncoder(&out).Encode(record))
	}
	check(os.WriteFile(name, out.Bytes(), 0o644))
}

// series records the snapshots of one viewer.
type series[T any] struct {
	name    string
	route   message.Route
	source  *snapshot.Source[T]
	viewer  snapshot.Viewer
	records []released.Record
}

func newRealmSeries() *series[realm.Realm] {
	return &series[realm.Realm]{name: "Realm", route: realm.Realm{}.WireRoute(), source: snapshot.NewSource[realm.Realm]()}
}

// send records a snapshot of v, and returns its sequence number.
func (s *series[T]) send(v *T) uint32 {
	check(s.source.Publish(v))
	content := s.source.Append(nil, &s.viewer)
	header := binary.LittleEndian.AppendUint32([]byte{s.route.Class, s.route.Flag}, uint32(len(content)))
	seq := uint32(len(s.records) + 1)
	s.records = append(s.records, released.Record{
		Sender: "server", Name: s.name, Form: form(content), Seq: seq,
		Hex: hex.EncodeToString(append(header, content...)), Value: released.Describe(v),
	})
	return seq
}

// form reads a snapshot's header as docs/wire-formats.md describes it.
func form(content []byte) string {
	at := 0
	bit := func() int {
		at++
		return int(content[(at-1)/8] >> (7 - (at-1)%8) & 1)
	}
	number := func() int {
		length := 0
		for bit() == 0 {
			length++
		}
		n := min(length, 1)
		for range length - 1 {
			n = n<<1 | bit()
		}
		return n
	}
	if bit() == 1 {
		return "plain, for a viewer with a baseline"
	}
	at = 16
	age := number()
	gap := number()
	switch {
	case age > 0:
		return fmt.Sprintf("change, age %d, gap %d", age, gap)
	case bit() == 1:
		return "full"
	}
	return "plain"
}

// changes is ordinary play, in which acknowledgements are late and one is lost.
func changes() []released.Record {
	s := newRealmSeries()
	w := calm()
	for turn := range 8 {
		seq := s.send(w)
		if seq != 5 {
			s.viewer.Ack(seq - 1)
		}
		advance(w, turn)
	}
	s.viewer.Ack(s.send(w))
	s.send(w)
	s.send(&realm.Realm{})
	return s.records
}

// plain has each form of plain snapshot, and then changes for which it is the first baseline
// and the second. At the end, both baselines are plain.
func plain() []released.Record {
	s := newRealmSeries()
	r := rand.New(rand.NewPCG(1, 2))
	for round := range 2 {
		w := noisy(r)
		s.viewer.Ack(s.send(w))
		for turn := range 3 {
			advance(w, 3*round+turn)
			s.viewer.Ack(s.send(w))
		}
	}
	// These two are plain because they share nothing with the last acknowledged state.
	w := noisy(r)
	first := s.send(w)
	advance(w, 0)
	second := s.send(w)
	s.viewer.Ack(first)
	s.viewer.Ack(second)
	advance(w, 1)
	s.send(w)
	return s.records
}

// padded has snapshots that end in zeros: for the memory of their rows, and for their number.
func padded() []released.Record {
	var t realm.Terrain
	s := &series[realm.Terrain]{name: "Terrain", route: t.WireRoute(), source: snapshot.NewSource[realm.Terrain]()}
	for id := range uint16(70) {
		t.Chunks = append(t.Chunks, realm.Chunk{ID: id + 1})
	}
	s.viewer.Ack(s.send(&t))
	s.records[0].Form += ", padded for memory"
	t.Chunks = t.Chunks[68:]
	s.viewer.Ack(s.send(&t))
	for id := range uint16(120) {
		t.Cells = append(t.Cells, realm.Cell{ID: id + 1})
	}
	s.send(&t)
	s.records[2].Form += ", padded to a bit for each added row"
	return s.records
}
