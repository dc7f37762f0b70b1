package main

import (
	"cmp"
	"io"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

// dump prints src up to its end or its first bad bytes.
func dump(opts options, src io.Reader, p *printer) error {
	// Any read may block, so what is known by then is shown first.
	src = beforeRead{p.flush, src}
	var err error
	switch {
	case opts.format == "frame" && opts.hex:
		err = dumpFrameLines(newHexReader(src, true), opts.maxSize, p)
	case opts.hex:
		err = dumpBytes(opts, newHexReader(src, false), p)
	default:
		err = dumpBytes(opts, src, p)
	}
	return cmp.Or(err, p.flush())
}

// beforeRead is a reader that calls do before each read from src.
type beforeRead struct {
	do  func() error
	src io.Reader
}

func (r beforeRead) Read(p []byte) (int, error) {
	if err := r.do(); err != nil {
		return 0, err
	}
	return r.src.Read(p)
}

func dumpBytes(opts options, src io.Reader, p *printer) error {
	switch {
	case opts.format == "frame":
		return dumpFrame(src, opts.maxSize, p)
	case opts.format == "batch":
		return dumpBatches(src, opts.maxSize, p)
	case opts.hasLayout():
		return dumpPackets(src, opts.layout, opts.maxSize, p)
	}
	return dumpMessages(src, opts.maxSize, p)
}

func dumpMessages(src io.Reader, maxSize int, p *printer) error {
	r := stream.NewReader(src)
	r.SetMaxSize(maxSize)
	var offset int64
	for m, err := range r.Views() {
		if err != nil {
			return err
		}
		p.begin(offset)
		p.number("class", int64(m.Class))
		p.number("flag", int64(m.Flag))
		p.content(m.Content)
		p.end()
		offset += int64(message.HeaderLen + len(m.Content))
	}
	return nil
}

func dumpPackets(src io.Reader, layout stream.Layout, maxSize int, p *printer) error {
	r, err := stream.NewPacketReader(src, layout)
	if err != nil {
		return err
	}
	r.SetMaxSize(maxSize)
	var offset int64
	for packet, err := range r.Views() {
		if err != nil {
			return err
		}
		p.begin(offset)
		p.hex("header", packet.Header)
		p.content(packet.Content)
		p.end()
		offset += int64(len(packet.Header) + len(packet.Content))
	}
	return nil
}

func dumpBatches(src io.Reader, maxSize int, p *printer) error {
	const headerLen, pointerLen, entryHeaderLen = 13, 2, 8
	r := batch.NewReader(src)
	r.SetMaxSize(maxSize)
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
			p.content(e.Content)
			offset += int64(entryHeaderLen + len(e.Content))
		})
		p.end()
	}
	return nil
}
