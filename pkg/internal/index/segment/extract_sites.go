package segment

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode"

	"jatlas/pkg/classfile"
)

// A body is the method whose sites are being written.
type body struct {
	method   *classfile.Member
	code     classfile.Code
	serial   uint64              // counts methods, those of refused classes too
	use      classfile.Use       // the current one
	line     int                 // of the previous site
	guarded  bool                // the previous site
	shields  []classfile.Handler // those that catch errors and have not started, by start
	shielded int                 // the end of those that have
	flags    Flags               // that its code gives the method
	analyzed bool                // as it is when a watched call is met
}

// addBody records a method's lines and sites. It returns the flags that its code gives it.
func (b *Builder) addBody(m *classfile.Member) (flags Flags) {
	first, last := 0, 0
	if b.withCode {
		b.body = body{method: m, serial: b.body.serial + 1}
		var ok bool
		if b.body.code, ok = b.file.Code(m); ok {
			b.findShields()
			b.inBody.Read(&b.body.code)
			first, last = b.inBody.Lines.First, b.inBody.Lines.Last
			b.body.line = first
			b.addSites()
			flags = b.body.flags
		}
	}
	b.add(methodFirstLine, uint32(first))
	b.add(methodMoreLines, uint32(last-first))
	b.endRun(siteBytes)
	return flags
}

func (b *Builder) findShields() {
	m := &b.body
	for h := range m.code.Handlers() {
		if h.Type == 0 {
			continue
		}
		if name := asString(b.members.at(b.memberClass(h.Type))); name == "java.lang.Throwable" || strings.HasSuffix(name, "Error") {
			m.shields = append(m.shields, h)
		}
	}
	if len(m.shields) > 1 {
		slices.SortFunc(m.shields, func(x, y classfile.Handler) int { return x.Start - y.Start })
	}
}

// opcodeOps is indexed by an opcode less GetStatic.
var opcodeOps = [...]Op{OpGetStatic, OpPutStatic, OpGetField, OpPutField, OpVirtual, OpSpecial, OpStatic, OpInterface, OpDynamic, OpNew}

func opOf(opcode classfile.Opcode) Op {
	if i := int(opcode - classfile.GetStatic); i < len(opcodeOps) {
		return opcodeOps[i]
	}
	return 0
}

func (b *Builder) addSites() {
	m, makesError := &b.body, false
	for _, m.use = range b.inBody.List {
		i, opcode := m.use.Constant, m.use.Opcode
		if member := uint(opcode - classfile.GetStatic); member <= uint(classfile.InvokeInterface-classfile.GetStatic) {
			const fieldOpcodes = 4
			ref := b.memberRef(i)
			if b.callSites += int(member / fieldOpcodes); b.refs.rows[ref].watched && member >= fieldOpcodes {
				b.putArguments(m.code.At(int(m.use.PC)))
			}
			b.addSite(opcodeOps[member], ref)
			continue
		}
		switch opcode {
		case classfile.InvokeDynamic:
			b.callSites++
			b.addDynamic(i, 0)
		case classfile.New:
			b.addTypeSite(OpNew, i)
			makesError = makesError || m.use.PC == 0 && b.className(i) == "java/lang/Error"
		case classfile.Ldc, classfile.LdcW, classfile.Ldc2W:
			const afterNewAndDup = 4
			if makesError && m.use.PC == afterNewAndDup && b.file.Tag(i) == classfile.TagString &&
				strings.HasPrefix(b.literal(i), "Unresolved compilation problem") {
				m.flags |= Broken
			}
			b.addLoaded(i, OpClass, 0)
		default:
			b.addTypeSite(OpType, i)
		}
	}
}

