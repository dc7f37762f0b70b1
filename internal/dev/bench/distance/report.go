package main

import (
	"fmt"
	"io"

	"github.com/gamewire/gamewire/internal/dev/netpath"
)

func printTables(w io.Writer, all []scenario) {
	fmt.Fprint(w, `
### A tick's cost: stream bytes / IP bytes / packets

| game | path | **ours, down** | **ours, up** | Acks alone a second | by hand, down | by hand, up | by hand ÷ ours, down: stream / IP |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: |
`)
	for _, s := range all {
		fmt.Fprintf(w, "| %s | %s | %v | %v | %.1f | %v | %v | %.2fx / %.2fx |\n", s.game.name, describe(s.path),
			s.ours.down, s.ours.up, s.ours.acksPerSec, s.byHand.down, s.byHand.up,
			s.byHand.down.stream/s.ours.down.stream, s.byHand.down.ip/s.ours.down.ip)
	}
	fmt.Fprint(w, `
### The age of the client's newest world, in ms: median / 99th percentile / longest

| game | path | **ours** | ticks that ours skipped | by hand |
| --- | --- | ---: | ---: | ---: |
`)
	for _, s := range all {
		fmt.Fprintf(w, "| %s | %s | %v | %d of %d | %v |\n", s.game.name, describe(s.path), s.ours.age, s.ours.skipped, len(s.game.ticks), s.byHand.age)
	}
}

func describe(p netpath.Path) string {
	if p.Rate == 0 {
		return p.RoundTrip.String()
	}
	return fmt.Sprintf("%v, %d kbit/s, %g%% loss", p.RoundTrip, p.Rate/1000, 100*p.Loss)
}

func (c cost) String() string { return fmt.Sprintf("%.1f / %.1f / %.2f", c.stream, c.ip, c.packets) }

func (a age) String() string {
	return fmt.Sprintf("%d / %d / %d", a.median.Milliseconds(), a.p99.Milliseconds(), a.longest.Milliseconds())
}
