//go:build linux

// Cpu measures the CPU time that a server needs for a game: gamewire on TCP, WebSocket and
// datagrams, Colyseus, and a bare socket loop. docs/performance.md has the game, the method and the results.
//
// It needs Linux, and Node 22.18 or later for Colyseus. Run it in its own folder:
//
//	npm ci --ignore-scripts --prefix colyseus && go generate ./... && go run .
package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"regexp"
	"slices"
	"time"
)

// The servers.
const (
	bare        = "bare"
	onTCP       = "tcp"
	onSessions  = "sessions" // TCP, with a ResumeWindow
	onWebSocket = "websocket"
	onDatagrams = "datagrams"
	colyseus    = "colyseus"
)

// What the players are sent.
const (
	shared = "shared" // their room's whole world
	views  = "views"  // the entities near them
	fixed  = "fixed"  // the same 38 bytes on every tick
)

type row struct {
	players       int
	world, server string
}

func (r row) String() string { return fmt.Sprintf("%d/%s/%s", r.players, r.world, r.server) }

func rowsOf(players int) []row {
	rows := []row{{players, fixed, bare}}
	for _, world := range []string{shared, views} {
		for _, server := range []string{onTCP, onSessions, onWebSocket, onDatagrams, colyseus} {
			rows = append(rows, row{players, world, server})
		}
	}
	return rows
}

func main() {
	if server := os.Getenv(serverVariable); server != "" {
		serve(server, os.Args[1])
		return
	}
	var s settings
	flag.StringVar(&s.node, "node", "node", "the Node.js `program` that runs Colyseus")
	flag.DurationVar(&s.warmUp, "warm", 3*time.Second, "how long each server plays before it is measured")
	flag.DurationVar(&s.length, "time", 5*time.Second, "how long each server is measured")
	rounds := flag.Int("rounds", 1, "how often the rows are run, in turn; each row's median run is shown")
	pattern := flag.String("run", "", "run only the rows that match this `regexp`, such as 300/shared/tcp or 3000/fixed/bare")
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*pattern)
	if err != nil {
		log.Fatal(err)
	}
	rows := slices.DeleteFunc(append(rowsOf(300), rowsOf(3000)...), func(r row) bool { return !wanted.MatchString(r.String()) })
	if len(rows) == 0 || *rounds < 1 {
		log.Fatal("-run and -rounds leave nothing to run")
	}

	runs := map[row][]result{}
	for range *rounds {
		for _, r := range rows {
			got, err := measure(r, s)
			if err != nil {
				log.Fatalf("%v: %v", r, err)
			}
			log.Printf("%v: %v for each update", r, got.perUpdate)
			runs[r] = append(runs[r], got)
		}
	}
	report(os.Stdout, rows, runs)
}

// report writes a table in Markdown.
func report(w io.Writer, rows []row, runs map[row][]result) {
	fmt.Fprintln(w, "| Players | World | Server | Share of a core | µs an update | Times bare | Ticks received | Inputs handled | Bytes an update | Peak MiB |")
	fmt.Fprintln(w, "| ---: | --- | --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	saturated := false
	for _, r := range rows {
		got := median(runs[r])
		ratio := ""
		if floor, ok := runs[row{r.players, fixed, bare}]; ok {
			ratio = fmt.Sprintf("%.2f", got.perUpdate.Seconds()/median(floor).perUpdate.Seconds())
		}
		fmt.Fprintf(w, "| %d | %s | %s | %.1f%% | %.1f | %s | %.0f%% | %.0f%% | %.0f | %d |\n", r.players, r.world, r.server,
			100*got.core, 1e6*got.perUpdate.Seconds(), ratio, 100*got.ticks, 100*got.inputs, got.bytes, got.peakMiB)
		saturated = saturated || min(got.ticks, got.inputs) < 0.95
	}
	if saturated {
		fmt.Fprintln(w, "\nWhere ticks or inputs are under 95%, the server or the machine was saturated. Compare the time for an update there.")
	}
}

func median(runs []result) result {
	slices.SortFunc(runs, func(a, b result) int { return cmp.Compare(a.perUpdate, b.perUpdate) })
	return runs[len(runs)/2]
}
