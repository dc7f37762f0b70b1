package fingerprint

import (
	"cmp"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
)

// workPerByte bounds a comparison. A peer could pair each of our parts with each of
// its own, while honest versions pair each part with very few.
const workPerByte = 16

// Compare returns the key of the first link from our last part that does not
// match theirs, if there is one.
func Compare(ours, theirs string) (key uint64, differs bool, fault *cursor.Fault) {
	if ours == theirs {
		return 0, false, nil
	}
	c := comparison{matched: map[[2]int]bool{}, work: workPerByte * (len(ours) + len(theirs))}
	if c.ours, fault = parse(ours); fault != nil {
		return 0, false, fault
	}
	if c.theirs, fault = parse(theirs); fault != nil {
		return 0, false, fault
	}
	key, match := c.parts(len(c.ours)-1, len(c.theirs)-1)
	if c.work < 0 {
		return 0, false, cursor.Faultf(cursor.ErrTooLarge, "comparing its %d bytes takes too many steps", len(theirs))
	}
	return key, !match, nil
}

type comparison struct {
	ours, theirs []parsed
	matched      map[[2]int]bool
	work         int // steps left
}

// noKey stands for a difference that is under none of our links.
const noKey = ^uint64(0)

// parts compares two parts, and on a mismatch returns the key of our link to it. It
// follows our links only, so the peer cannot deepen the recursion.
func (c *comparison) parts(i, j int) (key uint64, match bool) {
	if c.matched[[2]int{i, j}] {
		return 0, true
	}
	ours, theirs := &c.ours[i], &c.theirs[j]
	c.work -= len(ours.Tags) + len(ours.Links)
	sharesTag := slices.ContainsFunc(ours.Tags, func(tag uint32) bool {
		_, found := slices.BinarySearch(theirs.Tags, tag)
		return found
	})
	if c.work < 0 || !sharesTag {
		return noKey, false
	}
	unmet := theirs.required
	for _, link := range ours.Links {
		at, found := slices.BinarySearchFunc(theirs.Links, link.Key, func(l Link, key uint64) int { return cmp.Compare(l.Key, key) })
		if match = !link.Required; found {
			_, match = c.parts(link.Part, theirs.Links[at].Part)
			if theirs.Links[at].Required {
				unmet--
			}
		}
		if !match {
			return link.Key, false
		}
	}
	c.matched[[2]int{i, j}] = unmet == 0
	return noKey, unmet == 0
}
