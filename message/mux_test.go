package message_test

import (
	"errors"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
)

func route(name string) message.Handler[*string] {
	return func(taken *string, _ message.Message) error { *taken = name; return nil }
}

func TestMuxTakesTheMostSpecificRoute(t *testing.T) {
	var mux message.Mux[*string]
	taken := new(string)
	dispatch := func(class, flag uint8) error { return mux.Dispatch(taken, message.Message{Class: class, Flag: flag}) }
	mux.Handle(1, 2, route("flag"))
	mux.HandleClass(1, route("class"))
	mux.Handle(255, 255, route("last"))

	err := dispatch(255, 7)
	wiretest.ErrorIs(t, err, message.ErrUnrouted)
	wiretest.Equal(t, "message: no handler for class 255, flag 7", err.Error())

	mux.HandleFallback(route("fallback"))
	for codes, want := range map[[2]uint8]string{{1, 2}: "flag", {1, 3}: "class", {255, 255}: "last", {255, 7}: "fallback", {0, 0}: "fallback"} {
		wiretest.NoError(t, dispatch(codes[0], codes[1]))
		wiretest.Equal(t, want, *taken)
		wiretest.Allocs(t, 0, func() { dispatch(codes[0], codes[1]) })
	}

	refusal := errors.New("refused")
	mux.HandleClass(3, func(*string, message.Message) error { return refusal })
	wiretest.ErrorIs(t, dispatch(3, 0), refusal)
}

func TestMuxRefusesBadRoutes(t *testing.T) {
	var mux message.Mux[*string]
	mux.Handle(1, 2, route("first"))
	for want, register := range map[string]func(){
		"message: second handler for class 1, flag 2": func() { mux.Handle(1, 2, route("second")) },
		"message: nil handler for class 4":            func() { mux.HandleClass(4, nil) },
	} {
		func() {
			defer func() { wiretest.Equal(t, want, recover().(string)) }()
			register()
		}()
	}
}
