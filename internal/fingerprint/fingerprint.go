// Package fingerprint writes and compares outlines of protocols.
//
// One hash for each message would not do, since compatible versions differ: one
// may have an extension, a variant or a constant that the other lacks. So a
// fingerprint is a graph of parts, and two are compared only where both have a
// link. The comparison knows nothing of what the parts mean; package schema
// decides that. docs/wire-formats.md gives the bytes.
package fingerprint

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"slices"

	"github.com/gamewire/gamewire/internal/cursor"
)

const version = 1

// Part is a node of a fingerprint. Two parts match if they share a tag, if neither
// lacks a link that the other requires, and if their links with equal keys lead
// to parts that match.
type Part struct {
	Tags  []uint32
	Links []Link
}

// Link leads from a part to another, which is an earlier one unless a type contains itself.
type Link struct {
	Key      uint64
	Required bool
	Part     int
}

// Hash returns the tag of a description: its 32-bit FNV-1a.
func Hash(text string) uint32 {
	h := fnv.New32a()
	h.Write([]byte(text))
	return h.Sum32()
}

// Builder writes a fingerprint. The zero value is ready to use.
type Builder struct {
	parts [][]byte
	index map[string]int
}

// Add returns p's index. Equal parts are written once.
func (b *Builder) Add(p Part) int {
	encoded := p.encode()
	if b.index == nil {
		b.index = map[string]int{}
	}
	if _, known := b.index[string(encoded)]; !known {
		b.index[string(encoded)] = len(b.parts)
		b.parts = append(b.parts, encoded)
	}
	return b.index[string(encoded)]
}

// Reserve returns an index that links can lead to before its part is known. [Builder.Fill] must follow.
func (b *Builder) Reserve() int {
	b.parts = append(b.parts, nil)
	return len(b.parts) - 1
}

// Fill gives a reserved index its part.
func (b *Builder) Fill(index int, p Part) { b.parts[index] = p.encode() }

func (p Part) encode() []byte {
	tags := slices.Compact(slices.Sorted(slices.Values(p.Tags)))
	links := slices.SortedStableFunc(slices.Values(p.Links), func(a, b Link) int { return cmp.Compare(a.Key, b.Key) })
	links = slices.CompactFunc(links, func(a, b Link) bool { return a.Key == b.Key })

	encoded := binary.AppendUvarint(nil, uint64(len(tags)))
	for _, tag := range tags {
		encoded = binary.LittleEndian.AppendUint32(encoded, tag)
	}
	encoded = binary.AppendUvarint(encoded, uint64(len(links)))
	for _, link := range links {
		key := link.Key << 1
		if link.Required {
			key |= 1
		}
		encoded = binary.AppendUvarint(binary.AppendUvarint(encoded, key), uint64(link.Part))
	}
	return encoded
}

// String returns the fingerprint. Its last part stands for the whole protocol.
func (b *Builder) String() string {
	return string(append([]byte{version}, slices.Concat(b.parts...)...))
}

// parsed is a part, with the numbers of its links that are required, and that are no later check.
type parsed struct {
	Part
	required, meaningful int
}

func (p parsed) link(key uint64) (Link, bool) {
	at, found := slices.BinarySearchFunc(p.Links, key, func(l Link, key uint64) int { return cmp.Compare(l.Key, key) })
	if !found {
		return Link{}, false
	}
	return p.Links[at], true
}

func parse(text string) ([]parsed, *cursor.Fault) {
	c := cursor.New([]byte(text))
	got := c.Byte()
	if got != version {
		c.Fail(0, cursor.Faultf(cursor.ErrMalformed, "version %d is not %d", got, version))
	}
	var parts []parsed
	var farthest uint64 // of the parts that links lead to
	for !c.Failed() && (c.Len() > 0 || len(parts) == 0) {
		at := c.Off
		p := parsed{Part: Part{Tags: make([]uint32, c.Count(cursor.Uvarint, cursor.MaxCount, 4))}}
		for i := range p.Tags {
			p.Tags[i] = uint32(c.Uint(4, false))
		}
		valid := len(p.Tags) > 0 && slices.IsSorted(p.Tags)
		p.Links = make([]Link, c.Count(cursor.Uvarint, cursor.MaxCount, 2))
		for i := range p.Links {
			key, target := c.Uvarint(64), c.Uvarint(32)
			p.Links[i], p.required = Link{key >> 1, key&1 != 0, int(target)}, p.required+int(key&1)
			if !isLaterCheck(key >> 1) {
				p.meaningful++
			}
			farthest = max(farthest, target)
			valid = valid && (i == 0 || p.Links[i-1].Key < key>>1)
		}
		parts = append(parts, p)
		if !valid {
			c.Fail(at, cursor.Faultf(cursor.ErrMalformed, "a part needs ascending tags, and ascending links"))
		}
	}
	if farthest >= uint64(len(parts)) {
		c.Fail(c.Off, cursor.Faultf(cursor.ErrMalformed, "a link leads past the last part"))
	}
	if c.Failed() {
		return nil, c.Fault()
	}
	return parts, nil
}
