package model

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/gamewire/gamewire/message"
)

// Fault is what every language must agree on when an input has just one fault. The zero
// Fault means none.
type Fault struct {
	Cause  string // Truncated, Malformed, TooLarge or Missing
	Field  string
	Offset int64
}

const (
	truncated = "Truncated"
	malformed = "Malformed"
	tooLarge  = "TooLarge"
	missing   = "Missing"
)

var causes = map[error]string{message.ErrTruncated: truncated, message.ErrMalformed: malformed, message.ErrTooLarge: tooLarge, message.ErrMissing: missing}

// FaultOf describes err. Unless err is nil or a [message.Error], its text is the cause.
func FaultOf(err error) Fault {
	var located *message.Error
	switch {
	case err == nil:
		return Fault{}
	case errors.As(err, &located) && causes[located.Err] != "":
		return Fault{causes[located.Err], located.Field, located.Offset}
	}
	return Fault{Cause: err.Error()}
}

// Failed reports whether there was an error.
func (f Fault) Failed() bool { return f.Cause != "" }

// Allows reports whether a codec may report got for an input in which the model found f.
// Random damage often makes several faults, of which a codec may report any, while the model
// knows only the first that it met. So got need only be a proper fault of the same message.
func (f Fault) Allows(got Fault) bool {
	if !f.Failed() {
		return got == f
	}
	name, _, _ := strings.Cut(f.Field, ".")
	hasCause := slices.Contains(slices.Collect(maps.Values(causes)), got.Cause)
	return hasCause && strings.HasPrefix(got.Field, name) && got.Offset >= 0
}

// fail abandons the encoding or decoding under way, which spares every step a
// check of the one before.
func fail(cause, field string, offset int) { panic(Fault{cause, field, int64(offset)}) }

// catch runs work, and returns the fault with which it was abandoned, if any.
func catch(work func()) (f Fault) {
	defer func() {
		if stopped := recover(); stopped != nil {
			var isFault bool
			f, isFault = stopped.(Fault)
			if !isFault {
				panic(stopped)
			}
		}
	}()
	work()
	return Fault{}
}
