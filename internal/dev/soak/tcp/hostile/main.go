// Hostile soaks a stream/peer server with players who keep to the protocol, but
// try to make it slow or large. Each kind plays in turn beside honest players, on
// loopback, against a new server that has the default settings and a game loop.
// For the kinds that misuse sessions, it also has a ResumeWindow.
// The server is a child process, so that its memory can be told from the players'.
//
// Each kind gets a line that says:
//
//   - what share of the ticks reached the honest players, on average and at worst.
//     Ticks are counted by the wall clock, so a stalled loop loses them too.
//   - how many of their calls were answered, and how long a newcomer took to join.
//   - the server's mean and longest tick, the most players and memory that it held, and how
//     much it logged. The memory is all that the Go runtime holds, garbage included, but no
//     socket's buffers. What is in use is the live heap and the stacks.
//   - how many times the hostile players attacked.
//
// It exits with status 1 if an honest player gets under 95% of the ticks, is
// disconnected or has a call go unanswered, if the newcomer cannot join, or if the
// memory passes the bound. For the kind "absent", only the memory in use counts.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"
)

// maxDuration keeps a run so short that a snapshot's first two bytes hold its whole
// sequence number, which saves the players from decoding it.
const maxDuration = 10 * time.Minute

func main() {
	serveIfChild()

	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	c := config{patience: 5 * time.Second}
	flag.IntVar(&c.honest, "honest", 100, "honest players")
	flag.IntVar(&c.hostile, "hostile", 256, "hostile players")
	flag.IntVar(&c.server.Addresses, "addresses", 1, "how many public addresses the server sees the hostile players come from; with 0, it sees loopback")
	flag.IntVar(&c.server.Entities, "entities", 5000, "entities in the world")
	flag.DurationVar(&c.duration, "duration", 10*time.Second, "how long each kind plays")
	maxMiB := flag.Int64("memory", 512, "the bound on the server's memory, in MiB")
	chosen := flag.String("kinds", strings.Join(names, ","), "the kinds of hostile player")
	flag.Parse()
	if c.honest < 1 || c.hostile < 1 || c.server.Entities < 1 || c.duration < time.Second || c.duration > maxDuration || flag.NArg() > 0 {
		exitWithUsage(fmt.Sprintf("the counts must be positive, and the duration from 1s to %v", maxDuration))
	}
	var playing []kind
	for name := range strings.SplitSeq(*chosen, ",") {
		i := slices.Index(names, name)
		if i < 0 {
			exitWithUsage(fmt.Sprintf("there is no kind %q", name))
		}
		playing = append(playing, kinds[i])
	}

	if !soakEach(c, playing, *maxMiB<<20, os.Stdout) {
		os.Exit(1)
	}
	fmt.Println("PASS")
}

func exitWithUsage(problem string) {
	fmt.Fprintln(os.Stderr, problem)
	flag.Usage()
	os.Exit(2)
}

// soakEach prints a line for each kind and then the faults, and reports whether there were none.
func soakEach(c config, playing []kind, maxMemory int64, out io.Writer) (passed bool) {
	const row = "%-18s %7s %7s %11s %9s %10s %13s %8s %9s %9s %9s %8s\n"
	fmt.Fprintf(out, row, "kind", "ticks", "worst", "calls", "newcomer", "mean tick", "longest tick", "players", "memory", "in use", "log", "attacks")
	var faults []string
	for _, k := range playing {
		r, err := soak(c, k)
		if err != nil {
			faults = append(faults, fmt.Sprintf("%s: %v", k.name, err))
			continue
		}
		newcomer := "failed"
		if r.newcomerErr == nil {
			newcomer = fmt.Sprintf("%d ms", r.newcomerTook.Milliseconds())
		}
		fmt.Fprintf(out, row, k.name,
			fmt.Sprintf("%.1f%%", 100*r.meanShare),
			fmt.Sprintf("%.1f%%", 100*r.worstShare),
			fmt.Sprintf("%d/%d", r.answered, r.calls),
			newcomer,
			fmt.Sprintf("%.1f ms", 1000*r.server.MeanTick.Seconds()),
			fmt.Sprintf("%d ms", r.server.LongestTick.Milliseconds()),
			fmt.Sprint(r.server.PeakPlayers),
			fmt.Sprintf("%d MiB", r.server.PeakMemory>>20),
			fmt.Sprintf("%d MiB", r.server.PeakInUse>>20),
			fmt.Sprintf("%d KiB", r.logged>>10),
			fmt.Sprint(r.attacks))
		for _, fault := range r.faults(maxMemory) {
			faults = append(faults, k.name+": "+fault)
		}
	}
	for _, fault := range faults {
		fmt.Fprintln(out, "FAIL:", fault)
	}
	return len(faults) == 0
}
