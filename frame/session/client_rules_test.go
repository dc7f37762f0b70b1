package session

import (
	"testing"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// script drives the rules of a client called "me", whose server is at "s".
type script struct {
	recorder
	t     *testing.T
	rules *clientRules
	now   time.Time
}

const relogin = `to s: login as "me"`

var (
	you = frame.User{ID: 0}
	ann = frame.User{ID: 1, Name: "ann"}
)

// newScript returns a client that has sent its login and been given frames.
func newScript(t *testing.T, frames ...frame.Frame) *script {
	s, cfg := &script{t: t}, must(Config{}.complete())
	s.rules = newClientRules(&cfg, s, addressOf(host("s")), "me", func() {})
	must(s.rules.tick(s.now))
	s.gets(accepted, frames...)
	s.log = nil
	return s
}

func (s *script) receive(f frame.Frame) (verdict, error) {
	return s.rules.receive(s.now, addressOf(host("s")), f)
}

func (s *script) gets(want verdict, frames ...frame.Frame) {
	s.t.Helper()
	for _, f := range frames {
		wiretest.Equal(s.t, want, must(s.receive(f)))
	}
}

// hearsAfter lets d pass, and then the server shows that it is there.
func (s *script) hearsAfter(d time.Duration) {
	s.now = s.now.Add(d)
	s.gets(accepted, ping(0))
}

// settled returns a client that knows ann and has no doubt about its roster.
func settled(t *testing.T) *script {
	s := newScript(t, you, ann)
	s.hearsAfter(interval - 1)
	s.expect(t)
	s.hearsAfter(1)
	s.gets(accepted, ann, you, you)
	s.expect(t, relogin) // the first list may have been incomplete
	return s
}

func TestFramesMayOvertakeTheOwnID(t *testing.T) {
	s := newScript(t)
	s.gets(accepted, ann, frame.User{ID: 0, Name: "stale"}, frame.Data{}, frame.Probe{}, ann, you, you, ann)
	s.expect(t,
		`player 1 "ann" at s joined`,
		`player 0 "stale" at s joined`,
		`player -1 "" at s: data of 0 bytes`,
		`to s: alive`,
		`player 0 "stale" at s left: unlisted`)
}

func TestClientIgnoresWhatMakesNoSense(t *testing.T) {
	s := settled(t)
	due := s.rules.due
	s.now = s.now.Add(time.Second)
	s.gets(ignored, frame.Login{}, frame.Logout{}, frame.Alive{}, frame.User{ID: -2}, frame.User{ID: -2, Name: "x"}, frame.User{ID: 0, Name: "x"})
	wiretest.Equal(t, ignored, must(s.rules.receive(s.now, addressOf(host("stranger")), frame.Probe{})))
	s.expect(t)
	wiretest.Equal(t, due, s.rules.due)
}

func TestTextIsAttributed(t *testing.T) {
	s := settled(t)
	for _, from := range []frame.ID{-1, 0, 1} {
		s.gets(accepted, frame.Text{From: from, To: 0, Body: "x"})
	}
	s.hearsAfter(interval)
	s.expect(t,
		`player -1 "" at s: text from system to 0: "x"`,
		`player 0 "me" at s: text from 0 to 0: "x"`,
		`player 1 "ann" at s: text from 1 to 0: "x"`)

	s.gets(accepted, frame.Text{From: 7}, frame.Text{From: -7})
	s.hearsAfter(interval)
	s.expect(t, `player 7 "" at s: text from 7 to 0: ""`, `player -7 "" at s: text from -7 to 0: ""`, relogin)
}

func TestOnlyADepartureRemovesAPlayer(t *testing.T) {
	const news = "player 1 left (timed out): ann"
	for _, f := range []frame.Text{
		{From: 2, To: -1, Body: news},
		{From: -1, To: 0, Body: news},
		{From: -1, To: -1, Body: "ann left"},
		{From: -1, To: -1, Body: "player 1 left"},
		{From: -1, To: -1, Body: "player 01 left (timed out): ann"},
		{From: -1, To: -1, Body: "player 128 left (timed out): ann"},
		{From: -1, To: -1, Body: "player -1 left (timed out): ann"},
		{From: -1, To: -1, Body: "player 1 left (unlisted): ann"},
	} {
		s := settled(t)
		s.gets(accepted, f)
		wiretest.Equal[frame.Frame](t, f, s.events[len(s.events)-1].Frame)
	}

	s := settled(t)
	s.gets(accepted, departure(Player{ID: 1, Name: "an"}, Kicked), departure(Player{ID: 0, Name: "old"}, Kicked))
	s.expect(t) // late news of earlier holders
	s.gets(accepted, frame.Text{From: -1, To: -1, Body: news}, frame.Text{From: -1, To: -1, Body: news})
	s.expect(t, `player 1 "ann" at s left: timed out`)
}

func TestAnIDsNextHolderReplacesTheLast(t *testing.T) {
	s := settled(t)
	s.gets(accepted, frame.User{ID: 1, Name: "bob"})
	s.hearsAfter(interval)
	s.expect(t, `player 1 "ann" at s left: unlisted`, `player 1 "bob" at s joined`, relogin)
}

func TestALostDepartureIsMended(t *testing.T) {
	s := settled(t)
	for range relistIntervals - 1 {
		s.hearsAfter(interval)
	}
	s.expect(t)
	lists := func(n int, answer ...frame.Frame) {
		t.Helper()
		for range n {
			s.hearsAfter(interval)
			s.gets(accepted, answer...)
			s.expect(t, relogin)
		}
	}
	lists(maxAbsences-1, you)
	lists(1, you, ann) // those absences were loss
	s.rules.doubt = true
	lists(2 * maxAbsences) // an unanswered login says nothing of ann
	lists(maxAbsences, you)
	s.hearsAfter(interval)
	s.expect(t, `player 1 "ann" at s left: unlisted`, relogin)
}

func TestJoinsWaitOutABacklog(t *testing.T) {
	s, bob := settled(t), frame.User{ID: 2, Name: "bob"}
	s.full = true
	s.gets(accepted, bob, departure(Player{ID: 1, Name: "ann"}, LoggedOut))
	s.full = false
	s.hearsAfter(interval)
	s.gets(accepted, you, bob)
	s.expect(t, `player 1 "ann" at s left: logged out`, relogin, `player 2 "bob" at s joined`)
}

func TestAnotherAnswerEndsTheSessionOnlyIfAskedFor(t *testing.T) {
	for id, logout := range map[frame.ID][]string{-1: nil, 9: {"to s: logout of 9"}} {
		s := settled(t)
		s.gets(ignored, frame.User{ID: id})
		s.hearsAfter(interval)
		s.expect(t, relogin)
		_, err := s.receive(frame.User{ID: id})
		wiretest.ErrorIs(t, err, ErrDropped)
		s.rules.stop(s.now)
		s.expect(t, append(logout, `player 1 "ann" at s left: closed`)...)
	}
}

func TestAKickedClientDoesNotLogInAgain(t *testing.T) {
	s := newScript(t, you)
	s.now = s.now.Add(interval)
	_, err := s.receive(departure(s.rules.self, Kicked))
	wiretest.ErrorIs(t, err, ErrDropped)
	s.expect(t)
}
