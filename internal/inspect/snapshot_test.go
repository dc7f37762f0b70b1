package inspect_test

import (
	"math"
	"regexp"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/inspect"
	"github.com/gamewire/gamewire/internal/inspect/internal/camp"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/message/snapshot"
)

// worldMessages returns a full snapshot and three changes. The last two have the same baseline.
func worldMessages(t wiretest.TB) (messages []message.Message) {
	source, replica, viewer := snapshot.NewSource[camp.World](), snapshot.NewReplica[camp.World](), new(snapshot.Viewer)
	for tick, units := range [][]camp.Unit{{{ID: -1, X: 1.5}}, {{ID: 2}}, {{ID: 2, X: 1}}, {{ID: 2, X: 2}}} {
		world := camp.World{Teams: map[uint64]camp.Team{math.MaxUint64: {Units: units}}, Flags: []camp.Flag{{Up: true, Wind: 4}}, Round: 7, Ground: strings.Repeat(".", 40)}
		wiretest.NoError(t, source.Publish(&world))
		data := source.Append(nil, viewer)
		seq, err := replica.Apply(data, new(camp.World))
		if wiretest.NoError(t, err); tick < 2 {
			viewer.Ack(seq)
		}
		messages = append(messages, message.Message{Class: 1, Flag: 1, Content: data})
	}
	return messages
}

func TestSnapshots(t *testing.T) {
	const (
		team = "18446744073709551615"
		rest = `]}] Flags=[{Up=true Wind=4}] Ground="................"...+24 Round=7}`
	)
	wiretest.Equal(t, []string{
		`World seq=1 baseline=none came=[Teams[` + team + `] ...+1] {Teams=[` + team + `:{Units=[{ID=-1 X=1.5}` + rest,
		`World seq=2 baseline=1 came=[Teams[` + team + `].Units[2]] went=[Teams[` + team + `].Units[-1]] {Teams=[` + team + `:{Units=[{ID=2 X=0}` + rest,
		`World seq=3 baseline=2 {Teams=[` + team + `:{Units=[{ID=2 X=1}` + rest,
		`World seq=4 baseline=2 {Teams=[` + team + `:{Units=[{ID=2 X=2}` + rest,
	}, describe(t, load(t, camp.Schema), inspect.Options{Short: 1}, worldMessages(t)...))
}

func TestASnapshotAfterAnInput(t *testing.T) {
	sent := worldMessages(t)
	wrapped := message.Message{Class: 255, Flag: 26, Content: append([]byte{9, 0, 0, 0, 1, 1}, sent[0].Content...)}
	lines := describe(t, load(t, camp.Schema), inspect.Options{}, wrapped, sent[1])
	wiretest.Equal(t, []string{"World input=9 seq=1 ", "World seq=2 baseline"}, []string{lines[0][:20], lines[1][:20]})
}

func TestSnapshotsThatCannotBeApplied(t *testing.T) {
	sent := worldMessages(t)
	cut := message.Message{Class: 1, Flag: 1, Content: sent[1].Content[:5]}
	lines := describe(t, load(t, camp.Schema), inspect.Options{}, sent[1], sent[0], sent[0], sent[2], cut, sent[2], sent[1])
	for i, want := range []string{
		`^World note="the capture starts after this snapshot's baseline.*" content=0x\w+$`,
		`^World seq=1 `,
		`^World note="it is no newer than`,
		`^World note="the capture lacks this snapshot's baseline; the last that could be applied was 1"`,
		`^World error=".*World.* at byte .*" content=0x\w{10}$`,
		`^World note="this snapshot's baseline did not fit the schema, or`,
		`^World seq=2 `,
	} {
		if !regexp.MustCompile(want).MatchString(lines[i]) {
			t.Errorf("got %s\nwant %s", lines[i], want)
		}
	}
}

func TestCaptureIsNotBlamedForABaselineThatDidNotFit(t *testing.T) {
	sent := worldMessages(t)
	sent[0].Content = sent[0].Content[:5]
	line := describe(t, load(t, camp.Schema), inspect.Options{}, sent[:2]...)[1]
	if want := "baseline did not fit the schema"; !strings.Contains(line, want) {
		t.Errorf("got %s\nwant %s", line, want)
	}
}

func TestUnknownExtensionsInASnapshot(t *testing.T) {
	older := strings.NewReplacer(`"ext": 3`, `"ext": 8`, `"ext": 5`, `"ext": 9`).Replace(camp.Schema)
	line := describe(t, load(t, older), inspect.Options{JSON: true}, worldMessages(t)[0])[0]
	// Where an unknown list is reported depends on the form that the source picks.
	if !strings.Contains(line, `"World.$ext5"`) || !strings.Contains(line, `$ext3"`) {
		t.Errorf("%s lacks extension 3 or 5", line)
	}
}

func TestExtensionThatASnapshotLacksIsZero(t *testing.T) {
	const spare = `"extensions": [{"name": "Spare", "ext": 1, "type": {"kind": "array", "length": 65, "elem": {"kind": "struct", "name": "Gear"}}}],`
	const gear = `{"id": "Gear", "fields": [
		{"name": "Name", "type": {"kind": "string"}}, {"name": "Seal", "type": {"kind": "bytes", "count": "fixed", "length": 2}},
		{"name": "Made", "type": {"kind": "time"}}, {"name": "Worn", "type": {"kind": "optional", "elem": {"kind": "bool"}}},
		{"name": "Uses", "type": {"kind": "int8"}}]},`
	newer := strings.NewReplacer(`"id": "Unit",`, `"id": "Unit",`+spare, `"structs": [`, `"structs": [`+gear).Replace(camp.Schema)
	line := describe(t, load(t, newer), inspect.Options{Short: 1}, worldMessages(t)[0])[0]
	if want := `Spare=[{Name="" Seal=0x0000 Made=0001-01-01T00:00:00Z Worn=nil Uses=0} ...+64]`; !strings.Contains(line, want) {
		t.Errorf("got %s\nwant %s", line, want)
	}
}
