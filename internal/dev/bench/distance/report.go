package main

import (
	"fmt"
	"io"

	"github.com/gamewire/gamewire/internal/dev/netpath"
)

func printTables(w io.Writer, all []scenario) {
	fmt.Fprint(w, `
### A tick's cost: stream bytes / IP bytes / packets

| game | path | **ours, down** | **ours, up** | Acks alone a second | datagrams, down | datagrams, up | by hand, down | by hand, up | by hand ÷ ours, down: stream / IP |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |
`)
	for _, s := range all {
		if s.download == "" { // or the packets are not all the game's
			fmt.Fprintf(w, "| %v | %v | %v | %.1f | %v | %v | %v | %v | %.2fx / %.2fx |\n", s,
				s.ours.down, s.ours.up, s.ours.acksPerSec, s.datagrams.down, s.datagrams.up, s.byHand.down, s.byHand.up,
				s.byHand.down.stream/s.ours.down.stream, s.byHand.down.ip/s.ours.down.ip)
		}
	}
	fmt.Fprint(w, `
### The age of the client's newest world, in ms: median / 99th percentile / longest

| game | path | **ours** | longest gap | ticks missed | **datagrams** | longest gap | ticks missed | by hand | longest gap | ticks missed |
| --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |
`)
	for _, s := range all {
		freshness := func(r result) string {
			if r.stalled {
				return "stalled | |"
			}
			return fmt.Sprintf("%v | %d | %.1f%%", r.age, r.longestGap.Milliseconds(), 100*float64(r.skipped)/float64(len(s.game.ticks)))
		}
		fmt.Fprintf(w, "| %v | %s | %s | %s |\n", s, freshness(s.ours), freshness(s.datagrams), freshness(s.byHand))
	}
	fmt.Fprint(w, `
### Shares of the link: the game / a TCP download

| game | path | **ours** | **datagrams** | by hand |
| --- | --- | ---: | ---: | ---: |
`)
	for _, s := range all {
		if s.download != "" {
			fmt.Fprintf(w, "| %v | %s | %s | %s |\n", s, s.ours.shares(), s.datagrams.shares(), s.byHand.shares())
		}
	}
}

func (r result) shares() string {
	return fmt.Sprintf("%.0f%% / %.0f%%", 100*r.gameShare, 100*r.downloadShare)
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
