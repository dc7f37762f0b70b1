package message

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/internal/inline"
)

// ErrUnrouted means that a [Mux] has no handler for a message.
var ErrUnrouted = errors.New("no handler")

// Handler handles one message. T is the caller's own per-connection value, such
// as a pointer to a player. The message is borrowed or owned just as it was
// given to [Mux.Dispatch].
type Handler[T any] func(T, Message) error

// Mux routes messages to handlers by Class and Flag. The most specific route
// wins, whatever the order of registration. The zero value is ready to use.
//
// Register every route first. After that, any number of goroutines may call
// Dispatch.
type Mux[T any] struct {
	byFlag   [256]*[256]Handler[T]
	byClass  [256]Handler[T]
	fallback Handler[T]
}

// Handle routes the messages with that class and flag to h. It panics if h is
// nil or the route is taken.
func (x *Mux[T]) Handle(class, flag uint8, h Handler[T]) {
	if x.byFlag[class] == nil {
		x.byFlag[class] = new([256]Handler[T])
	}
	register(&x.byFlag[class][flag], h, fmt.Sprintf("class %d, flag %d", class, flag))
}

// HandleClass routes the messages with that class to h, unless their flag has
// a route of its own. It panics if h is nil or the route is taken.
func (x *Mux[T]) HandleClass(class uint8, h Handler[T]) {
	register(&x.byClass[class], h, fmt.Sprintf("class %d", class))
}

// HandleFallback routes to h the messages that have no other route. It panics
// if h is nil or there is a fallback already.
func (x *Mux[T]) HandleFallback(h Handler[T]) { register(&x.fallback, h, "the fallback") }

func register[T any](slot *Handler[T], h Handler[T], route string) {
	switch {
	case h == nil:
		panic("message: nil handler for " + route)
	case *slot != nil:
		panic("message: second handler for " + route)
	}
	*slot = h
}

// Dispatch calls m's handler with v and m, and returns its error. If there is
// no handler, the error matches [ErrUnrouted] and names m's codes.
//
// To route a batch entry by its Group and Type, pass its Message method's result.
func (x *Mux[T]) Dispatch(v T, m Message) error {
	return inline.Call(func() error {
		var h Handler[T]
		if flags := x.byFlag[m.Class]; flags != nil {
			h = flags[m.Flag]
		}
		if h == nil {
			h = x.byClass[m.Class]
		}
		if h == nil {
			h = x.fallback
		}
		if h == nil {
			return unrouted(m.Class, m.Flag)
		}
		return h(v, m)
	})
}

func unrouted(class, flag uint8) error {
	return fmt.Errorf("message: %w for class %d, flag %d", ErrUnrouted, class, flag)
}
