package worlds

import (
	"bytes"
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/inspect"
	"github.com/gamewire/gamewire/message/snapshot"
)

// wiredump drives a replica from wire.json alone. It must accept what a generated replica
// does, and show the state as it shows that replica's value in the ordinary encoding, for
// which package shapes tests it.

func loadForInspection(t testing.TB, role string) *inspect.Protocol {
	text, err := os.ReadFile("wire.json")
	wiretest.NoError(t, err)
	protocol, err := inspect.Load(bytes.ReplaceAll(text, []byte(`"role": "snapshot"`), []byte(`"role": "`+role+`"`)))
	wiretest.NoError(t, err)
	return protocol
}

type inspected struct {
	Seq         uint32
	Baseline    *uint32
	Came, Went  []string
	Fields      json.RawMessage
	Note, Error string
}

// inspectorOf returns a function that describes each next content of that type.
func inspectorOf(t testing.TB, protocol *inspect.Protocol, name string) func([]byte) inspected {
	declared, err := protocol.Type(name)
	wiretest.NoError(t, err)
	direction := protocol.NewConversation().NewDirection(inspect.Options{JSON: true})
	return func(content []byte) (record inspected) {
		line, _ := direction.AppendAs([]byte("{"), declared, content)
		wiretest.NoError(t, json.Unmarshal(append(line, '}'), &record))
		return record
	}
}

var zeroLeaf = regexp.MustCompile(`^(null|false|0|"0*"|"0s"|"0001-01-01T00:00:00Z")$`)

// leaves adds each value within text that is not zero, by its path. A message leaves out
// some zero extensions that a snapshot has.
func leaves(all map[string]string, path string, text json.RawMessage) map[string]string {
	var members map[string]json.RawMessage
	var elements []json.RawMessage
	if text[0] == '{' && json.Unmarshal(text, &members) == nil {
		for name, member := range members {
			if !strings.HasPrefix(name, "_") { // wiredump shows a retired field, which a replica drops
				leaves(all, path+"."+name, member)
			}
		}
	} else if text[0] == '[' && json.Unmarshal(text, &elements) == nil {
		for _, element := range elements {
			path += "+"
			leaves(all, path, element)
		}
	} else if !zeroLeaf.Match(text) {
		all[path] = string(text)
	}
	return all
}

func TestInspectFollowsEveryWorld(t *testing.T) {
	asSnapshots, asMessages := loadForInspection(t, "snapshot"), loadForInspection(t, "message")
	for _, p := range pairings() {
		t.Run(p.String(), func(t *testing.T) {
			d := model.Seeded(1)
			source, replica, viewer := p.sender.newSource(), p.receiver.newReplica(), new(snapshot.Viewer)
			describe, describeValue := inspectorOf(t, asSnapshots, p.receiver.Name), inspectorOf(t, asMessages, p.receiver.Name)
			state := publishable(p.sender.Type, d.Value(p.sender.Type))
			var acknowledged *uint32
			for tick := range 15 {
				state = evolve(d, p.sender.Type, state)
				wiretest.NoError(t, source.publish(state))
				data := source.append(nil, viewer)
				if tick%4 == 2 {
					data = p.sender.asPlain(t, data, state)
				}
				for _, input := range [][]byte{data[:d.Pick(len(data))], data, data} {
					seq, err := replica.apply(input)
					got := describe(input)
					if wiretest.Equal(t, err != nil, got.Note+got.Error != ""); err != nil {
						continue
					}
					content, err := replica.value.MarshalBinary()
					wiretest.NoError(t, err)
					wiretest.Equal(t, leaves(map[string]string{}, "", describeValue(content).Fields), leaves(map[string]string{}, "", got.Fields))
					wiretest.Equal(t, seq, got.Seq)
					wiretest.Equal(t, len(slices.Collect(replica.came)), len(got.Came))
					wiretest.Equal(t, len(slices.Collect(replica.went)), len(got.Went))
					if got.Baseline != nil { // the source may send a full snapshot at any time
						wiretest.Equal(t, acknowledged, got.Baseline)
					}
					if tick%3 == 0 {
						viewer.Ack(seq)
						acknowledged = &seq
					}
				}
			}
		})
	}
}

func FuzzInspect(f *testing.F) {
	protocol := loadForInspection(f, "snapshot")
	for i, w := range worlds {
		source := w.newSource()
		wiretest.NoError(f, source.publish(publishable(w.Type, w.Sample())))
		full := source.append(nil, new(snapshot.Viewer))
		f.Add(uint8(i), full, full)
		f.Add(uint8(i), w.asPlain(f, full, publishable(w.Type, w.Sample())), full)
	}
	f.Fuzz(func(t *testing.T, pick uint8, first, second []byte) {
		w := worlds[int(pick)%len(worlds)]
		replica, describe := w.newReplica(), inspectorOf(t, protocol, w.Name)
		for _, input := range [][]byte{first, second} {
			if _, err := replica.apply(input); describe(input).Fields == nil && err == nil {
				t.Fatalf("%s from %x is not shown", w.Name, input)
			}
		}
	})
}
