package main

import (
	"bytes"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/gamewire/gamewire/internal/dev/bench/entity"
	"github.com/gamewire/gamewire/message"
)

var (
	passwordKey = message.NewKey[[]byte](1)
	ruleKey     = message.NewKey[uint8](2)
)

// extensionSuite's peer is protobuf's tagged fields, handled by hand with protowire.
func extensionSuite() suite {
	password := randomBytes(newRandom(), 20)
	room := entity.Room{Password: [20]byte(password), Rule: 7}
	buf, ours, theirs := make([]byte, 0, 64), setExtensions(nil, password), setProtowire(nil, password)
	return suite{"extensions", "A 20-byte password and a rule as extension fields", []input{
		{"set and write", repeating(
			timed("Extensions", func() int { return int(setExtensions(buf, password)[len(ours)-1]) }),
			timed("wiregen", func() int { return int(must(room.AppendBinary(buf))[len(ours)-1]) }),
			timed("protowire", func() int { return int(setProtowire(buf, password)[len(theirs)-1]) }),
		)},
		{"read and get", repeating(
			timed("Extensions", func() int { return getExtensions(ours) }),
			timed("wiregen", func() int { check(room.UnmarshalBinary(ours)); return len(room.Password) + int(room.Rule) }),
			timed("protowire", func() int { return getProtowire(theirs) }),
		)},
	}, []ratio{versus("Extensions", "protowire"), versus("wiregen", "protowire")}}
}

// repeating races contenders whose single run is too short to time.
func repeating(contenders ...contender) func() race {
	r := race{ops: 1000}
	for _, c := range contenders {
		r.contenders = append(r.contenders, timed(c.name, func() (sum int) {
			for range r.ops {
				sum += c.run()
			}
			return sum
		}))
	}
	return func() race { return r }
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
		wire = wire[n:]
		if number == 1 {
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
