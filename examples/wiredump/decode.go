package main

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/examples/wiredump/internal/wsstream"
	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/inspect"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// side prints what one end of a connection sends.
type side struct {
	printer
	*session
	direction *inspect.Direction // nil without a schema
}

// newSides returns the two sides of a connection. conn is 0 outside a proxy.
func (s *session) newSides(conn int64) (client, server *side) {
	client = &side{printer: printer{dst: s.stdout, json: s.opts.JSON, short: s.opts.Short, conn: conn, sender: "client"}, session: s}
	server = &side{printer: client.printer, session: s}
	server.sender = "server"
	if s.opts.protocol != nil {
		conversation := s.opts.protocol.NewConversation()
		client.direction, server.direction = conversation.NewDirection(s.opts.Options), conversation.NewDirection(s.opts.Options)
	}
	return client, server
}

// label starts a line of the log that is about p.
func (p *side) label() string {
	switch {
	case p.conn != 0:
		return fmt.Sprintf("conn=%d sender=%s: ", p.conn, p.sender)
	case p.sender != "":
		return fmt.Sprintf("sender=%s: ", p.sender)
	}
	return ""
}

// dump prints a byte stream up to its end or its first bad framing. If the stream is a
// WebSocket, it prints what that carries. The caller flushes.
func (p *side) dump(raw io.Reader) error {
	buffered := bufio.NewReader(raw)
	src := io.Reader(buffered)
	isHTTP := wsstream.IsHTTP(buffered)
	if isHTTP {
		unwrapped, err := wsstream.NewReader(buffered, func(note string) {
			p.flush()
			p.log.Print(p.label(), note)
		})
		if err != nil {
			return err
		}
		src = unwrapped
	}
	switch {
	case p.opts.format == "batch":
		return p.dumpBatches(src)
	case p.opts.hasLayout():
		return p.dumpPackets(src)
	}
	start, _ := buffered.Peek(min(buffered.Buffered(), message.HeaderLen))
	isText := len(start) > 0 && len(bytes.Trim(start, "0123456789abcdefABCDEFxX ,:-[{\t\r\n\ufeff")) == 0
	err := p.dumpMessages(src)
	// When a capture's very first header is bad, the capture is more likely at fault than
	// the sender. So the error says what to check.
	switch bad := new(message.Error); {
	case p.conn != 0 || isHTTP || !errors.As(err, &bad) || bad.Offset != 0:
		return err
	case isText && !p.opts.hex && !p.opts.decimal:
		return fmt.Errorf("%w; if the input is text, use -hex or -decimal", err)
	}
	return fmt.Errorf("%w; check that the capture starts with a message, or with a WebSocket's handshake", err)
}

func (p *side) dumpMessages(src io.Reader) error {
	r := stream.NewReader(src)
	r.SetMaxSize(p.opts.maxSize)
	var offset int64
	afterSecret := false
	for m, err := range r.Views() {
		if afterSecret && errors.As(err, new(*message.Error)) {
			// If the last message's size was too low, the header that err quotes is a part of its secret.
			return fmt.Errorf("at byte %d: the message is cut short or has a bad size; it may be a part of a secret, so only -secrets says more", offset)
		}
		if err != nil {
			return err
		}
		p.message(offset, m)
		if offset == 0 && resumesSession(m) {
			p.flush()
			p.log.Print(p.label(), "a session resumes here, perhaps within a message, so the rest of this connection is not shown")
			return nil
		}
		afterSecret = !p.opts.Secrets && inspect.MayHoldSecret(m)
		inHandshake := offset <= message.HeaderLen // only a Query can come before a Welcome
		if afterSecret && inHandshake && inspect.IsDamagedSecret(m) {
			return fmt.Errorf("at byte %d: the handshake is damaged; what follows may be a part of a secret, so only -secrets shows it", offset)
		}
		offset += int64(message.HeaderLen + len(m.Content))
	}
	return nil
}

