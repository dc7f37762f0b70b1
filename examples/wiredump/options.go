package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/gamewire/gamewire/internal/inspect"
	"github.com/gamewire/gamewire/stream"
)

const usage = `usage: wiredump [-schema wire.json] [-format stream|frame|batch] [-hex|-decimal] [-json] [FILE]
       wiredump [-schema wire.json] [-format stream|batch] [-json] -listen ADDR -to ADDR
`

// defaultShort keeps a line of text near the width of a terminal or two.
const defaultShort = 4

// defaultMaxSize is more than any snapshot takes.
const defaultMaxSize = 64 << 20

type options struct {
	inspect.Options
	format         string
	hex, decimal   bool
	times, summary bool
	maxSize        int
	layout         stream.Layout // zero for the Class/Flag/Size header
	file           string
	listen, to     string

	protocol    *inspect.Protocol // nil without -schema
	contentType *inspect.Type     // nil without -type
}

// schemaFlags are the flags that mean something only once the schema has been read.
type schemaFlags struct{ file, contentType, only, skip string }

// parseOptions reports its own errors on stderr.
func parseOptions(args []string, stderr io.Writer) (options, error) {
	var o options
	var named schemaFlags
	flags := flag.NewFlagSet("wiredump", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Usage = func() {
		fmt.Fprint(stderr, usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.format, "format", "stream", "stream, batch, or frame: one datagram, or with -hex one a line")
	flags.BoolVar(&o.hex, "hex", false, "the input is hex text, such as 01 ab, 01ab, 01-AB, 01:ab or 0x01, 0xab,\nor a dump from xxd, hexdump -C or Wireshark")
	flags.BoolVar(&o.decimal, "decimal", false, "the input is decimal text, such as 1,0,171 or [1 0 171]")
	flags.BoolVar(&o.JSON, "json", false, "print JSON Lines")
	flags.StringVar(&named.file, "schema", "", "show names and fields, as this `wire.json` describes them")
	flags.StringVar(&named.contentType, "type", "", "read every content as the message with this `name`, whatever its header says")
	flags.StringVar(&named.only, "only", "", "show only these `names`, such as Say,Said or 'peer.*' or, by Class and Flag, 7/1")
	flags.StringVar(&named.skip, "skip", "", "leave out these `names`")
	flags.IntVar(&o.Short, "short", 0, "show `N` elements of a list and 16*N bytes of a string or content; 0 shows all\n(default 4 for text with -schema, and otherwise 0)")
	flags.BoolVar(&o.Secrets, "secrets", false, "show credentials and the secrets of sessions, with which a reader can play as their owner")
	flags.BoolVar(&o.times, "time", false, "with -listen, show when each message arrived (default with -schema)")
	flags.BoolVar(&o.summary, "summary", false, "end with each message's count and bytes, on Ctrl-C too")
	flags.IntVar(&o.maxSize, "max-size", defaultMaxSize, "the most `bytes` in a message's content, a batch or a datagram")
	flags.StringVar(&o.listen, "listen", "", "accept TCP or WebSocket clients at this `address` and print both directions")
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
	if err := o.check(flags.NArg(), named); err != nil {
		fmt.Fprintf(stderr, "wiredump: %v\n%s", err, usage)
		return o, err
	}
	// Without a schema, the output is whole and has no times unless a flag says so.
	given := map[string]bool{}
	flags.Visit(func(f *flag.Flag) { given[f.Name] = true })
	if named.file != "" && !given["short"] && !o.JSON {
		o.Short = defaultShort
	}
	if named.file != "" && !given["time"] {
		o.times = o.listen != ""
	}
	err := o.resolve(named)
	if err != nil {
		fmt.Fprintln(stderr, "wiredump:", err)
	}
	return o, err
}

// resolve reads the schema, and looks up the names that the flags give.
func (o *options) resolve(named schemaFlags) (err error) {
	if named.file != "" {
		text, err := os.ReadFile(named.file)
		if err != nil {
			return fmt.Errorf("-schema: %w", err)
		}
		o.protocol, err = inspect.Load(text)
		if err != nil {
			return fmt.Errorf("-schema %s: %w", named.file, err)
		}
	}
	if named.contentType != "" {
		o.contentType, err = o.protocol.Type(named.contentType)
		if err != nil {
			return fmt.Errorf("-type: %w", err)
		}
	}
	if named.only != "" {
		o.Only, err = o.protocol.Match(named.only)
		if err != nil {
			return fmt.Errorf("-only: %w", err)
		}
	}
	if named.skip != "" {
		o.Skip, err = o.protocol.Match(named.skip)
		if err != nil {
			return fmt.Errorf("-skip: %w", err)
		}
	}
	return nil
}

func (o options) hasLayout() bool { return o.layout != stream.Layout{} }

func (o options) check(files int, named schemaFlags) error {
	routed := o.format == "stream" && !o.hasLayout() // each message has a Class and Flag
	switch {
	case files > 1:
		return errors.New("give one file at most, after the flags")
	case o.format != "stream" && o.format != "frame" && o.format != "batch":
		return fmt.Errorf("unknown format %q", o.format)
	case o.maxSize < 0:
		return errors.New("-max-size is negative")
	case o.Short < 0:
		return errors.New("-short is negative")
	case o.hex && o.decimal:
		return errors.New("give -hex or -decimal, not both")
	case o.times && o.listen == "":
		return errors.New("-time needs -listen, since a capture holds no times")
	case named.contentType != "" && named.file == "":
		return errors.New("-type needs -schema")
	case named.file != "" && named.contentType == "" && !routed:
		return errors.New("this format has no Class and Flag to find a message by, so name its type with -type")
	case (named.only != "" || named.skip != "" || o.summary) && (!routed || named.contentType != ""):
		return errors.New("-only, -skip and -summary go by Class and Flag, so they take no -format, -type or layout")
	case (o.listen == "") != (o.to == ""):
		return errors.New("-listen and -to go together")
	case o.listen != "" && (o.hex || o.decimal || files > 0 || o.format == "frame"):
		return errors.New("-listen reads TCP, so it takes no file, -hex, -decimal or -format frame")
	case o.hasLayout() && o.format != "stream":
		return errors.New("the layout flags need -format stream")
	}
	if o.listen != "" {
		if err := checkAddresses(o.listen, o.to); err != nil {
			return err
		}
	}
	if o.hasLayout() {
		_, err := stream.NewPacketDecoder(o.layout)
		return err
	}
	return nil
}
