// Tcp soaks stream.Conn on loopback. Thousands of connections carry numbered,
// checksummed messages under split writes, read deadlines, stalled readers and
// abrupt closes. It runs at a tenth of the size first, to compare the cost.
//
// Then it soaks stream/peer, on stream.Serve, with as many players. They send such
// messages and make calls, and in the end leave, crash, are kicked in mid-send or are
// told of a shutdown. Each must get the right reason, and each join its leave.
//
// Last, it fills a server whose sessions resume, and resets every socket at one moment.
// All the players must be back within ten seconds, with no join or leave.
//
// It exits with status 1 if a healthy connection loses, repeats or reorders a
// message, if the wrong peers are dropped, if heap or goroutines stay above their
// start, or if the cost grows out of line. It needs two file descriptors for each
// connection.
//
// The command in the directory hostile adds players who attack the server.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"github.com/gamewire/gamewire/stream"
	"github.com/gamewire/gamewire/stream/peer"
)

// maxGrowth is how much more a message or a connection may cost at ten times the
// size. A cost that grew with the square would come to ten.
const maxGrowth = 2.5

type part struct {
	name string
	run  func(config, *result) error
}

var parts = []part{{"stream.Conn", runPairs}, {"stream/peer", runPlayers}, {"resume", runOutage}}

func main() {
	c := config{tick: 250 * time.Millisecond, grace: 30 * time.Second, window: 30 * time.Second, send: (*stream.Conn).Send, echo: peer.Send[Numbered]}
	flag.IntVar(&c.conns, "conns", 5000, "connections, each with a Conn at both ends")
	flag.DurationVar(&c.duration, "duration", 10*time.Second, "how long the traffic lasts at each size")
	only := flag.String("only", "", "run just one part: stream.Conn, stream/peer or resume")
	flag.Parse()
	chosen := slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return *only != "" && p.name != *only })
	if c.conns < 10*len(roles) || c.duration < time.Second || flag.NArg() > 0 || len(chosen) == 0 {
		fmt.Fprintf(os.Stderr, "usage: tcp [-conns %d or more] [-duration 1s or more] [-only PART]\n", 10*len(roles))
		os.Exit(2)
	}
	for _, p := range chosen {
		fmt.Println("==", p.name)
		c.run = p.run
		if err := compare(c, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "FAIL:", err)
			os.Exit(1)
		}
	}
	fmt.Println("PASS")
}

func compare(c config, out io.Writer) error {
	tenth := c
	tenth.conns /= 10
	var results [2]*result
	for i, c := range []config{tenth, c} {
		r, err := soak(c)
		r.print(out)
		if err != nil {
			return err
		}
		if r.outage > maxOutage {
			return fmt.Errorf("the last player took over %v to come back", maxOutage)
		}
		results[i] = r
	}
	small, large := results[0], results[1]
	cpu, heap := large.cpuPerMessage()/small.cpuPerMessage(), large.heapPerConn()/small.heapPerConn()
	fmt.Fprintf(out, "at ten times the size: CPU per message x%.2f, peak heap per connection x%.2f\n", cpu, heap)
	if cpu > maxGrowth || heap > maxGrowth {
		return errors.New("the cost grows out of line")
	}
	return nil
}

func (r *result) cpuPerMessage() float64 { return r.cpuSeconds / float64(r.messages.Load()) }
func (r *result) heapPerConn() float64   { return float64(r.peakHeap-r.before.heap) / float64(r.conns) }

func (r *result) print(out io.Writer) {
	fmt.Fprintf(out, "%d connections in %.1f s\n", r.conns, r.elapsed.Seconds())
	fmt.Fprintf(out, "  checked     %d messages, %.1f MB\n", r.messages.Load(), float64(r.bytes.Load())/1e6)
	fmt.Fprintf(out, "  ended       %d healthy, %d dropped as slow, %d abruptly, %d failed\n", r.healthy.Load(), r.dropped.Load(), r.broken.Load(), r.failed.Load())
	if r.splits.Load() > 0 {
		fmt.Fprintf(out, "  hardships   %d split writes, %d read timeouts, %d of them inside a message\n", r.splits.Load(), r.timeouts.Load(), r.timeoutsInside.Load())
	}
	if r.redials > 0 {
		fmt.Fprintf(out, "  outage      the last was back after %.1f s, with %d dials in all\n", r.outage.Seconds(), r.redials)
	}
	fmt.Fprintf(out, "  cost        %.1f µs of CPU per message, %.1f KB of peak heap per connection\n", r.cpuPerMessage()*1e6, r.heapPerConn()/1e3)
	fmt.Fprintf(out, "  heap        %d KB before, %d KB after\n", r.before.heap/1000, r.after.heap/1000)
	fmt.Fprintf(out, "  goroutines  %d before, %d after\n", r.before.goroutines, r.after.goroutines)
}
