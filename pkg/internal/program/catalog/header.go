package catalog

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"jatlas/pkg/internal/index/segment"
	"jatlas/pkg/internal/java/outline"
	"jatlas/pkg/internal/java/symbol"
)

// TypeHeader returns a class's declaration as source would have it, for a
// class whose source is not at hand. MethodHeader, FieldHeader and
// AnnotationText do the same for its parts. All leave out packages.
func TypeHeader(class segment.Class) string {
	flags, kind := class.Flags(), KindOf(class.Flags())
	signature, ok := symbol.ParseSignature(class.Signature())
	if !ok {
		signature = symbol.Signature{Types: []string{symbol.InSource(class.Super())}}
		for i := range class.NumInterfaces() {
			signature.Types = append(signature.Types, symbol.InSource(class.Interface(i)))
		}
	}
	keyword, inherits := string(kind), " implements "
	switch kind {
	case outline.Annotation:
		keyword, signature.Types = "@interface", signature.Types[:1]
	case outline.Interface:
		inherits = " extends "
	case outline.Enum:
		flags &^= segment.Sealed
	}
	if kind != outline.Class {
		flags &^= segment.Abstract | segment.Static | segment.Final
	}
	name := cmp.Or(symbol.SimpleName(class.Name()), symbol.ClassPart(class.Name()))
	header := modifiers(flags) + keyword + " " + name + signature.TypeParams
	if kind == outline.Class && class.Super() != "" && class.Super() != "java.lang.Object" {
		header += " extends " + signature.Types[0]
	}
	if len(signature.Types) > 1 {
		header += inherits + strings.Join(signature.Types[1:], ", ")
	}
	return header
}

// MethodHeader is described at TypeHeader. Parameters have no names.
func MethodHeader(method segment.Method) string {
	signature, ok := readSignature(method.Signature(), method.Descriptor())
	if !ok || method.Name() == symbol.ClassInitializer {
		return modifiers(method.Flags()) + method.Name()
	}
	flags := method.Flags()
	if last := len(signature.Params) - 1; last >= 0 && flags.Has(segment.Varargs) {
		signature.Params[last] = strings.TrimSuffix(signature.Params[last], "[]") + "..."
	}
	header := modifiers(flags)
	if method.Class().Flags().Has(segment.Interface) {
		if header = modifiers(flags &^ (segment.Public | segment.Abstract)); !flags.Has(segment.Abstract | segment.Static | segment.Private) {
			header += "default "
		}
	}
	if flags.Has(segment.Native) {
		header += "native "
	}
	if signature.TypeParams != "" {
		header += signature.TypeParams + " "
	}
	if owner := method.Class().Name(); method.Name() == symbol.Constructor {
		header += cmp.Or(symbol.SimpleName(owner), symbol.ClassPart(owner))
	} else {
		header += signature.Types[0] + " " + method.Name()
	}
	header += "(" + strings.Join(signature.Params, ", ") + ")"
	if signature.Throws == nil {
		for _, exception := range method.Exceptions() {
			signature.Throws = append(signature.Throws, symbol.InSource(exception))
		}
	}
	if signature.Throws != nil {
		header += " throws " + strings.Join(signature.Throws, ", ")
	}
	return header
}

// FieldHeader is described at TypeHeader.
func FieldHeader(field segment.Field) string {
	signature, ok := readSignature(field.Signature(), field.Descriptor())
	if !ok || field.Flags().Has(segment.Enum) {
		return field.Name()
	}
	header := modifiers(field.Flags()) + signature.Types[0] + " " + field.Name()
	if value, ok := field.Constant(); ok && field.Descriptor() == "Ljava/lang/String;" {
		header += " = " + strconv.Quote(value)
	} else if ok {
		header += " = " + value
	}
	return header
}

func readSignature(generic, descriptor string) (symbol.Signature, bool) {
	if signature, ok := symbol.ParseSignature(generic); ok {
		return signature, true
	}
	return symbol.ParseSignature(descriptor)
}

func modifiers(flags segment.Flags) (words string) {
	for _, m := range []struct {
		flag segment.Flags
		word string
	}{
		{segment.Public, "public "}, {segment.Protected, "protected "}, {segment.Private, "private "},
		{segment.Abstract, "abstract "}, {segment.Static, "static "}, {segment.Final, "final "}, {segment.Sealed, "sealed "},
	} {
		if flags.Has(m.flag) {
			words += m.word
		}
	}
	return words
}

// AnnotationText is described at TypeHeader.
func AnnotationText(annotation segment.Annotation) string {
	var elements []string
	for _, name := range slices.Sorted(maps.Keys(annotation.Elements)) {
		text := elementText(annotation.Elements[name])
		if name != "value" || len(annotation.Elements) > 1 {
			text = name + " = " + text
		}
		elements = append(elements, text)
	}
	text := "@" + symbol.InSource(annotation.Type)
	if elements != nil {
		text += "(" + strings.Join(elements, ", ") + ")"
	}
	return text
}

func elementText(element segment.Element) string {
	switch element.Kind {
	case segment.ElementString:
		return strconv.Quote(element.Text)
	case segment.ElementClass:
		return symbol.InSource(element.Text) + ".class"
	case segment.ElementAnnotation:
		return AnnotationText(*element.Annotation)
	case segment.ElementArray:
		items := make([]string, len(element.Array))
		for i, item := range element.Array {
			items[i] = elementText(item)
		}
		if len(items) == 1 {
			return items[0]
		}
		return "{" + strings.Join(items, ", ") + "}"
	}
	return element.Text
}
