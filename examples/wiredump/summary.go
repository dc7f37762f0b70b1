package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
)

// tally counts the messages and bytes of all connections, for -summary.
type tally struct {
	mu   sync.Mutex
	rows map[tallyKey]*tallyRow
}

type tallyKey struct {
	Name   string `json:"name"`
	Sender string `json:"sender,omitempty"`
}

type tallyRow struct {
	tallyKey
	Count int64 `json:"count"`
	Bytes int64 `json:"bytes"` // with the messages' headers
}

func (t *tally) add(name, sender string, size int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	key := tallyKey{name, sender}
	row := t.rows[key]
	if row == nil {
		row = &tallyRow{tallyKey: tallyKey{strings.Trim(fmt.Sprintf("%+q", name), `"`), sender}}
		t.rows[key] = row
	}
	row.Count++
	row.Bytes += int64(size)
}

// write writes the rows, with the most bytes first.
func (t *tally) write(dst io.Writer, asJSON bool) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	rows := slices.AppendSeq([]*tallyRow{}, maps.Values(t.rows))
	slices.SortFunc(rows, func(a, b *tallyRow) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Sender, b.Sender))
	})
	if asJSON {
		return json.NewEncoder(dst).Encode(map[string][]*tallyRow{"summary": rows})
	}
	total := &tallyRow{tallyKey: tallyKey{Name: "total"}}
	for _, row := range rows {
		total.Count, total.Bytes = total.Count+row.Count, total.Bytes+row.Bytes
	}
	table := tabwriter.NewWriter(dst, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "count\tbytes\taverage\t  message")
	for _, row := range append(rows, total) {
		if row.Sender != "" {
			row.Sender = " from the " + row.Sender
		}
		fmt.Fprintf(table, "%d\t%d\t%.1f\t  %s%s\n", row.Count, row.Bytes, float64(row.Bytes)/float64(max(row.Count, 1)), row.Name, row.Sender)
	}
	return table.Flush()
}
