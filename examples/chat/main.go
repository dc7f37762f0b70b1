// Chat is a terminal chat over UDP, built on package session.
//
//	chat serve [-addr 127.0.0.1:7777] [-probe 5s] [-misses 3]
//	chat join [-addr 127.0.0.1:7777] -name NAME
//
// A line goes to everyone, "/msg WHO TEXT" goes to one player by name or ID,
// "/who" lists the players, and "/quit", Ctrl-C or the end of input leaves.
// Nothing is encrypted or authenticated, so both default to loopback.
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
	"time"

	"github.com/gamewire/gamewire/frame/session"
)

const usage = `usage: chat serve [-addr HOST:PORT] [-probe 5s] [-misses 3]
       chat join [-addr HOST:PORT] -name NAME`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C is not caught
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// run returns the exit status.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 0 || (args[0] != "serve" && args[0] != "join") {
		fmt.Fprintln(stderr, usage)
		return 2
	}
	var (
		flags   = flag.NewFlagSet("chat "+args[0], flag.ContinueOnError)
		addr    = flags.String("addr", "127.0.0.1:7777", "the server's `HOST:PORT`")
		joining = args[0] == "join"
		name    string
		cfg     session.Config
	)
	flags.DurationVar(&cfg.ProbeInterval, "probe", 5*time.Second, "probe a peer that is silent for this long")
	flags.IntVar(&cfg.MaxMissed, "misses", 3, "give up on a peer after this many unanswered probes")
	if joining {
		flags.StringVar(&name, "name", "", "the `NAME` that others see")
	}
	flags.SetOutput(stderr)
	if err := flags.Parse(args[1:]); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return 2
	}

	var err error
	status := 2
	switch {
	case flags.NArg() > 0:
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case cfg.ProbeInterval <= 0 || cfg.MaxMissed <= 0:
		err = errors.New("-probe and -misses must be above zero")
	case joining && name == "":
		err = errors.New("join needs -name NAME")
	case joining:
		status, err = 1, join(ctx, *addr, name, cfg, stdin, screen{stdout})
	default:
		status, err = 1, serve(ctx, *addr, cfg, screen{stdout})
	}
	if err == errQuit || ctx.Err() != nil {
		return 0
	}
	screen{stderr}.printf("chat: %v", err)
	return status
}
