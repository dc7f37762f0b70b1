package interop

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"net"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/stream"
)

// documentedLayouts reads the table in the recipes, so that what is tested is
// what people copy.
func documentedLayouts(t *testing.T) map[string]stream.Layout {
	page, err := os.ReadFile("../../../../docs/recipes.md")
	wiretest.NoError(t, err)
	row, key := regexp.MustCompile("(?m)^\\| (.+?) \\| `stream.Layout(\\{.*?\\})`"), regexp.MustCompile(`(\w+):`)
	link := regexp.MustCompile(`\[(.+?)\]\(`)
	layouts := map[string]stream.Layout{}
	for _, cells := range row.FindAllStringSubmatch(string(page), -1) {
		literal := json.NewDecoder(strings.NewReader(key.ReplaceAllString(cells[2], `"$1":`)))
		literal.DisallowUnknownFields()
		var layout stream.Layout
		wiretest.NoError(t, literal.Decode(&layout))
		for _, framework := range link.FindAllStringSubmatch(cells[1], -1) {
			layouts[framework[1]] = layout
		}
	}
	return layouts
}

func documentedLayout(t *testing.T, name string) stream.Layout { return documentedLayouts(t)[name] }

// headers has what each framework puts before 258 (0x0102) bytes of content,
// worked out from its source. The message ID, where there is one, is 9.
var headers = map[string][]byte{
	"zinx":                             {0, 0, 0, 9, 0, 0, 1, 2},
	"zinx, early or `ZinxDataPackOld`": {2, 1, 0, 0, 9, 0, 0, 0},
	"leaf":                             {1, 2},
	"skynet":                           {1, 2},
	"pomelo":                           {4, 0, 1, 2},
	"Netty (max, 0, 4, 0, 4)":          {0, 0, 1, 2},
	"Netty (max, 0, 2, 0, 2)":          {1, 2},
	"Netty (max, 0, 4, -4, 4)":         {0, 0, 1, 6},
	"tokio":                            {0, 0, 1, 2},
	"go-msgio":                         {0, 0, 1, 2},
	"go-msgio varint":                  {0x82, 2},
	"protodelim":                       {0x82, 2},
}

// checkLayout reads two packets with that header, and writes one.
func checkLayout(t *testing.T, layout stream.Layout, header []byte) {
	content := wiretest.Noise(1, 258)
	wire := slices.Concat(header, content)
	wiretest.Equal(t, [][]byte{content, content}, contents(t, layout, bytes.Repeat(wire, 2)))

	unsized := bytes.Clone(header)
	clear(unsized[layout.SizeOffset:][:layout.SizeLen])
	written, err := layout.Append(nil, stream.Packet{Header: unsized, Content: content})
	wiretest.NoError(t, err)
	wiretest.Equal(t, wire, written)
}

func TestDocumentedLayouts(t *testing.T) {
	layouts := documentedLayouts(t)
	wiretest.Equal(t, slices.Sorted(maps.Keys(headers)), slices.Sorted(maps.Keys(layouts)))
	for name, layout := range layouts {
		t.Run(name, func(t *testing.T) { checkLayout(t, layout, headers[name]) })
	}
}

// Each header is what that library's decoder takes for 258 bytes of content.
func TestNettyAndTokioParameters(t *testing.T) {
	netty := func(offset, length, adjustment, extra int) stream.Layout {
		return stream.Layout{HeaderLen: offset + length + extra, SizeOffset: offset, SizeLen: length, BigEndian: true, SizeAdjust: adjustment - extra}
	}
	tokio := func(offset, length, adjustment, numSkip, extra int) stream.Layout {
		l := netty(offset, length, 0, extra)
		l.SizeAdjust = adjustment + numSkip - l.HeaderLen
		return l
	}
	checkLayout(t, netty(0, 2, -2, 0), []byte{1, 4})
	checkLayout(t, netty(2, 3, 0, 0), []byte{7, 7, 0, 1, 2})
	checkLayout(t, netty(0, 3, 2, 2), []byte{0, 1, 2, 7, 7})
	checkLayout(t, netty(1, 2, -3, 1), []byte{7, 1, 6, 7})
	checkLayout(t, tokio(0, 2, 0, 0, 0), []byte{1, 4})
	checkLayout(t, tokio(1, 2, -3, 3, 1), []byte{7, 1, 6, 7})
	checkLayout(t, tokio(0, 3, 0, 4, 1), []byte{0, 1, 2, 7})
}

var zinx = stream.Layout{HeaderLen: 8, SizeOffset: 4, SizeLen: 4, BigEndian: true}

func serveZinx(conn *stream.Conn, handle func(id uint32, content []byte) error) error {
	packets, err := stream.NewPacketReader(conn, zinx)
	if err != nil {
		return err
	}
	for p, err := range packets.Views() {
		if err == nil {
			err = handle(binary.BigEndian.Uint32(p.Header), p.Content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sendZinx(conn *stream.Conn, id uint32, content []byte) error {
	var header [8]byte
	binary.BigEndian.PutUint32(header[:], id)
	wire, err := zinx.Append(nil, stream.Packet{Header: header[:], Content: content})
	if err != nil {
		return err
	}
	return conn.SendEncoded(wire)
}

func TestLayoutOverConn(t *testing.T) {
	near, far := net.Pipe()
	conn := bounded(t, stream.NewConn(near))
	served := make(chan error, 1)
	go func() {
		served <- serveZinx(conn, func(id uint32, content []byte) error { return sendZinx(conn, id+1, content) })
	}()
	_, err := far.Write([]byte("\x00\x00\x00\x09\x00\x00\x00\x02hi"))
	wiretest.NoError(t, err)
	reply := make([]byte, 64)
	n, err := far.Read(reply)
	wiretest.NoError(t, err)
	wiretest.Equal(t, "\x00\x00\x00\x0a\x00\x00\x00\x02hi", string(reply[:n]))
	far.Close()
	wiretest.NoError(t, await(t, served))
}
