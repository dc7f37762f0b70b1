// Wiredump shows what a client or a server really sent.
//
// Usage:
//
//	wiredump [-schema wire.json] [-format stream|frame|batch] [-hex|-decimal] [-json] [FILE]
//	wiredump [-schema wire.json] [-format stream|batch] [-json] -listen ADDR -to ADDR
//
// It reads FILE or standard input, or sits between a client and a server, and prints
// messages as they arrive, in ASCII only. Run wiredump -h for all the flags.
//
// Without a schema it prints each message's offset, header fields and content in hex.
// In JSON, a batch is one line with a list of entries. With -format frame the input is one
// datagram, or as text one on each line. The layout flags describe another protocol's
// header, which ends with the size unless -header-len is given. For pomelo, they are
// -size-offset 1 -size-len 3 -big-endian.
//
// On bad framing it prints everything before it, then the cause, and exits with status 1.
// A content that does not fit the schema is shown with the field at fault and in hex; the
// dump goes on, and ends with status 1. Wrong flags or a bad schema give status 2.
//
// # With a schema
//
// Each message is one line, with its name and its fields. The library's control messages
// have names such as peer.Ping, and a message that the schema lacks is named by its Class
// and Flag, such as 7/1. These may follow the name:
//
//	call, reply    the ID that joins a call to its reply
//	for            the call that this answers or cancels, or the snapshot that it acknowledges
//	seq, baseline  a snapshot's number, and that of the one which it changes, if any
//	came, went     the entities that a snapshot adds and removes
//	unknown        a snapshot's extensions that the schema lacks, whose values cannot be read
//	note           why a sound message is shown in hex, or that a Hello is of another version
//	error          the field that does not fit, its offset in the content, and the cause
//
// A snapshot's fields are the whole state after it. A reply needs its call in the capture,
// and a snapshot its baseline. An extension that a message leaves out is not shown. Other
// formats have no Class and Flag, so there -type names the message that each content is.
//
// JSON alters no value:
//
//	                     text               JSON
//	a 64-bit integer     7                  "7"
//	a constant           Red                "Red"
//	NaN, infinity        NaN(0x7fc00000)    "NaN(0x7fc00000)", "+Inf"
//	bytes                0x01ab             "01ab"
//	a string, not UTF-8  "\xff"             {"$hex":"ff"}
//	a map                [1:true]           [{"key":1,"value":true}]
//	a variant            Coin({N=1})        {"Coin":{"N":1}}
//	a retired field      _Stamina=3         "_Stamina":3
//	an unknown variant   $variant9(0x01)    {"$variant9":"01"}
//	an unknown extension $ext5=uint8(7)     "$ext5":{"uint8":7}
//	a shortened list     [1 2 ...+8]        [1,2,{"$more":8}]
//	a shortened string   "ab"...+8          {"$text":"ab","$more":8}
//
// -only and -skip take names, or patterns such as 'peer.*'. Calls and replies go by the
// names of what they carry. A call's name covers its answers too, and a snapshot's its
// acknowledgements. -summary counts every message, shown or not, with its header. The table
// goes to standard error, or with -json is the last line of the output.
//
// # Secrets and sessions
//
// Unless -secrets is given, a Hello's credentials and the secret in a Welcome or a Resume
// are hidden. With a schema, the field's value is the word hidden. In hex, each of their bytes
// is replaced by 2a, an asterisk, and without a schema the field hidden counts those. If one of
// these messages is damaged, its whole content is hidden, and the dump stops there. A game's own
// messages are never hidden.
//
// After a Resume or a Resumed, a stream goes on from where an older socket left off, which may
// be within a message. So wiredump shows those two, says so, and shows no more of that connection.
//
// # Text input
//
// -hex takes UTF-8 text in either case, with any blanks and line ends: 01 ab, 01ab, 01-AB,
// 01:ab, or 0x01, 0xab. Whatever could mean two things is refused with its line and the
// fix, such as a single digit, 0x0102, or a time before the bytes. Groups such as 0100 0200
// are bytes from left to right, so do not paste the swapped words of od -An -x, nor rows from
// the middle of a dump whose offsets look just like its groups.
//
// -hex also takes whole dumps from xxd, hexdump -C and Wireshark, and checks their offsets
// and text columns. Wireshark's Follow TCP Stream, shown as Hex Dump, gives both sides of a
// connection. From a single packet, copy only the TCP or UDP payload.
//
// -decimal takes numbers from -128 to 255, with blanks, commas or brackets between them.
//
// # Between a client and a server
//
// Point the client at the -listen address, which is printed on standard error, so port 0
// works too. Each message is labelled with its connection's number and its sender, and
// offsets count for each direction by itself. Ctrl-C closes the connections, and exits with
// status 0. Traffic waits while the output is blocked, as under a pager.
//
// A WebSocket is recognised by its handshake, here and in captures, and offsets then count
// the bytes of its binary messages. Other HTTP is forwarded and not shown, so a browser can
// load the page through wiredump too. TLS and compressed WebSockets cannot be read.
//
// Bytes and half-closes are forwarded unchanged, also after bytes that cannot be decoded.
// There is one exception. If a page that was loaded straight from the -to address opens a
// WebSocket through wiredump, the Host header is set to what a direct connection would have
// sent, so that the server's Origin check passes as it does without wiredump.
package main
