package graph

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/symbol"
)

// This file works out the strings and classes that the JDK's methods make of others.

const (
	stringName      = "java.lang.String"
	methodName      = "java.lang.reflect.Method"
	constructorName = "java.lang.reflect.Constructor"

	// Past these, a part of a string becomes a Hole.
	maxStrings    = 512
	maxStringSize = 1 << 16

	textsPerStep = 4 // of a builder, that one of its calls changes
)

// joined returns each head followed by each tail.
func joined(heads, tails []string) []string {
	if len(heads) == 0 || len(tails) == 0 {
		return nil
	}
	if len(heads)*len(tails) > maxStrings && len(heads) > 1 {
		tails = []string{Hole}
	}
	texts := smallSet[string]{list: make([]string, 0, min(len(heads)*len(tails), maxStrings))}
	for _, head := range heads {
		for _, tail := range tails {
			if len(head)+len(tail) > maxStringSize {
				tail = Hole
			}
			if strings.HasSuffix(head, Hole) {
				tail = strings.TrimPrefix(tail, Hole)
			}
			texts.add(head + tail)
		}
	}
	return slices.Clip(texts.list)
}

func (c *collector) addStrings(texts []string) {
	for _, text := range texts {
		c.add(Value{Kind: ValueString, Text: text})
	}
}

// texts returns an operand of the given type as String.valueOf would spell it.
func (t *Tracer) texts(of operand, typeName string) (texts []string) {
	for _, v := range t.ask(of, typeName) {
		switch {
		case v.Kind == ValueNumber && typeName == "char":
			n, _ := strconv.Atoi(v.Text) // the tracer spelled it
			texts = append(texts, string(rune(n)))
		case v.Kind == ValueString, v.Kind == ValueNumber && typeName != "boolean":
			texts = append(texts, v.Text)
		case v.Kind == ValueNew && isBuilder(v.Text):
			texts = append(texts, t.built(v.made, math.MaxInt)...)
		case t.isEnumConstant(v, "toString"):
			texts = append(texts, v.constantName())
		default:
			texts = append(texts, Hole)
		}
	}
	if len(texts) == 0 {
		return []string{"null"}
	}
	return joined([]string{""}, texts)
}

// isEnumConstant reports whether v is an enum's constant that gives its name for a method.
func (t *Tracer) isEnumConstant(v Value, method string) bool {
	enum, name, _ := strings.Cut(v.Constant, "#")
	return enum != "" && slices.ContainsFunc(t.snapshot.Named(v.Text), func(class Type) bool {
		_, field, ok := class.Home().ResolveField(class, name, "L"+strings.ReplaceAll(enum, ".", "/")+";")
		if !ok || !field.Flags().Has(segment.Enum) {
			return false
		}
		m, ok := class.Home().Resolve(class, method, "()Ljava/lang/String;")
		return ok && m.Type.Name() == "java.lang.Enum"
	})
}

func (t *Tracer) concatenation(at origin) []string {
	parts, types := strings.Split(at.step.Name, segment.ConcatOperand), symbol.Params(at.step.Descriptor)
	if len(parts) != len(types)+1 {
		return []string{Hole}
	}
	texts := parts[:1]
	for i, typeName := range types {
		texts = joined(joined(texts, t.texts(at.operand(i), typeName)), parts[i+1:i+2])
	}
	return texts
}

