package frame_test

import (
	"fmt"
	"log"

	"github.com/gamewire/gamewire/frame"
)

func Example() {
	datagram, err := frame.Text{From: 2, To: frame.Everyone, Body: "hi"}.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("% x\n", datagram)

	f, err := frame.Parse(datagram)
	if err != nil {
		log.Fatal(err)
	}
	switch f := f.(type) {
	case frame.Text:
		fmt.Printf("player %d says %q\n", f.From, f.Body)
	default:
		fmt.Println("unexpected", f)
	}
	// Output:
	// 01 02 ff 02 68 69
	// player 2 says "hi"
}

// A game loop reaches its own data with no allocation, and parses the rest.
func ExampleViewData() {
	for _, datagram := range [][]byte{{0x00, 7, 9}, {0x14, 0x00}, {0xff}} {
		if payload, ok := frame.ViewData(datagram); ok {
			fmt.Println("move to", payload)
		} else if f, err := frame.Parse(datagram); err == nil {
			fmt.Println(f)
		} else {
			fmt.Println(err)
		}
	}
	// Output:
	// move to [7 9]
	// probe after 0 missed
	// frame: type at byte 0: 255 is outside 0 to 127
}
