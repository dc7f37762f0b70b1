package fingerprint

import (
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
)

// workPerByte bounds a comparison. A peer could pair each of our parts with each of
// its own, while honest versions pair each part with very few.
const workPerByte = 16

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
	match := c.parts(len(c.ours)-1, len(c.theirs)-1)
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

// parts reports whether two parts match. It follows our links only, so the peer
// cannot deepen the recursion.
func (c *comparison) parts(i, j int) bool {
	if c.matched[pair{i, j}] {
		return true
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
			match = c.parts(link.Part, other.Part)
			if other.Required {
				unmet--
			}
		}
		if !match {
			c.path = append(c.path, link.Key)
			return false
		}
	}
	c.matched[pair{i, j}] = unmet == 0
	return unmet == 0
}
