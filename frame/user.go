package frame

import "fmt"

// User is the server's answer to a [Login], or its news of another player.
// [User.Kind] says which.
type User struct {
	ID   ID
	Name string
}

// UserKind is what a [User] frame means.
type UserKind uint8

// The three meanings of a [User] frame.
const (
	UserRefused UserKind = iota + 1 // ID is -1: the login was refused
	UserSelf                        // Name is empty: ID is the receiver's own
	UserOther                       // ID and Name are another player's
)

// String returns "refused", "self" or "other".
func (k UserKind) String() string {
	switch k {
	case UserRefused:
		return "refused"
	case UserSelf:
		return "self"
	case UserOther:
		return "other"
	}
	return fmt.Sprintf("kind %d", uint8(k))
}

// Kind says which of its three meanings f has.
func (f User) Kind() UserKind {
	switch {
	case f.ID == System:
		return UserRefused
	case f.Name == "":
		return UserSelf
	default:
		return UserOther
	}
}

func parseUser(b []byte) (User, error) {
	name, err := finalText(b, 2)
	if err != nil {
		return User{}, err
	}
	return User{ID(b[1]), name}, nil
}

// Type returns [TypeUser].
func (User) Type() Type { return TypeUser }

// String gives the meaning: "user refused", "user 3 is you" or `user 4 is "tank"`.
func (f User) String() string {
	switch f.Kind() {
	case UserRefused:
		return "user refused"
	case UserSelf:
		return fmt.Sprintf("user %d is you", f.ID)
	default:
		return fmt.Sprintf("user %d is %q", f.ID, f.Name)
	}
}

// AppendBinary implements [encoding.BinaryAppender]. A name of more than
// [MaxTextLen] bytes is [message.ErrTooLarge].
func (f User) AppendBinary(dst []byte) ([]byte, error) {
	if len(f.Name) > MaxTextLen {
		return dst, refuse(textTooLong, TypeUser, len(f.Name))
	}
	return append(append(dst, byte(TypeUser), byte(f.ID), byte(len(f.Name))), f.Name...), nil
}

// MarshalBinary implements [encoding.BinaryMarshaler].
func (f User) MarshalBinary() ([]byte, error) { return marshal(f, 3+len(f.Name)) }

// UnmarshalBinary implements [encoding.BinaryUnmarshaler].
func (f *User) UnmarshalBinary(b []byte) error { return unmarshal(f, b, TypeUser, parseUser) }
