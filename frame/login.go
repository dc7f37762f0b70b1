package frame

import "fmt"

// Login asks the server for a session. The server answers with [User] frames.
type Login struct{ Name string }

func parseLogin(b []byte) (Login, error) {
	name, err := finalText(b, 1)
	return Login{name}, err
}

// Type returns [TypeLogin].
func (Login) Type() Type { return TypeLogin }

// String quotes the name, as in `login as "tank"`.
func (f Login) String() string { return fmt.Sprintf("login as %q", f.Name) }

// AppendBinary implements [encoding.BinaryAppender]. A name of more than
// [MaxTextLen] bytes is [message.ErrTooLarge].
func (f Login) AppendBinary(dst []byte) ([]byte, error) {
	if len(f.Name) > MaxTextLen {
		return dst, refuse(textTooLong, TypeLogin, len(f.Name))
	}
	return append(append(dst, byte(TypeLogin), byte(len(f.Name))), f.Name...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Login) MarshalBinary() ([]byte, error) { return marshal(f, 2+len(f.Name)) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Login) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeLogin, parseLogin) }

// Logout asks the server to end the sender's session. ID is the sender's own.
type Logout struct{ ID ID }

func parseLogout(b []byte) (Logout, error) {
	if err := checkSize(b, 2); err != nil {
		return Logout{}, err
	}
	return Logout{ID(b[1])}, nil
}

// Type returns [TypeLogout].
func (Logout) Type() Type { return TypeLogout }

// String gives the ID, as in "logout of 3".
func (f Logout) String() string { return fmt.Sprintf("logout of %d", f.ID) }

// AppendBinary implements [encoding.BinaryAppender]. It never fails.
func (f Logout) AppendBinary(dst []byte) ([]byte, error) {
	return append(dst, byte(TypeLogout), byte(f.ID)), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f Logout) MarshalBinary() ([]byte, error) { return marshal(f, 2) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *Logout) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeLogout, parseLogout) }
