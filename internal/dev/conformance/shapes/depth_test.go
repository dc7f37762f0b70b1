package shapes

import (
	"encoding/binary"
	"runtime"
	"slices"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/conformance/model"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	msg "github.com/gamewire/gamewire/message"
)

// nestings returns values that go that deep: through bodies, variants, and extension lists of each.
func nestings(depth int) []model.Codec {
	chain, sum, negated, pouch := new(Chain), Term(nil), Term(nil), Pouch{}
	for range depth {
		chain, sum, negated, pouch = &Chain{chain}, Sum{[]Term{sum}}, Negated{negated}, Pouch{Inner: Pouches{pouch}}
	}
	return []model.Codec{chain, &Formula{sum}, &Formula{negated}, &Satchel{Spare: pouch}}
}

// deepContents returns the contents of [nestings], at depths that no encoder would write.
func deepContents(depth int) [][]byte {
	counted := func(b []byte) []byte { return append(binary.AppendUvarint(nil, uint64(len(b))), b...) }
	list := func(id byte, value []byte) []byte {
		return append([]byte{id, 14}, counted(append([]byte{1}, value...))...)
	}
	chain, sum, negated, inner := []byte{0}, []byte{0}, []byte{0}, []byte{0}
	for range depth {
		chain = append([]byte{1}, counted(chain)...)
		sum = append([]byte{1}, counted(append([]byte{1}, sum...))...)
		negated = append([]byte{4}, counted(list(1, negated))...)
		inner = append([]byte{1}, counted(slices.Concat(make([]byte, 4), list(1, inner), list(3, []byte{0})))...)
	}
	return [][]byte{chain, sum, negated, slices.Concat(make([]byte, 5), list(1, inner), list(3, []byte{0}))}
}

func TestValuesNestToADepthOf100(t *testing.T) {
	in := newInspector(t)
	for i, v := range nestings(100) {
		m := modelOf(v)
		wiretest.Equal(t, deepContents(100)[i], wiretest.Encode(t, v))
		wiretest.NoError(t, m.CheckDecoding(m.New(m.Zero()), deepContents(100)[i]))
		in.check(m, deepContents(100)[i])
	}
	for i, v := range nestings(101) {
		m := modelOf(v)
		_, want := m.Encode(m.ValueOf(v))
		_, err := v.MarshalBinary()
		wiretest.ErrorIs(t, err, msg.ErrTooLarge)
		wiretest.Equal(t, want, model.FaultOf(err))

		for _, content := range [][]byte{deepContents(101)[i], deepContents(2000)[i]} {
			wiretest.ErrorIs(t, v.UnmarshalBinary(content), msg.ErrTooLarge)
			wiretest.NoError(t, m.CheckOneFault(content))
			in.check(m, content)
		}
	}
}

// Each has two ways back to itself, so a check that came too late would take 2^100 steps.
func TestACycleIsAQuickError(t *testing.T) {
	twig := &Twig{Children: make([]Twig, 2), ByName: map[string]Twig{}}
	twig.Next = twig
	twig.Children[0], twig.Children[1], twig.ByName[""] = *twig, *twig, *twig
	sum := Sum{make([]Term, 2)}
	sum.Terms[0], sum.Terms[1] = sum, sum
	satchel := &Satchel{Pouches: make([]Pouch, 1)}
	satchel.Spare.Sealed, satchel.Pouches[0].Sealed = satchel, satchel

	for _, v := range []model.Codec{twig, &Formula{sum}, satchel} {
		_, err := v.MarshalBinary()
		wiretest.ErrorIs(t, err, msg.ErrTooLarge)
	}
}

// Each level claims as many children as there are bytes left, and each child would take 48 bytes.
func TestNestedCountsStayWithinTheBudget(t *testing.T) {
	content := make([]byte, 60_000)
	for range 99 {
		child := append(binary.AppendUvarint(nil, uint64(len(content))), content...)
		content = slices.Concat([]byte{0}, binary.AppendUvarint(nil, uint64(len(child))), child)
	}
	took := allocatedBy(func() { wiretest.ErrorIs(t, new(Twig).UnmarshalBinary(content), msg.ErrTooLarge) })
	if took > int64(4<<20+32*len(content)) {
		t.Errorf("%d bytes took %d of memory", len(content), took)
	}
}

// A server rations a player by what is reported, and a long path to a fault is costly.
func TestADeepFaultIsReportedAtItsCost(t *testing.T) {
	tooDeep, deepest := deepContents(101)[3], deepContents(100)[3]
	var reported int64
	took := allocatedBy(func() { _, reported, _ = Satchel{}.WireDecodeWithin(tooDeep, 4<<20) })
	if took > reported {
		t.Errorf("it took %d bytes of memory, and reported %d", took, reported)
	}
	_, reported, err := Satchel{}.WireDecodeWithin(deepest, 4<<20)
	if err != nil || reported > 32<<10 {
		t.Errorf("a good value was charged %d bytes, with the error %v", reported, err)
	}
}

func allocatedBy(work func()) int64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int64(after.TotalAlloc - before.TotalAlloc)
}
