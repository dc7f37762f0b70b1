package wire

import (
	"fmt"

	"github.com/gamewire/gamewire/internal/dev/conformance/shapes/testdata/released/message"
)

// Extension is an extension field that a message declares.
type Extension struct {
	Name     string
	ID       uint8
	Kind     message.Kind
	Size     int // of a byte array, else 0
	Required bool

	// Value is set by [Finish]. It is borrowed, and nil if the field is absent.
	Value []byte
}

// Finish reads the rest of r, a Reader of data, as the extension fields of the
// named message. It finds the declared ones, and checks and skips the others.
func Finish(r *message.Reader, data []byte, name string, declared []Extension) error {
	start := len(data) - r.Len()
	r.ReadExtensions()
	if err := find(data, start, r.Err(), name, declared); err != nil {
		return err
	}
	for _, x := range declared {
		if x.Required && x.Value == nil {
			return fault(int64(len(data)), message.ErrMissing, fmt.Sprintf("required extension %d is missing", x.ID), name+"."+x.Name)
		}
	}
	return nil
}

// find walks the fields in data[start:], up to the one that holds the failure
// of reading them, if there was one.
func find(data []byte, start int, failure error, name string, declared []Extension) error {
	invalid, _ := failure.(*message.Error)
	r := message.NewReader(data[start:])
	for r.Len() > 0 {
		at := int64(len(data) - r.Len())
		id, kind, value := r.ReadUint8(), message.Kind(r.ReadUint8()), r.View(r.ReadCount(1))
		x := lookup(declared, id)
		switch {
		case invalid != nil && (r.Err() != nil || invalid.Offset == at):
			if x != nil {
				name += "." + x.Name
			}
			return fault(at, invalid.Err, fmt.Sprintf("extension %d: %s", id, invalid.Reason), name)
		case x == nil:
		case kind != x.Kind:
			return fault(at, message.ErrMalformed, fmt.Sprintf("extension %d holds %v, not %v", id, kind, x.Kind), name+"."+x.Name)
		case x.Size != 0 && len(value) != x.Size:
			return fault(at, message.ErrMalformed, fmt.Sprintf("extension %d holds %d bytes, not %d", id, len(value), x.Size), name+"."+x.Name)
		default:
			x.Value = value
		}
	}
	return failure
}

func lookup(declared []Extension, id uint8) *Extension {
	for i := range declared {
		if declared[i].ID == id {
			return &declared[i]
		}
	}
	return nil
}
