package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain lets the test binary stand in for a program in another language.
func TestMain(m *testing.M) {
	if os.Getenv("PEERS_FAKE_EXTERNAL") == "" {
		os.Exit(m.Run())
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Scan()
	checksum := len(lines.Text())
	fmt.Println("with garbage\twithout")
	for lines.Scan() {
		if strings.HasPrefix(lines.Text(), "0 ") {
			fmt.Println(checksum, 5, 3000, 640)
		} else {
			fmt.Println(checksum, 1, 50, -1)
		}
	}
}

func TestExternalContendersAreScoredByOperation(t *testing.T) {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), "PEERS_FAKE_EXTERNAL=1")
	r := externalRace(command, [][]byte{{1, 2}, {3}}, 0)
	defer r.stop()
	r.contenders = append(r.contenders, timed("in Go", func() int { return len("0102 03") }))
	scores, err := r.measure(1, 0)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"with garbage": "300 (64 B)", "without": "25.0"} {
		if got := scores[name].String(); got != want {
			t.Errorf("%s scores %s, want %s", name, got, want)
		}
	}
}

func TestMissingToolchainIsNamed(t *testing.T) {
	s := clientSuite{suite{name: "client"}, func() error { return needProgram("no-such-compiler", "install it") }}
	if _, err := s.measure(1, 0); err == nil || !strings.Contains(err.Error(), "needs no-such-compiler") {
		t.Errorf("got %v", err)
	}
}
