package framework

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
)

// A Spelling is a way in which a name outside Java follows from one in Java.
type Spelling int

// The spellings, each with what it makes of setMaxItems or of shop.OrderService.
const (
	AsName     Spelling = iota // setMaxItems; shop.OrderService, or an alias such as orderService
	AsProperty                 // maxItems, in an expression or a bean's XML
	AsMapped                   // maxItems, in a mapper's statement or result map
	AsKey                      // max-items, as a part of a setting's key
	AsBean                     // orderService
)

var accessorName = lazyPattern(`^(?:get|set|is)(\p{Lu}.*)$`)

// PropertyOf returns the property that a method of that name accesses, or "".
func PropertyOf(method string) string {
	if match := accessorName().FindStringSubmatch(method); match != nil {
		return defaultBeanName(match[1])
	}
	return ""
}

// BeanNameOf returns the name that the bean of a class has if none is given.
func BeanNameOf(class string) string { return defaultBeanName(class) }

// Respell returns what the binding's Text must become for a new name, which for a class
// is its binary one. It is "" if no text can stand for that name.
func (b Binding) Respell(name string) string {
	written, isType := b.Place.Text, !b.Method.Valid() && b.Field == ""
	switch {
	case isType && b.Spelling == AsBean && written != b.Type.Name():
		return defaultBeanName(name)
	case isType && written == b.Type.Name():
		return name
	case isType && strings.Contains(written, "."):
		return strings.ReplaceAll(name, "$", ".")
	case isType && written != symbol.SimpleName(b.Type.Name()):
		return defaultBeanName(symbol.SimpleName(name))
	case isType:
		return symbol.SimpleName(name)
	case b.Spelling == AsName || b.Spelling == AsBean:
		return name
	}
	if b.Method.Valid() && PropertyOf(b.Method.Name()) != "" {
		if name = PropertyOf(name); name == "" {
			return ""
		}
	}
	switch {
	case b.Spelling != AsKey || written != strings.ToLower(written):
		return name
	case strings.Contains(written, "_"):
		return snakeCase(name, true)
	}
	return canonicalKey(name)
}

var (
	startTag     = lazyPattern(`^<([\w:.-]+)((?:[^>"']|"[^"]*"|'[^']*')*)>`)
	tagAttribute = lazyPattern(`([\w:.-]+)\s*=\s*("[^"]*"|'[^']*')`)
	scriptedName = lazyPattern(`(?:test|collection)\s*=\s*(\\?"[^"]*"|'[^']*')`)
	stringLabel  = lazyPattern(`(\w+)\s*[=(]\s*\{?\s*(?:"[^"]*"\s*,\s*)*"$`)
)

// IsMapperFile reports whether a document's names are all among [Bindings] and [LooseBindings].
func IsMapperFile(data []byte) bool { return rootOf(data) == "mapper" }

// OffsetsIn returns where the binding's Text stands in its resource. The same word may
// stand beside it for something else, as a column does in SQL.
func (b Binding) OffsetsIn(text string) (offsets []int) {
	lines := strings.SplitAfterN(text, "\n", b.Place.Line+1)
	if b.Place.Line < 1 || b.Place.Line > len(lines) {
		return nil
	}
	lines = lines[:b.Place.Line]
	end := 0
	for _, line := range lines {
		end += len(line)
	}
	if b.Spelling == AsKey {
		return b.keyOffsets(lines, end)
	}
	for i := end - len(lines[len(lines)-1]); i < end; i++ {
		switch {
		case text[i] == '<':
			offsets = append(offsets, b.tagOffsets(text, i)...)
		case text[i] == '{' && i > 0 && b.Spelling == AsMapped:
			offsets = append(offsets, b.markOffsets(text, i-1)...)
		}
	}
	return offsets
}

