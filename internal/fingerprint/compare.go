package fingerprint

import (
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
)

// workPerByte bounds a comparison. A peer could pair each of our parts with each of
// its own, while honest versions pair each part with very few.
const workPerByte = 16

// spareDepth helps to bound the stack. If our links form a cycle, a peer can lead the
// comparison around it once for each of its own parts, while an honest one goes about once.
const spareDepth = 1000

// Compare reports whether two fingerprints differ. If so, path has the keys of the
// links that lead from our last part to the first part that does not match theirs.
func Compare(ours, theirs string) (path []uint64, differs bool, fault *cursor.Fault) {
	if ours == theirs {
		return nil, false, nil
	}
	c := comparison{matched: map[pair]bool{}, work: workPerByte * (len(ours) + len(theirs))}
	c.ours, fault = parse(ours)
	if fault != nil {
		return nil, false, fault
	}
	c.theirs, fault = parse(theirs)
	if fault != nil {
		return nil, false, fault
	}
	match := c.parts(len(c.ours)-1, len(c.theirs)-1, 0)
	if c.work < 0 {
		return nil, false, cursor.Faultf(cursor.ErrTooLarge, "comparing its %d bytes takes too many steps", len(theirs))
	}
	slices.Reverse(c.path)
	return c.path, !match, nil
}

type comparison struct {
	ours, theirs []parsed
	matched      map[pair]bool
	work         int      // steps left
	path         []uint64 // from the mismatch back up
}

// parts reports whether two parts match. A pair that leads back to itself matches unless
// something else on the way does not, which ends the whole comparison.
func (c *comparison) parts(i, j, depth int) bool {
	if c.matched[pair{i, j}] {
		return true
	}
	c.matched[pair{i, j}] = true
	if depth > spareDepth+2*len(c.ours) {
		c.work = -1
	}
	ours, theirs := &c.ours[i], &c.theirs[j]
	c.work -= len(ours.Tags) + len(ours.Links)
	sharesTag := slices.ContainsFunc(ours.Tags, func(tag uint32) bool {
		_, found := slices.BinarySearch(theirs.Tags, tag)
		return found
	})
	if c.work < 0 || !sharesTag {
		return false
	}
	unmet := theirs.required
	for _, link := range ours.Links {
		other, found := theirs.link(link.Key)
		match := !link.Required
		if found {
			match = c.parts(link.Part, other.Part, depth+1)
			if other.Required {
				unmet--
			}
		}
		if !match {
			c.path = append(c.path, link.Key)
			return false
		}
	}
	return unmet == 0
}