// jdkResult collects the result of one of the JDK's methods on strings and classes,
// and reports whether the call is one.
func (c *collector) jdkResult(at origin, bound string) bool {
	step := at.step
	var types []string
	if step.Text == className || step.Owner == stringName {
		types = symbol.Params(step.Descriptor)
	}
	onObject := strings.HasPrefix(step.Descriptor, "()") && step.Op != segment.OpStatic
	switch {
	case step.Owner == "java.util.Objects" && step.Name == "requireNonNull", step.Owner == className && step.Name == "asSubclass":
		c.operand(at.operand(0), bound)
	case step.Owner == className && step.Name == "cast":
		c.operand(at.operand(1), bound)
	case step.Name == "getClass" && onObject:
		for _, v := range c.ask(at.operand(0), step.Owner) {
			c.add(classOf(v))
		}
	case step.Text == className && slices.Contains(types, stringName) && segment.LoadsClass(step.Owner, step.Name):
		for _, name := range c.ask(at.argument(slices.Index(types, stringName)), stringName).Strings() {
			if strings.Contains(name, Hole) {
				c.add(Value{Kind: ValueResult, Text: className, Call: Call{c.Tracer, at}})
			} else {
				c.add(Value{Kind: ValueClass, Text: name})
			}
		}
	case step.Text != stringName:
		return false
	case step.Owner == className && onObject:
		c.addStrings(c.classNames(at))
	case isBuilder(step.Owner) && step.Name == "toString":
		c.addStrings(c.contents(at.operand(0), step.Index))
	case step.Owner == stringName:
		texts := c.stringMethod(at, types)
		c.addStrings(texts)
		return texts != nil
	case onObject && (step.Name == "name" || step.Name == "toString"):
		values := c.ask(at.operand(0), step.Owner)
		if slices.ContainsFunc(values, func(v Value) bool { return !c.isEnumConstant(v, step.Name) }) {
			return false
		}
		for _, v := range values {
			c.addStrings([]string{v.constantName()})
		}
	default:
		return false
	}
	return true
}

// classOf returns what getClass gives for v.
func classOf(v Value) Value {
	switch v.Kind {
	case ValueNew, ValueArray:
		return Value{Kind: ValueClass, Text: v.Text}
	case ValueString:
		return Value{Kind: ValueClass, Text: stringName}
	case ValueClass, ValueClassOf:
		return Value{Kind: ValueClass, Text: className}
	}
	return Value{Kind: ValueClassOf, Text: v.Text}
}

// classNames follows Class.getName and its like.
func (t *Tracer) classNames(at origin) (texts []string) {
	spell := map[string]func(string) string{
		"getName": strings.Clone, "getTypeName": strings.Clone, "getSimpleName": symbol.SimpleName, "getPackageName": symbol.Package,
		"getCanonicalName": func(name string) string { return strings.ReplaceAll(name, "$", ".") },
	}[at.step.Name]
	for _, v := range t.ask(at.operand(0), className) {
		class, found := at.home().Type(v.Text)
		switch {
		case spell == nil || strings.HasSuffix(v.Text, "[]"):
			texts = append(texts, Hole)
		case v.Kind == ValueClass:
			texts = append(texts, spell(v.Text))
		case v.Kind == ValueClassOf && found && class.Origin() == Project && !class.Is(segment.Interface):
			for _, sub := range class.Descendants() {
				if sub.concrete() && t.spend(1) {
					texts = append(texts, spell(sub.Name()))
				} else if sub.concrete() {
					return append(texts, Hole)
				}
			}
		default:
			texts = append(texts, Hole)
		}
	}
	return texts
}

