package batch_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func TestBuilderAtItsLimits(t *testing.T) {
	for _, c := range []struct {
		budget int
		fit    batch.Batch
		next   int
		want   error
	}{
		{1200, sized(1177), 0, batch.ErrFull},
		{1200, sized(1167, 0), 0, batch.ErrFull},
		{1200, sized(1168), 0, batch.ErrFull},
		{1200, sized(0), 1177, batch.ErrFull},
		{1200, sized(), 1178, message.ErrTooLarge},
		{1200, sized(1177), 1178, message.ErrTooLarge},
		{13, sized(), 0, message.ErrTooLarge},
		{1 << 20, sized(make([]int, 255)...), 0, batch.ErrFull},
		{1 << 20, sized(32760), 32767, batch.ErrFull},
		{1 << 20, sized(), 32768, message.ErrTooLarge},
	} {
		b := batch.NewBuilder(c.budget)
		for _, e := range c.fit.Entries {
			wiretest.NoError(t, b.Add(e))
		}
		wiretest.ErrorIs(t, b.Add(sized(c.next).Entries[0]), c.want)
		wiretest.Equal(t, wiretest.Encode(t, c.fit), wiretest.Encode(t, b))
	}
	wiretest.RefusesToEncode(t, batch.NewBuilder(12), message.ErrTooLarge)
	wiretest.RefusesToEncode(t, batch.NewBuilder(-1), message.ErrTooLarge)
}

func builderTakesWhatFits(t *rapid.T) {
	budget := rapid.SampledFrom([]int{13, 100, 1200, 70_000}).Draw(t, "budget")
	builder, model := batch.NewBuilder(budget), []batch.Entry{}
	fits := func(entries ...batch.Entry) bool {
		wire, err := batch.Batch{Entries: entries}.MarshalBinary()
		return err == nil && len(wire) <= budget
	}
	t.Repeat(map[string]func(*rapid.T){
		"add": func(t *rapid.T) {
			e := entries(min(budget, 33_000)).Draw(t, "entry")
			switch err := builder.Add(e); {
			case !fits(e):
				wiretest.Fails(t, err, message.ErrTooLarge)
			case !fits(append(slices.Clip(model), e)...):
				wiretest.ErrorIs(t, err, batch.ErrFull)
			default:
				wiretest.NoError(t, err)
				model = append(model, e)
			}
		},
		"flush": func(t *rapid.T) {
			want := wiretest.Encode(t, batch.Batch{Entries: model})
			wiretest.Equal(t, want, wiretest.Encode(t, builder))
			wiretest.Equal(t, [2]int{len(model), len(want)}, [2]int{builder.Len(), builder.Size()})
			if rapid.Bool().Draw(t, "reset") {
				builder.Reset()
				model = nil
			}
		},
	})
}
