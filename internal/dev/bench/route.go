package main

import (
	"fmt"

	"github.com/gamewire/gamewire/message"
)

type tally struct{ sum int }

func countMessage(t *tally, m message.Message) error {
	t.sum += int(m.Flag)
	return nil
}

func routeSuites() []suite {
	var columns []input
	for _, routes := range []int{4, 40, 1000} {
		columns = append(columns, input{fmt.Sprint(routes, " routes"), func() race { return routeRace(routes) }})
	}
	return []suite{{"route", "Routing by Class and Flag", columns, []ratio{versus("Mux", "map")}}}
}

// routeKey is a uint32 because Go's maps have a fast path for those.
func routeKey(class, flag uint8) uint32 { return uint32(class)<<8 | uint32(flag) }

func routeRace(routes int) race {
	mux, table := new(message.Mux[*tally]), map[uint32]message.Handler[*tally]{}
	for i := range routes {
		class, flag := uint8(i/20), uint8(i%20)
		mux.Handle(class, flag, countMessage)
		table[routeKey(class, flag)] = countMessage
	}
	random, messages := newRandom(), make([]message.Message, 20_000)
	for i := range messages {
		route := random.IntN(routes)
		messages[i] = message.Message{Class: uint8(route / 20), Flag: uint8(route % 20)}
	}
	return race{ops: len(messages), contenders: []contender{
		timed("Mux", func() int { return routeMux(mux, messages) }),
		timed("map", func() int { return routeMap(table, messages) }),
		timed("limit: call alone", func() int { return routeNowhere(table[0], messages) }),
	}}
}

func routeMux(mux *message.Mux[*tally], messages []message.Message) int {
	t := new(tally)
	for _, m := range messages {
		check(mux.Dispatch(t, m))
	}
	return t.sum
}

func routeMap(table map[uint32]message.Handler[*tally], messages []message.Message) int {
	t := new(tally)
	for _, m := range messages {
		check(table[routeKey(m.Class, m.Flag)](t, m))
	}
	return t.sum
}

func routeNowhere(h message.Handler[*tally], messages []message.Message) int {
	t := new(tally)
	for _, m := range messages {
		check(h(t, m))
	}
	return t.sum
}
