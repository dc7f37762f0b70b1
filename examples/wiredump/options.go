package main

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const usage = `usage: wiredump [-format stream|frame|batch] [-hex] [-json] [FILE]
       wiredump [-format stream|batch] [-json] -listen ADDR -to ADDR
`

type options struct {
	format     string
	hex, json  bool
	maxSize    int
	layout     stream.Layout // zero for the Class/Flag/Size header
	file       string
	listen, to string
}

// parseOptions reports its own errors on stderr.
func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("wiredump", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.format, "format", "stream", "stream, batch, or frame: one datagram, or with -hex one a line")
	flags.BoolVar(&o.hex, "hex", false, "the input is hex text, such as 01 ab, 01ab, 01-AB, 01:ab or 0x01, 0xab")
	flags.BoolVar(&o.json, "json", false, "print JSON Lines")
	flags.IntVar(&o.maxSize, "max-size", message.DefaultMaxSize, "the most `bytes` in a message's content, a batch or a datagram")
	flags.StringVar(&o.listen, "listen", "", "accept TCP clients at this `address` and print both directions")
	flags.StringVar(&o.to, "to", "", "forward those clients to this `address`")
	flags.IntVar(&o.layout.HeaderLen, "header-len", 0, "layout: the header's `bytes` (default: up to the size field's end)")
	flags.IntVar(&o.layout.SizeOffset, "size-offset", 0, "layout: the `bytes` before the size field")
	flags.IntVar(&o.layout.SizeLen, "size-len", 0, "layout: the size field's `bytes`, 1 to 8")
	flags.BoolVar(&o.layout.BigEndian, "big-endian", false, "layout: the size field is big-endian")
	flags.IntVar(&o.layout.SizeAdjust, "size-adjust", 0, "layout: the `number` that, added to the size field, gives the content's length")
	flags.BoolVar(&o.layout.Uvarint, "uvarint", false, "layout: the header is only a uvarint of the content's length")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	o.file = flags.Arg(0)
	if o.layout.HeaderLen == 0 {
		o.layout.HeaderLen = o.layout.SizeOffset + o.layout.SizeLen
	}
	err := o.check(flags.NArg())
	if err != nil {
		fmt.Fprintf(stderr, "wiredump: %v\n%s", err, usage)
	}
	return o, err
}

func (o options) hasLayout() bool { return o.layout != stream.Layout{} }

func (o options) check(files int) error {
	switch {
	case files > 1:
		return errors.New("give one file at most, after the flags")
	case o.format != "stream" && o.format != "frame" && o.format != "batch":
		return fmt.Errorf("unknown format %q", o.format)
	case o.maxSize < 0:
		return errors.New("-max-size is negative")
	case (o.listen == "") != (o.to == ""):
		return errors.New("-listen and -to go together")
	case o.listen != "" && (o.hex || files > 0 || o.format == "frame"):
		return errors.New("-listen reads TCP, so it takes no file, -hex or -format frame")
	case o.hasLayout() && o.format != "stream":
		return errors.New("the layout flags need -format stream")
	case o.hasLayout():
		_, err := stream.NewPacketDecoder(o.layout)
		return err
	}
	return nil
}
