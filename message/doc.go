// Package message holds what gamewire's formats share: the [Message], the values
// inside its content, and the errors.
//
// Most programs declare their messages as Go types and let wiregen write the codecs.
// [Handle] then routes each type to its handler on a [Mux].
//
// To write a codec by hand, use a [Reader] and a [Writer]. They handle values byte for
// byte as .NET's BinaryReader and BinaryWriter do, so a C# or Unity client needs no
// library. [Extensions] let such a message grow without breaking older peers.
package message
