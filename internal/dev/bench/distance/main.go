// Command distance plays games to a player who is far away, over real TCP, and prints what they
// cost and how old the player's world was. It needs Linux. docs/performance.md gives the method.
//
//	go run ./distance [-traces DIR] [-length DURATION] [-seed N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/netip"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/tunnel"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/traces"
)

// A scenario is a game on a path, and in the end what each contender made of it.
type scenario struct {
	game         game
	path         netpath.Path
	ours, byHand result
}

func clearPath(ms int) netpath.Path {
	return netpath.Path{RoundTrip: time.Duration(ms) * time.Millisecond}
}

func narrowPath(ms int, loss float64) netpath.Path {
	return netpath.Path{RoundTrip: time.Duration(ms) * time.Millisecond, Jitter: 5 * time.Millisecond, Loss: loss, Rate: 256_000}
}

func scenarios(games []game) (all []scenario) {
	calm := calmShooter()
	for _, g := range append(games, calm) {
		for _, ms := range []int{2, 100, 160} {
			all = append(all, scenario{game: g, path: clearPath(ms)})
		}
	}
	for _, ms := range []int{100, 200} {
		for _, loss := range []float64{0, 0.02, 0.05} {
			all = append(all, scenario{game: calm, path: narrowPath(ms, loss)})
		}
	}
	return append(all, scenario{game: shooterWithFight(), path: narrowPath(200, 0)})
}

func main() {
	dir := flag.String("traces", "", "play crowd, football and cubes.csv.gz in this `folder`, in place of made-up traces")
	length := flag.Duration("length", 90*time.Second, "end each game after this long, which is at least a second")
	seed := flag.Uint64("seed", 1, "seed of the paths' loss and jitter")
	flag.Parse()
	log.SetFlags(0)
	if *length < time.Second {
		log.Fatal("-length must be at least 1s")
	}
	check(tunnel.Isolate())

	games, credit := madeUpTraces(), "The traces are made up."
	if *dir != "" {
		recorded, err := recordedTraces(*dir)
		check(err)
		games, credit = recorded, traces.Credit
	}
	all := scenarios(games)
	for i := range all {
		all[i].game = all[i].game.cutTo(*length)
		all[i].path.Seed = *seed
	}
	congestion, err := os.ReadFile("/proc/sys/net/ipv4/tcp_congestion_control")
	check(err)
	fmt.Printf("%s, %d cores, TCP with %s%s\n", runtime.Version(), runtime.GOMAXPROCS(0), congestion, credit)
	check(playAll(all))
	printTables(os.Stdout, all)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// playAll plays the scenarios side by side, since each mostly sleeps.
func playAll(all []scenario) error {
	var group sync.WaitGroup
	failures := make([]error, 2*len(all))
	started := 0
	start := func(s *scenario, c contender, r *result) {
		failure := &failures[started]
		started++
		group.Go(func() {
			var err error
			*r, err = playOverTCP(s.game, c, s.path)
			if err != nil {
				*failure = fmt.Errorf("%s, %s: %w", s.game.name, describe(s.path), err)
			}
		})
		time.Sleep(7 * time.Millisecond) // so that the games' ticks do not fall together
	}
	for i := range all {
		start(&all[i], throughPeer, &all[i].ours)
		start(&all[i], byHand, &all[i].byHand)
	}
	group.Wait()
	return errors.Join(failures...)
}

func playOverTCP(g game, c contender, path netpath.Path) (result, error) {
	const port = 7000
	t, err := tunnel.Open(path)
	if err != nil {
		return result{}, err
	}
	defer t.Close()
	listener, err := net.Listen("tcp4", netip.AddrPortFrom(t.Listen, port).String())
	if err != nil {
		return result{}, err
	}
	defer listener.Close()
	dial := func() (net.Conn, error) {
		return net.DialTimeout("tcp4", netip.AddrPortFrom(t.Dial, port).String(), patience)
	}
	return play(g, c, link{listener, dial, t.Traffic})
}
