// Wiredump shows what a client or a server really sent.
//
// Usage:
//
//	wiredump [-format stream|frame|batch] [-hex] [-json] [FILE]
//	wiredump [-format stream|batch] [-json] -listen ADDR -to ADDR
//
// It reads FILE or standard input, or sits between a TCP client and server, and
// prints each message's offset, header fields and content. On bad bytes it
// prints everything before them, then the cause, and exits with status 1.
//
// Run wiredump -h for the flags that describe another protocol's header.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
)

func main() { os.Exit(run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	opts, err := parseOptions(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}
	if opts.listen != "" {
		ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
		defer stop()
		// A second Ctrl-C ends the program even if its output is blocked.
		context.AfterFunc(ctx, stop)
		err = runProxy(ctx, opts, stdout, stderr)
	} else {
		err = dumpFile(opts, stdin, stdout)
	}
	if err != nil {
		fmt.Fprintln(stderr, "wiredump:", err)
		return 1
	}
	return 0
}

func dumpFile(opts options, src io.Reader, stdout io.Writer) error {
	if opts.file != "" && opts.file != "-" {
		file, err := os.Open(opts.file)
		if err != nil {
			return err
		}
		defer file.Close()
		src = file
	}
	return dump(opts, src, &printer{dst: stdout, json: opts.json})
}
