package main

import (
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestDecimalIsReadOnRequest(t *testing.T) {
	for _, input := range []string{"1,0,2,0,0,0,104,105,", "[1 0 2 0 0 0 104 105]", "1 0 2 0 0 0 104 105", "10, 0"} {
		_, advice, status := wiredump("-hex", input)
		contains(t, advice, "use -decimal")
		wiretest.Equal(t, 1, status)
		if input != "10, 0" {
			stdout, stderr, _ := wiredump("-decimal -json", input)
			wiretest.Equal(t, hiJSON, stdout+stderr)
		}
	}
	stdout, _, _ := wiredump("-decimal -format frame", "[20]\n\n[11 3]\n")
	wiretest.Equal(t, "offset=0 line=1 type=20 frame=alive\noffset=1 line=3 type=11 frame=logout id=3\n", stdout)
}

func TestDumpsAreRead(t *testing.T) {
	for _, input := range []string{
		"00000000: 0100 0200 0000 6869                      ......hi\n",
		"00000000  01 00 02 00 00 00 68 69                           |......hi|\n00000008\n",
		"0000   01 00 02 00 00 00 68 69\n",
		"    00000000  01 00 02 00 00 00                                  ......\n    00000006  68 69                                              hi\n",
	} {
		stdout, stderr, _ := wiredump("-hex -json", input)
		wiretest.Equal(t, hiJSON, stdout+stderr)
	}
	stdout, stderr, status := wiredump("-hex -json", "0000   01 00 02 00 00 00 68 69\n0010   01 00\n")
	wiretest.Equal(t, hiJSON, stdout)
	contains(t, stderr, "line 2", "offset is 0x10, but 0x8 bytes came before it")
	wiretest.Equal(t, 1, status)

	stdout, _, _ = wiredump("-hex -format frame", "0000   14\n\n0000   0b 03\n")
	wiretest.Equal(t, "offset=0 line=1 type=20 frame=alive\noffset=1 line=3 type=11 frame=logout id=3\n", stdout)
}

func TestFollowedStreamHasTwoSenders(t *testing.T) {
	const followed = `00000000  01 00 02 00 00 00 68                               ......h
    00000000  02 00 00 00 00 00                                  ......
00000007  69                                                 i
`
	const shown = "sender=server offset=0 class=2 flag=0 size=0\nsender=client offset=0 class=1 flag=0 size=2\n" + hiRow
	stdout, stderr, status := wiredump("-hex", followed)
	wiretest.Equal(t, shown, stdout+stderr)
	wiretest.Equal(t, 0, status)

	// Bad bytes from one side do not hide what the other sent.
	stdout, stderr, status = wiredump("-hex", strings.Replace(followed, "00 00 00 00   ", "ff ff ff ff   ", 1))
	contains(t, stdout, hiRow)
	contains(t, stderr, "sender=server: stream: message at byte 0: size -1")
	wiretest.Equal(t, 1, status)

	_, stderr, _ = wiredump("-hex -format frame", followed)
	contains(t, stderr, "where each datagram ends")
}

func TestTextWithoutItsFlagGetsAdvice(t *testing.T) {
	_, stderr, _ := wiredump("", "01 00 02 00 00 00 68 69\n")
	contains(t, stderr, "over the limit", "use -hex or -decimal")
}

func TestCaptureThatStartsMidStreamGetsAdvice(t *testing.T) {
	const advice = "check that the capture starts with a message, or with a WebSocket's handshake"
	const handshake = "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n\r\n"
	for input, advised := range map[string]bool{
		hi[3:] + hi:                     true,
		"\x82\x08" + hi:                 true, // a WebSocket's frame
		hi + hi[:7]:                     false,
		handshake + "\x82\x07" + hi[:7]: false,
	} {
		_, stderr, status := wiredump("", input)
		wiretest.Equal(t, 1, status)
		if strings.Contains(stderr, advice) != advised {
			t.Errorf("%q: advice is wanted: %t, but got %s", input, advised, stderr)
		}
	}
}
