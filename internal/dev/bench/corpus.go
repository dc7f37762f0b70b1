package main

import (
	"io"
	"math/rand/v2"

	"github.com/gamewire/gamewire/message"
)

// A sizeRange is count messages with content sizes spread evenly over a range.
type sizeRange struct {
	label              string
	least, most, count int
}

var (
	streamSizes = []sizeRange{
		{"16 B", 16, 16, 50_000},
		{"8-256 B", 8, 256, 30_000},
		{"1 KiB", 1 << 10, 1 << 10, 20_000},
		{"64 KiB", 64 << 10, 64 << 10, 300},
	}
	// otherSizes guard against code that suits only streamSizes.
	otherSizes = []sizeRange{
		{"1-7 B", 1, 7, 50_000},
		{"20-90 B", 20, 90, 40_000},
		{"0.3-6 KB", 300, 6000, 4000},
		{"10-40 KB", 10_000, 40_000, 600},
		{"100-900 KB", 100_000, 900_000, 40},
	}
)

func (s sizeRange) messages() []message.Message {
	random := newRandom()
	noise := randomBytes(random, s.most+4096)
	messages := make([]message.Message, s.count)
	for i := range messages {
		content := noise[random.IntN(4096):][:s.least+random.IntN(s.most-s.least+1)]
		messages[i] = message.Message{Class: uint8(random.Uint32()), Flag: uint8(random.Uint32()), Content: content}
	}
	return messages
}

// inputs makes a column of each range.
func inputs(sizes []sizeRange, build func([]message.Message) []contender) []input {
	var columns []input
	for _, s := range sizes {
		columns = append(columns, input{s.label, func() race { return race{ops: s.count, contenders: build(s.messages())} }})
	}
	return columns
}

func randomBytes(random *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(random.Uint32())
	}
	return b
}

func randomText(random *rand.Rand, least, most int) string {
	b := make([]byte, least+random.IntN(most-least+1))
	for i := range b {
		b[i] = 'a' + byte(random.IntN(26))
	}
	return string(b)
}

// encodeAll returns the messages back to back, in the encoding that add appends.
func encodeAll(messages []message.Message, add func(message.Message, []byte) ([]byte, error)) []byte {
	var wire []byte
	for _, m := range messages {
		wire = must(add(m, wire))
	}
	return wire
}

// touch is what every contender does with a message.
func touch(class, flag uint8, content []byte) int {
	return int(class) + int(flag) + len(content) + int(content[0])
}

// kept makes owned results escape, as they do in a server.
var kept []byte

// source gives at most chunk bytes a read, as a socket would.
type source struct {
	data  []byte
	chunk int
}

//go:noinline
func (s *source) Read(p []byte) (int, error) {
	if len(s.data) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), s.chunk)], s.data)
	s.data = s.data[n:]
	return n, nil
}

// sink copies what it is given, as a socket would, and counts it.
type sink struct {
	buf   [64 << 10]byte
	total int
}

//go:noinline
func (s *sink) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		rest = rest[copy(s.buf[:], rest):]
	}
	s.total += len(p)
	return len(p), nil
}

// taken returns the count, and starts it anew.
func (s *sink) taken() int {
	total := s.total
	s.total = 0
	return total
}

// bufferSizes are the buffers that each bufio contender is tried with. The least
// one is bufio's default, if the largest message fits in it.
func bufferSizes(messages []message.Message) []int {
	largest := 0
	for _, m := range messages {
		largest = max(largest, len(m.Content))
	}
	return []int{max(4<<10, largest+64), max(64<<10, 4*largest)}
}
