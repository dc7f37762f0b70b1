package wire_test

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/dev/wiretest/game"
)

// Programs reach this package only through generated methods, whose errors it builds.
func Example() {
	var say game.Say
	fmt.Println(say.UnmarshalBinary([]byte("\x02hi")), say.Text)
	fmt.Println(say.UnmarshalBinary([]byte("\x05hi")))
	// Output:
	// <nil> hi
	// message: Say.Text at byte 0: count 5 needs 5 bytes but only 2 are left
}
