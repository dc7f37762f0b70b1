package datagram

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
)

const (
	ms       = time.Millisecond
	tickTime = 33 * ms
)

// simulation is a game on a narrow link, in steps of a millisecond. Its snapshots are about as large
// as the shooter's: each grows with the ticks since the last one that was reported.
type simulation struct {
	path       netpath.Path
	down, up   *netpath.Lane
	now        time.Time
	events     map[int64][]func() // by their millisecond
	congestion Congestion

	growth   int // bytes a tick
	number   uint32
	lastSend time.Time
	baseline time.Time // when the newest snapshot that was reported was sent

	// These are the client's.
	report          Report
	arrivedAt       time.Time
	sentAt, shownAt time.Time // of its newest snapshot

	download *reno
	outcome  outcome
}

type outcome struct {
	ages           []time.Duration // of the client's world at each step, in order of size
	longestGap     time.Duration
	sent, skipped  int
	game, download int // bytes that arrived
}

func (o outcome) age(percentile int) time.Duration { return o.ages[len(o.ages)*percentile/100] }

// newSimulation returns one that has played for five seconds.
func newSimulation(roundTrip time.Duration, loss float64, seed uint64) *simulation {
	path := netpath.Path{RoundTrip: roundTrip, Jitter: 5 * ms, Loss: loss, Rate: 256_000, Seed: seed}
	now := time.Unix(1000, 0)
	s := &simulation{path: path, down: path.NewLane(0), up: path.NewLane(1), now: now, events: map[int64][]func(){}}
	s.growth, s.baseline = calm, now
	s.congestion.Reset(Report{}, roundTrip, now)
	s.play(5 * time.Second)
	return s
}

// These are values of growth.
const calm, fight = 65, 150

func (s *simulation) at(t time.Time, event func()) {
	step := t.UnixMilli() + 1
	s.events[step] = append(s.events[step], event)
}

func (s *simulation) play(d time.Duration) outcome {
	s.outcome = outcome{}
	for range d / ms {
		s.now = s.now.Add(ms)
		step := s.now.UnixMilli()
		for _, event := range s.events[step] {
			event()
		}
		delete(s.events, step)
		switch step % tickTime.Milliseconds() {
		case 0:
			s.sendSnapshot()
		case 16:
			s.sendReport()
		}
		if s.download != nil {
			s.download.send(s)
		}
		s.outcome.ages = append(s.outcome.ages, s.now.Sub(s.sentAt))
	}
	slices.Sort(s.outcome.ages)
	return s.outcome
}

func (s *simulation) sendSnapshot() {
	if !s.congestion.Allows(s.now) {
		s.outcome.skipped++
		return
	}
	s.outcome.sent++
	size := 100 + s.growth*int(min(s.now.Sub(s.baseline)/tickTime, 20))
	whole := true
	for ; size > MaxSize; size -= MaxSize {
		whole = s.send(MaxSize, false) && whole
	}
	s.send(size, whole)
}

// send reports whether the datagram will arrive.
func (s *simulation) send(size int, endsSnapshot bool) bool {
	s.number++
	s.lastSend = s.now
	number, sentAt := s.number, s.now
	s.congestion.Sent(number, size, s.now)
	arrival, ok := s.down.Carry(size+28, s.now)
	if !ok {
		return false
	}
	s.at(arrival, func() {
		s.outcome.game += size + 28
		s.report = Report{Newest: uint16(number), Count: s.report.Count + 1}
		s.arrivedAt = s.now
		if endsSnapshot {
			s.outcome.longestGap = max(s.outcome.longestGap, s.now.Sub(s.shownAt))
			s.shownAt, s.sentAt = s.now, sentAt
		}
	})
	return true
}

func (s *simulation) sendReport() {
	report, sentAt := s.report, s.sentAt
	report.Delay = min(s.now.Sub(s.arrivedAt), MaxDelay)
	arrival, ok := s.up.Carry(80, s.now)
	if ok && report.Count > 0 {
		s.at(arrival, func() {
			s.congestion.Reported(report, s.now)
			s.baseline = sentAt
			if s.now.Sub(s.lastSend) >= 190*ms { // a server answers a heartbeat whatever its window
				s.send(15, false)
			}
		})
	}
}

// reno is a TCP download that adds a packet to its window in each round trip, and halves it on loss.
type reno struct {
	window   float64
	inFlight int
	cutAt    time.Time
}

func (r *reno) send(s *simulation) {
	const packetSize = 1500
	for r.inFlight < int(r.window) {
		r.inFlight++
		sentAt := s.now
		_, ok := s.down.Carry(packetSize, s.now)
		s.at(s.now.Add(s.down.Backlog(s.now)+s.path.RoundTrip), func() {
			r.inFlight--
			switch {
			case ok:
				s.outcome.download += packetSize
				r.window += 1 / r.window
			case sentAt.After(r.cutAt):
				r.window = max(r.window/2, 2)
				r.cutAt = s.now
			}
		})
	}
}

