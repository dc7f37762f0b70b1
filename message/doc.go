// Package message holds what gamewire's formats share: the [Message], the values
// inside its content, and the errors.
//
// A [Reader] and a [Writer] handle values byte for byte as .NET's BinaryReader
// and BinaryWriter do, so a C# or Unity client needs no library. [Extensions]
// let a message grow without breaking older peers, and a [Mux] routes messages
// to handlers.
package message
