package fingerprint_test

import (
	"testing"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/internal/fingerprint"
)

// leaves returns a fingerprint whose last part has those links, each to a part with
// the link's Part as its tag.
func leaves(links ...fingerprint.Link) string {
	var b fingerprint.Builder
	for i, link := range links {
		links[i].Part = b.Add(fingerprint.Part{Tags: []uint32{uint32(link.Part)}})
	}
	b.Add(fingerprint.Part{Tags: []uint32{0}, Links: links})
	return b.String()
}

func TestOnlySharedAndRequiredLinksCount(t *testing.T) {
	type link = fingerprint.Link
	ours := leaves(link{Key: 1, Part: 10}, link{Key: 2, Part: 20, Required: true})
	for theirs, want := range map[string]bool{
		leaves(link{Key: 2, Part: 20}, link{Key: 3, Part: 30}):                 false,
		leaves(link{Key: 2, Part: 20, Required: true}):                         false,
		leaves(link{Key: 2, Part: 20}, link{Key: 1, Part: 11}):                 true,
		leaves(link{Key: 1, Part: 10}):                                         true,
		leaves(link{Key: 2, Part: 20}, link{Key: 3, Part: 30, Required: true}): true,
	} {
		for _, pair := range [][2]string{{ours, theirs}, {theirs, ours}} {
			_, differs, fault := fingerprint.Compare(pair[0], pair[1])
			wiretest.Equal(t, nil, fault)
			wiretest.Equal(t, want, differs)
		}
	}
}

func TestBadFingerprints(t *testing.T) {
	const part = "\x01abcd\x00"
	for theirs, want := range map[string]error{
		"":                         cursor.ErrTruncated,
		"\x01":                     cursor.ErrTruncated,
		"\x02" + part:              cursor.ErrMalformed,
		"\x01\x00\x00":             cursor.ErrMalformed, // no tag
		"\x01\x02bbbbaaaa\x00":     cursor.ErrMalformed,
		"\x01\x01abcd\x01\x00\x01": cursor.ErrMalformed, // a link past the end
		"\x01" + part + "\x01abcd\x02\x02\x00\x03\x00": cursor.ErrMalformed, // one key twice
		"\x01\xff\xff\xff\xff\x07":                     cursor.ErrTruncated,
	} {
		for _, pair := range [][2]string{{leaves(), theirs}, {theirs, leaves()}} {
			_, _, fault := fingerprint.Compare(pair[0], pair[1])
			wiretest.ErrorIs(t, fault.Cause, want)
		}
	}
}

// The peer makes many parts that each match our one large part, which is then
// compared with every one of them.
func TestWorkIsBounded(t *testing.T) {
	const n = 2000
	var ours, theirs fingerprint.Builder
	var wide, toOurs, toTheirs []fingerprint.Link
	for i := range uint64(n) {
		wide = append(wide, fingerprint.Link{Key: i, Part: ours.Add(fingerprint.Part{Tags: []uint32{1}})})
	}
	for i := range uint64(n) {
		toOurs = append(toOurs, fingerprint.Link{Key: i, Part: 1})
		toTheirs = append(toTheirs, fingerprint.Link{Key: i, Part: theirs.Add(fingerprint.Part{Tags: []uint32{0, uint32(i + 1)}})})
	}
	ours.Add(fingerprint.Part{Tags: []uint32{0}, Links: wide})
	ours.Add(fingerprint.Part{Tags: []uint32{0}, Links: toOurs})
	theirs.Add(fingerprint.Part{Tags: []uint32{0}, Links: toTheirs})
	_, _, fault := fingerprint.Compare(ours.String(), theirs.String())
	if fault == nil {
		t.Fatal("the comparison was not cut short")
	}
	wiretest.ErrorIs(t, fault.Cause, cursor.ErrTooLarge)
}

// ring returns a fingerprint of n parts that each link to the next, and the last to the first.
func ring(n int, middleTag uint32) string {
	var b fingerprint.Builder
	for i := range n {
		part := fingerprint.Part{Tags: []uint32{0}, Links: []fingerprint.Link{{Part: (i + 1) % n}}}
		if i == n/2 {
			part.Tags[0] = middleTag
		}
		b.Fill(b.Reserve(), part)
	}
	return b.String()
}

func TestCyclesAreComparedWithinABoundedStack(t *testing.T) {
	for theirs, want := range map[string]bool{ring(3, 0): false, ring(3, 1): true} {
		_, differs, fault := fingerprint.Compare(ring(2, 0), theirs)
		wiretest.Equal(t, nil, fault)
		wiretest.Equal(t, want, differs)
	}
	_, _, fault := fingerprint.Compare(ring(2, 0), ring(20_001, 0))
	wiretest.ErrorIs(t, fault.Cause, cursor.ErrTooLarge)
}

func FuzzCompare(f *testing.F) {
	ours := leaves(fingerprint.Link{Key: 1, Part: 10}, fingerprint.Link{Key: 2, Part: 20, Required: true})
	f.Add(ours)
	f.Add(leaves())
	f.Fuzz(func(t *testing.T, theirs string) {
		_, differs, fault := fingerprint.Compare(ours, theirs)
		_, differsBack, faultBack := fingerprint.Compare(theirs, ours)
		if !differs && fault == nil {
			fingerprint.Summarize(ours, theirs)
		}
		wiretest.Equal(t, [2]bool{differs, fault == nil}, [2]bool{differsBack, faultBack == nil})
	})
}
