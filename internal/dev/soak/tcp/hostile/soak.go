package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// minShare is the share of the ticks that every honest player must get.
const minShare = 0.95

type config struct {
	honest, hostile int
	server          serverConfig
	duration        time.Duration
	// patience is how long to wait for what must happen: a join, a reply, the first attack.
	patience time.Duration
}

// result is how the honest players and the server fared beside one kind.
type result struct {
	meanShare, worstShare float64
	calls, answered       int64
	disconnections        []error
	newcomerTook          time.Duration
	newcomerErr           error

	attacks       int64
	ignoreGarbage bool // only the memory in use counts against the bound
	server        serverUsage
	logged        int64 // bytes
}

// faults describes each promise that the server has broken.
func (r *result) faults(maxMemory int64) []string {
	var faults []string
	if r.worstShare < minShare {
		faults = append(faults, fmt.Sprintf("an honest player got %.1f%% of the ticks", 100*r.worstShare))
	}
	if len(r.disconnections) > 0 {
		faults = append(faults, fmt.Sprintf("%d honest players were disconnected, one with: %v", len(r.disconnections), r.disconnections[0]))
	}
	if r.answered != r.calls {
		faults = append(faults, fmt.Sprintf("%d of %d honest calls were answered", r.answered, r.calls))
	}
	if r.newcomerErr != nil {
		faults = append(faults, fmt.Sprintf("a newcomer could not play: %v", r.newcomerErr))
	}
	memory := r.server.PeakMemory
	if r.ignoreGarbage && memory < memoryCeiling {
		memory = r.server.PeakInUse
	}
	if memory > min(maxMemory, memoryCeiling-1) {
		faults = append(faults, fmt.Sprintf("the server took %d MiB", memory>>20))
	}
	return faults
}

// soak plays one kind against a new server. An error means that nothing was measured.
func soak(c config, k kind) (*result, error) {
	c.server.ResumeWindow = k.window
	server, err := startServer(c.server)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	m := &match{config: c, addresses: server.serverAddresses}
	r, playErr := m.play(ctx, k)
	cancel()
	m.running.Wait()
	usage, err := server.stop()
	if err := errors.Join(playErr, err); err != nil {
		return nil, err
	}
	r.server = usage
	// Absent players keep MaxMemory full, and the collector lets the heap grow to twice that.
	// The bound in docs/limits.md leaves garbage out, so for them the soak does too.
	r.ignoreGarbage = k.name == "absent"
	r.logged = server.log.total
	return r, nil
}

// match is the players' side of one soak.
type match struct {
	config
	addresses serverAddresses
	players   []*honestPlayer
	attacks   atomic.Int64
	running   sync.WaitGroup // the players, who stop when the context ends
}

func (m *match) play(ctx context.Context, k kind) (*result, error) {
	if err := m.seatHonest(ctx); err != nil {
		return nil, err
	}
	if k.play != nil {
		if err := m.startAttackers(ctx, k); err != nil {
			return nil, err
		}
	}

	r := new(result)
	measuring, cancel := context.WithTimeout(ctx, m.duration)
	defer cancel()
	var asking sync.WaitGroup
	for i, p := range m.players {
		asking.Go(func() {
			sleep(measuring, spread(callInterval, i, m.honest))
			p.keepCalling(measuring)
		})
	}
	asking.Go(func() {
		sleep(ctx, m.duration/2)
		joining, cancel := context.WithTimeout(ctx, m.patience)
		defer cancel()
		start := time.Now()
		r.newcomerErr = joinAsNewcomer(joining, m.addresses.Honest, m.server.Entities)
		r.newcomerTook = time.Since(start)
	})
	r.meanShare, r.worstShare = m.shareOfTicks(measuring)
	asking.Wait()

	m.awaitAll(func(p *honestPlayer) bool { return p.answered.Load() == p.calls.Load() })
	for _, p := range m.players {
		r.calls += p.calls.Load()
		r.answered += p.answered.Load()
		if cause := p.ended.Load(); cause != nil {
			r.disconnections = append(r.disconnections, *cause)
		}
	}
	r.attacks = m.attacks.Load()
	return r, nil
}

// seatHonest returns once every honest player is getting snapshots.
func (m *match) seatHonest(ctx context.Context) error {
	for range m.honest {
		l, err := dial(ctx, m.addresses.Honest)
		if err != nil {
			return err
		}
		p := &honestPlayer{line: l}
		m.players = append(m.players, p)
		m.running.Go(p.listen)
	}
	if !m.awaitAll(func(p *honestPlayer) bool { return p.snapshots.Load() >= 3 }) {
		return errors.New("the honest players got no snapshots, even with nobody hostile")
	}
	return nil
}

// startAttackers returns after the first attack.
func (m *match) startAttackers(ctx context.Context, k kind) error {
	for i := range m.hostile {
		a := &attacker{ctx: ctx, address: m.addresses.Hostile, index: i, attacks: &m.attacks}
		m.running.Go(func() {
			sleep(ctx, spread(pause, i, m.hostile))
			a.run(k)
		})
	}
	if !m.await(func() bool { return m.attacks.Load() > 0 }) {
		return errors.New("no hostile player got as far as its attack")
	}
	return nil
}

// shareOfTicks counts the honest players' snapshots until ctx ends, against the ticks
// that the wall clock says were due.
func (m *match) shareOfTicks(ctx context.Context) (mean, worst float64) {
	start := time.Now()
	before := make([]int64, len(m.players))
	for i, p := range m.players {
		before[i] = p.snapshots.Load()
	}
	<-ctx.Done()
	due := max(time.Since(start)/tick, 1)
	worst = 1
	for i, p := range m.players {
		share := min(float64(p.snapshots.Load()-before[i])/float64(due), 1)
		mean += share / float64(len(m.players))
		worst = min(worst, share)
	}
	return mean, worst
}

// await reports whether done became true before the patience ran out.
func (m *match) await(done func() bool) bool {
	deadline := time.Now().Add(m.patience)
	for !done() {
		if time.Now().After(deadline) {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

func (m *match) awaitAll(done func(*honestPlayer) bool) bool {
	return m.await(func() bool {
		return !slices.ContainsFunc(m.players, func(p *honestPlayer) bool { return !done(p) })
	})
}

// spread returns the i-th of n even steps through a period, so that players do not act in unison.
func spread(period time.Duration, i, n int) time.Duration {
	return period * time.Duration(i) / time.Duration(n)
}
