package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"runtime/metrics"
	"time"
)

// The server is this same program, started with its serverConfig as JSON in this
// variable. It prints its serverAddresses, and plays until its standard input ends,
// so it never outlives its parent. Then it prints its serverUsage and exits.
const serverVariable = "GAMEWIRE_SOAK_SERVER"

// memoryCeiling is where the server gives up, so that a fault cannot exhaust the machine.
const memoryCeiling = 2 << 30

type serverConfig struct {
	Entities     int
	Addresses    int // that the hostile players seem to come from, or 0 for loopback
	ResumeWindow time.Duration
}

type serverAddresses struct{ Honest, Hostile string }

type serverUsage struct {
	PeakMemory  int64 // all that the runtime held, garbage included
	PeakInUse   int64 // the live heap and the stacks
	PeakPlayers int
	MeanTick    time.Duration
	LongestTick time.Duration
}

// serveIfChild is the server's main function. In any other process it returns at once.
func serveIfChild() {
	setting := os.Getenv(serverVariable)
	if setting == "" {
		return
	}
	if err := serveParent(setting); err != nil {
		log.Fatal(err)
	}
	os.Exit(0)
}

func serveParent(setting string) error {
	var c serverConfig
	if err := json.Unmarshal([]byte(setting), &c); err != nil {
		return err
	}
	honest, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	hostile, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	if c.Addresses > 0 {
		hostile = &publicListener{Listener: hostile, addresses: c.Addresses}
	}
	parent := json.NewEncoder(os.Stdout)
	if err := parent.Encode(serverAddresses{honest.Addr().String(), hostile.Addr().String()}); err != nil {
		return err
	}

	var g game
	ended := make(chan error, 2)
	go func() { ended <- g.play(c, honest, hostile) }()
	go func() {
		_, err := io.Copy(io.Discard, os.Stdin)
		ended <- err
	}()
	usage, err := watchMemory(ended)
	if err != nil {
		return err
	}
	usage.PeakPlayers = int(g.peakPlayers.Load())
	usage.MeanTick = g.meanTick()
	usage.LongestTick = g.longestTickSoFar()
	return parent.Encode(usage)
}

// watchMemory samples the runtime's memory, until ended gives a result or the memory passes the ceiling.
func watchMemory(ended <-chan error) (usage serverUsage, err error) {
	samples := []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/heap/stacks:bytes"},
	}
	for ticks := time.Tick(10 * time.Millisecond); usage.PeakMemory < memoryCeiling; {
		metrics.Read(samples)
		total, released := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		liveHeap, stacks := samples[2].Value.Uint64(), samples[3].Value.Uint64()
		usage.PeakMemory = max(usage.PeakMemory, int64(total-released))
		usage.PeakInUse = max(usage.PeakInUse, int64(liveHeap+stacks))
		select {
		case <-ticks:
		case err := <-ended:
			return usage, err
		}
	}
	return usage, nil
}

// serverProcess is the parent's hold on the server.
type serverProcess struct {
	serverAddresses
	command *exec.Cmd
	input   io.Closer
	output  *json.Decoder
	log     logTail
}

func startServer(c serverConfig) (*serverProcess, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	setting, err := json.Marshal(c)
	if err != nil {
		return nil, err
	}
	s := &serverProcess{command: exec.Command(program)}
	s.command.Env = append(os.Environ(), serverVariable+"="+string(setting))
	s.command.Stderr = &s.log
	s.input, err = s.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := s.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	s.output = json.NewDecoder(output)
	if err := s.command.Start(); err != nil {
		return nil, err
	}
	if err := s.output.Decode(&s.serverAddresses); err != nil {
		_, cause := s.stop()
		return nil, errors.Join(err, cause)
	}
	return s, nil
}

// stop ends the server, and returns what it has used.
func (s *serverProcess) stop() (serverUsage, error) {
	s.input.Close()
	overdue := time.AfterFunc(time.Minute, func() { s.command.Process.Kill() })
	defer overdue.Stop()
	var usage serverUsage
	readErr := s.output.Decode(&usage)
	if err := errors.Join(s.command.Wait(), readErr); err != nil {
		return usage, fmt.Errorf("the server failed: %w\nits log ends with:\n%s", err, s.log.tail)
	}
	return usage, nil
}

// logTail counts the bytes of a log, and keeps its end.
type logTail struct {
	total int64
	tail  []byte
}

func (l *logTail) Write(p []byte) (int, error) {
	const kept = 4 << 10
	l.total += int64(len(p))
	l.tail = append(l.tail, p...)
	l.tail = l.tail[max(len(l.tail)-kept, 0):]
	return len(p), nil
}
