package segment

import (
	"encoding/xml"
	"strings"

	"jatlas/pkg/internal/charset"
)

const servicesFolder = "META-INF/services/"

// AddResource adds a copy of a file.
func (b *Builder) AddResource(name string, data []byte) {
	b.add(resourceName, b.details.intern([]byte(name)))
	b.bytes[resourceBytes] = append(b.bytes[resourceBytes], data...)
	b.endRun(resourceBytes)
	if service, ok := strings.CutPrefix(name, servicesFolder); ok {
		for line := range strings.Lines(strings.TrimPrefix(string(data), "\uFEFF")) {
			provider, _, _ := strings.Cut(line, "#")
			if provider = strings.TrimSpace(provider); provider != "" {
				b.addProvider(b.details.intern([]byte(service)), b.details.intern([]byte(provider)))
			}
		}
	}
	if strings.HasSuffix(name, ".xml") {
		b.tag(TagXML, RootElement(data))
	}
	b.writeTags(NoClass)
}

// addProvider takes two strings of the details part.
func (b *Builder) addProvider(service, provider uint32) {
	for _, name := range [...]uint32{service, provider} {
		b.add(providers, name)
		b.tag(TagService, asString(b.details.at(name)))
	}
}

// RootElement returns the name of an XML document's first element, or "".
func RootElement(data []byte) string {
	for decoder := NewXMLDecoder(data); ; {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}
		if start, ok := token.(xml.StartElement); ok {
			return start.Name.Local
		}
	}
}

// NewXMLDecoder returns a lenient decoder for a resource in any encoding. It
// never reads a DTD, and leaves entities as they are written.
func NewXMLDecoder(data []byte) *xml.Decoder {
	decoder := xml.NewDecoder(strings.NewReader(xmlText(data)))
	decoder.Strict = false
	return decoder
}

// xmlText decodes a document and drops its declaration, which the decoder
// would refuse for any encoding but UTF-8. Lines keep their numbers.
func xmlText(data []byte) string {
	text := charset.Skim(data, charset.OfXML(data))
	if head, rest, ok := strings.Cut(text, "?>"); ok && strings.HasPrefix(strings.TrimSpace(head), "<?xml") {
		return strings.Repeat("\n", strings.Count(head, "\n")) + rest
	}
	return text
}
