package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"text/tabwriter"

	"github.com/gamewire/gamewire/internal/inspect"
)

// tally counts the messages and bytes of all connections, for -summary.
type tally struct {
	mu   sync.Mutex
	rows map[tallyKey]*tallyRow
}

type tallyKey struct{ name, sender string }

type tallyRow struct {
	tallyKey
	count int64
	bytes int64 // with the messages' headers
}

func (t *tally) add(name, sender string, size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := tallyKey{name, sender}
	row := t.rows[key]
	if row == nil {
		row = &tallyRow{tallyKey: key}
		t.rows[key] = row
	}
	row.count++
	row.bytes += int64(size)
}

// write writes the rows, with the most bytes first.
func (t *tally) write(dst io.Writer, asJSON bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := slices.Collect(maps.Values(t.rows))
	slices.SortFunc(rows, func(a, b *tallyRow) int {
		return cmp.Or(cmp.Compare(b.bytes, a.bytes), cmp.Compare(a.name, b.name), cmp.Compare(a.sender, b.sender))
	})
	if asJSON {
		p := printer{dst: dst, json: true}
		p.open()
		p.list("summary", len(rows), func(i int) {
			p.name("name")
			p.buf = append(p.buf, inspect.Spell(rows[i].name, true)...)
			if rows[i].sender != "" {
				p.word("sender", rows[i].sender)
			}
			p.number("count", rows[i].count)
			p.number("bytes", rows[i].bytes)
		})
		p.end()
		return p.flush()
	}
	total := &tallyRow{tallyKey: tallyKey{name: "total"}}
	for _, row := range rows {
		total.count, total.bytes = total.count+row.count, total.bytes+row.bytes
	}
	table := tabwriter.NewWriter(dst, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "count\tbytes\taverage\t  message")
	for _, row := range append(rows, total) {
		label := inspect.Spell(row.name, false)
		if row.sender != "" {
			label += " from the " + row.sender
		}
		fmt.Fprintf(table, "%d\t%d\t%.1f\t  %s\n", row.count, row.bytes, float64(row.bytes)/float64(max(row.count, 1)), label)
	}
	return table.Flush()
}
