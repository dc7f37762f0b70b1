//go:build linux

package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// serverVariable, in the environment, makes this program the server that it names.
const serverVariable = "GAMEWIRE_CPU_SERVER"

// child is a server in a process of its own, so that its CPU time and memory are its alone.
//
// A server first prints its address. It answers each line of its input with the number of
// players' inputs that it has handled, and the first line starts the game. It ends with its input.
type child struct {
	command *exec.Cmd
	in      io.Writer
	out     *bufio.Reader
	address string
}

func startChild(r row, node string) (*child, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(self, r.world)
	if r.server == colyseus {
		command = exec.Command(node, "colyseus/server.ts", r.world)
	}
	command.Env = append(os.Environ(), serverVariable+"="+r.server, "NODE_ENV=production")
	command.Stderr = os.Stderr
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &child{command: command, in: in, out: bufio.NewReader(out)}
	if _, err := fmt.Fscanln(c.out, &c.address); err != nil {
		c.stop()
		return nil, fmt.Errorf("the server printed no address: %w", err)
	}
	return c, nil
}

func (c *child) stop() {
	c.command.Process.Kill()
	c.command.Wait()
}

// inputs returns how many inputs the server has handled.
func (c *child) inputs() (n int64, err error) {
	if _, err := fmt.Fprintln(c.in); err != nil {
		return 0, err
	}
	_, err = fmt.Fscanln(c.out, &n)
	return n, err
}

// cpu returns how long the server's threads have run, in the kernel too.
func (c *child) cpu() (total time.Duration, err error) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", c.command.Process.Pid))
	for _, thread := range threads {
		stat, err := os.ReadFile(thread)
		if err != nil {
			return 0, err
		}
		var ran time.Duration
		if _, err := fmt.Sscan(string(stat), &ran); err != nil {
			return 0, err
		}
		total += ran
	}
	if total == 0 {
		return 0, fmt.Errorf("/proc shows no CPU time for process %d", c.command.Process.Pid)
	}
	return total, nil
}

// peakMiB returns the most memory that the server has had resident.
func (c *child) peakMiB() (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.command.Process.Pid))
	if err != nil {
		return 0, err
	}
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kiB int
	_, err = fmt.Sscan(rest, &kiB)
	return kiB >> 10, err
}
