package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/frame/session"
)

const (
	// Each honest player sends a frame this often, and waits for it to come back.
	// One in textOneIn is a text to itself, and the rest are data, which is echoed.
	frameEvery = 50 * time.Millisecond
	textOneIn  = 20

	maxLoss = 0.01
	maxLag  = 100 * time.Millisecond

	// A frame that has not come back this long after the flood is lost.
	lostAfter = 2 * time.Second
)

type floodSetup struct {
	seats      int // the flooder's too
	rate       int // the flooder's datagrams a second
	duration   time.Duration
	readBuffer int // if not zero, the server's, as a system with a low limit would leave it
}

type floodResult struct {
	flooded int             // datagrams that the flooder sent
	sent    int             // frames that the others sent
	lags    []time.Duration // the round trip of each that came back, shortest first
	evicted int             // honest players whose session ended
	stats   session.Stats
}

func (r floodResult) loss() float64 { return 1 - float64(len(r.lags))/float64(max(r.sent, 1)) }

func (r floodResult) lag(percentile int) time.Duration {
	if len(r.lags) == 0 {
		return lostAfter
	}
	return r.lags[len(r.lags)*percentile/100]
}

func (r floodResult) judge(setup floodSetup) error {
	switch wanted := setup.duration.Seconds() * float64(setup.rate); {
	case r.evicted > 0:
		return fmt.Errorf("%d other players lost their sessions", r.evicted)
	case r.loss() >= maxLoss:
		return fmt.Errorf("the others lost %.2f%% of their frames", 100*r.loss())
	case r.lag(50) >= maxLag:
		return fmt.Errorf("the others' median lag was %v", r.lag(50))
	case float64(r.flooded) < 0.95*wanted:
		return fmt.Errorf("the flooder sent only %d of %.0f datagrams, which proves too little", r.flooded, wanted)
	}
	return nil
}

// runFloods measures each wanted kind of flood, and prints a Markdown table.
func runFloods(out io.Writer, wanted *regexp.Regexp, setup floodSetup) error {
	kinds := slices.DeleteFunc(slices.Clone(floodKinds), func(k floodKind) bool { return !wanted.MatchString(k.name) })
	if len(kinds) == 0 || setup.duration <= 0 {
		return errors.New("-flood must match a kind of flood, and -flood-duration be above zero")
	}
	fmt.Fprintf(out, "\n| One of %d players sends | a second | Others lose | Median lag | 99th percentile | Throttled | Overflow |\n", setup.seats)
	fmt.Fprintln(out, "| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
	var faults []error
	for _, kind := range kinds {
		r, err := measureFlood(kind, setup)
		if err == nil {
			fmt.Fprintf(out, "| %s | %.0f | %.2f%% | %.1f ms | %.1f ms | %d | %d |\n", kind.name, float64(r.flooded)/setup.duration.Seconds(),
				100*r.loss(), r.lag(50).Seconds()*1000, r.lag(99).Seconds()*1000, r.stats.Throttled, r.stats.Overflow)
			err = r.judge(setup)
		}
		if err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", kind.name, err))
		}
	}
	if len(faults) == 0 {
		fmt.Fprintln(out, "PASS: no flood hurt the other players")
	}
	return errors.Join(faults...)
}

func measureFlood(kind floodKind, setup floodSetup) (r floodResult, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), setup.duration+patience)
	defer cancel()
	conn, err := listen()
	if err != nil {
		return r, err
	}
	server, err := session.NewServer(conn, session.Config{})
	if err != nil {
		return r, err
	}
	defer server.Close()
	if setup.readBuffer > 0 {
		if err := conn.(*net.UDPConn).SetReadBuffer(setup.readBuffer); err != nil {
			return r, err
		}
	}
	go echo(ctx, server, kind.work)

	bystanders := make([]bystander, setup.seats-1)
	for i := range bystanders {
		own, err := listen()
		if err != nil {
			return r, err
		}
		bystanders[i].Client, err = session.Join(ctx, own, conn.LocalAddr(), "bystander", session.Config{})
		if err != nil {
			return r, err
		}
		defer bystanders[i].Close()
	}
	ports := make([]*port, max(kind.ports, 1))
	for i := range ports {
		ports[i], err = openPort(conn.LocalAddr())
		if err != nil {
			return r, err
		}
		defer ports[i].Close()
	}
	if err := ports[0].logIn(); err != nil {
		return r, err
	}

	var playing sync.WaitGroup
	start, frames := time.Now(), max(int(setup.duration/frameEvery), 1)
	for i := range bystanders {
		offset := frameEvery * time.Duration(i) / time.Duration(len(bystanders))
		playing.Go(func() { bystanders[i].send(start.Add(offset), frames) })
		playing.Go(func() { bystanders[i].receive(ctx, start.Add(offset), frames) })
	}
	r.flooded, err = flood(kind, ports, setup)
	defer time.AfterFunc(lostAfter, cancel).Stop()
	playing.Wait()

	for _, b := range bystanders {
		r.sent, r.lags = r.sent+frames, append(r.lags, b.lags...)
		if len(b.Players()) == 0 {
			r.evicted++
		}
	}
	slices.Sort(r.lags)
	r.stats = server.Stats()
	return r, err
}

// echo is the server's application. It knows the flooder only to be slowed by it.
func echo(ctx context.Context, server *session.Server, work time.Duration) {
	for e, err := server.Receive(ctx); err == nil; e, err = server.Receive(ctx) {
		if data, ok := e.Frame.(frame.Data); ok {
			if strings.HasPrefix(e.Player.Name, flooderName) {
				time.Sleep(work)
			}
			server.Send(e.Player, data)
		}
	}
}

// bystander is an honest player. Its frames carry their number, and lag counts
// from when a frame was due, so that a late sender hides nothing.
type bystander struct {
	*session.Client
	lags []time.Duration
}

func due(start time.Time, number int) time.Time { return start.Add(time.Duration(number) * frameEvery) }

func (b *bystander) send(start time.Time, frames int) {
	id := b.Self().ID
	for n := range frames {
		time.Sleep(time.Until(due(start, n)))
		// A frame that cannot be sent counts as lost.
		if body := strconv.Itoa(n); (n+int(id))%textOneIn == 0 {
			b.Send(frame.Text{From: id, To: id, Body: body})
		} else {
			b.Send(frame.Data{Payload: []byte(body)})
		}
	}
}

func (b *bystander) receive(ctx context.Context, start time.Time, frames int) {
	for len(b.lags) < frames {
		e, err := b.Receive(ctx)
		if err != nil {
			return
		}
		var body string
		switch f := e.Frame.(type) {
		case frame.Data:
			body = string(f.Payload)
		case frame.Text:
			body = f.Body
		}
		if n, err := strconv.Atoi(body); err == nil {
			b.lags = append(b.lags, time.Since(due(start, n)))
		}
	}
}