// keyOffsets looks on the setting's line and then, for YAML, on those of its parents.
func (b Binding) keyOffsets(lines []string, end int) []int {
	type part struct {
		name   string
		offset int
	}
	var parts []part
	depth := -1
	for _, line := range slices.Backward(lines) {
		end -= len(line)
		key := strings.TrimLeft(line, " \t-")
		indent := len(line) - len(key)
		if strings.TrimSpace(key) == "" || key[0] == '#' || depth >= 0 && indent >= depth {
			continue
		}
		if cut := strings.IndexAny(key, "=: \t\n"); cut >= 0 {
			key = key[:cut]
		}
		var own []part
		offset := end + indent
		for name := range strings.SplitSeq(key, ".") {
			bare, _, _ := strings.Cut(strings.Trim(name, `"'`), "[")
			own, offset = append(own, part{bare, offset + strings.Index(name, bare)}), offset+len(name)+1
		}
		if parts, depth = append(own, parts...), indent; strings.HasSuffix(b.Place.Resource, ".properties") {
			break
		}
	}
	if i := strings.Count(b.Path, "."); i < len(parts) && parts[i].name == b.Place.Text {
		return []int{parts[i].offset}
	}
	return nil
}

func (b Binding) tagOffsets(text string, at int) (offsets []int) {
	tag := startTag().FindStringSubmatchIndex(text[at:])
	if tag == nil {
		return nil
	}
	element, from := text[at+tag[2]:at+tag[3]], at+tag[4]
	for _, a := range tagAttribute().FindAllStringSubmatchIndex(text[from:at+tag[5]], -1) {
		name := text[from+a[2] : from+a[3]]
		if _, local, prefixed := strings.Cut(name, ":"); prefixed && b.Spelling == AsProperty && strings.TrimSuffix(local, "-ref") == b.Place.Text {
			offsets = append(offsets, from+a[3]-len(local))
		} else if b.isHeldBy(element, name) {
			offsets = append(offsets, b.wordOffsets(text, from+a[4]+1, from+a[5]-1)...)
		}
	}
	return offsets
}

func (b Binding) isHeldBy(element, attribute string) bool {
	among := func(names ...string) bool { return slices.Contains(names, attribute) }
	switch {
	case b.Spelling == AsMapped:
		return among("test", "collection", "property", "keyProperty") || element == "bind" && among("value")
	case b.Spelling == AsProperty:
		return among("name") && strings.HasSuffix(element, "property")
	case b.Spelling == AsBean:
		return among("ref", "bean")
	case b.Method.Valid():
		return among("select") || strings.HasSuffix(attribute, "method") || among("id") && slices.Contains([]string{"select", "insert", "update", "delete"}, element)
	}
	return among("type", "class", "namespace", "typeHandler", "handler", "interceptor") || strings.HasSuffix(attribute, "Type")
}