func eachPath(test func(roundTrip time.Duration, seed uint64)) {
	for _, roundTrip := range []time.Duration{100 * ms, 200 * ms} {
		for seed := range uint64(3) {
			test(roundTrip, seed)
		}
	}
}

func TestLossWithNoQueueSkipsNothing(t *testing.T) {
	eachPath(func(roundTrip time.Duration, seed uint64) {
		perfect := newSimulation(roundTrip, 0, seed).play(time.Minute)
		lossy := newSimulation(roundTrip, 0.05, seed).play(time.Minute)
		between(t, "skipped ticks", perfect.skipped+lossy.skipped, 0, 5)
		between(t, "99th percentile of age", lossy.age(99), perfect.age(99), perfect.age(99)+2*tickTime)
	})
}

func TestAFightSkipsTicksAndFreezesNobody(t *testing.T) {
	for _, loss := range []float64{0, 0.05} {
		s := newSimulation(200*ms, loss, 1)
		s.growth = fight
		during := s.play(time.Minute)
		between(t, "percent of ticks skipped", 100*during.skipped/(during.sent+during.skipped), 25, 45) // each is 1.5 times a tick's share of the link
		between(t, "longest gap", during.longestGap, tickTime, 300*ms)
		between(t, "median age", during.age(50), 100*ms, 230*ms) // a full queue would make it 400

		s.growth = calm
		s.play(2 * time.Second)
		between(t, "ticks skipped afterwards", s.play(5*time.Second).skipped, 0, 5)
	}
}

func TestADownloadGetsNeitherAllOfTheLinkNorNone(t *testing.T) {
	eachPath(func(roundTrip time.Duration, seed uint64) {
		s := newSimulation(roundTrip, 0, seed)
		alone := s.play(10 * time.Second)
		s.download = &reno{window: 4}
		s.play(10 * time.Second)
		shared := s.play(5 * time.Minute)
		between(t, "the game's percent of the link", 100*shared.game/(shared.game+shared.download), 30, 60)

		s.download = nil
		s.play(5 * time.Second)
		between(t, "median age afterwards", s.play(5*time.Second).age(50), 0, alone.age(50)+10*ms)
	})
}

func TestAGameThatFillsTheLinkStopsCompetingWithADownloadThatHasEnded(t *testing.T) {
	s := newSimulation(200*ms, 0, 1)
	s.growth = fight
	s.download = &reno{window: 4}
	s.play(20 * time.Second)
	s.download = nil
	s.play(competeTime + 5*time.Second)
	between(t, "median age", s.play(20*time.Second).age(50), 100*ms, 230*ms)
}

// A path is given up for heavy loss. But if that is from a full queue, the stream would do far worse.
func TestLossInAFullQueueDoesNotCountAgainstThePath(t *testing.T) {
	crowded := newSimulation(200*ms, 0, 1)
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		crowded.down.Carry(random.IntN(3000), crowded.now) // more than the link holds, whatever is lost
		crowded.play(tickTime - time.Duration(random.IntN(20))*ms)
	}
	between(t, "percent lost in a full queue", int(100*crowded.congestion.LossRate()), 0, 10)

	radio := newSimulation(200*ms, 0.5, 1)
	radio.play(time.Minute)
	between(t, "percent lost with no queue", int(100*radio.congestion.LossRate()), 35, 65)
}

// Every other report finds two of four datagrams overtaken, and the next finds that they have come.
func TestReorderingIsNotLastingLossAndALateReportIsIgnored(t *testing.T) {
	for _, c := range []struct{ lostOfEight, least, most int }{{0, 0, 0}, {2, 20, 30}} {
		var congestion Congestion
		now := time.Unix(1000, 0)
		congestion.Reset(Report{}, tickTime, now)
		var report Report
		for range 200 {
			for _, arrivals := range []int{2, 6 - c.lostOfEight} {
				late := report
				for range 4 {
					report.Newest++
					congestion.Sent(uint32(report.Newest), 100, now)
				}
				report.Count += uint16(arrivals)
				now = now.Add(tickTime)
				congestion.Reported(report, now)
				congestion.Reported(late, now)
			}
		}
		between(t, "percent lost", int(100*congestion.LossRate()), c.least, c.most)
	}
}

func TestChallengesThatArriveHideNoLoss(t *testing.T) {
	var congestion Congestion
	now := time.Unix(1000, 0)
	congestion.Reset(Report{}, tickTime, now)
	for number := range uint32(3) {
		congestion.Sent(4+number, 100, now)
	}
	congestion.Reported(Report{Newest: 4, Count: 4}, now.Add(tickTime))
	congestion.Reported(Report{Newest: 6, Count: 5}, now.Add(tickTime))
	between(t, "losses in a thousand", int(1000*congestion.LossRate()), 9, 10)
}

func between[N int | time.Duration](t *testing.T, what string, got, least, most N) {
	t.Helper()
	if got < least || got > most {
		t.Errorf("%s: got %v, want %v to %v", what, got, least, most)
	}
}
