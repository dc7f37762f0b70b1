package recipes

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
)

type player struct {
	*peer.Conn
	lastID    uint32
	questions map[uint32]openQuestion
}

type openQuestion struct {
	deadline time.Time
	then     func(yes bool)
}

func (p *player) ask(text string, timeout time.Duration, then func(yes bool)) error {
	p.lastID++
	p.questions[p.lastID] = openQuestion{time.Now().Add(timeout), then}
	return peer.Send(p, Question{ID: p.lastID, Text: text})
}

// onAnswer is the handler. It ignores an answer that is late, repeated or made up.
func (p *player) onAnswer(a Answer) error {
	if q, ok := p.questions[a.ID]; ok {
		delete(p.questions, a.ID)
		q.then(a.Yes)
	}
	return nil
}

// expireQuestions takes silence for a no. Call it every tick, and in leave.
func (p *player) expireQuestions() {
	for id, q := range p.questions {
		if time.Now().After(q.deadline) || p.Context().Err() != nil {
			p.onAnswer(Answer{ID: id, Yes: false})
		}
	}
}

func TestAQuestionIsDecidedExactlyOnce(t *testing.T) {
	type decision struct {
		Yes     bool
		Seconds int
	}
	answerAfter := func(wait time.Duration, wrongBy uint32) func(*peer.Client, Question) {
		return func(client *peer.Client, q Question) {
			time.Sleep(wait)
			peer.Send(client, Answer{ID: q.ID + wrongBy, Yes: true})
			peer.Send(client, Answer{ID: q.ID + wrongBy, Yes: false})
		}
	}
	for name, c := range map[string]struct {
		react func(*peer.Client, Question)
		want  decision
	}{
		"in time":  {answerAfter(2*time.Second, 0), decision{true, 2}},
		"too late": {answerAfter(11*time.Second, 0), decision{false, 10}},
		"made up":  {answerAfter(0, 1), decision{false, 10}},
		"leaves":   {func(client *peer.Client, _ Question) { client.Close() }, decision{false, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var present *player
				var decisions []decision
				server := peer.NewServer(Protocol, func(conn *peer.Conn) (*player, error) {
					present = &player{Conn: conn, questions: map[uint32]openQuestion{}}
					asked := time.Now()
					return present, present.ask("Trade?", 10*time.Second, func(yes bool) {
						decisions = append(decisions, decision{yes, int(time.Since(asked).Seconds())})
					})
				}, func(p *player, _ error) {
					p.expireQuestions()
					present = nil
				})
				peer.Handle(server, (*player).onAnswer)
				t.Cleanup(func() { time.Sleep(time.Minute) })
				listener := peer.NewMemoryListener()
				loop := server.Start(t.Context(), listener)
				defer loop.Close()

				client := peer.NewClient(Protocol)
				peer.On(client, func(q Question) { go c.react(client, q) })
				connectOver(t, netpath.Path{RoundTrip: 100 * time.Millisecond}, listener, client)
				for range 15 * 20 {
					wiretest.NoError(t, loop.Drain())
					if present != nil {
						present.expireQuestions()
					}
					time.Sleep(50 * time.Millisecond)
				}
				wiretest.Equal(t, []decision{c.want}, decisions)
			})
		})
	}
}
