package wire

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/message"
)

func fault(offset int64, cause error, reason, path string, indexes ...int) error {
	for _, i := range indexes {
		path = strings.Replace(path, "[]", "["+strconv.Itoa(i)+"]", 1)
	}
	return &message.Error{Subject: "message: " + path, Offset: offset, Reason: reason, Err: cause}
}

// TooLong returns the error of a field whose length n is over its limit.
func TooLong(offset int64, n, limit int, path string, indexes ...int) error {
	return fault(offset, message.ErrTooLarge, fmt.Sprintf("length %d is over the field's limit of %d", n, limit), path, indexes...)
}

// NoRoom returns the error of a message whose size is over its [Room].
func NoRoom(size int64, name string) error {
	return fault(0, message.ErrTooLarge, fmt.Sprintf("no message can hold %d bytes of content", size), name)
}

// In returns err, the failure of a [message.Reader], as that of a field.
func In(err error, path string, indexes ...int) error {
	e := err.(*message.Error)
	return fault(e.Offset, e.Err, e.Reason, path, indexes...)
}

// Short is [In] for a run of fields that r, a Reader of data, has failed to
// read, and finds the one at fault. The fields are members of path, with their
// sizes, as in "ID:4 Pos.X:4".
func Short(r *message.Reader, data []byte, fields, path string, indexes ...int) error {
	again := message.NewReader(data)
	again.View(int(r.Err().(*message.Error).Offset))
	var name string
	for rest := fields; again.Err() == nil && rest != ""; {
		var size string
		name, rest, _ = strings.Cut(rest, ":")
		size, rest, _ = strings.Cut(rest, " ")
		n, _ := strconv.Atoi(size) // wiregen wrote it
		again.View(n)
	}
	return In(again.Err(), path+"."+name, indexes...)
}