// stringMethod returns the results of a method of String, or nil if it is not followed.
func (t *Tracer) stringMethod(at origin, types []string) (texts []string) {
	each := func(convert func(string) string) []string {
		for _, text := range t.ask(at.operand(0), stringName).Strings() {
			texts = append(texts, convert(text))
		}
		return texts
	}
	switch last := at.step.NumOperands() - 1; at.step.Name {
	case "toString", "intern":
		return each(strings.Clone)
	case "trim", "strip":
		return each(strings.TrimSpace)
	case "toLowerCase":
		return each(strings.ToLower)
	case "toUpperCase":
		return each(strings.ToUpper)
	case "valueOf":
		if len(types) == 1 {
			return t.texts(at.operand(0), types[0])
		}
	case "concat":
		return joined(t.texts(at.operand(0), stringName), t.texts(at.operand(1), stringName))
	case "replace":
		if len(types) != 2 {
			return nil
		}
		old, with := t.texts(at.operand(1), types[0]), t.texts(at.operand(2), types[1])
		if len(old) == 1 && len(with) == 1 && old[0] != "" && !strings.Contains(old[0], Hole) {
			return each(func(text string) string { return strings.ReplaceAll(text, old[0], with[0]) })
		}
	case "format", "formatted":
		for _, format := range t.ask(at.operand(last-1), stringName).Strings() {
			for _, array := range t.ask(at.operand(last), objectName) {
				items, _ := itemsOf(array)
				texts = append(texts, t.formatted(format, items)...)
			}
		}
	case "join":
		for _, array := range t.ask(at.operand(1), objectName) {
			items, known := itemsOf(array)
			if !known {
				return nil
			}
			whole := []string{""}
			for i, item := range items {
				if i > 0 {
					whole = joined(whole, t.texts(at.operand(0), stringName))
				}
				whole = joined(whole, t.texts(item, stringName))
			}
			texts = append(texts, whole...)
		}
	}
	return texts
}

var formatSpecifier = regexp.MustCompile(`%(?:(\d+)\$)?([-#+ 0,(<.\d]*)([tT]?[a-zA-Z%])`)

func (t *Tracer) formatted(format string, items []operand) []string {
	texts, done, next := []string{""}, 0, 0
	for _, at := range formatSpecifier.FindAllStringSubmatchIndex(format, -1) {
		texts, done = joined(texts, []string{format[done:at[0]]}), at[1]
		flags, conversion, piece := format[at[4]:at[5]], format[at[6]:at[7]], []string{Hole}
		if literal, ok := map[string]string{"%": "%", "n": "\n"}[conversion]; ok {
			texts = joined(texts, []string{literal})
			continue
		}
		i := next
		if at[2] >= 0 {
			position, _ := strconv.Atoi(format[at[2]:at[3]]) // one that is too large names no item
			i = position - 1
		} else if !strings.Contains(flags, "<") {
			next++
		}
		// An unknown part before it may hold specifiers of its own.
		if conversion == "s" && flags == "" && i >= 0 && i < len(items) && !strings.Contains(format[:at[0]], Hole) {
			piece = t.texts(items[i], objectName)
		}
		texts = joined(texts, piece)
	}
	return joined(texts, []string{format[done:]})
}

func isBuilder(typeName string) bool {
	return typeName == "java.lang.StringBuilder" || typeName == "java.lang.StringBuffer"
}

func returnsBuilder(step *segment.Step) bool {
	return step.Kind == segment.StepCall && isBuilder(step.Owner) && isBuilder(step.Text)
}

// contents returns what a StringBuilder may hold when its method gets to a PC.
func (t *Tracer) contents(builder operand, pc int) (texts []string) {
	if builder.steps == nil {
		return []string{Hole}
	}
	steps := slices.Clone(builder.steps)
	for i := 0; i < len(steps); i++ {
		switch step := steps[i]; {
		case !returnsBuilder(step):
			texts = append(texts, t.built(origin{builder.frame, step}, pc)...)
		case step.Operand(0) == nil:
			texts = append(texts, Hole)
		default:
			for _, before := range step.Operand(0) {
				if !slices.Contains(steps, before) {
					steps = append(steps, before)
				}
			}
		}
	}
	return texts
}

// built is contents for the step at which a method first has the builder.
func (t *Tracer) built(at origin, pc int) []string {
	t.nesting++
	defer func() { t.nesting-- }()
	if !t.spend(1) {
		return []string{Hole}
	}
	var texts []string
	switch call := at.frame.call; {
	case at.step.Kind == segment.StepNew:
		texts = []string{""}
	case at.step.Kind == segment.StepParameter && call.step != nil:
		texts = t.contents(call.operand(at.step.Index), call.step.Index)
	case at.step.Kind == segment.StepCall:
		for _, m := range t.resultsOf(at).from {
			f := t.enter(at, m)
			if f.trace == nil {
				return []string{Hole}
			}
			for _, step := range f.trace.Returns() {
				texts = append(texts, t.contents(operand{f, step.Operand(0)}, step.Index)...)
			}
		}
	}
	if texts == nil {
		texts = []string{Hole}
	}
	return t.appended(texts, at, pc)
}

