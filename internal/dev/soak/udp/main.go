// Udp soaks a full session.Server on loopback, under loss, garbage and churn.
//
// Real clients send numbered, checksummed Data frames and the server echoes them.
// The run fails if a frame is corrupt, misattributed, repeated, reordered or lost
// by anything but the simulated loss, if a datagram is not accounted for, if a
// live player leaves, if joins and leaves do not pair up, or if heap or
// goroutines remain. It runs at a tenth of the size first, to compare the cost.
//
// Then one of 100 players floods a server that has the default limits, with each
// kind of datagram in turn. The run fails unless the others lose under 1% of
// their frames and their median round trip stays under 100 ms.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"runtime"
	"time"
)

// heapSlack allows for what the runtime keeps of goroutines that have ended.
const heapSlack = 512 << 10

func main() {
	players := flag.Int("players", 128, "players on the server, which they fill")
	duration := flag.Duration("duration", 10*time.Second, "how long traffic flows, half of it at each size")
	floods := flag.String("flood", "", "skip the soak, and run only the floods whose name matches this `regexp`")
	floodDuration := flag.Duration("flood-duration", 3*time.Second, "how long each flood lasts")
	readBuffer := flag.Int("flood-buffer", 0, "set the flooded server's receive buffer to this many `bytes`")
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*floods)
	if err == nil && *floods == "" {
		err = run(os.Stdout, *players, *duration)
	}
	if err == nil {
		err = runFloods(os.Stdout, wanted, floodSetup{seats: 100, rate: 20_000, duration: *floodDuration, readBuffer: *readBuffer})
	}
	if err != nil {
		log.Fatal("FAIL: ", err)
	}
}

func run(out io.Writer, players int, duration time.Duration) error {
	if players < 1 || duration <= 0 {
		return errors.New("-players and -duration must be above zero")
	}
	var costs []time.Duration
	for _, size := range []int{(players + 9) / 10, players} {
		heap, goroutines := liveHeap(), runtime.NumGoroutine()
		r, err := soak(size, duration/2)
		if err != nil {
			return fmt.Errorf("%d players: %w", size, err)
		}
		for end := time.Now().Add(patience); runtime.NumGoroutine() > goroutines && time.Now().Before(end); {
			time.Sleep(time.Millisecond)
		}
		heap, goroutines = liveHeap()-heap, runtime.NumGoroutine()-goroutines
		costs = append(costs, r.busy/time.Duration(r.sent))

		fmt.Fprintf(out, "%d players: %v a frame, echo included\n", size, costs[len(costs)-1])
		fmt.Fprintf(out, "  frames: %d sent = %d echoed + %d lost going + %d lost coming back\n", r.sent, r.echoed, r.lostUp, r.lostDown)
		fmt.Fprintf(out, "  server: %+v\n", r.stats)
		fmt.Fprintf(out, "  sessions: %d joined, left %v\n", r.joins, r.leaves)
		fmt.Fprintf(out, "  afterwards: heap %+d bytes, goroutines %+d\n", heap, goroutines)
		if err := checkLeftovers(heap, goroutines); err != nil {
			return fmt.Errorf("%d players: %w", size, err)
		}
	}
	fmt.Fprintf(out, "PASS: a frame costs %.2f times as much at full size\n", float64(costs[1])/float64(costs[0]))
	return nil
}

func checkLeftovers(heap, goroutines int) error {
	if heap > heapSlack || goroutines > 0 {
		return errors.New("heap or goroutines did not return to their start")
	}
	return nil
}

func liveHeap() int {
	runtime.GC()
	runtime.GC() // the second empties every sync.Pool
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}
