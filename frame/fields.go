package frame

import (
	"fmt"
	"slices"

	"github.com/gamewire/gamewire/message"
)

// unmarshal checks that the datagram b has the type want, parses it, and stores the
// frame in dst. On failure dst is unchanged.
func unmarshal[F Frame](dst *F, b []byte, want Type, parse func([]byte) (F, error)) error {
	got, err := TypeOf(b)
	if err != nil {
		return err
	}
	if got != want {
		return frameError(want, 0, message.ErrMalformed, fmt.Sprintf("found type %d, not %d", got, want))
	}
	f, err := parse(b)
	if err == nil {
		*dst = f
	}
	return err
}

// marshal encodes f, which takes size bytes, with one allocation.
func marshal[F Frame](f F, size int) ([]byte, error) {
	b, err := f.AppendBinary(make([]byte, 0, size))
	if err != nil {
		return nil, err
	}
	return b, nil
}

// checkSize checks that b has size bytes, and only padding after them.
func checkSize(b []byte, size int) error {
	if len(b) < size {
		return frameError(Type(b[0]), 0, message.ErrTruncated, fmt.Sprintf("needs %d bytes but the datagram has %d", size, len(b)))
	}
	if slices.ContainsFunc(b[size:], func(c byte) bool { return c != 0 }) {
		return frameError(Type(b[0]), size, message.ErrMalformed, fmt.Sprintf("the %d bytes after the frame are not all zero", len(b)-size))
	}
	return nil
}

// finalText returns the text that is the last field of the frame b. Its length is in
// b[at], and its bytes follow.
func finalText(b []byte, at int) (string, error) {
	end := at + 1
	if at < len(b) {
		end += int(b[at])
	}
	if err := checkSize(b, end); err != nil {
		return "", err
	}
	return string(b[at+1 : end]), nil
}

func noType(b []byte) error {
	if len(b) == 0 {
		return &message.Error{Subject: "frame: type", Reason: "the datagram is empty", Err: message.ErrTruncated}
	}
	return &message.Error{Subject: "frame: type", Reason: fmt.Sprintf("%d is outside 0 to %d", b[0], maxType), Err: message.ErrMalformed}
}

// refuse returns why(t, n). Calling why directly would put the AppendBinary methods over
// the compiler's inlining budget, and make them half again as slow. A call of a function
// parameter counts far less against that budget.
func refuse(why func(Type, int) error, t Type, n int) error { return why(t, n) }

func textTooLong(t Type, n int) error {
	return frameError(t, 0, message.ErrTooLarge, fmt.Sprintf("length %d is over the field's limit of %d", n, MaxTextLen))
}

func frameError(t Type, offset int, cause error, reason string) error {
	return &message.Error{Subject: "frame: " + t.String(), Offset: int64(offset), Reason: reason, Err: cause}
}