// markOffsets looks in the "#{...}" or "${...}" that starts at an offset, if one does.
func (b Binding) markOffsets(text string, at int) []int {
	length := strings.IndexAny(text[at:], ",}")
	if length < 0 || !hasAnyPrefix(text[at:], "#{", "${") {
		return nil
	}
	return b.wordOffsets(text, at+2, at+length)
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// Words returns the offsets at which a name stands in a text and is no part of a longer word.
func Words(text, name string) (offsets []int) {
	for from := 0; name != ""; from++ {
		i := strings.Index(text[from:], name)
		if i < 0 {
			break
		}
		from += i
		before, _ := utf8.DecodeLastRuneInString(text[:from])
		after, _ := utf8.DecodeRuneInString(text[from+len(name):])
		if !isNamePart(before) && !isNamePart(after) {
			offsets = append(offsets, from)
		}
	}
	return offsets
}

// wordOffsets finds the Text, after its Path, in a part of a text.
func (b Binding) wordOffsets(text string, from, to int) (offsets []int) {
	part := text[from:to]
	for _, i := range Words(part, b.Path+b.Place.Text) {
		isCalled := b.Spelling == AsMapped && strings.HasPrefix(part[i+len(b.Path+b.Place.Text):], "(")
		if !strings.HasSuffix(part[:i], ".") && strings.Count(part[:i], "'")%2 == 0 && !isCalled {
			offsets = append(offsets, from+i+len(b.Path))
		}
	}
	return offsets
}

// LabelOf returns the annotation, the attribute or the method that a string is given to, or "".
func LabelOf(file *outline.File, inside outline.Span) string {
	const reach = 300
	if match := stringLabel().FindStringSubmatch(file.Text[max(0, inside.Start-reach):inside.Start]); match != nil {
		return match[1]
	}
	return ""
}

// OffsetsInString is OffsetsIn for one of the strings at the binding's place in Java.
func (b Binding) OffsetsInString(file *outline.File, inside outline.Span) (offsets []int) {
	text := file.Slice(inside)
	labelled := func(labels ...string) bool { return slices.Contains(labels, LabelOf(file, inside)) }
	if b.Spelling == AsMapped {
		if labelled("property", "keyProperty") {
			return b.wordOffsets(file.Text, inside.Start, inside.End)
		}
		for _, mark := range parameterMark().FindAllStringIndex(text, -1) {
			offsets = append(offsets, b.markOffsets(file.Text, inside.Start+mark[0])...)
		}
		for _, script := range scriptedName().FindAllStringSubmatchIndex(text, -1) {
			offsets = append(offsets, b.wordOffsets(file.Text, inside.Start+script[2]+1, inside.Start+script[3]-1)...)
		}
		return offsets
	}
	for _, i := range Words(text, b.Place.Text) {
		before, stands := text[:i], false
		switch {
		case b.Spelling == AsBean:
			stands = strings.HasSuffix(before, "@") || strings.Contains(before, "#{") && !strings.HasSuffix(before, ".") ||
				text == b.Place.Text && labelled("Qualifier", "Named", "DependsOn", "getBean", "name", "value")
		case i == 0:
			stands = labelled(append([]string{"MethodSource", "EnabledIf", "DisabledIf", "value", "initMethod", "destroyMethod"}, fallbackAttributes...)...)
		default:
			stands = strings.HasSuffix(before, ".") && !openPlaceholder().MatchString(before) || strings.HasSuffix(before, "#") && labelled("MethodSource", "EnabledIf", "DisabledIf", "value")
		}
		if stands {
			offsets = append(offsets, inside.Start+i)
		}
	}
	return offsets
}

var openPlaceholder = lazyPattern(`\$\{[^}]*$`)

// ImpliedBy returns the annotation that implies the name of a binding with no Text. To
// give the name to that annotation, as its value, keeps the meaning.
func (b Binding) ImpliedBy(decl *outline.Decl) (outline.AnnotationUse, bool) {
	i := slices.IndexFunc(decl.Annotations, func(a outline.AnnotationUse) bool {
		return symbol.SimpleName(a.Name) == symbol.SimpleName(methodSource)
	})
	if i < 0 || b.Place.Text != "" {
		return outline.AnnotationUse{}, false
	}
	return decl.Annotations[i], true
}

// KeyPattern matches the key of a binding that is spelled [AsKey], in any relaxed form. Its
// first group is the binding's own part.
func (b Binding) KeyPattern() *regexp.Regexp {
	relaxed := func(key string) string {
		var letters []string
		for _, r := range strings.NewReplacer("-", "", "_", "").Replace(key) {
			letters = append(letters, regexp.QuoteMeta(string(r)))
		}
		return strings.ReplaceAll(strings.Join(letters, "[-_]?"), `\.`, `[._]`)
	}
	return regexp.MustCompile(`(?i)(?:^|[^\pL\pN_.-]|-[-D])` + relaxed(b.Path) + `(` + relaxed(b.Place.Text) + `)(?:$|[^\pL\pN_-])`)
}
