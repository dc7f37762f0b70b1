package stream_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func TestTheRestOfAStreamCanBeReadRaw(t *testing.T) {
	rest := strings.Repeat("not a message", 50)
	wire, stop := append(wiretest.Stream(sized(5)...), rest...), errors.New("stop")

	reader := stream.NewReader(bytes.NewReader(wire))
	_, err := reader.ReadMessage()
	wiretest.NoError(t, err)

	packets, _ := stream.NewPacketReader(bytes.NewReader(wire), classFlagSize)
	_, err = packets.ReadPacket()
	wiretest.NoError(t, err)

	decoder := new(stream.Decoder)
	wiretest.ErrorIs(t, decoder.Feed(wire, func(message.Message) error {
		_, err := decoder.Read(make([]byte, 1))
		wiretest.Equal(t, "stream: Read was called from Feed's callback", err.Error())
		return stop
	}), stop)

	packetDecoder, _ := stream.NewPacketDecoder(classFlagSize)
	wiretest.ErrorIs(t, packetDecoder.Feed(wire, func(stream.Packet) error { return stop }), stop)

	for _, r := range []io.Reader{reader, packets, decoder, packetDecoder} {
		got, err := io.ReadAll(r)
		wiretest.NoError(t, err)
		wiretest.Equal(t, rest, string(got))
	}
}
