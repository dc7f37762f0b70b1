package stream_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"net"
	"strings"

	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

func listen(ctx context.Context, listener net.Listener) error {
	return stream.Serve(ctx, listener, stream.Config{}, greet) // the zero Config has safe limits
}

func greet(conn *stream.Conn) error {
	for {
		m, err := conn.ReadMessage() // whole however TCP splits it, and yours to keep
		if err != nil {
			return err
		}
		r := message.NewReader(m.Content)
		level, name := r.ReadInt(), r.ReadString() // as C#'s BinaryReader does
		if err := r.Finish(); err != nil {
			return err
		}
		reply := message.Message{Class: m.Class, Flag: 1, Content: fmt.Appendf(nil, "%s is level %d", name, level)}
		if err := conn.Send(reply); err != nil { // never blocks
			return err
		}
	}
}

func ExampleServe() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	ctx, shutDown := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- listen(ctx, listener) }()

	socket, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		log.Fatal(err)
	}
	client := stream.NewConn(socket)
	client.Send(message.Message{Class: 3, Content: []byte("\x07\x00\x00\x00\x06archer")})
	m, err := client.ReadMessage()
	fmt.Printf("%q %v\n", m.Content, err)
	fmt.Println("closed:", client.Close())
	shutDown()
	fmt.Println("stopped:", <-stopped)
	// Output:
	// "archer is level 7" <nil>
	// closed: <nil>
	// stopped: <nil>
}

func ExampleConn() {
	server, socket := net.Pipe()
	go greet(stream.NewConn(server))

	client := stream.NewConn(socket)
	defer client.Close()
	client.Send(message.Message{Class: 3, Content: []byte("\x2a\x00\x00\x00\x06knight")})
	m, err := client.ReadMessage()
	fmt.Printf("%d %d %q %v\n", m.Class, m.Flag, m.Content, err)
	// Output: 3 1 "knight is level 42" <nil>
}

func ExampleReader_ReadMessage() {
	r := stream.NewReader(strings.NewReader("\x01\x02\x02\x00\x00\x00hi" + "GET / HTTP/1.1"))
	m, _ := r.ReadMessage()
	fmt.Printf("%d %d %q\n", m.Class, m.Flag, m.Content)
	_, err := r.ReadMessage()
	fmt.Println(err)
	// Output:
	// 1 2 "hi"
	// stream: message at byte 8: size 539959380 is over the limit of 1048576 (header 47 45 54 20 2f 20)
}

func ExampleDecoder() {
	var d stream.Decoder
	for _, read := range []string{"\x01\x02\x02\x00", "\x00\x00h", "i\x03\x04\x00\x00\x00\x00"} {
		err := d.Feed([]byte(read), func(m message.Message) error {
			fmt.Printf("%d %d %q\n", m.Class, m.Flag, m.Content)
			return nil
		})
		if err != nil {
			log.Fatal(err)
		}
	}
	fmt.Println(d.Close())
	// Output:
	// 1 2 "hi"
	// 3 4 ""
	// <nil>
}

func ExampleWriter() {
	var out bytes.Buffer
	w := stream.NewWriter(&out)
	w.BufferMessage(message.Message{Class: 1, Flag: 2, Content: []byte("hi")})
	w.BufferMessage(message.Message{Class: 3})
	err := w.Flush()
	fmt.Printf("% x, %v\n", out.Bytes(), err)
	// Output: 01 02 02 00 00 00 68 69 03 00 00 00 00 00, <nil>
}

func ExampleLayout() {
	// A big-endian uint16 length that counts the header too, then a type byte.
	layout := stream.Layout{HeaderLen: 3, SizeLen: 2, BigEndian: true, SizeAdjust: -3}
	wire, err := layout.Append(nil, stream.Packet{Header: []byte{0, 0, 7}, Content: []byte("hi")})
	if err != nil {
		log.Fatal(err)
	}
	r, err := stream.NewPacketReader(bytes.NewReader(wire), layout)
	if err != nil {
		log.Fatal(err)
	}
	p, err := r.ReadPacket()
	fmt.Printf("% x, %q, %v\n", p.Header, p.Content, err)
	// Output: 00 05 07, "hi", <nil>
}
