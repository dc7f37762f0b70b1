package load

import (
	"errors"
	"fmt"
	"go/constant"
	"go/token"
	"go/types"
	"math"
	"strings"

	"github.com/gamewire/gamewire/internal/schema"
)

// controlClass is the Class of the library's own messages.
const controlClass = 255

// routedMessage adds the message that d declares. routes has the names of those so far.
func (l *loader) routedMessage(object *types.TypeName, d directive, routes map[[2]uint8]string) error {
	m := l.message(object)
	if m == nil {
		return nil // already refused
	}
	home := object.Pkg()
	replyName := ""
	if last := len(d.args) - 1; d.verb == "call" && last > 0 && (last == 2 || l.namesNoNumber(home, d.pos, d.args[last])) {
		replyName = d.args[last]
		d.args = d.args[:last]
	}
	if len(d.args) != 1 && len(d.args) != 2 {
		return errors.New("write " + usages[d.verb] + ", or one number in place of the Class and the Flag")
	}
	class, flag, err := l.route(home, d, m)
	switch route := [2]uint8{class, flag}; {
	case err != nil:
	case class == controlClass:
		err = errors.New("the library keeps Class 255 for its control messages; use 0 to 254, or one number up to 65279")
	case routes[route] != "":
		err = fmt.Errorf("%s already has Class %d and Flag %d; choose another Flag", routes[route], class, flag)
	default:
		routes[route] = m.Name
	}
	m.Role, m.Class, m.Flag = schema.Role(d.verb), class, flag
	if m.Role == schema.RoleCall {
		reply, replyErr := l.reply(home, replyName)
		err = errors.Join(err, replyErr)
		if reply != nil {
			m.ReplyName = reply.Name
		} else {
			m.Role = schema.RoleMessage // the run fails, but the other checks need a valid schema
		}
	}
	return err
}

// namesNoNumber reports whether a directive's argument is a name, and not that of a constant.
func (l *loader) namesNoNumber(home *types.Package, pos token.Pos, arg string) bool {
	_, isConstant := lookup(home, pos, arg).(*types.Const)
	return token.IsIdentifier(arg) && !isConstant
}

// route returns the Class and Flag that d gives, as two numbers or as one.
func (l *loader) route(home *types.Package, d directive, m *schema.Message) (class, flag uint8, err error) {
	number := func(what, expr string, most uint64) uint64 {
		n, ok := l.evaluate(home, d.pos, expr, m)
		if !ok || n > most {
			err = errors.Join(err, fmt.Errorf("the %s must be a number from 0 to %d, or the name of such a constant, and %q is neither", what, most, expr))
		}
		return n
	}
	if len(d.args) == 1 {
		both := number("route", d.args[0], math.MaxUint16)
		return uint8(both >> 8), uint8(both), err
	}
	class = uint8(number("Class", d.args[0], math.MaxUint8))
	flag = uint8(number("Flag", d.args[1], math.MaxUint8))
	return class, flag, err
}

// evaluate returns the value of a constant in m's directive, if it is an unsigned integer.
func (l *loader) evaluate(home *types.Package, pos token.Pos, expr string, m *schema.Message) (n uint64, ok bool) {
	evaluated, err := types.Eval(l.fset, home, pos, expr)
	if err != nil || evaluated.Value == nil || evaluated.Value.Kind() != constant.Int {
		return 0, false
	}
	if object, ok := lookup(home, pos, expr).(*types.Const); ok {
		l.restateConstant(&m.Go, object)
	}
	return constant.Uint64Val(evaluated.Value)
}

// lookup returns what a name or a qualified name means at pos, or nil.
func lookup(home *types.Package, pos token.Pos, name string) types.Object {
	first, second, qualified := strings.Cut(name, ".")
	_, object := home.Scope().Innermost(pos).LookupParent(first, token.NoPos)
	if imported, ok := object.(*types.PkgName); ok && qualified {
		return imported.Imported().Scope().Lookup(second)
	}
	return object
}

// reply returns the message with that name in home, or message.NoReply if the name is empty.
func (l *loader) reply(home *types.Package, name string) (*schema.Message, error) {
	object, ok := home.Scope().Lookup(name).(*types.TypeName)
	if name == "" {
		object = l.noReply
	} else if !ok {
		return nil, fmt.Errorf("the reply must be a struct type of this package, and %q is none; declare one", name)
	}
	reply := l.message(object)
	if reply != nil && reply.Role == schema.RoleContent {
		reply.Role = schema.RoleReply
	}
	return reply, nil
}

// newNoReply declares message.NoReply, since the user's package need not import it.
func newNoReply() *types.TypeName {
	object := types.NewTypeName(token.NoPos, types.NewPackage("github.com/gamewire/gamewire/message", "message"), "NoReply", nil)
	types.NewNamed(object, types.NewStruct(nil, nil), nil)
	return object
}
