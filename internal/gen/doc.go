// Package gen holds what wiregen's back ends share. Below it, package load turns
// Go types into a schema, and golang, csharp and typescript print one as code.
//
// The schema is pure data, with sizes, fixed runs and extension areas worked out once,
// and the back ends read nothing else. A nested struct's extensions lie at the end of
// the message. So a writer gathers them in side buffers, and a reader first skips the
// fixed part to find them. Messages that have not grown pay for neither.
//
// docs/wire-formats.md gives the bytes. Bad input often has several faults, so for
// the languages to agree on an error's cause, field and offset, every back end
// also keeps to the order below.
//
// # Paths
//
// A path starts with the message's name, and gains ".Name" for a field and "[3]"
// for an element. A map's pair is numbered by its place on the wire, since an error
// never quotes a key. An optional adds nothing, and a union adds its variant's
// name once inside the variant: "Inventory.Slots[2].Data.Weapon.Speed".
//
// # Reading a value
//
// The offset of an error is where the value, count or extension field at fault
// starts in the whole input.
//
//   - A count is malformed if it is negative or over 31 bits, too large if it is over
//     the type's limit, truncated if the bytes left cannot hold that many of the
//     smallest elements, and too large if they would pass the memory budget; in that order.
//   - A Plain array that is cut short is at fault as a whole. Otherwise the
//     innermost value that is cut short is.
//   - A varint is malformed if it is wider than 32 or 64 bits, and too large if it
//     does not fit its narrower field. A time outside the years 1 to 9999 is too large.
//   - A cstring is too large if more than its limit of bytes are left with no zero
//     among the first limit+1, and otherwise truncated if there is no zero.
//   - A repeated key is malformed once its value has been read. The error has the
//     pair's path and offset.
//   - A union's length is a count of bytes. Its variant cannot read past them.
//
// # Reading a content
//
//  1. If its area has lists, skip the fixed part and walk the area to find them.
//     This step reports nothing: it stops at the first fault, repeated IDs included,
//     and passes over a list whose count is not a uvarint of up to 31 bits. Lists that it has
//     not found count as absent. Do the same within each list that is found.
//  2. Read the fixed part. After the fixed fields of each struct, read its listed
//     extensions by ascending ID, each from its list. The path is that of this
//     instance's field. A list that is absent or used up gives the zero value.
//  3. Walk the area in the order of the bytes. A field is first checked as
//     message.Reader.ReadExtensions checks it. A known one is then malformed if it
//     has another kind, or is a byte array of another length, and too large if it is over
//     its max. A list must have a good count that equals the number of
//     instances, or is malformed; then steps 3 and 4 apply to its own area. The path is the
//     content's, plus Extension.Path if the ID is known. The offset is the field's,
//     also for a bad count, while errors in a list's own area have their own offsets.
//  4. By ascending ID, a required extension that is absent is missing, unless it is
//     a list and there was no instance. The offset is the end of the content.
//
// # Writing
//
// The first value at fault is reported, in the order of step 2 above, and then
// those extensions that a content's own struct sends by themselves. A length is
// checked before the bytes or elements. Within a variant, an offset counts from the
// variant's start, and within a listed extension from the start of that value.
package gen
