package main

import (
	"bytes"

	"github.com/gamewire/gamewire/message"
)

func singleSuites() []suite {
	return []suite{{"single", "One message at a time, with no stream", inputs(otherSizes[:4], singleContenders), []ratio{
		versus("AppendBinary", "append by hand"), versus("UnmarshalBinary", "parse by hand"),
	}}}
}

func singleContenders(messages []message.Message) []contender {
	wires := make([][]byte, len(messages))
	for i, m := range messages {
		wires[i] = must(m.MarshalBinary())
	}
	return []contender{
		timed("AppendBinary", func() (sum int) {
			for _, m := range messages {
				sum += len(must(m.AppendBinary(scratch[:0])))
			}
			return sum
		}),
		timed("append by hand", func() (sum int) {
			for _, m := range messages {
				sum += len(append(appendHeader(scratch[:0], m.Class, m.Flag, len(m.Content)), m.Content...))
			}
			return sum
		}),
		timed("UnmarshalBinary", func() (sum int) {
			var m message.Message
			for _, wire := range wires {
				check(m.UnmarshalBinary(wire))
				kept = m.Content
				sum += 6 + len(kept)
			}
			return sum
		}),
		timed("parse by hand", func() (sum int) {
			for _, wire := range wires {
				kept = bytes.Clone(wire[6:][:must(contentSize(wire))])
				sum += 6 + len(kept)
			}
			return sum
		}),
	}
}
