package interop

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/libp2p/go-msgio"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// contents returns what is in wire's packets, having pulled and pushed it in pieces.
func contents(t *testing.T, layout stream.Layout, wire []byte) (pulled [][]byte) {
	chunks := wiretest.Split(wire, 1, 2, 3, 5000)
	r, err := stream.NewPacketReader(&wiretest.Source{Chunks: chunks}, layout)
	wiretest.NoError(t, err)
	for p, err := r.ReadPacket(); err != io.EOF; p, err = r.ReadPacket() {
		wiretest.NoError(t, err)
		pulled = append(pulled, p.Content)
	}

	d, err := stream.NewPacketDecoder(layout)
	wiretest.NoError(t, err)
	var pushed [][]byte
	for _, chunk := range chunks {
		wiretest.NoError(t, d.Feed(chunk, func(p stream.Packet) error {
			pushed = append(pushed, p.Clone().Content)
			return nil
		}))
	}
	wiretest.NoError(t, d.Close())
	wiretest.Equal(t, pulled, pushed)
	return pulled
}

func testMsgio(t *testing.T, layout stream.Layout, writer func(io.Writer) msgio.WriteCloser, reader func(io.Reader) msgio.ReadCloser) {
	var want [][]byte
	var ours []byte
	var theirs bytes.Buffer
	w := writer(&theirs)
	for _, m := range samples() {
		want = append(want, m.Content)
		wiretest.NoError(t, w.WriteMsg(m.Content))
		var err error
		ours, err = layout.Append(ours, stream.Packet{Content: m.Content})
		wiretest.NoError(t, err)
	}
	wiretest.Equal(t, want, contents(t, layout, theirs.Bytes()))

	var got [][]byte
	r := reader(bytes.NewReader(ours))
	for content, err := r.ReadMsg(); err != io.EOF; content, err = r.ReadMsg() {
		wiretest.NoError(t, err)
		got = append(got, content)
	}
	wiretest.Equal(t, want, got)
	wiretest.Equal(t, theirs.Bytes(), ours)
}

func TestMsgio(t *testing.T) {
	testMsgio(t, documentedLayout(t, "go-msgio"), msgio.NewWriter, msgio.NewReader)
}

func TestMsgioVarint(t *testing.T) {
	testMsgio(t, documentedLayout(t, "go-msgio varint"), msgio.NewVarintWriter, msgio.NewVarintReader)
}

func TestProtodelim(t *testing.T) {
	layout := documentedLayout(t, "protodelim")
	var want []*pb.Chat
	var ours []byte
	var theirs bytes.Buffer
	for _, m := range samples() {
		chat := &pb.Chat{Text: strings.Repeat("a", max(len(m.Content)-4, 0))}
		want = append(want, chat)
		_, err := protodelim.MarshalTo(&theirs, chat)
		wiretest.NoError(t, err)
		content, err := proto.Marshal(chat)
		wiretest.NoError(t, err)
		ours, err = layout.Append(ours, stream.Packet{Content: content})
		wiretest.NoError(t, err)
	}

	var got []*pb.Chat
	for _, content := range contents(t, layout, theirs.Bytes()) {
		chat := new(pb.Chat)
		wiretest.NoError(t, proto.Unmarshal(content, chat))
		got = append(got, chat)
	}
	wiretest.Equal(t, want, got, protocmp.Transform())

	r := bufio.NewReader(bytes.NewReader(ours))
	for _, chat := range want {
		read := new(pb.Chat)
		wiretest.NoError(t, protodelim.UnmarshalFrom(r, read))
		wiretest.Equal(t, chat, read, protocmp.Transform())
	}
	wiretest.Equal(t, theirs.Bytes(), ours)
}
