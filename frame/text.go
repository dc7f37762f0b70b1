package frame

import "fmt"

// Text is a line of chat, sent in either direction. From may be [System] and To
// may be [Everyone].
type Text struct {
	From, To ID
	Body     string
}

func parseText(b []byte) (Text, error) {
	body, err := finalText(b, 3)
	if err != nil {
		return Text{}, err
	}
	return Text{ID(b[1]), ID(b[2]), body}, nil
}

// Type returns [TypeText].
func (Text) Type() Type { return TypeText }

// String quotes the body, as in `text from 2 to everyone: "hi"`.
func (f Text) String() string {
	return fmt.Sprintf("text from %s to %s: %q", f.From.or("system"), f.To.or("everyone"), f.Body)
}

// or returns id's number, or for -1 the given meaning.
func (id ID) or(meaning string) string {
	if id == -1 {
		return meaning
	}
	return fmt.Sprint(id)
}

// AppendBinary implements [encoding.BinaryAppender]. A body of more than
// [MaxTextLen] bytes is [message.ErrTooLarge].
func (f Text) AppendBinary(dst []byte) ([]byte, error) {
	if len(f.Body) > MaxTextLen {
		return dst, refuse(textTooLong, TypeText, len(f.Body))
	}
	return append(append(dst, byte(TypeText), byte(f.From), byte(f.To), byte(len(f.Body))), f.Body...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Text) MarshalBinary() ([]byte, error) { return marshal(f, 4+len(f.Body)) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Text) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeText, parseText) }
