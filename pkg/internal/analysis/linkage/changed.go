package linkage

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"jatlas/pkg/classfile"
	"jatlas/pkg/internal/graph"
	"jatlas/pkg/internal/index/segment"
)

// changedMethods returns the reached methods of either version for which the other
// version runs different code. A method that only one has is not listed: its callers
// have changed, or they break.
func changedMethods(ctx context.Context, before, after *side) ([]string, error) {
	for _, side := range []*side{before, after} {
		read, done := side.Open()
		defer done()
		side.read = read
	}
	changed := map[string]bool{}
	for _, pair := range [][2]*side{{before, after}, {after, before}} {
		here, there := pair[0], pair[1]
		for m := range here.reached {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			other := there.counterpart(m)
			if m.Generated() || !other.Valid() {
				continue
			}
			// What is written there now may have moved up, with a bridge left in its place.
			if runs, ok := other.Type.Runs(other); ok && other.Is(segment.Bridge) {
				other = runs
			}
			if here.digest(m) != there.digest(other) {
				changed[m.ID()] = true
			}
		}
	}
	for _, side := range []*side{before, after} {
		for _, name := range slices.Sorted(maps.Keys(side.files)) {
			if err := side.files[name].fault(); err != nil {
				return nil, fmt.Errorf("cannot read %s in %s: %w", name, side.Root.Path, err)
			}
		}
	}
	return slices.Sorted(maps.Keys(changed)), nil
}

// counterpart returns what a call of another version's method resolves to in this one.
func (s *side) counterpart(m graph.Method) graph.Method {
	for _, t := range s.Named(m.Type.Name()) {
		if t.Root() == s.Root {
			found, _ := t.Home().Resolve(t, m.Name(), m.Descriptor())
			return found
		}
	}
	return graph.Method{}
}

// A classCode is a class file of a version, with the digests of its methods so far.
type classCode struct {
	classfile.Class
	owner   graph.Type
	side    *side
	err     error
	digests map[graph.Method]uint64
}

func (c *classCode) fault() error {
	if c.err != nil {
		return c.err
	}
	return c.Err()
}

// digest is the same for two methods that do the same, whatever their lines, the
// order of their class's constants, and the names of their lambdas and accessors.
// It is 0 for a method of another library.
func (s *side) digest(m graph.Method) uint64 {
	if m.Type.Root() != s.Root {
		return 0
	}
	c := s.files[m.Type.Name()]
	if c == nil {
		c = &classCode{owner: m.Type, side: s, digests: map[graph.Method]uint64{}}
		s.files[m.Type.Name()] = c
		var data []byte
		if data, c.err = s.read(m.Type.Name()); c.err == nil {
			c.err = c.Parse(data)
		}
	}
	digest, done := c.digests[m]
	if i := m.Code().Index(); !done && i < len(c.Methods) {
		c.digests[m] = 0 // for a synthetic method that leads back to itself
		digest = xxh3.Hash(c.normalize(&c.Methods[i]))
		c.digests[m] = digest
	}
	return digest
}

// normalize spells out a method's code, with constants by value and jumps by the
// number of the instruction.
func (c *classCode) normalize(m *classfile.Member) []byte {
	const synchronizedOrNative = 0x120
	const tableswitch, lookupswitch = 0xaa, 0xab
	text := fmt.Append(nil, m.Flags&synchronizedOrNative)
	code, _ := c.Code(m)
	numbers := map[int]int{}
	for in := range code.Instructions() {
		numbers[in.PC] = len(numbers) + 1
	}
	for in := range code.Instructions() {
		op, operands := in.Opcode(), in.Operands()
		var jumps []int
		for pc := range in.Targets() {
			jumps = append(jumps, numbers[pc])
		}
		switch {
		case op == classfile.Ldc:
			op, operands = classfile.LdcW, nil
		case in.Constant() != 0:
			operands = operands[2:]
		case op == tableswitch:
			operands = operands[4:12] // the lowest and the highest key
		case op == lookupswitch:
			var keys []byte
			for pair := range slices.Chunk(operands[8:], 8) {
				keys = append(keys, pair[:4]...)
			}
			operands = keys
		case jumps != nil:
			operands = nil
		}
		text = c.appendConstant(fmt.Appendf(text, "\n%d %x %v ", op, operands, jumps), in.Constant(), 0)
	}
	for h := range code.Handlers() {
		text = c.appendConstant(fmt.Appendf(text, "\ncatch %d %d %d ", numbers[h.Start], numbers[h.End], numbers[h.PC]), h.Type, 0)
	}
	return text
}

// Dynamic constants can be each other's arguments, many times over. What lies past
// these bounds is not compared.
const (
	maxConstantDepth = 8
	maxCodeText      = 16 << 20
)

func (c *classCode) appendConstant(text []byte, i classfile.Index, depth int) []byte {
	if i == 0 || depth > maxConstantDepth || len(text) > maxCodeText {
		return text
	}
	switch tag := c.Tag(i); tag {
	case classfile.TagClass:
		return fmt.Appendf(text, "%s;", c.ClassName(i))
	case classfile.TagString, classfile.TagMethodType:
		return fmt.Appendf(text, "%d%q", tag, c.Text(i))
	case classfile.TagFieldref, classfile.TagMethodref, classfile.TagInterfaceMethodref:
		return c.appendMember(text, i)
	case classfile.TagMethodHandle:
		_, ref := c.MethodHandle(i) // the kind follows from the member, and differs by release
		return c.appendMember(text, ref)
	case classfile.TagDynamic, classfile.TagInvokeDynamic:
		bootstrap, name, descriptor := c.Dynamic(i)
		text = c.appendConstant(fmt.Appendf(text, "%s%s", c.UTF8(name), c.UTF8(descriptor)), bootstrap.Method, depth+1)
		for n := 0; n < bootstrap.Arguments.Len() && len(text) <= maxCodeText; n++ {
			text = c.appendConstant(append(text, ','), bootstrap.Arguments.At(n), depth+1)
		}
		return text
	}
	return fmt.Appendf(text, "%T %[1]v", c.Number(i))
}

// appendMember stands the code of a synthetic method in for its name, which compilers
// choose freely. A change in a lambda is thus a change in the method around it.
func (c *classCode) appendMember(text []byte, i classfile.Index) []byte {
	class, name, descriptor := c.Ref(i)
	owner := string(c.ClassName(class))
	if t, ok := c.owner.Home().Type(dotted(owner)); ok && t.Root() == c.side.Root {
		if m, ok := t.Declared(string(c.UTF8(name)), string(c.UTF8(descriptor))); ok && m.Is(segment.Synthetic) && !m.Is(segment.Bridge) {
			return fmt.Appendf(text, "%s%x", m.Descriptor(), c.side.digest(m))
		}
	}
	return fmt.Appendf(text, "%s.%s:%s", owner, c.UTF8(name), c.UTF8(descriptor))
}
