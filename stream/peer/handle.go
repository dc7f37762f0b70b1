package peer

import (
	"context"
	"encoding"
	"errors"
	"fmt"
	"log/slog"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
)

// Message is a type with a //wire:message directive. wiregen writes its methods.
type Message interface {
	message.Declared
	// WireMessage sets it apart from a call and a snapshot, which have functions of their own.
	WireMessage()
}

// Request is a type Q with a //wire:call directive, whose reply has the type R.
// wiregen writes its methods.
type Request[Q, R any] interface {
	message.Decodable[Q]
	// WireReply only gives the reply's type.
	WireReply() R
}

// Response is a type R that a //wire:call directive names as its reply, or
// [message.NoReply] if it names none. wiregen writes its methods.
type Response[R any] interface {
	encoding.BinaryAppender
	// WireDecode is as for [message.Decodable].
	WireDecode(content []byte) (R, error)
	// WireDecodeWithin is as for [message.Decodable].
	WireDecodeWithin(content []byte, maxMemory int64) (v R, memory int64, err error)
}

// Handle passes each message of type M to h, which may keep it. An error of h ends
// the player's connection: a [Refusal] kicks the player with its text, and any other
// is logged. Messages with no handler are skipped and counted in [Conn.Skipped],
// and the first of each declared type is logged.
//
// Like the other Handle functions, it panics if h is nil, if the type has a handler
// already or is not of the server's protocol, or if the server has started.
func Handle[P any, M interface {
	Message
	message.Decodable[M]
}](s *Server[P], h func(P, M) error) {
	var zero M
	route, name := checkHandler(s.protocol, zero, h == nil, &s.started)
	s.messages.Handle(route.Class, route.Flag, func(p *player[P], m message.Message) error {
		v, _, err := decodeFromPlayer[M](&p.decoder, &s.rations, m.Content)
		if err == errMustWait {
			return err
		}
		if err != nil {
			p.rejectContent(route, err)
		} else if err := h(p.value, v); err != nil {
			p.handlerFailed(name, err)
		}
		return nil
	})
}

// HandleCall answers each call of type Q with what h returns. An error fails only that
// call: the client gets the text of a [Refusal], while any other error is logged and
// reaches it as [ErrInternal]. A call with no handler fails at once.
//
// The player's next message waits until h returns. For slow work, use [HandleCallLater].
func HandleCall[P any, Q Request[Q, R], R Response[R]](s *Server[P], h func(P, Q) (R, error)) {
	handleRequests(s, h == nil, func(p *player[P], id uint32, name string, request Q, _ int64) {
		reply, err := h(p.value, request)
		answer(&p.Conn, id, name, reply, err)
	})
}

// HandleCallLater is like [HandleCall], but h gets a [Reply] to answer with at any
// time, on any goroutine. A shutdown waits for the answer, within Config.GracePeriod.
func HandleCallLater[P any, Q Request[Q, R], R Response[R]](s *Server[P], h func(P, Q, *Reply[R])) {
	handleRequests(s, h == nil, func(p *player[P], id uint32, name string, request Q, memory int64) {
		if reply := newReply[R](&p.Conn, id, name, memory); reply != nil {
			h(p.value, request, reply)
		}
	})
}

// incomingCall says whom to answer.
type incomingCall[P any] struct {
	from *player[P]
	id   uint32
}

// handleRequests passes the decoded requests of type Q to run, with the memory that each takes.
func handleRequests[P any, Q Request[Q, R], R any](s *Server[P], isNil bool, run func(p *player[P], id uint32, name string, request Q, memory int64)) {
	var zero Q
	route, name := checkHandler(s.protocol, zero, isNil, &s.started)
	s.calls.Handle(route.Class, route.Flag, func(call incomingCall[P], m message.Message) error {
		request, memory, err := decodeFromPlayer[Q](&call.from.decoder, &s.rations, m.Content)
		if err == errMustWait {
			return err
		}
		if err != nil {
			call.from.sendFailure(call.id, name, control.BadMessage, err.Error())
		} else {
			run(call.from, call.id, name, request, memory)
		}
		return nil
	})
	s.messages.Handle(route.Class, route.Flag, func(p *player[P], _ message.Message) error {
		p.rejectBytes(fmt.Errorf("peer: %w: %s is a call, but was sent as a message", message.ErrMalformed, name))
		return nil
	})
}

func (p *player[P]) handleCall(m message.Message) error {
	call, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		p.rejectBytes(err)
		return nil
	}
	if p.isUnanswered(call.ID) {
		p.rejectBytes(fmt.Errorf("peer: %w: call %d is still unanswered", message.ErrMalformed, call.ID))
		return nil
	}
	request := message.Message{Class: call.Route.Class, Flag: call.Route.Flag, Content: call.Content}
	return p.server.calls.Dispatch(incomingCall[P]{p, call.ID}, request)
}

// handleCancel ends a call's context. The call keeps its place among MaxCalls until it
// is answered, or a client could start any amount of work by cancelling each call.
func (p *player[P]) handleCancel(m message.Message) error {
	c, err := control.Parse(m.Flag, m.Content)
	if err != nil {
		p.rejectBytes(err)
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if cancel := p.unanswered[c.ID]; cancel != nil {
		cancel()
	}
	return nil
}

// answer sends reply, or the failure that err stands for.
func answer[R Response[R]](c *Conn, id uint32, name string, reply R, err error) {
	if err != nil {
		c.failCall(id, name, err)
		return
	}
	if !c.open.Load() {
		return
	}
	size, err := sendWrapped(&c.link, control.Message{Flag: control.Reply, ID: id}, reply)
	if err != nil {
		c.log(slog.LevelError, "peer: cannot send a reply", "handler", name, "error", err.Error())
		c.sendFailure(id, name, control.InternalError, sizeAdvice(err))
		return
	}
	c.noteReply(name, size)
}

// sendFailure fails the call of that name.
func (c *Conn) sendFailure(id uint32, name string, why control.Reason, text string) {
	c.sendControl(control.Message{Flag: control.Failure, ID: id, Reason: why, Text: text})
	c.noteReply(name, 0)
}

// sizeAdvice returns what a caller is told about a reply that could not be sent. An error
// about size is no secret: it gives the limit and its setting, and quotes no content.
func sizeAdvice(err error) string {
	if errors.Is(err, message.ErrTooLarge) {
		return "the reply is too large: " + err.Error()
	}
	return ""
}

func (c *Conn) failCall(id uint32, name string, err error) {
	var refusal Refusal
	if errors.As(err, &refusal) {
		c.sendFailure(id, name, control.Refused, string(refusal))
		return
	}
	level := slog.LevelError
	if errors.Is(err, context.Canceled) {
		level = slog.LevelDebug // the handler gave up because the client did
	}
	c.log(level, "peer: call failed", "handler", name, "error", err.Error())
	c.sendFailure(id, name, control.InternalError, "")
}