// addSite writes a site at the current use; see [Method.Sites] for the form.
func (b *Builder) addSite(op Op, ref uint32) {
	m := &b.body
	pc, line := int(m.use.PC), int(m.use.Line)
	for ; len(m.shields) > 0 && m.shields[0].Start <= pc; m.shields = m.shields[1:] {
		m.shielded = max(m.shielded, m.shields[0].End)
	}
	out := b.bytes[siteBytes]
	if guarded := pc < m.shielded || m.use.Skippable; guarded != m.guarded {
		m.guarded, out = guarded, append(out, flipGuarded)
	}
	if step := line - m.line + lineStepBias; uint(step) < lineFollows {
		out = append(out, byte(op)|byte(step)<<4)
	} else {
		out = binary.AppendUvarint(append(out, byte(op)|lineFollows<<4), uint64(line))
	}
	m.line, b.bytes[siteBytes] = line, binary.AppendUvarint(out, uint64(ref))
	const virtualOps = 1<<OpVirtual | 1<<OpInterface
	state := &b.refs.rows[ref]
	if state.ops |= 1 << (op & 15) &^ virtualOps; state.lastUser != m.serial {
		state.lastUser = m.serial
		b.uses.add(ref, uint32(len(b.numbers[methodName])))
	}
}

// putExtra gives the next site the extra bytes at an offset.
func (b *Builder) putExtra(offset uint32) { b.put(siteBytes, extraFollows, offset) }

// ref returns the row of a ref whose three names are strings of the members part.
func (b *Builder) ref(owner, name, descriptor, isInterface uint32) uint32 {
	row, added := b.refs.intern(refKey{owner, name, descriptor, isInterface})
	if added {
		b.add(refOwner, owner)
		b.add(refName, name)
		b.add(refDescriptor, descriptor)
		b.add(refFlags, isInterface)
		isMethod := descriptor != 0 && b.members.at(descriptor)[0] == '('
		b.refs.rows[row].watched = isMethod && b.watched.records(b.members.hashes[owner], asString(b.members.at(owner)), asString(b.members.at(name)))
	}
	return row
}

func (b *Builder) memberRef(i classfile.Index) uint32 {
	if int(i) < len(b.constants) && b.constants[i].memberRef != 0 {
		return b.constants[i].memberRef - 1
	}
	return b.newMemberRef(i)
}

func (b *Builder) newMemberRef(i classfile.Index) uint32 {
	var isInterface uint32
	if b.file.Tag(i) == classfile.TagInterfaceMethodref {
		isInterface = ofInterface
	}
	class, name, descriptor := b.file.Ref(i)
	row := b.ref(b.memberClass(class), b.memberText(name), b.memberText(descriptor), isInterface)
	if class != 0 {
		b.constants[i].memberRef = row + 1
	}
	return row
}

// noRef is the state of a constant that has been found to make no site.
const noRef = math.MaxUint32

// addTypeSite writes a site for a Class constant, unless it is an array of primitives.
func (b *Builder) addTypeSite(op Op, i classfile.Index) {
	c := b.constant(i, classfile.TagClass)
	if c.ref == 0 {
		owner := b.memberClass(i)
		if name := asString(b.members.at(owner)); strings.HasPrefix(name, "[") {
			owner = b.members.intern(b.dot(elementClass(name)))
		}
		if c.ref = noRef; owner != 0 {
			c.ref = 1 + b.ref(owner, 0, 0, 0)
		}
	}
	if c.ref != noRef {
		b.addSite(op, c.ref-1)
	}
}

// addLoaded writes the sites of a constant that ldc loads or a bootstrap method receives.
func (b *Builder) addLoaded(i classfile.Index, classOp Op, depth int) {
	switch b.file.Tag(i) {
	case classfile.TagClass:
		b.addTypeSite(classOp, i)
	case classfile.TagString:
		c := b.constant(i, classfile.TagString)
		if c.ref == 0 {
			c.ref = noRef
			if text := b.read((*classfile.Class).Text, i); looksLikeClassName(asString(text)) {
				c.ref = 1 + b.ref(b.members.intern(text), 0, 0, 0)
			}
		}
		if c.ref != noRef {
			b.addSite(OpName, c.ref-1)
		}
	case classfile.TagMethodHandle:
		b.addHandleSite(OpHandle, i)
	case classfile.TagDynamic:
		b.addDynamic(i, depth+1)
	}
}

