package snapshot

import "sort"

// arrivals lists the rows of the newest state whose keys an earlier state lacks. Nearly all the
// feeds that are behind ask about the same earlier state, so they share the list.
type arrivals struct {
	since *published
	rows  []arrival
	stamp uint64 // counts the lists, so that a state can remember what it was found to hold
}

type arrival struct{ table, start int }

// keyReturns reports whether some key is in first and in newest, but not in between.
func (h *history) keyReturns(first, between, newest *published) bool {
	if h.arrivals.since != between {
		h.listArrivals(between, newest)
	}
	if first.checkedStamp != h.arrivals.stamp {
		first.checkedStamp = h.arrivals.stamp
		first.hasArrival = h.hasArrival(first, newest)
	}
	return first.hasArrival
}

func (h *history) hasArrival(first, newest *published) bool {
	for _, row := range h.arrivals.rows {
		t := &h.tables[row.table]
		key := newest.Tables[row.table].Words[row.start:]
		words := first.Tables[row.table].Words
		_, found := sort.Find(rowCount(t, words), func(i int) int { return compareKeys(t.Keys, key, words[i*t.Words:]) })
		if found {
			return true
		}
	}
	return false
}

func (h *history) listArrivals(since, newest *published) {
	h.arrivals = arrivals{since: since, rows: h.arrivals.rows[:0], stamp: h.arrivals.stamp + 1}
	for i := 1; i < len(h.tables); i++ {
		for start := range entitiesOnlyIn(&h.tables[i], newest.Tables[i].Words, since.Tables[i].Words) {
			h.arrivals.rows = append(h.arrivals.rows, arrival{i, start})
		}
	}
}
