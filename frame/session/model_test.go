package session

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

var properties = wiretest.Properties{
	"the server follows its model":        serverFollowsModel,
	"rosters agree once the loss stops":   rostersConverge,
	"the queue follows its model":         queueFollowsModel,
	"the fair queue keeps its promises":   fairQueueKeepsItsPromises,
	"no name changes what departures say": departuresRoundTrip,
}

func TestProperties(t *testing.T) { properties.Check(t) }
func FuzzProperties(f *testing.F) { properties.Fuzz(f) }

type flight struct {
	from, to host
	frame    frame.Frame
}

// unreliable returns the actions of a network that loses, repeats and reorders.
func unreliable(air *[]flight, deliver func(flight)) map[string]func(*rapid.T) {
	action := func(keep, arrive bool) func(*rapid.T) {
		return func(t *rapid.T) {
			for n := rapid.IntRange(1, 4).Draw(t, "datagrams"); n > 0 && len(*air) > 0; n-- {
				i := rapid.IntRange(0, len(*air)-1).Draw(t, "datagram")
				f := (*air)[i]
				if !keep {
					*air = slices.Delete(*air, i, i+1)
				}
				if arrive {
					deliver(f)
				}
			}
		}
	}
	return map[string]func(*rapid.T){"deliver": action(false, true), "repeat": action(true, true), "lose": action(false, false)}
}

// model is the session rules written down plainly, with time in whole seconds.
type model struct {
	sessions        []*modelSession // in order of ID
	freedAt         [idCount]int
	departures, now int
	want            []string
}

type modelSession struct {
	id            frame.ID
	name          string
	addr          host
	silentSeconds int
}

func (s *modelSession) String() string {
	return fmt.Sprintf("player %d %q at %s", s.id, s.name, s.addr)
}

func (m *model) expect(format string, args ...any) {
	m.want = append(m.want, fmt.Sprintf(format, args...))
}

func (m *model) sendTo(id frame.ID, f frame.Frame) {
	for _, s := range m.sessions {
		if id == -1 || id == s.id {
			m.expect("to %s: %v", s.addr, f)
		}
	}
}

func (m *model) leave(s *modelSession, why string) {
	news := frame.Text{From: -1, To: -1, Body: fmt.Sprintf("player %d left (%s): %s", s.id, why, s.name)}
	if why == "kicked" {
		m.sendTo(s.id, news)
	}
	m.sessions = slices.DeleteFunc(m.sessions, func(other *modelSession) bool { return other == s })
	m.departures++
	m.freedAt[s.id] = m.departures
	m.sendTo(-1, news)
	m.expect("%v left: %s", s, why)
}

func (m *model) login(from host, s *modelSession, name string, room int) verdict {
	retry := s != nil && s.name == name
	if !retry && (name == "" || room == 0 || s == nil && len(m.sessions) >= room) {
		m.expect("to %s: user refused", from)
		return refused
	}
	if s != nil && !retry {
		m.leave(s, "replaced")
	}
	if !retry {
		id := slices.Index(m.freedAt[:], slices.Min(m.freedAt[:]))
		s, m.freedAt[id] = &modelSession{id: frame.ID(id), name: name, addr: from}, 1<<30
	}
	m.expect("to %s: user %d is you", from, s.id)
	for _, other := range m.sessions {
		if other != s {
			m.expect("to %s: user %d is %q", from, other.id, other.name)
		}
	}
	if !retry {
		m.sendTo(-1, frame.User{ID: s.id, Name: name})
		m.sessions = append(m.sessions, s)
		slices.SortFunc(m.sessions, func(a, b *modelSession) int { return int(a.id) - int(b.id) })
		m.expect("%v joined", s)
	}
	return accepted
}

func (m *model) receive(from host, f frame.Frame, room int) verdict {
	var s *modelSession
	for _, candidate := range m.sessions {
		if candidate.addr == from {
			s, candidate.silentSeconds = candidate, 0
		}
	}
	login, isLogin := f.(frame.Login)
	text, isText := f.(frame.Text)
	switch {
	case isLogin:
		return m.login(from, s, login.Name, room)
	case s == nil:
		return ignored
	case isText && text.From == s.id:
		m.sendTo(text.To, f)
		if text.To != s.id || text.Body != "" {
			m.expect("%v: %v", s, f)
		}
	case f.Type() == frame.TypeData || f.Type() == 40:
		m.expect("%v: %v", s, f)
	case f == frame.Logout{ID: s.id}:
		m.leave(s, "logged out")
	case f != frame.Alive{}:
		return ignored
	}
	return accepted
}

