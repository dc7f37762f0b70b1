// Package wire holds the small steps that wiregen's generated code is made of.
// It is for that code alone, and changes with the generator: to write a codec by
// hand, use package message.
//
// A path names a field for an error, with [] for each index that follows it:
// ".Entities[].Name", 3. A function of generated code knows only its own part of
// the path, and its callers add theirs with [In].
package wire

// RunGoGenerateUnlessVersion2 is named by all code that fits this package. A release
// that needs other code replaces it, so that old output fails to compile with the fix
// in the compiler's message.
const RunGoGenerateUnlessVersion2 = true

// OutdatedCodeRunGoGenerate is what the compiler names when it meets the output of
// the first wiregen.
type OutdatedCodeRunGoGenerate struct{}

// Room stops that output from compiling. It had no version check, but every one
// of its messages calls Room with a byte slice.
func Room(OutdatedCodeRunGoGenerate) int64 { return 0 }