// resumesSession reports whether m, the first on its socket, is followed by the stream of an older one.
func resumesSession(m message.Message) bool {
	if m.Class != control.Class || m.Flag != control.Resume && m.Flag != control.Resumed {
		return false
	}
	_, err := control.Parse(m.Flag, m.Content)
	return err == nil
}

// hide returns the content to print for m, and says in the record how much of it is hidden.
func (p *side) hide(m message.Message) []byte {
	if p.opts.Secrets {
		return m.Content
	}
	content, hidden := inspect.Hide(m)
	if hidden > 0 {
		p.number("hidden", int64(hidden))
	}
	return content
}

// message prints m if the options pick it, and counts it either way.
func (p *side) message(offset int64, m message.Message) {
	start := len(p.buf)
	p.begin(offset)
	byRoute := p.direction != nil && p.opts.contentType == nil
	if !byRoute || p.json { // in text, the name says enough
		p.number("class", int64(m.Class))
		p.number("flag", int64(m.Flag))
	}
	result := inspect.Result{Shown: true}
	if byRoute {
		p.number("size", int64(len(m.Content)))
		p.buf, result = p.direction.Append(p.buf, m)
	} else {
		if p.opts.Only != nil || p.opts.Skip != nil || p.opts.summary {
			result.Name = inspect.RouteName(message.Route{Class: m.Class, Flag: m.Flag})
			result.Shown = p.opts.Shows(result.Name, "")
		}
		if result.Shown {
			p.payload(p.hide(m))
		}
	}
	p.countMisfit(result.Err)
	if p.opts.summary {
		p.tally.add(result.Name, p.sender, message.HeaderLen+len(m.Content))
	}
	if result.Shown {
		p.end()
	} else {
		p.buf = p.buf[:start]
	}
}

// payload prints a content as the type that -type names, or else as hex.
func (p *side) payload(content []byte) {
	if p.opts.contentType == nil {
		p.content(content)
		return
	}
	p.number("size", int64(len(content)))
	var result inspect.Result
	p.buf, result = p.direction.AppendAs(p.buf, p.opts.contentType, content)
	p.countMisfit(result.Err)
}

func (p *side) dumpPackets(src io.Reader) error {
	r, err := stream.NewPacketReader(src, p.opts.layout)
	if err != nil {
		return err
	}
	r.SetMaxSize(p.opts.maxSize)
	var offset int64
	for packet, err := range r.Views() {
		if err != nil {
			return err
		}
		p.begin(offset)
		p.hex("header", packet.Header)
		m := message.Message{Content: packet.Content}
		if len(packet.Header) == message.HeaderLen { // the layout may spell out the usual header
			m.Class, m.Flag = packet.Header[0], packet.Header[1]
		}
		p.payload(p.hide(m))
		p.end()
		offset += int64(len(packet.Header) + len(packet.Content))
	}
	return nil
}

func (p *side) dumpBatches(src io.Reader) error {
	const headerLen, pointerLen, entryHeaderLen = 13, 2, 8
	r := batch.NewReader(src)
	r.SetMaxSize(p.opts.maxSize)
	var offset int64
	for b, err := range r.Views() {
		if err != nil {
			return err
		}
		p.begin(offset)
		p.number("uid", int64(b.UID()))
		p.number("cid", int64(b.CID()))
		p.number("count", int64(b.Len()))
		p.number("total", int64(len(b.Bytes())))
		offset += int64(headerLen + pointerLen*b.Len())
		p.list("entries", b.Len(), func(i int) {
			e := b.At(i)
			p.number("offset", offset)
			p.number("group", int64(e.Group))
			p.number("type", int64(e.Type))
			p.number("timestamp", int64(e.Timestamp))
			p.payload(e.Content)
			offset += int64(entryHeaderLen + len(e.Content))
		})
		p.end()
	}
	return nil
}
