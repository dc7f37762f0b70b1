// Command distance plays games to a player who is far away, over real TCP and UDP, and prints what
// they cost and how old the player's world was. It needs Linux. docs/performance.md gives the method.
//
//	go run ./distance [-traces DIR] [-run REGEXP] [-length DURATION] [-seed N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"net"
	"net/netip"
	"os"
	"regexp"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gamewire/gamewire/internal/dev/bench/distance/tunnel"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/traces"
)

// A scenario is a game on a path, and in the end what each contender made of it.
type scenario struct {
	game game
	path netpath.Path
	// download is the congestion control of a TCP download that shares the path, or empty.
	download string

	ours, datagrams, byHand result
}

func (s scenario) String() string {
	name := s.game.name + " | " + describe(s.path)
	if s.download != "" {
		name += ", beside " + s.download
	}
	return name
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
	fight := shooterWithFight()
	for _, loss := range []float64{0, 0.05} {
		all = append(all, scenario{game: fight, path: narrowPath(200, loss)})
	}
	for _, download := range []string{"cubic", "bbr"} {
		all = append(all, scenario{game: calm, path: narrowPath(200, 0), download: download})
	}
	return all
}

func main() {
	dir := flag.String("traces", "", "play crowd, football and cubes.csv.gz in this `folder`, in place of made-up traces")
	length := flag.Duration("length", 90*time.Second, "end each game after this long, which is at least a second")
	seed := flag.Uint64("seed", 1, "seed of the paths' loss and jitter")
	pattern := flag.String("run", "", "play only the scenarios whose game and path match this `regexp`, such as kbit or fight")
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*pattern)
	check(err)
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
	all := slices.DeleteFunc(scenarios(games), func(s scenario) bool { return !wanted.MatchString(s.String()) })
	if len(all) == 0 {
		log.Fatal("-run leaves nothing to play")
	}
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
	failures := make([]error, 3*len(all))
	started := 0
	start := func(s scenario, c contender, r *result) {
		failure := &failures[started]
		started++
		group.Go(func() {
			var err error
			*r, err = playInTunnel(s, c)
			if err != nil {
				*failure = fmt.Errorf("%v: %w", s, err)
			}
		})
		time.Sleep(7 * time.Millisecond) // so that the games' ticks do not fall together
	}
	for i, s := range all {
		start(s, throughPeer, &all[i].ours)
		start(s, withDatagrams, &all[i].datagrams)
		start(s, byHand, &all[i].byHand)
	}
	group.Wait()
	return errors.Join(failures...)
}

const gamePort, downloadPort = 7000, 7001

func playInTunnel(s scenario, c contender) (result, error) {
	t, err := tunnel.Open(s.path)
	if err != nil {
		return result{}, err
	}
	defer t.Close()
	listener, err := net.Listen("tcp4", netip.AddrPortFrom(t.Listen, gamePort).String())
	if err != nil {
		return result{}, err
	}
	defer listener.Close()
	dial := func() (net.Conn, error) {
		return net.DialTimeout("tcp4", netip.AddrPortFrom(t.Dial, gamePort).String(), patience)
	}
	l := link{listener, dial, t.Traffic}
	if s.download != "" {
		return playBesideDownload(s, c, l, t)
	}
	return play(s.game, c, l)
}
