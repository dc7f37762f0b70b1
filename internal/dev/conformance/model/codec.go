package model

import (
	"bytes"
	"encoding"
	"fmt"
	"reflect"
)

// Codec is a pointer to a generated message.
type Codec interface {
	encoding.BinaryAppender
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// Message joins a generated message to its model.
type Message struct {
	*Type
	goType reflect.Type
	unions Unions
}

// Messages returns the messages that the examples point to.
func (u Unions) Messages(examples ...Codec) (messages []Message) {
	for _, example := range examples {
		goType := reflect.TypeOf(example).Elem()
		messages = append(messages, Message{u.TypeOf(goType), goType, u})
	}
	return messages
}

// New returns a new Go value that holds v.
func (m Message) New(v Value) Codec {
	pointer := reflect.New(m.goType)
	m.unions.Set(m.Type, pointer.Elem(), v)
	return pointer.Interface().(Codec)
}

// ValueOf returns what c holds, with its maps in ascending order.
func (m Message) ValueOf(c Codec) Value {
	return m.Sorted(m.unions.Get(m.Type, reflect.ValueOf(c).Elem()))
}

// CheckEncoding returns an error unless the generated code encodes v as the model
// does, or refuses it as the model does and leaves the destination as it was.
func (m Message) CheckEncoding(v Value) error {
	want, wantFault := m.Encode(m.Sorted(v))
	c := m.New(v)
	check := func(method, prefix string, got []byte, err error) error {
		if !wantFault.Allows(FaultOf(err)) || !bytes.Equal(got, append([]byte(prefix), want...)) {
			return fmt.Errorf("%s.%s of %s\n got %x, %+v (%v)\nwant %x%x, %+v", m.Name, method, m.Format(v), got, FaultOf(err), err, prefix, want, wantFault)
		}
		return nil
	}
	got, err := c.MarshalBinary()
	if err := check("MarshalBinary", "", got, err); err != nil {
		return err
	}
	// The spare capacity is dirty, as a reused buffer's is.
	dst := append(bytes.Repeat([]byte{0xa5}, 3+len(want))[:0], "dst"...)
	got, err = c.AppendBinary(dst)
	return check("AppendBinary", "dst", got, err)
}

// CheckDecoding decodes content into c. It returns an error unless c then holds the
// model's value in memory of its own and can be encoded again, or both refuse content.
func (m Message) CheckDecoding(c Codec, content []byte) error {
	want, wantFault := m.Decode(content)
	input := append(bytes.Clone(content), 1, 1, 1, 1)[:len(content)] // a read past the end would succeed
	err := c.UnmarshalBinary(input)
	switch {
	case !wantFault.Allows(FaultOf(err)) || FaultOf(err).Offset > int64(len(content)):
		return fmt.Errorf("%s from %x\n got %+v (%v)\nwant %+v", m.Name, content, FaultOf(err), err, wantFault)
	case !bytes.Equal(input, content):
		return fmt.Errorf("%s changed its input %x to %x", m.Name, content, input)
	case err != nil:
		return nil
	}
	for i := range input {
		input[i] ^= 0xff
	}
	if got, want := m.ValueOf(c), m.Sorted(want); !got.Equal(want) {
		return fmt.Errorf("%s from %x\n got %s\nwant %s", m.Name, content, m.Format(got), m.Format(want))
	}
	if _, err := c.MarshalBinary(); err != nil {
		return fmt.Errorf("%s from %x was decoded, but cannot be encoded again: %w", m.Name, content, err)
	}
	return nil
}

// CheckOneFault is for a content with at most one fault. It returns an error unless the
// generated code reports the same cause, field and offset as the model.
func (m Message) CheckOneFault(content []byte) error {
	_, want := m.Decode(content)
	err := m.New(m.Zero()).UnmarshalBinary(content)
	if FaultOf(err) != want {
		return fmt.Errorf("%s from %x\n got %+v (%v)\nwant %+v", m.Name, content, FaultOf(err), err, want)
	}
	return nil
}

// Check compares the generated code with the model on one round of drawn values. One Go
// value is used throughout, so each decode finds what the last one left, even after a failure.
func (m Message) Check(d Drawer) error {
	v, faulty := d.Value(m.Type), d
	faulty.Faulty = true
	for _, v := range []Value{v, faulty.Value(m.Type)} {
		if err := m.CheckEncoding(v); err != nil {
			return err
		}
	}
	good, f := m.Encode(v)
	if f.Failed() {
		return fmt.Errorf("the model cannot encode %s: %+v", m.Format(v), f)
	}
	if err := m.CheckDecoding(m.New(m.Zero()), good); err != nil {
		return err
	}
	used := m.New(d.Value(m.Type))
	for _, content := range [][]byte{good, d.Damaged(m.Type), d.Damaged(m.Type), OneOf(d, m.Extremes()...), good} {
		if err := m.CheckDecoding(used, content); err != nil {
			return err
		}
	}
	return nil
}

// CheckReadBy returns an error unless reader, which is another version of m, reads v as
// [Type.Project] says that it should, or refuses a value that it cannot hold. Both sides run generated code.
func (m Message) CheckReadBy(reader Message, v Value) error {
	content, err := m.New(v).MarshalBinary()
	if err != nil {
		return err
	}
	sent, _ := m.Decode(content) // v, with each float rounded to its step
	want, _ := m.Project(sent, reader.Type)
	used := reader.New(reader.Sample())
	err = used.UnmarshalBinary(content)
	if _, unfit := reader.Encode(want); unfit.Cause == tooLarge {
		if FaultOf(err).Cause != tooLarge {
			return fmt.Errorf("%s cannot hold %s, yet reading it gave the error %v", reader.Name, reader.Format(want), err)
		}
		return nil
	}
	if err != nil {
		return fmt.Errorf("%s from %x: %w", reader.Name, content, err)
	}
	if got := reader.ValueOf(used); !got.Equal(want) {
		return fmt.Errorf("%s from %x\n got %s\nwant %s", reader.Name, content, reader.Format(got), reader.Format(want))
	}
	return nil
}
