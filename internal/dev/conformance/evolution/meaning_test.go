package evolution

import (
	"fmt"
	"slices"
)

// changedMeaning describes a number that stands for one thing in old's messages and for
// another in next's, if there is one. The bytes cannot show that, so this asks the author.
func changedMeaning(old, next *protocol) string {
	old = old.withoutWhatIsGoneIn(next)
	before, now := old.meanings(), next.meanings()
	for number, meaning := range before {
		if other, kept := now[number]; kept && other != meaning {
			return fmt.Sprintf("%s meant %s, and now means %s", number, meaning, other)
		}
	}
	stillUsed := next.used()
	for i, used := range old.used() {
		if !used || !stillUsed[i] {
			continue
		}
		if change := changedConstant(old.declarations[i].constants, next.declarations[i].constants); change != "" {
			return change
		}
	}
	return ""
}

// withoutWhatIsGoneIn returns p less the routes, variants and extensions that next lacks. No
// bytes reach a type by way of those, so there it cannot be misread.
func (p *protocol) withoutWhatIsGoneIn(next *protocol) *protocol {
	p = p.clone()
	p.messages = slices.DeleteFunc(p.messages, func(m route) bool {
		return !slices.ContainsFunc(next.messages, func(now route) bool { return now.flag == m.flag })
	})
	for i := range p.declarations {
		d, later := &p.declarations[i], next.declarations[i]
		d.variants = slices.DeleteFunc(d.variants, func(v variant) bool {
			return !slices.ContainsFunc(later.variants, func(now variant) bool { return now.number == v.number })
		})
		d.fields = slices.DeleteFunc(d.fields, func(f field) bool {
			return isExtension(f) && !slices.ContainsFunc(later.fields, func(now field) bool { return now.id == f.id })
		})
	}
	return p
}

// meanings returns what each route, reply and variant's number stands for.
func (p *protocol) meanings() map[string]string {
	all := map[string]string{}
	for _, m := range p.messages {
		all[fmt.Sprint("Flag ", m.flag)] = p.declarations[m.content].meaning
		if m.reply != noReply {
			all[fmt.Sprint("the reply to Flag ", m.flag)] = p.declarations[m.reply].meaning
		}
	}
	for i, used := range p.used() {
		for _, v := range p.declarations[i].variants {
			if used {
				all[fmt.Sprintf("variant %d of declaration %d", v.number, i)] = p.declarations[v.content].meaning
			}
		}
	}
	return all
}

// changedConstant describes a constant that has another value, or a value that has
// lost all of its meanings to new ones.
func changedConstant(old, next []constant) string {
	for _, c := range old {
		if slices.ContainsFunc(next, func(now constant) bool { return now.meaning == c.meaning && now.value != c.value }) {
			return c.name + " was renumbered"
		}
		taken, kept := false, false
		for _, now := range next {
			if now.value == c.value {
				taken = true
				kept = kept || slices.ContainsFunc(old, func(before constant) bool { return before.meaning == now.meaning })
			}
		}
		if taken && !kept {
			return "the value of " + c.name + " was used again"
		}
	}
	return ""
}
