package wire

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/message"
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

// In returns err, the failure of a [message.Reader], as that of a field.
func In(err error, path string, indexes ...int) error {
	e := err.(*message.Error)
	return fault(e.Offset, e.Err, e.Reason, path, indexes...)
}

// Short returns the error of the first field that r's bytes do not cover. The
// fields are members of path, with their sizes, as in "ID:4 Pos.X:4".
func Short(r *message.Reader, fields, path string, indexes ...int) error {
	var name string
	for rest := fields; r.Err() == nil && rest != ""; {
		var size string
		name, rest, _ = strings.Cut(rest, ":")
		size, rest, _ = strings.Cut(rest, " ")
		n, _ := strconv.Atoi(size) // wiregen wrote it
		r.View(n)
	}
	return In(r.Err(), path+"."+name, indexes...)
}