// looksLikeClassName accepts two or more identifiers joined by dots, the last of
// which does not start in lower case.
func looksLikeClassName(text string) bool {
	var initial rune
	dots, atStart := 0, true
	for _, r := range text {
		switch {
		case r == '.' && !atStart:
			dots, atStart = dots+1, true
		case unicode.IsLetter(r) || r == '_' || r == '$' || unicode.IsDigit(r) && !atStart:
			if atStart {
				initial, atStart = r, false
			}
		default:
			return false
		}
	}
	return dots > 0 && !atStart && unicode.IsLetter(initial) && !unicode.IsLower(initial)
}

func (b *Builder) addHandleSite(op Op, handle classfile.Index) {
	behavior, member := b.file.MethodHandle(handle)
	if ref := b.memberRef(member); b.refs.rows[ref].watched {
		owner, name := asString(b.members.at(b.numbers[refOwner][ref])), asString(b.members.at(b.numbers[refName][ref]))
		if IsReflective(owner, name) {
			b.body.flags |= MayReflect
			b.tagOpenReflection(name, nil)
			b.tagUnaimed(owner, name, nil)
		}
	}
	b.put(siteBytes, handleFollows, uint32(opOf(behavior)))
	b.addSite(op, b.memberRef(member))
}

// maxDynamicDepth ends the walk of dynamic constants that are each other's arguments.
const maxDynamicDepth = 8

func (b *Builder) addDynamic(i classfile.Index, depth int) {
	bootstrap, name, descriptor := b.file.Dynamic(i)
	if depth > maxDynamicDepth || b.work < 0 || b.file.Err() != nil {
		return
	}
	if arguments := bootstrap.Arguments; makesLambda(&b.file, i) {
		c := b.constant(i, classfile.TagInvokeDynamic)
		if c.extra == 0 {
			c.extra = 1 + b.size(extraBytes)
			b.putFunctional(name, b.utf8(descriptor), arguments)
		}
		b.body.flags |= MakesLambdas
		b.putExtra(c.extra - 1)
		b.addHandleSite(OpLambda, arguments.At(1))
		return
	}
	b.addHandleSite(OpDynamic, bootstrap.Method)
	for n := range bootstrap.Arguments.Len() {
		const workPerArgument = 16
		b.work -= workPerArgument
		b.addLoaded(bootstrap.Arguments.At(n), OpType, depth)
	}
}

// makesLambda reports whether a dynamic constant is the call that makes a lambda or a method reference.
func makesLambda(file *classfile.Class, i classfile.Index) bool {
	bootstrap, _, _ := file.Dynamic(i)
	_, factory := file.MethodHandle(bootstrap.Method)
	owner, _, _ := file.Ref(factory)
	return string(file.ClassName(owner)) == "java/lang/invoke/LambdaMetafactory" &&
		file.Tag(i) == classfile.TagInvokeDynamic && file.Tag(bootstrap.Arguments.At(1)) == classfile.TagMethodHandle
}

