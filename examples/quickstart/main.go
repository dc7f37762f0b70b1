// Command quickstart sends each of gamewire's formats over loopback sockets and
// prints what arrives.
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"sync"
	"time"

	"github.com/gamewire/gamewire/batch"
	"github.com/gamewire/gamewire/frame"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const classHello, flagRequest, flagReply = 1, 0, 1

func main() {
	messages()
	datagrams()
}

// greet answers one TCP client until it leaves. Serve then closes the connection.
func greet(conn *stream.Conn) error {
	for {
		m, err := conn.ReadMessage() // m is ours to keep, or to pass to a game loop
		if err != nil {
			return err
		}
		r := message.NewReader(m.Content)
		level, name := r.ReadInt(), r.ReadString()
		if err := r.Finish(); err != nil {
			return err
		}
		fmt.Printf("server: class %d, flag %d: %q, level %d\n", m.Class, m.Flag, name, level)

		var w message.Writer
		w.WriteString("welcome, " + name)
		content, err := w.Bytes()
		if err != nil {
			return err
		}
		if err := conn.Send(message.Message{Class: classHello, Flag: flagReply, Content: content}); err != nil {
			return err
		}
	}
}

// messages shows that TCP's splitting and merging of writes does not matter.
func messages() {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	ctx, shutDown := context.WithCancel(context.Background())
	var server sync.WaitGroup
	defer server.Wait()
	defer shutDown()
	server.Go(func() {
		if err := stream.Serve(ctx, listener, stream.Config{}, greet); err != nil {
			log.Print(err)
		}
	})

	names := []string{"knight", "archer", "勇者"}
	var wire []byte
	for i, name := range names {
		var w message.Writer
		w.WriteInt(10 + i)
		w.WriteString(name)
		wire = must(message.Message{Class: classHello, Flag: flagRequest, Content: must(w.Bytes())}.AppendBinary(wire))
	}
	socket := must(net.Dial("tcp", listener.Addr().String()))
	defer socket.Close()
	socket.SetDeadline(time.Now().Add(5 * time.Second))
	// Half a header, then half the content, then the rest and two more messages.
	for _, piece := range [][]byte{wire[:3], wire[3:11], wire[11:]} {
		must(socket.Write(piece))
		time.Sleep(10 * time.Millisecond)
	}

	replies := stream.NewReader(socket)
	for range names {
		m := must(replies.ReadMessage())
		fmt.Printf("client: class %d, flag %d: %q\n", m.Class, m.Flag, message.NewReader(m.Content).ReadString())
	}
}

// datagrams sends a frame and then a batch over UDP.
func datagrams() {
	server := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer server.Close()
	server.SetDeadline(time.Now().Add(5 * time.Second))
	client := must(net.Dial("udp", server.LocalAddr().String()))
	defer client.Close()
	receive := func() []byte {
		buf := make([]byte, 64<<10)
		n, _, err := server.ReadFrom(buf)
		return buf[:must(n, err)]
	}

	must(client.Write(must(frame.Text{From: 2, To: frame.Everyone, Body: "hello"}.MarshalBinary())))
	fmt.Println("server: frame", must(frame.Parse(receive())))

	must(client.Write(must(batch.Batch{UID: 2, CID: 1, Entries: []batch.Entry{
		{Group: 1, Type: 1, Content: []byte("move")},
		{Group: 1, Type: 2, Content: []byte("fire")},
	}}.MarshalBinary())))
	view := must(batch.ParseView(receive()))
	for _, e := range view.All() {
		fmt.Printf("server: batch from user %d: group %d, type %d: %q\n", view.UID(), e.Group, e.Type, e.Content)
	}
}

// must keeps this demonstration short. A server handles errors as greet does.
func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