// second lets one second pass, with an interval of two seconds.
func (m *model) second(maxMissed int) {
	m.now++
	for _, s := range slices.Clone(m.sessions) {
		s.silentSeconds++
		if s.silentSeconds == 2*(maxMissed+1) {
			m.leave(s, "timed out")
		} else if s.silentSeconds%2 == 0 {
			m.sendTo(s.id, frame.Probe{Missed: uint8(s.silentSeconds/2 - 1)})
		}
	}
}

func serverFollowsModel(t *rapid.T) {
	cfg := must(withoutLimits(Config{ProbeInterval: 2 * time.Second, MaxMissed: rapid.IntRange(1, 3).Draw(t, "misses"), MaxPlayers: rapid.IntRange(1, 4).Draw(t, "players")}).complete())
	var (
		m    model
		out  recorder
		air  []flight
		next time.Time
	)
	r := newServerRules(&cfg, &out)
	now := func() time.Time { return time.Unix(int64(m.now), 0) }
	deliver := func(f flight) {
		room := cfg.MaxPlayers
		if out.full {
			room = 0
		}
		wiretest.Equal(t, m.receive(f.from, f.frame, room), must(r.receive(now(), addressOf(f.from), f.frame)))
	}
	hosts := rapid.SampledFrom([]host{"a", "b", "c", "d"})
	login := func(t *rapid.T) flight {
		return flight{from: hosts.Draw(t, "from"), frame: frame.Login{Name: rapid.SampledFrom([]string{"ann", "bob", ""}).Draw(t, "name")}}
	}

	actions := unreliable(&air, deliver)
	actions["log in"] = func(t *rapid.T) { air = append(air, login(t)) }
	actions["log in at once"] = func(t *rapid.T) { deliver(login(t)) }
	actions["send"] = func(t *rapid.T) {
		ids := []frame.ID{-1, -128, 127}
		for _, s := range m.sessions {
			ids = append(ids, s.id)
		}
		from, id, to := hosts.Draw(t, "from"), rapid.SampledFrom(ids).Draw(t, "id"), rapid.SampledFrom(ids).Draw(t, "to")
		if len(m.sessions) > 0 && rapid.IntRange(0, 3).Draw(t, "honesty") < 3 {
			s := rapid.SampledFrom(m.sessions).Draw(t, "sender")
			from, id = s.addr, s.id
		}
		air = append(air, flight{from: from, frame: rapid.SampledFrom([]frame.Frame{
			frame.Text{From: id, To: to, Body: "hi"}, frame.Text{From: id, To: to}, frame.Logout{ID: id},
			frame.Alive{}, frame.Data{}, frame.Raw{Code: 40}, frame.Probe{}, frame.User{ID: id},
		}).Draw(t, "frame")})
	}
	actions["wait"] = func(t *rapid.T) {
		for range rapid.IntRange(1, 5).Draw(t, "seconds") {
			if m.second(cfg.MaxMissed); !now().Before(next) {
				next = must(r.tick(now()))
			}
		}
	}
	actions["kick"] = func(t *rapid.T) {
		if len(m.sessions) > 0 {
			s := rapid.SampledFrom(m.sessions).Draw(t, "player")
			r.leave(now(), r.byID[s.id], Kicked)
			m.leave(s, "kicked")
		}
	}
	actions["backlog"] = func(t *rapid.T) { out.full = rapid.IntRange(0, 3).Draw(t, "backlog") == 3 }
	actions[""] = func(t *rapid.T) {
		wiretest.Equal(t, strings.Join(m.want, "\n"), strings.Join(out.log, "\n"))
		m.want, out.log = nil, nil
	}
	t.Repeat(actions)
	r.stop(now())
	checkPairs(t, out.events)
}

// checkPairs checks that each player joined once and then left once.
func checkPairs(t wiretest.TB, events []Event) {
	t.Helper()
	history := map[Player][]Kind{}
	for _, e := range events {
		if e.Kind != Received {
			history[e.Player] = append(history[e.Player], e.Kind)
		}
	}
	for p, kinds := range history {
		if !slices.Equal(kinds, []Kind{Joined, Left}) {
			t.Fatalf("%v: %v", p, kinds)
		}
	}
}

func departuresRoundTrip(t *rapid.T) {
	name := rapid.OneOf(
		rapid.Map(wiretest.Bytes(frame.MaxTextLen), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{strings.Repeat("𠀀", 63), "player 1 left (kicked): bob", "): "}),
	).Draw(t, "name")
	p := Player{ID: frame.ID(rapid.IntRange(0, 127).Draw(t, "id")), Name: name}
	want := Reason(rapid.IntRange(int(LoggedOut), int(Closed)).Draw(t, "reason"))
	news := departure(p, want)
	wiretest.Encode(t, news)
	if id, why, ok := parseDeparture(news); !ok || id != p.ID || why != want {
		t.Fatalf("%v parsed as %d, %v, %t", news, id, why, ok)
	}
}
