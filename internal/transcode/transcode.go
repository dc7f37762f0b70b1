// Package transcode describes how a message's ordinary encoding maps to a snapshot's rows.
//
// When prediction does not help, a source sends the ordinary message instead. Later
// snapshots may use that one as their baseline, so a replica needs exactly the rows that
// the source has. It cannot get them by decoding a value, which loses bits: a float32 does
// not hold every number of steps, nor a JavaScript Date a microsecond. So both sides convert
// directly between bytes and rows, by following a [Plan].
//
// Package schema makes the plan, and each back end prints it as numbers. The Go, C# and
// TypeScript runtimes share those numbers, but they are not part of the wire format.
package transcode

// MicrosBefore1970 is what a row adds to a message's time. A row counts from the start of
// the year 1, so that zero words are the zero Time, as they are the zero of every other number.
const MicrosBefore1970 = 62_135_596_800_000_000

// Plan is a list of sequences of steps. A step's Body is the index of an earlier sequence,
// and the last sequence is the message's own.
type Plan [][]Step

// Step stands for one value of the ordinary encoding. Each [Op] says which fields it uses.
type Step struct {
	Op Op
	// Encoding and Size say how a number or a count is written.
	Encoding Encoding
	Size     int
	At       int
	Body     int
}

// Op is the kind of a [Step].
type Op uint8

const (
	// These hold a value of the current row.

	Number   Op = iota // word At, and the next word too if Size is 8
	Time               // a Number that counts from 1970 in a message, but from the year 1 in a row
	Bool               // word At
	Text               // a count, and then the bytes of blob At
	Content            // blob At, whose bytes Body passes over. Its zero value is Size zero bytes
	Optional           // a flag, which is word At, and then Body if it is set
	Present            // like Optional, but with no flag: a message's own nil extension is left out
	Rows               // a count, and then Body for each of those rows of table At
	NotNil             // the flag of a pointer in a keyed list, which is always set

	// These stand for a struct's extension field with the ID At and the kind Size. Its value,
	// Body, comes later, in the extension area.

	Extension
	RequiredExtension
	PointerExtension // left out if it is nil in every instance

	// These pass over a part of a content.

	SkipBytes    // a count, and then At bytes for each
	SkipRepeated // a count, and then Body for each
	SkipOptional // a flag, and then Body if it is set
	SkipVarint
	SkipCString
	SkipUnion
)

// Encoding says how a number of Size bytes is written.
type Encoding uint8

// The last two are only for counts, and take no bytes.
const (
	LittleEndian Encoding = iota
	BigEndian
	Varint
	SignedVarint // a Varint of a number that was first widened to 32 bits with its sign
	Zigzag
	FixedCount // the count is always Size
	FieldCount // the count is the length of the extension field
)
