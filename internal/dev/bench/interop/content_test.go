package interop

import (
	"net"
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	"github.com/gamewire/gamewire/internal/dev/bench/pb"
	"github.com/gamewire/gamewire/internal/dev/wiretest"
	"github.com/gamewire/gamewire/message"
	"github.com/gamewire/gamewire/stream"
)

const classChat, flagSay = 3, 1

func sendChat(conn *stream.Conn, chat *pb.Chat) error {
	content, err := proto.Marshal(chat)
	if err != nil {
		return err
	}
	return conn.Send(message.Message{Class: classChat, Flag: flagSay, Content: content})
}

func onChat(room *room, m message.Message) error {
	chat := new(pb.Chat)
	if err := proto.Unmarshal(m.Content, chat); err != nil {
		return err
	}
	room.history = append(room.history, chat)
	return nil
}

type room struct{ history []*pb.Chat }

func TestProtobufPayload(t *testing.T) {
	near, far := net.Pipe()
	conn := stream.NewConn(near)
	chats := []*pb.Chat{{Channel: 2, To: "tank", Text: "你好"}, {}, {Text: strings.Repeat("long", 5000)}}
	for _, chat := range chats {
		wiretest.NoError(t, sendChat(conn, chat))
	}
	go conn.Close()

	var mux message.Mux[*room]
	mux.Handle(classChat, flagSay, onChat)
	var lobby room
	for m, err := range stream.NewReader(far).Views() {
		wiretest.NoError(t, err)
		wiretest.NoError(t, mux.Dispatch(&lobby, m))
		wiretest.Scribble(m.Content)
	}
	wiretest.Equal(t, chats, lobby.history, protocmp.Transform())
}

func writeName(w *message.Writer, name string) error {
	gbk, err := simplifiedchinese.GBK.NewEncoder().String(name)
	if err != nil {
		return err // GBK lacks one of the characters
	}
	w.WriteString8(gbk)
	return nil
}

func readName(r *message.Reader) (string, error) {
	return simplifiedchinese.GBK.NewDecoder().String(r.ReadString8())
}

func TestGBK(t *testing.T) {
	var w message.Writer
	wiretest.NoError(t, writeName(&w, "你好a"))
	content, err := w.Bytes()
	wiretest.NoError(t, err)
	wiretest.Equal(t, []byte{5, 0xc4, 0xe3, 0xba, 0xc3, 'a'}, content)

	r := message.NewReader(content)
	name, err := readName(r)
	wiretest.NoError(t, err)
	wiretest.NoError(t, r.Finish())
	wiretest.Equal(t, "你好a", name)

	if writeName(&w, "🎮") == nil {
		t.Error("a character outside GBK was written")
	}
	// The count is of GBK's bytes: 127 of these fit, where UTF-8 allows 85.
	wiretest.NoError(t, writeName(&w, strings.Repeat("你", 127)))
	_, err = w.Bytes()
	wiretest.NoError(t, err)
	wiretest.NoError(t, writeName(&w, strings.Repeat("你", 128)))
	_, err = w.Bytes()
	wiretest.Fails(t, err, message.ErrTooLarge)
}