// putFunctional writes a [Functional] from the arguments of LambdaMetafactory's
// metafactory or altMetafactory.
func (b *Builder) putFunctional(name classfile.Index, descriptor string, arguments classfile.Indexes) {
	const erasedType, implementation, instantiatedType, altFlags = 0, 1, 2, 3
	const hasMarkers, hasBridges = 2, 4
	class := func(descriptor string) uint32 {
		if !strings.HasPrefix(descriptor, "[") {
			descriptor = elementClass(descriptor)
		}
		return b.members.intern(b.dot(descriptor))
	}
	methodType := func(i classfile.Index) uint32 { return b.members.intern(b.read((*classfile.Class).Text, i)) }
	number := func(n int) int {
		value, _ := b.file.Number(arguments.At(n)).(int32)
		return int(value)
	}

	var receiver uint32
	if behavior, _ := b.file.MethodHandle(arguments.At(implementation)); behavior == classfile.InvokeVirtual || behavior == classfile.InvokeInterface {
		receiver = class(cmp.Or(firstParameter(descriptor), firstParameter(b.literal(arguments.At(instantiatedType)))))
	}
	b.put(extraBytes, b.memberText(name), receiver)
	b.tag(TagLambda, b.utf8(name))

	flags, next := 0, altFlags+1
	if arguments.Len() > altFlags {
		flags = number(altFlags)
	}
	putList := func(first uint32, flag int, intern func(classfile.Index) uint32) {
		count := 0
		if flags&flag != 0 {
			count = max(0, min(number(next), arguments.Len()-next-1))
			next++
		}
		b.put(extraBytes, uint32(1+count), first)
		for b.work -= count; count > 0 && b.work >= 0; count, next = count-1, next+1 {
			b.put(extraBytes, intern(arguments.At(next)))
		}
	}
	implements := func(name uint32) uint32 {
		b.tag(TagLambda, asString(b.members.at(name)))
		return name
	}
	putList(implements(class(descriptor[strings.LastIndexByte(descriptor, ')')+1:])), hasMarkers, func(i classfile.Index) uint32 { return implements(b.memberClass(i)) })
	putList(methodType(arguments.At(erasedType)), hasBridges, methodType)
}

// putArguments gives the next site, a watched call, what is known of its arguments.
func (b *Builder) putArguments(call classfile.Instruction) {
	if m := &b.body; !m.analyzed {
		// It may take half of the class's allowance, and so never gets a class refused.
		steps := min(maxFlowSteps, b.work/2*stepsPerWork)
		left := b.flow.analyze(subject{file: &b.file, method: m.method, code: &m.code, watched: &b.watched}, steps)
		m.analyzed, b.work = true, b.work-(steps-max(0, left))/stepsPerWork
	}
	b.body.flags |= MayReflect
	b.tag(TagArgument, "")
	b.putExtra(b.size(extraBytes))
	arguments := b.flow.argumentsOf(call)
	c := b.flow.readCall(call)
	if namesField(c.owner, c.name) {
		b.tagFields(arguments)
	}
	if ListsFields(c.owner, c.name) {
		b.tag(TagOpenReflection, AimField)
		b.tagListed(arguments)
	}
	if IsReflective(c.owner, c.name) && b.work >= 0 && c.isOpen(arguments) {
		b.tagOpenReflection(c.name, arguments)
		b.tagUnaimed(c.owner, c.name, arguments)
	}
	b.putValues(arguments)
}

// tagFields takes the arguments of a call that namesField.
func (b *Builder) tagFields(arguments []Value) {
	for i := 1; i < len(arguments); i++ {
		for _, name := range arguments[i].Choices() {
			if name.Kind != ValueString {
				continue
			}
			b.tag(TagField, name.Text)
			for _, owner := range arguments[i-1].Choices() {
				if owner.Text == "" || owner.Text == classType {
					owner.Text = "java.lang.Object"
				}
				b.tag(TagField, owner.Text+"#"+name.Text)
			}
		}
	}
}

// tagListed takes those of a call that ListsFields. A class that may be any is left out.
func (b *Builder) tagListed(arguments []Value) {
	for _, receiver := range arguments {
		for _, class := range receiver.Choices() {
			if (class.Kind == ValueClass || class.Kind == ValueClassOf) && !strings.HasPrefix(class.Text, "java.") {
				b.tag(TagField, EveryField)
				b.tag(TagField, class.Text+"#"+EveryField)
			}
		}
	}
}

func (b *Builder) putValues(values []Value) {
	if b.work < 0 {
		return
	}
	b.put(extraBytes, uint32(len(values)))
	for _, v := range values {
		b.work -= 1 + len(v.Text)
		b.tag(TagArgument, v.Text)
		b.put(extraBytes, uint32(v.Kind), b.members.intern([]byte(v.Text)))
		b.putValues(v.Items)
	}
}
