// Package wire holds the small steps that wiregen's generated code is made of.
// It is for that code alone: to write a codec by hand, use package message.
//
// The functions are generic so that generated code needs no conversions. It
// therefore stops compiling when a field changes its width, rather than cut it.
//
// A path names a field for an error, with [] for each index that follows it:
// "Snapshot.Entities[].Name", 3.
package wire
