// Package gen holds what wiregen's back ends share. Below it, package load turns
// Go types into a schema, and golang, csharp and typescript print one as code.
//
// The schema is pure data, with sizes, fixed runs and extension areas worked out once,
// and the back ends read nothing else. A nested struct's extensions lie at the end of
// the message. So a writer gathers them in side buffers, and a reader first skips the
// fixed part to find them. Messages that have not grown pay for neither.
//
// docs/wire-formats.md gives the bytes. If an input has one fault, every back end reports
// the same cause, field and offset, by the rules below. If it has several, a back end may
// report any of them.
//
// # Paths
//
// A path starts with the message's name, and gains ".Name" for a field and "[3]"
// for an element. A map's pair is numbered by its place on the wire, since an error
// never quotes a key. An optional adds nothing, and a union adds its variant's
// name once inside the variant: "Inventory.Slots[2].Data.Weapon.Speed".
//
// # Faults in a value
//
// The offset of an error is where the value, count or extension field at fault
// starts in the whole input.
//
//   - A count is malformed if it is negative or over 31 bits, too large if it is over
//     the type's limit, and truncated if the bytes left cannot hold that many of the
//     smallest elements.
//   - A Plain array that is cut short is at fault as a whole. Otherwise the
//     innermost value that is cut short is.
//   - A varint is too large if it does not fit an integer field of up to 32 bits. Any
//     other is malformed if it is wider than its 32 or 64 bits. A time outside the years 1 to 9999 is too large.
//   - A cstring is too large if more than its limit of bytes are left with no zero
//     among the first limit+1, and otherwise truncated if there is no zero.
//   - A repeated key is malformed. The error has the pair's path and offset.
//   - A union's length is a count of bytes. Its variant cannot read past them. A body's is the same.
//   - A known variant or a body within 100 others is too large. The error has the path of
//     its field or element, and the offset of its number or its length.
//
// A client has no memory budget, since it reads whatever its server may send. Only a Go
// server has one for its players' messages, and a value that would pass it is too large.
//
// # Faults in an extension area
//
// A message, a variant, a body and an extension list each end in an extension area. The path of
// a fault there is that of the area's owner, plus Extension.Path if the ID is known.
//
//   - A field must pass the checks of message.Reader.ReadExtensions.
//   - A known field is malformed if it has another kind, or is a byte array of another
//     length. It is too large if it is over its max.
//   - A list is malformed unless its count equals the number of instances of its struct.
//     A fault in one of its values has the path of that instance's field, and its own offset.
//   - A required extension that is absent is missing, unless it is a list and there was
//     no instance. The offset is the end of the area.
//
// # Faults in writing
//
// The offset is where the value at fault would have started. Within a variant or a body it
// counts from the start of that, and within a listed extension from the start of that value.
package gen