// appended adds to texts what a method does to a builder between getting it and a PC.
func (t *Tracer) appended(texts []string, builder origin, pc int) []string {
	aliases, uses := []*segment.Step{builder.step}, []*segment.Step(nil)
	for i := 0; i < len(aliases); i++ {
		for _, use := range aliases[i].Uses() {
			if slices.Contains(uses, use) || !t.spend(1) {
				continue
			}
			uses = append(uses, use)
			if returnsBuilder(use) && slices.Contains(use.Operand(0), aliases[i]) {
				aliases = append(aliases, use)
			}
		}
	}
	if !t.spend(0) {
		return []string{Hole}
	}
	slices.SortFunc(uses, func(a, b *segment.Step) int { return a.Index - b.Index })
	start := builder.step.Index
	if builder.step.Kind == segment.StepParameter {
		start = -1
	}
	for _, use := range uses {
		skipped, repeated := builder.frame.trace.Course(use, start, pc)
		if use.Index >= pc && !repeated {
			continue
		}
		position := 0
		for !slices.ContainsFunc(use.Operand(position), func(s *segment.Step) bool { return slices.Contains(aliases, s) }) {
			position++
		}
		changed := t.changed(texts, origin{builder.frame, use}, position)
		if repeated && !slices.Equal(changed, texts) {
			changed = joined(changed, []string{Hole})
		}
		if skipped || len(use.Operand(position)) > 1 {
			changed = joined([]string{""}, slices.Concat(texts, changed))
		}
		if len(changed) > maxStrings {
			changed = joined(texts, []string{Hole})
		}
		if texts = changed; !t.spend(len(texts) / textsPerStep) {
			return []string{Hole}
		}
	}
	return texts
}

// changed returns what a builder holds after a step that takes it as an operand.
func (t *Tracer) changed(texts []string, use origin, position int) []string {
	step, types := use.step, symbol.Params(use.step.Descriptor)
	own := step.Kind == segment.StepCall && isBuilder(step.Owner) && position == 0
	switch {
	case own && len(types) == 1 && (step.Name == "append" || step.Name == constructor && types[0] != "int"):
		return joined(texts, t.texts(use.operand(1), types[0]))
	case own && (returnsBuilder(step) || strings.HasPrefix(step.Name, "set")):
		// The usual reason is to cut off a last separator, which leaves the start.
		if step.Name == "append" || step.Name == "setLength" && !isZero(step.Operand(1)) || step.Name == "deleteCharAt" && !isZero(step.Operand(1)) {
			return joined(withoutSeparators(texts), []string{Hole})
		}
		return []string{Hole}
	case own, step.Kind == segment.StepReturn, step.Kind == segment.StepConcat, step.Kind == segment.StepCall && strings.HasPrefix(step.Owner, "java.lang."):
		return texts
	case step.Kind == segment.StepCall:
		if targets := t.resultsOf(use).from; len(targets) == 1 && t.spend(costOfMethod) {
			if f := t.enter(use, targets[0]); f.trace != nil && f.depth > 0 && f.trace.Parameter(position) != nil {
				return t.appended(texts, origin{f, f.trace.Parameter(position)}, math.MaxInt)
			}
		}
	}
	return joined(texts, []string{Hole})
}

func isZero(steps segment.Operand) bool {
	n, ok := numberOf(steps)
	return ok && n == 0
}

// withoutSeparators cuts the separators off the end of each text.
func withoutSeparators(texts []string) (cut []string) {
	for _, text := range texts {
		cut = append(cut, strings.TrimRight(text, Hole+" ,;&|/."))
	}
	return cut
}
