// Package runner holds each client language to the model that the generated
// Go is held to. A client takes part through a runner: a program that wraps the code
// generated from a test's protocol, reads one request from each line of its standard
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
// where CAUSE is Truncated, Malformed, TooLarge or Missing. Of several faults, any will do.
// The answer to a write is "unfit" if the language cannot hold the value, as a C# int cannot
// hold 1<<40. Any other answer fails the test and is shown, so a runner can report its own
// checks that way: that a failed write left no bytes, say, or that two ways of reading agree.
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
// bytes in either form, or as an s of hex digits if it is a map's key.
// Retired fields are left out. Fields may come in any order, and their names are matched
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
// Every client reads text that is not UTF-8 with U+FFFD, and writes a map in the order of insertion.
//
// # Snapshots
//
// A runner keeps one replica, and the value that it applies snapshots to. It answers:
//
//	replica MESSAGE   ok                        starts a new replica and value
//	apply BYTES       ok SEQ                    SEQ is in decimal
//	                  stale
//	                  nobaseline
//	                  error CAUSE FIELD OFFSET
//	value             ok VALUE                  of the last apply that succeeded
//	came LIST...      ok ENTITY...              in the last apply that succeeded
//	went LIST...      ok ENTITY...
//
// The LISTs are the paths of all the message's keyed lists and maps with integer keys.
// An ENTITY is a list's path, and after a colon each, the keys from the outermost to its
// own, as in Nested.Teams[].Players:5:-3. A key is in decimal, and may be a uint64 or the
// int64 with its bits. Entities may come in any order.
package runner
