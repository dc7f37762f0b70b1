package peer

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	v2 "github.com/gamewire/gamewire/stream/peer/internal/v2"
)

// One tick's datagrams leave together, so the least jitter shuffles them.
func TestSlightReorderingLosesNothing(t *testing.T) {
	for name, groundSize := range map[string]int{"one piece": 0, "four pieces": 4000} {
		t.Run(name, func(t *testing.T) {
			playMatch(t, netpath.Path{RoundTrip: 40 * time.Millisecond, Jitter: 2 * time.Millisecond, Reorders: true}, func(m *match) {
				random := rand.NewChaCha8([32]byte{})
				m.board.Ground = make([]byte, groundSize)
				play := func(d time.Duration) {
					m.broadcastFor(d, m.source, m.board, func() {
						random.Read(m.board.Ground)
						aim := v2.Aim{N: m.board.Tick}
						wiretest.NoError(m, errors.Join(Send(m.conn, aim), Send(m.client, aim)))
					})
				}
				play(3 * time.Second)
				applied, aims := m.applied.Load(), len(m.aimsOf(1))
				before, _ := m.stream.Traffic()
				play(10 * time.Second)
				after, _ := m.stream.Traffic()
				atMost(m.T, "messages of 600 that were missed", 600-(len(m.aimsOf(1))-aims), 3)
				atMost(m.T, "snapshots of 600 that were missed", 600-(m.applied.Load()-applied), 3)
				atMost(m.T, "packets on the stream", after.Packets-before.Packets, 10)
				wiretest.Equal(m, []int64{0, 0}, []int64{m.server.DroppedDatagrams(), m.client.DroppedDatagrams()})
				m.expectDatagrams(true)
			})
		})
	}
}

// Here datagrams pass those of other ticks, so most reports tell of gaps that are filled later.
func TestHeavyReorderingKeepsThePathUpAndNothingGoesBack(t *testing.T) {
	playMatch(t, netpath.Path{RoundTrip: 40 * time.Millisecond, Jitter: 60 * time.Millisecond, Reorders: true}, func(m *match) {
		m.play(3 * time.Second)
		var lastInput uint32
		m.broadcastFor(30*time.Second, m.source, m.board, func() {
			m.conn.SetLastInput(m.board.Tick)
			for i := range uint32(3) {
				aim := v2.Aim{N: 3*m.board.Tick + i}
				wiretest.NoError(m, errors.Join(Send(m.conn, aim), Send(m.client, aim)))
			}
			m.expectDatagrams(true)
			atMost(m.T, "the last input of the tick before", int(lastInput), int(m.client.LastInput()))
			lastInput = m.client.LastInput()
		})
		m.conn.path.mu.Lock()
		lossRate := m.conn.path.congestion.LossRate()
		m.conn.path.mu.Unlock()
		atMost(m.T, "percent taken for lost", int(100*lossRate), 2)
		for side := range 2 {
			aims := m.aimsOf(side)
			if len(aims) < 300 || !slices.IsSorted(aims) || len(slices.Compact(slices.Clone(aims))) != len(aims) {
				m.Errorf("side %d handled %d: %v", side, len(aims), aims)
			}
		}
	})
}

func TestOnlyTheNewestDatagramStartsAChangeOfAddress(t *testing.T) {
	playWithDatagrams(t, nil, func(tb *table) {
		keys := tb.askForKeys(control.CanUDP)
		sealer, opener := keys.ForClient()
		seal := func(messages []byte) []byte { return sealer.Seal(nil, emptyReport[:], messages) }
		late := seal(nil)
		text, _ := opener.Open(exchange(tb.udp, ownAddress, seal(nil))[0])
		wiretest.Equal(tb, 0, len(exchange(tb.udp, otherAddress, bytes.Clone(late))))
		wiretest.Equal(tb, 0, tb.server.DroppedDatagrams())

		// The challenge still stands, and its proof may be late.
		proof := seal(appendShort(nil, control.Message{Flag: control.Proof, Token: [8]byte(text[len(text)-8:])}))
		exchange(tb.udp, ownAddress, seal(nil))
		exchange(tb.udp, ownAddress, proof)
		wiretest.Equal(tb, true, tb.server.Conns()[0].UsesDatagrams())
	})
}
