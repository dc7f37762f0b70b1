package recipes

import (
	"net"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/time/rate"

	"github.com/gamewire/gamewire/internal/dev/netpath"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream/peer"
)

func limitRates(server *peer.Server[*peer.Conn]) {
	server.Watch = func(*peer.Conn) func(peer.Traffic) error {
		limits := map[string]*rate.Limiter{"Say": rate.NewLimiter(1, 5), "Fetch": rate.NewLimiter(50, 50)}
		return func(t peer.Traffic) error {
			if limit := limits[t.Name]; t.Incoming && limit != nil && !limit.Allow() {
				return peer.Refusal("slow down")
			}
			return nil
		}
	}
}

func countTraffic(server *peer.Server[*peer.Conn], registry prometheus.Registerer) {
	labels := []string{"incoming", "kind", "name"}
	messages := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: "game_messages_total"}, labels)
	bytes := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Name: "game_bytes_total"}, labels)
	count := func(t peer.Traffic) error {
		messages.WithLabelValues(strconv.FormatBool(t.Incoming), t.Kind, t.Name).Inc()
		bytes.WithLabelValues(strconv.FormatBool(t.Incoming), t.Kind, t.Name).Add(float64(t.Size))
		return nil
	}
	server.Watch = func(*peer.Conn) func(peer.Traffic) error { return count }
}

func TestEachPlayerHasALimitForEachMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer()
		limitRates(server)
		serveFiles(server, map[string][]byte{"": nil})
		var handled atomic.Int32
		peer.Handle(server, func(c *peer.Conn, s Say) error {
			handled.Add(1)
			return peer.Send(c, s) // which must not count against the player
		})
		listener, loud, quiet := serveInMemory(t, server), peer.NewClient(Protocol), peer.NewClient(Protocol)
		connectOver(t, netpath.Path{}, listener, loud)
		connectOver(t, netpath.Path{}, listener, quiet)
		say := func(client *peer.Client, times int) (passed int32) {
			for range times {
				wiretest.NoError(t, peer.Send(client, Say{}))
			}
			time.Sleep(10 * time.Millisecond)
			return handled.Swap(0)
		}
		wiretest.Equal(t, 5, say(loud, 100))
		wiretest.Equal(t, 3, say(quiet, 3))
		time.Sleep(2 * time.Second)
		wiretest.Equal(t, 2, say(loud, 100))

		for range 50 {
			_, err := peer.Call(t.Context(), loud, Fetch{})
			wiretest.NoError(t, err)
		}
		_, err := peer.Call(t.Context(), loud, Fetch{})
		wiretest.ErrorIs(t, err, peer.Refusal("slow down"))
	})
}

func TestPrometheusCountsTheTraffic(t *testing.T) {
	registry := prometheus.NewRegistry()
	synctest.Test(t, func(t *testing.T) {
		server, client := newServer(), peer.NewClient(Protocol)
		countTraffic(server, registry)
		serveFiles(server, map[string][]byte{"map": make([]byte, 100)})
		peer.Handle(server, func(c *peer.Conn, s Say) error { return peer.Send(c, Question{Text: s.Text}) })
		connectOver(t, netpath.Path{}, serveInMemory(t, server), client)
		for range 3 {
			wiretest.NoError(t, peer.Send(client, Say{Text: "hello"}))
		}
		_, err := download(t.Context(), client, "map")
		wiretest.NoError(t, err)
	})
	page := httptest.NewRecorder()
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest("GET", "/metrics", nil))
	var samples []string
	for line := range strings.Lines(page.Body.String()) {
		if !strings.HasPrefix(line, "#") {
			samples = append(samples, strings.TrimSpace(line))
		}
	}
	wiretest.Equal(t, []string{
		`game_bytes_total{incoming="false",kind="message",name="Question"} 30`,
		`game_bytes_total{incoming="false",kind="reply",name="Fetch"} 105`,
		`game_bytes_total{incoming="true",kind="call",name="Fetch"} 8`,
		`game_bytes_total{incoming="true",kind="message",name="Say"} 18`,
		`game_messages_total{incoming="false",kind="message",name="Question"} 3`,
		`game_messages_total{incoming="false",kind="reply",name="Fetch"} 1`,
		`game_messages_total{incoming="true",kind="call",name="Fetch"} 1`,
		`game_messages_total{incoming="true",kind="message",name="Say"} 3`,
	}, samples)
}

// BenchmarkWatch times a message to the server and back, in batches, so that the hook is not lost
// in the time of a system call.
func BenchmarkWatch(b *testing.B) {
	for _, hook := range []struct {
		name string
		set  func(*peer.Server[*peer.Conn])
	}{
		{"none", func(*peer.Server[*peer.Conn]) {}},
		{"limits", limitRates},
		{"counters", func(server *peer.Server[*peer.Conn]) { countTraffic(server, prometheus.NewRegistry()) }},
	} {
		b.Run(hook.name, func(b *testing.B) {
			const batch = 1000
			server, client := newServer(), peer.NewClient(Protocol)
			server.Config.ReadRate = -1
			hook.set(server)
			peer.Handle(server, func(c *peer.Conn, a Answer) error { return peer.Send(c, a) })
			done := make(chan struct{})
			peer.On(client, func(a Answer) {
				if a.ID == batch-1 {
					done <- struct{}{}
				}
			})
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			wiretest.NoError(b, err)
			go server.Serve(b.Context(), listener)
			conn, err := net.Dial("tcp", listener.Addr().String())
			wiretest.NoError(b, err)
			wiretest.NoError(b, client.Connect(b.Context(), conn))
			defer client.Close()
			b.ReportAllocs()
			for id := uint32(0); b.Loop(); id = (id + 1) % batch {
				peer.Send(client, Answer{ID: id})
				if id == batch-1 {
					<-done
				}
			}
		})
	}
}
