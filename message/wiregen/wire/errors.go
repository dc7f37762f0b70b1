package wire

import (
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// Fault says why a value cannot be written.
type Fault = *cursor.Fault

// At returns f as the error of the field at path, which starts at that offset.
func At(f Fault, offset int64, path string, indexes ...int) error {
	return In(&message.Error{Offset: offset, Reason: f.Reason, Err: f.Cause}, path, indexes...)
}

// In prefixes path to the field that err names. err must come from this package.
func In(err error, path string, indexes ...int) error {
	for _, i := range indexes {
		path = strings.Replace(path, "[]", "["+strconv.Itoa(i)+"]", 1)
	}
	e := err.(*message.Error)
	e.Field = path + e.Field
	e.Subject = "message: " + e.Field
	return e
}
