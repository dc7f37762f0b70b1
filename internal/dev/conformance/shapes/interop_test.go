//go:build interop

// The conformance tests hold each client language to the model that the generated
// Go is held to. A client takes part through a runner: a program that wraps the code
// generated from this package, reads one request from each line of its standard
// input, and flushes one line of answer for each. It exits with status 0 when its
// input ends. INTEROP_CLIENTS names the runners' executables:
//
//	INTEROP_CLIENTS="dotnet=/path/a typescript=/path/b" go test -tags interop -run Interop
//
// # Requests
//
// A line is ASCII words with one space between them, and may be megabytes long. A
// runner keeps one value of each message from one request to the next.
//
//	traits                  ok TRAIT...
//	read MESSAGE BYTES      ok VALUE    decodes into a new value, and keeps it
//	reread MESSAGE BYTES    ok VALUE    decodes into the kept value, even if its last decode failed
//	rewrite MESSAGE         ok BYTES    encodes the kept value, whose last decode succeeded
//	write MESSAGE VALUE     ok BYTES    builds a value, keeps it and encodes it
//
// A reread with no kept value, or in a language that reuses none, is a read. When the
// codec refuses, the answer is
//
//	error CAUSE FIELD OFFSET
//
// where CAUSE is Truncated, Malformed, TooLarge or Missing. The answer to a write is
// "unfit" if the language cannot hold the value, as a C# int cannot hold 1<<40. Any other
// answer fails the test and is shown, so a runner can report its own checks that way:
// that a failed write left no bytes, say, or that two ways of reading agree.
//
// MESSAGE, FIELD and NAME are Go's names. In them, each byte of UTF-8 past ASCII must
// be percent-encoded, and any other may be.
//
// # Values
//
//	null              a nil pointer or union
//	true, false
//	i-7               an integer of up to 32 bits on the wire, or such an enum
//	l-7               an integer of 64 bits, or such an enum
//	f3ff8000000000000 a float: the 16 hex digits of a float64, to which a float32 is widened
//	s6869             a string: its UTF-8 in hex
//	b00ff             BYTES: a []byte or [N]byte in hex, so "b" alone is empty
//	t-1000            a time, in microseconds since 1970
//	d1500             a duration, in nanoseconds
//	[ VALUE... ]      any other slice or array
//	< KEY VALUE... >  a map, in the order of insertion
//	{ NAME VALUE... } a struct, with its extensions
//	u NAME VALUE      a union that holds the variant NAME, whose VALUE is a struct
//
// A pointer that is not nil is just its value. A write has exactly these forms, with each
// struct's fields in the order of Go's declaration, and only times and durations that
// the client can hold exactly.
//
// Answers are read by the Go type, so a runner needs no schema to describe a value. Any
// integer may be given as i, l or f, a duration as an f of milliseconds, and a list of
// bytes in either form. Fields may come in any order, and their names are matched
// without case or trailing underscores; those that then tie keep Go's order.
//
// # Traits
//
// A runner declares what its language loses, and nothing else is forgiven:
//
//	millisecond-times  a time is rounded down to a millisecond, as in Date
//	tick-durations     a duration is within 100 ns, as in TimeSpan
//	float-durations    a duration is a float64 of milliseconds
//	one-nan            a NaN may be written with other bits than it was read with
//
// Every client reads text that is not UTF-8 with U+FFFD, writes a map in the order of
// insertion, and charges its own memory to the budget.

package shapes

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
)

func TestInteropProperties(t *testing.T) {
	eachClient(t, func(t *testing.T, c *client) {
		all := wiretest.Properties{}
		for _, m := range messages {
			all[m.Name] = func(t *rapid.T) {
				d := drawer(t)
				anyText := bytesOf(t, m, d.Value(m.Type))
				d.UTF8 = true
				v := c.holdable(m, d.Value(m.Type))
				c.write(t, m, v)
				good := bytesOf(t, m, v)
				for _, content := range [][]byte{bytesOf(t, m, d.Value(m.Type)), d.Damaged(m.Type), good, anyText} {
					c.read(t, "reread", m, content)
				}
				c.read(t, "read", m, good)
				c.read(t, "read", m, d.Damaged(m.Type))
				d.Faulty = true
				c.write(t, m, c.holdable(m, d.Value(m.Type)))
			}
		}
		all.Check(t)
	})
}

func TestInteropEveryCutAndChangedByte(t *testing.T) {
	eachClient(t, func(t *testing.T, c *client) {
		for _, m := range messages {
			t.Run(m.Name, func(t *testing.T) {
				for _, content := range nearMisses(bytesOf(t, m, m.Sample())) {
					c.read(t, "reread", m, content)
				}
				c.read(t, "reread", m, bytesOf(t, m, m.Zero()))
			})
		}
	})
}

func TestInteropLimits(t *testing.T) {
	eachClient(t, func(t *testing.T, c *client) {
		for over := range 2 {
			values := atLimits(over)
			for _, field := range slices.Sorted(maps.Keys(values)) {
				t.Run(field, func(t *testing.T) {
					m := modelOf(values[field])
					v := m.ValueOf(values[field])
					if c.write(t, m, v); over == 0 {
						c.read(t, "read", m, bytesOf(t, m, v))
					}
				})
			}
		}
	})
}

// The other tests hold the model to these rows, so here it stands for them.
func TestInteropVectors(t *testing.T) {
	eachClient(t, func(t *testing.T, c *client) {
		for _, vectors := range []wiretest.Vectors[vector]{loadVectors(t, "declared"), loadVectors(t, "released"), valueVectors(t)} {
			eachRow(t, slices.Concat(vectors.Decodable(), vectors.Invalid), func(t *testing.T, row vector) {
				c.read(t, "read", messageNamed(t, row.Message), row.Wire)
			})
			eachRow(t, vectors.Valid, func(t *testing.T, row vector) {
				m := messageNamed(t, row.Message)
				v, _ := m.Decode(row.Wire)
				c.write(t, m, c.holdable(m, v))
			})
		}
	})
}

// Languages reach their budgets at different places, so only the cause is compared.
func TestInteropMemoryBudget(t *testing.T) {
	eachClient(t, func(t *testing.T, c *client) {
		for _, field := range []string{"Padded", "Pointers", "Table"} {
			a := c.ask(t, "read", "Hungry", fmt.Sprintf("b%x", hungry(field, 1<<17)))
			wiretest.Equal(t, field+" TooLarge", field+" "+a.fault.Cause)
			c.read(t, "reread", messageNamed(t, "Hungry"), hungry(field, 100))
		}
	})
}
