package wiretest

import (
	"encoding/binary"

	"pgregory.net/rapid"

	"github.com/gamewire/gamewire/message"
)

// StreamRow is a row of stream.json.
type StreamRow struct {
	Row
	Messages []struct {
		Class, Flag uint8
		Content     Hex
	}
}

// Want returns the messages that the row's bytes hold.
func (r StreamRow) Want() (messages []message.Message) {
	for _, m := range r.Messages {
		messages = append(messages, message.Message{Class: m.Class, Flag: m.Flag, Content: m.Content})
	}
	return messages
}

// Messages generates a message with up to limit bytes of content.
func Messages(limit int) *rapid.Generator[message.Message] {
	return rapid.Custom(func(t *rapid.T) message.Message {
		return message.Message{Class: rapid.Uint8().Draw(t, "class"), Flag: rapid.Uint8().Draw(t, "flag"), Content: Bytes(limit).Draw(t, "content")}
	})
}

// Stream encodes messages of any size, apart from the code under test.
func Stream(messages ...message.Message) (wire []byte) {
	for _, m := range messages {
		wire = binary.LittleEndian.AppendUint32(append(wire, m.Class, m.Flag), uint32(len(m.Content)))
		wire = append(wire, m.Content...)
	}
	return wire
}
