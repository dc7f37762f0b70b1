package main

import (
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

// secretText has one byte throughout, so that any part of it can be recognised.
const secretText = "zzzzzzzzzzzzzzzz"

func wireOf(m control.Message) string { return string(m.Append(nil)) }

var (
	helloWithToken    = wireOf(control.Message{Flag: control.Hello, Version: 2, Features: control.CanResume, Credentials: secretText})
	welcomeWithSecret = wireOf(control.Message{Flag: control.Welcome, Version: 2, IntervalMillis: 1, WindowMillis: 1, Secret: control.Secret([]byte(secretText))})
	resume            = wireOf(control.Message{Flag: control.Resume, Secret: control.Secret([]byte(secretText)), Received: 100})
	resumed           = wireOf(control.Message{Flag: control.Resumed, Received: 90})

	everyMode = []string{"", "-json", helloSchema, helloSchema + "-json", helloSchema + "-type Move", "-size-offset 2 -size-len 4"}
)

func showsSecret(args, input string) (output string, shown bool) {
	stdout, stderr, _ := wiredump(args, input)
	output = stdout + stderr
	for _, spelling := range []string{"zz", "7a7a", "7a 7a", fmt.Sprint(0x7a7a7a7a)} {
		shown = shown || strings.Contains(output, spelling)
	}
	return output, shown
}

func TestSecretsAreShownOnlyOnRequest(t *testing.T) {
	for _, mode := range everyMode {
		for _, input := range []string{helloWithToken, welcomeWithSecret, resume} {
			if output, shown := showsSecret(mode, input); shown || !strings.Contains(output, "hidden") {
				t.Errorf("%s: %s", mode, output)
			}
			if output, shown := showsSecret(mode+" -secrets", input); !shown {
				t.Errorf("%s -secrets: %s", mode, output)
			}
		}
	}
}

func TestDamageDoesNotRevealASecret(t *testing.T) {
	withSize := func(wire string, size int) string {
		return wire[:2] + string(binary.LittleEndian.AppendUint32(nil, uint32(size))) + wire[6:]
	}
	var inputs []string
	for _, wire := range []string{helloWithToken, welcomeWithSecret, resume} {
		for at := 6; at < len(wire); at++ {
			inputs = append(inputs, wire[:at], withSize(wire[:at], at-6))
		}
	}
	for at := range len(helloWithToken) {
		inputs = append(inputs, withSize(helloWithToken, at))
		for _, wrong := range []string{"", "\x00", "\x03", "\xfe"} {
			inputs = append(inputs, helloWithToken[:at]+wrong+helloWithToken[at+1:]+move)
		}
	}
	for _, input := range inputs {
		for _, mode := range everyMode[:5] {
			if output, shown := showsSecret(mode, input); shown {
				t.Fatalf("%s, for %x: %s", mode, input, output)
			}
		}
	}
}

func TestAResumedStreamIsNotMisread(t *testing.T) {
	for input, want := range map[string]string{
		resume + move[3:]:  "offset=0 size=20 peer.Resume {Secret=hidden Received=100}\n",
		resumed + move[3:]: "offset=0 size=4 peer.Resumed {Received=90}\n",
	} {
		stdout, stderr, status := wiredump(helloSchema, input)
		wiretest.Equal(t, want, stdout)
		contains(t, stderr, "a session resumes here")
		wiretest.Equal(t, 0, status)
	}
	stdout, _, _ := wiredump(helloSchema, wireOf(control.Message{Flag: control.Leave}))
	wiretest.Equal(t, "offset=0 size=0 peer.Leave {}\n", stdout)
}

func TestProxyForwardsWhatItHidesAndShowsALargeMessage(t *testing.T) {
	var stdout strings.Builder
	r := startProxy(t, &stdout, "-short", "3")
	large := "\x03\x01\x00\x00\x30\x00" + strings.Repeat("\x00", 3<<20)
	for _, sent := range []string{helloWithToken + large, resume + move[3:] + move} {
		client, err := net.Dial("tcp", r.addr)
		wiretest.NoError(t, err)
		defer client.Close()
		server, err := r.server.Accept()
		wiretest.NoError(t, err)
		defer server.Close()
		go io.WriteString(client, sent)
		got := make([]byte, len(sent))
		_, err = io.ReadFull(server, got)
		wiretest.NoError(t, err)
		wiretest.Equal(t, true, string(got) == sent)
	}
	contains(t, r.stop(), "conn=2 sender=client: a session resumes here")
	contains(t, stdout.String(), `"flag":1,"hidden":16`, `"flag":17,"hidden":16`, `"size":3145728`)
	wiretest.Equal(t, false, strings.Contains(stdout.String(), "7a7a"))
}
