package fingerprint

import "slices"

// Summary says which of our messages a compatible version lacks, or declares otherwise. It
// takes at most two bytes for each of ours, whatever the peer has sent. A nil Summary
// stands for our own version.
type Summary struct {
	lacking, different []uint16 // ascending results of RouteKey
}

// Has reports whether the version has our message with that route.
func (s *Summary) Has(class, flag uint8) bool {
	return s == nil || !holds(s.lacking, class, flag)
}

// HasExactly reports whether the version also declares it as we do.
func (s *Summary) HasExactly(class, flag uint8) bool {
	return s == nil || s.Has(class, flag) && !holds(s.different, class, flag)
}

func holds(routes []uint16, class, flag uint8) bool {
	_, found := slices.BinarySearch(routes, uint16(RouteKey(class, flag)))
	return found
}

// Summarize describes theirs, which has passed [Compare]. It visits the same pairs of parts
// as that did, so it is bounded in the same way.
func Summarize(ours, theirs string) *Summary {
	ourParts, _ := parse(ours)
	theirParts, _ := parse(theirs)
	ourRoot, theirRoot := ourParts[len(ourParts)-1], theirParts[len(theirParts)-1]
	different := differentPairs(ourParts, theirParts)

	s := new(Summary)
	for _, link := range ourRoot.Links {
		if link.Key > RouteKey(255, 255) {
			break
		}
		if other, found := theirRoot.link(link.Key); !found {
			s.lacking = append(s.lacking, uint16(link.Key))
		} else if different[pair{link.Part, other.Part}] {
			s.different = append(s.different, uint16(link.Key))
		}
	}
	return s
}

// A pair is the indexes of one of our parts and one of theirs.
type pair struct{ ours, theirs int }

// differentPairs returns the pairs that are not alike, and all that lead to one of those.
func differentPairs(ours, theirs []parsed) map[pair]bool {
	root := pair{len(ours) - 1, len(theirs) - 1}
	parents := map[pair][]pair{root: nil}
	var unlike []pair
	for queue := []pair{root}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if !alike(ours[at.ours], theirs[at.theirs]) {
			unlike = append(unlike, at)
		}
		for _, link := range ours[at.ours].Links {
			other, found := theirs[at.theirs].link(link.Key)
			if !found {
				continue
			}
			child := pair{link.Part, other.Part}
			if _, seen := parents[child]; !seen {
				queue = append(queue, child)
			}
			parents[child] = append(parents[child], at)
		}
	}

	different := map[pair]bool{}
	for ; len(unlike) > 0; unlike = unlike[1:] {
		if at := unlike[0]; !different[at] {
			different[at] = true
			unlike = append(unlike, parents[at]...)
		}
	}
	return different
}

// alike reports whether two parts say the same, leaving aside what they link to. One may
// have more tags than the other, as it does if it knows more names for the same thing.
// It takes time in line with ours alone.
func alike(ours, theirs parsed) bool {
	sharedTags := 0
	for _, tag := range ours.Tags {
		if _, found := slices.BinarySearch(theirs.Tags, tag); found {
			sharedTags++
		}
	}
	sharedLinks := 0
	for _, link := range ours.Links {
		if _, found := theirs.link(link.Key); found && !isLaterCheck(link.Key) {
			sharedLinks++
		}
	}
	return sharedTags == min(len(ours.Tags), len(theirs.Tags)) && sharedLinks == ours.meaningful && sharedLinks == theirs.meaningful
}
