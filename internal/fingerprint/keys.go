package fingerprint

// A link's key says what the link is about, so that a mismatch can be explained. Keys
// below 1<<31 are numbers: a route, a variant's number, an extension's ID or a field's index.
const (
	// ConstantsKey is the key of the link from an enum to all of its constants.
	ConstantsKey = 1 << 31
	// ReplyNamesKey is the key of the link from a call to the names of its reply.
	ReplyNamesKey = 1<<31 + 1
	// RequiredKey is the key of the link from a snapshot's extension to whether it is required.
	RequiredKey = 1<<31 + 2
	// RetiredKey is the key of a link that only a retired field has. It is for [Summarize].
	RetiredKey = 1<<31 + 3

	// The high half of these keys is their kind, and the low half a hash or a number.
	nameKind    = 1
	namesOfKind = 2
	anyNameKind = 3
)

// RouteKey is the key of the link from the last part to a message.
func RouteKey(class, flag uint8) uint64 { return uint64(class)<<8 | uint64(flag) }

// NameKey is the key of a link that is found by a current name.
func NameKey(name string) uint64 { return nameKind<<32 | uint64(Hash(name)) }

// AnyNameKey is the key of a link that is found by a current or an earlier name.
func AnyNameKey(name string) uint64 { return anyNameKind<<32 | uint64(Hash(name)) }

// IsAnyNameKey reports whether key is a result of [AnyNameKey].
func IsAnyNameKey(key uint64) bool { return key>>32 == anyNameKind }

// NamesOfKey is the key of the link to the names of the message or variant with that number.
func NamesOfKey(number uint64) uint64 { return namesOfKind<<32 | number }

// NumberIn undoes [NamesOfKey], and reports whether key is a result of it.
func NumberIn(key uint64) (number uint32, ok bool) { return uint32(key), key>>32 == namesOfKind }

// isLaterCheck reports whether the fingerprints of commit d6cb0cb lack the links with that key.
func isLaterCheck(key uint64) bool {
	return key == ConstantsKey || key == ReplyNamesKey || key == RequiredKey || key>>32 == namesOfKind || key>>32 == anyNameKind
}
