package segment

import (
	"slices"
	"strings"
)

// A Value is what the calling method alone shows of an argument of a watched call:
// reflection, a service lookup, serialization, or one that the [Watch] names. What
// comes from a field, a parameter or another method is known only by its type.
type Value struct {
	Kind  ValueKind
	Text  string // types are spelled as in "int" or "java.util.Map$Entry[]"
	Items []Value
}

// Choices returns the items of a ValueChoice, or else v alone.
func (v Value) Choices() []Value {
	if v.Kind == ValueChoice {
		return v.Items
	}
	return []Value{v}
}

// A ValueKind says what the Text and Items of a Value mean.
type ValueKind uint8

// The kinds of Value.
const (
	ValueUnknown ValueKind = iota // also any primitive, and null
	ValueString                   // Text is a constant, or the name of a known class
	ValueClass                    // the class Text: a literal, Integer.TYPE, or one looked up by a constant name
	ValueClassOf                  // x.getClass(), where Text is the static type of x
	ValueNew                      // an object made here by new Text
	ValueTyped                    // an object of the static type Text
	ValueList                     // a Class[] or a MethodType's parameters; every item is a ValueClass
	ValueMember                   // a Method, Constructor or MethodHandle that a watched lookup here returned
	ValueChoice                   // one of Items, which are neither unknown nor choices

	// These exist only during the analysis.
	valueNull
	valueInt     // n is a small constant
	valueMembers // an array of ValueMember
	valueStep    // in a recording, the result of step n
)

const (
	classType   = "java.lang.Class"
	lookupType  = "java.lang.invoke.MethodHandles$Lookup"
	classesType = classType + "[]"
)

// lookupResult returns the kind of what a method returns, if it looks up code to run.
func lookupResult(owner, name string) ValueKind {
	switch owner {
	case classType:
		switch name {
		case "getMethod", "getDeclaredMethod", "getConstructor", "getDeclaredConstructor":
			return ValueMember
		case "getMethods", "getDeclaredMethods", "getConstructors", "getDeclaredConstructors":
			return valueMembers
		}
	case lookupType:
		switch name {
		case "findVirtual", "findStatic", "findSpecial", "findConstructor", "bind":
			return ValueMember
		}
	}
	return ValueUnknown
}

// A fact is a Value during the analysis. It never changes, and nil is unknown.
type fact struct {
	kind  ValueKind
	text  string
	n     int // a valueInt's value; for a ValueList that is an array, one more than the PC that made it
	items []*fact
}

// These facts are met often enough to be shared.
var (
	nullFact  = &fact{kind: valueNull}
	smallInts = [...]fact{{kind: valueInt}, {kind: valueInt, n: 1}, {kind: valueInt, n: 2}, {kind: valueInt, n: 3}, {kind: valueInt, n: 4}, {kind: valueInt, n: 5}}
)

func typed(descriptor string) *fact {
	if len(descriptor) < 2 {
		return nil
	}
	return &fact{kind: ValueTyped, text: sourceName(descriptor)}
}

func (f *fact) is(kind ValueKind) bool { return f != nil && f.kind == kind }

func (f *fact) equal(g *fact) bool {
	return f == g || f != nil && g != nil && f.kind == g.kind && f.text == g.text && f.n == g.n && slices.EqualFunc(f.items, g.items, (*fact).equal)
}

func (f *fact) choices() []*fact {
	if f.is(ValueChoice) {
		return f.items
	}
	return []*fact{f}
}

// The most things that a fact may be one of: in a segment, and in a recording.
const maxChoices, maxRecordedChoices = 8, 128

// join returns a fact that covers both, which is f itself if f does.
func (f *fact) join(g *fact) *fact {
	if f.equal(g) {
		return f
	}
	if f == nil || g == nil || f.kind == valueInt || g.kind == valueInt {
		return nil
	}
	all := slices.Clip(f.choices())
	for _, choice := range g.choices() {
		if !slices.ContainsFunc(all, choice.equal) {
			all = append(all, choice)
		}
	}
	switch {
	case len(all) == len(f.choices()):
		return f
	case len(all) > maxRecordedChoices, len(all) > maxChoices && !slices.ContainsFunc(all, func(f *fact) bool { return f.is(valueStep) }):
		return nil
	}
	return &fact{kind: ValueChoice, items: all}
}

