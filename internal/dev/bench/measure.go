package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"
)

// A suite is one table: the same contenders on several inputs.
type suite struct {
	name, title string
	inputs      []input
	ratios      []ratio
}

// A clientSuite times another language, and so needs more than Go.
type clientSuite struct {
	suite
	// prepare builds the suite's program, or says which toolchain is missing.
	prepare func() error
}

func (s clientSuite) measure(rounds int, sample time.Duration) (result, error) {
	if err := s.prepare(); err != nil {
		return result{}, fmt.Errorf("%s: %w", s.name, err)
	}
	return s.suite.measure(rounds, sample)
}

// An input is one column. It is built only when its turn comes, so that other
// inputs do not swell the heap and spare the allocating contenders their
// garbage collections.
type input struct {
	label string
	build func() race
}

// A race is the contenders on one input. One run of each does ops operations.
type race struct {
	ops        int
	contenders []contender
	stop       func()
}

// A contender's run returns a checksum of its results, which must equal every
// other's. Contenders of one name are settings of one peer; the best one counts.
type contender struct {
	name string
	run  func() int
	// figure, if set, gives the last run's result in place of its mean time.
	figure func() time.Duration
	// remote, if set, takes a sample in another process. See [external].
	remote func(atLeast time.Duration) score
}

func timed(name string, run func() int) contender { return contender{name: name, run: run} }

// A ratio compares one contender with the fastest of some others.
type ratio struct {
	ours    string
	against []string
}

func versus(ours string, against ...string) ratio { return ratio{ours, against} }

// A score is the cost of one operation. Go counts allocations, and other languages
// count bytes of garbage if they can.
type score struct {
	ns, allocs, garbage float64
	hasGarbage          bool
}

type result struct {
	suite
	names  []string
	scores []map[string]score // by input
}

func (s suite) measure(rounds int, sample time.Duration) (result, error) {
	res := result{suite: s}
	for _, in := range s.inputs {
		r := in.build()
		scores, err := r.measure(rounds, sample)
		if r.stop != nil {
			r.stop()
		}
		if err != nil {
			return res, fmt.Errorf("%s, %s: %w", s.name, in.label, err)
		}
		for _, c := range r.contenders {
			if !slices.Contains(res.names, c.name) {
				res.names = append(res.names, c.name)
			}
		}
		res.scores = append(res.scores, scores)
	}
	return res, nil
}

// measure times the contenders in turn, round after round, and takes each one's
// tenth percentile. A busy host only ever adds time, and not equally to all, so
// medians can come from unlike conditions.
func (r race) measure(rounds int, sample time.Duration) (map[string]score, error) {
	runtime.GC()
	want := r.contenders[0].run()
	for _, c := range r.contenders {
		if got := c.run(); got != want {
			return nil, fmt.Errorf("%s gives checksum %d, but %s gives %d", c.name, got, r.contenders[0].name, want)
		}
	}
	samples := make([][]score, len(r.contenders))
	for range rounds {
		// In a fixed order, garbage collections would keep falling on one contender.
		for _, i := range rand.Perm(len(r.contenders)) {
			samples[i] = append(samples[i], r.contenders[i].sample(r.ops, sample))
		}
	}
	scores := map[string]score{}
	for i, c := range r.contenders {
		slices.SortFunc(samples[i], func(a, b score) int { return cmp.Compare(a.ns, b.ns) })
		typical := samples[i][rounds/10]
		if best, ok := scores[c.name]; !ok || typical.ns < best.ns {
			scores[c.name] = typical
		}
	}
	return scores, nil
}

func (c contender) sample(ops int, atLeast time.Duration) score {
	if c.remote != nil {
		return c.remote(atLeast)
	}
	c.run() // warm the caches, and absorb the last contender's garbage
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start, done := time.Now(), 0
	for done == 0 || time.Since(start) < atLeast {
		c.run()
		done += ops
	}
	ns := float64(time.Since(start)) / float64(done)
	runtime.ReadMemStats(&after)
	if c.figure != nil {
		ns = float64(c.figure())
	}
	return score{ns: ns, allocs: float64(after.Mallocs-before.Mallocs) / float64(done)}
}
