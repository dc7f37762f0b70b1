package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// An external is a program in another language whose contenders are timed in
// turn, as those in Go are. It talks in lines on its standard input and output.
//
//  1. It reads one line of inputs: contents in hex, with a space between them.
//     One run of a contender handles each of them once.
//  2. It prints its contenders' names, with a tab between them.
//  3. It reads lines of "INDEX NANOSECONDS" until its input ends. For each, it runs
//     that contender once to warm the caches, and then again and again until that
//     time has passed, at least once. It prints "CHECKSUM RUNS NANOSECONDS GARBAGE":
//     one run's checksum, and the count, time and allocated bytes of the timed
//     runs. GARBAGE is -1 if the language cannot tell.
type external struct {
	command  *exec.Cmd
	requests io.WriteCloser
	replies  *bufio.Reader
}

// externalRace starts command and returns its contenders on those contents. Each
// first runs for warmUp, since a JIT compiler optimizes only code that has run a while.
func externalRace(command *exec.Cmd, contents [][]byte, warmUp time.Duration) race {
	command.Stderr = os.Stderr
	e := &external{command, must(command.StdinPipe()), bufio.NewReader(must(command.StdoutPipe()))}
	check(command.Start())

	words := make([]string, len(contents))
	for i, content := range contents {
		words[i] = fmt.Sprintf("%x", content)
	}
	r := race{ops: len(contents), stop: e.stop}
	for index, name := range strings.Split(e.ask(strings.Join(words, " ")), "\t") {
		e.time(index, r.ops, warmUp)
		r.contenders = append(r.contenders, contender{
			name: name,
			run: func() int {
				checksum, _ := e.time(index, r.ops, 0)
				return checksum
			},
			remote: func(atLeast time.Duration) score {
				_, s := e.time(index, r.ops, atLeast)
				return s
			},
		})
	}
	return r
}

// ask sends one line and returns the line that answers it.
func (e *external) ask(request string) string {
	var reply string
	_, err := fmt.Fprintln(e.requests, request)
	if err == nil {
		reply, err = e.replies.ReadString('\n')
	}
	if err != nil {
		check(fmt.Errorf("%v stopped answering: %w", e.command, err))
	}
	return strings.TrimRight(reply, "\r\n")
}

func (e *external) time(index, ops int, atLeast time.Duration) (checksum int, s score) {
	var runs, ns, garbage float64
	must(fmt.Sscan(e.ask(fmt.Sprint(index, atLeast.Nanoseconds())), &checksum, &runs, &ns, &garbage))
	done := runs * float64(ops)
	return checksum, score{ns: ns / done, garbage: garbage / done, hasGarbage: garbage >= 0}
}

func (e *external) stop() {
	check(e.requests.Close())
	check(e.command.Wait())
}

// needProgram returns an error with that advice if a toolchain is not installed.
func needProgram(name, advice string) error {
	if _, err := exec.LookPath(name); err != nil {
		return fmt.Errorf("this table needs %s, which was not found; %s", name, advice)
	}
	return nil
}
