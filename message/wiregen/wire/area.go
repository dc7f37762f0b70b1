package wire

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/cursor"
	"github.com/gamewire/gamewire/message"
)

// Tables describes the extension areas of one generated file.
type Tables struct {
	Areas []Area
	Steps []Step
}

// NoArea stands for an area in which no extension is declared.
const NoArea = -1

// Area describes the extension fields at the end of a content: a message, a variant or
// an extension list.
type Area struct {
	Extensions []Extension // by ascending ID
	// Before says how to skip the bytes that come before the area: the fixed part of a
	// message or a variant, or each value of a list. It is set only if the area has lists.
	Before Element
}

// Extension is an extension field that a content declares.
type Extension struct {
	ID       uint8
	Kind     message.Kind
	Path     string
	Required bool
	Size     int // the length of a byte array, or 0
	Max      int // the most bytes of a string or a byte slice, or 0 for no limit
	Area     int // for a list, the index of its own area in Tables.Areas, or NoArea
}

func (t *Tables) extensions(area int) []Extension {
	if area == NoArea {
		return nil
	}
	return t.Areas[area].Extensions
}

// indexOf returns the index of the extension with that ID, or -1.
func indexOf(declared []Extension, id uint8) int {
	for i := range declared {
		if declared[i].ID == id {
			return i
		}
	}
	return -1
}

// Finish reads the rest of a content as the extension area with that index. It checks
// each declared field against its declaration, and skips unknown fields that are well formed.
//
// values has an element for each declared field. Finish sets it to the field's bytes in
// the input, unless the field is absent or a list. t may be nil if area is [NoArea].
func (d *Decoder) Finish(t *Tables, area int, values [][]byte) error {
	declared, lists := t.extensions(area), d.lists
	var seen cursor.IDSet
	for d.More() {
		at := d.c.Off
		id, kind, value := d.c.Field(&seen)
		i := indexOf(declared, id)
		if i < 0 && d.Failed() {
			return d.leftOver(at)
		} else if i < 0 {
			continue
		}
		x := &declared[i]
		var fault Fault
		switch {
		case d.Failed():
			fault = d.c.Fault()
		case message.Kind(kind) != x.Kind:
			fault = cursor.Faultf(message.ErrMalformed, "holds %v, not %v", message.Kind(kind), x.Kind)
		case x.Size != 0 && len(value) != x.Size:
			fault = cursor.Faultf(message.ErrMalformed, "holds %d bytes, not %d", len(value), x.Size)
		case x.Max != 0 && len(value) > x.Max:
			fault = TooLong(len(value), x.Max)
		case x.Kind != message.KindList:
			values[i] = value
		default:
			fault = lists.of[i].check()
			if fault == nil {
				if err := lists.of[i].Finish(t, x.Area, nil); err != nil {
					return In(err, x.Path)
				}
			}
		}
		if fault != nil {
			return At(cursor.Faultf(fault.Cause, "extension %d: %s", id, fault.Reason), int64(at), x.Path)
		}
	}
	for i := range declared {
		if x := &declared[i]; x.Required && !seen.Has(x.ID) && (x.Kind != message.KindList || lists.of[i].instances > 0) {
			return At(cursor.Faultf(message.ErrMissing, "required extension %d is missing", x.ID), int64(d.c.End), x.Path)
		}
	}
	if lists != nil {
		d.lists = nil
		lists.release()
	}
	return nil
}

// leftOver returns the error for trailing bytes that do not parse as an extension field.
// The likeliest cause is a sender that declares more fixed fields, so the error says so.
func (d *Decoder) leftOver(at int) error {
	f := d.c.Fault()
	reason := fmt.Sprintf("%d bytes are left over, as if the sender declared other fields; read as an extension, %s", d.c.End-at, f.Reason)
	return At(&cursor.Fault{Cause: f.Cause, Reason: reason}, int64(at), "")
}
