package main

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gamewire/gamewire/message"
)

var (
	passwordKey = message.NewKey[[]byte](1)
	ruleKey     = message.NewKey[uint8](2)
)

// extensionSuite's peer is protobuf's tagged fields, handled by hand with protowire.
func extensionSuite() suite {
	const repeats = 1000
	password := randomBytes(newRandom(), 20)
	racing := func(ours, theirs func() int) func() race {
		repeated := func(f func() int) func() int {
			return func() (sum int) {
				for range repeats {
					sum += f()
				}
				return sum
			}
		}
		return func() race {
			return race{ops: repeats, contenders: []contender{timed("Extensions", repeated(ours)), timed("protowire", repeated(theirs))}}
		}
	}
	buf, ours, theirs := make([]byte, 0, 64), setExtensions(nil, password), setProtowire(nil, password)
	return suite{"extensions", "A 20-byte password and a rule as extension fields", []input{
		{"set and write", racing(
			func() int { return int(setExtensions(buf, password)[len(ours)-1]) },
			func() int { return int(setProtowire(buf, password)[len(theirs)-1]) })},
		{"read and get", racing(func() int { return getExtensions(ours) }, func() int { return getProtowire(theirs) })},
	}, []ratio{versus("Extensions", "protowire")}}
}

func setExtensions(dst, password []byte) []byte {
	var e message.Extensions
	passwordKey.Set(&e, password)
	ruleKey.Set(&e, 7)
	return must(e.AppendBinary(dst))
}

func getExtensions(wire []byte) int {
	var e message.Extensions
	check(e.UnmarshalBinary(wire))
	kept = must(passwordKey.Get(e))
	return len(kept) + int(must(ruleKey.Get(e)))
}

func setProtowire(dst, password []byte) []byte {
	dst = protowire.AppendBytes(protowire.AppendTag(dst, 1, protowire.BytesType), password)
	return protowire.AppendVarint(protowire.AppendTag(dst, 2, protowire.VarintType), 7)
}

func getProtowire(wire []byte) (sum int) {
	for len(wire) > 0 {
		number, _, n := protowire.ConsumeTag(wire)
		if wire = wire[n:]; number == 1 {
			var value []byte
			value, n = protowire.ConsumeBytes(wire)
			kept = bytes.Clone(value)
			sum += len(kept)
		} else {
			var value uint64
			value, n = protowire.ConsumeVarint(wire)
			sum += int(value)
		}
		wire = wire[n:]
	}
	return sum
}
