// Command bench times gamewire beside other libraries and hand-written code, and
// prints the times and their ratios as Markdown tables.
//
//	go run . [-run REGEXP] [-rounds N] [-seed N] [-traces DIR]
package main

import (
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"
)

var seed = flag.Uint64("seed", 1, "seed of the random inputs")

// newRandom returns the source of one input, the same for the same -seed.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(*seed, 0)) }

func suites() []suite {
	return slices.Concat(readSuites(), writeSuites(), singleSuites(), valueSuites(), rpgSuites(), treeSuites(), batchSuites(), frameSuites(),
		routeSuites(), layoutSuites(), sendSuites(), serveSuites(), connectionSuites(), webSocketSuites(), sessionSuites(), pathSuites(), snapshotSuites())
}

// clientSuites come last, so that a missing toolchain costs no other table.
func clientSuites() (all []clientSuite) {
	all = append(all, csharpSuites()...)
	all = append(all, typescriptSuites()...)
	return all
}

func main() {
	run := flag.String("run", "", "run only the suites whose name matches this `regexp`")
	rounds := flag.Int("rounds", 30, "how often each contender is timed")
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	log.SetFlags(0)
	wanted, err := regexp.Compile(*run)
	if err != nil {
		log.Fatal(err)
	}
	if *profile != "" {
		check(pprof.StartCPUProfile(must(os.Create(*profile))))
		defer pprof.StopCPUProfile()
	}

	fmt.Printf("%s %s/%s, %d cores\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.GOMAXPROCS(0))
	report := func(name string, measure func(rounds int, sample time.Duration) (result, error)) {
		if !wanted.MatchString(name) {
			return
		}
		result, err := measure(max(*rounds, 1), 8*time.Millisecond)
		if err != nil {
			log.Fatal(err)
		}
		result.print(os.Stdout)
	}
	if wanted.MatchString("snapshot-bytes") {
		printSnapshotSizes(os.Stdout)
	}
	for _, s := range suites() {
		report(s.name, s.measure)
	}
	for _, s := range clientSuites() {
		report(s.name, s.measure)
	}
	if wanted.MatchString(replicaSizesName) {
		if err := printReplicaSizes(os.Stdout); err != nil {
			log.Fatal(err)
		}
	}
}

// check stops at an error: every input is valid, so none is expected.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
