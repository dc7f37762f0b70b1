package inspect

import (
	"bytes"
	"encoding/binary"
	"errors"

	"github.com/gamewire/gamewire/internal/control"
	"github.com/gamewire/gamewire/message"
)

// errDamagedSecret replaces the usual error, whose numbers could be bytes of the secret.
var errDamagedSecret = errors.New("it is damaged or cut short, and is hidden since it may hold a secret")

// helloMark starts the content of every Hello.
var helloMark = control.Message{Flag: control.Hello}.AppendContent(nil)[:4]

// keysSize is the length of the two keys in a Datagrams, which other fields follow.
const keysSize = 2 * 48

// secretPlace is where a control message keeps its secret.
type secretPlace struct {
	field  string // its name, or empty if there is none
	offset int
	length int // or 0 if it has a count
}

// findSecret relies on the fields before a secret having fixed sizes.
func findSecret(layout control.Layout) secretPlace {
	offset := 0
	for _, part := range layout.Parts {
		for _, f := range part {
			if f.Kind == control.KindSecret {
				return secretPlace{f.Name, offset, f.Length}
			}
			offset += max(f.Length, int(controlType(f).MinSize))
		}
	}
	return secretPlace{}
}

// MayHoldSecret reports whether a message of that Class and Flag can carry credentials or a
// session's secret.
func MayHoldSecret(m message.Message) bool {
	return m.Class == control.Class && controls[m.Flag] != nil && controls[m.Flag].secret.field != ""
}

// IsDamagedSecret reports whether m may hold a secret, and cannot be read.
func IsDamagedSecret(m message.Message) bool {
	if !MayHoldSecret(m) {
		return false
	}
	_, err := control.Parse(m.Flag, m.Content)
	return err != nil
}

// Hide returns m's content with a '*' for each byte of credentials or of a session's secret, and
// how many those are. It does not change m. In a damaged message the secret could be anywhere, so
// all of that is hidden.
func Hide(m message.Message) (content []byte, hidden int) {
	if !MayHoldSecret(m) {
		if !bytes.HasPrefix(m.Content, helloMark) {
			return m.Content, 0
		}
		m.Class, m.Flag = control.Class, control.Hello // its header is damaged
	}
	start, end := 0, len(m.Content)
	if !IsDamagedSecret(m) {
		place := controls[m.Flag].secret
		start = min(place.offset, end)
		if place.length > 0 {
			end = min(start+place.length, end)
		} else { // a count may be too low, so what follows the counted bytes is hidden too
			count, countLen := binary.Uvarint(m.Content[start:])
			start += max(countLen, 0)
			if m.Flag == control.Datagrams && count == keysSize { // then it is not too low
				end = start + keysSize
			}
		}
	}
	content = bytes.Clone(m.Content)
	for i := start; i < end; i++ {
		content[i] = '*'
	}
	return content, end - start
}