// each joins what convert makes of each thing that f may be, null aside.
func (f *fact) each(convert func(*fact) *fact) *fact {
	if !f.is(ValueChoice) {
		return convert(f)
	}
	var all *fact
	first := true
	for _, choice := range f.items {
		if choice.is(valueNull) {
			continue
		}
		if next := convert(choice); first {
			all, first = next, false
		} else {
			all = all.join(next)
		}
	}
	return all
}

// value gives a fact its final form, as an argument of the given type.
func (f *fact) value(descriptor string) Value {
	switch {
	case f.is(valueNull) && descriptor == "[Ljava/lang/Class;":
		return Value{Kind: ValueList}
	case f == nil || f.kind >= valueNull:
		return Value{}
	}
	v := Value{Kind: f.kind, Text: f.text}
	for _, item := range f.items {
		switch next := item.value(descriptor); {
		case f.kind == ValueList && !item.is(ValueClass):
			return Value{Kind: ValueTyped, Text: sourceName(descriptor)}
		case next.Kind != ValueUnknown:
			v.Items = append(v.Items, next)
		case !item.is(valueNull):
			return Value{}
		}
	}
	if v.Kind == ValueChoice && len(v.Items) == 1 {
		return v.Items[0]
	}
	return v
}

// primitiveOf returns the type that a wrapper's TYPE field stands for, or "".
func primitiveOf(wrapper string) string {
	name, inLang := strings.CutPrefix(wrapper, "java.lang.")
	switch {
	case !inLang:
	case name == "Integer":
		return "int"
	case name == "Character":
		return "char"
	case slices.Contains([]string{"Boolean", "Byte", "Short", "Long", "Float", "Double", "Void"}, name):
		return strings.ToLower(name)
	}
	return ""
}

// A call is an invoke instruction and what it is given.
type call struct {
	owner, name, result string
	types               []string // of arguments, as descriptors; "" for the receiver
	arguments           []*fact
}

// returned gives the fact of the call's result.
func (c *call) returned() *fact {
	plain := typed(c.result)
	if kind := lookupResult(c.owner, c.name); kind != ValueUnknown {
		return &fact{kind: kind}
	}
	if len(c.arguments) == 0 {
		return plain
	}
	first := c.arguments[0]
	switch {
	case c.name == "getClass" && len(c.arguments) == 1 && c.types[0] == "":
		return first.each(func(f *fact) *fact {
			if f.is(ValueNew) {
				return &fact{kind: ValueClass, text: f.text}
			} else if f.is(ValueTyped) {
				return &fact{kind: ValueClassOf, text: f.text}
			}
			return plain
		})
	case c.owner == classType && c.name == "getName":
		return first.each(func(f *fact) *fact {
			if f.is(ValueClass) && !strings.HasSuffix(f.text, "[]") {
				return &fact{kind: ValueString, text: f.text}
			}
			return plain
		})
	case c.owner == classType && c.name == "asSubclass", c.owner == "java.util.Objects" && c.name == "requireNonNull":
		return first
	case c.result == "Ljava/lang/Class;" && LoadsClass(c.owner, c.name):
		if i := slices.Index(c.types, "Ljava/lang/String;"); i >= 0 {
			return c.arguments[i].each(func(f *fact) *fact {
				if f.is(ValueString) {
					return &fact{kind: ValueClass, text: classSourceName(f.text)}
				}
				return plain
			})
		}
	case c.owner == "java.lang.invoke.MethodType" && c.name == "methodType":
		list := &fact{kind: ValueList}
		for _, f := range c.arguments[1:] {
			switch {
			case f.is(ValueClass):
				list.items = append(list.items, f)
			case f.is(ValueList):
				list.items = append(list.items, f.items...)
			default:
				return plain
			}
		}
		if len(list.items) <= maxListSize {
			return list
		}
	}
	return plain
}
