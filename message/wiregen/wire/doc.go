// Package wire is the runtime of the Go code that wiregen generates. It is for that
// code alone, and may change with any release of the generator. To write a codec by
// hand, use package message.
//
// Generated code encodes in two passes. The measuring pass checks the value and adds up
// its size. The writing pass appends it to a slice that has room, and cannot fail. An
// [Encoder] carries maps and extension lists from the first to the second. A [Decoder]
// reads a message in one pass, and charges what it allocates to a memory budget.
//
// A path names a field in an error. Each [] in it is filled in by one of the indexes
// that follow it, so ".Entities[].Name", 3 gives ".Entities[3].Name". A generated
// function knows only its own part of the path, and its callers prefix theirs with [In].
package wire

// RunGoGenerateUnlessVersion3 is referred to by every generated file. A release that
// cannot run the older generated code renames it. That code then fails to compile, and
// the compiler's message says what to do.
const RunGoGenerateUnlessVersion3 = true

// OutdatedCodeRunGoGenerate appears in the compiler's message about code from release
// 0.1.0 of wiregen. See [Room].
type OutdatedCodeRunGoGenerate struct{}

// Room makes code from release 0.1.0 of wiregen fail to compile with a helpful
// message. That code has no version check, but always calls Room with a byte slice.
func Room(OutdatedCodeRunGoGenerate) int64 { return 0 }
