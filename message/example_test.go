package message_test

import (
	"errors"
	"fmt"

	"github.com/gamewire/gamewire/message"
)

func Example() {
	var w message.Writer
	w.WriteInt(42)
	w.WriteString("knight")
	content, err := w.Bytes() // any failure shows here
	fmt.Printf("% x, %v\n", content, err)

	r := message.NewReader(content)
	id, name := r.ReadInt(), r.ReadString()
	fmt.Println(id, name, r.Finish()) // and here
	// Output:
	// 2a 00 00 00 06 6b 6e 69 67 68 74, <nil>
	// 42 knight <nil>
}

func ExampleReader_ReadCount() {
	r := message.NewReader([]byte{0xff, 0xff, 0x7f, 1, 0, 0, 0})
	scores := make([]int32, r.ReadCount(4)) // each takes at least 4 bytes
	for i := range scores {
		scores[i] = r.ReadInt32()
	}
	fmt.Println(scores, r.Finish())
	// Output: [] message: value at byte 0: count 2097151 needs 8388604 bytes but only 4 are left
}

func ExampleError() {
	r := message.NewReader([]byte{7, 1, 0})
	r.ReadUint8()
	r.ReadInt()

	var located *message.Error
	if err := r.Err(); errors.Is(err, message.ErrTruncated) && errors.As(err, &located) {
		fmt.Println("cut short at byte", located.Offset)
	}
	// Output: cut short at byte 1
}

func ExampleKey() {
	password, rule := message.NewKey[[]byte](1), message.NewKey[uint8](2)

	var sent message.Extensions
	rule.Set(&sent, 7)
	var w message.Writer
	w.WriteString("my room")
	w.WriteExtensions(sent)
	content, _ := w.Bytes()

	r := message.NewReader(content)
	title, got := r.ReadString(), r.ReadExtensions()
	fmt.Println(title, r.Finish())
	fmt.Println(rule.Get(got))               // 7, nil
	fmt.Println(got.Require(password, rule)) // names the missing password
	// Output:
	// my room <nil>
	// 7 <nil>
	// message: extension 1 at byte 8: required bytes field is missing
}

func ExampleMux() {
	type player struct{ name string }

	var mux message.Mux[*player]
	mux.Handle(1, 0, func(p *player, m message.Message) error {
		fmt.Printf("%s says %q\n", p.name, m.Content)
		return nil
	})

	knight := &player{"knight"}
	mux.Dispatch(knight, message.Message{Class: 1, Content: []byte("hi")})
	fmt.Println(mux.Dispatch(knight, message.Message{Class: 2, Flag: 5}))
	// Output:
	// knight says "hi"
	// message: no handler for class 2, flag 5
}
