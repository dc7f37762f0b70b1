package shapes

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var unions = model.Unions{
	reflect.TypeFor[Item]():   {1: Sword{}, 2: &Scroll{}, 3: &Coin{}, 4: Junk{}, 300: Chest{}, 2147483647: Gem{}},
	reflect.TypeFor[Loot]():   {1: Junk{}, 7: Coin{}},
	reflect.TypeFor[Event]():  {1: Raid{}, 2: Truce{}},
	reflect.TypeFor[Meal]():   {1: Cached{}},
	reflect.TypeFor[Term]():   {1: Sum{}, 2: Amount(0), 3: new(Symbol), 4: Negated{}, 5: Fire, 6: Truth(false)},
	reflect.TypeFor[Object](): {1: Error{}, 2: number{}},
}

var messages = unions.Messages(
	&Numbers{}, &Texts{}, &Lists{}, &Snapshot{}, &Empty{}, &Extended{}, &Entity{}, &Awkward{},
	&OpenRoom{}, &EnterRoom{}, &LeaveRoom{}, &ListRooms{}, &Response{}, &Entered{}, &RoomInfo{}, &RoomList{},
	&Scalars{}, &Enums{}, &Pointers{}, &Maps{}, &Unions{}, &Large{}, &Question{}, &Answer{}, &Arena{},
	&Varints{}, &Zigzags{}, &BigEndian{}, &Steps{}, &Reach{}, &Limits{}, &Handshake{}, &RCON{},
	&Optionals{}, &Required{}, &Squad{}, &Realm{}, &Places{}, &Hungry{}, &Keywords{},
	&Clock{}, &Choices{}, &Holder{}, &Packed{}, &Army{}, &Values{},
	&Twig{}, &Chain{}, &Satchel{}, &Dialogue{}, &Formula{}, &Meeting{}, &Veteran{}, &Registry{}, &Medal{},
)

func messageNamed(t wiretest.TB, name string) model.Message {
	t.Helper()
	i := slices.IndexFunc(messages, func(m model.Message) bool { return m.Name == name })
	if i < 0 {
		t.Fatalf("no message is named %q", name)
	}
	return messages[i]
}

func modelOf(c model.Codec) model.Message { return unions.Messages(c)[0] }

// bytesOf returns the model's encoding of v.
func bytesOf(t wiretest.TB, m model.Message, v model.Value) []byte {
	t.Helper()
	content, f := m.Encode(v)
	wiretest.Equal(t, model.Fault{}, f)
	return content
}

// drawer returns a source of the model's values. Rapid can shrink the choices that it
// makes itself, but favours small ones, which leave most values nearly empty. So three
// times in four it only chooses a seed.
func drawer(t *rapid.T) model.Drawer {
	if seed := rapid.Uint64().Draw(t, "seed"); seed%4 != 0 {
		return model.Seeded(seed ^ rapid.Uint64().Draw(t, "more seed")<<20)
	}
	return model.Drawer{Pick: func(n int) int { return rapid.IntRange(0, n-1).Draw(t, "pick") }}
}

var properties = func() wiretest.Properties {
	all := wiretest.Properties{}
	for _, m := range messages {
		all[m.Name] = func(t *rapid.T) {
			err := m.Check(drawer(t))
			// Damage can make a Hungry's padding read as thousands of large elements. The decoder
			// rightly refuses those, but the model has no memory budget to compare with.
			if err != nil && m.Name == "Hungry" && strings.Contains(err.Error(), "past the budget") {
				t.Skip("the damaged input is past the memory budget")
			}
			wiretest.NoError(t, err)
		}
	}
	return all
}()

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

func FuzzUnmarshal(f *testing.F) {
	for i, m := range messages {
		f.Add(uint8(i), bytesOf(f, m, m.Sample()))
	}
	f.Fuzz(func(t *testing.T, pick uint8, content []byte) {
		// Longer inputs could reach the memory budget, which the model lacks.
		m := messages[int(pick)%len(messages)]
		wiretest.NoError(t, m.CheckDecoding(m.New(m.Sample()), content[:min(len(content), 2048)]))
	})
}

// nearMisses returns content cut at every length, and with each byte changed in turn.
// It stops at 1 KiB, past which the samples have only Hungry's padding.
func nearMisses(content []byte) (all [][]byte) {
	for i, b := range content[:min(len(content), 1024)] {
		all = append(all, content[:i], slices.Concat(content[:i], []byte{b + 1}, content[i+1:]), slices.Concat(content[:i], []byte{0xff}, content[i+1:]))
	}
	return append(all, content)
}

// cuts returns content cut at every length up to 1 KiB. The cut is each one's only fault.
func cuts(content []byte) (all [][]byte) {
	for end := range min(len(content), 1024) {
		all = append(all, content[:end])
	}
	return all
}

func TestEveryCutAndChangedByte(t *testing.T) {
	for _, m := range messages {
		t.Run(m.Name, func(t *testing.T) {
			used := m.New(m.Zero())
			for _, content := range nearMisses(bytesOf(t, m, m.Sample())) {
				wiretest.NoError(t, m.CheckDecoding(used, content))
			}
			for _, content := range cuts(bytesOf(t, m, m.Sample())) {
				wiretest.NoError(t, m.CheckOneFault(content))
			}
		})
	}
}

func TestZeroValues(t *testing.T) {
	for _, m := range messages {
		wiretest.NoError(t, m.CheckEncoding(m.Zero()))
		wiretest.NoError(t, m.CheckDecoding(m.New(m.Sample()), bytesOf(t, m, m.Zero())))
	}
}

func TestEveryMessageIsModelled(t *testing.T) {
	text, err := os.ReadFile("wire.json")
	wiretest.NoError(t, err)
	var declared struct{ Messages []struct{ Name string } }
	wiretest.NoError(t, json.Unmarshal(text, &declared))
	var want, got []string
	for _, m := range declared.Messages {
		if m.Name != "NoReply" { // which is not generated
			want = append(want, m.Name)
		}
	}
	for _, m := range messages {
		got = append(got, m.Name)
	}
	wiretest.Equal(t, want, got, cmpopts.SortSlices(func(a, b string) bool { return a < b }))
}
